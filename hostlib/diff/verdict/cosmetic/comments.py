"""Which edits touch only a comment's prose, and which of those keep even its words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Final

from hostlib.diff.align.alignment import OUTSIDE_MOVES, Alignment, Slot
from hostlib.diff.edit import Range
from hostlib.diff.verdict.directives import comment_body, comment_opener
from hostlib.diff.verdict.doubts import displaced_directive, objection_to, unsafe_place
from hostlib.diff.verdict.gap import Gap
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.diff.verdict.walk import GapPair
from hostlib.syntax.node import Node
from hostlib.syntax.parsing import Deadline
from hostlib.syntax.spacing import BLANK, BLANK_RUN, without_layout

REWRAPPED: Final = "Comments rewrapped"
RESPACED: Final = "Spacing in comments"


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
        side, end, comments = self._side, start, list[Node]()
        while True:
            end = blanks.end() if (blanks := BLANK_RUN.match(side.text, end)) else end
            if not (comment := end < len(side.text) and side.comment_at(end)):
                return Gap(side, start, end, comments)
            comments.append(comment)
            end = comment.end


class ProseFinder:
    """Judges edits to comments.

    Its methods answer None if more than prose changed, a style's name if only the wrapping or the
    spacing did, and "" for other prose.
    """

    def __init__(
        self, sides: Sequence[Surroundings], alignment: Alignment, deadline: Deadline
    ) -> None:
        self._sides, self._alignment, self._deadline = sides, alignment, deadline
        self._gaps = [_Gaps(side) for side in sides]
        self._of_pair, self._is_plain = cache(_answer_for), cache(self._holds_only_prose)

    def rules(self, wanted: set[int]) -> Iterator[tuple[int, str]]:
        """Those of some edits to comments that change only prose."""
        paired = self._paired(wanted)
        answers = {index: self._answer(index, paired[index]) for index in sorted(wanted)}
        for index, answer in answers.items():
            # An edit in a moved comment is a part of it.
            if (owner := self._alignment.owners[index]) in wanted:
                answer = None if answers[owner] is None else ""
            if answer is not None:
                yield index, answer

    def _paired(self, wanted: set[int]) -> dict[int, list[str | None]]:
        """With no code edited beside them, two gaps are judged just as the verdict does it."""
        answers = defaultdict(list)
        for owner in (OUTSIDE_MOVES, *self._alignment.moves):
            for slot in self._deadline.checking(self._alignment.slots(owner)):
                if owner not in wanted and wanted.issuperset(slot.edits):
                    answer = self._of_slot(slot)
                    for index in slot.edits:
                        answers[index].append(answer)
        return answers

    def _of_slot(self, slot: Slot) -> str | None:
        gaps = list(map(_Gaps.around, self._gaps, slot.ranges))
        # A backslash that is code, as in PHP's `\count`, ends a gap but not a slot. A comment
        # after it would go unjudged.
        rests = (
            gap.side.text[gap.end : end] for gap, (_, end) in zip(gaps, slot.ranges, strict=True)
        )
        return None if any(map(without_layout, rests)) else self._of_pair(*gaps)

    def _answer(self, index: int, paired: list[str | None]) -> str | None:
        edit = self._alignment.edits[index]
        if None in paired:
            return None
        if len(paired) == (2 if edit.kind == "move" else 1):
            return paired[0] if paired[0] == paired[-1] else ""
        places = ((side, place) for side, place in enumerate(edit.ranges) if place)
        are_plain = (self._is_plain(side, self._gaps[side].around(place)) for side, place in places)
        return "" if all(are_plain) else None

    def _holds_only_prose(self, side: int, gap: Gap) -> bool:
        """For comments that came or went with code, and so have no counterpart."""
        if not gap.comments or gap.side.tree.has_failed(gap.start, gap.end):
            return False
        nothing = Gap(self._sides[1 - side], gap.start, gap.start, [])
        return not (displaced_directive(nothing, gap) or unsafe_place("comment", gap))


def _answer_for(old: Gap, new: Gap) -> str | None:
    if objection_to(GapPair(old, new)):
        return None
    before, after = (
        [line.split() for comment in gap.comments for line in comment_body(comment).split(b"\n")]
        for gap in (old, new)
    )
    words = [[word for line in lines for word in line] for lines in (before, after)]
    openers = [set(map(comment_opener, gap.comments)) for gap in (old, new)]
    if words[0] != words[1] or openers[0] != openers[1]:
        return ""
    return RESPACED if before == after else REWRAPPED
