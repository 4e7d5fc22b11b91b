"""One parsed side, and the rules by which the grammar's nodes become the engine's."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cache, cached_property
from typing import Final

import tree_sitter

from hostlib.errors import Fallback
from hostlib.syntax.grammar import load_grammar
from hostlib.syntax.node import Node
from hostlib.syntax.parsing import Deadline
from hostlib.syntax.profile import PLAIN, Profile
from hostlib.syntax.source import Source
from hostlib.syntax.spacing import BLANK, VANISHING_STYLES

# Splits text that no grammar has: a macro's body, or what a parser skipped. Operators take
# the longest match, so that `+ +` never equals `++`.
_LEXEME: Final = re.compile(
    rb"""\w*+"(?:[^"\\\n]|\\[\s\S]){0,2000}+"|\w*+'(?:[^'\\\n]|\\.){0,2000}+'|//.*|[\w\x80-\xff]+
    |\.\.\.|<<=?|>>=?|->|\+\+|--|&&|\|\||\#\#|::|/\*|\*/|[-+*/%&|^<>=!]=|\\(?!\n)|[^ \t\n\f\\]""",
    re.VERBOSE,
)
_MAX_KEPT_BYTES: Final = 300 << 20
# A huge list is not begun so near the deadline that going through it would overrun.
_SECONDS_PER_CHILD: Final = 3e-6
_FEW_CHILDREN: Final = 64
_NOT_PLAIN: Final = ("", None)
_SPACE: Final = ord(" ")
_CONTINUATION: Final = b"\\\n"
_DELIMITER_SUFFIXES: Final = ("_start", "_end")


