"""Comparing some lines of a structural diff as a line diff would, where that reads better."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import groupby
from typing import Final

from hostlib.diff.align.edited_lines import MAX_EDITED_LINES, alike_lines
from hostlib.diff.sequence import EqualRun, gaps_around, gaps_between, matching_blocks
from hostlib.view.marked_lines import MarkedLines, SideRow, Stretch, marked_size

# Edits with fewer unchanged lines than this between them are read as one region.
_SEPARATING_LINES: Final = 3
# The tree's marks are better than those on words, so a line diff must save this many lines.
_MIN_SAVED_LINES: Final = 2


class _OpenMoves:
    """The labelled moves of which just one end has been met."""

    def __init__(self, lines: MarkedLines) -> None:
        self._lines = lines
        self._met: tuple[set[int], set[int]] = set(), set()
        #: A heap of each move's count of lines, negated, and its index.
        self._by_length: list[tuple[int, int]] = []

    def meet(self, places: Iterable[SideRow]) -> None:
        alignment = self._lines.view.alignment
        for side, row in places:
            for move in self._lines.labelled_moves((side, row)) - self._met[side]:
                self._met[side].add(move)
                if move < len(alignment.edits):
                    heappush(self._by_length, (-len(alignment.rows(move, 1)), move))

    def most_lines(self) -> int:
        heap = self._by_length
        while heap and all(heap[0][1] in met for met in self._met):
            heappop(heap)
        return -heap[0][0] if heap else 0


class LineComparer:
    def __init__(self, lines: MarkedLines) -> None:
        self._lines = lines
        self._word_pairs_left = MAX_EDITED_LINES

    def compare(self, gap: Stretch) -> Iterator[Stretch]:
        """Compare a stretch by line: equal lines become context, and similar ones get marks."""
        if not (gap.before or gap.after):
            return
        lines = self._lines
        edited_sides = {place[0] for place in gap.places() if lines.is_edited_in_place(place)}
        blocks = [
            (i, j, size)
            for i, j, size in matching_blocks(*self._keys(gap))
            # A lone `}` or blank line would cut a rewritten block in two, unless it is at an end.
            if len(edited_sides) < 2
            or any(lines.has_word((0, row)) for row in gap.before[i : i + size])
        ]
        for part in self._cut_at(gap, blocks):
            yield from self._by_likeness(part) if part.pairing == "none" else [part]

    def where_shorter(self, stretches: Iterable[Stretch]) -> Iterator[Stretch]:
        """Yield the stretches, but compare a region by line if that shows fewer lines."""
        region: list[Stretch] = []
        open_moves = _OpenMoves(self._lines)
        for is_same, run in groupby(stretches, lambda stretch: stretch.pairing == "same"):
            own = list(run)
            line_count = sum(len(each.after) for each in own)
            # Unchanged lines end a region, unless they are fewer than the lines of a move that
            # passes them.
            if is_same and line_count >= max(_SEPARATING_LINES, open_moves.most_lines()):
                yield from (*self._shorter(region), *own)
                region, open_moves = [], _OpenMoves(self._lines)
                continue
            region += own
            if not is_same and self._lines.view.alignment.moves:
                open_moves.meet(place for each in own for place in each.places())
        yield from self._shorter(region)

    def _shorter(self, region: list[Stretch]) -> Iterable[Stretch]:
        if len(region) < 2:
            return region
        lines, first, last = self._lines, region[0], region[-1]
        olds = range(first.before.start, last.before.stop)
        whole = Stretch("none", olds, range(first.after.start, last.after.stop))
        moves = self._moves_within(whole)
        if not lines.may_compare_by_line(whole, moves):
            return region
        with_words = list(filter(lines.has_word, whole.places()))
        texts = ([lines.text_as_saved(p) for p in with_words if p[0] == side] for side in (0, 1))
        by_line = len(with_words) - 2 * sum(size for *_, size in matching_blocks(*texts))
        shown = [place for place in with_words if place in lines.changes]
        edited = sum(1 for p in shown if not lines.labelled_moves(p) or lines.has_edit(p))
        # Code that only moved is read at one of its ends.
        by_tree = edited + (len(shown) - edited) // 2
        if not edited or by_tree - by_line < _MIN_SAVED_LINES:
            return region
        lines.moves |= dict.fromkeys(moves, "spelled out")
        lines.mark_whole(whole)
        return self.compare(whole)

    def _moves_within(self, stretch: Stretch) -> set[int]:
        """The labelled moves that have both their ends in a stretch."""
        alignment = self._lines.view.alignment
        return {
            move
            for move in set[int]().union(*map(self._lines.labelled_moves, stretch.places()))
            if move < len(alignment.edits)
            if all(
                alignment.rows(move, side)[0] in rows and alignment.rows(move, side)[-1] in rows
                for side, rows in enumerate(stretch.sides)
            )
        }

    def _by_likeness(self, gap: Stretch) -> Iterator[Stretch]:
        lines, (olds, news) = self._lines, gap.sides
        old_texts, new_texts = (
            [
                lines.text((side, row)) if lines.is_edited_in_place((side, row)) else ""
                for row in rows
            ]
            for side, rows in enumerate(gap.sides)
        )
        alike = alike_lines(old_texts, new_texts) if len(olds) <= self._word_pairs_left else []
        self._word_pairs_left -= len(alike)
        pairs = {
            (i, j): pair
            for i, j in alike
            if old_texts[i] and new_texts[j] and lines.has_word((1, news[j]))
            if lines.mark_words(pair := Stretch("words", olds[i : i + 1], news[j : j + 1]))
        }
        for gone, added in gaps_between(pairs, len(olds), len(news)):
            rest = Stretch("none", olds[gone.start : gone.stop], news[added.start : added.stop])
            yield from self._without_equal_ends(rest)
            if (gone.stop, added.stop) in pairs:
                yield self._edited_or_context(pairs[gone.stop, added.stop])

    def _edited_or_context(self, pair: Stretch) -> Stretch:
        """Keep a pair of lines as an edit, or make it context if only its margin differs."""
        lines = self._lines
        lines.share_changes(pair)
        is_edited = any(marked_size(lines.marks[place]) for place in pair.places())
        if is_edited or not lines.may_compare_by_line(pair):
            return pair
        lines.unmark([pair], within=pair)
        return pair._replace(pairing="same")

    def _without_equal_ends(self, gap: Stretch) -> Iterator[Stretch]:
        olds, news = self._keys(gap)
        head = _common_start(olds, news)
        tail = _common_start(reversed(olds[head:]), reversed(news[head:]))
        return self._cut_at(gap, [(0, 0, head), (len(olds) - tail, len(news) - tail, tail)])

    def _cut_at(self, gap: Stretch, equal_lines: Sequence[EqualRun]) -> Iterator[Stretch]:
        parts = []
        for gone, added, size in gaps_around(equal_lines, len(gap.before), len(gap.after)):
            olds, news = gap.before[gone.start :], gap.after[added.start :]
            parts.append(Stretch("none", olds[: len(gone)], news[: len(added)]))
            parts.append(Stretch("same", olds[len(gone) :][:size], news[len(added) :][:size]))
        self._lines.unmark(parts[1::2], within=gap)
        return (part for part in parts if part.before or part.after)

    def _keys(self, gap: Stretch) -> list[list[object]]:
        return [[self._key((side, row)) for row in rows] for side, rows in enumerate(gap.sides)]

    def _key(self, place: SideRow) -> object:
        """Return what a line is compared by. One that moved or was left out equals no other."""
        lines = self._lines
        if lines.labelled_moves(place) or not (place in lines.marks or lines.is_blank(place)):
            return place
        return lines.text_as_saved(place) if place in lines.marks else ""


def _common_start(olds: Iterable[object], news: Iterable[object]) -> int:
    """Count the equal items at the start of two sequences."""
    count = 0
    for old, new in zip(olds, news, strict=False):
        if old != new:
            break
        count += 1
    return count
