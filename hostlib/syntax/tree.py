"""A syntax tree whose nodes are made only when they are asked for."""

from typing import Final

import tree_sitter

from hostlib.syntax.children import children_of, code_children, plain_kinds
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.parsing import Deadline, Parsed
from hostlib.syntax.profile import Profile
from hostlib.syntax.source import Source

# Roughly the time to make one node. A huge list is not started if it would pass the deadline.
_SECONDS_PER_CHILD: Final = 3e-6
# The clock is read for a node with more children than this, and once in this many expansions.
_FEW_CHILDREN: Final = 64


class LazyTree(SyntaxTree):
    def __init__(
        self, source: Source, profile: Profile, parsed: Parsed, deadline: Deadline
    ) -> None:
        super().__init__(source, profile, parsed)
        self.root = Node(self, None, self.raw_root, self.raw_root.type, 0, len(self.text), None)
        self.plain_kinds = plain_kinds(profile)
        self._children: dict[Node, list[Node]] = {}
        self._children_by_start: dict[Node, dict[int, Node]] = {}
        self._deadline = deadline

    def close(self) -> None:
        """Break the cycles, so that a large tree is freed now and not at some later collection."""
        for children in self._children.values():
            children.clear()
        self.__dict__.clear()

    def expand(self, node: Node) -> list[Node]:
        raw = node.raw
        assert raw is not None
        if raw.child_count > _FEW_CHILDREN or len(self._children) % _FEW_CHILDREN == 0:
            self._deadline.check(raw.child_count * _SECONDS_PER_CHILD)
        children = children_of(node, raw)
        if made := self._children_by_start.get(node):
            children = [made.setdefault(child.start, child) for child in children]
        self._children[node] = children
        return children

    def expand_part(
        self, node: Node, raws: list[tree_sitter.Node], start: int, end: int
    ) -> list[Node]:
        if (made := self._children_by_start.get(node)) is None:
            made = {child.start: child for child in self._children.get(node, ())}
            self._children_by_start[node] = made
        children = code_children(node, raws, start, end)
        return [made.setdefault(child.start, child) for child in children]
