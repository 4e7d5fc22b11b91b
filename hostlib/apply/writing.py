"""Writing pieces, and the whitespace between them, as lines that know where they came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Final, NamedTuple

from hostlib.apply.merging import NEW, OLD, Piece
from hostlib.diff.align.alignment import Alignment
from hostlib.syntax.source import Range

_WORD: Final = re.compile(rb"[\w\x80-\xff]+")


class Move(NamedTuple):
    first_rows: tuple[int, int]
    #: The side whose place it has.
    side: int


@dataclass(eq=False)
class Line:
    """A line of the result."""

    text: bytes = b""
    #: On each side, the rows that its text comes from, in order.
    rows: tuple[list[int], list[int]] = field(default_factory=lambda: ([], []))
    #: The side and the row that its line break comes from.
    end: tuple[int, int] = (NEW, 0)
    #: The innermost move that it starts in.
    move: Move | None = None


class _Gap(NamedTuple):
    """Some whitespace of one side. With no range, it is a space that neither has."""

    side: int
    range: Range | None


class Writer:
    def __init__(self, alignment: Alignment, sides: Sequence[list[Piece]]) -> None:
        """`sides` are the pieces of the before and of the after text."""
        self._alignment, self._sources, self._sides = alignment, alignment.sources, sides
        self._places = [
            {(piece.segment, piece.role): place for place, piece in enumerate(own)} for own in sides
        ]

    def layouts(self, pieces: list[Piece]) -> tuple[list[Line], list[Line]]:
        """With all of the after side's layout, and then with the old one around what is undone.

        The new wrapping may need what is gone, as a line break in Python needs its brackets.
        """
        gaps = [self._gap(*pair) for pair in pairwise(pieces)]
        old_pieces, old_gaps = list(pieces), list(gaps)
        for run in self._touched_lines(pieces, gaps):
            for index in run:
                if pieces[index].segment.kind == "layout":
                    old_pieces[index] = pieces[index]._replace(side=OLD)
            # The gap before a line holds its margin.
            has_margin = run.start and b"\n" in self._text(gaps[run.start - 1])
            for index in range(
                run.start - 1 if has_margin else run.start, min(run.stop, len(gaps))
            ):
                old_gaps[index] = self._own_gap(OLD, *pieces[index : index + 2]) or gaps[index]
        return self._lines(pieces, gaps), self._lines(old_pieces, old_gaps)

    def _gap(self, left: Piece, right: Piece) -> _Gap:
        """The after side's, if two pieces are neighbours there."""
        old, new = self._own_gap(OLD, left, right), self._own_gap(NEW, left, right)
        is_moved_back = any(each.side == OLD and each.role != "text" for each in (left, right))
        return (old if is_moved_back else None) or new or old or self._made_up(left, right)

    def _own_gap(self, side: int, left: Piece, right: Piece) -> _Gap | None:
        first, second = (self._place(side, piece) for piece in (left, right))
        if first is None or second != first + 1:
            return None
        return _Gap(side, (left.range_on(side)[1], right.range_on(side)[0]))

    def _place(self, side: int, piece: Piece) -> int | None:
        return self._places[side].get((piece.segment, piece.role))

    def _beside(self, piece: Piece, step: int) -> _Gap:
        """The gap that a piece has after it, or before it, on the side that it comes from."""
        place = self._place(piece.side, piece)
        assert place is not None
        first = min(place, place + step)
        gap = self._own_gap(piece.side, *self._sides[piece.side][first : first + 2])
        assert gap
        return gap

    def _made_up(self, left: Piece, right: Piece) -> _Gap:
        """Where two pieces are neighbours on neither side: the gap after or before one."""
        trailing, leading = self._beside(left, 1), self._beside(right, -1)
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
        return _Gap(NEW, None) if _WORD.fullmatch(meeting) and not self._text(shorter) else shorter

    def _text(self, gap: _Gap) -> bytes:
        return self._sources[gap.side].text[slice(*gap.range)] if gap.range else b" "

    def _touched_lines(self, pieces: list[Piece], gaps: list[_Gap]) -> Iterator[range]:
        """The runs of pieces between two line breaks that every side has, where one is undone."""
        start, is_touched, moved_back = 0, False, 0
        for index, (left, right) in enumerate(pairwise(pieces)):
            if left.side == OLD and left.role != "text":
                moved_back += 1 if left.role == "open" else -1
            is_touched |= (
                left.side == OLD or moved_back > 0 or self._lost_neighbour(left, 1, gaps[index])
            )
            own = gaps[index], self._own_gap(OLD, left, right), self._own_gap(NEW, left, right)
            if all(b"\n" in self._text(gap) for gap in own if gap):
                if is_touched:
                    yield range(start, index + 1)
                start, is_touched = index + 1, self._lost_neighbour(right, -1, gaps[index])
            if right.segment.kind == "same" and b"\n" in self._text(_Gap(NEW, right.segment.after)):
                if is_touched:
                    yield range(start, index + 2)
                start, is_touched = index + 1, False
        if is_touched:
            yield range(start, len(pieces))

    def _lost_neighbour(self, piece: Piece, step: int, gap: _Gap) -> bool:
        """True if what followed a piece on its line, or came before it there, is taken out."""
        return gap.side == OLD and b"\n" not in self._text(self._beside(piece, step))

    def _lines(self, pieces: list[Piece], gaps: list[_Gap]) -> list[Line]:
        lines, moves = [Line()], list[Move]()
        for gap, piece in zip(gaps, pieces[1:], strict=True):
            self._write(lines, self._text(gap), gap.side, gap.range[0] if gap.range else 0)
            if piece.role == "text":
                self._write_piece(lines, piece, moves[-1] if moves else None)
            elif (index := piece.segment.edit) is not None and piece.role == "open":
                old, new = (self._alignment.rows(index, side).start for side in (OLD, NEW))
                moves.append(Move((old, new), piece.side))
            elif index is not None:
                moves.pop()
        return lines if lines[-1].text else lines[:-1]

    def _write(self, lines: list[Line], text: bytes, side: int, offset: int) -> list[bytes]:
        first, *rest = parts = text.split(b"\n")
        lines[-1].text += first
        for row, part in enumerate(rest, self._sources[side].row_at(offset) if rest else 0):
            lines[-1].end = side, row
            lines.append(Line(part))
        return parts

    def _write_piece(self, lines: list[Line], piece: Piece, move: Move | None) -> None:
        (start, end), first = piece.range_on(piece.side), len(lines) - 1
        parts = self._write(lines, self._sources[piece.side].text[start:end], piece.side, start)
        rows = {side: self._sources[side].rows_in(piece.range_on(side)) for side in piece.sides}
        for offset, (line, part) in enumerate(zip(lines[first:], parts, strict=True)):
            if not any(line.rows):
                line.move = move
            for side, own in rows.items() if part.strip() else ():
                if side == piece.side or piece.segment.kind == "same":
                    line.rows[side].append(own.start + offset)
                elif not offset:  # The other side's lines may be wrapped otherwise.
                    line.rows[side].extend(own)
