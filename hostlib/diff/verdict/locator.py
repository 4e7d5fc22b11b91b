"""Finding the token and the line at an offset of one tree."""

from hostlib.syntax.node import Node, SyntaxTree


class Locator:
    def __init__(self, tree: SyntaxTree) -> None:
        self.tree, self.text, self.profile = tree, tree.text, tree.profile
        self._source = tree.source
        self._last = tree.root

    def node_at(self, offset: int) -> Node:
        """Return the token at an offset, or else the smallest node around it.

        The search starts from the previous answer, so a nearby offset is cheap.
        """
        node = self._last
        while node.parent and not node.start <= offset < node.end:
            node = node.parent
        while child := node.child_at(offset):
            node = child
        self._last = node
        return node

    def line_number(self, offset: int) -> int:
        """Return the line of the whole file, counted from 1, even if this tree is of a block."""
        return self._source.lines_above + self._source.row_at(max(offset, 0)) + 1

    def line_start(self, offset: int) -> int:
        return self._source.line_starts[self._source.row_at(max(offset, 0))]

    def line_end(self, offset: int) -> int:
        return self._source.line_starts[self._source.row_at(max(offset, 0)) + 1] - 1
