"""Which edits touch only a comment's prose, and which of those keep even its words."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Final

from hostlib.diff.edits.edit import Edit, Range
from hostlib.diff.verdict.directives import _body, _opener, directives_in
from hostlib.diff.verdict.doubts import _HEAD_BYTES, objection_to, unsafe_place
from hostlib.diff.verdict.gap import Gap
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.diff.verdict.walk import GapPair
from hostlib.review.cosmetic.slots import Alignment
from hostlib.syntax.languages import common_rules
from hostlib.syntax.spacing import BLANK, BLANK_RUN

REWRAPPED: Final = "Comments rewrapped"
RESPACED: Final = "Spacing in comments"


def is_comment_edit(edit: Edit) -> bool:
    # A half-typed line is compared word by word, as a comment is, and has no parent.
    return bool(edit.nodes) and all(node.is_comment and node.parent for node in edit.nodes)


class _Gaps:
    """Finds the blanks and comments around a place. Many edits may lie in one long comment."""

    def __init__(self, side: Surroundings) -> None:
        self._side = side
        self._last: Gap | None = None

    def around(self, place: Range) -> Gap:
        if not ((last := self._last) and last.start <= place[0] and place[1] <= last.end):
            self._last = last = self._from(self._start(place[0]))
        return last

    def _start(self, offset: int) -> int:
        side, text = self._side, self._side.text
        while offset:
            if text[offset - 1] in BLANK or text.startswith(b"\\\n", offset - 1):
                offset -= 1
            elif comment := side.comment_at(offset - 1):
                offset = comment.start
            else:
                break
        return offset

    def _from(self, start: int) -> Gap:
        side, end, comments = self._side, start, []
        while True:
            end = blanks.end() if (blanks := BLANK_RUN.match(side.text, end)) else end
            if not (comment := end < len(side.text) and side.comment_at(end)):
                return Gap(side, start, end, comments)
            comments.append(comment)
            end = comment.end


def prose_edits(
    sides: Sequence[Surroundings], alignment: Alignment, wanted: set[int]
) -> Iterator[tuple[int, str]]:
    """Those of some edits to comments that change only prose, each with a style's name or ""."""
    edits, gaps = alignment.edits, [_Gaps(side) for side in sides]
    judge, is_prose = cache(_judged), cache(_is_prose)
    answers: dict[int, list[str | None]] = {}
    # With no code edited beside them, two gaps can be judged just as the verdict does.
    for owner, slots in alignment.slots.items():
        for slot in slots if owner not in wanted else ():
            if wanted.issuperset(slot.edits):
                answer = judge(*map(_Gaps.around, gaps, slot.ranges))
                for index in slot.edits:
                    answers.setdefault(index, []).append(answer)
    for index in sorted(wanted):
        edit, owner = edits[index], alignment.owners[index]
        found = answers.get(index, [])
        if owner in wanted:
            found = [None if None in answers.get(owner, [None]) else ""]
        elif len(found) < 1 + (edit.kind == "move"):
            own = [
                each.around(place) for each, place in zip(gaps, edit.ranges, strict=True) if place
            ]
            found = answers[index] = [*found, "" if all(map(is_prose, own)) else None]
        if None not in found:
            yield index, found[0] or "" if len(set(found)) == 1 else ""


def _judged(old: Gap, new: Gap) -> str | None:
    """None if they differ in more than prose; else a style's name, or "" if the words differ."""
    if objection_to(GapPair(old, new)):
        return None
    before, after = (
        [line.split() for comment in gap.comments for line in _body(comment).split(b"\n")]
        for gap in (old, new)
    )
    words = [[word for line in lines for word in line] for lines in (before, after)]
    openers = [set(map(_opener, gap.comments)) for gap in (old, new)]
    if words[0] != words[1] or openers[0] != openers[1]:
        return ""
    return RESPACED if before == after else REWRAPPED


def _is_prose(gap: Gap) -> bool:
    """For comments that came or went with code, and so have no counterpart."""
    if not gap.comments or gap.side.tree.has_failed(gap.start, gap.end):
        return False
    return not (directives_in(gap) or unsafe_place("comment", gap) or _is_in_head(gap))


def _is_in_head(gap: Gap) -> bool:
    heads = common_rules().comments.head | gap.side.profile.comments.head
    found = (pattern.match(gap.side.text, 0, _HEAD_BYTES) for pattern in heads.values())
    return any(match and gap.start <= match.end() for match in found)
