"""The syntax nodes that the engine compares, which are made on demand from the grammar's.

Their tokens cover every byte that is not layout, even one for which the grammar has no leaf. Each
node is made once, knows its parent, and holds no state of any one diff.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import Final

import tree_sitter

from hostlib.lazy import cached_property
from hostlib.syntax.names import definition_in, is_function, name_of
from hostlib.syntax.parsed_file import ParsedFile
from hostlib.syntax.spacing import (
    BLANK,
    CODE_STYLES,
    CONTEXTUAL_STYLES,
    PROSE_STYLES,
    STYLES,
    Excerpt,
)

_WORD_BYTES: Final = b"_" + bytes(b for b in range(256) if b > 127 or bytes([b]).isalnum())
_ONLY_WORDS: Final = bytes(b if b in _WORD_BYTES else ord(" ") for b in range(256))
_NOT_PUNCTUATION: Final = _WORD_BYTES + BLANK
_WIDEST_MARGIN: Final = 120
_SHORT_TOKEN_BYTES: Final = 200
_START: Final = attrgetter("start")
_NEWLINE: Final = ord("\n")
# A larger node's `key` and `words` count towards the tree's memory limit, since each level of
# nesting keeps its own copy of the same text.
_CHARGED_BYTES: Final = 256
_BYTES_PER_WORD_BYTE: Final = 8


class SyntaxTree(ParsedFile, ABC):
    """A parsed file and its nodes. `tree.LazyTree` implements it, by the rules in `children`."""

    #: The root covers the whole text, even where the grammar's root does not.
    root: Node
    #: The kinds that have no special treatment. See `children.plain_kinds`.
    plain_kinds: dict[int, tuple[str, int | None]]

    def is_plain(self, raw: tree_sitter.Node) -> bool:
        """True for a container of ordinary code, whose children are as the grammar gives them."""
        return raw.kind_id in self.plain_kinds and raw.child_count > 0

    @abstractmethod
    def expand(self, node: Node) -> list[Node]:
        """The children of a container: the grammar's, and the text that lies between them."""

    @abstractmethod
    def expand_part(
        self, node: Node, raws: list[tree_sitter.Node], start: int, end: int
    ) -> list[Node]:
        """The children of a plain container that lie in a range, without making the others.

        `raws` are the grammar's nodes there. `node.children` has, or will have, the same objects.
        """


