"""The parts of comments that are not prose: what a compiler, a checker or a template reads."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Final

from hostlib.diff.verdict.gap import Gap
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.syntax.languages import common_rules
from hostlib.syntax.node import Node
from hostlib.syntax.spacing import INDENT

#: Comments in a gap longer than this are not searched, and so a change to them is not approved. A
#: regular expression cannot be stopped at the deadline.
MAX_PROSE_BYTES: Final = 64 << 10

_OPENER: Final = regex(rb"\W{0,3}")
# Formatters align the parts of a tag such as `@param int $id`. Its spacing is ignored, unless it
# holds a string.
_PLAIN_TAG: Final = regex(rb"""@[^"'\n]*""")
_FLUSH_WORD: Final = regex(rb"\n\w")
_BLANK_LINE: Final = regex(rb"\n[ \t]*\n")


class Directive(NamedTuple):
    #: The name of the pattern that found it, which goes into the `reason`.
    what: str
    text: bytes
    #: What stands before it in its line: a tool reads `// @ts-ignore`, but not `// see @ts-ignore`.
    lead: bytes
    #: How its comment opens: `/**` is read where `/*` is not.
    opener: bytes
    #: Where its comment stands among the code around it. See `_places`.
    place: str
    #: How many of its lines have blanks around them. Many tools match a whole line.
    padded_lines: int = 0


def directives_in(gap: Gap) -> list[Directive]:
    """Return the directives in a gap's comments. If two gaps have the same, only prose differs."""
    if not gap.comments:
        return []
    if len(gap.text) > MAX_PROSE_BYTES:
        return [Directive("a comment too long to be prose", gap.text.strip(), b"", b"", "")]
    if not (found := list(_matches(gap.side, gap.comments))):
        return []
    places, padded = _places(gap), _padded(gap)
    return [
        Directive(
            what,
            text,
            lead,
            comment_opener(gap.comments[index]),
            places[index],
            padded[index : index + text.count(b"\n") + 1].count(True),
        )
        for what, text, lead, index in found
    ]


def binds_line(side: Surroundings, offset: int) -> bool:
    """True if a directive ends the line at an offset, or has the line above to itself."""
    text, start = side.text, side.line_start(offset)
    for at in (offset, start - 1) if start else (offset,):
        first, last = side.line_start(at), side.line_end(at)
        while last > first and text[last - 1] in b" \t":
            last -= 1
        comment = side.comment_at(last - 1) if last > first else None
        if comment is None or comment.spans_lines or _is_documentation(comment):
            continue
        if comment.end - comment.start > MAX_PROSE_BYTES:
            return True
        is_placed = at == offset or not text[first : comment.start].strip()
        if (
            is_placed
            and common_rules().binds_code.search(comment.text)
            and any(_matches(side, [comment]))
        ):
            return True
    return False


def _matches(side: Surroundings, comments: list[Node]) -> Iterator[tuple[str, bytes, bytes, int]]:
    """Yield the pattern's name, the text, the lead and the comment's index for each directive."""
    common, own = common_rules().comments, side.profile.comments
    starts = [comment.start for comment in comments]
    for what, pattern in (common.markup | own.markup).items():
        for match in pattern.finditer(side.text, starts[0], comments[-1].end):
            found = INDENT.sub(b"\n", match[0].rstrip(b" \t\n"))
            yield what, found, b"", bisect_right(starts, match.start()) - 1
    bodies = [comment_body(comment) for comment in comments]
    for index, (comment, following) in enumerate(pairwise(comments)):
        # The patterns must see a blank line, which ends a script's metadata or an example's output.
        if _BLANK_LINE.search(side.text, comment.visible_range()[1], following.start):
            bodies[index] += b"\n"
    words = masked = b"\n".join(bodies)
    for pattern in (common.prose | own.prose).values():
        masked = pattern.sub(lambda match: re.sub(rb"\S", b"_", match[0]), masked)
    starts = list(accumulate((len(body) + 1 for body in bodies), initial=0))
    for what, pattern in (common.words | own.words).items():
        for match in pattern.finditer(masked):
            found = words[slice(*match.span())]
            if _PLAIN_TAG.fullmatch(found):
                found = b" ".join(found.split())
            yield what, found, _lead(words, match.start()), bisect_right(starts, match.start()) - 1


def _lead(words: bytes, offset: int) -> bytes:
    """Classify what precedes a directive in its line.

    The answer is empty at the line's start, a comment's sign in `# why # noqa`, and else `text`.
    """
    while offset and words[offset - 1] in b" \t":
        offset -= 1
    last = words[offset - 1 : offset].strip()
    return last if last in (b"", b"#", b"/", b"*") else b"text"


def comment_body(comment: Node) -> bytes:
    """A comment's lines without their markers. A line that has none starts with one space."""
    common = common_rules()
    lines = (
        line.strip(b" \t") for line in common.closer.sub(b"", comment.text.rstrip()).split(b"\n")
    )
    return b"\n".join(
        (line[marker.end() :] if (marker := common.marker.match(line)) else b" " + line).rstrip()
        for line in lines
    )


def comment_opener(comment: Node) -> bytes:
    found = _OPENER.match(comment.text)
    return found[0].split()[0] if found and found[0].strip() else b""


def _is_documentation(comment: Node) -> bool:
    return common_rules().documentation.match(comment.text) is not None


def _places(gap: Gap) -> list[str]:
    """Name each comment's position relative to the code, since a directive depends on it.

    A comment "trails" code on its line, or is "next" to the code below, or "above" it with other
    comments between, or "apart" from it by a blank line. It "stands alone" if it binds no code. A
    doc comment "documents" the code, unless it is "superseded" by a later `/**` comment.
    """
    text, places = gap.side.text, []
    end, is_parted, is_superseded = gap.end, False, False
    for comment in reversed(gap.comments):
        is_parted |= _BLANK_LINE.search(text, comment.visible_range()[1], end) is not None
        if _is_documentation(comment):
            places.append("superseded" if is_superseded else "documents")
            is_superseded |= comment.text.startswith(b"/*")
        elif gap.start and text.find(b"\n", gap.start, comment.start) < 0:
            places.append("trails")
        elif not common_rules().binds_code.search(comment.text):
            places.append("stands alone")
        else:
            places.append("apart" if is_parted else "next" if end == gap.end else "above")
        end = comment.start
    return places[::-1]


def _padded(gap: Gap) -> list[bool]:
    """Say of each comment whether it has a line to itself, with blanks before or after it.

    The list is empty below the top level. A formatter indents comments there with their code, so no
    tool can need them at the left edge.
    """
    side = gap.side
    if gap.holder.parent and not _FLUSH_WORD.match(side.text, gap.end - 1):
        return []
    padded = []
    for comment in gap.comments:
        start, end = comment.visible_range()
        margin = side.text[max(side.line_start(start), gap.start - 1) : start]
        has_blanks = bool(margin) or side.text[end : end + 1] in (b" ", b"\t")
        padded.append(has_blanks and not margin.strip() and not _is_documentation(comment))
    return padded
