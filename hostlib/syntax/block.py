"""Code of one language inside another, taken out so that it can be compared as a file is."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Final

from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.syntax.inner import Inner
from hostlib.syntax.languages import profile_called
from hostlib.syntax.node import Node
from hostlib.syntax.profile import Profile
from hostlib.syntax.source import Range, Source
from hostlib.syntax.spacing import BLANK, fence_margin

# An expression is wrapped in these before it is parsed. Alone, `{a: 1}` would parse as a block, and
# in parentheses neither a spread nor a lone comment parses. The line break ends a `//` comment.
_AROUND_EXPRESSION: Final = b"[", b"\n]"
# How many bytes of the opening tag or fence are searched for the name of the language.
_HEAD_BYTES: Final = 2000
_LINE: Final = regex(rb"[^\n]*\n|[^\n]+")


class BlockPiece(NamedTuple):
    """A part of a block's text, and the range of the outer text that it came from."""

    data: bytes
    start: int
    end: int


class Block(Source):
    """A script, a fenced block or a cell. It is plain data, and so can leave a worker."""

    def __init__(
        self, pieces: Iterable[BlockPiece], place: Range, outer: Source, language: str | None
    ) -> None:
        self.pieces = [piece for piece in pieces if piece.data]
        self._starts = list(accumulate((len(piece.data) for piece in self.pieces), initial=0))
        super().__init__(b"".join(piece.data for piece in self.pieces))
        #: The block's range in the outer text.
        self.place = place
        #: The file, or the block, that holds this one.
        self.outer = outer
        self.depth = outer.depth + 1
        self.never_approve_reason = outer.never_approve_reason
        #: The name of the block's profile. None if the block can only be compared as text.
        self.language = language if self.text.startswith(self.data) and not self.is_binary else None
        #: The bytes just before and after the block, such as an attribute's quotes. If those differ
        #: between the sides, the two blocks are compared as text.
        self.frame = b"", b""
        self.is_shown = self.is_expression = False

    @property
    def lines_above(self) -> int:
        return self.outer.lines_above + self.outer.row_at(self.outer_offset(0))

    def outer_offset(self, offset: int) -> int:
        if not self.pieces:
            return self.place[0]
        index = min(bisect_right(self._starts, offset), len(self.pieces)) - 1
        _, start, end = self.pieces[index]
        return end if offset >= self._starts[-1] else min(start + offset - self._starts[index], end)

    def outer_range(self, inner: Range) -> Range:
        """Where a range of the block lies in the outer text.

        In a notebook, the result includes the quotes and commas between the range's lines, but none
        before its first character or after its last.
        """
        start, last = inner[0], min(inner[1], self._starts[-1]) - 1
        if last < start:
            return self.outer_offset(start), self.outer_offset(start)
        index = bisect_right(self._starts, last) - 1
        is_whole = last + 1 == self._starts[index + 1]
        end = self.pieces[index].end if is_whole else self.outer_offset(last + 1)
        return self.outer_offset(start), end

    def file_range(self, own: Range) -> Range:
        return self.outer.file_range(self.outer_range(own))

    def is_written(self, inner: Range) -> bool:
        """True if a range is all the author's text, without the brackets around an expression."""
        opening, closing = _AROUND_EXPRESSION
        end = len(self.data) - len(closing)
        return not self.is_expression or (len(opening) <= inner[0] and inner[1] <= end)


def block_of(token: Node) -> Block | None:
    """The code that a token holds, if its profile says that it holds some."""
    for inner in token.tree.profile.inner:
        for place in inner.places:
            if top := _top_of(token, place):
                return _block(token, inner, _language(token, top, inner))
    return None


def blocks_in(node: Node) -> Iterator[Block]:
    """The blocks of several lines that lie in a node."""
    hosts, stack = node.tree.profile.hosts, [node]
    while stack:
        node = stack.pop()
        if not node.spans_lines:
            continue
        if node.style and node.kind in hosts and (block := block_of(node)):
            yield block
        stack += node.children[::-1]


