"""What lies around a place in one tree. Answers are kept, since a reformat asks at every token."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from operator import attrgetter, itemgetter
from typing import Final

from hostlib.diff.verdict.margins import Margins
from hostlib.syntax.node import Node
from hostlib.syntax.tree import SyntaxTree

_LOGICAL_LINE_END: Final = re.compile(rb"(?<!\\)\n")
_start: Final = attrgetter("start")


class Surroundings:
    def __init__(self, tree: SyntaxTree) -> None:
        self.tree, self.text, self.profile = tree, tree.text, tree.profile
        self.margins = Margins(self)
        self._last = tree.root
        self._found: dict[re.Pattern[bytes], frozenset[bytes]] = {}
        self._spans: dict[re.Pattern[bytes], list[tuple[int, int]]] = {}
        self._brackets: dict[Node, list[tuple[int, bytes]]] = {}

    def node_at(self, offset: int) -> Node:
        """The token at an offset, or else the smallest container. It is sought from the last."""
        node = self._last
        while node.parent and not node.start <= offset < node.end:
            node = node.parent
        while (index := bisect_right(node.children, offset, key=_start)) and (
            offset < node.children[index - 1].end
        ):
            node = node.children[index - 1]
        self.margins = Margins(self)
        self._last = node
        return node

    def comment_at(self, offset: int) -> Node | None:
        node = self.node_at(offset)
        return node if node.is_comment else None

    def line_number(self, offset: int) -> int:
        return bisect_right(self._line_starts, max(offset, 0))

    def line_start(self, offset: int) -> int:
        return self._line_starts[self.line_number(offset) - 1]

    def line_end(self, offset: int) -> int:
        return self._line_starts[self.line_number(offset)] - 1

    def logical_line_start(self, offset: int) -> int:
        """Lines that end in a backslash count as one with the next."""
        return self._logical_starts[bisect_right(self._logical_starts, offset) - 1]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(b"\n", self.text))]

    @cached_property
    def _logical_starts(self) -> list[int]:
        return [0, *(match.end() for match in _LOGICAL_LINE_END.finditer(self.text))]

    def found(self, pattern: re.Pattern[bytes]) -> frozenset[bytes]:
        """Each match in the file, or the last group of it that took part."""
        if pattern not in self._found:
            matches = pattern.finditer(self.text)
            self._found[pattern] = frozenset(match[match.lastindex or 0] for match in matches)
        return self._found[pattern]

    def spans(self, pattern: re.Pattern[bytes]) -> list[tuple[int, int]]:
        """Where a pattern's first group matched. The rest of it serves to pass text over."""
        if pattern not in self._spans:
            matches = pattern.finditer(self.text)
            self._spans[pattern] = [match.span(1) for match in matches if match[1] is not None]
        return self._spans[pattern]

    def open_bracket(self, node: Node, offset: int) -> bytes:
        """The innermost bracket that a node's own tokens leave open at an offset, if any."""
        if node not in self._brackets:
            stack, steps = [b""], [(node.start, b"")]
            for child in node.children:
                if child.style in ("code", "trimmed") and not child.is_named:
                    if child.key[-1:] in b"([{":
                        stack.append(child.key[-1:])
                    elif child.key[:1] in b")]}" and len(stack) > 1:
                        stack.pop()
                    steps.append((child.start, stack[-1]))
            self._brackets[node] = steps
        steps = self._brackets[node]
        return steps[max(bisect_left(steps, offset, key=itemgetter(0)) - 1, 0)][1]
