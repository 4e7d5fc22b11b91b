"""The lines that show a file's edits, each behind a sign that the file's text cannot forge.

Each edit is written exactly once, so that a reader can work out the old text from the new.
"""

from collections.abc import Iterable, Mapping
from typing import Final

from hostlib.diff.align.rows import passages
from hostlib.records import NamedTuple
from hostlib.render.llm.marks import by_marks, by_words, is_wholly_marked, kept_text, marked_side
from hostlib.render.text import visible
from hostlib.view import Line, Mark
from hostlib.view.readable import ReadableDiff, ReadableRow

# The old text of a longer replace is not worth writing into the new line.
_MAX_REPLACED_CHARS: Final = 48


class SignedLine(NamedTuple):
    #: A key of `LEGEND`, or a space for context.
    sign: str
    #: The line number, from 1. For "-", "^" and "<" it is the old number.
    number: int
    text: str
    #: The index of a change on the line, if it has one.
    change: int | None = None


#: By side and row, what is written for a line. None if the line needs nothing.
_WrittenLines = dict[tuple[int, int], SignedLine | None]


class _NeedsWholeLinesError(Exception):
    """A line cannot be written with marks: its own text would pass for one, or it is too long."""


class _PassageRows(NamedTuple):
    """The old and new rows of a passage: one of each, or several if the text was rewrapped."""

    before: set[int]
    after: set[int]


class _PassageIndex:
    """Finds the passage of a line, so that its old and new text can be written as one."""

    def __init__(self, diff: ReadableDiff) -> None:
        self._by_row: tuple[dict[int, _PassageRows], dict[int, _PassageRows]] = {}, {}
        for pairing, olds, news in diff.stretches:
            if pairing in ("tokens", "words", "rewrapped"):
                self._add(olds, news)
        alignment = diff.view.alignment
        for move in alignment.moves if diff.marked else ():
            if diff.move_forms[move] == "labelled":
                for olds, news, is_line_by_line in passages(alignment, move):
                    if not is_line_by_line:
                        self._add(olds, news)

    def of(self, side: int, row: int) -> _PassageRows | None:
        """Return a line's passage. None if it keeps no text, or lies among unchanged lines."""
        return self._by_row[side].get(row)

    def _add(self, *sides: range) -> None:
        """Add a passage, joined with any that shares a row, as the ends of a move may."""
        met = {
            id(known[row]): known[row]
            for known, rows in zip(self._by_row, sides, strict=True)
            for row in rows
            if row in known
        }
        largest_first = sorted(met.values(), key=lambda each: -len(each.after))
        joined, *others = largest_first or [_PassageRows(set(), set())]
        for part in (sides, *others):
            for known, own, rows in zip(self._by_row, joined, part, strict=True):
                own.update(rows)
                known.update(dict.fromkeys(rows, joined))


