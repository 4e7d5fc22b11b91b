"""A review for a terminal: what needs reading, then each file's hunks."""

from collections.abc import Iterator, Mapping
from typing import Final

from hostlib.lockfiles import is_lock_file
from hostlib.render.importance import new_syntax_errors
from hostlib.render.loose_ends import loose_end_entries
from hostlib.render.painter import Gutter, Painter, beside, line_runs
from hostlib.render.readable import ReadableReview
from hostlib.render.screen import BOLD, DIM, EDITED, HEADING, MOVED, ColoredText, Style, wrapped
from hostlib.render.summary import extent, left_out
from hostlib.render.text import count, edit_count, hunk_heading, some_of, totals, visible
from hostlib.render.top import GroupEntry, Top, move_name, needs_reading, top_of
from hostlib.review.results.review import FileReview, Review
from hostlib.view.readable import ReadableDiff

__all__ = ["Style", "check_lines", "hunk_lines", "review_lines", "summary_lines"]

# Narrower than this, half a screen wraps most lines of code.
_SIDE_BY_SIDE_COLUMNS: Final = 120
# A review with fewer files, or fewer changed lines and files together, needs no list of files.
_LISTED_FROM_FILES: Final = 3
_LISTED_FROM_LINES: Final = 40
_MAX_WARNINGS: Final = 10
_ONLY_MOVED: Final = {"<", " "}, {">", " "}, {"<", ">"}


def review_lines(review: Review, style: Style) -> Iterator[str]:
    """Yield the whole review. Blank lines set off the summary and each file that has hunks."""
    readable = ReadableReview(review, style.context, expand=style.expand)
    review, top = readable.review, top_of(readable)
    line_count = len(review.files) + sum(sum(readable.size(file)) for file in review.files)
    has_list = len(review.files) >= _LISTED_FROM_FILES and line_count >= _LISTED_FROM_LINES
    summary = list(summary_lines(readable, top, style, lists_files=has_list))
    yield from summary
    is_first, follows_block = not summary, True
    files = sorted(review.files, key=lambda f: is_lock_file(f.path) and not f.lock_warnings)
    for file in sorted(files, key=lambda file: not needs_reading(readable, file)):
        diff = readable.diff(file) if style.formatting else readable.unfolded_diff(file)
        body = []
        if diff is not None:
            body = list(hunk_lines(diff, style, file, readable.group_names))
        if not is_first and (body or follows_block):
            yield ""
        caption = readable.caption(file)
        yield from wrapped(
            [(visible(file.path), BOLD), (caption and f"  {caption}", HEADING)], style
        )
        yield from body
        is_first, follows_block = False, bool(body)
    if later := top.warnings[_MAX_WARNINGS:]:
        yield from ("", style.paint("The other warnings", BOLD))
        yield from (line for each in later for line in wrapped(_warning(*each), style))
    if top.later_groups:
        yield from ("", style.paint(_later_title(top), BOLD))
        yield from (line for entry in top.later_groups for line in _group_lines(entry, style))


def summary_lines(
    readable: ReadableReview, top: Top, style: Style, *, lists_files: bool, is_all: bool = False
) -> Iterator[str]:
    """Yield the top of a review: loose ends, totals, warnings, files, groups and moves.

    A single file gets no totals, and its heading shows any warning but a lock file's. With
    `is_all`, nothing follows the summary, so every warning is printed here.
    """
    review = readable.review
    yield from loose_end_lines(review, style)
    lines: list[list[ColoredText]] = []
    if sum(not file.side for file in review.files) > 1:
        lines.append([(totals(review), BOLD)])
    elif not review.files and not review.left_out:
        lines.append([("no changes", BOLD)])
    if len(review.files) > 1 or any(file.lock_warnings for file in review.files):
        shown = top.warnings if is_all else top.warnings[:_MAX_WARNINGS]
        lines += (_warning(*each) for each in shown)
        if later := len(top.warnings) - len(shown):
            lines.append([(f"And {count(later, 'more warning')}, at the end.", EDITED[0])])
    if review.left_out:
        lines.append([(left_out(review), HEADING)])
    if lists_files:
        lines += _file_list(readable, top)
    yield from (text for runs in lines for text in wrapped(runs, style))
    for entry in top.groups:
        yield from _group_lines(entry, style)
    if top.later_groups:
        yield from wrapped([(_later_groups(top), DIM)], style)
    for move in top.moves:
        old, new = (f"{span.path}:{span.start_row + 1}" for span in (move.before, move.after))
        rest = visible(f" from {old} to {new}, {edit_count(move.changes)}")
        yield from wrapped([("Moved ", ""), (visible(move_name(move)), MOVED), (rest, "")], style)
    if top.later_moves:
        more = count(len(top.later_moves), "more move")
        yield from wrapped([(f"And {more} between files, labelled below.", DIM)], style)


