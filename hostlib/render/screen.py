"""Putting text on a terminal: its colours, and wrapping by columns."""

from collections.abc import Iterator
from typing import Final, Literal, NamedTuple

from wcwidth import wcwidth

Layout = Literal["auto", "side-by-side", "inline"]
#: Text and the SGR parameters that it is drawn with.
Run = tuple[str, str]

BOLD, DIM, MOVED, HEADING = "1", "2", "36", "33"
EDITED: Final = ("1;31", "1;32")
#: By the sign in a line's gutter.
SIGN_COLORS: Final = {"-": EDITED[0], "+": EDITED[1], "<": MOVED, ">": MOVED}
_TAB_COLUMNS: Final = 4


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


def wrapped(runs: list[Run], style: Style) -> Iterator[str]:
    for pieces, _ in wrap(runs, style.width):
        yield "".join(style.paint(*run) for run in pieces)


def wrap(runs: list[Run], room: int) -> Iterator[tuple[list[Run], int]]:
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