class SyntaxTree:
    """A source with its parse. `root` covers the whole text, even where the grammar's does not."""

    def __init__(
        self, source: Source, profile: Profile, parsed: tree_sitter.Tree, deadline: Deadline
    ) -> None:
        self.source = source
        self.text = source.text
        self.profile = profile
        self._raw_root = raw = parsed.root_node
        self.root = Node(self, None, raw, raw.type, 0, len(self.text), None)
        self.node_count = raw.descendant_count
        self.has_error = raw.has_error
        self._expansions: list[list[Node]] = []
        self._kept_bytes = 0
        self._deadline = deadline
        self._plain_kinds = _plain_kinds(profile)

    def close(self) -> None:
        """Break the cycles, so that a large tree is freed now and not at some later collection."""
        for children in self._expansions:
            children.clear()
        self.__dict__.clear()

    def charge(self, size: int) -> None:
        """Count memory that a node keeps. Each level holds its own copy, so depth multiplies it."""
        self._kept_bytes += size
        if self._kept_bytes > _MAX_KEPT_BYTES:
            raise Fallback("depth_limit_exceeded: too much changed text is nested too deeply")

    @cached_property
    def line_counts(self) -> Counter[bytes]:
        """How often each line occurs, whitespace aside."""
        return Counter(self.text.translate(None, b" \t").split(b"\n"))

    @cached_property
    def failed_ranges(self) -> list[tuple[int, int]]:
        """The regions that did not parse, in order."""
        root = self._raw_root
        if not root.has_error:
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
        return raw.kind_id in self._plain_kinds and raw.child_count > 0

    def expand(self, node: Node, raws: list[tree_sitter.Node] | None = None) -> list[Node]:
        """The children of a container: the grammar's, and the text that lies between them."""
        raw, kind = node.raw, node.kind
        assert raw is not None
        if raw.child_count > _FEW_CHILDREN or not len(self._expansions) % _FEW_CHILDREN:
            self._deadline.check(0 if raws else raw.child_count * _SECONDS_PER_CHILD)
        if kind in self.profile.lexed:
            children = self._lexemes(node, node.start, node.end, "verbatim")
        elif style := self.profile.treatments[kind].style:
            children = self._text_children(node, raw, style)
        else:
            children = self._code_children(node, raws or _chained_children(raw, kind))
        self._expansions.append(children)
        return children

    def _code_children(self, node: Node, raws: list[tree_sitter.Node]) -> list[Node]:
        profile, text = self.profile, self.text
        blank_may_count = profile.blanks_may_count or node.kind in profile.spaced
        plain_kinds = self._plain_kinds
        children: list[Node] = []
        at = node.start
        for child in raws:
            start, end = child.byte_range
            if start == end:
                continue
            if start > at and (blank_may_count or text[at:start].strip(BLANK)):
                children += self._gap_tokens(node, at, start, child.type)
            at = end
            # More of a diff's time goes here than anywhere, so the usual cases skip `_child`.
            kind, leaf_size = plain_kinds.get(child.kind_id, _NOT_PLAIN)
            if kind and child.child_count:
                children.append(Node(self, node, child, kind, start, end, None))
            elif kind and text[start] > _SPACE and leaf_size in (None, end - start):
                children.append(Node(self, node, child, kind, start, end, "code"))
            elif made := self._child(node, child, start, end):
                children.append(made)
        if at < node.end:
            children += self._gap_tokens(node, at, node.end, "")
        return children

    def _child(self, parent: Node, raw: tree_sitter.Node, start: int, end: int) -> Node | None:
        """The node for one of the grammar's, or None if it is all layout."""
        kind, profile = raw.type, self.profile
        style, is_atomic, verbatim_when = profile.treatments[kind]
        if verbatim_when and verbatim_when.match(self.text, start, end):
            style = None if style and not is_atomic else "verbatim"
        elif style:
            if not raw.is_named:
                style = "trimmed" if style == "trimmed" else "code"
            elif not is_atomic and raw.child_count:
                style = None
        elif not (raw.child_count or kind == "ERROR" or kind in profile.lexed):
            style = "code"
            if self.text[start] in BLANK or not (raw.is_named or end - start == len(kind)):
                style = self._padded_leaf_style(raw, start, end)
        node = Node(self, parent, raw, kind, start, end, style)
        return None if style in VANISHING_STYLES and not node.key else node

    def _padded_leaf_style(self, raw: tree_sitter.Node, start: int, end: int) -> str:
        if self.profile.layout != "unknown":
            return "code" if raw.is_named else "trimmed"
        own = self.text[start:end]
        return "space" if b"\n" in own and not own.strip(BLANK) else "code"

    def _text_children(self, node: Node, raw: tree_sitter.Node, style: str) -> list[Node]:
        """Delimiters and embedded code stay nodes; each stretch between them is one token."""
        children: list[Node | None] = []
        verbatim_when = self.profile.treatments[node.kind].verbatim_when
        is_sealed = verbatim_when and verbatim_when.match(self.text, node.start, node.end)
        style = "verbatim" if is_sealed else style
        covered: list[tree_sitter.Node] = []
        at = node.start
        for child in raw.children:
            start, end = child.start_byte, child.end_byte
            if start == end:
                continue
            at_edge = start == node.start or end == node.end
            if child.type in self.profile.embedded and (at_edge or not is_sealed):
                # A grammar may count the space before embedded code as a part of it.
                while self.text[start] in BLANK and start < end - 1:
                    start += 1
                made = self._child(node, child, start, end)
            elif at_edge and _is_delimiter(child):
                made = Node(self, node, child, child.type, start, end, "code")
            else:
                covered.append(child)
                continue
            children += self._text_run(node, at, start, style, covered), made
            at, covered = end, []
        children.append(self._text_run(node, at, node.end, style, covered))
        return list(filter(None, children))

    def _text_run(
        self, parent: Node, start: int, end: int, style: str, covered: list[tree_sitter.Node]
    ) -> Node | None:
        if start >= end:
            return None
        run = Node(self, parent, None, parent.kind, start, end, style)
        if (
            len(covered) == 1
            and self.text[slice(*covered[0].byte_range)].strip() == run.text.strip()
        ):
            run.kind = covered[0].type
        return run if run.key else None

    def _gap_tokens(self, parent: Node, start: int, end: int, next_kind: str) -> list[Node]:
        """Tokens for text that no child covers. They take the parent's kind."""
        profile, gap = self.profile, self.text[start:end]
        if profile.continuation and not (gap == _CONTINUATION and profile.continuation == "joins"):
            gap = gap.replace(_CONTINUATION, b"  ")
        visible = gap.strip(BLANK)
        if visible and parent.raw is not None and parent.raw.has_error:
            return self._lexemes(parent, start, end, "code")
        if not visible:
            found = self._counted_blank(parent, start, end, next_kind)
            return [Node(self, parent, None, parent.kind, *found)] if found else []
        if profile.layout != "unknown" or b"\n" in gap:
            start += len(gap) - len(gap.lstrip(BLANK))
            # A final backslash escapes the space after it.
            end = min(start + len(visible) + visible.endswith(b"\\"), end)
        return [Node(self, parent, None, parent.kind, start, end, "code")]

    def _counted_blank(
        self, parent: Node, start: int, end: int, next_kind: str
    ) -> tuple[int, int, str] | None:
        """The range and style of the part of a blank gap that is not layout, if any."""
        profile, text = self.profile, self.text
        first_break = text.find(b"\n", start, end)
        if next_kind in profile.verbatim_before:
            return max(first_break, start), end, "verbatim"
        if parent.kind in profile.spaced:
            return start, end, "separator"
        if profile.layout == "unknown":
            at_line_edge = start == 0 or b"\n" in text[start - 1 : end + 1]
            return None if at_line_edge else (start, end, "verbatim")
        last_break = text.rfind(b"\n", start, end)
        if last_break > start > 0 and profile.verbatim_after:
            end = start + len(self._owned_by_last_token(start, text[start:last_break]))
            return (start, end, "verbatim") if end > start else None
        return None

    def _owned_by_last_token(self, offset: int, blank: bytes) -> bytes:
        """The part of some blank lines that belongs to the token that ends at `offset`."""
        raw = self._raw_root.descendant_for_byte_range(offset - 1, offset)
        for candidate in (raw, raw and raw.parent):
            if candidate and (keeps_lines := self.profile.verbatim_after.get(candidate.type)):
                return (
                    blank
                    if keeps_lines.match(self.text, candidate.start_byte)
                    else blank.rstrip(b"\n")
                )
        return b""

    def _lexemes(self, parent: Node, start: int, end: int, style: str) -> list[Node]:
        return [
            Node(
                *(self, parent, None, parent.kind, *match.span()),
                "comment" if match[0].startswith(b"//") and style != "code" else style,
            )
            for match in _LEXEME.finditer(self.text, start, end)
        ]


