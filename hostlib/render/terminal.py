"""A review for a terminal: the summary, then each file's hunks."""

from collections.abc import Iterator
from typing import Final

from hostlib.render.overview import about, example_lines, move_words
from hostlib.render.painter import Gutter, Painter, beside, line_runs
from hostlib.render.screen import BOLD, DIM, EDITED, HEADING, MOVED, Style, wrapped
from hostlib.render.summary import extent, left_out, shown_groups
from hostlib.render.syntax import Highlighter
from hostlib.render.text import hunk_definitions, totals, visible
from hostlib.review.results.review import FileReview, Group, Review
from hostlib.view import AlignedView

__all__ = ["Style", "review_lines", "summary_lines", "view_lines"]

# Narrower than this, half a screen wraps most lines of code.
_SIDE_BY_SIDE_COLUMNS: Final = 120
_NAMED_DEFINITIONS: Final = 3


def review_lines(review: Review, style: Style) -> Iterator[str]:
    """A blank line sets off the summary and each file with hunks. Other files stand close."""
    summary = list(summary_lines(review, style))
    yield from summary
    highlighter = Highlighter(style.color and style.syntax)
    is_first, follows_block = not summary, True
    for file in review.files:
        view = review.view(file, as_cells=True, folded=not style.expand)
        body = list(_hunk_lines(view, style, file, highlighter)) if view else []
        if not is_first and (body or follows_block):
            yield ""
        told = about(review, file)
        yield from wrapped([(visible(file.path), BOLD), (told and f"  {told}", HEADING)], style)
        yield from body
        is_first, follows_block = False, bool(body)


def summary_lines(review: Review, style: Style) -> Iterator[str]:
    """A single file needs no totals: its own heading has them."""
    if len(review.files) > 1:
        yield from wrapped([(totals(review), BOLD)], style)
    elif not review.files and not review.left_out:
        yield style.paint("no changes", BOLD)
    if review.left_out:
        yield from wrapped([(left_out(review), HEADING)], style)
    for group in shown_groups(review):
        yield from _group_lines(group, style)
    for name, rest in map(move_words, review.cross_file_moves):
        yield from wrapped([("Moved ", ""), (name, MOVED), (f" {rest}", "")], style)


def _group_lines(group: Group, style: Style) -> Iterator[str]:
    example = None if style.expand else group.example
    place = f"as at {visible(example.path)}:{example.line}" if example else ""
    told = ", ".join(filter(None, (extent(group), place)))
    yield from wrapped([(visible(group.summary), ""), (told and f"  ({told})", DIM)], style)
    for side, line in example_lines(example) if example else ():
        gutter, runs = (f"  {'-+'[side]} ", EDITED[side]), list(line_runs(line, side, style))
        yield from (text for text, _ in beside(gutter, runs, style.width, style))


def _number_and_sign(number: str, sign: str) -> str:
    return f"{number} {sign} "


def view_lines(
    view: AlignedView,
    style: Style,
    file: FileReview | None = None,
    hunks: list[range] | None = None,
    gutter: Gutter = _number_and_sign,
) -> Iterator[str]:
    """Some `hunks` of a view, or all. Given its file, each is headed by its definitions."""
    return _hunk_lines(view, style, file, Highlighter(style.color and style.syntax), hunks, gutter)


def _hunk_lines(
    view: AlignedView,
    style: Style,
    file: FileReview | None,
    highlighter: Highlighter,
    hunks: list[range] | None = None,
    gutter: Gutter = _number_and_sign,
) -> Iterator[str]:
    for notice in view.notices:
        yield from wrapped([(notice.text, HEADING)], style)
    is_one_sided = file is not None and file.status in ("added", "deleted")
    is_wide = style.width >= _SIDE_BY_SIDE_COLUMNS and not is_one_sided
    wants_sides = style.layout == "side-by-side" or (style.layout == "auto" and is_wide)
    painter = Painter(view, style, is_side_by_side=wants_sides and style.width > 0, gutter=gutter)
    hunks = view.hunks(style.context, layout=style.formatting) if hunks is None else hunks
    rows = [[view[index] for index in hunk] for hunk in hunks]
    painter.highlight([row for own in rows for row in own], highlighter)
    for hunk, own in zip(hunks, rows, strict=True):
        names = hunk_definitions(file, view, hunk) if file else []
        heading = ", ".join(names[:_NAMED_DEFINITIONS]) + ", …" * (len(names) > _NAMED_DEFINITIONS)
        yield from wrapped([(f"@@ {visible(heading)}".rstrip(), DIM)], style)
        yield from painter.lines(own)
