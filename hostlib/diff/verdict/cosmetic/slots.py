"""Lining up the edits of the two sides by the unchanged characters around them.

The matcher may call one edit a replace, or a delete and an insert. A slot is the same either way:
all that lies between the nth unchanged character and the next, on each side.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Final, NamedTuple

from hostlib.diff.edits.edit import Edit, Range
from hostlib.diff.edits.kept import OUTSIDE_MOVES
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.parsing import Deadline
from hostlib.syntax.spacing import BLANK

# A backslash may be a line continuation, which one side has and the other lacks.
_UNCOUNTED: Final = BLANK + b"\\"


class Slot(NamedTuple):
    """All that lies between two neighbouring kept characters, on each side."""

    ranges: tuple[Range, Range]
    #: Indexes of the edits there. Those inside a move have slots of their own.
    edits: list[int]


class _Kept:
    """One side of a file, or of a move, without its edits. A place in it is a count of bytes."""

    def __init__(self, text: bytes, whole: Range, holes: list[Range]) -> None:
        edges = [whole[0], *(edge for hole in holes for edge in hole), whole[1]]
        self._text, self._starts, self._ends = text, edges[::2], edges[1::2]
        pieces = [self._visible(*each) for each in zip(self._starts, self._ends, strict=True)]
        self.visible = b"".join(pieces)
        #: The place at which each piece starts, and then the end.
        self.counts = list(accumulate(map(len, pieces), initial=0))
        self._at, self._count = whole[0], 0

    def count_at(self, offset: int) -> int:
        index = max(bisect_right(self._starts, offset) - 1, 0)
        piece = self._visible(self._starts[index], min(offset, self._ends[index]))
        return self.counts[index] + len(piece)

    def range_at(self, count: int) -> Range:
        """What lies at a place. Places must be asked for in order."""
        start = self._offset_after(count)
        is_last = count == len(self.visible)
        return start, self._ends[-1] if is_last else self._offset_after(count + 1) - 1

    def _offset_after(self, count: int) -> int:
        index = max(bisect_left(self.counts, count) - 1, 0)
        if self._at < self._starts[index]:
            self._at, self._count = self._starts[index], self.counts[index]
        while (missing := count - self._count) > 0:
            self._count += len(self._visible(self._at, self._at + missing))
            self._at += missing
        return self._at

    def _visible(self, start: int, end: int) -> bytes:
        return visible(self._text[start:end])


class Alignment:
    """The edits of two trees. An owner is the index of a move, or `OUTSIDE_MOVES`."""

    def __init__(
        self, trees: tuple[SyntaxTree, SyntaxTree], edits: Sequence[Edit], deadline: Deadline
    ) -> None:
        self.edits, self.deadline = edits, deadline
        #: For each edit, the innermost move that holds it.
        self.owners: dict[int, int] = {}
        #: By owner, its slots in order. It has none if its two sides do not keep the same text.
        self.slots: dict[int, list[Slot]] = {}
        self._kept: dict[int, list[_Kept]] = {}
        self._holes = self._holes_on(0), self._holes_on(1)
        for owner in self._holes[0].keys() | self._holes[1].keys():
            self._line_up(owner, trees)

    def inside(self, move: int) -> Iterator[int]:
        """The edits in a move, at any depth."""
        waiting = [move]
        while waiting:
            owner = waiting.pop()
            own = {index for side in self._holes for _, index in side.get(owner, ())}
            yield from own
            waiting += own

    def are_counterparts(self, owner: int, before: Range, after: Range) -> bool:
        """True if two ranges hold the very same kept text, and some."""
        if owner not in self._kept:
            return False
        old, new = (
            [kept.count_at(edge) for edge in place]
            for kept, place in zip(self._kept[owner], (before, after), strict=True)
        )
        return old == new and old[0] < old[1]

    def _holes_on(self, side: int) -> dict[int, list[tuple[Range, int]]]:
        ordered = sorted(
            (place[0], -place[1], edit.kind != "move", index)
            for index, edit in enumerate(self.edits)
            if (place := edit.ranges[side])
        )
        holes = defaultdict(list)
        moves: list[tuple[int, int]] = []
        for start, negative_end, is_plain, index in ordered:
            while moves and moves[-1][0] <= start:
                moves.pop()
            owner = self.owners[index] = moves[-1][1] if moves else OUTSIDE_MOVES
            holes[owner].append(((start, -negative_end), index))
            if not is_plain:
                moves.append((-negative_end, index))
        return holes

    def _line_up(self, owner: int, trees: tuple[SyntaxTree, SyntaxTree]) -> None:
        sides, by_count = [], defaultdict[int, dict[int, None]](dict)
        for side, tree in enumerate(trees):
            holes = self._holes[side].get(owner, [])
            whole = None if owner == OUTSIDE_MOVES else self.edits[owner].ranges[side]
            kept = _Kept(tree.text, whole or (0, len(tree.text)), [place for place, _ in holes])
            for count, (_, index) in zip(kept.counts[1:], holes, strict=False):
                by_count[count][index] = None
            sides.append(kept)
        old, new = sides
        if old.visible == new.visible:
            self._kept[owner] = sides
            self.slots[owner] = [
                Slot((old.range_at(count), new.range_at(count)), list(by_count[count]))
                for count in sorted(by_count)
            ]


def visible(text: bytes) -> bytes:
    return text.translate(None, _UNCOUNTED)
