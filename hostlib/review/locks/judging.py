"""Which rows the summaries explain, and which must be seen."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

from hostlib.diff.sequence import matching_pairs
from hostlib.review.locks.model import Entry, Fact, Role, pattern
from hostlib.review.locks.origins import Origins, tampering
from hostlib.review.locks.package import Package
from hostlib.review.locks.sides import Sides

#: The owner of a row that nothing explains.
UNEXPLAINED: Final = ""

_BY_VERSION: Final = {Role.IDENTITY, Role.ARTIFACT, Role.REQUIREMENT, Role.ANSWER, Role.DETAIL}
_BY_ARRIVAL: Final = {*_BY_VERSION, Role.TRAIT, Role.LICENCE}
# In pnpm's `(react@18.2.0)`, or `_react@18.2.0+@types+node@20.1.0` before version 6.
_PEER: Final = re.compile(r"(@[\w.-]+[/+][\w.-]+|[^\W_][\w.-]*+)@(\d[^()+_]*)|[^()+_]+")


class Difference(NamedTuple):
    """An unexplained one, which some change must show."""

    side: int
    row: int
    #: It and its counterpart, with their sides. Empty outside entries.
    entries: tuple[tuple[int, Entry], ...] = ()
    text: str = ""


class Ledger:
    """Gives each row that differs an owner: the summary that explains it."""

    def __init__(self, sides: Sides) -> None:
        self.owners: tuple[dict[int, str], dict[int, str]] = {}, {}
        self.differences: list[Difference] = []
        self.warnings: list[str] = []
        self._packages = {name: Package(name, *both) for name, both in sides.packages().items()}
        #: For each side, the ranges that came or went with a version, and their owners.
        self._ranges: dict[tuple[int, Role, str, str], str] = {}
        origins = Origins(sides.both[0])
        for package in self._packages.values():
            self._judge_versions(package, origins)
        for package in self._packages.values():
            self._judge_rest(package)
        self.summaries = [each.summary for each in self._packages.values() if each.summary]
        self._judge_outer_lines(sides)

    def mark(self, side: int, rows: Iterable[int], owner: str) -> None:
        owners = self.owners[side]
        for row in rows:
            if owner == UNEXPLAINED or row not in owners:
                owners[row] = owner

    def unfold(self, side: int, entry: Entry) -> None:
        self.mark(side, (row for fact in entry.facts for row in fact.rows), UNEXPLAINED)

    def _judge_versions(self, package: Package, origins: Origins) -> None:
        forerunners = package.forerunners()
        gone, come = package.unpaired
        if not package.name:  # Projects have no versions.
            return
        if doubts := list(origins.doubts(package, forerunners)):
            self.warnings += doubts
            package.summary = ""
        elif any(new.is_project and new not in forerunners for new in come):
            package.summary = ""
        if not package.summary:
            for side, entries in enumerate(package.unpaired):
                for entry in entries:
                    self._leave(side, entry.facts[0], ((side, entry),), is_quoted=False)
                    self.unfold(side, entry)
            return
        for side, entries in enumerate(package.unpaired):
            for entry in entries:
                for fact in entry.facts:
                    self.mark(side, fact.rows[:1] if fact.role is Role.ARTIFACT else fact.rows, package.summary)
                    if fact.role in (Role.REQUIREMENT, Role.ANSWER):
                        self._ranges[side, fact.role, *_asked(fact)] = package.summary
        replaced = set(gone)
        for new in come:
            old = forerunners.get(new)
            olds, news = _differing(old, new)
            roles = _BY_VERSION if old and old.version != new.version else _BY_ARRIVAL
            if old and not old.having(Role.LICENCE):
                roles = roles | {Role.LICENCE}
            pair = ((0, old), (1, new)) if old in replaced and old else ((1, new),)
            for side, _ in pair:
                for fact in (olds, news)[side]:
                    if fact.role not in roles or fact.parts is None:
                        self._leave(side, fact, pair)

    def _judge_rest(self, package: Package) -> None:
        """What differs while the version stays."""
        for side, strays in enumerate(package.strays if package.name else ()):
            for entry in strays:
                self._leave(side, entry.facts[0], ((side, entry),), is_quoted=False)
                self.unfold(side, entry)
        for version in sorted({entry.version for strays in package.strays for entry in strays}):
            self.warnings += tampering(*(releases[version] for releases in package.releases))
        for old, new in package.twins:
            if any(differing := _differing(old, new)):
                self.warnings += tampering([old], [new])
                self._judge_twins(package, ((0, old), (1, new)), differing)
        for side in () if package.name else (0, 1):
            for entry in package.unpaired[side] + package.strays[side]:
                facts = (entry.facts, []) if side == 0 else ([], entry.facts)
                self._judge_twins(package, ((side, entry),), facts)

    def _judge_twins(
        self,
        package: Package,
        pair: tuple[tuple[int, Entry], ...],
        differing: tuple[list[Fact], list[Fact]],
    ) -> None:
        requirements: dict[object, tuple[list[Fact], list[Fact]]] = defaultdict(lambda: ([], []))
        for side, entry in pair:
            for fact in differing[side]:
                if fact.role is Role.REQUIREMENT and fact.parts is not None:
                    key = fact.path, fact.part("name"), fact.part("terms")
                    requirements[key][side].append(fact)
                elif fact.role is Role.ANSWER and fact.parts is not None:
                    self._settle(side, fact, self._answer_owner(side, fact), pair)
                else:
                    is_move = fact.path == ("",) and fact.role is Role.IDENTITY
                    is_told = is_move and entry.version in package.moved
                    self._settle(side, fact, package.summary if is_told else UNEXPLAINED, pair)
        for both in requirements.values():
            owner = self._requirement_owner(*both, pair[-1][1].is_project)
            for side, facts in enumerate(both):
                for fact in facts:
                    self._settle(side, fact, owner, pair)

    def _answer_owner(self, side: int, fact: Fact) -> str:
        """A range comes with a version that asks for it, or from one that no longer answers it."""
        asker = self._ranges.get((side, Role.REQUIREMENT, *_asked(fact)))
        return asker or self._ranges.get((1 - side, Role.ANSWER, *_asked(fact)), UNEXPLAINED)

    def _requirement_owner(self, olds: list[Fact], news: list[Fact], is_project: bool) -> str:
        """The summary that explains why an entry now refers to something else."""
        package = self._packages.get((olds or news)[0].part("name"))
        summary = package.summary if package else UNEXPLAINED
        if len(olds) + len(news) == 1:
            # Only a project may gain a requirement unseen.
            is_whole = package and not package.entries[bool(olds)] and (olds or is_project)
            return summary if is_whole else UNEXPLAINED
        if len(olds) != 1 or len(news) != 1:
            return UNEXPLAINED
        if olds[0].part("range") != news[0].part("range"):
            return summary if is_project else UNEXPLAINED
        owners = list(self._pin_owners(_pins(olds[0]), _pins(news[0])))
        return owners[0] if owners and all(owners) else UNEXPLAINED

    def _pin_owners(self, olds: dict[str, set[str]], news: dict[str, set[str]]) -> Iterator[str]:
        for name in sorted(name for name in olds.keys() | news.keys() if olds[name] != news[name]):
            if not (package := self._packages.get(name)):
                yield UNEXPLAINED
                continue
            gone, come = olds[name] - news[name], news[name] - olds[name]
            is_told = (
                # Cargo leaves the version out while there is only one.
                "" in gone | come
                or (gone and gone <= package.versions[0])
                or (come and come <= package.versions[1])
            )
            is_locked = all(version in package.releases[1] for version in come - {""})
            yield package.summary if is_told and is_locked else UNEXPLAINED

    def _settle(
        self, side: int, fact: Fact, owner: str, pair: tuple[tuple[int, Entry], ...]
    ) -> None:
        if owner:
            self.mark(side, fact.rows[:1], owner)
        else:
            self._leave(side, fact, pair)

    def _leave(
        self, side: int, fact: Fact, pair: tuple[tuple[int, Entry], ...], is_quoted: bool = True
    ) -> None:
        self.mark(side, fact.rows, UNEXPLAINED)
        self.differences.append(Difference(side, fact.rows[0], pair, fact.text * is_quoted))

    def _judge_outer_lines(self, sides: Sides) -> None:
        form = sides.both[0].form
        lines = [side.outer_lines for side in sides.both]
        keys = ([(key, text.rstrip(",")) for _, key, text in own] for own in lines)
        kept = matching_pairs(*keys)
        is_whole = any(side.is_empty for side in sides.both)
        usual = pattern(f"{form.content_hash}|{form.boilerplate}" if is_whole else form.content_hash)
        for side, own in enumerate(lines):
            self.mark(side, sides.reordered_rows(side), UNEXPLAINED)
            same = {pair[side] for pair in kept}
            for row, _, text in (line for index, line in enumerate(own) if index not in same):
                if not text.strip():
                    continue
                if usual.fullmatch(text):
                    verb = ("removed", "added")[side]
                    summary = f"lock file: {verb}" if is_whole else "content-hash: changed"
                    self.mark(side, [row], summary)
                    self.summaries += [summary] * (summary not in self.summaries[-1:])
                else:
                    self.mark(side, [row], UNEXPLAINED)
                    self.differences.append(Difference(side, row))


def _differing(old: Entry | None, new: Entry) -> tuple[list[Fact], list[Fact]]:
    """The facts that each has alone, or in another order."""
    both = old.facts if old else [], new.facts
    kept = matching_pairs(*([fact[:2] for fact in facts] for facts in both))
    olds, news = ({pair[side] for pair in kept} for side in (0, 1))
    return (
        [fact for index, fact in enumerate(both[0]) if index not in olds],
        [fact for index, fact in enumerate(both[1]) if index not in news],
    )


def _asked(fact: Fact) -> tuple[str, str]:
    return fact.part("name"), fact.part("range")


def _pins(fact: Fact) -> dict[str, set[str]]:
    """The versions that a requirement names, its peers' too. A hash of peers is no package's."""
    pins: dict[str, set[str]] = defaultdict(set)
    pins[fact.part("name")].add(fact.part("version"))
    for peer in _PEER.finditer(fact.part("peers")):
        pins[(peer[1] or "").replace("+", "/")].add(peer[2] or peer[0])
    return pins
