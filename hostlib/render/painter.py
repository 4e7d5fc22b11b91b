"""The rows of a view as a terminal's lines: side by side, or inline."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import filterfalse, zip_longest
from typing import Final

from hostlib.records import replace
from hostlib.render.screen import DIM, EDITED, MOVED, SIGN_COLORS, ColoredText, Style, wrap
from hostlib.render.stanzas import quiet_sign, shows_old_line, stanzas
from hostlib.render.syntax import colored_segments, syntax_colors
from hostlib.render.text import labels, visible
from hostlib.syntax.spacing import margin_of
from hostlib.view import Line
from hostlib.view.painting import is_wholly_edited
from hostlib.view.readable import ReadableDiff, ReadableRow

# These colours are of middle brightness, so they read on white and on black. None is bold, and none
# is near the red, green and cyan of the changes.
SYNTAX_COLORS: Final = {
    "keyword": "38;5;98",
    "name": "38;5;133",
    "literal": "38;5;137",
    "comment": "38;5;244",
}
_REVERSED: Final = ";7"
_BRACKETS: Final = (("[-", "-]"), ("{+", "+}"))
_MIN_TEXT_COLUMNS: Final = 8


#: Makes the text that stands before a line, from the line's number and its sign.
Gutter = Callable[[str, str], str]


class Painter:
    def __init__(
        self,
        diff: ReadableDiff,
        style: Style,
        gutter: Gutter,
        group_names: Mapping[int, str],
        *,
        is_side_by_side: bool,
    ) -> None:
        self._gutter, self._group_names = gutter, group_names
        self._diff, self._style, self._is_side_by_side = diff, style, is_side_by_side
        view = diff.view
        last_rows = (
            view.file_row(side, len(view.lines(side)) - 1) for side in (0, 1) if view.lines(side)
        )
        self._digits = len(str(max((row + 1 for row in last_rows), default=0)))
        self._name_columns = 0
        self._colors: list[dict[int, str]] = [{}, {}]

    def prepare(self, rows: Sequence[ReadableRow]) -> None:
        """Find the gutter's width and the syntax colours, for all the rows that will be drawn."""
        self._name_columns = max((len(self._group_name(row)) for row in rows), default=0)
        if self._style.color and self._style.syntax:
            olds = (row.before for row in rows if self._is_side_by_side or self._shows_old(row))
            sides = olds, (row.after for row in rows)
            wanted = (filterfalse(is_wholly_edited, filter(None, lines)) for lines in sides)
            self._colors = syntax_colors(self._diff.view, *wanted)

    def lines(self, rows: Sequence[ReadableRow]) -> Iterator[str]:
        return self._side_by_side(rows) if self._is_side_by_side else self._inline(rows)

    def _side_by_side(self, rows: Sequence[ReadableRow]) -> Iterator[str]:
        half, rule = (self._style.width - 1) // 2, self._style.paint("│", DIM)
        for row in rows:
            for draw in (self._label_cells, self._line_cells):
                cells = [draw(row, side, half) for side in (0, 1)]
                for left, right in zip_longest(*cells, fillvalue=("", 0)):
                    yield f"{left[0]}{' ' * (half - left[1])}{rule}{right[0]}"

    def _inline(self, rows: Sequence[ReadableRow]) -> Iterator[str]:
        for stanza in stanzas(rows):
            for side, shown in enumerate((filter(self._shows_old, stanza), stanza)):
                for row in shown:
                    for draw in (self._label_cells, self._line_cells):
                        yield from (text for text, _ in draw(row, side, self._style.width))

    def _shows_old(self, row: ReadableRow) -> bool:
        return shows_old_line(row) or (self._style.formatting and _differs(row))

    def _group_name(self, row: ReadableRow) -> str:
        """Return the name of a row's group and a space, such as "G1 ", or an empty string."""
        names = [self._group_names[group] for group in row.groups if group in self._group_names]
        return f"{min(names)} " if names else ""

    def _label_cells(self, row: ReadableRow, side: int, width: int) -> list[tuple[str, int]]:
        line = row.lines[side]
        if not (own := labels(self._diff, side, line.row) if line else []):
            return []
        runs = [(visible("; ".join(dict.fromkeys(words for _, words in own))), MOVED)]
        gutter = " " * (self._name_columns + self._digits) + " ┌ ", MOVED
        return beside(gutter, runs, width, self._style)

    def _line_cells(self, row: ReadableRow, side: int, width: int) -> list[tuple[str, int]]:
        if (line := row.lines[side]) is None:
            return []
        sign = quiet_sign(row, side)
        if sign == " " and self._style.formatting and _differs(row):
            sign = "~"
        name = self._group_name(row).ljust(self._name_columns)
        number = f"{name}{self._diff.view.file_row(side, line.row) + 1:>{self._digits}}"
        gutter = self._gutter(number, sign), DIM if row.groups else SIGN_COLORS.get(sign, DIM)
        if row.groups:
            line = replace(line, marks=())
        colors = self._colors[side].get(line.row, "")
        runs = line_runs(line, side, self._style, colors, is_rewrapped=row.pairing == "rewrapped")
        return beside(gutter, list(runs), width, self._style)


def _differs(row: ReadableRow) -> bool:
    return not (row.before and row.after) or row.before.text != row.after.text


def line_runs(
    line: Line, side: int, style: Style, colors: str = "", *, is_rewrapped: bool = False
) -> Iterator[ColoredText]:
    """Yield a line's coloured pieces. Without colour, its edits get brackets.

    A line that is wholly new or gone gets no brackets, since its sign says it all. Among rewrapped
    lines it does get them, because the unedited ones have a sign too.
    """
    parts = list(colored_segments(line, colors))
    is_edit = [False, *(mark is not None and mark.kind != "move" for _, mark, _ in parts), False]
    has_brackets = is_rewrapped or not (is_wholly_edited(line) and line.text.strip())
    for index, (text, mark, pieces) in enumerate(parts):
        if mark is None:
            yield from ((piece, SYNTAX_COLORS.get(kind, "")) for piece, kind in pieces)
            continue
        if mark.kind == "move":
            yield text, MOVED
            continue
        # Colour alone would not show on spaces, nor would brackets tell a tab from them.
        is_blank = has_brackets and text.isspace()
        shown = text.replace("\t", "→") if is_blank else text
        if style.color:
            yield shown, EDITED[side] + (_REVERSED if mark.emphasised or is_blank else "")
        elif has_brackets:
            opening = "" if is_edit[index] else _BRACKETS[side][0]
            closing = "" if is_edit[index + 2] else _BRACKETS[side][1]
            margin = margin_of(text) if mark.start == 0 and text.strip() else ""
            yield margin + opening + shown[len(margin) :] + closing, ""
        else:
            yield text, ""


def beside(
    gutter: ColoredText, runs: list[ColoredText], width: int, style: Style
) -> list[tuple[str, int]]:
    """A line wrapped beside its gutter: each screen line, and how many columns it takes."""
    indent = len(gutter[0])
    room = max(width - indent, _MIN_TEXT_COLUMNS) if width else 0
    cells = []
    for pieces, columns in wrap(runs, room):
        cells.append(("".join(style.paint(*run) for run in (gutter, *pieces)), indent + columns))
        gutter = " " * indent, ""
    return cells
