"""Writing the chosen pieces and their gaps as lines, each of which knows where it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hostlib.apply.gaps import Gap
from hostlib.apply.merging import Chosen
from hostlib.apply.pieces import NEW, OLD, WHOLE_FILE, CutSide
from hostlib.syntax.source import Source


class Move(NamedTuple):
    first_rows: tuple[int, ...]
    is_reverted: bool


@dataclass(eq=False)
class Line:
    """A line of the result."""

    parts: list[str]
    #: On each side, the rows that its text comes from, in order.
    rows: tuple[list[int], list[int]] = field(default_factory=lambda: ([], []))
    #: The innermost move that it starts in.
    move: Move | None = None
    #: Its margin is the text of a change.
    has_fixed_margin: bool = False


def lines_of(
    old: CutSide, new: CutSide, pieces: Sequence[Chosen], gaps: Sequence[Gap]
) -> list[Line]:
    writer = _Writer(old, new)
    for gap, piece in zip(gaps, pieces[1:], strict=True):
        writer.write(gap.chosen, is_restored=gap.is_restored)
        writer.write_piece(piece)
    return writer.lines


class _Writer:
    def __init__(self, old: CutSide, new: CutSide) -> None:
        self._sides = old, new
        self._line_ends = line_end_of(old.source), line_end_of(new.source)
        self._moves: list[Move] = []
        self.lines = [Line([])]

    def write(self, text: str, *, is_restored: bool) -> None:
        old_end, new_end = self._line_ends
        if is_restored and old_end and new_end:
            text = text.replace("\r\n", "\n").replace("\n", new_end)
        first, *rest = text.split("\n")
        self.lines[-1].parts.append(first)
        self.lines += [Line([each]) for each in rest]

    def write_piece(self, chosen: Chosen) -> None:
        own, index = chosen.source
        piece = self._sides[own].pieces[index]
        if piece.role == "open":
            starts = (side.row_of(side.ends[piece.change][0]) for side in self._sides)
            self._moves.append(Move(tuple(starts), chosen.is_restored))
        elif piece.role == "close" and piece.change != WHOLE_FILE:
            self._moves.pop()
        text, first = self._sides[own].text_of(index), len(self.lines) - 1
        self.write(text, is_restored=chosen.is_restored)
        for offset, part in enumerate(text.split("\n") if text else ()):
            line = self.lines[first + offset]
            if not any(line.rows):
                line.move = self._moves[-1] if self._moves else None
                line.has_fixed_margin |= part[:1].isspace() if offset == 0 else not part.strip()
            for side, at in ((OLD, chosen.old), (NEW, chosen.new)):
                if at is not None and part.strip() and (side == own or offset == 0):
                    line.rows[side].append(self._sides[side].row_of(at) + offset)


def line_end_of(source: Source) -> str | None:
    """None for a text with no line end, or with both kinds."""
    crlfs, all_ends = source.utf8.count(b"\r\n"), source.utf8.count(b"\n")
    return None if not all_ends or 0 < crlfs < all_ends else "\r\n" if crlfs else "\n"
