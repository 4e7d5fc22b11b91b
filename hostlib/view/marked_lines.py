"""The marks that a reader is shown on each line. They start as the tree's, and may be replaced."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Final, Literal

from hostlib.lazy import regex
from hostlib.records import NamedTuple, replace
from hostlib.syntax.languages import is_known, resolve
from hostlib.syntax.spacing import margin_of
from hostlib.view.aligned import AlignedView
from hostlib.view.labelled_moves import MoveForm
from hostlib.view.painting import Line, Mark, flattened
from hostlib.view.word_marks import word_marks

#: A side, and a row of that side.
SideRow = tuple[int, int]

#: "same": each line is the one beside it, whitespace aside.
#: "tokens" and "words": one line that was edited, with marks by the tree or by its words.
#: "rewrapped": lines that keep the same text, but not one to one. They may be edited too.
#: "none": lines that keep nothing of those beside them.
LinePairing = Literal["same", "tokens", "words", "rewrapped", "none"]

_WORD: Final = regex(r"\w")


class Stretch(NamedTuple):
    """Old and new lines that a reader compares."""

    pairing: LinePairing
    before: range
    after: range

    @property
    def sides(self) -> tuple[range, range]:
        return self.before, self.after

    def places(self) -> Iterator[SideRow]:
        return ((side, row) for side, rows in enumerate(self.sides) for row in rows)


class MarkedLines:
    def __init__(self, view: AlignedView, moves: Mapping[int, MoveForm]) -> None:
        """A move that has no form in `moves` keeps its marks."""
        self.view, self.moves = view, dict(moves)
        language = view.diff.language
        self.columns_matter = bool(
            language and is_known(language) and resolve(language).columns_matter
        )
        self.marks = {
            (side, row): marks
            for side, painted in enumerate(view.sides)
            for row, layers in painted.layers.items()
            if (marks := flattened(list(self._in_their_forms(side, layers))))
        }
        #: The changes that a line shows. Lines that are read together share them, so that a group
        #: folds all of those lines or none.
        self.changes = {place: self._changes_on(place) for place in self.marks}
        #: The move for each line at an end of an "in place" move. The whitespace of such a line may
        #: be what put the code under another parent.
        self.in_place_move_ends = {
            place: move
            for move, form in moves.items()
            if form == "in place" and view.is_marked(view.changes[move])
            for place in self._ends_of(move)
        }

    def line(self, place: SideRow) -> Line:
        return Line(place[1], self.text(place), self.marks.get(place, ()))

    def text(self, place: SideRow) -> str:
        return self.view.alignment.sources[place[0]].line(place[1])

    def text_as_saved(self, place: SideRow) -> str:
        """Return a line's text with any CR that ends it."""
        return self.view.lines(place[0])[place[1]]

    def is_blank(self, place: SideRow) -> bool:
        return not self.text(place).strip()

    def has_word(self, place: SideRow) -> bool:
        return bool(_WORD.search(self.text(place)))

    def labelled_moves(self, place: SideRow) -> set[int]:
        """Return the labelled moves that hold a part of a line, even if edits cover all of it."""
        changes = (mark.change for mark in self._layers(place))
        return {move for move in changes if move is not None and self.moves.get(move) == "labelled"}

    def has_move(self, stretch: Stretch) -> bool:
        return any(map(self.labelled_moves, stretch.places()))

    def has_edit(self, place: SideRow) -> bool:
        return any(mark.kind != "move" for mark in self.marks.get(place, ()))

    def is_edited_in_place(self, place: SideRow) -> bool:
        """True for a marked line that is not blank, and not a part of a labelled move."""
        return place in self.marks and not self.labelled_moves(place) and not self.is_blank(place)

    def may_compare_by_line(self, stretch: Stretch, expendable_moves: Collection[int] = ()) -> bool:
        """False if a line diff would lose a move or a mark on a line end, or show unmarked changes.

        The `expendable_moves` may be lost.
        """
        return not self.view.unmarked and all(
            self.labelled_moves(place).issubset(expendable_moves)
            and (self.is_blank(place) or all(m.start < m.end for m in self.marks.get(place, ())))
            for place in stretch.places()
        )

    def share_changes(self, stretch: Stretch, more: Iterable[int] = ()) -> None:
        places = list(stretch.places())
        own = {found for place in places if (found := self.changes.get(place))}
        if shared := frozenset(more).union(*own):
            self.changes.update(dict.fromkeys(places, shared))

    def mark_whole(self, stretch: Stretch) -> None:
        self.share_changes(stretch)
        for place in stretch.places():
            self._mark_line(place)

    def mark_words(self, pair: Stretch) -> bool:
        """Mark the words that differ in two lines. Return False, and do nothing, for a rewrite."""
        places = list(pair.places())
        texts, starts = list(map(self.text, places)), [0, 0]
        # A new margin is worth a mark only if it may be the edit, or a part of it.
        if not self.columns_matter and not any(map(self._has_edited_margin, places)):
            starts = [len(margin_of(text)) for text in texts]
        marks = word_marks(texts[0][starts[0] :], texts[1][starts[1] :])
        for place, start, own in zip(places, starts, marks or (), strict=False):
            change = self._first_change(place)
            self.marks[place] = tuple(
                replace(mark, start=start + mark.start, end=start + mark.end, change=change)
                for mark in own
            )
        return marks is not None

    def unmark(self, equal: Iterable[Stretch], within: Stretch) -> None:
        """Turn equal lines into context, and hand their changes to the other lines `within`."""
        places = [place for stretch in equal for place in stretch.places()]
        freed = frozenset[int]().union(*{self.changes[p] for p in places if p in self.changes})
        for place in within.places():
            if freed and not self.labelled_moves(place):
                if place in self.marks or self.is_blank(place):
                    self.changes[place] = freed.union(self.changes.get(place, ()))
            elif place in self.in_place_move_ends and self.is_blank(place):
                self.changes[place] = frozenset([self.in_place_move_ends[place]])
            if place in self.changes and place not in self.marks:
                self._mark_line(place)
        for place in places:
            self.marks.pop(place, None)
            self.changes.pop(place, None)

    def _layers(self, place: SideRow) -> list[Mark]:
        """The tree's own marks, with those that others cover."""
        return self.view.sides[place[0]].layers.get(place[1], [])

    def _in_their_forms(self, side: int, layers: list[Mark]) -> Iterator[Mark]:
        for mark in layers:
            form = None if mark.change is None else self.moves.get(mark.change)
            if form == "spelled out":
                yield replace(mark, kind="delete" if side == 0 else "insert")
            elif form != "in place":
                yield mark

    def _changes_on(self, place: SideRow) -> frozenset[int]:
        """Return the changes of a line's edits, or else its moves and the changes under them."""
        edits = [mark for mark in self.marks[place] if mark.kind != "move"]
        marks = edits or self._layers(place)
        return frozenset(mark.change for mark in marks if mark.change is not None)

    def _ends_of(self, move: int) -> Iterator[SideRow]:
        """Yield a move's first and last line on each side, and any blank line next to them."""
        for side in (0, 1):
            if rows := self.view.alignment.rows(move, side):
                yield from ((side, rows[0]), (side, rows[-1]))
                for row in (rows.start - 1, rows.stop):
                    if 0 <= row < len(self.view.lines(side)) and self.is_blank((side, row)):
                        yield side, row

    def _mark_line(self, place: SideRow) -> None:
        change, size = self._first_change(place), len(self.text(place))
        self.marks[place] = (Mark("insert" if place[0] else "delete", 0, size, change),)

    def _first_change(self, place: SideRow) -> int | None:
        marks = self.marks.get(place)
        return marks[0].change if marks else next(iter(self.changes.get(place, ())), None)

    def _has_edited_margin(self, place: SideRow) -> bool:
        margin = len(margin_of(self.text(place)))
        return any(mark.kind != "move" and mark.start < margin for mark in self._layers(place))


def marked_size(marks: Iterable[Mark]) -> int:
    return sum(mark.end - mark.start for mark in marks if not mark.kept)
