"""The two sides of a lock file, cut into blocks that are parsed only when they matter."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, repeat
from operator import add

from hostlib.diff.sequence import gaps_around, matching_blocks
from hostlib.lockfiles.model import Block, Entry, Format
from hostlib.lockfiles.outline import UnreadableError
from hostlib.syntax.source import Source

#: A line outside the entries: its row, the first line of its section and its own text.
OuterLine = tuple[int, str, str]


class LockSide:
    def __init__(self, source: Source, form: Format) -> None:
        text = source.text.decode()[:-1]
        if "<<<<<<<" in text or ">>>>>>>" in text:
            raise UnreadableError
        self.form = form
        self.is_empty = not text
        self.outer_lines: list[OuterLine] = []
        #: The label and the text of each block.
        self.blocks: list[tuple[str, str]] = []
        self._rows: list[int] = []
        self._head_rows: list[int] = []
        self.entries_at = cache(self._parse)
        row = 0
        for head, label, blocks in form.sections(text) if text else ():
            lines = [] if head is None else head.split("\n")
            self.outer_lines += (
                (row + n, lines[0] if n else "", line) for n, line in enumerate(lines)
            )
            self.blocks += zip(repeat(label), blocks, strict=False)
            self._head_rows += [row] * len(blocks)
            heights = map(add, map(str.count, blocks, repeat("\n")), repeat(1))
            *starts, row = accumulate(heights, initial=row + len(lines))
            self._rows += starts
        self.row_count = row

    def rows_at(self, index: int) -> range:
        return range(self._rows[index], self._rows[index] + self.blocks[index][1].count("\n") + 1)

    def all_entries(self) -> Iterator[Entry]:
        return (entry for index in range(len(self.blocks)) for entry in self.entries_at(index))

    def _parse(self, index: int) -> list[Entry]:
        block = Block(*self.blocks[index], self._rows[index], self._head_rows[index])
        entries = list(self.form.entries(block))
        if not all(entry.name or entry.is_project for entry in entries):
            raise UnreadableError
        return entries


class Sides:
    """What differs between two sides, by whole blocks."""

    def __init__(self, before: LockSide, after: LockSide) -> None:
        self.both = before, after
        # The last block has no comma and no blank line after it, and is the same block anywhere.
        self._keys = [[(label, t.rstrip(",\n")) for label, t in own.blocks] for own in self.both]
        self._kept = matching_blocks(*self._keys)
        self._differing: tuple[list[int], list[int]] = [], []
        for gone, added, _ in gaps_around(self._kept, len(before.blocks), len(after.blocks)):
            self._differing[0].extend(gone)
            self._differing[1].extend(added)

    def reordered_rows(self, side: int) -> Iterator[int]:
        """Those of the blocks that only changed places."""
        others = {self._keys[1 - side][index] for index in self._differing[1 - side]}
        for index in self._differing[side]:
            if self._keys[side][index] in others:
                yield from self.both[side].rows_at(index)

    def packages(self) -> dict[str, tuple[list[Entry], list[Entry]]]:
        """For each name that a differing block has, all of its entries on each side."""
        indexes = [set(each) for each in self._differing]
        wanted = {
            entry.name
            for side, own in zip(self.both, indexes, strict=True)
            for index in own
            for entry in side.entries_at(index)
        }
        blocks, names = self.both[0].blocks, self.both[0].form.names
        for i, j, size in self._kept:
            for step, (label, text) in enumerate(blocks[i : i + size]):
                if not wanted.isdisjoint(names(label, text)):
                    indexes[0].add(i + step)
                    indexes[1].add(j + step)
        found: dict[str, tuple[list[Entry], list[Entry]]] = defaultdict(lambda: ([], []))
        for number, side in enumerate(self.both):
            for index in sorted(indexes[number]):
                for entry in side.entries_at(index):
                    if entry.name in wanted:
                        found[entry.name][number].append(entry)
        return dict(sorted(found.items()))
