"""The old form of each new line, for a format that writes a line once and not twice."""

import re
from dataclasses import replace
from functools import cache
from typing import Final, NamedTuple

from hostlib.diff.align.alignment import OUTSIDE_MOVES
from hostlib.diff.align.rows import Passage, passages
from hostlib.view.aligned import AlignedView
from hostlib.view.painting import Line

_WORD: Final = re.compile(r"\w")
# A shorter move that shares a line with other code reads better as text that went and came.
_LONG_MOVE_LINES: Final = 3


class Forms(NamedTuple):
    """Old and new rows that keep the same text. There are several if that was wrapped anew."""

    before: set[int]
    after: set[int]


class LineForms:
    def __init__(self, view: AlignedView) -> None:
        self._view, alignment = view, view.alignment
        self._speakers = cache(self._find_speakers)
        #: The moves whose text is shown as deleted in one place, and inserted in another.
        self.spelled_out: set[int] = set()
        self._forms: tuple[dict[int, Forms], dict[int, Forms]] = {}, {}
        if view.diff.mode == "line":
            return
        owners = [OUTSIDE_MOVES]
        for move in alignment.moves:
            if move in alignment.level:
                if alignment.owners[move] in self.spelled_out:
                    self.spelled_out.add(move)
            elif self._can_be_followed(move):
                owners.append(move)
            else:
                self.spelled_out.add(move)
        for owner in owners:
            for passage in passages(alignment, owner):
                if not passage.is_line_by_line:
                    self._add(passage)

    def of(self, side: int, row: int) -> Forms | None:
        """None for a line that keeps nothing of this file, or that lies among unchanged lines."""
        return self._forms[side].get(row)

    def line(self, side: int, row: int) -> Line:
        line = self._view.line(side, row)
        if self.spelled_out.isdisjoint(mark.change for mark in line.marks):
            return line
        marks = (
            replace(mark, kind="insert" if side else "delete")
            if mark.change in self.spelled_out
            else mark
            for mark in line.marks
        )
        return replace(line, marks=tuple(marks))

    def _can_be_followed(self, move: int) -> bool:
        """True if a reader who is told its lines knows what moved."""
        alignment = self._view.alignment
        olds, news = (alignment.rows(move, side) for side in (0, 1))
        if not (olds and news):
            return False
        if max(len(olds), len(news)) >= _LONG_MOVE_LINES:
            return True
        own = {move, *alignment.inside(move)}
        sides = enumerate((olds, news))
        return all(self._speakers(side, row) <= own for side, rows in sides for row in rows)

    def _find_speakers(self, side: int, row: int) -> set[int | None]:
        """The moves that have a word on a line, and None if a word stays there."""
        line, at = self._view.line(side, row), 0
        found: set[int | None] = set()
        for mark in line.marks:
            if _WORD.search(line.text, at, mark.start):
                found.add(None)
            if mark.kind == "move" and _WORD.search(line.text, mark.start, mark.end):
                found.add(mark.change)
            at = mark.end
        return found | {None} if _WORD.search(line.text, at) else found

    def _add(self, passage: Passage) -> None:
        """A move's first or last line may be a part of another passage too. The two then join."""
        sides = passage.before, passage.after
        met = {
            id(known[row]): known[row]
            for known, rows in zip(self._forms, sides, strict=True)
            for row in rows
            if row in known
        }
        joined, *others = sorted(met.values(), key=lambda each: -len(each.after)) or [
            Forms(set(), set())
        ]
        for part in (sides, *others):
            for known, own, rows in zip(self._forms, joined, part, strict=True):
                own.update(rows)
                known.update(dict.fromkeys(rows, joined))
