"""A file's hunks as lines: its edits, with its moves and any context around them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import Final

from hostlib.diff.result import Span
from hostlib.render.inline import has_same_words, sign
from hostlib.render.llm.edits import EditWriter, Shown, first_change
from hostlib.render.text import count, visible
from hostlib.syntax.languages import is_known, resolve
from hostlib.syntax.spacing import margin_of
from hostlib.view import AlignedView, Row
from hostlib.view.aligned import hunks_around
from hostlib.view.forms import LineForms

LEGEND: Final = {
    "+": "+ added",
    "-": "- removed (old numbers)",
    "~": "~ edited",
    "^": "^ old line that lost a part",
    ">": "> moved here",
    "<": "< moved away",
}

_PLAIN_PATH: Final = re.compile(r'[^\s"(),]+')
_MOVED_CHARS: Final = 70


class LineWriter:
    def __init__(self, view: AlignedView) -> None:
        self._view, self._forms = view, LineForms(view)
        language = view.diff.language
        self._is_indented = bool(
            language and is_known(language) and resolve(language).columns_matter
        )
        #: By side and row, the moves that start there.
        self._moves: dict[tuple[int, int], list[int]] = defaultdict(list)
        self._regrouped: set[int] = set()
        for index, change in enumerate(view.changes):
            if change.kind == "move" and view.is_marked(change):
                self._note_move(index)
        written = EditWriter(view, self._forms, self._regrouped).written
        self._edits = {place: shown for place, shown in written.items() if shown}

    def hunks(self, context: int) -> Iterator[list[Shown]]:
        """A run of whole lines is written as all that went, and then all that came."""
        places = {*self._moves, *self._edits}
        pairs = enumerate(self._view.pairs)
        notable = [index for index, (i, j) in pairs if (0, i) in places or (1, j) in places]
        for rows in hunks_around(notable, context, len(self._view)):
            lines = [line for index in rows for line in self._row(index, with_context=context > 0)]
            runs = groupby(lines, lambda line: line.sign in "-+")
            yield [
                line for _, run in runs for line in sorted(run, key=lambda each: each.sign == "+")
            ]

    def _note_move(self, index: int) -> None:
        """A move is written where it ends up, if that is in this file."""
        before, after = (self._view.span_here(self._view.changes[index], side) for side in (0, 1))
        if index in self._forms.spelled_out or not (span := after or before):
            return
        if before and after and self._stays_in_line(index, before, after):
            self._regrouped.add(after.start_row)
        else:
            self._moves[1 if after else 0, span.start_row].append(index)

    def _stays_in_line(self, move: int, before: Span, after: Span) -> bool:
        """True where the two forms of a line show best how its code is grouped anew."""
        old, new = before.start_row, after.start_row
        return (
            move in self._view.alignment.level
            and (old, new) == (before.last_row, after.last_row)
            and self._forms.of(1, new) == ({old}, {new})
            and self._view.lines(0)[old] != self._view.lines(1)[new]
        )

    def _row(self, index: int, *, with_context: bool) -> Iterator[Shown]:
        old, new = self._view.pairs[index]
        places = [(side, row) for side, row in enumerate((old, new)) if row is not None]
        edits = [self._edits[place] for place in places if place in self._edits]
        is_shown = any(edit.sign in "+~" for edit in edits)
        moves = [(place[0], move) for place in places for move in self._moves.get(place, ())]
        yield from (self._move(*each, with_text=not is_shown) for each in moves)
        yield from edits
        if new is not None and with_context and not (is_shown or moves):
            yield self._context(index, new)
        if edits and self._is_indented:
            yield from self._reindented(index + 1)

    def _context(self, index: int, new: int) -> Shown:
        """A line that the before side does not have is an edited line with nothing marked."""
        line, forms = self._view.line(1, new), self._forms.of(1, new)
        if forms:
            olds = [self._view.lines(0)[row] for row in forms.before]
            is_shared = len(olds) == 1 and has_same_words(olds[0], line.text)
        else:
            own_count = len(self._view.diff.changes)
            is_moved_in_file = any((mark.change or 0) < own_count for mark in line.marks)
            is_shared = is_moved_in_file or sign(self._view[index], 1) == " "
        symbol = " " if is_shared else "~"
        return Shown(symbol, self._number(new, 1), visible(line.text), first_change(line))

    def _move(self, side: int, index: int, *, with_text: bool) -> Shown:
        change = self._view.changes[index]
        here, there = self._view.span_here(change, side), (change.after, change.before)[side]
        extent = self._view.extent(change, side)
        assert here and there and extent
        size = here.last_row - here.start_row + 1
        path = "" if self._view.span_here(change, 1 - side) else quoted_path(there.path) + ":"
        told = f"({'from' if side else 'to'} {path}{there.start_row + 1}"
        told += f", {size} lines)" if size > 1 else ")"
        if with_text:
            column, text = extent[0][1], self._view.lines(side)[here.start_row].removesuffix("\r")
            start = column if text[:column].strip() else 0
            told += visible(text[start : start + _MOVED_CHARS])
            told += " …" if len(text) > start + _MOVED_CHARS else ""
        return Shown("<>"[side], self._number(here.start_row, side), told, index)

    def _reindented(self, start: int) -> Iterator[Shown]:
        """The lines that a new `if` takes in have no change, and no bracket shows their end."""

        def is_shifted(row: Row) -> bool:
            is_blank = row.after is not None and not row.after.text.strip()
            return row.kind in ("same", "layout") and (is_blank or _shift(row) != 0)

        following = map(self._view.__getitem__, range(start, len(self._view)))
        if rows := [row for row in takewhile(is_shifted, following) if _shift(row)]:
            first, last = rows[0].after, rows[-1].after
            assert first and last
            size = count(last.row - first.row + 1, "line")
            told = f"({size} {'in' if _shift(rows[0]) > 0 else 'de'}dented)"
            yield Shown(">", self._number(first.row, 1), told)

    def _number(self, row: int, side: int) -> int:
        return self._view.file_row(side, row) + 1


def _shift(row: Row) -> int:
    if not (row.before and row.after and row.after.text.strip()):
        return 0
    return len(margin_of(row.after.text)) - len(margin_of(row.before.text))


def quoted_path(path: str) -> str:
    """A path in quotes if it holds what could be taken for its end."""
    inert = visible(path)
    return inert if _PLAIN_PATH.fullmatch(inert) else json.dumps(inert, ensure_ascii=False)
