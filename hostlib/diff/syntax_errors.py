"""Where each side fails to parse, and whether the change brought that about."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Final

from hostlib.diff.reparsing import changed_lines
from hostlib.diff.result import SyntaxProblem
from hostlib.syntax.node import SyntaxTree

#: Of each side. The macros of one C header can make thousands.
MAX_LISTED: Final = 20


def syntax_errors(old: SyntaxTree, new: SyntaxTree) -> tuple[SyntaxProblem, ...]:
    if not (old.has_error or new.has_error):
        return ()
    olds, news = (
        sorted(set(_failed_rows(tree)), key=lambda rows: rows.start) for tree in (old, new)
    )
    found = []
    old_line, new_line = (tree.source.lines_above + 1 for tree in (old, new))
    if news:
        lines = _Lines(old.text, new.text)
        failed_before = sorted({row for rows in olds for row in rows})
        for rows in news:
            origin = lines.origin(rows)
            index = bisect_left(failed_before, origin.start)
            is_new = index == len(failed_before) or failed_before[index] >= origin.stop
            row = lines.first_edited(rows) if is_new else rows.start
            found.append(SyntaxProblem("after", new_line + row, introduced=is_new))
    found += [SyntaxProblem("before", old_line + rows.start, False) for rows in olds]
    return listed(found)


def listed(errors: list[SyntaxProblem]) -> tuple[SyntaxProblem, ...]:
    """Those of the after side, with the ones that were introduced first; then the before side's."""
    ordered = sorted(set(errors), key=lambda each: (not each.introduced, each.line))
    news, olds = ([each for each in ordered if each.side == side] for side in ("after", "before"))
    return (*news[:MAX_LISTED], *olds[:MAX_LISTED])


def _failed_rows(tree: SyntaxTree) -> Iterator[range]:
    """The rows of each ERROR node, and of each place where a token is missing."""
    stack = [tree.raw_root] if tree.has_error else []
    while stack:
        raw = stack.pop()
        if not raw.is_error and (broken := [child for child in raw.children if child.has_error]):
            stack += broken
            continue
        (first, _), (last, column) = raw.start_point, raw.end_point
        last = max(first, last - (column == 0))
        yield range(first, last + 1)


class _Lines:
    """Which lines of the after side were kept, and where each came from."""

    def __init__(self, before: bytes, after: bytes) -> None:
        old, new = (text.translate(None, b" \t") for text in (before, after))
        self._blocks = [(0, 0, 0)]
        i = j = 0
        for hunk in changed_lines(old, new):
            self._blocks.append((i, j, hunk.row - i))
            i, j = hunk.row + hunk.old_rows, j + hunk.row - i + hunk.new_rows
        size = old.count(b"\n") + 1 - i
        self._blocks += (i, j, size), (i + size, j + size, 0)
        self._starts = [new_row for _, new_row, _ in self._blocks]

    def origin(self, rows: range) -> range:
        """The old rows that some new rows are, or took the place of."""
        return range(self._origin(rows[0]).start, self._origin(rows[-1]).stop)

    def _origin(self, row: int) -> range:
        index = min(bisect_right(self._starts, row), len(self._blocks) - 1)
        old_row, new_row, size = self._blocks[index - 1]
        if row < new_row + size:
            return range(old_row + row - new_row, old_row + row - new_row + 1)
        return range(old_row + size, self._blocks[index][0])

    def first_edited(self, rows: range) -> int:
        """One slip can fail a whole function, so the line to look at is the one that changed."""
        _, new_row, size = self._blocks[bisect_right(self._starts, rows.start) - 1]
        row = max(new_row + size, rows.start)
        return row if row in rows else rows.start
