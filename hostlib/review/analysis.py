"""All that a review needs of one file's trees, as plain data: trees cannot leave a worker."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

import tree_sitter
from blake3 import blake3

from hostlib.diff import engine
from hostlib.diff.edit import Edit, Range
from hostlib.diff.engine import Side
from hostlib.diff.options import Options
from hostlib.diff.result import StructuralDiff
from hostlib.review.definitions import Definition, definition_at, definitions_around
from hostlib.review.swaps import Swap, Swaps
from hostlib.syntax.names import definition_in
from hostlib.syntax.spacing import BLANK
from hostlib.syntax.tree import SyntaxTree

# Between files there is more room for chance, so a move must be larger than within one.
_MIN_DEFINITION_BYTES: Final = 24
_MIN_STATEMENT_BYTES: Final = 60


class Loose(NamedTuple):
    """A node that is gone or new, and so may have moved to or from another file."""

    kind: str
    range: Range
    name: str | None
    fingerprint: bytes


class Analysis(NamedTuple):
    """The lists that follow `diff` have an item for each of its changes."""

    diff: StructuralDiff
    definitions: tuple[str | None, ...] = ()
    swaps: tuple[Swap | None, ...] = ()
    #: Languages of one family have the same kinds of node.
    family: str = ""
    gone: tuple[Loose, ...] = ()
    new: tuple[Loose, ...] = ()


def analyse(before: Side, after: Side, options: Options, find_loose: bool) -> Analysis:
    with (
        engine.collector_paused(),
        engine.comparing(before, after, options) as (diff, trees, edits),
    ):
        if trees is None or not edits:
            return Analysis(diff)
        old, new = trees
        around = [_definitions(old, new, edit) for edit in edits]
        return Analysis(
            diff,
            tuple(".".join(each.name for each in found) or None for found in around),
            tuple(map(Swaps(old, new).at, edits, around)),
            old.profile.family,
            *(tuple(_loose(tree, edits)) if find_loose else () for tree in trees),
        )


def _definitions(old: SyntaxTree, new: SyntaxTree, edit: Edit) -> list[Definition]:
    tree, place = (new, edit.after) if edit.after else (old, edit.before)
    assert place is not None
    # A moved definition's span may take in the comments above it.
    main = [
        node for node in edit.nodes if node.tree is tree and node.is_named and not node.is_attached
    ]
    if len(main) == 1 and main[0].style is None:
        place = main[0].visible_range()
    return definitions_around(tree, place)


def _loose(tree: SyntaxTree, edits: tuple[Edit, ...]) -> Iterator[Loose]:
    """The statements and definitions in what is gone or new on one side, outermost first."""
    marked = (node for edit in edits if edit.kind != "move" for node in edit.nodes)
    stack = [node.raw for node in marked if node.tree is tree and node.raw and not node.style][::-1]
    while stack:
        raw = stack.pop()
        start, end = raw.byte_range
        if end - start < _MIN_DEFINITION_BYTES or not tree.is_plain(raw):
            continue
        if loose := _as_loose(tree, raw):
            yield loose
        if tree.text.find(b"\n", start, end - 1) >= 0:
            stack += raw.named_children[::-1]


def _as_loose(tree: SyntaxTree, raw: tree_sitter.Node) -> Loose | None:
    node = tree.root.descendant(raw)
    inner = definition_in(tree, raw) if node.kind in tree.profile.namings else None
    definition = inner and definition_at(tree, inner)
    if not (definition or (node.is_statement and node.kind not in tree.profile.bodies)):
        return None
    key = node.text.translate(None, BLANK)
    if len(key) < (_MIN_DEFINITION_BYTES if definition else _MIN_STATEMENT_BYTES):
        return None
    if not definition and re.search(r"import|use_decl|using|include|package", node.kind):
        return None  # Every file has them, and nobody thinks of one as moved.
    return Loose(
        node.kind,
        node.visible_range(),
        definition.name if definition else None,
        blake3(key).digest(16),
    )
