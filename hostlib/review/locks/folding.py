"""From the owners of rows to the diff's own changes or lines."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Final

from hostlib.diff.lines import line_diff
from hostlib.diff.result import Span, StructuralDiff
from hostlib.review.locks.explaining import Dependency, LockReading
from hostlib.review.locks.judging import UNEXPLAINED, Ledger
from hostlib.review.locks.model import Format
from hostlib.review.locks.outline import RepeatedKey
from hostlib.review.locks.sides import LockSide, Sides
from hostlib.syntax.source import Source

_HUNK: Final = re.compile(r"@@ -(\d+)\S* \+(\d+)")
# A new registry gives every package a warning. The rows are all shown, whatever is told here.
_MAX_WARNINGS: Final = 20

#: What is folded or shown as a whole: its rows on each side.
_Piece = tuple[range, range]


def fold(before: Source, after: Source, diff: StructuralDiff, form: Format) -> LockReading:
    try:
        ledger = Ledger(Sides(LockSide(before, form), LockSide(after, form)))
    except RepeatedKey as error:
        return LockReading(warnings=[str(error)])
    except (ValueError, RecursionError):  # Ours, or a parser's or a decoder's.
        return LockReading()
    if diff.mode == "line":
        edits = pieces = _edited_lines(before, after, diff)
    else:
        pieces = [
            (old, new)
            for change in diff.changes
            for old, new in [map(_rows, (change.before, change.after))]
        ]
        edits = [p for p, change in zip(pieces, diff.changes, strict=True) if change.kind != "move"]
    found: dict[str, list[int]] = {summary: [] for summary in ledger.summaries}
    if _show_differences(ledger, edits, pieces):
        marked = [sorted(owners) for owners in ledger.owners]
        for index, piece in enumerate(pieces):
            if owner := _owner(piece, ledger.owners, marked):
                found[owner].append(index)
    dependencies = [
        Dependency(summary, (), _joined([pieces[index] for index in indexes]))
        if diff.mode == "line"
        else Dependency(summary, indexes, ((), ()))
        for summary, indexes in found.items()
    ]
    warnings = list(dict.fromkeys(ledger.warnings))
    if (more := len(warnings) - _MAX_WARNINGS) > 1:
        warnings[_MAX_WARNINGS:] = [f"and {more:,} more warnings"]
    return LockReading(dependencies, warnings)


def _show_differences(ledger: Ledger, edits: list[_Piece], pieces: list[_Piece]) -> bool:
    """See to it that each unexplained difference has a change to show. False if one has none.

    The diff may pair an added package's `"hasInstallScript": true` with that of a removed one, and
    so mark neither. Then the rest of the entry is shown, and a warning quotes the line.
    """
    if not ledger.differences:
        return True
    edited, touched = (tuple(map(set, _joined(each))) for each in (edits, pieces))
    has_change = {}
    for side, row, entries, text in ledger.differences:
        if row in edited[side]:
            continue
        if text:
            verb = ("loses", "gains")[side]
            ledger.warnings.append(f"{entries[-1][1].name[:80]} {verb} {text[:80]}".strip())
        if entries not in has_change:
            for own_side, entry in entries:
                ledger.unfold(own_side, entry)
            has_change[entries] = any(
                not touched[own_side].isdisjoint(fact.rows)
                for own_side, entry in entries
                for fact in entry.facts
            )
    return all(has_change.values())


def _owner(piece: _Piece, owners: Sequence[dict[int, str]], marked: Sequence[list[int]]) -> str:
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


def _rows(span: Span | None) -> range:
    return range(span.start_row, span.last_row + 1) if span else range(0)


def _joined(pieces: Iterable[_Piece]) -> tuple[list[int], list[int]]:
    olds: list[int] = []
    news: list[int] = []
    for old, new in pieces:
        olds += old
        news += new
    return olds, news


def _edited_lines(before: Source, after: Source, diff: StructuralDiff) -> list[_Piece]:
    patch = diff.line_diff
    # Views do not count a line whose end alone changed.
    if not patch or any(side.data and side.data != side.text for side in (before, after)):
        patch = line_diff(*(Source(side.data and side.text) for side in (before, after)), "")
    pieces = []
    old = new = 0
    for line in patch.diff.split("\n")[2:]:
        if line.startswith("-"):
            pieces.append((range(old, old + 1), range(0)))
        elif line.startswith("+"):
            pieces.append((range(0), range(new, new + 1)))
        elif hunk := _HUNK.match(line):
            old, new = int(hunk[1]) - 1, int(hunk[2]) - 1
        old, new = old + line.startswith(("-", " ")), new + line.startswith(("+", " "))
    return pieces
