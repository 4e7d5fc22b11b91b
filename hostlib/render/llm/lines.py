"""The lines that show a file's changes, each behind a sign that no content can reach."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import groupby, takewhile
from typing import Final, NamedTuple

from hostlib.diff.result import Span
from hostlib.render.inline import has_same_words, sign
from hostlib.render.llm.inline import by_marks, by_words, is_wholly_marked, kept_text, marked_side
from hostlib.render.text import count, visible
from hostlib.syntax.languages import is_known, resolve
from hostlib.syntax.spacing import margin_of
from hostlib.view import AlignedView, Line, Mark, Row
from hostlib.view.aligned import hunks_around
from hostlib.view.forms import Forms, LineForms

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
    """Each edit is told exactly once, so that the old text can be worked out from the new."""

    def __init__(self, view: AlignedView) -> None:
        self._view, self._forms = view, LineForms(view)
        language = view.diff.language
        self._is_indented = bool(
            language and is_known(language) and resolve(language).columns_matter
        )
        #: By side and row, the moves that are told there, and the lines that show edits.
        self._moves: dict[tuple[int, int], list[int]] = defaultdict(list)
        self._told: dict[tuple[int, int], list[Shown]] = {}
        #: The new rows in which only the grouping of some code changed.
        self._regrouped: set[int] = set()
        for index, change in enumerate(view.changes):
            if change.kind == "move" and view.is_marked(change):
                self._note_move(index)
        for hunk in view.hunks(0):
            for index in hunk:
                self._tell_row(*view.pairs[index])

    def hunks(self, context: int) -> Iterator[list[Shown]]:
        """A run of whole lines is written as all that went, and then all that came."""
        places = {*self._moves, *(place for place, lines in self._told.items() if lines)}
        pairs = enumerate(self._view.pairs)
        notable = [index for index, (i, j) in pairs if (0, i) in places or (1, j) in places]
        for rows in hunks_around(notable, context, len(self._view)):
            lines = [line for index in rows for line in self._row(index, with_context=context > 0)]
            runs = groupby(lines, lambda line: line.sign in "-+")
            yield [
                line for _, run in runs for line in sorted(run, key=lambda each: each.sign == "+")
            ]

    def _note_move(self, index: int) -> None:
        """It is told where it ends up, if that is in this file."""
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

    def _tell_row(self, old: int | None, new: int | None) -> None:
        lone = []
        for side, row in enumerate((old, new)):
            if row is None or (side, row) in self._told:
                continue
            if forms := self._forms.of(side, row):
                self._tell_forms(forms)
            else:
                lone.append((side, self._forms.line(side, row)))
        if len(lone) == 2 and (line := self._as_one(lone[0][1], lone[1][1])):
            self._told[1, lone[1][1].row] = [line]
            return
        for side, own in lone:
            replaced = self._replaced_elsewhere(own) if side else {}
            self._told[side, own.row] = self._side(own, side, replaced) or self._whole_if_edited(
                own, side
            )

    def _as_one(self, before: Line, after: Line) -> Shown | None:
        """Two lines that keep nothing of each other, but may share some words."""
        is_edit = self._view.diff.mode == "line" or self._is_one_token(before, after)
        if is_edit and before.marks and before.text != after.text:
            text = by_words(before.text, after.text)
            return self._edited(text, before, after) if text else None
        return None

    def _is_one_token(self, before: Line, after: Line) -> bool:
        """True for a comment or the like that fills its line, and was replaced."""
        index = _first_change(after)
        if index != _first_change(before) or index not in self._view.alignment.level:
            return False
        is_one_line = len(self._view.alignment.rows(index, 1)) == 1
        return is_one_line and is_wholly_marked(before) and is_wholly_marked(after)

    def _tell_forms(self, forms: Forms) -> None:
        """With marks if every line can be written so and that is shorter, and else whole."""
        sides = [
            [self._forms.line(side, row) for row in sorted(rows)] for side, rows in enumerate(forms)
        ]
        olds, news = sides
        told: Mapping[tuple[int, int], list[Shown] | None]
        if len(olds) == len(news) == 1 and kept_text(olds[0]) == kept_text(news[0]):
            told = {(0, olds[0].row): [], (1, news[0].row): self._pair(olds[0], news[0])}
        else:
            told = self._rewrapped(olds, news)
        written = sum(len(each.text) for lines in told.values() for each in lines or ())
        is_marked = None not in told.values() and written <= sum(
            len(each.text) for each in olds + news
        )
        for side, lines in enumerate(sides):
            for line in lines:
                marked = told[side, line.row] if is_marked else None
                self._told[side, line.row] = [self._whole(line, side)] if marked is None else marked

    def _pair(self, before: Line, after: Line) -> list[Shown] | None:
        texts = [
            line.text[mark.start : mark.end] for line in (before, after) for mark in _edits_on(line)
        ]
        if after.row in self._regrouped or (
            any(map(str.isspace, texts)) and before.text != after.text
        ):
            text = by_words(before.text, after.text)
        elif texts:
            text = by_marks(before, after)
        else:
            return []
        return [self._edited(text, before, after)] if text else None

    def _rewrapped(
        self, olds: list[Line], news: list[Line]
    ) -> dict[tuple[int, int], list[Shown] | None]:
        """An old line is left out if all that it lost can be written where the new text is."""
        new_changes = {mark.change for line in news for mark in line.marks}
        replaced: dict[int, str] = {}
        told: dict[tuple[int, int], list[Shown] | None] = {}
        for line in olds:
            changes = {mark.change for mark in _edits_on(line)}
            own = self._small_replaces(changes & new_changes & self._view.alignment.level)
            if len(own) == len(changes):
                replaced |= own
                told[0, line.row] = []
            else:
                told[0, line.row] = self._side(line, 0, {})
        return told | {(1, line.row): self._side(line, 1, replaced) for line in news}

    def _replaced_elsewhere(self, line: Line) -> dict[int, str]:
        """In code that came from another file, what a small replace has there."""
        own_count = len(self._view.diff.changes)
        changes = (mark.change for mark in _edits_on(line))
        return self._small_replaces({each for each in changes if (each or 0) >= own_count})

    def _small_replaces(self, indexes: Collection[int | None]) -> dict[int, str]:
        """The old text of those that are short, and on one line."""
        found = {}
        for index in indexes:
            if index is not None and (change := self._view.as_shown(self._view.changes[index])):
                old, new = change.before_text or "", change.after_text or ""
                is_small = all(
                    0 < len(t.strip()) == len(t) <= _MAX_REPLACED_CHARS for t in (old, new)
                )
                if change.kind == "replace" and is_small and old != new and "\n" not in old + new:
                    found[index] = old
        return found

    def _side(self, line: Line, side: int, replaced: Mapping[int, str]) -> list[Shown] | None:
        """One line with its own edits. None if its text would pass for a mark."""
        if not _edits_on(line):
            return []
        if is_wholly_marked(line) and not any(mark.change in replaced for mark in line.marks):
            return [self._whole(line, side)]
        text = marked_side(line, side, replaced)
        return (
            [Shown("^~"[side], self._number(line.row, side), text, _first_change(line))]
            if text
            else None
        )

    def _whole_if_edited(self, line: Line, side: int) -> list[Shown]:
        return [self._whole(line, side)] if _edits_on(line) else []

    def _whole(self, line: Line, side: int) -> Shown:
        number = self._number(line.row, side)
        return Shown("-+"[side], number, visible(line.text), _first_change(line))

    def _edited(self, text: str, before: Line, after: Line) -> Shown:
        return Shown("~", self._number(after.row, 1), text, _first_change(after, before))

    def _row(self, index: int, *, with_context: bool) -> Iterator[Shown]:
        old, new = self._view.pairs[index]
        places = [(side, row) for side, row in enumerate((old, new)) if row is not None]
        edits = [line for place in places for line in self._told.get(place, ())]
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
        return Shown(
            " " if is_shared else "~", self._number(new, 1), visible(line.text), _first_change(line)
        )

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
