"""A file's definitions with their signatures, as plain data that can leave a worker."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any, Final

from hostlib.diff import engine
from hostlib.diff.attempt import Attempt
from hostlib.diff.inputs import DiffSide
from hostlib.diff.options import Options
from hostlib.diff.result import StructuralDiff
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.sources.patterns import is_history
from hostlib.syntax.block import Block, blocks_in
from hostlib.syntax.definitions import (
    TYPES,
    all_definitions,
    is_exported,
    signature_text,
)
from hostlib.syntax.languages import resolve
from hostlib.syntax.names import CALLABLES
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.notebook import notebook_in
from hostlib.syntax.source import Range, Source


class PlacedSymbol(NamedTuple):
    """The fields of a `Symbol`, and where its name lies in the file's text."""

    fields: dict[str, Any]
    name_range: Range


Symbols = list[PlacedSymbol]


class SideSymbols(NamedTuple):
    rows: Symbols
    #: The side has no syntax error, so no symbol is missing.
    is_whole: bool


#: The warning for a file whose language has no definitions that we know of.
NO_SYMBOLS: Final = "symbol_projection_unavailable"
_WORD: Final = regex(r"\w+")


def symbols_of(
    before: DiffSide, after: DiffSide, options: Options
) -> tuple[StructuralDiff, tuple[Symbols, Symbols] | None]:
    """A file's diff, and the symbols of both sides if its language has any."""
    with engine.comparing(before, after, options) as (diff, alignment, trees, _):
        is_parsed = trees or diff.fallback_code == "parse_error"
        if not (is_parsed and diff.language and resolve(diff.language).has_definitions):
            return diff, None
        if not diff.changed or is_broken(diff):
            return diff, ([], [])
        sources = alignment.sources
        if trees:
            old, new = (
                SideSymbols(list(_symbols(tree, after.path, tree.source)), not tree.has_error)
                for tree in trees
            )
        else:
            old, new = (symbols_in(after.path, source, diff.language) for source in sources)
        return diff, comparable(old, new, sources)


def is_broken(diff: StructuralDiff) -> bool:
    """True if a side has a confirmed syntax error, after which symbols may be misplaced."""
    return any(error.confirmed for error in diff.syntax_errors)


def symbols_in(path: str, source: Source, language: str) -> SideSymbols:
    """Parse one side and list its symbols, with those of its scripts and cells."""
    with closing(Attempt(Options())) as attempt:
        file = attempt.tree(source, resolve(language))
        trees = [file, *map(attempt.block_tree, _scripts_and_cells(file))]
        found = [row for tree in trees if tree for row in _symbols(tree, path, source)]
        return SideSymbols(found, all(tree and not tree.has_error for tree in trees))


def comparable(
    old: SideSymbols, new: SideSymbols, sources: tuple[Source, Source]
) -> tuple[Symbols, Symbols]:
    """Return both sides' symbols, without those that a syntax error hides on one side.

    Those would seem added or removed. A real addition or removal also changes how often the name
    occurs in the file's text.
    """
    if old.is_whole and new.is_whole:
        return old.rows, new.rows
    uses = [Counter(_WORD.findall(side.text.decode(errors="replace"))) for side in sources]
    olds, news = (Counter(map(_identity, side.rows)) for side in (old, new))

    def is_real(row: PlacedSymbol) -> bool:
        gain = news[_identity(row)] - olds[_identity(row)]
        words = _WORD.findall(row.fields["name"])
        return not gain or any((uses[1][word] - uses[0][word]) * gain > 0 for word in words)

    return list(filter(is_real, old.rows)), list(filter(is_real, new.rows))


def _identity(row: PlacedSymbol) -> tuple[str, str, str | None]:
    return row.fields["name"], row.fields["kind"], row.fields["container"]


def _scripts_and_cells(file: SyntaxTree) -> list[Block]:
    if notebook := notebook_in(file):
        blocks = [cell.block for cell in notebook.cells if cell.block and cell.kind == "code"]
    else:
        blocks = list(blocks_in(file.root)) if file.profile.hosts else []
    return [block for block in blocks if block.language and not block.is_excerpt]


def _symbols(tree: SyntaxTree, path: str, file: Source) -> Iterator[PlacedSymbol]:
    for definition, holders in all_definitions(tree):
        if any(holder.category in CALLABLES for holder in holders):
            continue  # What is local to a function is a part of its body.
        if definition.category == "section" and is_history(path):
            continue  # Each release adds a heading, which nothing refers to.
        raw = definition.raw
        access = tree.profile.conventions.access.search(
            tree.text, raw.start_byte, definition.name_range[0]
        )
        is_member = bool(holders) and holders[-1].category in TYPES
        is_method = is_member and definition.category == "function"
        fields = {
            "name": definition.name,
            "kind": "method" if is_method else definition.category,
            "path": path,
            "line": file.row_at(tree.source.file_range(raw.byte_range)[0]) + 1,
            "signature": signature_text(tree, definition),
            "container": ".".join(holder.name for holder in holders) or None,
            "access_level": access[1].decode(errors="replace") if access else None,
            "exported": is_exported(tree, definition, holders, access[1] if access else None),
        }
        yield PlacedSymbol(fields, tree.source.file_range(definition.name_range))
