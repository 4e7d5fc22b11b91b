"""A review as a list of sentences, each with its place: what the forge formats are made of."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Final, NamedTuple

from hostlib.diff.result import Change, Span
from hostlib.render.text import count, visible
from hostlib.review.result import FileReview, Review
from hostlib.view import AlignedView

#: Makes inert text, which came from a stranger, safe for one format.
Quote = Callable[[str], str]

_EXCERPT_CHARS: Final = 60
_BLANK_NAMES: Final = {
    "\r\n": "CRLF",
    "\n": "line break",
    "\r": "lone CR",
    "\t": "tab",
    "\f": "form feed",
    "\ufeff": "BOM",
}
_VERBS: Final = {"insert": "Inserted", "delete": "Deleted"}


class Finding(NamedTuple):
    #: A change's kind, "rename", or "lines" for a hunk of a line diff.
    kind: str
    sentence: str
    #: 0 for the before side, 1 for the after side.
    side: int
    rows: range
    span: Span | None = None
    definition: str | None = None


def findings(review: Review, file: FileReview, view: AlignedView, quote: Quote) -> list[Finding]:
    """What was done to a file. A rename is told once in the whole review."""
    writer = _Writer(quote)
    if view.diff.mode == "line":
        return list(_line_findings(view))
    found = []
    for change, note in zip(view.diff.changes, file.notes, strict=True):
        if note.rename is not None:
            rename = review.renames[note.rename]
            if rename.span == change.after:
                names = f"{writer.text(rename.old_name)} to {writer.text(rename.new_name)}"
                sentence = f"Renamed {names} ({count(rename.count, 'place')})."
                found.append(_at(change, "rename", sentence, note.definition))
        elif not note.moved_across_files:
            found.append(_at(change, change.kind, writer.change(change), note.definition))
    for move in review.cross_file_moves:
        what = writer.text(move.name) if move.name else f"a {writer.text(move.node_kind)}"
        edits = "".join(f" {writer.change(change)}" for change in move.changes[:3])
        state = (
            f", with {count(len(move.changes), 'edit')}.{edits}" if move.changes else ", unchanged."
        )
        if move.before.path == view.diff.path_a:
            sentence = f"Moved {what} to {writer.place(move.after)}."
            found.append(Finding("move", sentence, 0, _rows(move.before), move.before))
        if move.after.path == view.diff.path_b:
            sentence = f"Moved {what} here from {writer.place(move.before)}{state}"
            found.append(Finding("move", sentence, 1, _rows(move.after), move.after))
    return found


def _rows(span: Span) -> range:
    return range(span.start_row, span.last_row + 1)


def _at(change: Change, kind: str, sentence: str, definition: str | None) -> Finding:
    span = change.after or change.before
    assert span is not None
    return Finding(kind, sentence, int(change.after is not None), _rows(span), span, definition)


def _line_findings(view: AlignedView) -> Iterator[Finding]:
    for notice in view.notices:
        yield Finding("lines", notice.text, 1, range(notice.row, notice.row + 1))
    for hunk in view.hunks(0):
        rows = [view[index] for index in hunk]
        old = [row.before.row for row in rows if row.before]
        new = [row.after.row for row in rows if row.after]
        sentence = f"Removed {count(len(old), 'line')} and added {len(new)}."
        shown = new or old
        yield Finding("lines", sentence, int(bool(new)), range(shown[0], shown[-1] + 1))


def _blanks(text: str) -> str:
    """Whitespace in words, since it cannot be quoted."""
    kinds = Counter(_BLANK_NAMES.get(each, "space") for each in re.findall(r"(?s)\r\n|.", text))
    told = (f"a {kind}" if number == 1 else count(number, kind) for kind, number in kinds.items())
    return " and ".join(told) or "whitespace"


class _Writer(NamedTuple):
    quote: Quote

    def text(self, text: str | None) -> str:
        """The first line of some code, cut short."""
        first, more, _ = (text or "").replace("\r\n", "\n").strip().partition("\n")
        if first in ("", "\ufeff"):
            return _blanks(text or "")
        is_cut = more or len(first) > _EXCERPT_CHARS
        return self.quote(
            visible(first[:_EXCERPT_CHARS].replace("\t", " ")) + (" …" if is_cut else "")
        )

    def place(self, span: Span) -> str:
        return f"{self.quote(visible(span.path))} line {span.start_row + 1}"

    def change(self, change: Change) -> str:
        before, after = self.text(change.before_text), self.text(change.after_text)
        if change.kind == "replace":
            return f"Replaced {before} with {after}."
        if change.kind == "move" and change.before:
            return f"Moved {after} here from line {change.before.start_row + 1}."
        return f"{_VERBS[change.kind]} {after if change.after else before}."
