"""The hunks and folds of each file, as the page's template takes them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Final, Literal, NamedTuple

from hostlib.diff.result import Span
from hostlib.render.inline import sign, stanzas
from hostlib.render.overview import kept_notes
from hostlib.render.syntax import Highlighter, colored_segments
from hostlib.render.text import count, hunk_definitions, move_labels
from hostlib.review.results.review import FileReview, Review
from hostlib.view import AlignedView, Line, Mark, Row

if TYPE_CHECKING:
    from hostlib.render.lexing import Token

# Past these, for one fold and for the page, lines are left out and not just folded.
_MAX_FOLD_ROWS: Final = 1500
_MAX_PAGE_ROWS: Final = 10_000
_NAMED_DEFINITIONS: Final = 4
_TONES: Final = {"-": "old", "+": "new", "<": "moved", ">": "moved", "": ""}

#: The class that some text is marked with, and its pieces with their kinds of token.
Part = tuple[str, list[tuple[str, str]]]


class _Link(NamedTuple):
    """One end of a move, which leads to the other."""

    id: str
    target: str
    label: str


class _Cell(NamedTuple):
    number: int
    tone: str
    links: list[_Link]
    parts: list[Part]


class _Stanza(NamedTuple):
    is_shared: bool
    #: Old and new by turns.
    cells: list[_Cell | None]


class _Block(NamedTuple):
    kind: Literal["notice", "hunk", "fold"]
    title: str
    rows: list[Row]


class Blocks:
    """Serves one page, whose files share its room and its time for syntax colours."""

    def __init__(self, review: Review, context: int, *, expand: bool, syntax: bool) -> None:
        self._review, self._context, self._expand = review, context, expand
        self._highlighter = Highlighter(syntax)
        # Grouped changes have room of their own, so that plain lines cannot crowd them out.
        self._plain_room = self._grouped_room = _MAX_PAGE_ROWS
        self._path_numbers: dict[str, int] = {}

    def anchor(self, span: Span, side: int) -> str:
        """A name for one end of a move, made of numbers alone."""
        number = self._path_numbers.setdefault(span.path, len(self._path_numbers))
        return f"{('from', 'to')[side]}-{number}-{span.start_byte}-{span.end_byte}"

    def of(self, file: FileReview) -> list[tuple[str, str, list[_Stanza]]]:
        """The kind, the title and the stanzas of each block."""
        view = folded = self._review.view(file, as_cells=True)
        if view is None or view.diff.identical:
            return []
        has_groups = any(file.grouped_rows) or any(note.group is not None for note in file.notes)
        marked: dict[int, Row] = {}
        if has_groups and not self._expand:
            folded = self._review.view(file, as_cells=True, folded=True)
            marked = {index: view[index] for hunk in view.hunks(0) for index in hunk}
        assert folded is not None
        blocks = list(self._blocks(file, view, folded, marked))
        # A file with no hunk starts closed, and is not worth the time and the bytes of colours.
        has_hunk = any(block.kind == "hunk" for block in blocks)
        rows = [row for block in blocks for row in block.rows if has_hunk]
        olds = (row.before for row in rows if row.before and not _is_shared(row))
        news = (row.after for row in rows if row.after)
        tokens = [self._highlighter.tokens(view, *each) for each in enumerate((olds, news))]
        labels = move_labels(view, 0), move_labels(view, 1)
        with_all_marks = {
            (side, line.row): line
            for row in marked.values()
            for side, line in enumerate((row.before, row.after))
            if line and line.marks
        }

        def cell(row: Row, side: int) -> _Cell | None:
            if (line := (row.before, row.after)[side]) is None:
                return None
            number = view.file_row(side, line.row) + 1
            if _is_shared(row) and not side:
                return _Cell(number, "", [], [])
            moves = labels[side].get(line.row, []) if line.marks else []
            tone = _TONES[sign(line, side)] + " moved" * _is_edited_move(line)
            if not tone and (side, line.row) in with_all_marks:
                # In a hunk, a line with only grouped changes is context, on which they are faint.
                line, tone = with_all_marks[side, line.row], "grouped"
            links = [self._link(view, side, *move) for move in moves]
            return _Cell(number, tone, links, parts_of(line, tokens[side].get(line.row, ())))

        def stanza(own: list[Row]) -> _Stanza:
            return _Stanza(_is_shared(own[0]), [cell(row, s) for row in own for s in (0, 1)])

        return [(kind, title, list(map(stanza, stanzas(own)))) for kind, title, own in blocks]

    def _link(self, view: AlignedView, side: int, index: int, label: str) -> _Link:
        change = view.changes[index]
        assert change.before and change.after
        ends = self.anchor(change.before, 0), self.anchor(change.after, 1)
        return _Link(ends[side], ends[1 - side], label)

    def _blocks(
        self, file: FileReview, view: AlignedView, folded: AlignedView, marked: dict[int, Row]
    ) -> Iterator[_Block]:
        """The hunks are without what groups explain. The folds between them have every mark."""
        yield from (_Block("notice", notice.text, []) for notice in view.notices)
        has_all = len(kept_notes(self._review, file)) == len(file.notes)
        plain = "with no edit" if has_all else "with no edit but of the kinds left out"
        at = 0
        for hunk in (*folded.hunks(self._context), range(len(view), len(view))):
            if gap := range(at, hunk.start):
                grouped = [index for index in gap if index in marked]
                shown, remark = self._fitting(gap, grouped)
                what = "with changes in groups" if grouped else plain
                title = f"{count(len(gap), 'line')} {what}{remark}"
                yield _Block("fold", title, [view[index] for index in shown])
            if hunk:
                names = hunk_definitions(file, folded, hunk)[:_NAMED_DEFINITIONS]
                yield _Block("hunk", ", ".join(names), [folded[index] for index in hunk])
            at = hunk.stop

    def _fitting(self, gap: range, grouped: list[int]) -> tuple[Sequence[int], str]:
        """The rows of a fold that the page has room for, and what to say of the rest."""
        if len(gap) <= min(_MAX_FOLD_ROWS, self._plain_room):
            self._plain_room -= len(gap)
            return gap, ""
        shown = grouped[: min(_MAX_FOLD_ROWS, self._grouped_room)]
        self._grouped_room -= len(shown)
        if len(shown) < len(grouped):
            return shown, f"; {len(shown):,} are here, and --expand shows every change"
        return shown, "; only the changed ones are here" if shown else ", left out"


def parts_of(line: Line, tokens: Sequence["Token"] = ()) -> list[Part]:
    return [(_class(mark), pieces) for _, mark, pieces in colored_segments(line, tokens)]


def _is_shared(row: Row) -> bool:
    """True if the page holds a row's text once, and draws the old side as its shadow.

    The shadow of an emoji would be a blot.
    """
    return row.kind == "same" and row.after is not None and row.after.text.isascii()


def _is_edited_move(line: Line) -> bool:
    return len({mark.kind == "move" for mark in line.marks}) > 1


def _class(mark: Mark | None) -> str:
    if mark is None:
        return ""
    return "moved" if mark.kind == "move" else "edit loud" if mark.emphasised else "edit"
