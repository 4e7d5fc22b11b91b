"""One parsed side."""

from bisect import bisect_right
from collections import Counter
from functools import cached_property
from typing import Final

import tree_sitter

from hostlib.errors import Fallback
from hostlib.syntax.children import children_of, code_children, plain_kinds
from hostlib.syntax.node import Node
from hostlib.syntax.parsing import Deadline, Parsed
from hostlib.syntax.profile import Profile
from hostlib.syntax.source import Source
from hostlib.syntax.spacing import BLANK

_MAX_KEPT_BYTES: Final = 300 << 20
# A huge list is not begun so near the deadline that going through it would overrun.
_SECONDS_PER_CHILD: Final = 3e-6
_FEW_CHILDREN: Final = 64


class SyntaxTree:
    """A source with its parse. `root` covers the whole text, even where the grammar's does not."""

    def __init__(
        self,
        source: Source,
        profile: Profile,
        parsed: Parsed,
        deadline: Deadline,
    ) -> None:
        self.source = source
        self.text = source.text
        self.profile = profile
        self.raw_root = raw = parsed.tree.root_node
        self.root = Node(self, None, raw, raw.type, 0, len(self.text), None)
        self.node_count = raw.descendant_count
        # Some grammars refuse an empty text, which is what stands in for an absent file.
        self.has_error = source.exists and raw.has_error
        self._children: dict[Node, list[Node]] = {}
        self._some_children: dict[Node, dict[int, Node]] = {}
        self._kept_bytes = 0
        self._deadline = deadline
        self.plain_kinds = plain_kinds(profile)

    def close(self) -> None:
        """Break the cycles, so that a large tree is freed now and not at some later collection."""
        for children in self._children.values():
            children.clear()
        self.__dict__.clear()

    def charge(self, size: int) -> None:
        """Count memory that a node keeps. Each level holds its own copy, so depth multiplies it."""
        self._kept_bytes += size
        if self._kept_bytes > _MAX_KEPT_BYTES:
            raise Fallback("depth_limit_exceeded", "too much changed text is nested too deeply")

    @cached_property
    def squeezed(self) -> bytes:
        """The text without whitespace, in which to search for a node's key."""
        return self.text.translate(None, BLANK)

    @cached_property
    def line_counts(self) -> Counter[bytes]:
        """How often each line occurs, whitespace aside."""
        return Counter(self.text.translate(None, b" \t").split(b"\n"))

    @cached_property
    def failed_ranges(self) -> list[tuple[int, int]]:
        """The regions that did not parse, in order."""
        root = self.raw_root
        if not self.has_error:
            return []
        outside = [(0, root.start_byte), (root.end_byte, len(self.text))]
        ranges = [(start, end) for start, end in outside if self.text[start:end].strip()]
        stack = [root]
        while stack:
            raw = stack.pop()
            broken = [] if raw.is_error else [child for child in raw.children if child.has_error]
            # A node may be broken by a token that is missing, or hidden, and so has no range.
            if not broken or any(child.start_byte == child.end_byte for child in broken):
                ranges.append((raw.start_byte, raw.end_byte))
            else:
                stack += broken
        return sorted(ranges)

    def has_failed(self, start: int, end: int) -> bool:
        """True if a range touches a region that did not parse."""
        index = bisect_right(self.failed_ranges, (end, len(self.text)))
        return index > 0 and self.failed_ranges[index - 1][1] >= start

    def is_plain(self, raw: tree_sitter.Node) -> bool:
        """True for a container of ordinary code, whose children are as the grammar gives them."""
        return raw.kind_id in self.plain_kinds and raw.child_count > 0

    def expand(self, node: Node) -> list[Node]:
        """The children of a container: the grammar's, and the text that lies between them."""
        raw = node.raw
        assert raw is not None
        if raw.child_count > _FEW_CHILDREN or not len(self._children) % _FEW_CHILDREN:
            self._deadline.check(raw.child_count * _SECONDS_PER_CHILD)
        children = children_of(node, raw)
        if made := self._some_children.get(node):
            children = [made.setdefault(child.start, child) for child in children]
        self._children[node] = children
        return children

    def expand_part(
        self, node: Node, raws: list[tree_sitter.Node], start: int, end: int
    ) -> list[Node]:
        """Just those children of a plain container that lie in a range, where the grammar has
        `raws`. They are the very nodes that `children` has, or will have."""
        if (made := self._some_children.get(node)) is None:
            made = {child.start: child for child in self._children.get(node, ())}
            self._some_children[node] = made
        children = code_children(node, raws, start, end)
        return [made.setdefault(child.start, child) for child in children]
