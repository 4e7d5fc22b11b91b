"""The order in which one column shows the lines of two sides.

A stanza is some rows that are shown as their old lines, then their new ones. An edited line is a
stanza of its own, and a block that was rewritten stays whole:

    - limit = 1           - rows = load()
    + limit = 2           - show(rows)
    - port = 80           + with lock:
    + port = 81           +     serve()
"""

from collections.abc import Iterable, Iterator
from itertools import groupby

from hostlib.view.readable import ReadableRow, Sign


def stanzas(rows: Iterable[ReadableRow]) -> Iterator[list[ReadableRow]]:
    for is_context, run in groupby(rows, lambda row: row.pairing == "same"):
        own = list(run)
        if is_context:
            yield from ([row] for row in own)
            continue
        parts = [list(part) for _, part in groupby(own, lambda row: row.is_pair)]
        unpaired = [index for index, part in enumerate(parts) if not part[0].is_pair]
        if len(unpaired) > 1:
            middle = slice(unpaired[0], unpaired[-1] + 1)
            if _is_rewrite(block := [row for part in parts[middle] for row in part]):
                parts[middle] = [block]
        for part in parts:
            yield from ([row] for row in part) if part[0].is_pair else [part]


def _is_rewrite(rows: list[ReadableRow]) -> bool:
    """Whether each side has more unpaired lines than there are pairs."""
    unpaired = [row for row in rows if not row.is_pair]
    pair_count = len(rows) - len(unpaired)
    return all(_edited_line_count(unpaired, side) > pair_count for side in (0, 1))


def _edited_line_count(rows: list[ReadableRow], side: int) -> int:
    lines = (row.lines[side] for row in rows if row.signs[side] in "-+")
    return sum(1 for line in lines if line is not None and line.text.strip())


def shows_old_line(row: ReadableRow) -> bool:
    """Whether one column shows a row's old line: it was deleted, moved away or edited."""
    return row.pairing != "same" and quiet_sign(row, 0) in ("-", "<")


def quiet_sign(row: ReadableRow, side: int) -> Sign:
    """A row's sign, but `~` for a line whose edit a group explains."""
    is_explained_edit = row.groups and row.pairing != "none" and row.signs[side] in "-+"
    return "~" if is_explained_edit else row.signs[side]
