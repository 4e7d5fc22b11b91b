"""A file's definitions with their signatures, as plain data that can leave a worker."""

from collections.abc import Iterator
from typing import Any

from hostlib.diff import engine
from hostlib.diff.inputs import Side
from hostlib.diff.options import Options
from hostlib.diff.result import StructuralDiff
from hostlib.review.definitions import TYPES, Definition, all_definitions, signature_text
from hostlib.syntax.names import CALLABLES
from hostlib.syntax.tree import SyntaxTree

Symbols = list[dict[str, Any]]


def symbols_of(
    before: Side, after: Side, options: Options
) -> tuple[StructuralDiff, tuple[Symbols, Symbols] | None]:
    """A file's diff, and the symbols of both sides if its language has any."""
    with engine.comparing(before, after, options) as (diff, trees, edits, _):
        if trees is None or not trees[0].profile.has_definitions:
            return diff, None
        old, new = (list(_symbols(tree, after.path)) if edits else [] for tree in trees)
        return diff, (old, new)


def _symbols(tree: SyntaxTree, path: str) -> Iterator[dict[str, Any]]:
    for definition, holders in all_definitions(tree):
        if any(holder.category in CALLABLES for holder in holders):
            continue  # What is local to a function is a part of its body.
        raw = definition.raw
        access = tree.profile.conventions.access.search(
            tree.text, raw.start_byte, definition.name_range[0]
        )
        is_member = bool(holders) and holders[-1].category in TYPES
        yield {
            "name": definition.name,
            "kind": "method"
            if is_member and definition.category == "function"
            else definition.category,
            "path": path,
            "line": raw.start_point.row + 1,
            "signature": signature_text(tree, definition),
            "container": ".".join(holder.name for holder in holders) or None,
            "access_level": access[1].decode(errors="replace") if access else None,
            "exported": _is_exported(tree, definition, holders, access[1] if access else None),
        }


def _is_exported(
    tree: SyntaxTree, definition: Definition, holders: tuple[Definition, ...], access: bytes | None
) -> bool | None:
    """None where the language does not say."""
    if tree.profile.exported:
        return all(
            tree.profile.exported.match(each.name.encode()) for each in (*holders, definition)
        )
    conventions = tree.profile.conventions
    if access:
        return bool(conventions.public_access.fullmatch(access))
    parent = (*holders, definition)[0].raw.parent
    kinds = (node.type.encode() for node in (parent, parent and parent.parent) if node)
    return any(map(conventions.export_kinds.search, kinds)) or None