class Node:
    """A token (`style` says how its text compares) or a container (`style` is None)."""

    def __init__(
        self,
        tree: SyntaxTree,
        parent: Node | None,
        raw: tree_sitter.Node | None,
        kind: str,
        start: int,
        end: int,
        style: str | None,
    ) -> None:
        self.tree = tree
        self.parent = parent
        #: The grammar's node; None for text that no child covers.
        self.raw = raw
        self.kind = kind
        self.start = start
        self.end = end
        self.style = style

    def __repr__(self) -> str:
        return f"<{self.kind} {self.text[:40]!r}>"

    @cached_property
    def children(self) -> list[Node]:
        return [] if self.style else self.tree.expand(self)

    @property
    def text(self) -> bytes:
        return self.tree.text[self.start : self.end]

    @cached_property
    def key(self) -> bytes:
        """What the node is compared by.

        For a token, its text as its style reads it: equal keys mean equal tokens. For a container,
        its text without whitespace: equal keys only suggest that two are equal.
        """
        tree = self.tree
        if self.style is None:
            if self.end - self.start > _CHARGED_BYTES:
                tree.charge(self.end - self.start)
            return tree.text[self.start : self.end].translate(None, BLANK)
        if self.style == "code":
            return tree.text[self.start : self.end]
        parent = self.parent or self
        around = (parent.start, parent.end), tree.profile.absorbs_space
        return STYLES[self.style](Excerpt(tree.text, self.start, self.end, *around))

    @cached_property
    def name(self) -> bytes | None:
        """The name that a definition, a record or a mapping entry pairs by."""
        return name_of(self.tree, self.raw) if self.raw else None

    @cached_property
    def words(self) -> list[bytes]:
        if self.end - self.start > _CHARGED_BYTES:
            self.tree.charge(_BYTES_PER_WORD_BYTE * (self.end - self.start))
        return split_words(self.text)

    @cached_property
    def punctuation(self) -> bytes:
        return punctuation_of(self.key)

    @property
    def is_named(self) -> bool:
        """False for keywords, operators, delimiters and whitespace."""
        if self.raw is None:
            return self.style not in CODE_STYLES and not self.key.isspace()
        return self.raw.is_named

    @property
    def is_comment(self) -> bool:
        return self.style == "comment"

    @property
    def is_text(self) -> bool:
        """True for a string, a paragraph or the like: neither code nor a comment."""
        style = self.style or self.tree.profile.treatments[self.kind].style
        return style is not None and style != "comment" and style not in CODE_STYLES

    @property
    def is_attached(self) -> bool:
        """True for what belongs to the next sibling: a comment, an attribute."""
        return self.style == "comment" or self.kind in self.tree.profile.attached

    @property
    def is_definition(self) -> bool:
        """True for a function, a class or the like, and for what wraps one, such as an export."""
        may_be = self.kind in self.tree.profile.namings
        return may_be and definition_in(self.tree, self.raw) is not None

    @property
    def is_function(self) -> bool:
        """True for a function, a method or a test."""
        may_be = self.kind in self.tree.profile.namings
        return may_be and self.raw is not None and is_function(self.tree, self.raw)

    @property
    def is_separator(self) -> bool:
        return self.style is not None and self.key in (b",", b";")

    @property
    def spans_lines(self) -> bool:
        return self.tree.text.find(b"\n", self.start, self.end - 1) >= 0

    @property
    def starts_line(self) -> bool:
        text, start = self.tree.text, self.start
        margin = text[max(start - _WIDEST_MARGIN, 0) : start].rstrip(b" \t")
        return not margin or margin[-1] == _NEWLINE

    @cached_property
    def is_statement(self) -> bool:
        """True for a named node that has its lines to itself, or whose kind is a statement's."""
        conventions = self.tree.profile.conventions
        if self.kind.endswith(conventions.statement_suffixes):
            return self.is_named
        if not self.starts_line:
            return False
        text = self.tree.text
        ends_line = text[self.end - 1] == _NEWLINE or conventions.line_end.match(text, self.end)
        return bool(ends_line) and self.is_named

    def child_at(self, offset: int) -> Node | None:
        children = self.children
        index = bisect_right(children, offset, key=_START)
        return children[index - 1] if index and offset < children[index - 1].end else None

    def siblings(self, step: int) -> Iterator[Node]:
        """The siblings after the node (`step` is 1) or before it (-1), nearest first."""
        nodes = self.parent.children if self.parent else []
        index = bisect_right(nodes, self.start, key=_START) - 1
        return map(nodes.__getitem__, range(index + step, len(nodes) if step > 0 else -1, step))

    def holds(self, other: Node) -> bool:
        return self.start <= other.start and other.end <= self.end

    @cached_property
    def function(self) -> Node | None:
        """The innermost function, method or test that holds the node."""
        holder = self.parent
        while holder and not holder.is_function:
            if "function" in vars(holder):
                return holder.function
            holder = holder.parent
        return holder

    def visible_range(self) -> tuple[int, int]:
        """The node's range, without any layout that the grammar includes at its edges."""
        text, start, end = self.tree.text, self.start, self.end
        if text[start] not in BLANK and text[end - 1] not in BLANK:
            return start, end
        own, key = self.text, self.key
        if not own.strip(BLANK):
            return start, end
        # An element with no end tag stops where its text does, whose last space may count.
        if self.style is None and self.is_text and (last := self._last_token()) is not self:
            return end - len(own.lstrip(BLANK)), last.visible_range()[1]
        if not key[:1].isspace():
            start += len(own) - len(own.lstrip(BLANK))
        if not key[-1:].isspace():
            end -= len(own) - len(own.rstrip(BLANK))
            if text.startswith(b"\\\n", end - 1, self.end):  # A continuation is never cut.
                end += 1
        if self.style is not None:
            return start, end
        # The spaces of a table's first or last field are a part of the row.
        for edge in ((self.start, start), (end, self.end)):
            if text[slice(*edge)].strip(b"\n"):
                for token in self._verbatim_tokens_in(*edge):
                    start, end = min(start, token.start), max(end, token.end)
        return start, end

    def _verbatim_tokens_in(self, start: int, end: int) -> Iterator[Node]:
        stack = [self]
        while stack:
            if (node := stack.pop()).style == "verbatim" and node.raw:
                yield node
            stack += [child for child in node.children if child.start < end and start < child.end]

    def _last_token(self) -> Node:
        """The last token that is not blank, or the node itself if there is none."""
        node, end = self, self.start + len(self.text.rstrip(BLANK))
        while child := node.child_at(end - 1):
            node = child
        return node if node.style else self


class TreelessCode(ABC):
    """A base for code that is matched as a node is but has no tree, such as a notebook's cell."""

    @property
    @abstractmethod
    def text(self) -> bytes: ...

    @cached_property
    def key(self) -> bytes:
        return self.text.translate(None, BLANK)

    @cached_property
    def words(self) -> list[bytes]:
        return split_words(self.text)

    @cached_property
    def punctuation(self) -> bytes:
        return punctuation_of(self.key)


def is_long_text(node: Node) -> bool:
    """True for a token whose changes are shown word by word. Any other is replaced whole."""
    is_long = node.end - node.start > _SHORT_TOKEN_BYTES or node.spans_lines
    return node.style is not None and (is_long or node.style in PROSE_STYLES)


def split_words(text: bytes) -> list[bytes]:
    return text.translate(_ONLY_WORDS).split()


def punctuation_of(text: bytes) -> bytes:
    return text.translate(None, _NOT_PUNCTUATION)


def is_same(before: Node, after: Node) -> bool:
    """True if two nodes are known to be equal without looking inside them."""
    style, tree = before.style, before.tree
    if before.kind != after.kind or style != after.style:
        return False
    same_bytes = before.end - before.start == after.end - after.start and (
        tree.text[before.start : before.end] == after.tree.text[after.start : after.end]
    )
    if style:
        return (same_bytes and style not in CONTEXTUAL_STYLES) or before.key == after.key
    if not same_bytes:
        return False
    # Equal bytes can parse differently in another context, and above all at another margin.
    if before.raw and after.raw and before.raw.descendant_count != after.raw.descendant_count:
        return False
    if tree.profile.columns_matter and before.spans_lines:
        return have_same_margin(before, after)
    return True


def have_same_margin(before: Node, after: Node) -> bool:
    return _margin(before) == _margin(after)


def _margin(node: Node) -> tuple[int, bytes]:
    """The column of a node, and the indentation of the line that it starts on."""
    text = node.tree.text
    line = text[text.rfind(b"\n", 0, node.start) + 1 : node.start]
    return len(line), line[: len(line) - len(line.lstrip())]
