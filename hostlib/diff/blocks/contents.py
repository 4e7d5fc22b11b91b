"""Finding the blocks in deleted or inserted code, which were not compared with anything."""

from collections.abc import Iterable, Iterator

from hostlib.diff.edit import Edit
from hostlib.syntax.block import Block, blocks_in
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.notebook import notebook_in


def unpaired_blocks(tree: SyntaxTree, edits: Iterable[Edit]) -> Iterator[Block]:
    """Yield the blocks and cells that the edits insert or delete whole, but no expressions."""
    one_sided = (edit for edit in edits if edit.kind in ("insert", "delete"))
    nodes = [node for edit in one_sided for node in whole_nodes(tree, edit)]
    if nodes and (notebook := notebook_in(tree)):
        marked = set(nodes)
        cells = (
            cell for cell in notebook.cells if not marked.isdisjoint((cell.node, notebook.top))
        )
        yield from filter(None, (cell.block for cell in cells))
    elif tree.profile.hosts:
        yield from (block for node in nodes for block in blocks_in(node) if not block.is_expression)


def _is_marked_whole(node: Node, edit: Edit) -> bool:
    """True if an edit covers a whole node, and not just some words of it."""
    (start, end), (first, last) = edit.before or edit.after or (0, 0), node.visible_range()
    return start <= first and last <= end


def whole_nodes(tree: SyntaxTree, edit: Edit) -> list[Node]:
    return [node for node in edit.nodes if node.tree is tree and _is_marked_whole(node, edit)]


def top_statements(tree: SyntaxTree) -> Iterator[Node]:
    """The children of a root, and of the sections that only headings delimit."""
    stack = tree.root.children[::-1]
    while stack:
        node = stack.pop()
        if node.kind in tree.profile.outline:
            stack += node.children[::-1]
        else:
            yield node
