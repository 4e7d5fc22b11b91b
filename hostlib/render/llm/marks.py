"""An edited line written once, with what went as `[-old-]` and what came as `{+new+}`."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Final, Literal

from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.render.text import hidden_character_sign, visible
from hostlib.view import Line
from hostlib.view.word_marks import word_marks

_DELIMITER: Final = regex(r"\[-|-\]|\{\+|\+\}")
_CHARACTER, _NOT_BLANK = regex("(?s)."), regex(r"\S")
_FORMS: Final = {"kept": "{}", "old": "[-{}-]", "new": "{{+{}+}}"}
# Of a longer stretch with no edit, as in a paragraph, only the ends are written.
_MAX_KEPT_CHARS: Final = 130
_END_CHARS: Final = 50
# In a longer token, such as a comment, only the words that differ are marked.
_MAX_WHOLE_CHARS: Final = 24


class LinePiece(NamedTuple):
    role: Literal["kept", "old", "new"]
    text: str


def by_marks(before: Line, after: Line) -> str | None:
    """Merge two lines that have the same `kept_text` into one, in the new line's layout.

    Returns None if two lines would be shorter, or if the text itself would pass for a mark.
    """
    pieces = _merged(_pieces(before, "old"), _pieces(after, "new"), _NOT_BLANK)
    return _if_shorter(_narrowed(pieces), before.text, after.text)


def by_words(old: str, new: str) -> str | None:
    """As `by_marks`, for any two lines. Whitespace that differs is marked too."""
    return _if_shorter(_word_pieces(old, new), old, new)


def marked_side(line: Line, side: int, replaced: Mapping[int, str]) -> str | None:
    """Return a line with its edits marked. `replaced` has the old text to add, by change."""
    return _written(_pieces(line, "new", replaced) if side else _pieces(line, "old"))


def is_wholly_marked(line: Line) -> bool:
    is_unseen = line.text and all(mark.start == mark.end for mark in line.marks)
    return bool(line.marks) and not is_unseen and not kept_text(line)


def kept_text(line: Line) -> str:
    """Return the text of a line that no edit touches, without whitespace."""
    return "".join("".join(text.split()) for role, text in _pieces(line, "old") if role == "kept")


def _pieces(
    line: Line, role: Literal["old", "new"], replaced: Mapping[int, str] | None = None
) -> list[LinePiece]:
    pieces, at, last = [], 0, None
    for mark in line.marks:
        if mark.kind == "move" or mark.kept:
            continue
        pieces.append(LinePiece("kept", line.text[at : mark.start]))
        if replaced and mark.change is not None and mark.change != last:
            pieces.append(LinePiece("old", replaced.get(mark.change, "")))
        pieces.append(
            LinePiece(role, line.text[mark.start : mark.end] or hidden_character_sign(line, mark))
        )
        at, last = mark.end, mark.change
    return _joined([*pieces, LinePiece("kept", line.text[at:])])


def _joined(pieces: Sequence[LinePiece]) -> list[LinePiece]:
    runs = groupby((piece for piece in pieces if piece.text), key=lambda piece: piece.role)
    return [LinePiece(role, "".join(piece.text for piece in run)) for role, run in runs]


def _merged(olds: list[LinePiece], news: list[LinePiece], unit: re.Pattern[str]) -> list[LinePiece]:
    """Insert the removed pieces of `olds` into `news`.

    Both sides keep the same matches of `unit`, so the count of those before an edit gives its place
    on either side.
    """
    gone: dict[int, str] = {}
    place = 0
    for role, text in olds:
        if role == "kept":
            place += len(unit.findall(text))
        else:
            gone[place] = f"{gone[place]} {text}" if place in gone else text
    merged, place = [], 0
    for role, text in news:
        at = 0
        for found in unit.finditer(text) if role == "kept" else ():
            if place in gone:
                merged += [
                    LinePiece(role, text[at : found.start()]),
                    LinePiece("old", gone.pop(place)),
                ]
                at = found.start()
            place += 1
        if role == "new":
            merged.append(LinePiece("old", gone.pop(place, "")))
        merged.append(LinePiece(role, text[at:]))
    return _joined([*merged, *(LinePiece("old", text) for text in gone.values())])


def _narrowed(pieces: list[LinePiece]) -> list[LinePiece]:
    narrowed: list[LinePiece] = []
    for piece in pieces:
        replaces = piece.role == "new" and narrowed and narrowed[-1].role == "old"
        if replaces and len(piece.text) > _MAX_WHOLE_CHARS:
            narrowed[-1:] = _word_pieces(narrowed[-1].text, piece.text)
        else:
            narrowed.append(piece)
    return narrowed


def _word_pieces(old: str, new: str) -> list[LinePiece]:
    if not (marks := word_marks(old, new)):
        return [LinePiece("old", old), LinePiece("new", new)]
    before, after = (Line(0, text, tuple(own)) for text, own in zip((old, new), marks, strict=True))
    return _merged(_pieces(before, "old"), _pieces(after, "new"), _CHARACTER)


def _if_shorter(pieces: list[LinePiece], old: str, new: str) -> str | None:
    text = _written(pieces)
    return text if text and len(text) <= len(old) + len(new) else None


def _written(pieces: Sequence[LinePiece]) -> str | None:
    parts = []
    for role, text in _joined(pieces):
        if _DELIMITER.search(text):
            return None
        if role == "kept" and len(text) > _MAX_KEPT_CHARS:
            text = f"{text[:_END_CHARS]} … {text[-_END_CHARS:]}"
        parts.append(_FORMS[role].format(visible(text)))
    return "".join(parts)
