"""One side of a notebook as a reader wants it: each cell's source, under its type."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from hostlib.diff.edits.edit import Range
from hostlib.diff.edits.spans import to_spans
from hostlib.diff.result import Span
from hostlib.syntax.block import Piece
from hostlib.syntax.notebook import Notebook, members_of
from hostlib.syntax.source import Source


class Part(NamedTuple):
    """A member of a cell, or of the notebook itself."""

    start: int
    end: int
    key: str
    #: Counted from 1; 0 for the notebook's own.
    cell: int


class CellPage:
    def __init__(self, file: Source, notebook: Notebook | None) -> None:
        """There is no `notebook` for the absent side of a file that was added or deleted."""
        self._file = file
        pieces, self._headings = [], set()
        #: The page's row of each cell's heading.
        self.cell_rows: list[int] = []
        self.parts: list[Part] = []
        row = 0
        for number, cell in enumerate(notebook.cells if notebook else (), 1):
            assert cell.block
            kind = cell.members["cell_type"].children[-1]
            heading = Piece(f"── {cell.kind} cell ──\n".encode(), kind.start, kind.end)
            self._headings.add(heading)
            own = [heading, *cell.block.pieces]
            if not own[-1].data.endswith(b"\n"):
                own.append(Piece(b"\n", own[-1].end, own[-1].end))
            pieces += own
            self.cell_rows.append(row)
            row += sum(piece.data.count(b"\n") for piece in own)
            self.parts += (Part(n.start, n.end, key, number) for key, n in cell.members.items())
        for key, node in members_of(notebook.top if notebook else None).items():
            self.parts += [Part(node.start, node.end, key, 0)] * (key != "cells")
        self.parts.sort()
        self.source = Source(b"".join(piece.data for piece in pieces))
        starts = list(accumulate((len(piece.data) for piece in pieces), initial=0))
        self._in_page_order = pieces, starts
        self._in_file_order = sorted(
            zip(pieces, starts, strict=False), key=lambda each: each[0][1:]
        )
        self._file_ends = [piece.end for piece, _ in self._in_file_order]

    def range_in_file(self, span: Span) -> Range:
        """As offsets into the parsed text, which has no BOM and no CRs."""
        lines, bom = self._file.line_starts, self._file.bom_bytes
        start, end = (
            lines[row] + max(column - (0 if row else bom), 0)
            for row, column in ((span.start_row, span.start_col), (span.end_row, span.end_col))
        )
        return start, end

    def projected(self, spans: list[Span | None]) -> list[Span | None]:
        """Where spans of the file lie on the page. One that is all JSON lies nowhere."""
        ranges = [
            self._range_on_page(*self.range_in_file(span)) if span else None for span in spans
        ]
        path = next((span.path for span in spans if span), "")
        return to_spans(ranges, path, self.source)

    def _range_on_page(self, start: int, end: int) -> Range | None:
        edges: list[int] = []
        for index in range(bisect_right(self._file_ends, start), len(self._file_ends)):
            piece, at = self._in_file_order[index]
            if piece.start >= end:
                break
            size = len(piece.data)
            if piece in self._headings or size != piece.end - piece.start:
                edges += at, at + size
            else:
                edges += at + max(start - piece.start, 0), at + min(end - piece.start, size)
        return (min(edges), max(edges)) if edges else None

    def file_row(self, row: int) -> int:
        pieces, starts = self._in_page_order
        return self._file.row_at(
            pieces[bisect_right(starts, self.source.line_starts[row]) - 1].start
        )

    def parts_in(self, span: Span) -> list[Part]:
        start, end = self.range_in_file(span)
        first = bisect_right(self.parts, start, key=attrgetter("end"))
        return self.parts[first : bisect_left(self.parts, end, key=attrgetter("start"))]

    def text_before(self, span: Span) -> bytes:
        """What its line has before it."""
        return self._file.text[
            self._file.line_starts[span.start_row] : self.range_in_file(span)[0]
        ][-40:]