def loose_end_lines(review: Review, style: Style) -> Iterator[str]:
    for each in loose_end_entries(review.loose_ends):
        yield from wrapped([("Loose end", EDITED[0]), (visible(f": {each.message}"), "")], style)
        places = [(visible(each.places(len(each.ends))), BOLD)]
        yield from (text for text, _ in beside(("  ", ""), places, style.width, style))
    if remark := review.loose_end_search.remark:
        yield from wrapped([(visible(remark), DIM)], style)


def check_lines(review: Review, style: Style) -> Iterator[str]:
    """Yield only what makes `--check` fail: loose ends and new syntax errors."""
    yield from loose_end_lines(review, style)
    for path, line in new_syntax_errors(review):
        yield from wrapped(_warning(f"a new syntax error at line {line}", [path]), style)


def _warning(text: str, paths: list[str]) -> list[ColoredText]:
    return [("Warning", EDITED[0]), (visible(f" in {some_of(paths)}: {text}"), "")]


def _file_list(readable: ReadableReview, top: Top) -> Iterator[list[ColoredText]]:
    sizes = [str(readable.size(file)) for file in top.files]
    columns = max(map(len, sizes), default=0)
    for file, size in zip(top.files, sizes, strict=True):
        status = file.side or ("" if file.status == "modified" else file.status)
        note = status if size else readable.caption(file)
        yield [
            (f"  {size:<{columns}}  ", HEADING),
            (visible(file.path), ""),
            (note and f"  {note}", HEADING),
        ]
    if top.later_files:
        yield [(f"  and {count(len(top.later_files), 'more file')} to read", DIM)]


def _later_title(top: Top) -> str:
    are_packages = all(entry.group.kind == "dependency" for entry in top.later_groups)
    return "The other packages" if are_packages else "The other groups"


def _later_groups(top: Top) -> str:
    packages = sum(entry.group.kind == "dependency" for entry in top.later_groups)
    others = len(top.later_groups) - packages
    parts = [f"{count(others, 'group')} in full"] if others else []
    parts += [count(packages, "more package")] if packages else []
    return f"At the end: {' and '.join(parts)}."


def _group_lines(entry: GroupEntry, style: Style) -> Iterator[str]:
    name, group, example, relocations = entry
    place = f"as at {visible(example.path)}:{example.line}" if example else ""
    details = ", ".join(filter(None, (extent(group), place)))
    title = [
        (name and f"{name} ", DIM),
        (visible(group.summary), ""),
        (details and f"  ({details})", DIM),
    ]
    yield from wrapped(title, style)
    for each in relocations:
        runs = [
            (visible(f"{each.old_path} to {each.new_path}: "), ""),
            (visible(each.names), MOVED),
        ]
        yield from (text for text, _ in beside(("  ", ""), runs, style.width, style))
    for side, line in entry.example_lines():
        gutter = f"  {'-+'[side]} ", EDITED[side]
        runs = list(line_runs(line, side, style))
        yield from (text for text, _ in beside(gutter, runs, style.width, style))


def _number_and_sign(number: str, sign: str) -> str:
    return f"{number} {sign} "


def hunk_lines(
    diff: ReadableDiff,
    style: Style,
    file: FileReview | None = None,
    group_names: Mapping[int, str] | None = None,
    hunks: list[range] | None = None,
    gutter: Gutter = _number_and_sign,
) -> Iterator[str]:
    """Draw the given `hunks` of a diff, or all. With `file`, headings name the definitions."""
    for notice in diff.view.notices:
        yield from wrapped([(notice.text, HEADING)], style)
    is_one_sided = file is not None and file.status in ("added", "deleted")
    is_wide = style.width >= _SIDE_BY_SIDE_COLUMNS and not is_one_sided
    wants_sides = style.layout == "side-by-side" or (style.layout == "auto" and is_wide)
    painter = Painter(
        diff, style, gutter, group_names or {}, is_side_by_side=wants_sides and style.width > 0
    )
    hunks = diff.hunks(style.context, layout=style.formatting) if hunks is None else hunks
    rows = [[diff[index] for index in hunk] for hunk in hunks]
    painter.prepare([row for own in rows for row in own])
    end = 0
    for hunk, own in zip(hunks, rows, strict=True):
        skipped, end = range(end or hunk.start, hunk.start), hunk.stop
        heading = ""
        if skipped and all(set(diff.signs(index)) in _ONLY_MOVED for index in skipped):
            heading = count(len(skipped), "more moved line")
        elif file and not is_one_sided:
            heading = hunk_heading(file, diff, hunk, own)
        yield from wrapped([(f"@@ {visible(heading)}".rstrip(), DIM)], style)
        yield from painter.lines(own)
