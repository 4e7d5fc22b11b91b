"""Answers questions about one side of a diff. It caches, since a reformat asks at every token."""

import re
from bisect import bisect_left, bisect_right
from operator import itemgetter
from typing import Final, cast

from hostlib.diff.edit import Range
from hostlib.diff.verdict import introspection
from hostlib.diff.verdict.lexing import LexedText, lexer_for
from hostlib.diff.verdict.locator import Locator
from hostlib.diff.verdict.macros import Macros
from hostlib.diff.verdict.margins import Margins
from hostlib.lazy import cached_property, regex
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.source import to_bytes

_LOGICAL_LINE_END: Final = regex(rb"(?<!\\)\n")
# A comment's marker can be a child of a child of it, as in Rust's `///`.
_COMMENT_LEVELS: Final = 3
# After this many lookups, making our own nodes is cheaper than asking the grammar's tree each time.
_FEW_LOOKUPS: Final = 200


class Surroundings(Locator):
    def __init__(self, tree: SyntaxTree) -> None:
        super().__init__(tree)
        # Passing `self` would make a reference cycle, which keeps the tree alive after the diff.
        self.margins = Margins(Locator(tree))
        self._comments_sought = 0
        self._found: dict[re.Pattern[bytes], frozenset[bytes]] = {}
        self._matches: dict[tuple[re.Pattern[bytes], int], bool] = {}
        self._kinds: dict[Node, frozenset[str]] = {}
        self._spans: dict[re.Pattern[bytes], list[tuple[int, int]]] = {}
        self._failures: dict[re.Pattern[bytes], int] = {}
        self._brackets: dict[Node, list[tuple[int, bytes]]] = {}
        self._paths: dict[re.Pattern[bytes], bool] = {}
        self._stringified: dict[re.Pattern[bytes], list[Range]] = {}
        self._last_uses: dict[bytes, int] = {}

    @cached_property
    def lexed(self) -> LexedText | None:
        """The text as the second lexer reads it, or None if the language has no such lexer."""
        lexer = lexer_for(self.profile.name)
        return LexedText(self.text, lexer) if lexer else None

    @cached_property
    def reads_own_text(self) -> bool:
        return introspection.reads_own_text(self.tree)

    @cached_property
    def end_of_numbered_lines(self) -> int:
        return introspection.end_of_numbered_lines(self.tree)

    @cached_property
    def _macros(self) -> Macros:
        lexer = lexer_for("c")
        assert lexer is not None
        return Macros(self.lexed or LexedText(self.text, lexer))

    def stringified(self, known: re.Pattern[bytes]) -> list[Range]:
        if known not in self._stringified:
            self._stringified[known] = self._macros.stringified(known)
        return self._stringified[known]

    def end_of_last_use(self, macro: bytes) -> int:
        if macro not in self._last_uses:
            self._last_uses[macro] = (
                self._macros.end_of_last_use(macro) if macro in self.text else 0
            )
        return self._last_uses[macro]

    def has_path(self, pattern: re.Pattern[bytes]) -> bool:
        if pattern not in self._paths:
            path = to_bytes(self.tree.source.path or "").replace(b"\\", b"/")
            self._paths[pattern] = pattern.search(path) is not None
        return self._paths[pattern]

    def comment_at(self, offset: int) -> Node | None:
        self._comments_sought += 1
        if self._comments_sought < _FEW_LOOKUPS and not self._may_be_comment(offset):
            return None
        return node if (node := self.node_at(offset)).is_comment else None

    def _may_be_comment(self, offset: int) -> bool:
        """A quick test on the grammar's tree, which makes no `Node` but starts from the root."""
        raw = self.tree.raw_root.descendant_for_byte_range(offset, offset + 1)
        for _ in range(_COMMENT_LEVELS):
            if raw and raw.type in self.profile.comment_holders:
                return True
            raw = raw and raw.parent
        return False

    def logical_line_start(self, offset: int) -> int:
        """Return the start of the line at an offset, joining lines that end in a backslash."""
        return self._logical_starts[bisect_right(self._logical_starts, offset) - 1]

    @cached_property
    def _logical_starts(self) -> list[int]:
        return [0, *(match.end() for match in _LOGICAL_LINE_END.finditer(self.text))]

    def found(self, pattern: re.Pattern[bytes]) -> frozenset[bytes]:
        """Return the text of each match in the file, or of its last group if it has groups."""
        if pattern not in self._found:
            matches = pattern.finditer(self.text)
            self._found[pattern] = frozenset(match[match.lastindex or 0] for match in matches)
        return self._found[pattern]

    def matches_at(self, pattern: re.Pattern[bytes], offset: int) -> bool:
        if (pattern, offset) not in self._matches:
            self._matches[pattern, offset] = pattern.match(self.text, offset) is not None
        return self._matches[pattern, offset]

    def kinds_around(self, node: Node) -> frozenset[str]:
        """The kinds of a node and of all that hold it."""
        unknown, holder = [], cast(Node | None, node)
        while holder and holder not in self._kinds:
            unknown.append(holder)
            holder = holder.parent
        kinds = self._kinds[holder] if holder else frozenset()
        for each in reversed(unknown):
            self._kinds[each] = kinds = kinds if each.kind in kinds else kinds | {each.kind}
        return kinds

    def spans(self, pattern: re.Pattern[bytes]) -> list[tuple[int, int]]:
        """Return the ranges of a pattern's first group. A match without it only skips text."""
        if pattern not in self._spans:
            matches = pattern.finditer(self.text)
            self._spans[pattern] = [match.span(1) for match in matches if match[1] is not None]
        return self._spans[pattern]

    def first_failure(self, pattern: re.Pattern[bytes]) -> int:
        """The start of the first match that touches a syntax error, or else the text's end."""
        if pattern not in self._failures:
            spans = (match.span() for match in pattern.finditer(self.text))
            starts = (start for start, end in spans if self.tree.has_failed(start, end))
            self._failures[pattern] = next(starts, len(self.text))
        return self._failures[pattern]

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
