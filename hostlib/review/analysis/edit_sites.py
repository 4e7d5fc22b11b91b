"""The sites of a file: each run of edited lines, and each edited line beside its old form.

Repeated edits are found by lines and not by changes, since the matcher may cut the same edit up
differently from one place to the next.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Final

from rapidfuzz.distance import Prefix

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.align.notices import notices
from hostlib.diff.align.rows import PairedRows
from hostlib.records import NamedTuple
from hostlib.review.analysis.edit_patterns import EditContext, EditPattern, pattern_of
from hostlib.syntax.spacing import margin_of

#: The row numbers on the before side, and those on the after side.
SiteRows = tuple[Sequence[int], Sequence[int]]

# A group shows one site in full, so a longer one would save little reading.
_MAX_SITE_CHARS: Final = 20_000
MAX_LINE_CHARS: Final = 1000
# A file with more edited lines than this is data, and is not searched for repeats.
_MAX_SEARCHED_LINES: Final = 20_000


class Site(NamedTuple):
    rows: SiteRows
    #: Each side's lines without their shared margin. None for no line, or for too much text.
    texts: tuple[str | None, str | None]
    #: The indexes of the changes that touch it.
    changes: frozenset[int]
    #: These three fields come from `pattern_of`. A site with no pattern is never a repeat.
    pattern: EditPattern | None = None
    context: EditContext = EditContext()
    keys: tuple[str, ...] = ()


class EditedRun(NamedTuple):
    """Edited lines that follow one another, as one site and as a site for each line."""

    whole: Site
    #: A site for each line that has an old and a new form. Empty if the run is a single line.
    lines: Sequence[Site]


class Sites(NamedTuple):
    runs: Sequence[EditedRun] = ()
    #: False if something differs that no line shows, such as the line ends in a line diff.
    is_complete: bool = False


class _EditedRow(NamedTuple):
    old: int | None
    new: int | None
    changes: frozenset[int] = frozenset()
    reindents_next_line: bool = False


def sites_of(alignment: Alignment, wants_patterns: bool) -> Sites:
    """Find a file's sites. Without `wants_patterns`, none of them can be a repeat."""
    old, new = alignment.sources
    if alignment.pages and _edited_row_count(alignment) > _MAX_SEARCHED_LINES:
        # So many edited lines in a notebook are the outputs of a new run, which are not shown.
        return Sites()
    lines = old.lines, new.lines
    if isinstance(alignment, LineAlignment):
        return _by_line(alignment, wants_patterns)
    if not (old.data and new.data):  # A file that came or went is one site.
        rows = range(old.row_count), range(new.row_count)
        site = _site(rows, frozenset(range(len(alignment.edits))), lines)
        return Sites([EditedRun(site, ())], is_complete=True)
    return Sites(_runs(list(_edited_rows(alignment)), lines, wants_patterns), is_complete=True)


def _edited_row_count(alignment: Alignment) -> int:
    edits = range(len(alignment.edits))
    return sum(len(alignment.rows(index, side)) for index in edits for side in (0, 1))


def _edited_rows(alignment: Alignment) -> Iterator[list[_EditedRow]]:
    """Yield each run of edited rows. An added or removed blank line does not end a run."""
    pairs, moves = PairedRows(alignment).pairs, set(alignment.moves)
    olds, news = map(alignment.edits_by_row, (0, 1))
    rows: list[_EditedRow] = []
    stop = 0
    for index in [n for n, (i, j) in enumerate(pairs) if i in olds or j in news]:
        i, j = pairs[index]
        changes = frozenset((*olds.get(i, ()), *news.get(j, ())))
        if changes <= moves:
            continue
        if rows and not all(_is_blank(alignment, *pairs[each]) for each in range(stop, index)):
            yield _with_reindent_noted(alignment, rows, *pairs[stop])
            rows = []
        rows.append(_EditedRow(i, j, changes))
        stop = index + 1
    if rows:
        yield _with_reindent_noted(alignment, rows, *pairs[stop]) if stop < len(pairs) else rows


def _with_reindent_noted(
    alignment: Alignment, rows: list[_EditedRow], old: int | None, new: int | None
) -> list[_EditedRow]:
    """Note on a run's last row whether the next line, `old` and `new`, was indented anew.

    That happens under a new `if`. The run's text does not show it, so the run is never a repeat.
    """
    if old is not None and new is not None:
        olds, news = (source.lines for source in alignment.sources)
        is_shifted = _shared_margin([olds[old]]) != _shared_margin([news[new]])
        rows[-1] = rows[-1]._replace(reindents_next_line=is_shifted)
    return rows


