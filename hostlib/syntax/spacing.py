"""Styles of text: each says which whitespace inside a token is layout.

A style maps a token to its canonical form, and touches nothing but whitespace (and, for
`trimmed`, line continuations). Two tokens are equal when their canonical forms are.
"""

import re
from collections.abc import Callable
from typing import Final

from rapidfuzz.distance import Prefix

from hostlib.lazy import regex
from hostlib.records import NamedTuple

#: The whitespace that the matcher skips. A profile's rules decide whether it is layout.
BLANK: Final = b" \t\n\f\r"
#: Any amount of such whitespace, line continuations included.
BLANK_RUN: Final = regex(rb"(?:[ \t\n\f\r]++|\\\n)*+")

# The lookbehinds keep a long run of spaces from being scanned once for each of them.
_LINE_BREAK: Final = regex(rb"(?<![ \t])[ \t]*\n[ \t\n]*")
_SPACES: Final = regex(rb"[ \t\n\f]+")
INDENT: Final = regex(rb"\n[ \t]+")
_ESCAPE_OR_CONTINUATION: Final = regex(rb"\\[ \t]*\n[ \t\n]*|(\\.)")
_BLOCK_OPENING: Final = regex(rb"""[$#~A-Za-z]*("{3}|'{3})|<<<""")
_CODE_SPAN_OR_SPACES: Final = regex(rb"\\[\\`]|(`++)(?s:.{1,2000}?)(?<!`)\1(?!`)|[ \t\n]+")


class Excerpt(NamedTuple):
    """A token and the text around it, which a few styles must see."""

    text: bytes
    start: int
    end: int
    #: The range of the node that holds the token.
    parent: tuple[int, int]
    #: Matches at a tag beside which whitespace is not rendered.
    absorbs_space: re.Pattern[bytes] | None

    @property
    def own(self) -> bytes:
        return self.text[self.start : self.end]

    def line_before(self, offset: int) -> bytes:
        return self.text[self.text.rfind(b"\n", 0, offset) + 1 : offset]


def _verbatim(token: Excerpt) -> bytes:
    return token.own


def _trimmed(token: Excerpt) -> bytes:
    """A keyword or a marker in which the grammar includes nearby whitespace, all of it layout."""
    return token.own.replace(b"\\\n", b"").translate(None, BLANK)


def _comment(token: Excerpt) -> bytes:
    """Indentation and wrapping are layout; spacing within a line is the author's."""
    return _LINE_BREAK.sub(b" ", token.own.strip(BLANK))


def _unindented(token: Excerpt) -> bytes:
    """Each line starts with a marker, and only what comes before that is layout."""
    return INDENT.sub(b"\n", token.own.strip(b"\n").lstrip(BLANK))


def _folded(token: Excerpt) -> bytes:
    """One line break reads as a space; a blank line, or an escaped break, is content."""

    def fold(match: re.Match[bytes]) -> bytes:
        if match.string[match.start() - 1 : match.start()] == b"\\":
            return match[0].rstrip(b" \t")
        return b"\n" * (match[0].count(b"\n") - 1) or b" "

    return _LINE_BREAK.sub(fold, token.own)


def _block(token: Excerpt) -> bytes:
    """A header line (`|`, `>-`, `|2`), then a body whose common margin is layout."""
    header, _, body = token.own.partition(b"\n")
    indicators = header.partition(b"#")[0].strip()
    if re.search(rb"\d", indicators):
        line = token.line_before(token.start)
        margin = len(line) - len(line.lstrip(b" -?:"))
    else:
        first = re.search(rb"(?m)^( *)[^ \n]", body)
        margin = len(first[1]) if first else len(body)
    if re.search(rb"(?m)^ {0,%d}[^ \n]" % max(margin - 1, 0), body):
        return token.own  # A line left of the margin: the grammar lets it pass, and YAML does not.
    body = _dedent(body, margin)
    body = body.removesuffix(b"\n") if b"+" in indicators else body.rstrip(b"\n")
    if indicators.startswith(b">") and not re.search(rb"\d", indicators):
        body = re.sub(rb"(?m)^(\S.*)\n(?=\S)", rb"\1 ", body)
    return b" ".join(header.split()) + b"\n" + body


def _shifted(token: Excerpt) -> bytes:
    """Code in another language: it may shift sideways as a whole."""
    lines = token.own.strip(b"\n").rstrip(BLANK).split(b"\n")
    margin = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    return b"\n".join(line[margin:].rstrip() for line in lines if line.strip())


def _hanging(token: Excerpt) -> bytes:
    """A verbatim block whose later lines hang from the column where it starts."""
    first, newline, rest = token.own.rstrip(b"\n ").partition(b"\n")
    return first + newline + _dedent(rest, len(token.line_before(token.start)))


def _fenced(token: Excerpt) -> bytes:
    """The lines between two fences, measured from the column of the opening one."""
    prefix = token.line_before(token.start)
    lines = (b" " * len(prefix) + token.own).rstrip(b" ")
    return _dedent(lines, fence_margin(token.text, token.start - len(prefix)))


def fence_margin(text: bytes, line_start: int) -> int:
    """The column of the fence on the line above."""
    end = max(line_start - 1, 0)
    fence = re.search(rb"```|~~~", text[text.rfind(b"\n", 0, end) + 1 : end])
    return fence.start() if fence else 0


