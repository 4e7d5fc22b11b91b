"""An alignment as rows of marked lines, and the choice of those worth showing."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Final, Literal, cast

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.align.notices import Notice, notices
from hostlib.diff.align.rows import PairedRows, RowPair
from hostlib.diff.result import Change, Span, StructuralDiff
from hostlib.diff.spans import alignment_of
from hostlib.lazy import cached_property
from hostlib.records import record, replace
from hostlib.view.painting import Line, Mark, PaintedSide
from hostlib.view.word_marks import word_marks

RowKind = Literal["same", "layout", "moved", "changed"]

# In a replaced token of this length the eye needs help to find the word that differs.
_LONG_TOKEN_CHARS: Final = 20
# On a line with more marks than this, nothing can stand out.
_EMPHASISED_LINE_MARKS: Final = range(1, 50)


@record
class Row:
    """Two lines that belong side by side. One may be absent."""

    kind: RowKind
    before: Line | None
    after: Line | None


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
        *,
        alignment: Alignment | None = None,
    ) -> None:
        self.diff = diff
        self.changes = (*diff.changes, *elsewhere)
        self.alignment = alignment or alignment_of(before, after, diff)
        self.unmarked: Collection[Change] = ()
        old, new = map(PaintedSide, self.alignment.sources)
        self.sides = old, new
        #: Sentences about changes that no line shows: a line diff's line ends, or a notebook's
        #: outputs.
        self.notices: tuple[Notice, ...] = ()
        #: For each side of a line diff, the edited rows whose words are not marked yet, each with
        #: its row on the other side. Marking waits, since most of a long diff is never drawn.
        self._pending_word_marks: list[dict[int, int]] = [{}, {}]
        if isinstance(self.alignment, LineAlignment):
            for gone, added in self.alignment.differing_rows():
                old.paint_whole(gone, "delete")
                new.paint_whole(added, "insert")
            self._pending_word_marks = [
                dict(self.rows.edited),
                {j: i for i, j in self.rows.edited.items()},
            ]
            self.notices = tuple(notices(old.source, new.source, self.pairs))
        else:
            self._paint(len(diff.changes))

    @cached_property
    def rows(self) -> PairedRows:
        return PairedRows(self.alignment)

    @property
    def pairs(self) -> list[RowPair]:
        """For each row, the number of its old and its new line."""
        return self.rows.pairs

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, index: int) -> Row:
        old_row, new_row = self.pairs[index]
        before, after = (
            None if row is None else self.line(side, row)
            for side, row in enumerate((old_row, new_row))
        )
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
        notable = [
            index
            for index, (i, j) in enumerate(self.pairs)
            if i in old or j in new or (layout and self._differs(i, j))
        ]
        return known_parts(self.alignment, hunks_around(notable, context, len(self)), self.pairs)

    def painted_rows(self) -> Iterator[tuple[int, frozenset[int]]]:
        """The index of each row with a mark, and every change on it, even one that is covered."""
        olds, news = (cast(dict[int | None, list[Mark]], side.layers) for side in self.sides)
        for index in [n for n, (i, j) in enumerate(self.pairs) if i in olds or j in news]:
            i, j = self.pairs[index]
            marks = (*olds.get(i, ()), *news.get(j, ()))
            yield index, frozenset([mark.change for mark in marks if mark.change is not None])

    def unmark(
        self, changes: Collection[Change], rows: tuple[Collection[int], Collection[int]] = ((), ())
    ) -> None:
        """Take the marks off some changes, or in a line diff off some rows of each side.

        The lines stay aligned as they were, and count as layout where they differ.
        """
        if changes or any(rows):
            self.unmarked = changes
            indexes = {index for index, change in enumerate(self.changes) if change in changes}
            for side, own_rows in zip(self.sides, rows, strict=True):
                side.unmark(indexes, own_rows)

    def is_marked(self, change: Change) -> bool:
        return change not in self.unmarked

    def span_here(self, change: Change, side: int) -> Span | None:
        """A change's before (0) or after (1) span, if that lies in this file."""
        span = (change.before, change.after)[side]
        return span if span and span.path == (self.diff.path_a, self.diff.path_b)[side] else None

    def file_row(self, side: int, row: int) -> int:
        """Return the file's row for a row of the view. They differ only in a notebook."""
        return row

    def as_shown(self, change: Change) -> Change | None:
        """Return a change with its texts as the view shows them, or None if it is only a notice."""
        return change

    def extent(self, change: Change, side: int) -> tuple[tuple[int, int], tuple[int, int]] | None:
        """The start and the end of `span_here`, each as a row and a column in characters."""
        span, columns = self.span_here(change, side), self.sides[side].columns
        if span is None:
            return None
        return (span.start_row, columns[span.start_byte]), (span.end_row, columns[span.end_byte])

    def lines(self, side: int) -> list[str]:
        """All the lines of the before (0) or the after (1) side, with any CR that ends them."""
        return self.sides[side].lines

    def line(self, side: int, row: int) -> Line:
        """One line of the before (0) or the after (1) side, with its marks."""
        if (other := self._pending_word_marks[side].get(row)) is not None:
            old_row, new_row = (row, other) if side == 0 else (other, row)
            self._mark_words(old_row, new_row)
        return self.sides[side].line(row)

    def anchor(self, index: int) -> int:
        """The after side's row at a row of the view, or else the nearest one above it."""
        row = self.pairs[index][1]
        return self._anchors[index] if row is None else row

    @cached_property
    def _anchors(self) -> list[int]:
        return list(accumulate((j or 0 for _, j in self.pairs), max))

    def _differs(self, i: int | None, j: int | None) -> bool:
        return i is None or j is None or self.sides[0].lines[i] != self.sides[1].lines[j]

    def _notable_rows(self, side: int) -> set[int]:
        if self.diff.mode == "line" and not self.changes:
            return set(self.sides[side].layers)
        rows = self.sides[side].edited_rows()
        for change in self.changes:
            is_shown = change.kind == "move" and self.is_marked(change)
            if is_shown and (span := self.span_here(change, side)):
                rows.update((span.start_row, span.last_row))
        return rows

    def _paint(self, own_count: int) -> None:
        # A later mark covers an earlier one. So outer moves are painted first, then edits, and last
        # the moves between files, which explain some of those edits.
        for number, side in enumerate(self.sides):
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
            if change.kind == "replace" and index in self.alignment.level:
                self._emphasise(index, change)

    def _emphasise(self, index: int, change: Change) -> None:
        """Emphasise the words that differ in a string or a comment that was replaced whole."""
        places = []
        for number, side in enumerate(self.sides):
            if not (extent := self.extent(change, number)):
                return
            (row, start), (last_row, end) = extent
            if row != last_row or len(side.layers.get(row, ())) not in _EMPHASISED_LINE_MARKS:
                return
            places.append((side.layers[row], start, side.source.line(row)[start:end]))
        old, new = (text for *_, text in places)
        if old == new or (len(new) < _LONG_TOKEN_CHARS and not (" " in old and " " in new)):
            return
        for (layers, start, _), marks in zip(places, word_marks(old, new) or (), strict=False):
            layers += (
                replace(m, kind="replace", start=start + m.start, end=start + m.end, change=index)
                for m in marks
            )

    def _mark_words(self, i: int, j: int) -> None:
        del self._pending_word_marks[0][i], self._pending_word_marks[1][j]
        old, new = self.sides
        marks = word_marks(old.source.line(i), new.source.line(j))
        for side, row, own in zip(self.sides, (i, j), marks or (), strict=False):
            if row in side.layers:  # Otherwise `unmark` has cleared the row.
                side.layers[row] = own


def hunks_around(indexes: Iterable[int], context: int, row_count: int) -> list[range]:
    """The ranges that hold some rows, given in order, with context."""
    # Hunks that only one line would part are joined, since a fold takes up a line too.
    reach = 2 * context + 2 if context else 1
    runs: list[list[int]] = []
    for index in indexes:
        if runs and index - runs[-1][1] <= reach:
            runs[-1][1] = index
        else:
            runs.append([index, index])
    return [
        range(max(first - context, 0), min(last + context + 1, row_count)) for first, last in runs
    ]


def is_known(alignment: Alignment, pair: RowPair) -> bool:
    """False for a row between two hunks of a patch, when the rest of the file is not known."""
    sides = zip(alignment.sources, pair, strict=True)
    return any(row is not None and source.is_known(row) for source, row in sides)


def known_parts(alignment: Alignment, hunks: list[range], pairs: Sequence[RowPair]) -> list[range]:
    """Cut the rows that are not known out of some hunks."""
    if not alignment.sources[0].hunks:
        return hunks
    known = ((index for index in hunk if is_known(alignment, pairs[index])) for hunk in hunks)
    return [part for indexes in known for part in hunks_around(indexes, 0, len(pairs))]
