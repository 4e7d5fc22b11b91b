"""Cutting a diff into the stretches of lines that a reader compares.

The tree says which lines keep which text, and that is used where it helps. Where it pairs only
scattered tokens, or shows more lines than a line diff would, the lines are compared as lines.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, starmap, takewhile
from operator import eq
from typing import Final, Literal, NamedTuple

from hostlib.diff.align.edited_lines import MAX_EDITED_LINES, alike_lines
from hostlib.diff.align.rows import Passage, passages
from hostlib.diff.sequence import Block, gaps_around, gaps_between, matching_blocks
from hostlib.syntax.spacing import has_same_characters, margin_of
from hostlib.view.aligned import AlignedView
from hostlib.view.labelled_moves import move_forms
from hostlib.view.painting import Line, Mark, flattened, unmarked_text
from hostlib.view.word_marks import word_marks

#: "same": each line is the one beside it, whitespace aside.
#: "tokens" and "words": one line that was edited, with marks by the tree or by its words.
#: "rewrapped": lines that keep the same text, but not one to one. They may be edited too.
#: "none": lines that keep nothing of those beside them.
Pairing = Literal["same", "tokens", "words", "rewrapped", "none"]

# If less than this of their text is kept, lines share tokens only by chance.
_MIN_KEPT_SHARE: Final = 0.4
# Several lines that both lost and gained text must keep more, or their marks are confetti.
_MIN_SHARE_OF_REWRITE: Final = 0.55
# Edits with fewer unchanged lines than this between them are read as one.
_SEPARATING_LINES: Final = 3
# The tree's marks are better than those on words, so a line diff must save this many lines.
_MIN_SAVED_LINES: Final = 2
# Likewise, marks on words replace those on tokens only if they cover at most this share as much.
_MAX_WORDS_SHARE: Final = 0.5
# Shorter marks are taken in at a glance.
_SHORT_MARK_CHARS: Final = 8
_WORD: Final = re.compile(r"\w+")
_LEADER: Final = re.compile(r"\s*([^\w\s]+)\s")


class Stretch(NamedTuple):
    pairing: Pairing
    before: range
    after: range

    def places(self) -> Iterator[tuple[int, int]]:
        """The side and the row of each line."""
        return ((side, row) for side, rows in enumerate((self.before, self.after)) for row in rows)


class Stretches:
    """Those of a structural diff, in order, with the marks that their lines are shown with."""

    def __init__(self, view: AlignedView, *, columns_matter: bool) -> None:
        self._view, self._columns_matter = view, columns_matter
        alignment = view.alignment
        # Which passages are kept does not depend on how the moves that leave them are shown.
        self.marks = self._marks_without(alignment.level.intersection(alignment.moves), set())
        found = passages(alignment)
        kept = [each for each in found if self._is_worth_pairing(each)]
        self.moves = move_forms(view, kept)
        self.marks = self._marks_without(self._moves("in place"), self._moves("spelled out"))
        #: By side and row, the changes that a line shows. Lines that are read together share them.
        self.changes = {place: self._changes_on(*place) for place in self.marks}
        self._mark_regrouping()
        self._mark_parted_tokens_whole(kept)
        self._word_pairs_left = MAX_EDITED_LINES
        self.all = [part for region in self._regions(self._cut(found, kept)) for part in region]
        self._attach_rewrapped()
        self._show_causes()

    def line(self, side: int, row: int) -> Line:
        return Line(row, self._text(side, row), self.marks.get((side, row), ()))

    def is_moved(self, side: int, row: int) -> bool:
        """True for a line of a labelled move, even if edits cover all of it."""
        return bool(self._labelled_moves(side, row))

    def _labelled_moves(self, side: int, row: int) -> set[int]:
        changes = (mark.change for mark in self._view.sides[side].layers.get(row, ()))
        return {move for move in changes if move is not None and self.moves.get(move) == "labelled"}

    def _text(self, side: int, row: int) -> str:
        return self._view.alignment.sources[side].line(row)

    def _moves(self, form: str) -> set[int]:
        return {move for move, own in self.moves.items() if own == form}

    def _marks_without(
        self, in_place: set[int], spelled_out: set[int]
    ) -> dict[tuple[int, int], tuple[Mark, ...]]:
        found = {}
        for number, side in enumerate(self._view.sides):
            kind: Literal["delete", "insert"] = "insert" if number else "delete"
            for row, layers in side.layers.items():
                shown = [
                    replace(mark, kind=kind) if mark.change in spelled_out else mark
                    for mark in layers
                    if mark.change not in in_place
                ]
                if shown:
                    found[number, row] = flattened(shown)
        return found

    def _changes_on(self, side: int, row: int) -> frozenset[int]:
        """Those of a line's edits. If it has none: its moves, and the changes that they explain."""
        edits = [mark for mark in self.marks[side, row] if mark.kind != "move"]
        marks = edits or self._view.sides[side].layers[row]
        return frozenset(mark.change for mark in marks if mark.change is not None)

    def _is_worth_pairing(self, passage: Passage) -> bool:
        if passage.is_line_by_line:
            return True
        olds, news = (
            [self.line(side, row) for row in rows] for side, rows in enumerate(passage[:2])
        )
        if not any(line.marks for line in (*olds, *news)):
            return bool(olds[0].text.strip())  # A blank line is paired with the lines around it.
        kept = _size(unmarked_text(line) for line in olds)
        sizes = [
            _size(line.text for line in lines if unmarked_text(line).strip())
            for lines in (olds, news)
        ]
        if len(olds) > 1 or len(news) > 1:
            is_rewrite = all(any(line.marks for line in lines) for lines in (olds, news))
            return kept >= (_MIN_SHARE_OF_REWRITE if is_rewrite else _MIN_KEPT_SHARE) * max(sizes)
        if alike_lines([olds[0].text], [news[0].text]):
            return True
        if _WORD.search(unmarked_text(olds[0])):
            return _start_with_one_word(olds[0], news[0]) or kept >= _MIN_KEPT_SHARE * min(sizes)
        # `}` is all kept in `if (a) { b() }`, but that is no reason to read one as the other.
        return kept >= _MIN_KEPT_SHARE * max(sizes)

    def _mark_parted_tokens_whole(self, kept: Sequence[Passage]) -> None:
        """The words of a replaced token stay marked only if its two lines are read together."""
        starts = [passage.before.start for passage in kept]
        marks = (mark for own in self.marks.values() for mark in own if mark.kept)
        for change in {mark.change for mark in marks if mark.change is not None}:
            i, j = (self._view.alignment.rows(change, side).start for side in (0, 1))
            passage = kept[bisect_right(starts, i) - 1] if kept else None
            if self.is_moved(0, i) or (passage and i in passage.before and j in passage.after):
                continue
            for place in ((0, i), (1, j)):
                self.marks[place] = tuple(
                    replace(mark, emphasised=False, kept=False) if mark.change == change else mark
                    for mark in self.marks[place]
                )

    def _mark_regrouping(self) -> None:
        """Find the lines at the ends of a move in place, whose whitespace may be what moved it."""
        self._regrouping: dict[tuple[int, int], int] = {}
        for move in self._moves("in place"):
            for side in (0, 1):
                rows = self._view.alignment.rows(move, side)
                if rows and self._view.is_marked(self._view.changes[move]):
                    ends = rows.start - 1, rows.start, rows.stop - 1, rows.stop
                    self._regrouping |= {
                        (side, row): move
                        for row in ends
                        if row in rows
                        or (0 <= row < len(self._view.lines(side)) and self._is_blank(side, row))
                    }

    def _is_blank(self, side: int, row: int) -> bool:
        return not self._text(side, row).strip()

    def _cut(self, found: Sequence[Passage], kept: Sequence[Passage]) -> Iterator[Stretch]:
        """The kept passages, and what lies between them."""
        anchors, dropped = set(kept), list[Stretch]()
        old_at = new_at = 0
        for passage in found:
            stretch = Stretch("none", passage.before, passage.after)
            if passage in anchors or self._has_move(stretch):
                gap = range(old_at, passage.before.start), range(new_at, passage.after.start)
                yield from self._by_line(Stretch("none", *gap), dropped)
                yield self._of_passage(passage)
                old_at, new_at, dropped = passage.before.stop, passage.after.stop, []
            elif any(place in self.marks for place in stretch.places()):
                dropped.append(stretch)
        old, new = (source.row_count for source in self._view.alignment.sources)
        yield from self._by_line(Stretch("none", range(old_at, old), range(new_at, new)), dropped)

    def _has_move(self, stretch: Stretch) -> bool:
        return any(self.is_moved(*place) for place in stretch.places())

    def _of_passage(self, passage: Passage) -> Stretch:
        stretch = Stretch("same", passage.before, passage.after)
        if passage.is_line_by_line:
            return stretch
        moves = {self._regrouping[p] for p in stretch.places() if p in self._regrouping}
        if len(passage.before) > 1 or len(passage.after) > 1:
            self._share_changes(stretch, moves)
            return stretch._replace(pairing="rewrapped")
        i, j = passage.before.start, passage.after.start
        if self._view.lines(0)[i] == self._view.lines(1)[j] and self._may_compare_by_line(stretch):
            # It may have marks, as when a `}` now closes another block. Other edits tell that.
            self._unmark(stretch, [stretch])
            return stretch
        if moves and self._is_respaced(i, j, moves) and not self._has_move(stretch):
            self._share_changes(stretch, moves)
            if self._mark_words(i, j):
                return stretch._replace(pairing="words")
        self._share_changes(stretch)
        if (0, i) not in self.changes:
            return stretch
        if self._is_clearer_by_words(stretch) and self._mark_words(i, j):
            return stretch._replace(pairing="words")
        return stretch._replace(pairing="tokens")

    def _is_rewrap(self, change: int | None) -> bool:
        """True for an edit of whitespace alone, which adds or removes a line break."""
        alignment = self._view.alignment
        if change is None or change >= len(alignment.edits) or change in self.moves:
            return False
        old, new = alignment.texts(change)
        return alignment.is_blank(change) and old.count(b"\n") != new.count(b"\n")

    def without_rewrapping(self, line: Line, stretch: Stretch) -> Line:
        """A line of a rewrapped stretch, without the marks that only say that it was rewrapped.

        Those are on the line breaks in a string, and on the `#` before each line of a comment.
        """
        old, new = (
            _LEADER.match(self._text(side, rows[0])) for side, rows in enumerate(stretch[1:])
        )
        leader = old[1] if old and new and old[1] == new[1] else None
        start = len(margin_of(line.text))
        marks = (
            mark
            for mark in line.marks
            if not self._is_rewrap(mark.change)
            if mark.kind == "move" or mark.start > start or line.text[: mark.end].strip() != leader
        )
        return replace(line, marks=tuple(marks))

    def _is_clearer_by_words(self, pair: Stretch) -> bool:
        """True if the tree marks much that both lines have, as in a call that lost its wrapper."""
        lines = [self.line(*place) for place in pair.places()]
        sizes = [_marked_size([line.marks]) for line in lines]
        if min(sizes) < _SHORT_MARK_CHARS or not self._may_compare_by_line(pair):
            return False
        marks = word_marks(lines[0].text, lines[1].text)
        return marks is not None and 0 < _marked_size(marks) <= _MAX_WORDS_SHARE * sum(sizes)

    def _is_respaced(self, i: int, j: int, moves: set[int]) -> bool:
        """True if whitespace regrouped a line. The margin of a longer move gets a label instead."""
        old, new = self._text(0, i), self._text(1, j)
        if self._columns_matter and margin_of(old) != margin_of(new):
            return all(len(self._view.alignment.rows(move, 1)) == 1 for move in moves)
        is_edited = (0, i) in self.marks or (1, j) in self.marks
        return not is_edited and old.strip() != new.strip()

    def _share_changes(self, stretch: Stretch, more: Iterable[int] = ()) -> None:
        places = list(stretch.places())
        own = {id(found): found for place in places if (found := self.changes.get(place))}
        if shared := frozenset(more).union(*own.values()):
            self.changes.update(dict.fromkeys(places, shared))

    def _mark_whole(self, stretch: Stretch) -> None:
        self._share_changes(stretch)
        for place in stretch.places():
            self._mark_line(*place)

    def _mark_line(self, side: int, row: int) -> None:
        change, size = self._first_change(side, row), len(self._text(side, row))
        self.marks[side, row] = (Mark("insert" if side else "delete", 0, size, change),)

    def _first_change(self, side: int, row: int) -> int | None:
        marks = self.marks.get((side, row))
        return marks[0].change if marks else next(iter(self.changes.get((side, row), ())), None)

    def _mark_words(self, i: int, j: int) -> bool:
        """False if one line is no edit of the other."""
        places = (0, i), (1, j)
        texts = [self._text(*place) for place in places]
        # A new margin is worth a mark only if it may be the edit, or a part of it.
        starts = [0, 0]
        if not self._columns_matter and not any(map(self._has_edited_margin, places)):
            starts = [len(margin_of(text)) for text in texts]
        marks = word_marks(texts[0][starts[0] :], texts[1][starts[1] :])
        for place, start, own in zip(places, starts, marks or (), strict=False):
            change = self._first_change(*place)
            self.marks[place] = tuple(
                replace(mark, start=start + mark.start, end=start + mark.end, change=change)
                for mark in own
            )
        return marks is not None

    def _has_edited_margin(self, place: tuple[int, int]) -> bool:
        side, row = place
        margin = len(margin_of(self._text(side, row)))
        layers = self._view.sides[side].layers.get(row, ())
        return any(mark.kind != "move" and mark.start < margin for mark in layers)

    def _by_line(self, gap: Stretch, dropped: Sequence[Stretch] = ()) -> Iterator[Stretch]:
        """Compare lines that the tree does not pair, as a line diff would."""
        olds, news = gap.before, gap.after
        if not (olds or news):
            return
        for stretch in dropped:
            self._mark_whole(stretch)
        is_rewrite = all(
            any(self._is_edited(side, row) for row in rows) for side, rows in enumerate(gap[1:])
        )
        blocks = [
            (i, j, size)
            for i, j, size in matching_blocks(*self._keys(gap))
            # A lone `}` or blank line would cut a rewritten block in two, unless it is at an end.
            if not is_rewrite or any(_WORD.search(self._text(0, row)) for row in olds[i : i + size])
        ]
        for part in self._around(gap, blocks):
            yield from self._by_likeness(part) if part.pairing == "none" else [part]

    def _around(self, gap: Stretch, blocks: Sequence[Block]) -> Iterator[Stretch]:
        """Cut a gap at some runs of equal lines, which become context."""
        parts = []
        for gone, added, size in gaps_around(blocks, len(gap.before), len(gap.after)):
            olds, news = gap.before[gone.start :], gap.after[added.start :]
            parts.append(Stretch("none", olds[: len(gone)], news[: len(added)]))
            parts.append(Stretch("same", olds[len(gone) :][:size], news[len(added) :][:size]))
        self._unmark(gap, parts[1::2])
        return (part for part in parts if part.before or part.after)

    def _without_equal_ends(self, gap: Stretch) -> Iterator[Stretch]:
        olds, news = self._keys(gap)
        head = sum(takewhile(bool, map(eq, olds, news)))
        tail = sum(takewhile(bool, map(eq, reversed(olds[head:]), reversed(news[head:]))))
        return self._around(gap, [(0, 0, head), (len(olds) - tail, len(news) - tail, tail)])

    def _keys(self, gap: Stretch) -> tuple[list[object], list[object]]:
        return [self._key(0, row) for row in gap.before], [self._key(1, row) for row in gap.after]

    def _key(self, side: int, row: int) -> object:
        """What a line must equal to be context. One that moved or was left out equals none."""
        marks = self.marks.get((side, row), ())
        if self.is_moved(side, row) or not (marks or self._is_blank(side, row)):
            return side, row
        return self._view.lines(side)[row] if marks else ""

    def _unmark(self, gap: Stretch, equal: Sequence[Stretch]) -> None:
        """Make context of equal lines. What is left of the gap then stands for their changes."""
        places = [place for stretch in equal for place in stretch.places()]
        freed = frozenset[int]().union(*{self.changes[p] for p in places if p in self.changes})
        for place in gap.places():
            if freed and not self.is_moved(*place):
                if place in self.marks or self._is_blank(*place):
                    self.changes[place] = freed.union(self.changes.get(place, ()))
            elif place in self._regrouping and self._is_blank(*place):
                self.changes[place] = frozenset([self._regrouping[place]])
            if place in self.changes and place not in self.marks:
                self._mark_line(*place)
        for place in places:
            self.marks.pop(place, None)
            self.changes.pop(place, None)

    def _by_likeness(self, gap: Stretch) -> Iterator[Stretch]:
        olds, news = gap.before, gap.after
        texts = (
            [self._text(side, row) if self._is_edited(side, row) else "" for row in rows]
            for side, rows in enumerate((olds, news))
        )
        alike = alike_lines(*texts) if 0 < len(olds) <= self._word_pairs_left and news else []
        self._word_pairs_left -= len(alike)
        pairs = [
            (i, j)
            for i, j in alike
            if self._is_edited(0, olds[i]) and _WORD.search(self._text(1, news[j]))
            if self._is_edited(1, news[j])
            if self._mark_words(olds[i], news[j])
        ]
        for gone, added in gaps_between(pairs, len(olds), len(news)):
            rest = Stretch("none", olds[gone.start : gone.stop], news[added.start : added.stop])
            yield from self._without_equal_ends(rest)
            if gone.stop < len(olds):
                pair = Stretch("words", olds[gone.stop :][:1], news[added.stop :][:1])
                self._share_changes(pair)
                # Only the margin differs, and the tree has found that to be layout.
                if not _marked_size(
                    self.marks[place] for place in pair.places()
                ) and self._may_compare_by_line(pair):
                    for place in pair.places():
                        del self.marks[place], self.changes[place]
                    pair = pair._replace(pairing="same")
                yield pair

    def _is_edited(self, side: int, row: int) -> bool:
        is_marked = (side, row) in self.marks and not self.is_moved(side, row)
        return is_marked and not self._is_blank(side, row)

    def _regions(self, stretches: Iterable[Stretch]) -> Iterator[list[Stretch]]:
        """Each group of edits that lie close together, by the tree or else by line."""
        region: list[Stretch] = []
        #: By side, the labelled moves whose end there has been met.
        met: tuple[set[int], set[int]] = set(), set()
        longest_open = 0
        for is_same, run in groupby(stretches, lambda stretch: stretch.pairing == "same"):
            own = list(run)
            line_count = sum(len(each.after) for each in own)
            # A move is read with the lines that it passes, if those are fewer than its own.
            if is_same and line_count >= max(_SEPARATING_LINES, longest_open):
                yield from (self._shorter(region), own)
                region, met, longest_open = [], (set(), set()), 0
                continue
            region += own
            if not is_same and self.moves:
                for side, row in (place for each in own for place in each.places()):
                    met[side].update(self._labelled_moves(side, row))
                alignment = self._view.alignment
                moves = (move for move in met[0] ^ met[1] if move < len(alignment.edits))
                longest_open = max((len(alignment.rows(move, 1)) for move in moves), default=0)
        yield self._shorter(region)

    def _shorter(self, region: list[Stretch]) -> list[Stretch]:
        if len(region) < 2:
            return region
        first, last = region[0], region[-1]
        whole = Stretch(
            "none",
            range(first.before.start, last.before.stop),
            range(first.after.start, last.after.stop),
        )
        moves = self._moves_within(whole)
        if not self._may_compare_by_line(whole, moves):
            return region
        olds, news = (
            [line for row in rows if _WORD.search(line := self._view.lines(side)[row])]
            for side, rows in enumerate(whole[1:])
        )
        by_line = len(olds) + len(news) - 2 * sum(n for *_, n in matching_blocks(olds, news))
        shown = [p for p in whole.places() if p in self.changes and _WORD.search(self._text(*p))]
        edited = sum(not self.is_moved(*place) or self._has_edit(place) for place in shown)
        # Code that only moved is read at one of its ends.
        by_tree = edited + (len(shown) - edited) // 2
        if not edited or by_tree - by_line < _MIN_SAVED_LINES:
            return region
        self.moves |= dict.fromkeys(moves, "spelled out")
        self._mark_whole(whole)
        return list(self._by_line(whole))

    def _has_edit(self, place: tuple[int, int]) -> bool:
        return any(mark.kind != "move" for mark in self.marks.get(place, ()))

    def _moves_within(self, stretch: Stretch) -> set[int]:
        """The labelled moves that have both their ends in a stretch."""
        alignment = self._view.alignment
        return {
            move
            for move in set[int]().union(*starmap(self._labelled_moves, stretch.places()))
            if move < len(alignment.edits)
            if all(
                alignment.rows(move, side)[0] in rows and alignment.rows(move, side)[-1] in rows
                for side, rows in enumerate((stretch.before, stretch.after))
            )
        }

    def _attach_rewrapped(self) -> None:
        """Show the old lines of text that was only wrapped anew, if it borders on an edit.

        They may be a part of the same statement, which could not be read without them.
        """
        for one, other in pairwise(self.all):
            for stretch, beside, end in ((one, other, 0), (other, one, -1)):
                if stretch.pairing == "rewrapped" and (0, stretch.before[0]) not in self.changes:
                    nearest = [(side, rows[end]) for side, rows in enumerate(beside[1:]) if rows]
                    edited = (self.changes[p] for p in nearest if self._is_edited(*p))
                    self._share_changes(stretch, frozenset[int]().union(*edited))

    def _show_causes(self) -> None:
        """For a change that no line shows, show the whitespace above it, which may have caused it.

        A statement can change blocks while its own lines stay as they were.
        """
        view, alignment = self._view, self._view.alignment
        shown = frozenset[int]().union(*set(self.changes.values()))
        silent = [
            index
            for index, change in enumerate(view.diff.changes)
            if index not in shown and view.is_marked(change) and not self._has_new_margin(index)
        ]
        texts = (source.text for source in alignment.sources)
        if not silent or not (self._columns_matter or has_same_characters(*texts)):
            return
        differing = [index for index, stretch in enumerate(self.all) if self._differs(stretch)]
        for change in silent if differing else ():
            side = 1 if alignment.edits[change].after else 0
            if not (rows := alignment.rows(change, side)):
                continue
            above = bisect_right(differing, rows.start, key=lambda at: self.all[at][1:][side].start)
            stretch = self.all[index := differing[max(above - 1, 0)]]
            if not any(place in self.changes for place in stretch.places()):
                self._share_changes(stretch, [change])
                self._mark_whole(stretch)
                self.all[index] = stretch._replace(pairing="none")

    def _has_new_margin(self, change: int) -> bool:
        """True for code that gets a label for its new margin."""
        rows = [self._view.alignment.rows(change, side) for side in (0, 1)]
        margins = {margin_of(self._text(side, own[0])) for side, own in enumerate(rows) if own}
        return self._columns_matter and change in self.moves and len(margins) > 1

    def _differs(self, stretch: Stretch) -> bool:
        olds, news = self._view.lines(0), self._view.lines(1)
        return stretch.pairing != "same" or olds[stretch.before[0]] != news[stretch.after[0]]

    def _may_compare_by_line(self, stretch: Stretch, given_up: Collection[int] = ()) -> bool:
        """False if that would show what was left out, or lose a mark on a line end, or a move.

        The moves that are `given_up` may be lost.
        """
        return not self._view.unmarked and all(
            self._labelled_moves(*place).issubset(given_up)
            and (self._is_blank(*place) or all(m.start < m.end for m in self.marks.get(place, ())))
            for place in stretch.places()
        )


def _marked_size(sides: Iterable[Iterable[Mark]]) -> int:
    return sum(mark.end - mark.start for marks in sides for mark in marks if not mark.kept)


def _size(texts: Iterable[str]) -> int:
    return sum(len(word) for text in texts for word in text.split())


def _start_with_one_word(old: Line, new: Line) -> bool:
    """Such as a key, whose whole value may have changed."""
    words = [_WORD.search(text) for text in (old.text, new.text, unmarked_text(old))]
    return all(words) and len({word[0] for word in words if word}) == 1
