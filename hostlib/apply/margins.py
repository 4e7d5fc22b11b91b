"""Indenting the result, in which a line may stand under another parent than it had.

Taking out an `if` lifts its body, and a line that comes back stands level with its siblings.
Any other line keeps the step by which it is deeper than its parent, wherever that parent now is.
"""

from collections.abc import Collection, Iterator, Sequence

from hostlib.apply.merging import NEW, OLD
from hostlib.apply.outline import TOP, LineOutline, margin_in
from hostlib.apply.writing import DraftLine


class Indenter:
    """Works out the margin of each line of the result."""

    def __init__(
        self,
        lines: Sequence[DraftLine],
        outlines: Sequence[LineOutline],
        touched: Sequence[Collection[int]],
    ) -> None:
        """`outlines` and `touched` have an item for each side.

        `touched` holds the rows on which an undone edit lies.
        """
        self._lines, self._outlines, self._touched = lines, outlines, touched
        #: For each side, the line of the result that each of its rows starts in.
        self._line_of_row = {TOP: TOP}, {TOP: TOP}
        #: For each line, the row of each side that it starts with.
        self._starts = list(map(self._started_rows, range(len(lines))))
        self._margins = {TOP: b""}
        #: For each line that was given a margin, the line that it is meant to stand under.
        self._parents: dict[int, int] = {}
        #: The last line so far of each group of old siblings, by `_sibling_key`.
        self._last_children: dict[tuple[int, bytes], int] = {}
        for index in range(len(lines)):
            self._indent(index)

    def texts(self) -> Iterator[bytes]:
        for index, line in enumerate(self._lines):
            yield self._margins[index] + line.text[len(margin_in(line.text)) :]

    def mixes_blocks(self) -> bool:
        """True if a restored line now holds a new line, or a new line took over its children."""
        rows = ((index, self._margins[index], self._is_comment(index)) for index in self._parents)
        for index, actual in LineOutline(rows).parents.items():
            meant = self._parents[index]
            if actual == meant or self._is_comment(index):
                continue
            if self._is_only(NEW, index) and self._is_only(OLD, actual):
                return True
            if self._is_only(NEW, actual) and self._is_only(OLD, meant):
                return True
        return False

    def _is_fixed(self, index: int) -> bool:
        return any(row in self._outlines[side].fixed for side, row in self._starts[index].items())

    def _is_comment(self, index: int) -> bool:
        return any(
            row in self._outlines[side].comments for side, row in self._starts[index].items()
        )

    def _is_only(self, side: int, index: int) -> bool:
        """True if all of a line comes from one side: it is wholly restored, or wholly new."""
        if index == TOP or not self._starts[index]:
            return False
        return not (self._lines[index].has_kept_text or self._lines[index].rows[1 - side])

    def _started_rows(self, index: int) -> dict[int, int]:
        """Record the rows of a line, and return the row of each side that the line starts with.

        A side is left out if a line above began that row. A line inside a string has no rows.
        """
        started = {}
        for side, rows in enumerate(self._lines[index].rows):
            if rows and rows[0] not in self._line_of_row[side]:
                started[side] = rows[0]
            for row in rows:
                self._line_of_row[side].setdefault(row, index)
        is_code = all(row in self._outlines[side].parents for side, row in started.items())
        return started if is_code else {}

    def _indent(self, index: int) -> None:
        line, rows = self._lines[index], self._starts[index]
        if not rows or self._is_fixed(index):
            self._margins[index] = margin_in(line.text)
            return
        side = self._parent_side(index)
        parent, margin = self._under_parent(index, side)
        if rows.keys() == {OLD} or self._is_moved_back(index):
            parent, margin = self._beside_siblings(index, parent) or (parent, margin)
        self._parents[index], self._margins[index] = parent, margin
        if self._is_in_old_place(index):
            self._last_children[self._sibling_key(index)] = index

    def _under_parent(self, index: int, side: int) -> tuple[int, bytes]:
        outline, row = self._outlines[side], self._starts[index][side]
        while (
            parent := self._line_of_row[side].get(outline.parents[row], index)
        ) not in self._margins:
            row = outline.parents[row]  # The parent is gone, and its children take its place.
        return parent, outline.margin_under(self._margins[parent], row)

    def _beside_siblings(self, index: int, parent: int) -> tuple[int, bytes] | None:
        """Return the parent and margin that put a restored line level with its old siblings.

        A sibling may have been wrapped in a block, or reindented by a formatter. If a new block
        holds only one of the two neighbouring siblings, the line stays out of it.
        """
        key, levels = self._sibling_key(index), []
        if (above := self._last_children.get(key)) is not None:
            if self._is_only(OLD, above):
                return self._parents[above], self._margins[above]
            between = (each for each in range(above, index) if each in self._parents)
            levels += [
                (self._parents[each], self._margins[each])
                for each in between
                if each == above or self._is_deeper(self._margins[each], parent)
            ]
        later = range(index + 1, len(self._lines))
        below = next((i for i in later if self._starts[i] and not self._is_only(OLD, i)), None)
        if below is not None and self._is_in_old_place(below) and self._sibling_key(below) == key:
            side = self._parent_side(below)
            if self._line_of_row[side].get(self._parent_row(below, side), TOP) < index:
                levels.append(self._under_parent(below, side))
        return min(levels, key=lambda level: len(level[1]), default=None)

    def _is_deeper(self, margin: bytes, parent: int) -> bool:
        return parent == TOP or len(margin) > len(self._margins[parent])

    def _sibling_key(self, index: int) -> tuple[int, bytes]:
        """Return a line's old parent and old margin, which it shares with its siblings."""
        row = self._starts[index][OLD]
        return self._parent_row(index, OLD), self._outlines[OLD].margins[row]

    def _is_in_old_place(self, index: int) -> bool:
        is_moved = self._is_top_of_move(index) and not self._is_moved_back(index)
        return OLD in self._starts[index] and not is_moved and not self._is_fixed(index)

    def _is_moved_back(self, index: int) -> bool:
        move = self._lines[index].move
        if not (move and move.side == OLD and OLD in self._starts[index]):
            return False
        return self._is_top_of_move(index)

    def _parent_side(self, index: int) -> int:
        """The side whose parent a line now stands under."""
        rows, move = self._starts[index], self._lines[index].move
        if len(rows) == 1:
            return min(rows)
        if move and self._is_top_of_move(index):
            return move.side
        parents = [self._parent_row(index, side) for side in (OLD, NEW)]
        old, new = (self._line_of_row[side].get(parents[side]) for side in (OLD, NEW))
        is_touched = any(row in own for row, own in zip(parents, self._touched, strict=True))
        return OLD if is_touched and (old != new or new is None) else NEW

    def _is_top_of_move(self, index: int) -> bool:
        """True for a line of a move whose parent did not move with it."""
        move = self._lines[index].move
        return move is not None and any(
            self._parent_row(index, side) < move.first_rows[side] for side in self._starts[index]
        )

    def _parent_row(self, index: int, side: int) -> int:
        return self._outlines[side].parents[self._starts[index][side]]
