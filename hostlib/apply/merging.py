"""Which segments the result has, and in what order."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Final, Literal

from hostlib.apply.outline import Outline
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
    """A segment of the result. A move is an empty portion at each end, around its own."""

    segment: Segment
    #: The side that its text comes from.
    side: int
    role: Literal["text", "open", "close"] = "text"

    def range_on(self, side: int) -> Range:
        start, end = self.segment.ranges[side]
        return {"text": (start, end), "open": (start, start), "close": (end, end)}[self.role]

    @property
    def sides(self) -> list[int]:
        """The sides that have it at this place."""
        return [side for side in (OLD, NEW) if self.segment.has(side)]


class _Rank(NamedTuple):
    """Where a portion belongs among those of the other side. The lowest goes first."""

    #: It ends the line above, is a line of its own, or starts the line below.
    part: Literal[0, 1, 2]
    #: What is deeper belongs to the code above, and what is less deep holds the code below.
    lift: int = 0
    is_last: bool = False


class Merger:
    def __init__(self, alignment: Alignment, outlines: Sequence[Outline]) -> None:
        self._alignment, self._outlines = alignment, outlines

    def portions(self, undone: Collection[int]) -> list[Portion]:
        """The text in which some edits are undone. With none, it is the after side."""
        undone = frozenset(undone)
        before, after = self._alignment.extents()
        whole = Segment("move", before, after)
        result, placed = [Portion(whole, NEW, "open")], 0
        # A stack, and not recursion: moves can be nested as deep as code is.
        waiting = [iter([Portion(whole, NEW, "close")]), self._own(OUTSIDE_MOVES, undone)]
        while waiting:
            if (portion := next(waiting[-1], None)) is None:
                waiting.pop()
                continue
            result.append(portion)
            if portion.role == "open":
                assert portion.segment.edit is not None
                inside = self._own(portion.segment.edit, undone)
                waiting += [iter([portion._replace(role="close")]), inside]
                placed += 1
        if placed < len(self._alignment.moves):
            raise HostlibError("conflict", "two moves hold each other")
        return result

    def _own(self, owner: int, undone: Collection[int]) -> Iterator[Portion]:
        segments = self._alignment.segments(owner)
        starts = [start for start, _ in self._alignment.extents(owner)]
        for is_level, run in groupby((s for s in segments if s.kind != "blank"), _is_level):
            own = list(run)
            portions = [_portion(each, OLD if each.edit in undone else NEW) for each in own]
            if is_level:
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
        """What comes back and what is new, between two segments that both sides have."""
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
    ) -> Iterator[tuple[_Rank, list[Portion]]]:
        """The portions of one line stay together."""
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
                yield _Rank(0, is_last=len(rows) > 1 or self._is_comment(line[0])), line
            elif rows.start == below:
                yield _Rank(2), line
            else:
                lift = outline.depth(below) - outline.depth(rows.start)
                is_closer = source.text.startswith((b")", b"]", b"}"), start)
                yield _Rank(1, lift, is_last=below in rows or not is_closer), line

    def _is_comment(self, portion: Portion) -> bool:
        index = portion.segment.edit
        return index is not None and is_comment_edit(self._alignment.edits[index])


def _is_level(segment: Segment) -> bool:
    return segment.has(OLD) and segment.has(NEW)


def _portion(segment: Segment, side: int) -> Portion:
    return Portion(segment, side, "open" if segment.kind == "move" else "text")


def _next_visible(source: Source, offset: int) -> int:
    blanks = BLANK_RUN.match(source.text, offset)
    return blanks.end() if blanks else offset
