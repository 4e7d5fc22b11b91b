"""The lines that show a file's edits, each behind a sign that no content can reach.

Each edit is written exactly once, so that a reader can work out the old text from the new.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Final, NamedTuple

from hostlib.render.llm.inline import by_marks, by_words, is_wholly_marked, kept_text, marked_side
from hostlib.render.text import visible
from hostlib.view import AlignedView, Line, Mark
from hostlib.view.forms import Forms, LineForms

# The old text of a longer replace is not worth writing into the new line.
_MAX_REPLACED_CHARS: Final = 48


class Shown(NamedTuple):
    #: One of the legend's, or a space.
    sign: str
    #: From 1. For "-", "^" and "<" it is of the before side.
    number: int
    text: str
    #: The index of a change on it, if it has one.
    change: int | None = None


#: By side and row, what is written for a line. None if the line needs nothing.
_Written = dict[tuple[int, int], Shown | None]


class _NeedsWholeLinesError(Exception):
    """A line cannot be written with marks: its own text would pass for one, or it is too long."""


class EditWriter:
    def __init__(self, view: AlignedView, forms: LineForms, regrouped: Collection[int]) -> None:
        """`regrouped` are the new rows in which whitespace changed how the code is read."""
        self._view, self._forms, self._regrouped = view, forms, regrouped
        self.written: _Written = {}
        for hunk in view.hunks(0):
            for index in hunk:
                self._write_row(view.pairs[index])

    def _write_row(self, rows: tuple[int | None, int | None]) -> None:
        #: By side, the lines that keep no text of this file.
        lone: dict[int, Line] = {}
        for side, row in enumerate(rows):
            if row is None or (side, row) in self.written:
                continue
            if forms := self._forms.of(side, row):
                self._write_forms(forms)
            else:
                lone[side] = self._forms.line(side, row)
        if len(lone) == 2 and self._may_share_words(lone[0], lone[1]):
            text = by_words(lone[0].text, lone[1].text)
            if text:
                self.written[1, lone[1].row] = self._shown("~", 1, lone[1], text)
                return
        for side, line in lone.items():
            # Code that came from another file has its old line there.
            own_count = len(self._view.diff.changes)
            foreign = [each for each in _changes_on(line) if side and each >= own_count]
            try:
                self.written[side, line.row] = self._one_side(line, side, self._old_texts(foreign))
            except _NeedsWholeLinesError:
                self.written[side, line.row] = self._whole(line, side)

    def _may_share_words(self, before: Line, after: Line) -> bool:
        """True in a line diff, and for a comment or the like that fills its line."""
        if not before.marks or before.text == after.text:
            return False
        if self._view.diff.mode == "line":
            return True
        alignment, change = self._view.alignment, first_change(after)
        return (
            change == first_change(before)
            and change in alignment.level
            and len(alignment.rows(change, 1)) == 1
            and is_wholly_marked(before)
            and is_wholly_marked(after)
        )

    def _write_forms(self, forms: Forms) -> None:
        olds = [self._forms.line(0, row) for row in sorted(forms.before)]
        news = [self._forms.line(1, row) for row in sorted(forms.after)]
        try:
            if len(olds) == len(news) == 1 and kept_text(olds[0]) == kept_text(news[0]):
                self.written[0, olds[0].row] = None
                self.written[1, news[0].row] = self._pair(olds[0], news[0])
            else:
                self.written |= self._rewrapped(olds, news)
        except _NeedsWholeLinesError:
            for side, lines in enumerate((olds, news)):
                self.written |= {(side, line.row): self._whole(line, side) for line in lines}

    def _pair(self, before: Line, after: Line) -> Shown | None:
        edits = [line.text[m.start : m.end] for line in (before, after) for m in _edits_on(line)]
        is_respaced = after.row in self._regrouped or any(map(str.isspace, edits))
        if is_respaced and before.text != after.text:
            text = by_words(before.text, after.text)
        elif edits:
            text = by_marks(before, after)
        else:
            return None
        shown = self._shown("~", 1, after, text)
        return shown._replace(change=first_change(after, before))

    def _rewrapped(self, olds: list[Line], news: list[Line]) -> _Written:
        """An old line is left out if all that it lost can be written where the new text is."""
        new_changes = {change for line in news for change in _changes_on(line)}
        in_place = new_changes & self._view.alignment.level
        replaced: dict[int, str] = {}
        written: _Written = {}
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
        """For those of some changes that are short replaces on one line, what they replace."""
        found = {}
        for index in indexes:
            change = self._view.as_shown(self._view.changes[index])
            if change and change.kind == "replace":
                old, new = change.before_text or "", change.after_text or ""
                if old != new and _is_short(old) and _is_short(new):
                    found[index] = old
        return found

    def _one_side(self, line: Line, side: int, replaced: Mapping[int, str]) -> Shown | None:
        if not _edits_on(line):
            return None
        if is_wholly_marked(line) and _changes_on(line).isdisjoint(replaced):
            return self._whole(line, side)
        return self._shown("^~"[side], side, line, marked_side(line, side, replaced))

    def _whole(self, line: Line, side: int) -> Shown:
        return self._shown("-+"[side], side, line, visible(line.text))

    def _shown(self, sign: str, side: int, line: Line, text: str | None) -> Shown:
        if text is None:
            raise _NeedsWholeLinesError
        return Shown(sign, self._view.file_row(side, line.row) + 1, text, first_change(line))


def _is_short(text: str) -> bool:
    return 0 < len(text.strip()) == len(text) <= _MAX_REPLACED_CHARS and "\n" not in text


def _edits_on(line: Line) -> list[Mark]:
    return [mark for mark in line.marks if mark.kind != "move"]


def _changes_on(line: Line) -> set[int]:
    return {mark.change for mark in _edits_on(line) if mark.change is not None}


def first_change(*lines: Line) -> int | None:
    return next((mark.change for line in lines for mark in line.marks), None)
