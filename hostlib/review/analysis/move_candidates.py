"""What a file has lost or gained, and so may have moved to or from another file."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Final

from hostlib.diff.attempt import Attempt
from hostlib.diff.blocks.contents import unpaired_blocks
from hostlib.diff.edit import Edit, Range, levels_of
from hostlib.records import NamedTuple
from hostlib.syntax.block import Block
from hostlib.syntax.definitions import definition_of
from hostlib.syntax.node import Node, SyntaxTree

# A smaller definition, such as an empty `__init__`, is in many files by chance.
_MIN_BYTES: Final = 28


class MoveCandidate(NamedTuple):
    """A deleted or an inserted node, as plain data."""

    kind: str
    #: Offsets into the text of its block if it has one, and else into that of its file.
    range: Range
    block: Block | None
    #: The names of its profile, and of the family that has the same kinds of node.
    language: str
    family: str
    #: Its name, if it is a definition.
    name: str | None
    #: Its key, if it is an entry in settings or data.
    key: str | None
    #: The name of the function around it, if that was deleted or inserted along with it.
    function: bytes | None = None

    @property
    def file_range(self) -> Range:
        return self.block.file_range(self.range) if self.block else self.range


def move_candidates(
    side: int, trees: tuple[SyntaxTree, SyntaxTree], edits: Sequence[Edit], attempt: Attempt
) -> Iterator[MoveCandidate]:
    """The statements and definitions in what is gone (side 0) or new (1), outermost first."""
    file = trees[side]
    for edit in edits:
        *_, level = levels_of(edit, trees)
        tree = level.trees[side]
        if edit.kind != "move" and _holds_code(tree):
            yield from _within(node for node in level.edit.nodes if node.tree is tree)
    for block in unpaired_blocks(file, edits):
        if not block.is_excerpt and (inner := attempt.block_tree(block)):
            yield from _within(inner.root.children)


def _holds_code(tree: SyntaxTree) -> bool:
    """False for an example, an expression or a notebook's JSON, which no move is sought in."""
    return not (tree.source.is_excerpt or tree.profile.is_notebook)


def _within(nodes: Iterable[Node]) -> Iterator[MoveCandidate]:
    stack: list[tuple[Node, bytes | None]] = [(node, None) for node in nodes]
    stack.reverse()
    while stack:
        node, function = stack.pop()
        if node.raw and node.tree.is_plain(node.raw) and node.end - node.start >= _MIN_BYTES:
            if candidate := _as_candidate(node):
                yield candidate._replace(function=function)
            if node.spans_lines:
                function = node.name if node.is_function else function
                stack += [(child, function) for child in reversed(node.children)]


def _as_candidate(node: Node) -> MoveCandidate | None:
    tree, profile = node.tree, node.tree.profile
    definition = definition_of(tree, node.raw) if node.kind in profile.namings else None
    if not definition:
        # Every file has imports, and nobody thinks of one as moved.
        is_import = profile.conventions.import_kinds.search(node.kind.encode())
        if is_import or not node.is_statement or node.kind in profile.bodies:
            return None
    key = (
        node.name.decode(errors="replace").strip("\"'") if profile.key_paths and node.name else None
    )
    block = tree.source if isinstance(tree.source, Block) else None
    return MoveCandidate(
        kind=node.kind,
        range=node.visible_range(),
        block=block,
        language=profile.name,
        family=profile.family,
        name=definition.name if definition else None,
        key=key,
    )