def hunk_blocks(source: Source, profile: Profile) -> list[Block]:
    """A block for each hunk of a file that is known only from a patch."""
    # A hunk of a notebook is not a valid notebook, and a grammar with no profile has no guards
    # against crashes. Both are compared as text.
    language = profile.name if profile.layout != "unknown" and not profile.is_notebook else None
    places = [(source.line_starts[r.start], source.line_starts[r.stop]) for r, _ in source.hunks]
    return [
        Block([BlockPiece(source.text[start:end], start, end)], (start, end), source, language)
        for start, end in places
    ]


def _top_of(token: Node, place: tuple[str, ...]) -> Node | None:
    """The outermost ancestor that `place` names, or None if the token is not in that place."""
    node: Node | None = token
    top = None
    for kind in reversed(place):
        if node is None or node.kind != kind:
            return None
        top, node = node, node.parent
    return top


def _language(token: Node, top: Node, inner: Inner) -> str | None:
    head = token.tree.text[top.start : min(token.start, top.start + _HEAD_BYTES)]
    found = next(filter(None, (pattern.search(head) for pattern in inner.named_by)), None)
    word = found[1].decode(errors="replace").lower() if found else inner.language
    return language_called(inner.words.get(word, word)) if word else None


def language_called(word: str) -> str | None:
    """The language that a fence or a `lang` names, if it has a profile.

    A grammar with none has no guards, and one crash in an example would cost the whole file.
    """
    profile = profile_called(word)
    return profile.name if profile and profile.layout != "unknown" else None


def _block(token: Node, inner: Inner, language: str | None) -> Block | None:
    tree, text = token.tree, token.tree.text
    start, end = (token.start, token.end) if inner.is_shown else _with_blanks(token)
    if inner.code:
        if not (found := inner.code.fullmatch(text, start, end)):
            return None
        start, end = found.span(1)
    pieces = (
        _unindented(token) if token.style == "fenced" else [BlockPiece(text[start:end], start, end)]
    )
    if pieces is None:
        return None
    if inner.is_expression:
        opening, closing = _AROUND_EXPRESSION
        pieces = [BlockPiece(opening, start, start), *pieces, BlockPiece(closing, end, end)]
    block = Block(pieces, (start, end), tree.source, language)
    block.is_shown, block.is_expression = inner.is_shown, inner.is_expression
    block.is_excerpt = inner.is_shown or inner.is_expression
    if inner.is_shown:
        block.never_approve_reason = (
            f"the layout and the comments of {inner.what} are seen by its reader"
        )
        return block
    block.frame = text[min(token.start, start - 1) : start], text[end : max(token.end, end + 1)]
    if inner.sealed_by and inner.sealed_by.search(text, start, end):
        block.never_approve_reason = (
            f"more than one parser reads the whitespace and comments of {inner.what}"
        )
    return block


def _with_blanks(token: Node) -> Range:
    """A token's range with the whitespace around it, except a blank that touches a word."""
    text, start, end = token.tree.text, token.start, token.end
    while start and text[start - 1] in BLANK and not text[start - 2 : start - 1].isalnum():
        start -= 1
    while end < len(text) and text[end] in BLANK and not text[end + 1 : end + 2].isalnum():
        end += 1
    return start, end


def _unindented(token: Node) -> list[BlockPiece] | None:
    """The lines between two fences, without the fence's margin; None in a block quote."""
    text = token.tree.text
    line_start = text.rfind(b"\n", 0, token.start) + 1
    if text[line_start : token.start].strip():
        return None
    margin, pieces = fence_margin(text, line_start), []
    for line in _LINE.finditer(text, line_start, token.end):
        cut = min(len(line[0]) - len(line[0].lstrip(b" ")), margin)
        start = max(line.start() + cut, token.start)
        pieces.append(BlockPiece(text[start : line.end()], start, line.end()))
    return pieces
