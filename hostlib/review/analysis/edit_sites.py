"""The sites of a file: each run of edited lines, and each edited line beside its old form.

Repeated edits are found by lines and not by changes, since the matcher may cut the same edit up
differently from one place to the next.
"""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from rapidfuzz.distance import Prefix

from hostlib.diff.result import StructuralDiff
from hostlib.diff.sequence import Indexes, gaps_around, matching_blocks
from hostlib.review.analysis.edit_patterns import Context, Pattern, pattern_of
from hostlib.syntax.spacing import margin_of
from hostlib.view import AlignedView
from hostlib.view.notices import notices
from hostlib.view.painting import PaintedSide

#: Of the before and the after side.
Rows = tuple[Sequence[int], Sequence[int]]

# A group shows one site in full, so a longer one would save little reading.
_MAX_SITE_CHARS: Final = 20_000
MAX_LINE_CHARS: Final = 1000
# A file with more edited lines than this is data, and is not searched for repeats.
_MAX_SEARCHED_LINES: Final = 20_000


class Site(NamedTuple):
    rows: Rows
    #: Each side's lines without their shared margin. None for no line, or for too much text.
    texts: tuple[str | None, str | None]
    #: The indexes of the changes that touch it.
    changes: frozenset[int]
    pattern: Pattern | None
    context: Context | None


class Run(NamedTuple):
    whole: Site
    #: Its lines that have both sides, unless the whole is just one such.
    lines: Sequence[Site]


class Sites(NamedTuple):
    runs: Sequence[Run] = ()
    #: False if something differs that no line shows, such as the line ends in a line diff.
    is_complete: bool = False


class _Row(NamedTuple):
    old: int | None
    new: int | None
    changes: frozenset[int] = frozenset()
    has_new_body: bool = False


def sites_of(before: bytes, after: bytes, diff: StructuralDiff, wants_patterns: bool) -> Sites:
    if diff.mode == "line":
        return _by_line(before, after, diff, wants_patterns)
    if not (before and after):
        return _whole_file(before, after, diff)
    view = AlignedView(before, after, diff)
    lines = view.lines(0), view.lines(1)
    return Sites(_runs(list(_edited_rows(view)), lines, wants_patterns), is_complete=True)


def _whole_file(before: bytes, after: bytes, diff: StructuralDiff) -> Sites:
    """One site for a file that came or went, which needs no aligning."""
    old, new = (side.lines for side in map(PaintedSide, (before, after), diff.encodings))
    rows = range(len(old)), range(len(new))
    site = _site(rows, frozenset(range(len(diff.changes))), (old, new))
    return Sites([Run(site, ())], is_complete=True)


def _edited_rows(view: AlignedView) -> Iterator[list[_Row]]:
    """Runs of rows with an edit, in which blank lines may lie."""
    moves = {index for index, change in enumerate(view.changes) if change.kind == "move"}
    rows: list[_Row] = []
    stop = 0
    for index, changes in view.painted_rows():
        if changes <= moves:
            continue
        if rows and not all(_is_blank(view, *view.pairs[each]) for each in range(stop, index)):
            yield _ended(view, rows, stop)
            rows = []
        rows.append(_Row(*view.pairs[index], changes))
        stop = index + 1
    if rows:
        yield _ended(view, rows, stop)


def _ended(view: AlignedView, rows: list[_Row], stop: int) -> list[_Row]:
    """Note if the line below a run was indented anew, as under a new `if`. That is no repeat."""
    old, new = view.pairs[stop] if stop < len(view) else (None, None)
    if old is not None and new is not None:
        is_shifted = _shared_margin([view.lines(0)[old]]) != _shared_margin([view.lines(1)[new]])
        rows[-1] = rows[-1]._replace(has_new_body=is_shifted)
    return rows


def _is_blank(view: AlignedView, old: int | None, new: int | None) -> bool:
    """True for a blank line that came or went."""
    side, row = (0, old) if new is None else (1, new)
    return None in (old, new) and row is not None and not view.lines(side)[row].strip()


def _by_line(before: bytes, after: bytes, diff: StructuralDiff, wants_patterns: bool) -> Sites:
    old, new = map(PaintedSide, (before, after), diff.encodings)
    olds, news = ([line.removesuffix("\r") for line in side.lines] for side in (old, new))
    runs, pairs = [], list[Indexes]()
    for gone, added, size in gaps_around(matching_blocks(olds, news), len(olds), len(news)):
        rows = (
            list(map(_Row, gone, added))
            if len(gone) == len(added)
            else [*(_Row(row, None) for row in gone), *(_Row(None, row) for row in added)]
        )
        if rows:
            runs.append(rows)
        pairs += zip(gone, added, strict=False)
        pairs += enumerate(range(added.stop, added.stop + size), gone.stop)
    return Sites(
        _runs(runs, (olds, news), wants_patterns), is_complete=not any(notices(old, new, pairs))
    )


def _runs(
    edited: list[list[_Row]], lines: tuple[list[str], list[str]], wants_patterns: bool
) -> list[Run]:
    if wants_patterns and sum(map(len, edited)) <= _MAX_SEARCHED_LINES:
        return [_run(rows, lines) for rows in edited]
    return [
        Run(Site(_numbers(rows), (None, None), _changes(rows), None, None), ()) for rows in edited
    ]


def _run(rows: list[_Row], lines: tuple[list[str], list[str]]) -> Run:
    def site(own: list[_Row]) -> Site:
        found = _site(_numbers(own), _changes(own), lines)
        return found._replace(pattern=None) if own[-1].has_new_body else found

    paired = [row for row in rows if None not in row[:2]] if len(rows) > 1 else []
    return Run(site(rows), [site([row]) for row in paired])


def _numbers(rows: list[_Row]) -> Rows:
    olds = [row.old for row in rows if row.old is not None]
    return olds, [row.new for row in rows if row.new is not None]


def _changes(rows: list[_Row]) -> frozenset[int]:
    return frozenset().union(*[row.changes for row in rows])


def _site(rows: Rows, changes: frozenset[int], lines: tuple[list[str], list[str]]) -> Site:
    sides = [
        [line.removesuffix("\r") for line in text[own[0] : own[-1] + 1]] if own else []
        for own, text in zip(rows, lines, strict=True)
    ]
    sizes = [len(line) for side in sides for line in side]
    if sum(sizes) > _MAX_SITE_CHARS or max(sizes, default=0) > MAX_LINE_CHARS:
        return Site(rows, (None, None), changes, None, None)
    margin = _shared_margin([line for side in sides for line in side])
    old, new = (
        "\n".join(line.removeprefix(margin) for line in side) if side else None for side in sides
    )
    pattern, context = pattern_of(old, new, margin) or (None, None)
    return Site(rows, (old, new), changes, pattern, context)


def _shared_margin(lines: list[str]) -> str:
    """The whitespace that all start with."""
    filled = [line for line in lines if line.strip()] or [""]
    return margin_of(min(filled)[: int(Prefix.similarity(min(filled), max(filled)))])
