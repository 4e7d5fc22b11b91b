"""Which line of the before side is which of the after side, read from the diff's changes.

Outside the changes both sides have the same characters in the same order, layout aside. So
counting them finds each line's partner, and the lines need no diff of their own.
"""

from collections.abc import Iterator
from typing import Final

from hostlib.diff.sequence import Block
from hostlib.view.painting import PaintedSide

# Lines are compared this many at a time while they are equal.
_LEAP: Final = 16


def kept_lines(old: PaintedSide, new: PaintedSide) -> Iterator[Block]:
    """The runs of lines that start with the same kept character, and blank lines among them."""
    olds, news = old.lines, new.lines
    i = j = 0
    # How many more kept characters the old lines so far have than the new.
    lead = 0
    while i < len(olds) and j < len(news):
        if not lead and (size := _equal_run(old, new, i, j)):
            yield i, j, size
            i, j = i + size, j + size
            continue
        old_size, new_size = old.kept_size(i), new.kept_size(j)
        are_blank = not (old_size or new_size or i in old.layers or j in new.layers)
        if not lead and (are_blank or (old_size and new_size)):
            yield i, j, 1
            i, j, lead = i + 1, j + 1, old_size - new_size
        elif lead < 0 or (not lead and not old_size and (new_size or i in old.layers)):
            i, lead = i + 1, lead + old_size
        else:
            j, lead = j + 1, lead - new_size


def _equal_run(old: PaintedSide, new: PaintedSide, i: int, j: int) -> int:
    """How many lines from two rows are the same and have no mark."""
    olds, news, size = old.lines, new.lines, 0
    most = min(old.next_painted(i) - i, new.next_painted(j) - j)
    for step in (_LEAP, 1):
        while (end := size + step) <= most and olds[i + size : i + end] == news[j + size : j + end]:
            size = end
    return size
