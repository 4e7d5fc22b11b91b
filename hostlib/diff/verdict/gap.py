"""A gap between two tokens on one side, and the conditions that a rule can put on it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Final

from hostlib.diff.verdict.lexing import overlaps
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.lazy import cached_property, regex
from hostlib.syntax.node import Node
from hostlib.syntax.rules import Conditions, Offside, Rule
from hostlib.syntax.spacing import BLANK

# How far back along its line an `after` pattern can see.
_LOOK_BACK_BYTES: Final = 120
_CALLED_NAME: Final = regex(rb"\w+(?=\s*!?\s*[(\[{])")


class Gap:
    """Blanks and whole comments, maybe none, with code or an end of the file on each side."""

    def __init__(self, side: Surroundings, start: int, end: int, comments: list[Node]) -> None:
        self.side, self.start, self.end = side, start, end
        self.comments = comments
        self.text = side.text[start:end]

    @cached_property
    def holder(self) -> Node:
        """The smallest node that reaches past both ends of the gap."""
        node = self.side.node_at(max(self.start - 1, 0))
        while node.parent and (node.end <= self.end or node.start >= self.start):
            node = node.parent
        return node

    @property
    def is_text(self) -> bool:
        """True inside a string or the like, whose style has already said what is layout in it."""
        return self.holder.is_text

    def fits(self, rule: Rule) -> bool:
        return self._meets(rule.conditions) and not (
            rule.unless and any(map(self._meets, rule.unless))
        )

    def _meets(self, conditions: Conditions) -> bool:
        for name, value in conditions:  # noqa: SIM110 - a reformat comes here for every token
            if not getattr(self, name)(value):
                return False
        return True

    # Each method below is a condition that a rule can have, and `_meets` finds it by its key in the
    # profile. docs/profiles.md has a table of them.

    def after(self, pattern: re.Pattern[bytes]) -> bool:
        text, first = self.side.text, max(self.start - _LOOK_BACK_BYTES, 0)
        first = max(first, text.rfind(b"\n", first, self.start) + 1)
        return pattern.search(text, first, self.start) is not None

    def before(self, pattern: re.Pattern[bytes]) -> bool:
        return pattern.match(self.side.text, self.end) is not None

    def beside(self, patterns: tuple[re.Pattern[bytes], re.Pattern[bytes]]) -> bool:
        return self.before(patterns[1]) or self.after(patterns[0])

    def holds(self, pattern: re.Pattern[bytes]) -> bool:
        return pattern.search(self.text) is not None

    def line(self, pattern: re.Pattern[bytes]) -> bool:
        start = self.side.logical_line_start(self.start)
        return start < self.start and self.side.matches_at(pattern, start)

    def language(self, names: frozenset[str]) -> bool:
        return not names.isdisjoint((self.side.profile.name, self.side.profile.family))

    def path(self, pattern: re.Pattern[bytes]) -> bool:
        return self.side.has_path(pattern)

    def is_file(self, expected: bool) -> bool:
        return (self.side.tree.source.path is not None) == expected

    def has_crlf(self, expected: bool) -> bool:
        source = self.side.tree.source
        return (len(source.utf8) > source.own_end) == expected

    def has_bom(self, expected: bool) -> bool:
        return bool(self.side.tree.source.bom_bytes) == expected

    def file(self, pattern: re.Pattern[bytes]) -> bool:
        return bool(self.side.found(pattern))

    def spanned_by(self, pattern: re.Pattern[bytes]) -> bool:
        spans = self.side.spans(pattern)
        index = bisect_left(spans, (self.start, 0))
        return index > 0 and self.end <= spans[index - 1][1]

    def reads_own_text(self, expected: bool) -> bool:
        return self.side.reads_own_text == expected

    def above_line_number(self, expected: bool) -> bool:
        return (self.start < self.side.end_of_numbered_lines) == expected

    def above_macro(self, name: bytes) -> bool:
        return self.start < self.side.end_of_last_use(name)

    def stringified(self, known: re.Pattern[bytes]) -> bool:
        return overlaps(self.side.stringified(known), self.start, self.end)

    def may_be_misread(self, expected: bool) -> bool:
        """Test whether the file has a syntax error and no second lexer finds a gap here too."""
        return (self.side.tree.has_error and not self._is_lexed_as_gap()) == expected

    def _is_lexed_as_gap(self) -> bool:
        lexed = self.side.lexed
        if lexed is None or lexed.has_token_in(self.start, self.end):
            return False
        return not lexed.is_in_comment(self.end) or self.side.comment_at(self.end) is not None

    def after_error(self, pattern: re.Pattern[bytes]) -> bool:
        return self.side.tree.has_error and self.side.first_failure(pattern) < self.end

    def within(self, kinds: frozenset[str]) -> bool:
        return self.holder.kind in kinds

    def even_within(self, kinds: frozenset[str]) -> bool:
        """Like `within`, but only beside an operator that has space on both sides or on neither."""
        if not self.within(kinds) or self.end >= len(self.side.text):
            return False
        tokens = (self.side.node_at(offset) for offset in (self.start - 1, self.end))
        operators = [each for each in tokens if each.parent is self.holder and not each.is_named]
        text = self.side.text
        return bool(operators) and all(
            (text[each.start - 1] in BLANK) == (text[each.end] in BLANK) for each in operators
        )

    def inside(self, kinds: frozenset[str]) -> bool:
        return not kinds.isdisjoint(self.side.kinds_around(self.holder))

    def after_kind(self, kinds: frozenset[str]) -> bool:
        return any(node.kind in kinds for node in self._neighbours(self.start - 1))

    def before_kind(self, kinds: frozenset[str]) -> bool:
        return any(node.kind in kinds for node in self._neighbours(self.end))

    def brackets(self, openers: bytes) -> bool:
        for node in _upward(self.holder):
            if opener := self.side.open_bracket(node, self.start):
                return opener in openers
        return False

    def call_of(self, pattern: re.Pattern[bytes]) -> bool:
        names = self.side.found(pattern)
        calls = (_CALLED_NAME.match(self.side.text, node.start) for node in _upward(self.holder))
        return bool(names) and any(
            call and call[0] in names and call.end() < self.start for call in calls
        )

    def aligned(self, kinds: frozenset[str]) -> bool:
        nodes = (self.holder, *self._neighbours(self.end))
        return all(self.side.margins.is_aligned(node) for node in nodes if node.kind in kinds)

    def onside(self, rule: Offside) -> bool:
        offsets = (at for at in (self.start - 1, self.end) if 0 <= at < len(self.side.text))
        return all(self.side.margins.is_onside(at, rule) for at in offsets)

    def _neighbours(self, offset: int) -> Iterator[Node]:
        """Yield the token at an offset beside the gap, and the nodes that end or start with it."""
        if 0 <= offset < len(self.side.text):
            holder = self.holder
            for node in _upward(self.side.node_at(offset)):
                if node is holder and not node.style:
                    return
                yield node
                if node is holder:
                    return


def _upward(node: Node | None) -> Iterator[Node]:
    while node:
        yield node
        node = node.parent
