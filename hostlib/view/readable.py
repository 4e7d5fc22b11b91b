"""A diff as every readable format shows it: each line with its sign, its marks and its labels.

`AlignedView` marks every change just as the wire has it. This is built on it, and says less: it
labels only some moves, shows a rewritten block whole, and folds what a group explains.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, groupby, takewhile, zip_longest
from typing import Final, Literal

from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.align.rows import RowPair, passages
from hostlib.diff.result import Span
from hostlib.lazy import cached_property, regex
from hostlib.records import NamedTuple, record, replace
from hostlib.syntax.spacing import margin_of
from hostlib.view.aligned import AlignedView, hunks_around, is_known, known_parts
from hostlib.view.labelled_moves import MoveForm, edits_in_moves_between_files
from hostlib.view.marked_lines import LinePairing, MarkedLines, SideRow, Stretch
from hostlib.view.painting import Line
from hostlib.view.stretches import stretches_of

#: A space is for context: a line that both sides have, whitespace aside. `-` and `+` are for a line
#: that went, came or was edited, and `<` and `>` for one that only moved, or changed blocks. `~` is
#: for one that differs in nothing that is shown: it was wrapped anew, or its changes are left out.
Sign = Literal[" ", "-", "+", "<", ">", "~"]

_EDITED: Final[tuple[Sign, Sign]] = "-", "+"
_MOVED: Final[tuple[Sign, Sign]] = "<", ">"
# Up to this many grouped rows right beside a real edit are read as a part of it, and are not
# folded.
_MAX_ATTACHED_ROWS: Final = 6
# What each line of a comment starts with.
_LEADER: Final = regex(r"\s*([^\w\s]+)\s")


@record
class ReadableRow:
    """Two lines that stand side by side. One may be absent."""

    before: Line | None
    after: Line | None
    signs: tuple[Sign, Sign]
    pairing: LinePairing
    #: The groups that explain the row, if it is folded.
    groups: frozenset[int] = frozenset()

    @property
    def lines(self) -> tuple[Line | None, Line | None]:
        return self.before, self.after

    @property
    def is_pair(self) -> bool:
        """True for one line that was edited into the other."""
        return self.pairing in ("tokens", "words")


class MoveLabel(NamedTuple):
    """One end of a move."""

    change: int
    here: Span
    there: Span
    edit_count: int


class Shift(NamedTuple):
    """Lines whose margin changed, in a language in which no bracket shows where a block ends."""

    rows: range
    is_deeper: bool


class ReadableDiff:
    """Rows are made on demand, so a large file is cheap."""

    def __init__(self, view: AlignedView, focus: Sequence[range] = ()) -> None:
        """With a `focus`, hunks are only at those rows of the after side."""
        self.view, self._focus = view, focus
        #: A structural diff has stretches, with marks of their own. A line diff has neither.
        self.stretches: list[Stretch] = []
        self.marked: MarkedLines | None = None
        #: For each row, the number of its old and its new line.
        self.pairs: list[RowPair] = []
        #: By the index of each row that is no context, how its lines are paired.
        self._pairings: dict[int, LinePairing] = {}
        #: By the index of each folded row, its groups.
        self.folded: dict[int, frozenset[int]] = {}
        self._rewrapped: dict[int, Stretch] = {}
        self._grouped: Mapping[int, int] = {}
        self._is_rewrap = cache(self._find_is_rewrap)
        if isinstance(view.alignment, LineAlignment):
            self._take_line_diff()
        else:
            self.stretches, self.marked = stretches_of(view)
            for stretch in self.stretches:
                self._add(stretch)
        # If a patch's line numbers do not add up, an edit may be paired with a line that the patch
        # does not have. That line is dropped from the row.
        old, new = view.alignment.sources
        for index in self._pairings if old.hunks else ():
            if is_known(view.alignment, self.pairs[index]):
                i, j = self.pairs[index]
                self.pairs[index] = (
                    i if i is not None and old.is_known(i) else None,
                    j if j is not None and new.is_known(j) else None,
                )

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, index: int) -> ReadableRow:
        old, new = (
            None if row is None else self.line(side, row)
            for side, row in enumerate(self.pairs[index])
        )
        pairing, groups = self._pairings.get(index, "same"), self.folded.get(index, frozenset())
        if stretch := self._rewrapped.get(index):
            old, new = (line and self._without_rewrapping(line, stretch) for line in (old, new))
        if pairing == "words" and old and not any(mark.kept for mark in old.marks):
            pairing = "none"  # The lines look alike, but share no word.
        return ReadableRow(old, new, self.signs(index), pairing, groups)

    def line(self, side: int, row: int) -> Line:
        return self.marked.line((side, row)) if self.marked else self.view.line(side, row)

    @property
    def move_forms(self) -> Mapping[int, MoveForm]:
        """How each move is shown, by its index among the view's changes."""
        return self.marked.moves if self.marked else {}

    def signs(self, index: int) -> tuple[Sign, Sign]:
        """Return the signs of a row's two lines. A side with no line gets a space."""
        i, j = self.pairs[index]
        if index in self._pairings:
            old, new = (
                " " if row is None else self._sign(side, row) for side, row in enumerate((i, j))
            )
            return old, new
        assert i is not None and j is not None
        if j in self._shifted_rows:
            return _MOVED
        is_shared = has_same_words(self.view.lines(0)[i], self.view.lines(1)[j])
        return (" ", " ") if is_shared else ("~", "~")

    def hunks(self, context: int = 3, *, layout: bool = False) -> list[range]:
        """The ranges of rows worth showing: each edit and the ends of each move, with context.

        With `layout`, rows that differ only in layout are worth showing too.
        """
        notable = self._notable
        if layout:
            olds, news = self.view.lines(0), self.view.lines(1)
            notable = notable | {
                index
                for index, (i, j) in enumerate(self.pairs)
                if i is None or j is None or olds[i] != news[j]
            }
        return self.around(sorted(notable), context)

    def around(self, indexes: Sequence[int], context: int) -> list[range]:
        """The ranges that hold some rows, given in order, with what context there is."""
        if self._focus:
            wanted = {row for rows in self._focus for row in range(rows.start - 1, rows.stop + 1)}
            anchors = list(accumulate((j or 0 for _, j in self.pairs), max))
            indexes = [index for index in indexes if anchors[index] in wanted]
        hunks = known_parts(
            self.view.alignment, hunks_around(indexes, context, len(self)), self.pairs
        )
        return [
            hunk
            for hunk in hunks
            if bisect_left(indexes, hunk.start) < bisect_left(indexes, hunk.stop)
        ]

    def fold(
        self, changes: Mapping[int, int], rows: Sequence[Mapping[int, int]] = ({}, {})
    ) -> None:
        """Take out of the hunks the rows that groups wholly explain, and no others.

        `changes` has groups by a change's index. For a line diff, `rows` has them by side and row.
        """

        @cache
        def groups_of(own: frozenset[int]) -> frozenset[int | None]:
            return frozenset(map(changes.get, own))

        def explaining(index: int) -> frozenset[int] | None:
            places = [place for place in self._places(index) if self._is_changed(place)]
            if self.marked:
                found = set[int | None]().union(*(groups_of(self._changes[p]) for p in places))
            else:
                found = {rows[side].get(row) for side, row in places}
            return None if None in found else frozenset(g for g in found if g is not None)

        self._grouped, self.folded = changes, {}
        for run in self._runs() if changes or any(rows) else ():
            explained = [(index, explaining(index)) for index in run]
            parts = [list(part) for _, part in groupby(explained, lambda each: each[1] is None)]
            for part in parts:
                if len(parts) == 1 or len(part) > _MAX_ATTACHED_ROWS:
                    self.folded |= {index: groups for index, groups in part if groups}
        # These cached properties depend on what is folded.
        for name in ("_notable", "move_labels", "shifts", "_shifted_rows"):
            vars(self).pop(name, None)

    def is_regrouped(self, side: int, row: int) -> bool:
        """True for a line whose whitespace may have put some code in another block or statement."""
        return any(
            self.move_forms.get(each) == "in place" for each in self._changes.get((side, row), ())
        )

    def count_signs(self, *, with_folded: bool = False) -> Counter[str]:
        """How many lines went, came or moved, by their signs."""
        indexes = self._notable.intersection(self._pairings).union(self.changed_rows())
        counted = indexes if with_folded else indexes - self.folded.keys()
        signs = [self._sign(*place) for index in counted for place in self._places(index)]
        signs += [">"] * len(self._shifted_rows)
        return Counter(sign for sign in signs if sign != "~")

    def changed_rows(self) -> Iterator[int]:
        """The index of each row with a change or a move, folded or not."""
        return (i for i in self._pairings if any(map(self._is_changed, self._places(i))))

    @cached_property
    def move_labels(self) -> dict[SideRow, list[MoveLabel]]:
        """The labels of the moves, by the line at which each end of a move starts."""
        labels: dict[SideRow, list[MoveLabel]] = {}
        for index, form in sorted(self.move_forms.items()):
            change = self.view.changes[index]
            if form != "labelled" or not self.view.is_marked(change):
                continue
            for side, there in enumerate((change.after, change.before)):
                here = self.view.span_here(change, side)
                if here and there and not self._is_folded_move(index, (side, here.start_row)):
                    label = MoveLabel(index, here, there, self._edit_counts[index])
                    labels.setdefault((side, here.start_row), []).append(label)
        return labels

    @cached_property
    def shifts(self) -> dict[int, Shift]:
        """The runs of lines that a new `if` takes in, or that leave a block, by first new row."""
        if not (self.marked and self.marked.columns_matter):
            return {}
        alignment = self.view.alignment
        starts = {index + 1 for index in self.changed_rows() if index not in self.folded}
        starts |= {
            self._indexes[1, rows.start]
            for move, form in self.move_forms.items()
            if form == "in place" and (rows := alignment.rows(move, 1))
        }
        found: dict[int, Shift] = {}
        reached = 0
        for start in sorted(starts):
            if start >= reached and (indexes := self._shifted_from(start)):
                first, last = (self.pairs[index][1] for index in (indexes[0], indexes[-1]))
                assert first is not None and last is not None
                found[first] = Shift(range(first, last + 1), self._shift(indexes[0]) > 0)
                reached = indexes[-1] + 1
        return found

    def _shifted_from(self, start: int) -> list[int]:
        direction = 0

        def continues(index: int) -> bool:
            nonlocal direction
            if self._is_blank(index):
                return True
            shift = 0 if index in self._pairings else self._shift(index)
            direction = direction or shift
            return shift * direction > 0

        run = takewhile(continues, range(start, len(self)))
        return [index for index in run if not self._is_blank(index)]

    def _shift(self, index: int) -> int:
        old, new = (len(margin_of(self.view.lines(side)[row])) for side, row in self._places(index))
        return new - old

    @cached_property
    def _shifted_rows(self) -> set[int]:
        return {row for shift in self.shifts.values() for row in shift.rows}

    @cached_property
    def _indexes(self) -> dict[SideRow, int]:
        return {place: index for index in range(len(self)) for place in self._places(index)}

    @cached_property
    def _notable(self) -> set[int]:
        notable = set[int]()
        for run in self._runs():
            for is_open, part in groupby(
                run, lambda i: i not in self.folded and (self._has_edit(i) or self._is_blank(i))
            ):
                # Blank lines that came or went with an edit are a part of it.
                if is_open and any(map(self._has_edit, own := list(part))):
                    notable.update(own)
        ends = [
            (side, row)
            for (side, _), labels in self.move_labels.items()
            for label in labels
            for row in (label.here.start_row, label.here.last_row)
        ]
        ends += [(1, shift.rows[end]) for shift in self.shifts.values() for end in (0, -1)]
        return notable | {self._indexes[place] for place in ends if place in self._indexes}

    def _take_line_diff(self) -> None:
        self.pairs, edited = self.view.pairs, self.view.rows.edited
        olds, news = (side.layers for side in self.view.sides)
        self._pairings = {
            index: "words" if i is not None and edited.get(i, -1) == j else "none"
            for index, (i, j) in enumerate(self.pairs)
            if i in olds or j in news or i is None or j is None
        }

    def _add(self, stretch: Stretch) -> None:
        assert self.marked
        pairing, olds, news = stretch
        start = len(self.pairs)
        if pairing != "same" and self.marked.has_move(stretch):
            # Moved code beside unrelated code would look like its other version.
            self.pairs += [*((i, None) for i in olds), *((None, j) for j in news)]
            pairing = "none" if pairing == "none" else "rewrapped"
        else:
            self.pairs += zip_longest(olds, news)
        indexes = range(start, len(self.pairs))
        if pairing != "same":
            self._pairings.update(dict.fromkeys(indexes, pairing))
        if stretch.pairing == "rewrapped":
            self._rewrapped.update(dict.fromkeys(indexes, stretch))

    def _without_rewrapping(self, line: Line, stretch: Stretch) -> Line:
        """A line of a rewrapped stretch, without the marks that only say that it was rewrapped.

        Those are on the line breaks in a string, and on the `#` before each line of a comment.
        """
        firsts = (self.view.lines(side)[rows[0]] for side, rows in enumerate(stretch.sides))
        old, new = map(_LEADER.match, firsts)
        leader = old[1] if old and new and old[1] == new[1] else None
        start = len(margin_of(line.text))
        marks = (
            mark
            for mark in line.marks
            if not self._is_rewrap(mark.change)
            if mark.kind == "move" or mark.start > start or line.text[: mark.end].strip() != leader
        )
        return replace(line, marks=tuple(marks))

    def _find_is_rewrap(self, change: int | None) -> bool:
        """True for an edit of whitespace alone, which adds or removes a line break."""
        alignment = self.view.alignment
        if change is None or change >= len(alignment.edits) or change in self.move_forms:
            return False
        old, new = alignment.texts(change)
        return alignment.is_blank(change) and old.count(b"\n") != new.count(b"\n")

    def _runs(self) -> Iterator[list[int]]:
        """Yield the indexes of each run of rows that are not context."""
        for _, run in groupby(enumerate(self._pairings), lambda each: each[1] - each[0]):
            yield [index for _, index in run]

    def _places(self, index: int) -> list[SideRow]:
        return [(side, row) for side, row in enumerate(self.pairs[index]) if row is not None]

    def _is_blank(self, index: int) -> bool:
        return not any(self.view.lines(side)[row].strip() for side, row in self._places(index))

    @property
    def _changes(self) -> Mapping[SideRow, frozenset[int]]:
        return self.marked.changes if self.marked else {}

    def _is_changed(self, place: SideRow) -> bool:
        if self.marked:
            return place in self.marked.changes
        return place[1] in self.view.sides[place[0]].layers

    def _has_edit(self, index: int) -> bool:
        return any(self._is_changed(p) and self._sign(*p) in _EDITED for p in self._places(index))

    def _sign(self, side: int, row: int) -> Sign:
        if not self._is_changed((side, row)):
            return "~" if self.view.lines(side)[row].strip() else _EDITED[side]
        marks = self.marked.marks.get((side, row), ()) if self.marked else ()
        is_only_moved = marks and all(mark.kind == "move" for mark in marks)
        if is_only_moved and (side, row) not in self._edited_in_moves:
            return _MOVED[side]
        return _EDITED[side]

    @cached_property
    def _edited_in_moves(self) -> set[SideRow]:
        """Moved lines with an edit on either side. One that only lost text has no mark itself."""
        assert self.marked
        found, marks = set[SideRow](), self.marked.marks
        for move in self.view.alignment.moves:
            if self.move_forms[move] == "labelled" and self._edit_counts[move]:
                for olds, news, is_line_by_line in passages(self.view.alignment, move):
                    places = [] if is_line_by_line else list(Stretch("none", olds, news).places())
                    if any(m.kind != "move" for place in places for m in marks.get(place, ())):
                        found.update(places)
        return found

    @cached_property
    def _edit_counts(self) -> dict[int, int]:
        alignment = self.view.alignment
        inside = {move: alignment.inside(move) for move in alignment.moves}
        between_files = edits_in_moves_between_files(self.view)
        return {move: len(edits) for move, edits in (*inside.items(), *between_files.items())}

    def _is_folded_move(self, move: int, start: SideRow) -> bool:
        """True if groups explain a move, and every change of this file on its first line.

        A move that is only a part of another change, such as a new class, keeps its label.
        """
        layers = self.view.sides[start[0]].layers.get(start[1], ())
        own_count = len(self.view.diff.changes)
        changes = {move, *(m.change for m in layers if (m.change or 0) < own_count)}
        return changes <= self._grouped.keys()


def has_same_words(old: str, new: str) -> bool:
    return old == new or "".join(old.split()) == "".join(new.split())
