"""Whether the margins of some lines are as an indented language wants them.

A grammar builds the right tree from a statement that is one column off. A compiler refuses it.
"""

from typing import Final

from hostlib.diff.verdict.locator import Locator
from hostlib.lazy import regex
from hostlib.syntax.node import Node
from hostlib.syntax.rules import Offside

_MARGIN: Final = regex(rb"(?m)^[ \t]*(?=[^ \t\n])")
_NOT_TAB: Final = regex(rb"[^\t]")


class Margins:
    def __init__(self, side: Locator) -> None:
        self._side = side
        self._aligned: dict[Node, bool] = {}
        self._onside: dict[Node, bool] = {}
        self._lines: dict[int, bool] = {}
        self._columns: dict[Node, int] = {}

    def is_aligned(self, node: Node) -> bool:
        """True if the children that start a line have one margin, and a body has a deeper one.

        That margin is the first child's, or none in the root.
        """
        if node not in self._aligned:
            children = [child for child in node.children if not child.is_comment]
            margins = [self._before_on_line(child) for child in children]
            own = _NOT_TAB.sub(b" ", margins[0]) if margins and node.parent else b""
            bodies = self._side.profile.bodies
            self._aligned[node] = all(
                margin.startswith(own) and (margin != own) == (child.kind in bodies)
                for child, margin in zip(children, margins, strict=True)
                if not margin.strip()
            )
        return self._aligned[node]

    def is_onside(self, offset: int, rule: Offside) -> bool:
        """True if each line of the statement at an offset is as deep as its place calls for."""
        side = self._side
        statement = _statement(side.node_at(offset), rule)
        if statement is None:
            return True
        if statement not in self._onside:
            lines = _MARGIN.finditer(side.text, side.line_start(statement.start), statement.end)
            starts = [line.end() for line in lines]
            for start in starts:
                if start not in self._lines:
                    self._lines[start] = self._is_line_onside(start, rule)
            self._onside[statement] = all(self._lines[start] for start in starts)
        return self._onside[statement]

    def _is_line_onside(self, start: int, rule: Offside) -> bool:
        token = self._side.node_at(start)
        if token.start < start or token.is_comment or not (statement := _statement(token, rule)):
            return True
        column, block = self._margin(start), statement.parent
        if statement.start < start and rule.level.match(self._side.text, start):
            while token.parent and token.start == start:
                token = token.parent
            return column == self._margin(token.start)
        if statement.start < start or block is None:
            return column > self._depth(statement, rule)
        outer = _statement(block, rule)
        is_inside = column > self._depth(outer, rule) if outer else column == 0
        return is_inside and column == self._column(block, rule)

    def _depth(self, statement: Node, rule: Offside) -> int:
        start = statement.start
        return start - self._side.line_start(start) if rule.by_column else self._margin(start)

    def _column(self, block: Node, rule: Offside) -> int:
        """Return the column of a block's first statement, at which the others must stand too."""
        if block not in self._columns:
            statements = (each for each in block.children if each.is_named and not each.is_comment)
            margins = map(self._before_on_line, statements)
            setting = (each for each in margins if rule.by_column or not each.strip())
            self._columns[block] = len(next(setting, b""))
        return self._columns[block]

    def _margin(self, offset: int) -> int:
        line = self._side.text[self._side.line_start(offset) : offset]
        return len(line) - len(line.lstrip())

    def _before_on_line(self, node: Node) -> bytes:
        if node.children and node.children[0].is_comment:
            node = next((child for child in node.children if not child.is_comment), node)
        start = node.visible_range()[0]
        return self._side.text[self._side.line_start(start) : start]


def _statement(node: Node, rule: Offside) -> Node | None:
    """The innermost statement that a node is, or lies in."""
    while node.parent and not (node.is_named and node.parent.kind in rule.blocks):
        node = node.parent
    return node if node.parent else None
