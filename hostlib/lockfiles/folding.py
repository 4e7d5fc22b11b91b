"""From the owners of rows to the diff's own changes or lines."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import starmap
from typing import Final

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.sequence import common_ends
from hostlib.lockfiles.judging import judge
from hostlib.lockfiles.ledger import UNEXPLAINED, Compared, Ledger
from hostlib.lockfiles.model import Format, clipped
from hostlib.lockfiles.outline import RepeatedKeyError
from hostlib.lockfiles.reading import Dependency, LockReading
from hostlib.lockfiles.sides import LockSide, Sides

# A new registry gives every package a warning. The rows are all shown, whatever is told here.
_MAX_WARNINGS: Final = 20

#: What is folded or shown as a whole: its rows on each side.
_Piece = tuple[range, range]


def fold(alignment: Alignment, form: Format) -> LockReading:
    before, after = alignment.sources
    try:
        ledger = judge(Sides(LockSide(before, form), LockSide(after, form)))
    except RepeatedKeyError as error:
        return LockReading(warnings=[str(error)])
    except (ValueError, RecursionError):  # Ours, or a parser's or a decoder's.
        return LockReading()
    lines = list(_edited_lines(alignment)) if isinstance(alignment, LineAlignment) else []
    kinds = [] if lines else [edit.kind for edit in alignment.edits]
    changes = [(alignment.rows(index, 0), alignment.rows(index, 1)) for index in range(len(kinds))]
    edits = [rows for rows, kind in zip(changes, kinds, strict=True) if kind != "move"]
    indexes: dict[str, list[int]] = defaultdict(list)
    rows: dict[str, list[_Piece]] = defaultdict(list)
    if _show_differences(ledger, edits + lines, changes + lines):
        owner_of = partial(_owner, ledger.owners, [sorted(owners) for owners in ledger.owners])
        for index, piece in enumerate(changes):
            indexes[owner_of(piece)].append(index)
        for index in indexes[UNEXPLAINED]:
            # An added file may be one change, of which a few lines are all that must be read.
            if kinds[index] == "insert":
                lines += map(partial(_line, 1), changes[index][1])
            elif kinds[index] == "delete":
                lines += map(partial(_line, 0), changes[index][0])
        for piece in dict.fromkeys(lines):
            rows[owner_of(piece)].append(piece)
    warnings = list(dict.fromkeys(ledger.warnings))
    if (more := len(warnings) - _MAX_WARNINGS) > 1:
        warnings[_MAX_WARNINGS:] = [f"and {more:,} more warnings"]
    found = [Dependency(each, indexes[each], _joined(rows[each])) for each in ledger.summaries]
    return LockReading(found, warnings)


def _show_differences(ledger: Ledger, edits: list[_Piece], pieces: list[_Piece]) -> bool:
    """See to it that each unexplained difference has a change to show. False if one has none.

    The diff may pair an added package's `"hasInstallScript": true` with that of a removed one, and
    so mark neither. Then the rest of the entry is shown, and a warning quotes the line.
    """
    if not ledger.differences:
        return True
    edited, touched = ([set(rows) for rows in _joined(each)] for each in (edits, pieces))
    shown = {(d.side, d.key): d.text for d in ledger.differences if d.row in edited[d.side]}
    texts = {(d.side, d.key, d.text) for d in ledger.differences}
    outer = any(d.row in touched[d.side] for d in ledger.differences if not d.entries)
    has_change: dict[Compared, bool] = {}
    for side, row, text, key, entries, holder in ledger.differences:
        # An insertion into a line marks only the longer one.
        if row in edited[side] or (text and _is_within(text, shown.get((1 - side, key), ""))):
            continue
        if text.strip(" {}[],") and (1 - side, key, text) not in texts:
            name = (entries[-1][1].name or "a project") if entries else "the file"
            what = text.strip() + f" in {holder}" * bool(holder)
            ledger.warnings.append(clipped(f"{name} {('loses', 'gains')[side]} {what}"))
        if entries not in has_change:
            for own_side, entry in entries:
                ledger.mark_entry(own_side, entry, UNEXPLAINED)
            rows = ((touched[s], fact.rows) for s, entry in entries for fact in entry.facts)
            has_change[entries] = any(starmap(set.intersection, rows)) if entries else outer
    return all(has_change.values())


def _is_within(short: str, long: str) -> bool:
    """Whether one insertion makes one text of the other."""
    return sum(common_ends(short.encode(), long.encode())) == len(short.encode())


def _owner(owners: Sequence[dict[int, str]], marked: Sequence[list[int]], piece: _Piece) -> str:
    """The summary that explains a piece, if each of its rows that differs is explained."""
    inside, nearest = [], []
    for side in (1, 0):
        if rows := piece[side]:
            start, stop = (bisect_left(marked[side], row) for row in (rows.start, rows.stop))
            inside += [owners[side][row] for row in marked[side][start:stop]]
            beside = marked[side][max(start - 1, 0) : start + 1]
            nearest += [(abs(row - rows.start), owners[side][row]) for row in beside]
    if inside:
        return inside[0] if all(inside) else UNEXPLAINED
    # A bracket, a comma, or a line that both sides have but the diff paired with its like nearby.
    return min(nearest, default=(0, UNEXPLAINED))[1]


def _line(side: int, row: int) -> _Piece:
    return (range(0), range(row, row + 1)) if side else (range(row, row + 1), range(0))


def _joined(pieces: Iterable[_Piece]) -> tuple[list[int], list[int]]:
    olds: list[int] = []
    news: list[int] = []
    for old, new in pieces:
        olds += old
        news += new
    return olds, news


def _edited_lines(alignment: LineAlignment) -> Iterator[_Piece]:
    for sides in alignment.differing_rows():
        yield from (_line(side, row) for side, rows in enumerate(sides) for row in rows)
