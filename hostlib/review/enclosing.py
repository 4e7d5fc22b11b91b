"""The definition around each change, with its signature and its span in the file."""

from collections.abc import Sequence
from typing import Final

from hostlib.diff.edits.edit import Inside
from hostlib.diff.edits.spans import to_spans
from hostlib.review.definitions import Definition, signature_text
from hostlib.review.places import Places, extent_of
from hostlib.review.result import Enclosing
from hostlib.syntax.names import definition_in
from hostlib.syntax.source import Range
from hostlib.syntax.spacing import BLANK
from hostlib.syntax.tree import SyntaxTree

_MAX_SIGNATURE_CHARS: Final = 400

_Found = tuple[int, SyntaxTree, Definition]


def enclosings(
    changes: Sequence[Sequence[Inside]], places: Places, paths: tuple[str, str]
) -> list[Enclosing | None]:
    """An item for each change, which is given as its levels."""
    found = [_innermost(levels, places) for levels in changes]
    made: dict[_Found | None, Enclosing] = {}
    for side, file in enumerate(changes[0][0].trees):
        own = list({each for each in found if each and each[0] == side})
        spans = to_spans([_file_range(*each[1:]) for each in own], paths[side], file.source)
        for (_, tree, definition), span in zip(own, filter(None, spans), strict=True):
            signature = signature_text(tree, definition)[:_MAX_SIGNATURE_CHARS]
            made[side, tree, definition] = Enclosing(
                definition.name, definition.category, signature, "after" if side else "before", span
            )
    return list(map(made.get, found))


def _innermost(levels: Sequence[Inside], places: Places) -> _Found | None:
    for level in reversed(levels):
        tree, place = extent_of(level)
        has_any = tree.profile.has_definitions and not tree.source.is_excerpt
        if has_any and (around := places.definitions(tree, place)):
            return int(level.edit.after is not None), tree, around[-1]
    return None


def _file_range(tree: SyntaxTree, definition: Definition) -> Range:
    """With what wraps it, such as decorators or an export."""
    raw = definition.raw
    while (outer := raw.parent) and outer.type in tree.profile.namings:
        if definition_in(tree, outer) != definition.raw:
            break
        raw = outer
    start, end = raw.byte_range
    while end > start and tree.text[end - 1] in BLANK:
        end -= 1
    return tree.source.file_range((start, end))
