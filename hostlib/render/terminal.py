"""A diff for a terminal: side by side where there is room, else inline."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Final, Literal, NamedTuple

from wcwidth import wcwidth

from hostlib.render.text import (
    count,
    facts,
    hunk_definitions,
    move_labels,
    segments,
    totals,
    visible,
)
from hostlib.review.result import FileReview, Review
from hostlib.view import AlignedView, Line, Mark, Row

Layout = Literal["auto", "side-by-side", "inline"]
#: Text and the SGR parameters that it is drawn with.
Run = tuple[str, str]

# Narrower than this, half a screen wraps most lines of code.
_SIDE_BY_SIDE_COLUMNS: Final = 120
_TAB_COLUMNS: Final = 4
_MIN_TEXT_COLUMNS: Final = 8
_BOLD, _DIM, _MOVED, _HEADING, _REVERSED = "1", "2", "36", "33", ";7"
_EDITED: Final = ("1;31", "1;32")
_BRACKETS: Final = (("[-", "-]"), ("{+", "+}"))
_NAMED_DEFINITIONS: Final = 3


class Style(NamedTuple):
    """Without colour, edits are marked `[-so-]` and `{+so+}`. A width of 0 wraps nothing."""

    width: int = 0
    color: bool = False
    layout: Layout = "auto"
    context: int = 3
    #: Show the lines that differ only in layout.
    formatting: bool = False
    #: Show the changes that a group explains.
    expand: bool = False

    def paint(self, text: str, sgr: str) -> str:
        return f"\x1b[{sgr}m{text}\x1b[0m" if self.color and sgr and text else text


def review_lines(review: Review, style: Style) -> Iterator[str]:
    for number, file in enumerate(review.files):
        if number:
            yield ""
        yield from file_lines(review, file, style)
    if len(review.files) != 1:
        if review.files:
            yield ""
        for rename in review.renames:
            text = (
                f"renamed {rename.old_name} -> {rename.new_name} ({count(rename.count, 'place')})"
            )
            yield from _wrapped([(visible(text), "")], style)
        yield from _wrapped([(totals(review) if review.files else "no changes", _BOLD)], style)


def file_lines(review: Review, file: FileReview, style: Style) -> Iterator[str]:
    about = visible(" · ".join(facts(file)))
    yield from _wrapped(
        [(visible(file.path), _BOLD), (f"  {about}" if about else "", _HEADING)], style
    )
    if view := review.view(file, as_cells=True, folded=not style.expand):
        yield from view_lines(view, style, file)


def view_lines(view: AlignedView, style: Style, file: FileReview | None = None) -> Iterator[str]:
    """The hunks of a view. Given its file, each is headed by the definitions that it touches."""
    hunks = view.hunks(style.context, layout=style.formatting)
    painter = _Painter(view, style)
    is_one_sided = file is not None and file.status in ("added", "deleted")
    is_wide = style.width >= _SIDE_BY_SIDE_COLUMNS and not is_one_sided
    side_by_side = style.width and (
        style.layout == "side-by-side" or (style.layout == "auto" and is_wide)
    )
    for notice in view.notices:
        yield from _wrapped([(notice.text, _HEADING)], style)
    for hunk in hunks:
        names = hunk_definitions(file, view, hunk) if file else []
        heading = ", ".join(names[:_NAMED_DEFINITIONS]) + (
            ", …" if len(names) > _NAMED_DEFINITIONS else ""
        )
        yield from _wrapped([(f"@@ {visible(heading)}".rstrip(), _DIM)], style)
        rows = [view[index] for index in hunk]
        yield from painter.side_by_side(rows) if side_by_side else painter.inline(rows)


class _Painter:
    def __init__(self, view: AlignedView, style: Style) -> None:
        self._view, self._style = view, style
        last_rows = (
            view.file_row(side, len(view.lines(side)) - 1) for side in (0, 1) if view.lines(side)
        )
        self._digits = len(str(max(len(view), *(row + 1 for row in last_rows), 0)))
        self._labels = move_labels(view, 0), move_labels(view, 1)

    def side_by_side(self, rows: Sequence[Row]) -> Iterator[str]:
        half, rule = (self._style.width - 1) // 2, self._style.paint("│", _DIM)
        for row in rows:
            for draw in (self._label_cells, self._line_cells):
                cells = [draw(row, side, half) for side in (0, 1)]
                for left, right in zip_longest(*cells, fillvalue=("", 0)):
                    yield f"{left[0]}{' ' * (half - left[1])}{rule}{right[0]}"

    def inline(self, rows: Sequence[Row]) -> Iterator[str]:
        """Each run of changed rows as its old lines, then its new ones."""
        added: list[Row] = []
        for row in rows:
            if row.kind != "same" and (row.kind != "layout" or self._style.formatting):
                # A line that only gained something need not be shown twice.
                if row.before and (row.before.marks or row.kind == "layout"):
                    yield from self._inline_row(row, 0)
                added += [row] if row.after else []
            else:
                for each in (*added, row):
                    yield from self._inline_row(each, 1)
                added = []
        for each in added:
            yield from self._inline_row(each, 1)

    def _inline_row(self, row: Row, side: int) -> Iterator[str]:
        for draw in (self._label_cells, self._line_cells):
            yield from (text for text, _ in draw(row, side, self._style.width))

    def _label_cells(self, row: Row, side: int, width: int) -> list[tuple[str, int]]:
        line = (row.before, row.after)[side]
        labels = self._labels[side].get(line.row, []) if line else []
        runs = [(visible(", ".join(dict.fromkeys(label for _, label in labels))), _MOVED)]
        return self._cells([(" " * self._digits + " ┌ ", _MOVED)], runs, width) if labels else []

    def _line_cells(self, row: Row, side: int, width: int) -> list[tuple[str, int]]:
        line = (row.before, row.after)[side]
        if line is None:
            return []
        kinds = {mark.kind for mark in line.marks}
        if kinds - {"move"}:
            sign, sgr = "-+"[side], _EDITED[side]
        elif kinds:
            sign, sgr = "<>"[side], _MOVED
        else:
            sign, sgr = "~" if row.kind == "layout" and self._style.formatting else " ", _DIM
        gutter = [(f"{self._view.file_row(side, line.row) + 1:>{self._digits}} {sign} ", sgr)]
        return self._cells(gutter, list(self._runs(line, side)), width)

    def _runs(self, line: Line, side: int) -> Iterator[Run]:
        parts = [(text, mark) for text, mark in segments(line) if text]
        for index, (text, mark) in enumerate(parts):
            if mark is None or mark.kind == "move":
                yield text, _MOVED if mark else ""
            elif self._style.color:
                # Colour alone would not show on spaces.
                is_loud = mark.emphasised or (text.isspace() and mark.change is not None)
                yield text, _EDITED[side] + (_REVERSED if is_loud else "")
            elif mark.change is None and not mark.emphasised:
                yield text, ""
            else:
                opens, closes = (not _continues(parts, index + step, mark) for step in (-1, 1))
                has_margin = mark.start == 0 and mark.change is not None and text.strip()
                margin = len(text) - len(text.lstrip()) if has_margin else 0
                brackets = _BRACKETS[side]
                yield text[:margin] + brackets[0] * opens + text[margin:] + brackets[1] * closes, ""

    def _cells(self, gutter: list[Run], runs: list[Run], width: int) -> list[tuple[str, int]]:
        """A line wrapped beside its gutter: each screen line, and how many columns it takes."""
        indent = len(gutter[0][0])
        room = max(width - indent, _MIN_TEXT_COLUMNS) if width else 0
        cells = []
        for pieces, columns in _wrap(runs, room):
            cells.append(
                ("".join(self._style.paint(*run) for run in (*gutter, *pieces)), indent + columns)
            )
            gutter = [(" " * indent, "")]
        return cells


def _continues(parts: list[tuple[str, Mark | None]], index: int, mark: Mark) -> bool:
    other = parts[index][1] if 0 <= index < len(parts) else None
    return other is not None and other.change == mark.change


def _wrapped(runs: list[Run], style: Style) -> Iterator[str]:
    for pieces, _ in _wrap(runs, style.width):
        yield "".join(style.paint(*run) for run in pieces)


def _wrap(runs: list[Run], room: int) -> Iterator[tuple[list[Run], int]]:
    """Cut runs into lines of at most `room` columns (0: any), with tabs turned into spaces."""
    pieces: list[Run] = []
    used = column = 0
    for text, sgr in runs:
        if text.isascii() and "\t" not in text and (not room or used + len(text) <= room):
            pieces.append((text, sgr))
            used, column = used + len(text), column + len(text)
            continue
        chunk: list[str] = []
        for char in text:
            for cell in " " * (_TAB_COLUMNS - column % _TAB_COLUMNS) if char == "\t" else char:
                size = 1 if cell.isascii() else max(wcwidth(cell), 0)
                if room and used + size > room and used:
                    yield [*pieces, ("".join(chunk), sgr)], used
                    pieces, chunk, used = [], [], 0
                chunk.append(cell)
                used, column = used + size, column + size
        pieces.append(("".join(chunk), sgr))
    yield pieces, used
