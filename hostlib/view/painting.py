"""The lines of one side, and the marks that changes leave on them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise

from hostlib.diff.result import ChangeKind, Span
from hostlib.records import record, replace
from hostlib.syntax.source import Source


@record
class Mark:
    """A range of a line's text, in characters. The marks of a line are in order and disjoint."""

    kind: ChangeKind
    start: int
    end: int
    #: An index into the view's `changes`; None in a line diff.
    change: int | None
    #: True for the very words that differ in a token, or a line, which was replaced whole.
    emphasised: bool = False
    #: True for the rest of that token or line: the other side has that text too.
    kept: bool = False


@record
class Line:
    """A line of one side, counted from 0, without its line end."""

    row: int
    text: str
    marks: tuple[Mark, ...]


def unmarked_text(line: Line) -> str:
    """Return the text of a line that no edit or move covers, with a space for each that does."""
    marks = (mark for mark in line.marks if not mark.kept)
    edges = [0, *(edge for mark in marks for edge in (mark.start, mark.end)), len(line.text)]
    return " ".join(line.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))


def is_wholly_edited(line: Line) -> bool:
    """True if edits cover all of a line that can be seen."""
    edits = tuple(mark for mark in line.marks if mark.kind != "move")
    return bool(edits) and not unmarked_text(replace(line, marks=edits)).strip()


class PaintedSide:
    def __init__(self, source: Source) -> None:
        self.source, self.lines = source, source.lines
        #: By row, in the order of painting: a later mark covers an earlier one.
        self.layers: dict[int, list[Mark]] = defaultdict(list)
        #: For the bytes at which painted spans start and end, the column in characters.
        self.columns: dict[int, int] = {}

    def _measure(self, spans: list[Span]) -> None:
        source = self.source
        edges = {(s.start_byte, s.start_col) for s in spans} | {
            (s.end_byte, s.end_col) for s in spans
        }
        at = line = column = -1
        for byte, col in sorted(edges):
            if byte - col != line:
                line, at, column = byte - col, max(byte - col, source.bom_bytes), 0
            column += len(source.shown(at, byte))
            self.columns[byte], at = column, max(at, byte)

    def paint(self, changes: list[tuple[int, ChangeKind, Span]]) -> None:
        self._measure([span for _, _, span in changes])
        columns = self.columns
        for index, kind, span in changes:
            for row in range(span.start_row, min(span.last_row + 1, len(self.lines))):
                text = self.source.line(row)
                start = columns[span.start_byte] if row == span.start_row else 0
                end = columns[span.end_byte] if row == span.end_row else len(text)
                if kind == "move" and row in self.layers and text[:start].isspace():
                    start = 0  # Otherwise its margin would show as an edit of the code around it.
                self.layers[row].append(
                    Mark(kind, min(start, len(text)), min(end, len(text)), index)
                )

    def line(self, row: int) -> Line:
        return Line(row, self.source.line(row), flattened(self.layers.get(row, [])))

    def paint_whole(self, rows: range, kind: ChangeKind) -> None:
        for row in rows:
            self.layers[row] = [_whole_mark(kind, len(self.source.line(row)))]

    def unmark(self, changes: Collection[int], rows: Collection[int]) -> None:
        for row, marks in list(self.layers.items()):
            self.layers[row] = [mark for mark in marks if mark.change not in changes]
            if row in rows or not self.layers[row]:
                del self.layers[row]

    def edited_rows(self) -> set[int]:
        """The rows on which more than a move shows."""
        shown = ((row, flattened(marks)) for row, marks in self.layers.items())
        return {row for row, marks in shown if any(mark.kind != "move" for mark in marks)}


@lru_cache(maxsize=1024)
def _whole_mark(kind: ChangeKind, length: int) -> Mark:
    """Return a mark for a whole line. It is cached, since a line diff may have a million lines."""
    return Mark(kind, 0, length, None)


def flattened(layers: list[Mark]) -> tuple[Mark, ...]:
    """Return the visible parts of marks that were painted one over another, in order."""
    if len(layers) < 2 or all(
        one.start < one.end <= other.start for one, other in pairwise(layers)
    ):
        return tuple(layers)
    shown: list[Mark] = []
    for mark in layers:
        first = bisect_right(shown, mark.start, key=lambda under: under.end)
        stop = max(first, bisect_left(shown, mark.end, key=lambda under: under.start))
        if first and shown[first - 1].start == shown[first - 1].end == mark.start == mark.end:
            first -= 1  # On a blank line both are empty.
        covered, parts = shown[first:stop], [mark]
        if covered and covered[0].start < mark.start:
            parts.insert(0, replace(covered[0], end=mark.start))
        if covered and covered[-1].end > mark.end:
            parts.append(replace(covered[-1], start=mark.end))
        shown[first:stop] = parts
    return tuple(shown)
