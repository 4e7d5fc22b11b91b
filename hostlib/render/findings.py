"""A review as Markdown sentences with their places, which `github` and `rdjsonl` both use."""

import re
from collections import Counter
from collections.abc import Iterator
from textwrap import dedent
from typing import Final

from rapidfuzz.distance import Prefix

from hostlib.diff.result import Change, Span
from hostlib.records import NamedTuple, replace
from hostlib.render.importance import FileRank, rank_of
from hostlib.render.kinds import kind_in_words
from hostlib.render.markdown import code
from hostlib.render.text import count, edit_count, visible
from hostlib.review.results.review import CrossFileMove, FileReview, Review
from hostlib.view import AlignedView

_EXCERPT_CHARS: Final = 60
_QUOTED_LINES: Final = 10
_QUOTED_CHARS: Final = 200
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
    #: A change's kind, "rename", "lines" for a hunk of a line diff, or a kind of comment.
    kind: str
    sentence: str
    #: 0 for the before side, 1 for the after side.
    side: int
    rows: range
    span: Span | None = None
    definition: str | None = None
    #: The finding is about old lines, and `on_after_side` put it on the nearest new one.
    is_displaced: bool = False


FileFinding = tuple[FileReview, Finding]


def every_change(
    review: Review, file: FileReview, view: AlignedView, *, has_left_side: bool, each_use: bool
) -> list[Finding]:
    """Return a finding for each change of a file, for `--all-comments` and rdjsonl's `--expand`.

    Without `has_left_side`, findings about old lines are put on the after side. A rename gets one
    finding in the whole review, unless `each_use` asks for one at every renamed place.
    """
    found = _marked_changes(review, file, view, each_use)
    return found if has_left_side else on_after_side(found, view)


def _marked_changes(
    review: Review, file: FileReview, view: AlignedView, each_use: bool
) -> list[Finding]:
    found = [Finding("lines", each.text, 1, range(each.row, each.row + 1)) for each in view.notices]
    if view.diff.mode == "line":
        return [*found, *_line_findings(view)]
    for change, note in zip(view.diff.changes, file.notes, strict=True):
        if note.rename is not None and not each_use:
            rename = review.renames[note.rename]
            if rename.span == change.after:
                names = f"{excerpt(rename.old_name)} to {excerpt(rename.new_name)}"
                sentence = f"Renamed {names} ({count(rename.count, 'place')})."
                found.append(_finding_at(change, "rename", sentence, note.definition))
        elif (
            not note.moved_across_files
            and view.is_marked(change)
            and (shown := view.as_shown(change))
        ):
            found.append(
                _finding_at(change, change.kind, _describe_change(review, shown), note.definition)
            )
    for move in review.moves_of(file):
        whole = move.as_change()
        if move.before.path == view.diff.path_a and view.is_marked(whole):
            sentence = f"Moved {_name(move)} to {_place(move.after)}."
            found.append(Finding("move", sentence, 0, _rows_of(move.before), span=move.before))
        if move.after.path == view.diff.path_b and (move.changes or view.is_marked(whole)):
            edits = "".join(f" {_describe_change(review, change)}" for change in move.changes[:3])
            sentence = f"{_moved_here(review, move)}, {edit_count(move.changes)}.{edits}"
            found.append(_finding_at(whole, "move", sentence, None))
    return found


def _finding_at(change: Change, kind: str, sentence: str, definition: str | None) -> Finding:
    span = change.after or change.before
    assert span is not None
    side = 1 if change.after else 0
    return Finding(kind, sentence, side, _rows_of(span), span=span, definition=definition)


def is_prose(file: FileReview) -> bool:
    """Whether a file ranks as prose once its syntax errors and its `reason` are set aside."""
    return rank_of(replace(file, reason=None, syntax_errors=())) == FileRank.PROSE


def _rows_of(span: Span) -> range:
    return range(span.start_row, span.last_row + 1)


