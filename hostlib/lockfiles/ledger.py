"""Which rows of a lock file each package's summary explains, and which must be shown."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Final, NamedTuple

from hostlib.diff.sequence import matching_pairs
from hostlib.lockfiles.model import Entry, Fact

#: The owner of a row that nothing explains.
UNEXPLAINED: Final = ""

#: An entry and any counterparts, each with its side: 0 before and 1 after.
Compared = tuple[tuple[int, Entry], ...]


class Difference(NamedTuple):
    """An unexplained line, which some change must show."""

    side: int
    row: int
    text: str
    #: What it has in common with the line that it was, or became.
    key: Hashable
    #: Empty for a line outside the entries.
    entries: Compared = ()
    #: The keys above it in its entry, as in `autoload.files`.
    holder: str = ""


class Ledger:
    def __init__(self) -> None:
        #: For each side, the summary that explains a row. A row that does not differ has none.
        self.owners: tuple[dict[int, str], dict[int, str]] = {}, {}
        self.differences: list[Difference] = []
        self.summaries: list[str] = []
        self.warnings: list[str] = []

    def mark(self, side: int, rows: Iterable[int], owner: str) -> None:
        """What is once unexplained stays so."""
        owners = self.owners[side]
        for row in rows:
            if owner == UNEXPLAINED or row not in owners:
                owners[row] = owner

    def mark_entry(self, side: int, entry: Entry, owner: str) -> None:
        self.mark(side, {row for fact in entry.facts for row in fact.rows}, owner)

    def leave(self, side: int, fact: Fact, entries: Compared) -> None:
        """Leave a fact to be seen, with the keys above it."""
        self.mark(side, fact.rows, UNEXPLAINED)
        key = entries, fact.path, fact.part("name")
        holder = ".".join(fact.path[:-1])
        self.differences.append(Difference(side, fact.rows[0], fact.text, key, entries, holder))

    def leave_whole(self, both: tuple[list[Entry], list[Entry]]) -> None:
        """Leave some entries of each side to be seen."""
        entries = tuple((side, entry) for side, own in enumerate(both) for entry in own)
        for side, entry in entries:
            self.mark_entry(side, entry, UNEXPLAINED)
        for side, entry in entries[-1:]:
            self.differences.append(Difference(side, entry.facts[0].rows[0], "", None, entries))


def unmatched(olds: Sequence[Hashable], news: Sequence[Hashable]) -> tuple[list[int], list[int]]:
    """The indexes of the items that each list has alone, or in another order."""
    if olds == news:
        return [], []
    kept = matching_pairs(olds, news)
    return (
        sorted(set(range(len(olds))).difference(i for i, _ in kept)),
        sorted(set(range(len(news))).difference(j for _, j in kept)),
    )


def differing(old: Entry | None, new: Entry | None) -> tuple[list[Fact], list[Fact]]:
    olds, news = (entry.facts if entry else [] for entry in (old, new))
    gone, come = unmatched(*([(fact.path, fact.text) for fact in facts] for facts in (olds, news)))
    return [olds[index] for index in gone], [news[index] for index in come]
