"""Which edits touch only a comment's prose, and which of those keep even its words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Final

from hostlib.diff.align.alignment import OUTSIDE_MOVES, Alignment, EditSlot
from hostlib.diff.edit import Label, Range
from hostlib.diff.verdict.directives import comment_body, comment_opener
from hostlib.diff.verdict.doubts import displaced_directive, objection_to, unsafe_place
from hostlib.diff.verdict.gap import Gap
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.diff.verdict.walk import GapPair
from hostlib.syntax.node import Node
from hostlib.syntax.parsing import Deadline
from hostlib.syntax.spacing import BLANK, BLANK_RUN, without_layout

_PROSE: Final = Label("comments")
_REWRAPPED: Final = Label("style", "Comments rewrapped")
_RESPACED: Final = Label("style", "Spacing in comments")


class _GapFinder:
    """Finds the gap around a range. It keeps the last, since one comment may hold many edits."""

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
    """Labels edits to comments: as style if the words are the same, and else as prose.

    An edit that changes more than prose, such as a directive, has the label None.
    """

    def __init__(
        self, sides: Sequence[Surroundings], alignment: Alignment, deadline: Deadline
    ) -> None:
        self._sides, self._alignment, self._deadline = sides, alignment, deadline
        self._gaps = [_GapFinder(side) for side in sides]
        self._label_of_gaps, self._is_prose = cache(_label_of_gaps), cache(self._holds_only_prose)

    def labels(self, wanted: set[int]) -> Iterator[tuple[int, Label]]:
        """Yield the index and the label of each wanted edit that changes only prose."""
        of_slots = self._slot_labels(wanted)
        labels = {index: self._label_of_edit(index, of_slots[index]) for index in sorted(wanted)}
        for index, label in labels.items():
            # An edit in a moved comment is a part of it.
            if (owner := self._alignment.owners[index]) in wanted:
                label = None if labels[owner] is None else _PROSE
            if label is not None:
                yield index, label

    def _slot_labels(self, wanted: set[int]) -> dict[int, list[Label | None]]:
        """By edit, label each of its slots in which only comments changed, as `decide` would."""
        labels = defaultdict(list)
        for owner in (OUTSIDE_MOVES, *self._alignment.moves):
            for slot in self._deadline.checking(self._alignment.slots(owner)):
                if owner not in wanted and wanted.issuperset(slot.edits):
                    label = self._label_of_slot(slot)
                    for index in slot.edits:
                        labels[index].append(label)
        return labels

    def _label_of_slot(self, slot: EditSlot) -> Label | None:
        gaps = list(map(_GapFinder.around, self._gaps, slot.ranges))
        # A backslash that is code, as in PHP's `\count`, ends a gap but not a slot. A comment
        # after it would go unjudged.
        rests = (
            gap.side.text[gap.end : end] for gap, (_, end) in zip(gaps, slot.ranges, strict=True)
        )
        return None if any(map(without_layout, rests)) else self._label_of_gaps(*gaps)

    def _label_of_edit(self, index: int, of_slots: list[Label | None]) -> Label | None:
        edit = self._alignment.edits[index]
        if None in of_slots:
            return None
        if len(of_slots) == (2 if edit.kind == "move" else 1):
            return of_slots[0] if of_slots[0] == of_slots[-1] else _PROSE
        places = ((side, place) for side, place in enumerate(edit.ranges) if place)
        are_prose = (self._is_prose(side, self._gaps[side].around(place)) for side, place in places)
        return _PROSE if all(are_prose) else None

    def _holds_only_prose(self, side: int, gap: Gap) -> bool:
        """Judge a gap alone, for comments that came or went with code and have no counterpart."""
        if not gap.comments or gap.side.tree.has_failed(gap.start, gap.end):
            return False
        nothing = Gap(self._sides[1 - side], gap.start, gap.start, [])
        return not (displaced_directive(nothing, gap) or unsafe_place("comment", gap))


def _label_of_gaps(old: Gap, new: Gap) -> Label | None:
    if objection_to(GapPair(old, new)):
        return None
    before, after = (
        [line.split() for comment in gap.comments for line in comment_body(comment).split(b"\n")]
        for gap in (old, new)
    )
    words = [[word for line in lines for word in line] for lines in (before, after)]
    openers = [set(map(comment_opener, gap.comments)) for gap in (old, new)]
    if words[0] != words[1] or openers[0] != openers[1]:
        return _PROSE
    return _RESPACED if before == after else _REWRAPPED
