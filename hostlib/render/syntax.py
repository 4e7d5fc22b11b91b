"""Syntax colours for the lines of a view, as a letter for each character: `kkpnnn` for `fn add`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Final

from hostlib.errors import Fallback
from hostlib.limits import MAX_SECONDS
from hostlib.render.text import segments
from hostlib.structural import guarded
from hostlib.view import AlignedView, Line, Mark
from hostlib.view.notebook import NotebookView

# A longer line is data or minified code, and is shown cut short.
_MAX_LINE_CHARS: Final = 500
# Nobody reads further in one file, so later lines are not worth their time.
_MAX_ROWS: Final = 5000
# Only after these fallbacks is a file parsed for its colours. The others mean that there is no
# grammar, that parsing does harm, or that it is a lock file, whose parse would take longer than all
# of its review.
_HARMLESS_FALLBACKS: Final = (
    "parse_error",
    "node_limit_exceeded",
    "graph_limit_exceeded",
    "language_mismatch",
)
_KINDS: Final = {"k": "keyword", "n": "name", "l": "literal", "c": "comment", "p": ""}


def syntax_colors(view: AlignedView, *wanted: Iterable[Line]) -> list[dict[int, str]]:
    """Return the colours of the `wanted` old and new lines, as a dict by row for each side.

    If the review did not keep them all, the sides are parsed again. A file that the diff parsed is
    parsed in this process. Any other goes to a worker, whose time limit stops a parser that hangs.
    """
    short = ({line.row for line in own if 0 < len(line.text) <= _MAX_LINE_CHARS} for own in wanted)
    diff, rows = view.diff, [sorted(own)[:_MAX_ROWS] for own in short]
    language, is_parsed = diff.profile or diff.language, diff.mode == "structural"
    kept = view.alignment.colors
    if all(row in colors for own, colors in zip(rows, kept, strict=True) for row in own):
        return [{row: colors[row] for row in own} for own, colors in zip(rows, kept, strict=True)]
    if language and (is_parsed or diff.fallback_code in _HARMLESS_FALLBACKS):
        from hostlib.view.coloring import colors_by_row  # Plain output does not need it.

        sides = view.pages if isinstance(view, NotebookView) else view.alignment.sources
        with suppress(Fallback):
            return guarded(
                colors_by_row, sides, language, rows, seconds=MAX_SECONDS, isolate=not is_parsed
            )
    return [{}, {}]


def colored_segments(
    line: Line, colors: str
) -> Iterator[tuple[str, Mark | None, list[tuple[str, str]]]]:
    """The segments of a line that have text, each also cut into pieces of one colour."""
    edges = [0, *(edge for mark in line.marks for edge in (mark.start, mark.end)), len(line.text)]
    for (text, mark), (start, end) in zip(segments(line), pairwise(edges), strict=True):
        # Where a character is spelled out, the columns no longer hold.
        if text and end <= len(colors) and text == line.text[start:end]:
            runs = re.finditer(r"(.)\1*", colors[start:end])
            yield text, mark, [(text[run.start() : run.end()], _KINDS[run[1]]) for run in runs]
        elif text:
            yield text, mark, [(text, "")]
