"""A line for each file of a review, with a bar of its changed lines."""

from collections import Counter
from collections.abc import Iterator
from math import ceil
from typing import Final

from hostlib.render.readable import ReadableReview
from hostlib.render.screen import HEADING, SIGN_COLORS, Style, columns_of, wrapped
from hostlib.render.terminal import summary_lines
from hostlib.render.text import visible
from hostlib.render.top import group_entries, top_of
from hostlib.review.results.review import Review

_BAR_COLUMNS: Final = 20
# Paths are padded to at most this width, so that one long path does not push all bars right.
_MAX_PATH_COLUMNS: Final = 50


def stat_lines(review: Review, style: Style) -> Iterator[str]:
    """The files, then the summary with all its groups and moves."""
    readable = ReadableReview(review, style.context, expand=style.expand)
    diffs = map(readable.diff, review.files)
    counts = [diff.count_signs(with_folded=True) if diff else Counter() for diff in diffs]
    most = max((each.total() for each in counts), default=0)
    scale = _BAR_COLUMNS / max(most, _BAR_COLUMNS)
    bars = [{sign: ceil(each[sign] * scale) for sign in "+-><"} for each in counts]
    bar_columns = max((sum(bar.values()) for bar in bars), default=0)
    paths = [visible(file.path).expandtabs(1) for file in review.files]
    path_columns = min(max(map(columns_of, paths), default=0), _MAX_PATH_COLUMNS)
    for file, path, own, bar in zip(review.files, paths, counts, bars, strict=True):
        padding = " " * (path_columns - columns_of(path))
        runs = [(f"{path}{padding} | {own.total():>{len(str(most))}} ", "")]
        runs += [(sign * size, SIGN_COLORS[sign]) for sign, size in bar.items()]
        runs += [(" " * (bar_columns - sum(bar.values()) + 1), "")]
        yield from wrapped([*runs, (readable.caption(file) or "changed", HEADING)], style)
    top = top_of(readable)
    whole = top._replace(
        groups=group_entries(readable),
        later_groups=[],
        moves=top.moves + top.later_moves,
        later_moves=[],
    )
    if summary := list(summary_lines(readable, whole, style, lists_files=False, is_all=True)):
        yield from ["", *summary] if review.files else summary
