"""A line for each file of a review, with a bar of its marked lines."""

from collections import Counter
from collections.abc import Iterator
from math import ceil
from typing import Final

from wcwidth import wcswidth

from hostlib.render.inline import sign
from hostlib.render.overview import about
from hostlib.render.screen import HEADING, SIGN_COLORS, Style, wrapped
from hostlib.render.terminal import summary_lines
from hostlib.render.text import visible
from hostlib.review.results.review import FileReview, Review

_BAR_COLUMNS: Final = 20
# Paths are padded to at most this width, so that one long path does not push all bars right.
_MAX_PATH_COLUMNS: Final = 50


def stat_lines(review: Review, style: Style) -> Iterator[str]:
    """The files, then the summary."""
    paths = [visible(file.path).expandtabs(1) for file in review.files]
    counts = [_marked_lines(review, file) for file in review.files]
    most = max((each.total() for each in counts), default=0)
    scale = _BAR_COLUMNS / max(most, _BAR_COLUMNS)
    bars = [{symbol: ceil(each[symbol] * scale) for symbol in "+-><"} for each in counts]
    path_columns = min(max(map(wcswidth, paths), default=0), _MAX_PATH_COLUMNS)
    bar_columns = max((sum(bar.values()) for bar in bars), default=0)
    for file, path, own, bar in zip(review.files, paths, counts, bars, strict=True):
        padding = " " * (path_columns - wcswidth(path))
        runs = [(f"{path}{padding} | {own.total():>{len(str(most))}} ", "")]
        runs += [(symbol * size, SIGN_COLORS[symbol]) for symbol, size in bar.items()]
        runs += [(" " * (bar_columns - sum(bar.values()) + 1), "")]
        yield from wrapped([*runs, (about(review, file) or "changed", HEADING)], style)
    summary = list(summary_lines(review, style))
    yield from [""] * bool(summary and review.files) + summary


def _marked_lines(review: Review, file: FileReview) -> Counter[str]:
    """How many lines have each sign."""
    return Counter(
        sign(row, side)
        for row in review.view(file, as_cells=True) or ()
        for side, line in enumerate((row.before, row.after))
        if line and line.marks
    )