def _margined(token: Excerpt) -> bytes:
    """Text in a block string, from each line of which the closing line's indentation is removed."""
    whole = token.text[slice(*token.parent)]
    last_line = whole.rpartition(b"\n")[2]
    margin = last_line[: len(last_line) - len(last_line.lstrip(b" \t"))]
    if not _BLOCK_OPENING.match(whole) or re.search(rb"\n(?!%s|\n)" % margin, whole):
        return token.own
    return token.own.replace(b"\n" + margin, b"\n")


def _continued(token: Excerpt) -> bytes:
    """In a `\"""` string, a backslash at a line's end takes all the whitespace around the break."""
    if not token.text.startswith(b'"""', token.parent[0]):
        return token.own
    return _ESCAPE_OR_CONTINUATION.sub(lambda found: found[1] or b"\\\n", token.own)


def _dedent(lines: bytes, margin: int) -> bytes:
    return re.sub(rb"(?m)^ {1,%d}" % margin, b"", lines) if margin else lines


def _prose(token: Excerpt) -> bytes:
    """A paragraph: spacing is layout, but for a hard break and the inside of a code span."""

    def collapse(match: re.Match[bytes]) -> bytes:
        found = match[0]
        if not found.isspace():
            return INDENT.sub(b"\n", found).replace(b"\n", b" ")
        escaped = match.string[match.start() - 1 : match.start()] == b"\\"
        return b"\n" if b"  \n" in found or (escaped and found.startswith(b"\n")) else b" "

    text = token.own.strip(BLANK)
    if not any(special in text for special in (b"`", b"\\", b"  \n", b"\r", b"\v", b"\f")):
        return b" ".join(text.split())
    return _CODE_SPAN_OR_SPACES.sub(collapse, text)


def _markup(token: Excerpt) -> bytes:
    """Text between tags where a line break at either edge is dropped, as in JSX."""

    def fold(match: re.Match[bytes]) -> bytes:
        return b"" if match.start() == 0 or match.end() == len(match.string) else b" "

    return _LINE_BREAK.sub(fold, token.own)


def _flow(token: Excerpt) -> bytes:
    """Text between tags where any whitespace is one space, unless a neighbour absorbs it."""
    text, start, end, _, absorbs = token
    flowed = _SPACES.sub(b" ", token.own)
    if absorbs is None:
        return flowed
    while start > 0 and text[start - 1] in BLANK:
        start -= 1
    while end < len(text) and text[end] in BLANK:
        end += 1
    after_tag = text[start - 1 : start] == b">"
    if start == 0 or (after_tag and absorbs.match(text, max(text.rfind(b"<", 0, start), 0))):
        flowed = flowed.lstrip(b" ")
    if end == len(text) or absorbs.match(text, end):
        flowed = flowed.rstrip(b" ")
    return flowed


def _collapsed(token: Excerpt) -> bytes:
    """Text between tags where any whitespace is one space. Blank text is left to the rules."""
    return _SPACES.sub(b" ", token.own) if token.own.strip(BLANK) else b""


def _space(token: Excerpt) -> bytes:
    """Whitespace of which only the presence, and whether it ends the line, counts."""
    return b"\n" if b"\n" in token.own else b" "


def _separator(token: Excerpt) -> bytes:
    """Whitespace of which only the presence counts."""
    return b" "


STYLES: Final[dict[str, Callable[[Excerpt], bytes]]] = {
    "code": _verbatim,
    "trimmed": _trimmed,
    "verbatim": _verbatim,
    "comment": _comment,
    "unindented": _unindented,
    "folded": _folded,
    "block": _block,
    "shifted": _shifted,
    "hanging": _hanging,
    "fenced": _fenced,
    "margined": _margined,
    "continued": _continued,
    "prose": _prose,
    "markup": _markup,
    "flow": _flow,
    "collapsed": _collapsed,
    "space": _space,
    "separator": _separator,
}

#: Tokens of these styles are code; the rest are text, which never equals code.
CODE_STYLES: Final = frozenset({"code", "trimmed"})
#: Equal bytes may differ in these styles, which look at the text around the token.
CONTEXTUAL_STYLES: Final = frozenset(
    {"block", "hanging", "fenced", "margined", "continued", "flow"}
)
#: Running text, which is compared word by word however short it is.
PROSE_STYLES: Final = frozenset({"prose", "markup", "flow", "collapsed"})
#: Text between tags, in which any run of whitespace reads as one space.
FLOWING_STYLES: Final = frozenset({"flow", "collapsed"})
#: A token of these styles may be all layout, and is then left out of the tree.
VANISHING_STYLES: Final = frozenset({"trimmed", "shifted", *PROSE_STYLES})


def is_blank(text: bytes, start: int, end: int) -> bool:
    """True if only layout lies in a range."""
    return start >= end or BLANK_RUN.fullmatch(text, start, end) is not None


def has_same_characters(old: bytes, new: bytes) -> bool:
    """True if two texts differ in nothing but whitespace."""
    first = int(Prefix.similarity(old, new))
    # Most edits show themselves at once, and the rest of the file need not be read.
    ahead = (text[first : first + 200].translate(None, BLANK) for text in (old, new))
    if any(one != other for one, other in zip(*ahead, strict=False)):
        return False
    return old[first:].translate(None, BLANK) == new[first:].translate(None, BLANK)


def without_layout(text: bytes) -> bytes:
    """A text without its whitespace, or the backslashes that may be line continuations."""
    return text.translate(None, BLANK + b"\\")


def margin_of(line: str) -> str:
    """The spaces and tabs that a line starts with."""
    return line[: len(line) - len(line.lstrip(" \t"))]