@cache
def _plain_kinds(profile: Profile) -> dict[int, tuple[str, int | None]]:
    """By number, the kinds that need no special care: the name, and a keyword's length."""
    grammar = load_grammar(profile)
    names = {
        number: grammar.node_kind_for_id(number) or "" for number in range(grammar.node_kind_count)
    }
    return {
        number: (kind, None if grammar.node_kind_is_named(number) else len(kind))
        for number, kind in names.items()
        if profile.treatments[kind] is PLAIN and kind not in profile.lexed
    }


def _chained_children(raw: tree_sitter.Node, kind: str) -> list[tree_sitter.Node]:
    """A node's children, with `a | b | c` as one list and not as the grammar's `(a | b) | c`.

    Nested, a member added in the middle would shift every later one a level.
    """
    children = raw.children
    tails = []
    while len(children) > 2 and children[0].type == kind and not children[1].is_named:
        inner = children[0].children
        if len(inner) < 3 or inner[1].type != children[1].type or not inner[-1].is_named:
            break
        tails.append(children[1:])
        children = inner
    return children + [child for tail in reversed(tails) for child in tail] if tails else children


def _is_delimiter(raw: tree_sitter.Node) -> bool:
    return not raw.child_count and (not raw.is_named or raw.type.endswith(_DELIMITER_SUFFIXES))
