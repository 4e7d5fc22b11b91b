"""The definition around each change, with its signature and its span in the file."""

import json
from collections.abc import Sequence
from typing import Final

from hostlib.diff.edit import Inside
from hostlib.diff.spans import to_spans
from hostlib.errors import HostlibError
from hostlib.review.analysis.places import Places, extent_of
from hostlib.review.results.review import ChangeNote, Enclosing, FileReview
from hostlib.syntax.definitions import Definition, definition_at, signature_text
from hostlib.syntax.names import definition_in
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.parsing import Deadline
from hostlib.syntax.source import Range
from hostlib.syntax.spacing import BLANK

_MAX_SIGNATURE_CHARS: Final = 400

_Found = tuple[int, SyntaxTree, Definition]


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
    span, side = note.enclosing.span, int(note.enclosing.side == "after")
    if span.path != (diff.path_a, diff.path_b)[side]:
        raise HostlibError("invalid_parameter", f"the note is of {span.path}, not of {file.path}")
    data = (file.before, file.after)[side][span.start_byte : span.end_byte]
    text = data.decode(diff.encodings[side], "replace")
    if diff.language == "ipynb":  # The span starts in one of a cell's strings and ends in another.
        text = "".join(json.loads(f'["{text}"]'))
    return text.replace("\r\n", "\n")


def enclosings(
    changes: Sequence[Sequence[Inside]], places: Places, paths: tuple[str, str], deadline: Deadline
) -> list[Enclosing | None]:
    """An item for each change, which is given as its levels."""
    found = [_innermost(levels, places) for levels in deadline.checking(changes)]
    made: dict[_Found | None, Enclosing] = {}
    for side, file in enumerate(changes[0][0].trees):
        own = list({each for each in found if each and each[0] == side})
        spans = to_spans([_file_range(*each[1:]) for each in own], paths[side], file.source)
        for (_, tree, definition), span in zip(own, filter(None, spans), strict=True):
            signature = signature_text(tree, _head(tree, definition))[:_MAX_SIGNATURE_CHARS]
            made[side, tree, definition] = Enclosing(
                definition.name, definition.category, signature, "after" if side else "before", span
            )
    return list(map(made.get, found))


def _innermost(levels: Sequence[Inside], places: Places) -> _Found | None:
    for level in reversed(levels):
        tree, place = extent_of(level)
        has_any = tree.profile.has_definitions and not tree.source.is_excerpt
        if has_any and (around := places.definitions(tree, place)):
            if level.edit.after:
                return 1, tree, around[-1]
            survivor = _survivor(level, around, places)
            return (1, level.after, survivor) if survivor else (0, tree, around[-1])
    return None


def _survivor(deletion: Inside, around: list[Definition], places: Places) -> Definition | None:
    """The after side's version of the definition that something was deleted from."""
    edit, _, tree = deletion
    old, depth = around[-1], len(around) - 1
    assert edit.before
    if edit.before[0] <= old.name_range[0] < edit.before[1]:
        return None
    # What was its first or its last part would now stand just outside it.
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
    namesakes = [each for each in nearby if each.name == old.name]
    # It may have a new name, if the place is well inside it.
    return next(iter(namesakes or (behind if behind == ahead else ())), None)


def _head(tree: SyntaxTree, definition: Definition) -> Definition:
    """In Dart, a function's head and its body are two nodes side by side."""
    head = definition.raw.prev_named_sibling
    is_body = definition.name_range[0] < definition.raw.start_byte
    return definition._replace(raw=head) if head and is_body else definition


def _file_range(tree: SyntaxTree, definition: Definition) -> Range:
    """With what wraps it or is attached to it, such as an export or attributes, but no comment."""
    raw, attached = definition.raw, tree.profile.attached
    while (outer := raw.parent) and outer.type in tree.profile.namings:
        if definition_in(tree, outer) != definition.raw:
            break
        raw = outer
    first = last = raw
    while attached and (above := first.prev_named_sibling) and above.type in attached:
        if above.next_sibling != first:  # A `;` ends a head that has no body.
            break
        first = above
    if raw.type in attached and (body := raw.next_named_sibling):
        own = definition_at(tree, body)
        last = body if own and own.name_range == definition.name_range else raw
    start, end = first.start_byte, last.end_byte
    while end > start and tree.text[end - 1] in BLANK:
        end -= 1
    return tree.source.file_range((start, end))
