"""Making a file's text inert, and the words that every format uses for files and hunks.

Text is inert once `visible` has spelled out each character that a terminal would act on or that a
reader could not see. It may still need escaping for Markdown or HTML.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence, Sized
from itertools import takewhile
from typing import Final

from hostlib.diff.result import Span
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.review.results.review import FileReview, Review
from hostlib.syntax.spacing import margin_of
from hostlib.view import Line, Mark
from hostlib.view.readable import MoveLabel, ReadableDiff, ReadableRow, Shift

_UNUSUAL: Final = regex(r"[^\t -~]")
# Controls, bidirectional and other format characters, surrogates, line separators and odd spaces.
_UNSEEN_CATEGORIES: Final = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp", "Zs"})
# Letters and marks that draw nothing: fillers, the blank Braille cell and variation selectors.
_DRAWS_NOTHING: Final = regex(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
# These characters are left alone where they belong: in an emoji, or as a wide space beside Chinese
# or Japanese text.
_IN_ITS_PLACE: Final = regex(
    "\u200d[\u2600-\U0001faff]|(?<=[\u2000-\u2bff\U0001f000-\U0001faff\xa9\xae])[\ufe0e\ufe0f]"
    "|\ufe0f\u20e3|(?<=[\u3001-\u9fff])\u3000|\u3000[\u3001-\u9fff]"
)
# Of a longer stretch with no edit in it, as in a minified file, only the ends are shown.
_MAX_PLAIN_CHARS: Final = 500
_SHOWN_END_CHARS: Final = 80
# If the names in a hunk's heading are longer than this, just their common start is shown.
_MAX_HEADING_CHARS: Final = 60
_NAMED_DEFINITIONS: Final = 3
_MAX_NAME_WORDS: Final = 8
# A move of this many lines may have its middle folded, so its label gives its size.
_LONG_MOVE_LINES: Final = 8
# The line that opens a block is looked for this far above a hunk, and is cut to this length.
_MAX_OPENER_ROWS: Final = 300
_MAX_OPENER_CHARS: Final = 80
_WORD: Final = regex(r"\w")
_STEP: Final = regex(r"\[[^\]]*\]?| > |\.?(?:(?! > )[^.\[]|\.(?=\d))+|\.")

CLASS_NAMES: Final = {
    "unchanged": "identical",
    "formatting_only": "formatting only",
    "comments_only": "comments only",
    "changed": "changed",
}


def visible(text: str) -> str:
    """Text with each character that would act, or hide, spelled out. Tabs stay."""

    def spell(match: re.Match[str]) -> str:
        char = match[0]
        is_unseen = unicodedata.category(char) in _UNSEEN_CATEGORIES or _DRAWS_NOTHING.match(char)
        if not is_unseen or _IN_ITS_PLACE.match(text, match.start()):
            return char
        return ascii(char)[1:-1] if char < "\x80" else f"<U+{ord(char):04X}>"

    return _UNUSUAL.sub(spell, text)


def segments(line: Line) -> Iterator[tuple[str, Mark | None]]:
    """A line cut at its marks, in inert text."""
    at = 0
    for mark in line.marks:
        yield _plain(line.text[at : mark.start]), None
        text = line.text[mark.start : mark.end]
        if mark.kept:
            yield _plain(text), None
        elif mark.kind == "move":
            yield _plain(text), mark
        else:
            yield visible(text) or hidden_character_sign(line, mark), mark
        at = mark.end
    yield _plain(line.text[at:]), None


def hidden_character_sign(line: Line, mark: Mark) -> str:
    """Return `<BOM>` or `↵` for a mark on a character that is not in the line's text."""
    if not line.text:
        return ""
    return "<BOM>" if line.row == mark.start == 0 else "↵"


