"""An alignment read by line: which row of the before side is which of the after side."""

from collections.abc import Iterator
from itertools import zip_longest

from hostlib.diff.align.alignment import OUTSIDE_MOVES, Alignment
from hostlib.diff.align.edited_lines import edited_rows
from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.align.segments import KEPT, Segment
from hostlib.diff.sequence import EqualRun, WeightedPair, gaps_around, gaps_between, heaviest_chain
from hostlib.records import NamedTuple

#: An old and a new row that belong side by side. One may be absent.
RowPair = tuple[int | None, int | None]


class Passage(NamedTuple):
    """Lines of each side that keep the same text, and share none of it with any other line."""

    before: range
    after: range
    #: True for a run of equal lines, in which the nth old line is the nth new one.
    is_line_by_line: bool = False


def passages(alignment: Alignment, owner: int = OUTSIDE_MOVES) -> list[Passage]:
    """The passages of a file or a move, in order. Blank lines that both sides have count too."""
    old, new = alignment.sources
    found: list[Passage] = []
    blanks: tuple[list[int], list[int]] = [], []
    for segment in (*alignment.in_place(owner), None):
        if segment and segment.kind == "blank":
            for own, source, place in zip(blanks, (old, new), segment.ranges, strict=True):
                own += source.whole_rows_in(place)
        if segment and segment.kind not in KEPT:
            continue
        if blanks[0] or blanks[1]:
            found += (
                Passage(range(i, i + 1), range(j, j + 1)) for i, j in zip(*blanks, strict=False)
            )
            blanks = [], []
        if segment:
            _add_kept(found, segment, old.rows_in(segment.before), new.rows_in(segment.after))
    return found


def _add_kept(found: list[Passage], segment: Segment, olds: range, news: range) -> None:
    has_equal_lines = segment.kind == "same" and len(olds) > 1
    before, after = (olds[:1], news[:1]) if has_equal_lines else (olds, news)
    if found and (before.start in found[-1].before or after.start in found[-1].after):
        last = found.pop()
        before, after = range(last.before.start, before.stop), range(last.after.start, after.stop)
    found.append(Passage(before, after))
    if has_equal_lines:
        if len(olds) > 2:
            found.append(Passage(olds[1:-1], news[1:-1], is_line_by_line=True))
        found.append(Passage(olds[-1:], news[-1:]))


class PairedRows:
    """Both sides' rows in reading order, each beside its other form if it has one."""

    def __init__(self, alignment: Alignment) -> None:
        self._moved: list[set[int]] = [set(), set()]
        #: For an old row that was edited, the new row that it became.
        self.edited: dict[int, int] = {}
        if isinstance(alignment, LineAlignment):
            blocks, self.edited = alignment.equal_rows, edited_rows(alignment)
        else:
            blocks = list(map(_first_rows, passages(alignment)))
            for index, edit in enumerate(alignment.edits):
                rows = alignment.rows(index, 0), alignment.rows(index, 1)
                self.edited.update(zip(*rows, strict=False))
                if edit.kind == "move":
                    for moved, own in zip(self._moved, rows, strict=True):
                        moved.update(own)
        self.pairs: list[RowPair] = []
        for gone, added, size in gaps_around(blocks, *(s.row_count for s in alignment.sources)):
            if gone or added:
                self.pairs += self._in_gap(gone, added)
            self.pairs += enumerate(range(added.stop, added.stop + size), gone.stop)

    def _in_gap(self, olds: range, news: range) -> Iterator[RowPair]:
        tied: list[WeightedPair] = [
            (i - olds.start, j - news.start, 1.0)
            for i in olds
            if (j := self.edited.get(i, -1)) in news
        ]
        for gone, added in gaps_between(heaviest_chain(tied), len(olds), len(news)):
            rests = olds[gone.start : gone.stop], news[added.start : added.stop]
            if all(map(set.isdisjoint, self._moved, rests)):
                yield from zip_longest(*rests)
            else:  # Moved code beside unrelated code would look like its other version.
                yield from ((i, None) for i in rests[0])
                yield from ((None, j) for j in rests[1])
            if gone.stop < len(olds):
                yield olds[gone.stop], news[added.stop]


def _first_rows(passage: Passage) -> EqualRun:
    size = len(passage.before) if passage.is_line_by_line else 1
    return passage.before.start, passage.after.start, size
