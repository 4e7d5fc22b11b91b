"""Putting text on a terminal: its colours, and wrapping by columns."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Final, Literal

from hostlib.records import NamedTuple

Layout = Literal["auto", "side-by-side", "inline"]
#: Text and the SGR parameters that it is drawn with.
ColoredText = tuple[str, str]

BOLD, DIM, MOVED, HEADING = "1", "2", "36", "33"
EDITED: Final = ("1;31", "1;32")
#: The colour of each sign in a line's gutter.
SIGN_COLORS: Final = {"-": EDITED[0], "+": EDITED[1], "<": MOVED, ">": MOVED}
_TAB_COLUMNS: Final = 4
_BREAKS_AFTER: Final = " ,"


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
    #: With `color`, colour the syntax too.
    syntax: bool = True

    def paint(self, text: str, sgr: str) -> str:
        return f"\x1b[{sgr}m{text}\x1b[0m" if self.color and sgr and text else text


def wrapped(runs: list[ColoredText], style: Style) -> Iterator[str]:
    for pieces, _ in wrap(runs, style.width):
        yield "".join(style.paint(*run) for run in pieces)


def wrap(runs: list[ColoredText], room: int) -> Iterator[tuple[list[ColoredText], int]]:
    """Cut runs into lines of at most `room` columns (0: any), with tabs turned into spaces.

    A line is cut after a space or a comma, unless that would leave it half empty.
    """
    if all(text.isascii() for text, _ in runs):
        runs = list(_without_tabs(runs))
        size = sum(len(text) for text, _ in runs)
        if not room or size <= room:
            yield runs, size
            return
    line: list[_ScreenChar] = []
    used = 0
    for cell in _cells(runs):
        while room and line and used + cell.columns > room:
            later_half = range(len(line), len(line) // 2, -1)
            end = next((at for at in later_half if line[at - 1].char in _BREAKS_AFTER), len(line))
            size = sum(each.columns for each in line[:end])
            yield _runs(line[:end]), size
            line, used = line[end:], used - size
        line.append(cell)
        used += cell.columns
    yield _runs(line), used


def _without_tabs(runs: list[ColoredText]) -> Iterator[ColoredText]:
    """Expand the tabs in ASCII text, in which each character takes one column."""
    column = 0
    for text, sgr in runs:
        offset = column % _TAB_COLUMNS
        spaced = (" " * offset + text).expandtabs(_TAB_COLUMNS)[offset:] if "\t" in text else text
        column += len(spaced)
        yield spaced, sgr


class _ScreenChar(NamedTuple):
    char: str
    sgr: str
    columns: int


def columns_of(text: str) -> int:
    """How wide a terminal draws text that has no control character."""
    return len(text) if text.isascii() else sum(map(_columns, text))


@cache
def _columns(char: str) -> int:
    # Marks, and the vowels and final consonants of decomposed Korean, join the letter before them.
    if unicodedata.category(char) in ("Mn", "Mc", "Me", "Cf") or "\u1160" <= char <= "\u11ff":
        return 0
    return 2 if unicodedata.east_asian_width(char) in ("W", "F") else 1


def _cells(runs: list[ColoredText]) -> Iterator[_ScreenChar]:
    column = 0
    for text, sgr in runs:
        for char in text:
            for own in " " * (_TAB_COLUMNS - column % _TAB_COLUMNS) if char == "\t" else char:
                columns = _columns(own)
                column += columns
                yield _ScreenChar(own, sgr, columns)


def _runs(cells: list[_ScreenChar]) -> list[ColoredText]:
    same_colour = groupby(cells, lambda cell: cell.sgr)
    return [("".join(cell.char for cell in own), sgr) for sgr, own in same_colour]
