"""Naming the ways in which a gap changed, in the words that a profile's rules use."""

import re
from functools import lru_cache
from typing import Final

from hostlib.diff.verdict.gap import Gap
from hostlib.lazy import regex
from hostlib.records import NamedTuple

# A quote counts as a letter: `r "a"` and `r"a"` are not the same.
_LETTER: Final = regex(rb"""[\w$"'`\x80-\xff]{2}""")
_OPERATOR: Final = regex(rb"[-!#$%&*+./:<=>?@\\^|~]{2}")
# A number can absorb what follows or precedes it when a space closes: `1 .a`, `0xe + 1`, `. 5`.
_OPEN_NUMBER: Final = regex(rb"(?<![\w.$])\d[\w.]*\Z")
_NUMBER_GOES_ON: Final = regex(rb"\w\.|[eEpP][-+]")
_FRACTION: Final = regex(rb"\.\d")
# The shapes of gaps up to this size are cached. A reformat repeats a few shapes many times.
_MAX_CACHED_BYTES: Final = 200
_TRAILING: Final = regex(rb"(?<![ \t])[ \t]+(?=\n)")
_BLANK_LINE: Final = regex(rb"\n(?=[ \t\f]*\n)")


class _GapShape(NamedTuple):
    """The properties of one gap. Most are named for the change that a difference in them is."""

    #: The characters that touch, each pair with whether a lexer might read it as one token.
    touching: frozenset[tuple[bytes, bool]]
    #: "line" for a line break, or "comment" if there is one only inside a comment.
    line_break: str
    #: The number of blank lines before each comment, and after the last.
    blank_lines: tuple[int, ...]
    margin: bytes | None
    trailing: tuple[bytes, ...]
    continuation: int
    form_feed: bytes
    lone_cr: bytes
    comment: tuple[bytes, ...]


def changes_between(before: Gap, after: Gap) -> frozenset[str]:
    old, new = _shape(before), _shape(after)
    changes = {
        name
        for name in ("trailing", "continuation", "form_feed", "lone_cr", "comment")
        if getattr(old, name) != getattr(new, name)
    }
    changes.update("glue" if may_fuse else "space" for _, may_fuse in old.touching ^ new.touching)
    # Some compilers end a line at a lone CR and some do not, so both readings must be safe.
    if old.line_break != new.line_break or ("lone_cr" in changes and old.line_break != "line"):
        changes.add("break")
    elif old.margin != new.margin and None not in (old.margin, new.margin):
        changes.add("margin")
    blank_lines = [shape.blank_lines for shape in (old, new)]
    if len(old.comment) != len(new.comment):  # A comment that comes or goes adds no blank line.
        blank_lines = [tuple(filter(None, counts)) for counts in blank_lines]
    if blank_lines[0] != blank_lines[1]:
        changes.add("blank_lines")
    changes = changes or {"width"}
    if before.text.count(b"\n") != after.text.count(b"\n"):
        changes.add("line_count")
    return frozenset(changes)


def has_line_break(gap: Gap) -> bool:
    return b"\n" in gap.text.replace(b"\\\n", b"")


def _shape(gap: Gap) -> _GapShape:
    text = gap.side.text
    edges = [gap.start, *(at for each in gap.comments for at in each.visible_range()), gap.end]
    ranges = list(zip(edges[::2], edges[1::2], strict=True))
    touching = frozenset(
        _touch(gap, start, end)
        for start, end in ranges
        if start > 0 and end < len(text) and not text[start:end].replace(b"\\\n", b"")
    )
    # A file starts as a line does.
    opening = b"" if gap.start else b"\n"
    blanks = opening + b"#".join([text[start:end] for start, end in ranges])
    comments = tuple([comment.key for comment in gap.comments])
    measure = _measured if len(gap.text) <= _MAX_CACHED_BYTES else _measured.__wrapped__
    return measure(touching, opening + gap.text, blanks, comments)


@lru_cache(maxsize=1024)
def _measured(
    touching: frozenset[tuple[bytes, bool]],
    whole: bytes,
    blanks: bytes,
    comments: tuple[bytes, ...],
) -> _GapShape:
    """Make a gap's shape. `blanks` is the `whole` gap with a `#` in the place of each comment."""
    continuations, blanks = blanks.count(b"\\\n"), blanks.replace(b"\\\n", b"")
    if b"\n" in blanks:
        line_break = "line"
    else:
        line_break = "comment" if b"\n" in whole.replace(b"\\\n", b"") else ""
    return _GapShape(
        touching=touching,
        line_break=line_break,
        blank_lines=tuple(len(_BLANK_LINE.findall(piece)) for piece in blanks.split(b"#")),
        margin=whole.rpartition(b"\n")[2] if b"\n" in whole else None,
        trailing=tuple(_TRAILING.findall(blanks)),
        continuation=continuations,
        form_feed=blanks if b"\f" in blanks else b"",
        lone_cr=blanks if b"\r" in blanks else b"",
        comment=comments,
    )


def _touch(gap: Gap, start: int, end: int) -> tuple[bytes, bool]:
    """Return the two characters around a range, and whether they might be read as one token."""
    text, fused = gap.side.text, gap.side.profile.fused
    pair = text[start - 1 : start] + text[end : end + 1]
    if _OPERATOR.match(pair):
        return pair, fused is None or pair in fused
    if _NUMBER_GOES_ON.match(pair):
        return pair, _OPEN_NUMBER.search(text, max(start - 40, 0), start) is not None
    # Some languages have operators outside ASCII.
    if not pair.isascii() and _OPERATOR.match(re.sub(rb"[\x80-\xff]", b"+", pair)):
        return pair, True
    return pair, bool(_LETTER.match(pair) or _FRACTION.match(pair))
