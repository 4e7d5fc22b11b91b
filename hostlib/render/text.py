"""Keeping a stranger's text inert, and the words that every format uses for a file."""

import re
import unicodedata
from collections.abc import Iterator, Sized
from itertools import takewhile
from typing import Final, NamedTuple

from hostlib.diff.result import Span
from hostlib.review.results.review import FileReview, Review
from hostlib.view import AlignedView, Line, Mark

_UNUSUAL: Final = re.compile(r"[^\t -~]")
# Controls, bidirectional and other format characters, surrogates, and line separators.
_UNSEEN: Final = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_JOINER: Final = "\u200d"
# Of a longer stretch with no edit in it, as in a minified file, only the ends are shown.
_MAX_PLAIN_CHARS: Final = 500
_SHOWN_END_CHARS: Final = 80
# If the names in a hunk's heading are longer than this, just their common start is shown.
_MAX_HEADING_CHARS: Final = 60
_STEP: Final = re.compile(r"\[[^\]]*\]?|\.?[^.\[]+|\.")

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
        joins_emoji = char == _JOINER and match.string[match.end() : match.end() + 1] >= "\u2600"
        if unicodedata.category(char) not in _UNSEEN or joins_emoji:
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
            yield visible(text) or unseen(line, mark), mark
        at = mark.end
    yield _plain(line.text[at:]), None


def unseen(line: Line, mark: Mark) -> str:
    """A sign for what a mark is on, where that is no part of the line's text."""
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


def edit_count(edits: Sized) -> str:
    return f"with {count(len(edits), 'edit')}" if edits else "unchanged"


def place(span: Span, seen_from: str) -> str:
    """Where a span is, for a reader of the file `seen_from`."""
    return (
        f"line {span.start_row + 1}"
        if span.path == seen_from
        else f"{span.path}:{span.start_row + 1}"
    )


def move_labels(view: AlignedView, side: int) -> dict[int, list[tuple[int, str]]]:
    """By the row where a move starts on one side: its index, and where its other end is."""
    labels: dict[int, list[tuple[int, str]]] = {}
    for index, change in enumerate(view.changes):
        if (
            change.kind == "move"
            and view.is_marked(change)
            and change.before
            and change.after
            and (here := view.span_here(change, side))
        ):
            there = change.before if side else change.after
            where = place(there, (view.diff.path_b, view.diff.path_a)[side])
            labels.setdefault(here.start_row, []).append(
                (index, f"moved {'from' if side else 'to'} {where}")
            )
    return labels


class FileFact(NamedTuple):
    """Something to say of a file beside its name."""

    text: str
    #: It may hold a stranger's text, such as a path or a link's target, and is not yet inert.
    quotes: bool = False
    #: The file's lines show it anyway.
    is_evident: bool = False


def facts(file: FileReview) -> Iterator[FileFact]:
    if file.status != "modified":
        yield (
            FileFact(f"renamed from {file.old_path}", quotes=True)
            if file.old_path
            else FileFact(file.status)
        )
    if file.old_mode and file.new_mode and file.old_mode != file.new_mode:
        yield FileFact(f"mode {file.old_mode} -> {file.new_mode}")
    if file.kind != "text":
        yield FileFact(file.kind)
    if file.classification != "changed":
        yield FileFact(CLASS_NAMES[file.classification])
    if file.remark and file.classification != "unchanged":
        yield FileFact(file.remark, quotes=True)
    if (diff := file.structural_diff) and not diff.identical:
        if code := diff.fallback_code:
            yield FileFact(
                "by line: " + code.replace("_", " "), is_evident=code == "unsupported_language"
            )
        elif diff.changes and diff.language != "ipynb":  # Most of those are its JSON.
            yield FileFact(count(len(diff.changes), "change"), is_evident=True)
        if file.reason:
            yield FileFact(file.reason, quotes=True)
        if file.syntax_errors:
            yield FileFact(_syntax_errors(file))


def _syntax_errors(file: FileReview) -> str:
    """The error that matters most, which comes first in the list."""
    first = file.syntax_errors[0]
    told = "syntax errors tolerated" if file.errors_tolerated else "syntax errors"
    where = "new at" if first.introduced else "at" if first.side == "after" else "gone from"
    return f"{told} ({where} line {first.line})"


def totals(review: Review) -> str:
    """A review in one line."""
    classes = [file.classification for file in review.files]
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


def hunk_definitions(file: FileReview, view: AlignedView, hunk: range) -> list[str]:
    """The definitions that the changes in some rows lie in."""
    rows = (view[index] for index in hunk)
    marks = (
        mark for row in rows for line in (row.before, row.after) if line for mark in line.marks
    )
    notes = (
        file.notes[m.change] for m in marks if m.change is not None and m.change < len(file.notes)
    )
    names = list(dict.fromkeys(note.definition for note in notes if note.definition))
    if len(", ".join(names)) <= _MAX_HEADING_CHARS:
        return names
    steps = zip(*map(_STEP.findall, names), strict=False)
    shared = "".join(each[0] for each in takewhile(lambda each: len(set(each)) == 1, steps))
    return [shared] if shared else names
