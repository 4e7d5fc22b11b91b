"""The rows of a view as a terminal's lines: side by side, or inline."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Final

from hostlib.render.inline import shows_old_line, sign, stanzas
from hostlib.render.screen import DIM, EDITED, MOVED, SIGN_COLORS, Run, Style, wrap
from hostlib.render.syntax import Highlighter, colored_segments
from hostlib.render.text import move_labels, visible
from hostlib.view import AlignedView, Line, Mark, Row

if TYPE_CHECKING:
    from hostlib.render.lexing import Token

# Of middle brightness, so that they read on white and on black, whatever the terminal's theme.
# None is bold, and none is near the red, green and cyan of the changes.
SYNTAX_COLORS: Final = {
    "keyword": "38;5;98",
    "name": "38;5;133",
    "literal": "38;5;137",
    "comment": "38;5;244",
}
_REVERSED: Final = ";7"
_BRACKETS: Final = (("[-", "-]"), ("{+", "+}"))
_MIN_TEXT_COLUMNS: Final = 8


#: From a line's number and its sign, what stands before its text.
Gutter = Callable[[str, str], str]


class Painter:
    def __init__(
        self, view: AlignedView, style: Style, is_side_by_side: bool, gutter: Gutter
    ) -> None:
        self._gutter = gutter
        self._view, self._style, self._is_side_by_side = view, style, is_side_by_side
        last_rows = (
            view.file_row(side, len(view.lines(side)) - 1) for side in (0, 1) if view.lines(side)
        )
        self._digits = len(str(max(len(view), *(row + 1 for row in last_rows), 0)))
        self._labels = move_labels(view, 0), move_labels(view, 1)
        self._tokens: list[dict[int, list[Token]]] = [{}, {}]

    def highlight(self, rows: Sequence[Row], highlighter: Highlighter) -> None:
        """Find the syntax colours of all the rows that will be drawn."""
        olds = (row.before for row in rows if self._is_side_by_side or self._shows_old(row))
        for side, lines in enumerate((olds, (row.after for row in rows))):
            wanted = (line for line in lines if line and _has_unmarked_text(line))
            self._tokens[side] = highlighter.tokens(self._view, side, wanted)

    def lines(self, rows: Sequence[Row]) -> Iterator[str]:
        return self._side_by_side(rows) if self._is_side_by_side else self._inline(rows)

    def _side_by_side(self, rows: Sequence[Row]) -> Iterator[str]:
        half, rule = (self._style.width - 1) // 2, self._style.paint("│", DIM)
        for row in rows:
            for draw in (self._label_cells, self._line_cells):
                cells = [draw(row, side, half) for side in (0, 1)]
                for left, right in zip_longest(*cells, fillvalue=("", 0)):
                    yield f"{left[0]}{' ' * (half - left[1])}{rule}{right[0]}"

    def _inline(self, rows: Sequence[Row]) -> Iterator[str]:
        for stanza in stanzas(rows, formatting=self._style.formatting):
            for side, shown in enumerate((filter(self._shows_old, stanza), stanza)):
                for row in shown:
                    for draw in (self._label_cells, self._line_cells):
                        yield from (text for text, _ in draw(row, side, self._style.width))

    def _shows_old(self, row: Row) -> bool:
        return shows_old_line(row, formatting=self._style.formatting)

    def _label_cells(self, row: Row, side: int, width: int) -> list[tuple[str, int]]:
        line = (row.before, row.after)[side]
        labels = self._labels[side].get(line.row, []) if line else []
        runs = [(visible(", ".join(dict.fromkeys(label for _, label in labels))), MOVED)]
        gutter = " " * self._digits + " ┌ ", MOVED
        return beside(gutter, runs, width, self._style) if labels else []

    def _line_cells(self, row: Row, side: int, width: int) -> list[tuple[str, int]]:
        line = (row.before, row.after)[side]
        if line is None:
            return []
        symbol = sign(row, side)
        if symbol == " " and row.kind == "layout" and self._style.formatting:
            symbol = "~"
        number = f"{self._view.file_row(side, line.row) + 1:>{self._digits}}"
        gutter = self._gutter(number, symbol), SIGN_COLORS.get(symbol, DIM)
        runs = line_runs(line, side, self._style, self._tokens[side].get(line.row, ()))
        return beside(gutter, list(runs), width, self._style)


def line_runs(line: Line, side: int, style: Style, tokens: Sequence["Token"] = ()) -> Iterator[Run]:
    parts = list(colored_segments(line, tokens))
    marks = [None, *(mark for _, mark, _ in parts), None]
    for (text, mark, pieces), previous, following in zip(parts, marks, marks[2:], strict=False):
        if mark is None:
            yield from ((piece, SYNTAX_COLORS.get(kind, "")) for piece, kind in pieces)
        elif mark.kind == "move":
            yield text, MOVED
        elif style.color:
            # Colour alone would not show on spaces.
            is_loud = mark.emphasised or (text.isspace() and mark.change is not None)
            yield text, EDITED[side] + (_REVERSED if is_loud else "")
        elif mark.change is None and not mark.emphasised:
            yield text, ""
        else:
            opens, closes = (not _is_one_change(mark, other) for other in (previous, following))
            has_margin = mark.start == 0 and mark.change is not None and text.strip()
            margin = len(text) - len(text.lstrip()) if has_margin else 0
            brackets = _BRACKETS[side]
            yield text[:margin] + brackets[0] * opens + text[margin:] + brackets[1] * closes, ""


def beside(gutter: Run, runs: list[Run], width: int, style: Style) -> list[tuple[str, int]]:
    """A line wrapped beside its gutter: each screen line, and how many columns it takes."""
    indent = len(gutter[0])
    room = max(width - indent, _MIN_TEXT_COLUMNS) if width else 0
    cells = []
    for pieces, columns in wrap(runs, room):
        cells.append(("".join(style.paint(*run) for run in (gutter, *pieces)), indent + columns))
        gutter = " " * indent, ""
    return cells


def _is_one_change(mark: Mark, other: Mark | None) -> bool:
    return other is not None and other.change == mark.change


def _has_unmarked_text(line: Line) -> bool:
    return sum(mark.end - mark.start for mark in line.marks if not mark.kept) < len(line.text)
