"""One side of a diff, cut into pieces: kept tokens, whole edits, and the two ends of each move.

Only layout lies between two neighbouring pieces.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Final, Literal, NamedTuple

from hostlib.diff.result import Change, Span
from hostlib.errors import HostlibError
from hostlib.syntax.source import Source

OLD: Final = 0
NEW: Final = 1
#: In place of the index of a move, for all that lies outside moves.
WHOLE_FILE: Final = -1

# The first branch passes over a line continuation, which is layout.
_TOKEN: Final = re.compile(r"\\\r?\n|(\w+|[^ \t\r\n\f])")


class Piece(NamedTuple):
    #: A move is an empty piece at each of its ends, with its own pieces between them.
    role: Literal["kept", "edit", "open", "close"]
    #: In characters.
    start: int
    end: int
    #: An index into the diff's changes.
    change: int = WHOLE_FILE


def other_texts() -> HostlibError:
    return HostlibError("invalid_parameter", "the diff is not of these two texts")


class CutSide:
    def __init__(self, source: Source, changes: Mapping[int, Change], side: int) -> None:
        self.source = source
        #: Without its BOM. Bytes that do not decode are kept.
        self.text = self._decoded(source.bom_bytes, len(source.data))
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", self.text))]
        self.pieces: list[Piece] = []
        #: For the file and each move, the indexes of its own pieces. An inner move is its opening.
        self.members: dict[int, list[int]] = defaultdict(list)
        #: For the file and each move, the indexes of its two ends.
        self.ends: dict[int, list[int]] = defaultdict(list)
        spans = {n: span for n, c in changes.items() if (span := (c.before, c.after)[side])}
        for number, span in spans.items():
            quoted = (changes[number].before_text, changes[number].after_text)[side] or ""
            if not source.shown(span.start_byte, span.end_byte).startswith(
                quoted.removesuffix("...")
            ):
                raise other_texts()
        self._cut(self._changed_pieces(spans, changes))

    def text_of(self, index: int) -> str:
        return self.text[self.pieces[index].start : self.pieces[index].end]

    def gap_before(self, index: int) -> str:
        return self.text[self.pieces[index - 1].end : self.pieces[index].start]

    def row_of(self, index: int) -> int:
        return bisect_right(self._line_starts, self.pieces[index].start) - 1

    def rows_with(self, changes: Collection[int]) -> set[int]:
        """The rows that hold a part of these edits, or an end of these moves."""
        return {
            self.row_of(index) + offset
            for index, piece in enumerate(self.pieces)
            if piece.change in changes
            for offset in range(self.text_of(index).count("\n") + 1)
        }

    def _decoded(self, start: int, end: int) -> str:
        return self.source.data[start:end].decode(self.source.encoding, "surrogateescape")

    def _changed_pieces(self, spans: dict[int, Span], changes: Mapping[int, Change]) -> list[Piece]:
        """In the order of the text, a move before what it holds."""
        offsets, byte, offset = {}, self.source.bom_bytes, 0
        for edge in sorted({edge for s in spans.values() for edge in (s.start_byte, s.end_byte)}):
            offsets[edge] = offset = offset + len(self._decoded(byte, edge))
            byte = max(byte, edge)
        pieces = [
            Piece(
                "open" if changes[number].kind == "move" else "edit",
                offsets[span.start_byte],
                offsets[span.end_byte],
                number,
            )
            for number, span in spans.items()
        ]
        return sorted(pieces, key=lambda p: (p.start, p.end > p.start, -p.end, p.role == "edit"))

    def _cut(self, changed: list[Piece]) -> None:
        whole = Piece("open", 0, len(self.text))
        self._add_end(whole._replace(end=0))
        holders = [whole]
        for piece in changed:
            while holders[-1] is not whole and holders[-1].end <= piece.start:
                self._close(holders.pop())
            self._add_kept(holders[-1].change, piece.start)
            self.members[holders[-1].change].append(len(self.pieces))
            if piece.role == "open":
                self._add_end(piece._replace(end=piece.start))
                holders.append(piece)
            else:
                self.pieces.append(piece)
        while holders:
            self._close(holders.pop())

    def _close(self, holder: Piece) -> None:
        self._add_kept(holder.change, holder.end)
        self._add_end(holder._replace(role="close", start=holder.end))

    def _add_end(self, piece: Piece) -> None:
        self.ends[piece.change].append(len(self.pieces))
        self.pieces.append(piece)

    def _add_kept(self, holder: int, stop: int) -> None:
        first, tokens = len(self.pieces), _TOKEN.finditer(self.text, self.pieces[-1].end, stop)
        self.pieces += [Piece("kept", *found.span()) for found in tokens if found[1]]
        self.members[holder] += range(first, len(self.pieces))
