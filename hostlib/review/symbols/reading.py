"""A file's definitions with their signatures, as plain data that can leave a worker."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any, Final

from hostlib.diff import engine
from hostlib.diff.attempt import Attempt
from hostlib.diff.inputs import Side
from hostlib.diff.options import Options
from hostlib.diff.result import StructuralDiff
from hostlib.syntax.block import Block, blocks_in
from hostlib.syntax.definitions import TYPES, Definition, all_definitions, signature_text
from hostlib.syntax.languages import resolve
from hostlib.syntax.names import CALLABLES
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.notebook import notebook_in
from hostlib.syntax.source import Source

Symbols = list[dict[str, Any]]

#: The warning for a file whose language has no definitions that we know of.
NO_SYMBOLS: Final = "symbol_projection_unavailable"


def symbols_of(
    before: Side, after: Side, options: Options
) -> tuple[StructuralDiff, tuple[Symbols, Symbols] | None]:
    """A file's diff, and the symbols of both sides if its language has any."""
    with engine.comparing(before, after, options) as (diff, _, trees, _):
        if trees is None or not trees[0].profile.has_definitions:
            return diff, None
        old, new = (
            list(_symbols(tree, after.path, tree.source)) if diff.changes else [] for tree in trees
        )
        return diff, (old, new)


def symbols_in(side: Side, language: str, encoding: str) -> tuple[Symbols, bool]:
    """Those of one side, with its scripts and cells, and whether all of it parsed."""
    with closing(Attempt(Options())) as attempt:
        file = attempt.tree(Source(side.data, encoding), resolve(language))
        trees = [file, *map(attempt.block_tree, _code_blocks(file))]
        found = [row for tree in trees if tree for row in _symbols(tree, side.path, file.source)]
        return found, all(tree and not tree.has_error for tree in trees)


def _code_blocks(file: SyntaxTree) -> list[Block]:
    if notebook := notebook_in(file):
        blocks = [cell.block for cell in notebook.cells if cell.block and cell.kind == "code"]
    else:
        blocks = list(blocks_in(file.root)) if file.profile.hosts else []
    return [block for block in blocks if block.language and not block.is_excerpt]


def _symbols(tree: SyntaxTree, path: str, file: Source) -> Iterator[dict[str, Any]]:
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
            "line": file.row_at(tree.source.file_range(raw.byte_range)[0]) + 1,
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
