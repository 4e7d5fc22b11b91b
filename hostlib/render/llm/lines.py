"""The lines that show a file's changes, each behind a sign that no content can reach."""

import json
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Final, NamedTuple

from hostlib.diff.result import Change
from hostlib.render.llm.inline import by_marks, by_words, is_wholly_marked, kept_text, marked_side
from hostlib.render.llm.moves import Moves
from hostlib.render.text import count, visible
from hostlib.syntax.languages import is_known, resolve
from hostlib.syntax.spacing import margin_of
from hostlib.view import AlignedView, Line, Mark, Row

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
# A change holds a text of this length whole.
_MAX_REPLACED_CHARS: Final = 48


class Shown(NamedTuple):
    #: One of the legend's, or a space.
    sign: str
    #: From 1. For "-", "^" and "<" it is of the before side.
    number: int
    text: str
    #: The index of a change on it, if it has one.
    change: int | None = None


class LineWriter:
    def __init__(self, view: AlignedView) -> None:
        self._view, self._moves = view, Moves(view)
        language = view.diff.language
        self._is_indented = bool(
            language and is_known(language) and resolve(language).columns_matter
        )
        #: The old text of the small replaces. It is written where the new text is.
        self._replaced = {
            index: old
            for index, change in enumerate(view.changes)
            if change.kind == "replace" and (old := self._replaced_text(change))
        }

    def lines(self, rows: range, *, with_context: bool) -> Iterator[Shown]:
        """A run of whole lines is written as all that went, and then all that came."""
        added: list[Shown] = []
        for index in rows:
            for line in self._row(index, with_context):
                if line.sign == "+":
                    added.append(line)
                    continue
                if line.sign != "-":
                    yield from added
                    added = []
                yield line
        yield from added

    def _replaced_text(self, change: Change) -> str | None:
        shown = self._view.as_shown(change)
        old, new = (shown.before_text or "", shown.after_text or "") if shown else ("", "")
        is_small = all(0 < len(t.strip()) == len(t) <= _MAX_REPLACED_CHARS for t in (old, new))
        return old if is_small and old != new and "\n" not in old + new else None

    def _row(self, index: int, with_context: bool) -> Iterator[Shown]:
        row = self._view[index]
        before, after = row.before, row.after
        moves = [
            (side, line, move)
            for side, line in enumerate((before, after))
            if line
            for move in self._moves.starting.get((side, line.row), ())
        ]
        far = [each for each in moves if not self._is_within(row, each[2])]
        if before and after and before.text != after.text and len(far) < len(moves):
            # The line's two forms show what changed places in it.
            moves, edits = far, list(self._pair(before, after, has_move=True))
        else:
            edits = list(self._edits(row))
        is_line_shown = any(edit.sign in "+~" for edit in edits)
        yield from (self._move(*each, with_text=not is_line_shown) for each in moves)
        yield from edits
        if after and with_context and not (is_line_shown or moves):
            yield self._whole(" ", after, 1)
        if row.kind == "changed" and self._is_indented:
            yield from self._reindented(index + 1)

    def _edits(self, row: Row) -> Iterator[Shown]:
        before, after = row.before, row.after
        if before and before.row in self._moves.told_old_rows:
            before = None
        if after and (old_form := self._moves.old_forms.get(after.row)):
            yield from self._side(before, 0)
            yield from self._pair(old_form, after)
        elif before and after and row.kind == "changed" and self._are_two_forms(before, after):
            yield from self._pair(before, after)
        else:
            yield from (*self._side(before, 0), *self._side(after, 1))

    def _are_two_forms(self, before: Line, after: Line) -> bool:
        """False where the lines were wrapped anew, or also differ in what a group explains."""
        is_alike = self._view.diff.mode == "line" or kept_text(before) == kept_text(after)
        return is_alike and before.text != after.text

    def _is_within(self, row: Row, move: int) -> bool:
        spans = (self._view.span_here(self._view.changes[move], side) for side in (0, 1))
        return all(
            span and line and span.start_row == span.last_row == line.row
            for span, line in zip(spans, (row.before, row.after), strict=True)
        )

    def _pair(self, before: Line, after: Line, *, has_move: bool = False) -> Iterator[Shown]:
        has_blank_edit = any(
            line.text[mark.start : mark.end].isspace()
            for line in (before, after)
            for mark in _edits_on(line)
        )
        is_whole = is_wholly_marked(before) and is_wholly_marked(after)
        if is_whole and not self._is_one_token(before, after):
            text = None
        elif is_whole or has_move or has_blank_edit or self._view.diff.mode == "line":
            text = by_words(before.text, after.text)
        else:
            text = by_marks(before, after)
        if text:
            yield Shown("~", self._number(after.row, 1), text, _first_change(after, before))
        else:
            yield from (self._whole("-", before, 0), self._whole("+", after, 1))

    def _is_one_token(self, before: Line, after: Line) -> bool:
        """True for a comment or the like that fills its line, and was replaced."""
        index = _first_change(after)
        if index is None or index != _first_change(before):
            return False
        span = self._view.span_here(self._view.changes[index], 1)
        return span is not None and span.start_row == span.last_row

    def _side(self, line: Line | None, side: int) -> Iterator[Shown]:
        changes = dict.fromkeys(mark.change for mark in _edits_on(line)) if line else {}
        replaced = [each for each in changes if each is not None and each in self._replaced]
        if not line or not changes or (not side and len(replaced) == len(changes)):
            return
        is_whole = is_wholly_marked(line) and not (side and replaced)
        if not is_whole and (text := marked_side(line, side, self._replaced)):
            yield Shown("^~"[side], self._number(line.row, side), text, _first_change(line))
            return
        for index in replaced if side else ():
            if span := self._view.changes[index].before:
                yield Shown("-", span.start_row + 1, visible(self._replaced[index]), index)
        yield self._whole("-+"[side], line, side)

    def _whole(self, sign: str, line: Line, side: int) -> Shown:
        return Shown(sign, self._number(line.row, side), visible(line.text), _first_change(line))

    def _move(self, side: int, line: Line, index: int, *, with_text: bool) -> Shown:
        change = self._view.changes[index]
        here, there = self._view.span_here(change, side), (change.after, change.before)[side]
        assert here and there
        size = here.last_row - here.start_row + 1
        path = "" if self._view.span_here(change, 1 - side) else quoted_path(there.path) + ":"
        told = f"({'from' if side else 'to'} {path}{there.start_row + 1}"
        told += f", {size} lines)" if size > 1 else ")"
        text = line.text[:_MOVED_CHARS] + " …" * (len(line.text) > _MOVED_CHARS)
        return Shown(
            "<>"[side], self._number(line.row, side), told + visible(text) * with_text, index
        )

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


def _edits_on(line: Line) -> list[Mark]:
    return [mark for mark in line.marks if mark.kind != "move"]


def _shift(row: Row) -> int:
    if not (row.before and row.after and row.after.text.strip()):
        return 0
    return len(margin_of(row.after.text)) - len(margin_of(row.before.text))


def _first_change(*lines: Line) -> int | None:
    return next((mark.change for line in lines for mark in line.marks), None)


def quoted_path(path: str) -> str:
    """A path in quotes if it holds what could be taken for its end."""
    inert = visible(path)
    return inert if _PLAIN_PATH.fullmatch(inert) else json.dumps(inert, ensure_ascii=False)
