"""Writing portions, and the whitespace between them, as lines that know where they came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Final

from hostlib.apply.merging import NEW, OLD, Portion
from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.segments import KEPT
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.syntax.source import Range

_WORD: Final = regex(rb"[\w\x80-\xff]+")
_SPACED_ALIKE: Final = regex(rb"([,;])|([(\[])|([)\]])")


class MoveStart(NamedTuple):
    #: The move's first row on each side.
    first_rows: tuple[int, int]
    #: OLD if the move is undone, and NEW if it stays.
    side: int


@dataclass(eq=False)
class DraftLine:
    """A line of the result."""

    text: bytes = b""
    #: On each side, the rows that its text comes from, in order.
    rows: tuple[list[int], list[int]] = field(default_factory=lambda: ([], []))
    #: The side and the row that its line break comes from.
    end: tuple[int, int] = (NEW, 0)
    #: The innermost move that it starts in.
    move: MoveStart | None = None
    has_kept_text: bool = False


class _Spacing(NamedTuple):
    """Some whitespace of one side. With no range, it is a space that neither has."""

    side: int
    range: Range | None


class Writer:
    def __init__(self, alignment: Alignment, sides: Sequence[list[Portion]]) -> None:
        """`sides` are the portions of the before and of the after text."""
        self._alignment, self._sources, self._sides = alignment, alignment.sources, sides
        self._places = [
            {(portion.segment, portion.role): place for place, portion in enumerate(own)}
            for own in sides
        ]

    def layouts(self, portions: list[Portion]) -> tuple[list[DraftLine], list[DraftLine]]:
        """Return the result's lines twice: in the new layout, and with the old around each undo.

        The second is needed when the new wrapping depends on what was undone, as a line break in
        Python depends on its brackets.
        """
        gaps = [self._gap(*pair) for pair in pairwise(portions)]
        old_portions, old_gaps = list(portions), list(gaps)
        for run in self._touched_lines(portions, gaps):
            for index in run:
                if portions[index].segment.kind == "layout":
                    old_portions[index] = portions[index]._replace(side=OLD)
            # The gap before a line holds its margin.
            has_margin = run.start and b"\n" in self._text(gaps[run.start - 1])
            first = run.start - 1 if has_margin else run.start
            for index in range(first, min(run.stop, len(gaps))):
                old_gaps[index] = (
                    self._gap_on_side(OLD, *portions[index : index + 2]) or gaps[index]
                )
        return self._lines(portions, gaps), self._lines(old_portions, old_gaps)

    def _gap(self, left: Portion, right: Portion) -> _Spacing:
        """Choose the whitespace between two portions, preferring what the after side has there."""
        old, new = self._gap_on_side(OLD, left, right), self._gap_on_side(NEW, left, right)
        is_moved_back = any(each.side == OLD and each.role != "text" for each in (left, right))
        if old and new and OLD in (left.side, right.side) and self._has_other_neighbours(old, new):
            return old
        return (old if is_moved_back else None) or new or old or self._borrowed_gap(left, right)

    def _has_other_neighbours(self, old: _Spacing, new: _Spacing) -> bool:
        """True if two gaps in a line lie beside tokens that are spaced differently.

        For instance, `==` has a space before it and `,` has none.
        """
        neighbours = []
        for side, place in (old, new):
            text, (start, end) = self._sources[side].text, place or (0, 0)
            if b"\n" in text[start:end]:
                return False
            found = map(_SPACED_ALIKE.match, (text[start - 1 : start], text[end : end + 1]))
            neighbours.append([each and each.lastindex for each in found])
        return neighbours[0] != neighbours[1]

    def _gap_on_side(self, side: int, left: Portion, right: Portion) -> _Spacing | None:
        """Return the whitespace between two portions on a side, if they are neighbours there."""
        first, second = (self._place(side, portion) for portion in (left, right))
        if first is None or second != first + 1:
            return None
        return _Spacing(side, (left.range_on(side)[1], right.range_on(side)[0]))

    def _place(self, side: int, portion: Portion) -> int | None:
        return self._places[side].get((portion.segment, portion.role))

    def _original_gap(self, portion: Portion, step: int) -> _Spacing:
        """Return the gap after (1) or before (-1) a portion, on the side that it comes from."""
        place = self._place(portion.side, portion)
        assert place is not None
        first = min(place, place + step)
        gap = self._gap_on_side(portion.side, *self._sides[portion.side][first : first + 2])
        assert gap
        return gap

    def _borrowed_gap(self, left: Portion, right: Portion) -> _Spacing:
        """For portions that are neighbours on neither side, take the gap that one of them had."""
        trailing, leading = self._original_gap(left, 1), self._original_gap(right, -1)
        if left.role == "open":
            return trailing
        if right.role == "close":
            return leading
        breaks = [self._text(gap).count(b"\n") for gap in (leading, trailing)]
        if any(breaks):
            return leading if breaks[0] >= breaks[1] else trailing
        shorter = min(leading, trailing, key=lambda gap: len(self._text(gap)))
        end, start = left.range_on(left.side)[1], right.range_on(right.side)[0]
        meeting = self._sources[left.side].text[end - 1 : end]
        meeting += self._sources[right.side].text[start : start + 1]
        would_join_words = _WORD.fullmatch(meeting) and not self._text(shorter)
        return _Spacing(NEW, None) if would_join_words else shorter

    def _text(self, gap: _Spacing) -> bytes:
        return self._sources[gap.side].text[slice(*gap.range)] if gap.range else b" "

    def _touched_lines(self, portions: list[Portion], gaps: list[_Spacing]) -> Iterator[range]:
        """Yield the runs of portions that hold an undo, cut at line breaks that all sides have."""
        start, is_touched, moved_back = 0, False, 0
        for index, (left, right) in enumerate(pairwise(portions)):
            if left.side == OLD and left.role != "text":
                moved_back += 1 if left.role == "open" else -1
            is_touched |= (
                left.side == OLD or moved_back > 0 or self._lost_neighbour(left, 1, gaps[index])
            )
            own = (
                gaps[index],
                self._gap_on_side(OLD, left, right),
                self._gap_on_side(NEW, left, right),
            )
            if all(b"\n" in self._text(gap) for gap in own if gap):
                if is_touched:
                    yield range(start, index + 1)
                start, is_touched = index + 1, self._lost_neighbour(right, -1, gaps[index])
            segment = right.segment
            if segment.kind == "same" and b"\n" in self._text(_Spacing(NEW, segment.after)):
                if is_touched:
                    yield range(start, index + 2)
                start, is_touched = index + 1, False
        if is_touched:
            yield range(start, len(portions))

    def _lost_neighbour(self, portion: Portion, step: int, gap: _Spacing) -> bool:
        """True if what followed a portion on its line, or came before it there, is taken out."""
        return gap.side == OLD and b"\n" not in self._text(self._original_gap(portion, step))

    def _lines(self, portions: list[Portion], gaps: list[_Spacing]) -> list[DraftLine]:
        lines, moves = [DraftLine()], list[MoveStart]()
        for gap, portion in zip(gaps, portions[1:], strict=True):
            self._write(lines, self._text(gap), gap.side, gap.range[0] if gap.range else 0)
            if portion.role == "text":
                self._write_portion(lines, portion, moves[-1] if moves else None)
            elif (index := portion.segment.edit) is not None and portion.role == "open":
                old, new = (self._alignment.rows(index, side).start for side in (OLD, NEW))
                moves.append(MoveStart((old, new), portion.side))
            elif index is not None:
                moves.pop()
        return lines if lines[-1].text else lines[:-1]

    def _write(self, lines: list[DraftLine], text: bytes, side: int, offset: int) -> list[bytes]:
        first, *rest = parts = text.split(b"\n")
        lines[-1].text += first
        for row, part in enumerate(rest, self._sources[side].row_at(offset) if rest else 0):
            lines[-1].end = side, row
            lines.append(DraftLine(part))
        return parts

    def _write_portion(
        self, lines: list[DraftLine], portion: Portion, move: MoveStart | None
    ) -> None:
        (start, end), first = portion.range_on(portion.side), len(lines) - 1
        parts = self._write(lines, self._sources[portion.side].text[start:end], portion.side, start)
        rows = {side: self._sources[side].rows_in(portion.range_on(side)) for side in portion.sides}
        for offset, (line, part) in enumerate(zip(lines[first:], parts, strict=True)):
            if not any(line.rows):
                line.move = move
            line.has_kept_text |= portion.segment.kind in KEPT
            for side, own in rows.items() if part.strip() else ():
                if side == portion.side or portion.segment.kind == "same":
                    line.rows[side].append(own.start + offset)
                elif not offset:  # The other side's lines may be wrapped otherwise.
                    line.rows[side].extend(own)
