"""All that a review needs of one file's trees, as plain data: trees cannot leave a worker."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from hostlib.diff import engine
from hostlib.diff.edits.edit import Edit, Range
from hostlib.diff.inputs import Side
from hostlib.diff.options import Options
from hostlib.diff.result import StructuralDiff
from hostlib.review.definitions import Definition, definition_at, definitions_around
from hostlib.review.swaps import Swap, Swaps
from hostlib.syntax.names import definition_in
from hostlib.syntax.node import Node
from hostlib.syntax.tree import SyntaxTree

# A smaller definition, such as an empty `__init__`, is in many files by chance.
_MIN_BYTES: Final = 28


class Loose(NamedTuple):
    """A node that is gone or new, and so may have moved to or from another file."""

    kind: str
    range: Range
    name: str | None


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
    stack = [node for node in marked if node.tree is tree][::-1]
    while stack:
        node = stack.pop()
        if node.raw and tree.is_plain(node.raw) and node.end - node.start >= _MIN_BYTES:
            if loose := _as_loose(node):
                yield loose
            if node.spans_lines:
                stack += node.children[::-1]


def _as_loose(node: Node) -> Loose | None:
    tree, profile = node.tree, node.tree.profile
    inner = definition_in(tree, node.raw) if node.kind in profile.namings else None
    if definition := inner and definition_at(tree, inner):
        return Loose(node.kind, node.visible_range(), definition.name)
    if not node.is_statement or node.kind in profile.bodies:
        return None
    # Every file has imports, and nobody thinks of one as moved.
    is_import = profile.conventions.import_kinds.search(node.kind.encode())
    return None if is_import else Loose(node.kind, node.visible_range(), None)
