"""Indenting the result, in which a line may stand under another parent than it had.

Taking out an `if` lifts its body, and a line that comes back must stand level with its siblings.
Each line keeps the step by which it is deeper than its parent, wherever that parent now is.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from hostlib.apply.outline import TOP, Outline
from hostlib.apply.pieces import NEW, OLD
from hostlib.apply.writing import Line
from hostlib.syntax.spacing import margin_of


class Indenter(NamedTuple):
    """Each field has an item for the before side and one for the after side."""

    outlines: Sequence[Outline]
    #: The rows on which a reverted change lies.
    touched: Sequence[Collection[int]]

    def indented(self, lines: Sequence[Line]) -> Iterator[str]:
        top = Line([])
        #: The line of the result that each row starts in.
        homes = {TOP: top}, {TOP: top}
        starts = [self._started_rows(line, homes) for line in lines]
        new_steps = self._new_steps(lines, starts, homes)
        margins = {top: ""}
        for line, rows in zip(lines, starts, strict=True):
            text = "".join(line.parts)
            margins[line] = own = margin_of(text)
            if rows and not line.has_fixed_margin:
                side = self._ruling_side(line, rows, homes)
                outline, row = self.outlines[side], rows[side]
                while (
                    homes[side].get(parent := outline.parents[row]) not in margins
                    or homes[side][parent] is line
                ):
                    row = parent  # The parent is gone, and its children take its place.
                step = outline.step(row)
                step = new_steps.get((parent, step), step) if side == OLD else step
                margins[line] = outline.margin_under(margins[homes[side][parent]], row, step)
            yield margins[line] + text[len(own) :]

    def _started_rows(self, line: Line, homes: Sequence[dict[int, Line]]) -> dict[int, int]:
        """For each side, the row that this line starts with, unless a line above began that row."""
        started = {}
        for side, rows in enumerate(line.rows):
            if rows and rows[0] in self.outlines[side].parents and rows[0] not in homes[side]:
                started[side] = rows[0]
            for row in rows:
                homes[side].setdefault(row, line)
        return started

    def _new_steps(
        self, lines: Sequence[Line], starts: list[dict[int, int]], homes: Sequence[dict[int, Line]]
    ) -> dict[tuple[int, str], str]:
        """By an old parent and step, the step of such children where a formatter changed it."""
        old, new = self.outlines
        return {
            (old.parents[rows[OLD]], old.step(rows[OLD])): new.step(rows[NEW])
            for line, rows in zip(lines, starts, strict=True)
            if len(rows) == 2
            and not self._heads_move(line, rows)
            and self._has_one_parent(rows, homes)
        }

    def _ruling_side(
        self, line: Line, rows: dict[int, int], homes: Sequence[dict[int, Line]]
    ) -> int:
        """The side whose parent a line now stands under."""
        if len(rows) == 1:
            return min(rows)
        if line.move and self._heads_move(line, rows):
            return OLD if line.move.is_reverted else NEW
        is_touched = any(self._parent(side, rows) in self.touched[side] for side in rows)
        return OLD if is_touched and not self._has_one_parent(rows, homes) else NEW

    def _heads_move(self, line: Line, rows: dict[int, int]) -> bool:
        move = line.move
        return move is not None and any(
            self._parent(side, rows) < move.first_rows[side] for side in rows
        )

    def _has_one_parent(self, rows: dict[int, int], homes: Sequence[dict[int, Line]]) -> bool:
        old, new = (homes[side].get(self._parent(side, rows)) for side in (OLD, NEW))
        return old is new is not None

    def _parent(self, side: int, rows: dict[int, int]) -> int:
        return self.outlines[side].parents[rows[side]]