def _is_blank(alignment: Alignment, old: int | None, new: int | None) -> bool:
    """True for a blank line that came or went."""
    source, row = (alignment.sources[0], old) if new is None else (alignment.sources[1], new)
    return None in (old, new) and row is not None and not source.lines[row].strip()


def _by_line(alignment: LineAlignment, wants_patterns: bool) -> Sites:
    old, new = alignment.sources
    runs = [
        list(map(_EditedRow, gone, added))
        if len(gone) == len(added)
        else [*(_EditedRow(row, None) for row in gone), *(_EditedRow(None, row) for row in added)]
        for gone, added in alignment.differing_rows()
    ]
    pairs = chain(
        ((i + k, j + k) for i, j, size in alignment.equal_rows for k in range(size)),
        (pair for sides in alignment.differing_rows() for pair in zip(*sides, strict=False)),
    )
    is_complete = not any(notices(old, new, pairs))
    return Sites(_runs(runs, (old.lines, new.lines), wants_patterns), is_complete)


def _runs(
    edited: list[list[_EditedRow]], lines: tuple[list[str], list[str]], wants_patterns: bool
) -> list[EditedRun]:
    if wants_patterns and sum(map(len, edited)) <= _MAX_SEARCHED_LINES:
        return [_run(rows, lines) for rows in edited]
    return [
        EditedRun(Site(_row_numbers(rows), (None, None), _changes(rows)), ()) for rows in edited
    ]


def _run(rows: list[_EditedRow], lines: tuple[list[str], list[str]]) -> EditedRun:
    def site(own: list[_EditedRow]) -> Site:
        found = _site(_row_numbers(own), _changes(own), lines)
        needs_its_place = own[-1].reindents_next_line or _is_edge_of_block(own, lines)
        return found._replace(pattern=None) if needs_its_place else found

    paired = [row for row in rows if None not in (row.old, row.new)] if len(rows) > 1 else []
    return EditedRun(site(rows), [site([row]) for row in paired])


def _is_edge_of_block(rows: list[_EditedRow], lines: tuple[list[str], list[str]]) -> bool:
    """True if a line such as `with lock:` or `end` came or went without the block that it holds."""
    old, new = rows[-1].old, rows[-1].new
    text, row = (lines[0], old) if new is None else (lines[1], new)
    if row is None or None not in (old, new):
        return False
    is_lone_word = len(rows) == 1 and text[row].strip().isalpha()
    neighbours = text[row + 1 : row + 2] + (text[max(row - 1, 0) : row] if is_lone_word else [])
    depth = len(margin_of(text[row]))
    return any(line.strip() and len(margin_of(line)) > depth for line in neighbours)


def _row_numbers(rows: list[_EditedRow]) -> SiteRows:
    olds = [row.old for row in rows if row.old is not None]
    return olds, [row.new for row in rows if row.new is not None]


def _changes(rows: list[_EditedRow]) -> frozenset[int]:
    return frozenset().union(*[row.changes for row in rows])


def _site(rows: SiteRows, changes: frozenset[int], lines: tuple[list[str], list[str]]) -> Site:
    sides = [
        [line.removesuffix("\r") for line in text[own[0] : own[-1] + 1]] if own else []
        for own, text in zip(rows, lines, strict=True)
    ]
    sizes = [len(line) for side in sides for line in side]
    if sum(sizes) > _MAX_SITE_CHARS or max(sizes, default=0) > MAX_LINE_CHARS:
        return Site(rows, (None, None), changes)
    margin = _shared_margin([line for side in sides for line in side])
    old, new = (
        "\n".join(line.removeprefix(margin) for line in side) if side else None for side in sides
    )
    if not (edit := pattern_of(old, new, margin)):
        return Site(rows, (old, new), changes)
    return Site(
        rows, (old, new), changes, pattern=edit.pattern, context=edit.context, keys=edit.keys
    )


def _shared_margin(lines: list[str]) -> str:
    """The indentation that all the lines share, not counting blank ones."""
    filled = [line for line in lines if line.strip()] or [""]
    return margin_of(min(filled)[: int(Prefix.similarity(min(filled), max(filled)))])
