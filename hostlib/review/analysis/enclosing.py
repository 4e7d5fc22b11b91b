"""The definition around each change, with its signature and its span in the file."""

import json
from collections.abc import Sequence
from typing import Final

from hostlib.diff.edit import Inside
from hostlib.diff.spans import to_spans
from hostlib.errors import HostlibError
from hostlib.review.analysis.places import PlaceNamer, extent_of
from hostlib.review.results.review import ChangeNote, Enclosing, FileReview
from hostlib.syntax.definitions import Definition, file_range_of, head_of, signature_text
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.parsing import Deadline
from hostlib.syntax.spacing import BLANK

_MAX_SIGNATURE_CHARS: Final = 400

#: A side, 0 or 1, a tree of that side, and a definition in the tree.
_SidedDefinition = tuple[int, SyntaxTree, Definition]


def definition_text(file: FileReview, note: ChangeNote) -> str | None:
    """The whole text of the definition that a note's `enclosing` tells of, if there is one.

    It has LF line ends however the file was saved. In a notebook it is source, and not JSON.
    """
    if not (isinstance(file, FileReview) and isinstance(note, ChangeNote)):
        raise HostlibError(
            "invalid_parameter", "definition_text takes a FileReview and one of its notes"
        )
    if not (note.enclosing and (diff := file.structural_diff)):
        return None
    span = note.enclosing.span
    side = 1 if note.enclosing.side == "after" else 0
    if span.path != (diff.path_a, diff.path_b)[side]:
        raise HostlibError("invalid_parameter", f"the note is of {span.path}, not of {file.path}")
    data = (file.before, file.after)[side][span.start_byte : span.end_byte]
    text = data.decode(diff.encodings[side], "replace")
    if diff.language == "ipynb":  # The span starts in one of a cell's strings and ends in another.
        text = "".join(json.loads(f'["{text}"]'))
    return text.replace("\r\n", "\n")


def enclosings(
    changes: Sequence[Sequence[Inside]],
    places: PlaceNamer,
    paths: tuple[str, str],
    deadline: Deadline,
) -> list[Enclosing | None]:
    """Find the definition around each change. Each is given as `levels_of` yields it."""
    found = [_innermost(levels, places) for levels in deadline.checking(changes)]
    made: dict[_SidedDefinition | None, Enclosing] = {}
    for side, file in enumerate(changes[0][0].trees):
        own = list({each for each in found if each and each[0] == side})
        spans = to_spans([file_range_of(*each[1:]) for each in own], paths[side], file.source)
        for (_, tree, definition), span in zip(own, filter(None, spans), strict=True):
            signature = signature_text(tree, head_of(tree, definition))[:_MAX_SIGNATURE_CHARS]
            made[side, tree, definition] = Enclosing(
                name=definition.name,
                kind=definition.category,
                signature=signature,
                side="after" if side else "before",
                span=span,
            )
    return list(map(made.get, found))


def _innermost(levels: Sequence[Inside], places: PlaceNamer) -> _SidedDefinition | None:
    for level in reversed(levels):
        tree, place = extent_of(level)
        has_any = tree.profile.has_definitions and not tree.source.is_excerpt
        if has_any and (around := places.definitions(tree, place)):
            if level.edit.after:
                return 1, tree, around[-1]
            survivor = _survivor(level, around, places)
            return (1, level.after, survivor) if survivor else (0, tree, around[-1])
    return None


def _survivor(deletion: Inside, around: list[Definition], places: PlaceNamer) -> Definition | None:
    """The after side's version of the definition that something was deleted from."""
    edit, _, tree = deletion
    old, depth = around[-1], len(around) - 1
    assert edit.before
    if edit.before[0] <= old.name_range[0] < edit.before[1]:
        return None
    # If the definition's first or last part was deleted, the place of the deletion is now just
    # outside it. So look at the nearest code on each side.
    at = last = edit.place.after
    while last > 0 and tree.text[last - 1] in BLANK:
        last -= 1
    while at < len(tree.text) and tree.text[at] in BLANK:
        at += 1
    behind, ahead = (
        places.definitions(tree, (start, start + 1))[depth : depth + 1]
        for start in (max(last - 1, 0), at)
    )
    nearby = ahead + behind if edit.before[0] < old.name_range[0] else behind + ahead
    for definition in nearby:
        if definition.name == old.name:
            return definition
    # A definition that lies on both sides of the deletion is the same one, under a new name.
    return behind[0] if behind and behind == ahead else None