def _plain(text: str) -> str:
    if len(text) > _MAX_PLAIN_CHARS:
        hidden = len(text) - 2 * _SHOWN_END_CHARS
        text = f"{text[:_SHOWN_END_CHARS]} … {hidden:,} characters … {text[-_SHOWN_END_CHARS:]}"
    return visible(text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def edit_count(edits: Sized) -> str:
    return f"with {count(len(edits), 'edit')}" if edits else "unchanged"


def place(span: Span, seen_from: str) -> str:
    """Where a span is, for a reader of the file `seen_from`."""
    return (
        f"line {span.start_row + 1}"
        if span.path == seen_from
        else f"{span.path}:{span.start_row + 1}"
    )


def labels(diff: ReadableDiff, side: int, row: int) -> list[tuple[MoveLabel | None, str]]:
    """Return the labels above a line: where a move's other end is, or that a block was shifted."""
    found: list[tuple[MoveLabel | None, str]] = []
    for move in diff.move_labels.get((side, row), ()):
        where = place(move.there, (diff.view.diff.path_b, diff.view.diff.path_a)[side])
        edits = f", with {count(move.edit_count, 'edit')}" if move.edit_count else ""
        line_count = move.here.last_row - move.here.start_row + 1
        size = f", {line_count:,} lines" if line_count >= _LONG_MOVE_LINES else ""
        found.append((move, f"moved {'from' if side else 'to'} {where}{size}{edits}"))
    if side and row in diff.shifts:
        found.append((None, shift_words(diff.shifts[row])))
    return found


def shift_words(shift: Shift) -> str:
    return f"{count(len(shift.rows), 'line')} {'indented' if shift.is_deeper else 'dedented'}"


class FileFact(NamedTuple):
    """Something to say of a file beside its name."""

    text: str
    #: The text may quote the change, such as a path or a link's target, and is not yet inert.
    quotes: bool = False
    #: The fact is obvious from the file, so a format that must be short can drop it.
    is_evident: bool = False


def facts(file: FileReview) -> Iterator[FileFact]:
    if file.side:
        where = ", shown where git shows the merge" if file.entry and file.entry.focus else ""
        yield FileFact(f"{file.side}, against the base{where}")
    if file.status != "modified":
        if file.old_path:
            yield FileFact(f"renamed from {file.old_path}", quotes=True)
        else:
            yield FileFact(file.status)
    if file.old_mode and file.new_mode and file.old_mode != file.new_mode:
        yield FileFact(f"mode {file.old_mode} -> {file.new_mode}")
    if file.kind != "text":
        yield FileFact(file.kind)
    if file.classification != "changed":
        yield FileFact(CLASS_NAMES[file.classification])
    remark = file.remark or ""
    if file.lock_warnings:  # Each has a line of its own at the top of the review.
        remark = remark.partition(file.lock_warnings[0].text)[0].removesuffix("; ")
        yield FileFact(count(len(file.lock_warnings), "warning"))
    if remark and file.classification != "unchanged":
        yield FileFact(remark, quotes=True)
    if (diff := file.structural_diff) and not diff.identical:
        code = diff.fallback_code
        if code and code != "lock_file" and file.status not in ("added", "deleted"):
            yield FileFact(
                "by line: " + code.replace("_", " "), is_evident=code == "unsupported_language"
            )
        if file.reason:
            yield FileFact(file.reason, quotes=True)
        if error := _syntax_error(file):
            yield FileFact(error)


def _syntax_error(file: FileReview) -> str | None:
    """Describe a syntax error that the change introduced. Older errors are not mentioned."""
    errors = file.syntax_errors
    if errors and errors[0].introduced and errors[0].confirmed:
        return f"a new syntax error at line {errors[0].line}"
    if errors and file.before and all(error.introduced for error in errors):
        return f"could not parse line {errors[0].line}"
    return None


def totals(review: Review) -> str:
    """A review in one line."""
    classes = [file.classification for file in review.files if not file.side]
    parts = [
        f"{classes.count(key)} {name}"
        for key, name in reversed(CLASS_NAMES.items())
        if key in classes
    ]
    text = count(len(classes), "file") + (": " + ", ".join(parts) if parts else "")
    if review.cross_file_moves:
        text += f"; {count(len(review.cross_file_moves), 'move')} between files"
    if review.renames:
        text += f"; {count(len(review.renames), 'rename')}"
    return text


def hunk_heading(
    file: FileReview, diff: ReadableDiff, hunk: range, rows: Sequence[ReadableRow]
) -> str:
    """Where a hunk is: the definitions that its changes lie in, or else the block. Not inert."""
    if names := _definitions(file, rows) or _packages(diff, rows):
        more = ", …" if len(names) > _NAMED_DEFINITIONS else ""
        return ", ".join(names[:_NAMED_DEFINITIONS]) + more
    changed = (
        index
        for index, row in zip(hunk, rows, strict=True)
        if row.pairing != "same" and any(line and line.text.strip() for line in row.lines)
    )
    return opening_line(diff, next(changed, hunk.start), above=hunk.start)


def _definitions(file: FileReview, rows: Sequence[ReadableRow]) -> list[str]:
    lines = (line for row in rows if not row.groups for line in row.lines if line)
    marks = (mark for line in lines for mark in line.marks)
    notes = (
        file.notes[m.change] for m in marks if m.change is not None and m.change < len(file.notes)
    )
    names = list(dict.fromkeys(note.definition for note in notes if note.definition))
    if file.errors_tolerated:  # The parser may have taken any text for a name.
        names = [name for name in names if name.count(" ") < _MAX_NAME_WORDS]
    # `Cart.total` names `Cart` too.
    outer = {name[: step.start()] for name in names for step in _STEP.finditer(name)}
    names = [name for name in names if name not in outer]
    if len(", ".join(names)) <= _MAX_HEADING_CHARS:
        return names
    steps = zip(*map(_STEP.findall, names), strict=False)
    shared = "".join(each[0] for each in takewhile(lambda each: len(set(each)) == 1, steps))
    return [shared.removesuffix(" > ")] if shared else names


def _packages(diff: ReadableDiff, rows: Sequence[ReadableRow]) -> list[str]:
    edited = (row for row in rows if row.pairing != "same" and not row.groups)
    lines = ((1, row.after) if row.after else (0, row.before) for row in edited)
    headings = diff.view.alignment.headings
    names = (headings[side].get(line.row) for side, line in lines if line and line.text.strip())
    return list(dict.fromkeys(filter(None, names)))


def opening_line(diff: ReadableDiff, index: int, *, above: int) -> str:
    """Return the line that opens the block around a row, such as `it("adds", () => {`.

    It serves as the heading for code that is in no definition. Only lines above the row `above`
    count.
    """
    side = 0 if diff.pairs[index][1] is None else 1
    lines, row = diff.view.lines(side), diff.pairs[index][side]
    assert row is not None
    if given := diff.view.alignment.sources[side].hunk_at(row):
        return given.heading
    depth = len(margin_of(lines[row]))
    for earlier in range(index - 1, max(index - _MAX_OPENER_ROWS, -1), -1):
        if not depth:
            break
        own = diff.pairs[earlier][side]
        text = "" if own is None else lines[own]
        # A line that starts with a closing bracket only ends the head of the block.
        if text.lstrip()[:1] not in ")]}" and len(margin_of(text)) < depth:
            # `if (` says nothing of where a line is.
            if earlier < above and _WORD.search(text) and text.split()[1:] != ["("]:
                return textwrap.shorten(text, _MAX_OPENER_CHARS, placeholder=" …").removeprefix("…")
            depth = len(margin_of(text))
    return ""
