"""A file's hunks as lines: its edits, with its moves and any context around them."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Final

from hostlib.diff.result import Span
from hostlib.lazy import regex
from hostlib.render.llm.edits import EditWriter, SignedLine, first_change
from hostlib.render.text import shift_words, visible
from hostlib.view.marked_lines import SideRow
from hostlib.view.readable import MoveLabel, ReadableDiff

LEGEND: Final = {
    "+": "+ added",
    "-": "- removed (old numbers)",
    "~": "~ edited",
    "^": "^ old line that lost a part",
    ">": "> moved here",
    "<": "< moved away",
}

_PLAIN_PATH: Final = regex(r'[^\s"(),]+')
_MOVED_CHARS: Final = 70


class LineWriter:
    def __init__(self, diff: ReadableDiff) -> None:
        self._diff, self._view = diff, diff.view
        #: A move is written where it ends up, if that is in this file.
        self._moves: dict[SideRow, list[MoveLabel]] = {
            (side, row): own
            for (side, row), labels in diff.move_labels.items()
            if (own := [each for each in labels if side or not self._span_here(each, 1)])
        }
        written = EditWriter(diff).written
        self._edits = {place: shown for place, shown in written.items() if shown}

    def hunks(self, context: int, more_rows: Iterable[int] = ()) -> Iterator[list[SignedLine]]:
        """Yield each hunk's lines. In a run of whole lines, all `-` come before all `+`."""
        places = {
            *self._moves,
            *self._edits,
            *((1, row) for row in (*self._diff.shifts, *more_rows)),
        }
        pairs = enumerate(self._diff.pairs)
        notable = [index for index, (i, j) in pairs if (0, i) in places or (1, j) in places]
        for rows in self._diff.around(notable, context):
            lines = [line for index in rows for line in self._row(index, with_context=context > 0)]
            runs = groupby(lines, lambda line: line.sign in "-+")
            yield [
                line for _, run in runs for line in sorted(run, key=lambda each: each.sign == "+")
            ]

    def _row(self, index: int, *, with_context: bool) -> Iterator[SignedLine]:
        old, new = self._diff.pairs[index]
        places = [(side, row) for side, row in enumerate((old, new)) if row is not None]
        edits = [self._edits[place] for place in places if place in self._edits]
        is_shown = any(edit.sign in "+~" for edit in edits)
        moves = [(place[0], move) for place in places for move in self._moves.get(place, ())]
        yield from (self._move(*each, with_text=not is_shown) for each in moves)
        yield from edits
        if new is not None and new in self._diff.shifts:
            yield SignedLine(">", self._number(new, 1), f"({shift_words(self._diff.shifts[new])})")
        if new is not None and with_context and not (is_shown or moves):
            yield self._context(index, new)

    def _context(self, index: int, new: int) -> SignedLine:
        """Return a line of context. It gets `~` if the before side does not have that line."""
        line = self._diff.line(1, new)
        has_old_form = self._diff.signs(index)[1] == " " or self._diff.signs(index) == ("<", ">")
        sign = " " if has_old_form or not line.text.strip() else "~"
        return SignedLine(sign, self._number(new, 1), visible(line.text), first_change(line))

    def _move(self, side: int, move: MoveLabel, *, with_text: bool) -> SignedLine:
        index, here, there, _ = move
        extent = self._view.extent(self._view.changes[index], side)
        assert extent
        size = here.last_row - here.start_row + 1
        path = "" if self._span_here(move, 1 - side) else quoted_path(there.path) + ":"
        label = f"({'from' if side else 'to'} {path}{there.start_row + 1}"
        label += f", {size} lines)" if size > 1 else ")"
        if with_text:
            column, text = extent[0][1], self._view.lines(side)[here.start_row].removesuffix("\r")
            start = column if text[:column].strip() else 0
            label += visible(text[start : start + _MOVED_CHARS])
            label += " …" if len(text) > start + _MOVED_CHARS else ""
        return SignedLine("<>"[side], self._number(here.start_row, side), label, index)

    def _span_here(self, move: MoveLabel, side: int) -> Span | None:
        return self._view.span_here(self._view.changes[move.change], side)

    def _number(self, row: int, side: int) -> int:
        return self._view.file_row(side, row) + 1


def quoted_path(path: str) -> str:
    """A path in quotes if it holds what could be taken for its end."""
    inert = visible(path)
    return inert if _PLAIN_PATH.fullmatch(inert) else json.dumps(inert, ensure_ascii=False)
