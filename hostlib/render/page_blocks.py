"""The hunks and folds of each file, as the page's template takes them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Final, Literal, NamedTuple

from hostlib.diff.result import Span
from hostlib.render.inline import stanzas
from hostlib.render.overview import kept_notes
from hostlib.render.readable import ReadableReview
from hostlib.render.syntax import Highlighter, colored_segments
from hostlib.render.text import count, hunk_heading, labels, segments
from hostlib.review.results.review import FileReview
from hostlib.view import AlignedView, Line, Mark
from hostlib.view.readable import ReadableDiff
from hostlib.view.readable import ReadableRow as Row

if TYPE_CHECKING:
    from hostlib.render.lexing import Token

# Past these, for one fold and for the page, lines are left out and not just folded.
_MAX_FOLD_ROWS: Final = 1500
_MAX_PAGE_ROWS: Final = 10_000
# The same for the hunks of one file and of the page. A browser is slow to open more.
_MAX_FILE_HUNK_ROWS: Final = 5000
_MAX_PAGE_HUNK_ROWS: Final = 20_000
# A long row counts as one more for each this many characters, or marks.
_ROW_CHARS: Final = 300
_ROW_MARKS: Final = 20
_WHERE_TO_SEE: Final = "The terminal format shows them all."
_TONES: Final = {"-": "old", "+": "new", "<": "moved", ">": "moved", "~": "differs", " ": ""}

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


class _Room:
    """How many more rows some part of the page may have."""

    def __init__(self, rows: int) -> None:
        self.left = rows

    def take(self, view: ReadableDiff, indexes: Sequence[int], most: int) -> list[Row]:
        """The first rows of some, as far as they fit here and count as at most `most`."""
        rows = []
        for row in map(view.__getitem__, indexes):
            if (size := _size_of(row)) > min(most, self.left):
                break
            rows.append(row)
            most, self.left = most - size, self.left - size
        return rows


def _size_of(row: Row) -> int:
    lines = [line for line in (row.before, row.after) if line]
    if sum(len(line.text) for line in lines) < _ROW_CHARS:
        return 1
    drawn = sum(len(text) for line in lines for text, _ in segments(line))
    return 1 + drawn // _ROW_CHARS + sum(len(line.marks) for line in lines) // _ROW_MARKS


class Blocks:
    """Serves one page, whose files share its room and its time for syntax colours."""

    def __init__(self, readable: ReadableReview, *, syntax: bool) -> None:
        self._readable, self._review, self._context = readable, readable.review, readable.context
        self._highlighter = Highlighter(syntax)
        # Grouped changes have room of their own, so that plain lines cannot crowd them out.
        self._plain_room, self._grouped_room = _Room(_MAX_PAGE_ROWS), _Room(_MAX_PAGE_ROWS)
        self._hunk_room = _Room(_MAX_PAGE_HUNK_ROWS)
        self._path_numbers: dict[str, int] = {}

    def anchor(self, span: Span, side: int) -> str:
        """A name for one end of a move, made of numbers alone."""
        number = self._path_numbers.setdefault(span.path, len(self._path_numbers))
        return f"{('from', 'to')[side]}-{number}-{span.start_byte}-{span.end_byte}"

    def of(self, file: FileReview) -> list[tuple[str, str, list[_Stanza]]]:
        """The kind, the title and the stanzas of each block."""
        diff = self._readable.diff(file)
        if diff is None or diff.view.diff.identical:
            return []
        view = diff.view
        blocks = list(self._blocks(file, diff, set(diff.folded)))
        # A file with no hunk starts closed, and is not worth the time and the bytes of colours.
        has_hunk = any(block.kind == "hunk" for block in blocks)
        rows = [row for block in blocks for row in block.rows if has_hunk]
        olds = (row.before for row in rows if row.before and not _is_shared(row))
        news = (row.after for row in rows if row.after)
        tokens = [self._highlighter.tokens(view, *each) for each in enumerate((olds, news))]

        def cell(row: Row, side: int) -> _Cell | None:
            if (line := (row.before, row.after)[side]) is None:
                return None
            number = view.file_row(side, line.row) + 1
            if _is_shared(row) and not side:
                return _Cell(number, "", [], [])
            tone = _TONES[row.signs[side]] + (" moved" if _is_edited_move(line) else "")
            tone = "differs grouped" if row.groups else tone
            moves = labels(diff, side, line.row)
            links = [self._link(view, side, move.change, words) for move, words in moves if move]
            return _Cell(number, tone, links, parts_of(line, tokens[side].get(line.row, ())))

        def stanza(own: list[Row]) -> _Stanza:
            return _Stanza(_is_shared(own[0]), [cell(row, s) for row in own for s in (0, 1)])

        return [(kind, title, list(map(stanza, stanzas(own)))) for kind, title, own in blocks]

    def _link(self, view: AlignedView, side: int, index: int, label: str) -> _Link:
        change = view.changes[index]
        assert change.before and change.after
        ends = self.anchor(change.before, 0), self.anchor(change.after, 1)
        return _Link(ends[side], ends[1 - side], label)

    def _blocks(self, file: FileReview, view: ReadableDiff, marked: set[int]) -> Iterator[_Block]:
        """The hunks are without what groups explain. The folds between them have every mark."""
        yield from (_Block("notice", notice.text, []) for notice in view.view.notices)
        has_all = len(kept_notes(self._review, file)) == len(file.notes)
        plain = "with no edit" if has_all else "with no edit but of the kinds left out"
        at, file_room = 0, _MAX_FILE_HUNK_ROWS
        for number, hunk in enumerate(hunks := view.hunks(self._context)):
            yield from self._fold(view, range(at, hunk.start), marked, plain)
            rows = self._hunk_room.take(view, hunk, file_room)
            if rows:
                heading = hunk_heading(file, view, hunk[: len(rows)], rows)
                yield _Block("hunk", heading, rows)
            if len(rows) < len(hunk):
                more = count(sum(map(len, hunks[number:])) - len(rows), "more line")
                yield _Block("notice", f"{more} of changes did not fit. {_WHERE_TO_SEE}", [])
                return
            at, file_room = hunk.stop, file_room - sum(map(_size_of, rows))
        yield from self._fold(view, range(at, len(view)), marked, plain)

    def _fold(
        self, view: ReadableDiff, gap: range, marked: set[int], plain: str
    ) -> Iterator[_Block]:
        """With all its rows, or else with as many of its grouped changes as there is room for."""
        if not gap:
            return
        grouped = [index for index in gap if index in marked]
        fits = len(gap) <= min(_MAX_FOLD_ROWS, self._plain_room.left)
        rows = self._plain_room.take(view, gap, _MAX_PAGE_ROWS) if fits else []
        remark = ""
        if len(rows) < len(gap):
            rows = self._grouped_room.take(view, grouped, _MAX_FOLD_ROWS)
            remark = "; only the changed ones are here" if rows else ", left out"
            if len(rows) < len(grouped):
                remark = f"; {len(rows):,} are here, and --expand shows every change"
        what = "with changes in groups" if grouped else plain
        yield _Block("fold", f"{count(len(gap), 'line')} {what}{remark}", rows)


def parts_of(line: Line, tokens: Sequence["Token"] = ()) -> list[Part]:
    return [(_class(mark), pieces) for _, mark, pieces in colored_segments(line, tokens)]


def _is_shared(row: Row) -> bool:
    """True if the page holds a row's text once, and draws the old side as its shadow.

    The shadow of an emoji would be a blot.
    """
    return (
        row.signs == (" ", " ")
        and row.before is not None
        and row.after is not None
        and row.before.text == row.after.text
        and row.after.text.isascii()
    )


def _is_edited_move(line: Line) -> bool:
    return len({mark.kind == "move" for mark in line.marks}) > 1


def _class(mark: Mark | None) -> str:
    if mark is None:
        return ""
    return "moved" if mark.kind == "move" else "edit loud" if mark.emphasised else "edit"