class EditWriter:
    def __init__(self, diff: ReadableDiff) -> None:
        self._diff, self._view, self._passages = diff, diff.view, _PassageIndex(diff)
        self.written: _WrittenLines = {}
        for index in diff.changed_rows():
            if index not in diff.folded:
                self._write_row(diff[index])

    def _write_row(self, row: ReadableRow) -> None:
        if row.pairing == "words" and row.before and row.after and not self._diff.marked:
            if text := by_words(row.before.text, row.after.text):
                self.written[1, row.after.row] = self._shown("~", 1, row.after, text)
            else:
                self._write_whole([row.before], [row.after])
            return
        for side, line in enumerate(row.lines):
            if line is None or (side, line.row) in self.written:
                continue
            if passage := self._passages.of(side, line.row):
                self._write_passage(passage)
            else:
                self.written[side, line.row] = self._lone(line, side)

    def _lone(self, line: Line, side: int) -> SignedLine | None:
        """Write a line that is in no passage. One from another file also shows what it replaced."""
        own_count = len(self._view.diff.changes)
        foreign = [each for each in _changes_on(line) if side and each >= own_count]
        try:
            return self._one_side(line, side, self._old_texts(foreign))
        except _NeedsWholeLinesError:
            return self._whole(line, side)

    def _write_passage(self, passage: _PassageRows) -> None:
        olds = [self._diff.line(0, row) for row in sorted(passage.before)]
        news = [self._diff.line(1, row) for row in sorted(passage.after)]
        has_marks = any(line.marks for line in (*olds, *news))
        try:
            if not has_marks and self._diff.is_regrouped(1, news[0].row):
                self._write_whole(olds, news)
            elif len(olds) == len(news) == 1 and kept_text(olds[0]) == kept_text(news[0]):
                self.written[0, olds[0].row] = None
                self.written[1, news[0].row] = self._pair(olds[0], news[0])
            else:
                self.written |= self._rewrapped(olds, news)
        except _NeedsWholeLinesError:
            self._write_whole(olds, news)

    def _write_whole(self, *sides: list[Line]) -> None:
        for side, lines in enumerate(sides):
            self.written |= {(side, line.row): self._whole(line, side) for line in lines}

    def _pair(self, before: Line, after: Line) -> SignedLine | None:
        edits = [line.text[m.start : m.end] for line in (before, after) for m in _edits_on(line)]
        if any(map(str.isspace, edits)) and before.text != after.text:
            text = by_words(before.text, after.text)
        elif edits:
            text = by_marks(before, after)
        else:
            return None
        shown = self._shown("~", 1, after, text)
        return shown._replace(change=first_change(after, before))

    def _rewrapped(self, olds: list[Line], news: list[Line]) -> _WrittenLines:
        """Write a passage. An old line is left out if all it lost can be shown in the new ones."""
        new_changes = {change for line in news for change in _changes_on(line)}
        # Where only some words of a token are marked, its whole old text is not what was removed.
        by_word = {mark.change for line in (*olds, *news) for mark in line.marks if mark.kept}
        in_place = (new_changes & self._view.alignment.level) - by_word
        replaced: dict[int, str] = {}
        written: _WrittenLines = {}
        for line in olds:
            changes = _changes_on(line)
            own = self._old_texts(changes & in_place)
            is_left_out = len(own) == len(changes)
            replaced |= own if is_left_out else {}
            written[0, line.row] = None if is_left_out else self._one_side(line, 0, {})
        written |= {(1, line.row): self._one_side(line, 1, replaced) for line in news}
        size = sum(len(shown.text) for shown in written.values() if shown)
        if size > sum(len(line.text) for line in olds + news):
            raise _NeedsWholeLinesError
        return written

    def _old_texts(self, indexes: Iterable[int]) -> dict[int, str]:
        """Return the old text of each of these changes that is a short, one-line replace."""
        found = {}
        for index in indexes:
            change = self._view.as_shown(self._view.changes[index])
            if change and change.kind == "replace":
                old, new = change.before_text or "", change.after_text or ""
                if old != new and _is_short(old) and _is_short(new):
                    found[index] = old
        return found

    def _one_side(self, line: Line, side: int, replaced: Mapping[int, str]) -> SignedLine | None:
        if not _edits_on(line):
            return None
        if is_wholly_marked(line) and _changes_on(line).isdisjoint(replaced):
            return self._whole(line, side)
        return self._shown("^~"[side], side, line, marked_side(line, side, replaced))

    def _whole(self, line: Line, side: int) -> SignedLine:
        return self._shown("-+"[side], side, line, visible(line.text))

    def _shown(self, sign: str, side: int, line: Line, text: str | None) -> SignedLine:
        if text is None:
            raise _NeedsWholeLinesError
        return SignedLine(sign, self._view.file_row(side, line.row) + 1, text, first_change(line))


def _is_short(text: str) -> bool:
    return 0 < len(text) <= _MAX_REPLACED_CHARS and text == text.strip() and "\n" not in text


def _edits_on(line: Line) -> list[Mark]:
    return [mark for mark in line.marks if mark.kind != "move" and not mark.kept]


def _changes_on(line: Line) -> set[int]:
    return {mark.change for mark in _edits_on(line) if mark.change is not None}


def first_change(*lines: Line) -> int | None:
    return next((mark.change for line in lines for mark in line.marks), None)
