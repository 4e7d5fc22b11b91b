"""One side of a notebook as a reader wants it: each cell's source, under its type."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import attrgetter
from typing import Final

from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.syntax.block import Block, BlockPiece
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.notebook import Notebook, members_of, notebook_in
from hostlib.syntax.source import UTF_8, Range, Source

#: The line that starts a cell on its page.
HEADING: Final = regex("(?m)^── [^\n]* cell ──\n".encode())


class NotebookMember(NamedTuple):
    """One key and value of a cell, or of the notebook itself, with its range in the file."""

    start: int
    end: int
    key: str
    #: The cell's number, from 1. 0 for a member of the notebook itself.
    cell: int


class CellPage:
    """The readable text of a notebook, with the mapping between it and the JSON file."""

    def __init__(self, file: Source, notebook: Notebook | None) -> None:
        """`notebook` is None for the absent side of a file that was added or deleted."""
        self._file = file
        pieces, self._headings = [], set()
        #: The page's row of each cell's heading.
        self.cell_rows: list[int] = []
        self.blocks: list[Block] = []
        self.parts: list[NotebookMember] = []
        row = 0
        for number, cell in enumerate(notebook.cells if notebook else (), 1):
            assert cell.block
            kind = cell.members["cell_type"].children[-1]
            heading = BlockPiece(f"── {cell.kind} cell ──\n".encode(), kind.start, kind.end)
            self._headings.add(heading)
            own = [heading, *cell.block.pieces]
            if not own[-1].data.endswith(b"\n"):
                own.append(BlockPiece(b"\n", own[-1].end, own[-1].end))
            pieces += own
            self.cell_rows.append(row)
            self.blocks.append(cell.block)
            row += sum(piece.data.count(b"\n") for piece in own)
            self.parts += (
                NotebookMember(n.start, n.end, key, number) for key, n in cell.members.items()
            )
        for key, node in members_of(notebook.top if notebook else None).items():
            if key != "cells":
                self.parts.append(NotebookMember(node.start, node.end, key, 0))
        self.parts.sort()
        self.source = Source(b"".join(piece.data for piece in pieces))
        starts = list(accumulate((len(piece.data) for piece in pieces), initial=0))
        self._in_page_order = pieces, starts
        self._in_file_order = sorted(
            zip(pieces, starts, strict=False), key=lambda each: each[0][1:]
        )
        self._file_ends = [piece.end for piece, _ in self._in_file_order]

    def range_on_page(self, in_file: Range) -> Range | None:
        """Where a range of the file lies on the page. None if the page shows no part of it."""
        start, end = in_file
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

    def parts_in(self, in_file: Range) -> list[NotebookMember]:
        first = bisect_right(self.parts, in_file[0], key=attrgetter("end"))
        return self.parts[first : bisect_left(self.parts, in_file[1], key=attrgetter("start"))]


Pages = tuple[CellPage, CellPage]


def pages_of(trees: Sequence[SyntaxTree]) -> Pages | None:
    """The pages of both sides, or None if either is not a valid notebook and must show as JSON."""
    old, new = map(_page_of, trees)
    return (old, new) if old and new else None


def _page_of(tree: SyntaxTree) -> CellPage | None:
    if not tree.profile.is_notebook or tree.source.encoding != UTF_8:
        return None
    notebook = notebook_in(tree)
    is_valid = notebook and all(cell.block and cell.kind for cell in notebook.cells)
    if tree.source.data and not is_valid:
        return None
    page = CellPage(tree.source, notebook)
    # A NUL, or a CRLF that is spelled unusually, would not be drawn as it is.
    return None if page.source.is_binary or b"\r\n" in page.source.data else page