def on_after_side(found: list[Finding], view: AlignedView) -> list[Finding]:
    """Put each finding about old lines on the new line beside them, or the nearest one above."""
    if all(finding.side for finding in found):
        return found
    survivors = {
        view.file_row(0, row.before.row): view.file_row(1, view.anchor(index))
        for index, row in enumerate(view if view.lines(1) else ())
        if row.before
    }

    def moved(finding: Finding) -> Finding:
        row = survivors.get(finding.rows.start, 0)
        return finding._replace(side=1, rows=range(row, row + 1), span=None, is_displaced=True)

    return [finding if finding.side else moved(finding) for finding in found]


def _line_findings(view: AlignedView) -> Iterator[Finding]:
    for hunk in view.hunks(0):
        rows = [view[index] for index in hunk]
        old = [row.before.row for row in rows if row.before]
        new = [row.after.row for row in rows if row.after]
        sentence = f"Removed {count(len(old), 'line')} and added {len(new)}."
        side, shown = (1, new) if new else (0, old)
        yield Finding("lines", sentence, side, range(shown[0], shown[-1] + 1))


def _blanks(text: str) -> str:
    """Describe whitespace in words, such as "2 tabs and a space", since it cannot be quoted."""
    kinds = Counter(_BLANK_NAMES.get(each, "space") for each in re.findall(r"(?s)\r\n|.", text))
    words = (f"a {kind}" if number == 1 else count(number, kind) for kind, number in kinds.items())
    return " and ".join(words) or "whitespace"


def excerpt(text: str | None) -> str:
    """Return the start of some code's first line, as a Markdown code span."""
    first, more, _ = (text or "").replace("\r\n", "\n").strip().partition("\n")
    if first in ("", "\ufeff"):
        return _blanks(text or "")
    is_cut = more or len(first) > _EXCERPT_CHARS
    return code(visible(first[:_EXCERPT_CHARS].replace("\t", " ")) + (" …" if is_cut else ""))


def quoted(olds: list[str], news: list[str]) -> list[str]:
    """Return `-` and `+` lines for a diff. Long lines are cut to where they start to differ."""
    sides = [olds, news]
    if list(map(str.strip, olds)) != list(map(str.strip, news)):  # More than indentation changed.
        sides = [dedent("\n".join(lines)).split("\n") if lines else [] for lines in sides]
    same = int(Prefix.similarity(sides[0][0], sides[1][0])) if olds and news else 0
    found = []
    for sign, lines in zip("-+", sides, strict=True):
        for line in lines[:_QUOTED_LINES]:
            if len(line) > _QUOTED_CHARS and same > _EXCERPT_CHARS:
                line = "…" + line[same - _EXCERPT_CHARS :]
            text = visible(line[: _QUOTED_CHARS + 1].removesuffix("\r"))
            found.append(sign + (text[:_QUOTED_CHARS] + "…" if text[_QUOTED_CHARS:] else text))
        if (more := len(lines) - _QUOTED_LINES) > 0:
            found.append(f"@@ {count(more, 'more line')}")
    return found


def _describe_change(review: Review, change: Change) -> str:
    before, after = excerpt(change.before_text), excerpt(change.after_text)
    if change.kind == "replace":
        return f"Replaced {before} with {after}."
    if change.kind == "move" and change.before:
        origin = "" if review.since else f" from line {change.before.start_row + 1}"
        return f"Moved {after} here{origin}."
    return f"{_VERBS[change.kind]} {after if change.after else before}."


def _moved_here(review: Review, move: CrossFileMove) -> str:
    """With `since`, the old line number is left out, because it belongs to no commit."""
    origin = code(visible(move.before.path)) if review.since else _place(move.before)
    return f"Moved {_name(move)} here from {origin}"


def _name(move: CrossFileMove) -> str:
    return excerpt(move.name) if move.name else kind_in_words(move.node_kind)


def _place(span: Span) -> str:
    return f"{code(visible(span.path))} line {span.start_row + 1}"
