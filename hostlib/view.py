"""The aligned view of a diff: old and new lines paired, with their marked ranges.

Every renderer draws from it, and so can an editor.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise, zip_longest
from typing import Final, Literal

from hostlib.diff.lines import split_lines
from hostlib.diff.result import Change, ChangeKind, Span, StructuralDiff
from hostlib.diff.sequence import Link, gaps_between, heaviest_chain, matching_blocks
from hostlib.syntax.source import Source, to_bytes

RowKind = Literal["same", "layout", "moved", "changed"]

_NO_SPACES: Final = str.maketrans("", "", " \t\r\f")
_WORD: Final = re.compile(r"\w+|\s+|.")
# In a replaced token of this length the eye needs help to find the word that differs.
_EMPHASIS_CHARS: Final = range(20, 2000)


@dataclass(frozen=True)
class Mark:
    """A range of a line's text, in characters. The marks of a line are in order and disjoint."""

    kind: ChangeKind
    start: int
    end: int
    #: An index into the view's `changes`; None in a line diff.
    change: int | None
    #: True for the very words that differ in a token which was replaced whole.
    emphasised: bool = False


@dataclass(frozen=True)
class Line:
    """A line of one side, counted from 0, without its line end."""

    row: int
    text: str
    marks: tuple[Mark, ...]


@dataclass(frozen=True)
class Row:
    """Two lines that belong side by side. One may be absent."""

    kind: RowKind
    before: Line | None
    after: Line | None


class _Side:
    def __init__(self, content: str | bytes) -> None:
        self.source = source = Source(to_bytes(content))
        self.text = "" if source.is_binary else source.utf8.decode(errors="replace")
        self.lines = self.text.split("\n")
        if not self.lines[-1]:
            self.lines.pop()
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
            column += len(source.decode(source.data[at:byte]))
            self.columns[byte], at = column, byte

    def paint(self, changes: list[tuple[int, ChangeKind, Span]]) -> None:
        self._measure([span for _, _, span in changes])
        columns = self.columns
        for index, kind, span in changes:
            for row in range(span.start_row, min(span.last_row + 1, len(self.lines))):
                text = self.lines[row].removesuffix("\r")
                start = columns[span.start_byte] if row == span.start_row else 0
                end = columns[span.end_byte] if row == span.end_row else len(text)
                if kind == "move" and row in self.layers and text[:start].isspace():
                    start = 0  # Or its margin would show as an edit of the code around it.
                self.layers[row].append(
                    Mark(kind, min(start, len(text)), min(end, len(text)), index)
                )

    def line(self, row: int | None) -> Line | None:
        if row is None:
            return None
        return Line(row, self.lines[row].removesuffix("\r"), _flattened(self.layers.get(row, [])))

    def kept_texts(self) -> list[object]:
        """What each line keeps, whitespace aside. A line that keeps nothing equals no other."""
        kept: list[object] = list(self.text.translate(_NO_SPACES).split("\n")[: len(self.lines)])
        for row, layers in self.layers.items():
            text, marks = self.lines[row], _flattened(layers)
            edges = [0, *(edge for mark in marks for edge in (mark.start, mark.end)), len(text)]
            rest = "".join(
                text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)
            )
            kept[row] = rest.translate(_NO_SPACES) or object()
        return kept


