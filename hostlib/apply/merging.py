"""Which segments the result has, and in what order."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from itertools import groupby
from typing import Final, Literal

from hostlib.apply.outline import LineOutline
from hostlib.diff.align.alignment import OUTSIDE_MOVES, Alignment
from hostlib.diff.align.segments import Segment
from hostlib.diff.verdict.decision import is_comment_edit
from hostlib.errors import HostlibError
from hostlib.records import NamedTuple
from hostlib.syntax.source import Range, Source
from hostlib.syntax.spacing import BLANK_RUN

OLD: Final = 0
NEW: Final = 1


class Portion(NamedTuple):
    """A segment of the result. A move is an empty "open", its own portions, and a "close"."""

    segment: Segment
    #: The side that its text comes from.
    side: int
    role: Literal["text", "open", "close"] = "text"

    def range_on(self, side: int) -> Range:
        start, end = self.segment.ranges[side]
        return {"text": (start, end), "open": (start, start), "close": (end, end)}[self.role]

    @property
    def sides(self) -> list[int]:
        """The sides that have text in this segment."""
        return [side for side in (OLD, NEW) if self.segment.has(side)]


class _LinePosition(IntEnum):
    ENDS_LINE_ABOVE = 0
    OWN_LINE = 1
    STARTS_LINE_BELOW = 2


class _MergeOrder(NamedTuple):
    """Where a portion belongs among those of the other side. The lowest goes first."""

    position: _LinePosition
    #: How much less indented it is than the code below. A deeper line belongs to the code above, so
    #: it goes first. A shallower line holds the code below, so it goes last.
    outdent: int = 0
    is_last: bool = False


class SegmentMerger:
    def __init__(self, alignment: Alignment, outlines: Sequence[LineOutline]) -> None:
        self._alignment, self._outlines = alignment, outlines

    def portions(self, undone: Collection[int]) -> list[Portion]:
        """Return the portions of the text with some edits undone, or with none the after side."""
        undone = frozenset(undone)
        before, after = self._alignment.extents()
        whole = Segment("move", before, after)
        result, placed = [Portion(whole, NEW, "open")], 0
        # A stack, and not recursion: moves can be nested as deep as code is.
        waiting = [iter([Portion(whole, NEW, "close")]), self._portions_of(OUTSIDE_MOVES, undone)]
        while waiting:
            if (portion := next(waiting[-1], None)) is None:
                waiting.pop()
                continue
            result.append(portion)
            if portion.role == "open":
                assert portion.segment.edit is not None
                inside = self._portions_of(portion.segment.edit, undone)
                waiting += [iter([portion._replace(role="close")]), inside]
                placed += 1
        if placed < len(self._alignment.moves):
            raise HostlibError("conflict", "two moves hold each other")
        return result

    def _portions_of(self, owner: int, undone: Collection[int]) -> Iterator[Portion]:
        segments = self._alignment.segments(owner)
        starts = [start for start, _ in self._alignment.extents(owner)]
        for is_on_both, run in groupby(
            (s for s in segments if s.kind != "blank"), _is_on_both_sides
        ):
            own = list(run)
            portions = [_portion(each, OLD if each.edit in undone else NEW) for each in own]
            if is_on_both:
                yield from portions
                starts = [end for _, end in own[-1].ranges]
            else:
                olds, news = (
                    [each for each in portions if each.side == side and each.segment.has(side)]
                    for side in (OLD, NEW)
                )
                yield from (
                    self._interleaved(olds, news, starts, own) if olds and news else olds + news
                )

    def _interleaved(
        self, olds: list[Portion], news: list[Portion], starts: list[int], run: list[Segment]
    ) -> Iterator[Portion]:
        """Interleave restored and new portions that lie between the same two shared segments."""
        queues = []
        for side, own in enumerate((olds, news)):
            end = max(segment.ranges[side][1] for segment in run)
            queues.append(deque(self._by_line(own, (starts[side], end))))
        while all(queues):
            yield from min(queues, key=lambda queue: queue[0][0]).popleft()[1]
        for queue in queues:
            yield from (portion for _, portions in queue for portion in portions)

    def _by_line(
        self, portions: list[Portion], between: Range
    ) -> Iterator[tuple[_MergeOrder, list[Portion]]]:
        """Group one side's portions by line, so that a line stays whole, and rank each group."""
        side = portions[0].side
        source, outline = self._alignment.sources[side], self._outlines[side]
        lines: list[list[Portion]] = []
        last_row = -1
        for portion in portions:
            rows = source.rows_in(portion.segment.ranges[side])
            if rows.start > last_row or self._is_comment(portion):
                lines.append([])
            lines[-1].append(portion)
            last_row = rows.stop - 1
        above = source.row_at(between[0] - 1)
        below = source.row_at(_next_visible(source, between[1]))
        for line in lines:
            start, end = line[0].segment.ranges[side][0], line[-1].segment.ranges[side][1]
            rows = source.rows_in((start, end))
            if rows.start == above:
                is_last = len(rows) > 1 or self._is_comment(line[0])
                yield _MergeOrder(_LinePosition.ENDS_LINE_ABOVE, is_last=is_last), line
            elif rows.start == below:
                yield _MergeOrder(_LinePosition.STARTS_LINE_BELOW), line
            else:
                outdent = outline.depth(below) - outline.depth(rows.start)
                is_closer = source.text.startswith((b")", b"]", b"}"), start)
                is_last = below in rows or not is_closer
                yield _MergeOrder(_LinePosition.OWN_LINE, outdent, is_last), line

    def _is_comment(self, portion: Portion) -> bool:
        index = portion.segment.edit
        return index is not None and is_comment_edit(self._alignment.edits[index])


def _is_on_both_sides(segment: Segment) -> bool:
    return segment.has(OLD) and segment.has(NEW)


def _portion(segment: Segment, side: int) -> Portion:
    return Portion(segment, side, "open" if segment.kind == "move" else "text")


def _next_visible(source: Source, offset: int) -> int:
    blanks = BLANK_RUN.match(source.text, offset)
    return blanks.end() if blanks else offset
