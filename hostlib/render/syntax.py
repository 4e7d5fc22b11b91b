"""Syntax colours for the lines of a view, within a limit of time."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Final

from hostlib.errors import Fallback, HostlibError
from hostlib.lazy import regex
from hostlib.render.text import segments
from hostlib.view import AlignedView, Line, Mark

if TYPE_CHECKING:
    from hostlib.render.lexing import Token

#: The tokens of one side, by row.
Tokens = dict[int, list["Token"]]

# Pygments reads about 10,000 lines a second. What it does not reach in time stays plain.
_SIDE_SECONDS: Final = 1.0
_REVIEW_SECONDS: Final = 5.0
# A line further down would not be reached, so no time is spent on trying.
_MAX_ROWS: Final = 20_000
# A longer line is data or minified code, and is shown cut short.
_MAX_LINE_CHARS: Final = 500
_CELL_HEADING: Final = regex(r"── (\w+) cell ──")


class Highlighter:
    """Serves one review, whose files share its time."""

    def __init__(self, is_on: bool) -> None:
        self._seconds_left = _REVIEW_SECONDS if is_on else 0.0

    def tokens(self, view: AlignedView, side: int, wanted: Iterable[Line]) -> Tokens:
        if self._seconds_left <= 0:
            return {}
        short = (line.row for line in wanted if 0 < len(line.text) <= _MAX_LINE_CHARS)
        if not (rows := {row for row in short if row < _MAX_ROWS}):
            return {}
        from hostlib.render.lexing import tokens_by_row  # Plain output needs neither.
        from hostlib.workers.pool import supervised

        lines, language = [line.removesuffix("\r") for line in view.lines(side)], view.diff.language
        if language == "ipynb" and _CELL_HEADING.fullmatch(lines[0]):
            lines, language = list(_code_of_cells(lines)), "python"
        text, path = "\n".join([*lines, ""]), (view.diff.path_a, view.diff.path_b)[side]
        started, seconds = time.monotonic(), min(_SIDE_SECONDS, self._seconds_left)
        try:
            # A lexer's pattern can backtrack for hours, and only a process can be stopped in one.
            return supervised(tokens_by_row, text, language, path, rows, seconds, seconds=seconds)
        except (Fallback, HostlibError):
            return {}
        finally:
            self._seconds_left -= time.monotonic() - started


def _code_of_cells(lines: list[str]) -> Iterator[str]:
    """Prose is blanked, or an apostrophe in it would open a string."""
    is_code = False
    for line in lines:
        if heading := _CELL_HEADING.fullmatch(line):
            is_code = heading[1] == "code"
        yield line if is_code and not heading else ""


def colored_segments(
    line: Line, tokens: Sequence["Token"]
) -> Iterator[tuple[str, Mark | None, list[tuple[str, str]]]]:
    """The segments of a line that have text, each also cut into pieces of one kind of token."""
    edges = [0, *(edge for mark in line.marks for edge in (mark.start, mark.end)), len(line.text)]
    for (text, mark), (start, end) in zip(segments(line), pairwise(edges), strict=True):
        if text:
            # Where a character is spelled out, the columns no longer hold.
            is_exact = tokens and text == line.text[start:end]
            yield text, mark, _cut(line.text, start, end, tokens) if is_exact else [(text, "")]


def _cut(text: str, at: int, stop: int, tokens: Sequence["Token"]) -> list[tuple[str, str]]:
    pieces: list[tuple[str, str]] = []
    for start, end, kind in tokens:
        start, end = max(start, at), min(end, stop)
        if start < end:
            pieces += (text[at:start], ""), (text[start:end], kind)
            at = end
    return [piece for piece in (*pieces, (text[at:stop], "")) if piece[0]]