class AlignedView:
    """The lines of both sides in reading order. Rows are made on demand, so a large file is cheap.

    `elsewhere` adds changes whose other end is in another file: moves, then the edits inside them.
    """

    def __init__(
        self,
        before: str | bytes,
        after: str | bytes,
        diff: StructuralDiff,
        elsewhere: Sequence[Change] = (),
    ) -> None:
        self.diff = diff
        self.changes = (*diff.changes, *elsewhere)
        self._sides = old, new = _Side(before), _Side(after)
        if diff.mode == "structural":
            self._paint(len(diff.changes))
            blocks = matching_blocks(old.kept_texts(), new.kept_texts())
        else:
            blocks = matching_blocks(*(split_lines(side.text.encode()) for side in (old, new)))
        self._pairs = self._paired(blocks)

    def __len__(self) -> int:
        return len(self._pairs)

    def __getitem__(self, index: int) -> Row:
        old_row, new_row = self._pairs[index]
        before, after = self._sides[0].line(old_row), self._sides[1].line(new_row)
        kinds = {mark.kind for line in (before, after) if line for mark in line.marks}
        if kinds:
            return Row("moved" if kinds == {"move"} else "changed", before, after)
        return Row(
            "same" if before and after and before.text == after.text else "layout", before, after
        )

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(len(self)))

    def hunks(self, context: int = 3, *, layout: bool = False) -> list[range]:
        """The ranges of rows worth showing: each edit and the ends of each move, with context.

        With `layout`, rows that differ only in layout are worth showing too.
        """
        old, new = (self._notable_rows(side) for side in (0, 1))
        hunks: list[range] = []
        for index, (i, j) in enumerate(self._pairs):
            if i in old or j in new or (layout and self._differs(i, j)):
                start, stop = max(index - context, 0), min(index + context + 1, len(self))
                # A fold of one line would hide no more than it takes up.
                if hunks and start <= hunks[-1].stop + bool(context):
                    start = hunks.pop().start
                hunks.append(range(start, stop))
        return hunks

    def span_here(self, change: Change, side: int) -> Span | None:
        """A change's before (0) or after (1) span, if that lies in this file."""
        span = (change.before, change.after)[side]
        return span if span and span.path == (self.diff.path_a, self.diff.path_b)[side] else None

    def extent(self, change: Change, side: int) -> tuple[tuple[int, int], tuple[int, int]] | None:
        """The start and the end of `span_here`, each as a row and a column in characters."""
        span, columns = self.span_here(change, side), self._sides[side].columns
        if span is None:
            return None
        return (span.start_row, columns[span.start_byte]), (span.end_row, columns[span.end_byte])

    def lines(self, side: int) -> list[str]:
        """All the lines of the before (0) or the after (1) side, with any CR that ends them."""
        return self._sides[side].lines

    def anchor(self, index: int) -> int:
        """The after side's row at a row of the view, or else the nearest one above it."""
        return self._anchors[index]

    @cached_property
    def _anchors(self) -> list[int]:
        return list(accumulate((j or 0 for _, j in self._pairs), max))

    def _differs(self, i: int | None, j: int | None) -> bool:
        return i is None or j is None or self._sides[0].lines[i] != self._sides[1].lines[j]

    def _notable_rows(self, side: int) -> set[int]:
        layers = self._sides[side].layers
        rows = {
            row for row, marks in layers.items() if any(m.kind != "move" for m in _flattened(marks))
        }
        for change in self.changes:
            if change.kind == "move" and (span := self.span_here(change, side)):
                rows.update((span.start_row, span.last_row))
        return rows

    def _paint(self, own_count: int) -> None:
        # Outer moves first, then edits, then what other files explain of those edits.
        for number, side in enumerate(self._sides):
            spans = [
                (i, c.kind, span)
                for i, c in enumerate(self.changes)
                if (span := self.span_here(c, number))
            ]
            spans.sort(
                key=lambda s: (s[0] >= own_count, s[1] != "move", s[2].start_byte, -s[2].end_byte)
            )
            side.paint(spans)
        for index, change in enumerate(self.diff.changes):
            if change.kind == "replace" and len(change.after_text or "") in _EMPHASIS_CHARS:
                self._emphasise(index, change)

    def _emphasise(self, index: int, change: Change) -> None:
        found = []
        for side, span in zip(self._sides, (change.before, change.after), strict=True):
            layers = (
                side.layers.get(span.start_row, [])
                if span and span.start_row == span.end_row
                else []
            )
            if (
                not span
                or len(layers) > 50
                or not (marks := [m for m in _flattened(layers) if m.change == index])
            ):
                return
            mark = marks[0]
            words = _WORD.findall(side.lines[span.start_row], mark.start, mark.end)
            found.append((layers, words, list(accumulate(map(len, words), initial=mark.start))))
        blocks = matching_blocks(found[0][1], found[1][1])
        if 3 * sum(size for _, _, size in blocks) < len(found[0][1]) + len(found[1][1]):
            return
        for number, (layers, words, edges) in enumerate(found):
            at = 0
            for start, size in [*((block[number], block[2]) for block in blocks), (len(words), 0)]:
                if at < start:
                    layers.append(Mark("replace", edges[at], edges[start], index, emphasised=True))
                at = start + size

    def _paired(self, blocks: list[tuple[int, int, int]]) -> list[tuple[int | None, int | None]]:
        old, new = self._sides
        links = self._links()
        pairs: list[tuple[int | None, int | None]] = []
        i = j = 0
        for next_i, next_j, size in [*blocks, (len(old.lines), len(new.lines), 0)]:
            if self.diff.mode == "line":
                _paint_whole(old, range(i, next_i), "delete")
                _paint_whole(new, range(j, next_j), "insert")
            pairs += self._paired_gap(range(i, next_i), range(j, next_j), links)
            i, j = next_i + size, next_j + size
            pairs += zip(range(next_i, i), range(next_j, j), strict=True)
        return pairs

    def _links(self) -> dict[int, int]:
        """Old rows, and the new rows that a replace or a move ties them to."""
        links: dict[int, int] = {}
        for change in self.diff.changes:
            if change.before and change.after:
                olds, news = (
                    range(s.start_row, s.last_row + 1) for s in (change.before, change.after)
                )
                links.update(zip(olds, news, strict=False))
        return links

    def _paired_gap(
        self, olds: range, news: range, links: dict[int, int]
    ) -> Iterator[tuple[int | None, int | None]]:
        tied: list[Link] = [
            (i - olds.start, links[i] - news.start, 1.0) for i in olds if links.get(i, -1) in news
        ]
        for gone, added in gaps_between(heaviest_chain(tied), len(olds), len(news)):
            rests = olds[gone.start : gone.stop], news[added.start : added.stop]
            # Moved code beside unrelated code would look like its other version.
            if any(
                m.kind == "move"
                for s, rows in zip(self._sides, rests, strict=True)
                for row in rows
                for m in s.layers.get(row, ())
            ):
                yield from ((i, None) for i in rests[0])
                yield from ((None, j) for j in rests[1])
            else:
                yield from zip_longest(*rests)
            if gone.stop < len(olds):
                yield olds[gone.stop], news[added.stop]


def _paint_whole(side: _Side, rows: range, kind: ChangeKind) -> None:
    for row in rows:
        side.layers[row].append(Mark(kind, 0, len(side.lines[row].removesuffix("\r")), None))


def _flattened(layers: list[Mark]) -> tuple[Mark, ...]:
    """What shows of marks that were painted one over another."""
    if all(one.start < one.end <= other.start for one, other in pairwise(layers)):
        return tuple(layers)
    shown: list[Mark] = []
    for mark in layers:
        first = bisect_right(shown, mark.start, key=lambda under: under.end)
        stop = max(first, bisect_left(shown, mark.end, key=lambda under: under.start))
        if first and shown[first - 1].start == shown[first - 1].end == mark.start == mark.end:
            first -= 1  # On a blank line both are empty.
        covered = shown[first:stop]
        head = (
            [replace(covered[0], end=mark.start)]
            if covered and covered[0].start < mark.start
            else []
        )
        tail = (
            [replace(covered[-1], start=mark.end)] if covered and covered[-1].end > mark.end else []
        )
        shown[first:stop] = [*head, mark, *tail]
    return tuple(shown)
