"""How the lines of a text nest, going by their margins."""

from collections.abc import Collection, Iterable, Iterator
from typing import Final

from hostlib.diff.verdict.locator import Locator
from hostlib.lazy import regex
from hostlib.syntax.node import SyntaxTree

#: Stands for the parent of a line at the top level.
TOP: Final = -1

_MARGIN: Final = regex(rb"[ \t]*")

#: A row that has a margin of its own, that margin, and whether the row starts with a comment.
CodeRow = tuple[int, bytes, bool]


class LineOutline:
    def __init__(self, rows: Iterable[CodeRow] = (), headings: Collection[int] = ()) -> None:
        """`rows` leaves out lines that are blank, in a string, or in code that does not parse."""
        self._headings = set(headings)
        self.margins: dict[int, bytes] = {TOP: b""}
        #: Each row's parent: the nearest above it with less margin.
        self.parents: dict[int, int] = {}
        self.comments: set[int] = set()
        #: The rows whose margin is a part of an edit. It comes and goes with the edit, and is never
        #: worked out.
        self.fixed: set[int] = set()
        open_rows: list[int] = []
        for row, margin, is_comment in rows:
            depth = len(open_rows)
            while depth and len(self.margins[open_rows[depth - 1]]) >= len(margin):
                depth -= 1
            self.margins[row], self.parents[row] = margin, open_rows[depth - 1] if depth else TOP
            if is_comment:  # A comment is no parent: at the left edge it would hold all below.
                self.comments.add(row)
            else:
                open_rows[depth:] = [row]

    def depth(self, row: int) -> int:
        """Return a row's indentation. It is -1 for a cell's heading, which holds the whole cell."""
        return -1 if row in self._headings else len(self.margins.get(row, b""))

    def margin_under(self, parent_margin: bytes, row: int) -> bytes:
        """Return a row's margin under a reindented parent, keeping the step between the two."""
        own, parents = self.margins[row], self.margins[self.parents[row]]
        # Where tabs and spaces are mixed, a row's own margin may not start with its parent's.
        return own if parent_margin == parents else parent_margin + own[len(parents) :]


def margin_in(line: bytes) -> bytes:
    found = _MARGIN.match(line)
    return found[0] if found else b""


def code_rows(tree: SyntaxTree, first_row: int = 0) -> Iterator[CodeRow]:
    cursor = Locator(tree)
    lines = zip(tree.text.split(b"\n"), tree.source.line_starts, strict=True)
    for row, (line, start) in enumerate(lines):
        if line.strip():
            margin = margin_in(line)
            token = cursor.node_at(start + len(margin))
            holder = cursor.node_at(start - 1) if row else token
            is_in_string = row and holder.style == "verbatim" and holder.end > start
            if not (is_in_string or tree.has_failed(start, start + len(margin))):
                yield first_row + row, margin, token.is_comment and token.start >= start
