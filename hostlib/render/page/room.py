"""Choosing the rows of a page, which a browser must be able to open at once.

Each kind of row has room of its own, so that unchanged lines cannot crowd out a change.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, pairwise
from typing import Final

from hostlib.render.page.files import FileLine, FileRows, PageFiles
from hostlib.render.page.lines import MAX_LINE_CHARS, MAX_LINE_MARKS
from hostlib.render.text import segments
from hostlib.view.aligned import is_known
from hostlib.view.readable import ReadableRow

#: A click on a fold shows this many more rows.
STEP_ROWS: Final = 20

_EDIT_ROWS: Final = 40_000
_DIFFERING_ROWS: Final = 10_000
_LINKED_ROWS: Final = 10_000
# For the first step of each fold, and then for the rest of the unchanged lines.
_NEAR_ROWS: Final = 20_000
_FAR_ROWS: Final = 10_000
# Every file of a rank gets a first share before any gets more. No file gets over the maximum.
_FIRST_SHARE_ROWS: Final = 300
_MOST_FILE_ROWS: Final = 10_000
# A long row counts as one more for each this many characters, or marks.
_ROW_CHARS: Final = 300
_ROW_MARKS: Final = 20
# A row that counts as more than this waits until all the shorter ones have had their turn.
_SHORT_ROW: Final = 10
# A gap of fewer rows is filled, since a note that they are missing would save next to nothing.
_MIN_MISSING_ROWS: Final = 10


class _RowBudget:
    def __init__(self, rows: int) -> None:
        self._left = rows

    def take(self, rows: FileRows, indexes: Iterable[int], most: int, longest: int) -> int:
        """Add rows to `rows.kept` up to a total size of `most`, and return the size used.

        A row whose size is over `longest` is skipped.
        """
        left = start = min(most, self._left)
        for index in indexes:
            if not left:
                break
            if index not in rows.kept and (size := _size(rows.diff[index])) <= min(left, longest):
                rows.kept.add(index)
                left -= size
        self._left -= start - left
        return start - left

    def share(
        self, ranks: list[list[FileRows]], wanted: Callable[[FileRows], Iterable[int]]
    ) -> None:
        """Spend the budget rank by rank, so that no large file starves the others of its rank.

        Long rows are offered room last of all.
        """
        shares = min(_FIRST_SHARE_ROWS, _MOST_FILE_ROWS), _MOST_FILE_ROWS
        turns = [(rows, most, _SHORT_ROW) for rank in ranks for most in shares for rows in rank]
        turns += [(rows, _MOST_FILE_ROWS, _MOST_FILE_ROWS) for rows in chain(*ranks)]
        taken = Counter[FileRows]()
        for rows, most, longest in turns:
            taken[rows] += self.take(rows, wanted(rows), most - taken[rows], longest)


def choose_rows(files: PageFiles, linked: Iterable[FileLine]) -> None:
    """Fills each file's `kept`. `linked` are the lines that the top of the page leads to."""
    by_rank = groupby(files.by_importance, lambda file: file.rank)
    ranks = [[file.rows for file in own if file.rows] for _, own in by_rank]
    ranked = list(chain(*ranks))
    _RowBudget(_EDIT_ROWS).share(ranks, lambda rows: chain(*rows.around(rows.edits)))
    _RowBudget(_DIFFERING_ROWS).share(ranks, lambda rows: chain(*rows.around(rows.differences)))
    room = _RowBudget(_LINKED_ROWS)
    for place in chain(linked, *map(_other_ends, ranked)):
        if found := files.find(place):
            _, rows, row = found
            room.take(rows, [rows.indexes[place.side][row]], _LINKED_ROWS, _LINKED_ROWS)
    _RowBudget(_NEAR_ROWS).share(ranks, _beside_hunks)
    room = _RowBudget(_FAR_ROWS)
    for rows in sorted(ranked, key=lambda rows: not rows.edits):
        room.take(rows, _unchanged(rows, range(len(rows.diff))), _FAR_ROWS, _SHORT_ROW)
        _fill_small_gaps(rows)
        alignment, pairs = rows.diff.view.alignment, rows.diff.pairs
        rows.kept = {index for index in rows.kept if is_known(alignment, pairs[index])}


def _other_ends(rows: FileRows) -> Iterator[FileLine]:
    for (side, _), labels in rows.diff.move_labels.items():
        yield from (FileLine.of(label.there, 1 - side) for label in labels)
    yield from (FileLine.of(losses[0].span, 0) for losses in rows.losses.values())


def _beside_hunks(rows: FileRows) -> Iterator[int]:
    for hunk in rows.around(rows.edits):
        if hunk[0] in rows.kept:
            yield from _unchanged(rows, range(max(hunk.start - STEP_ROWS, 0), hunk.start))
        if hunk[-1] in rows.kept:
            stop = min(hunk.stop + STEP_ROWS, len(rows.diff))
            yield from _unchanged(rows, range(hunk.stop, stop))


def _unchanged(rows: FileRows, indexes: range) -> Iterator[int]:
    """Yield indexes up to the first edit that had no room, since context is no use without it."""
    for index in indexes:
        if index not in rows.kept and rows.edit_count(range(index, index + 1)):
            return
        yield index


def _fill_small_gaps(rows: FileRows) -> None:
    if not rows.kept:
        return
    for above, below in pairwise([-1, *sorted(rows.kept), len(rows.diff)]):
        gap = range(above + 1, below)
        if 0 < len(gap) < _MIN_MISSING_ROWS and not rows.edit_count(gap):
            rows.kept.update(gap)


def _size(row: ReadableRow) -> int:
    lines = [line for line in row.lines if line]
    if sum(len(line.text) for line in lines) < _ROW_CHARS:
        return 1
    chars = sum(min(sum(len(text) for text, _ in segments(line)), MAX_LINE_CHARS) for line in lines)
    marks = sum(min(len(line.marks), MAX_LINE_MARKS) for line in lines)
    return 1 + chars // _ROW_CHARS + marks // _ROW_MARKS
