"""Widening slots to whole tokens, since a style rule is about a whole string or number.

In `'a'` -> `"a"` each quote is a slot, and the two become one region.
"""

from collections.abc import Iterator, Sequence

from hostlib.diff.align.alignment import EditSlot
from hostlib.diff.edit import Range
from hostlib.diff.verdict.cosmetic.style_reader import StyleReader
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node
from hostlib.syntax.spacing import without_layout


class Bounds(NamedTuple):
    """On one side, the nearest units that no edit touches. Each is None at an end of the file."""

    left: Node | None
    right: Node | None


class TokenRegion(NamedTuple):
    edits: list[int]
    bounds: list[Bounds]
    #: On each side, the range between the bounds.
    ranges: list[Range]
    #: True if the bounds of the two sides stand at the same places in the kept text.
    is_aligned: bool


def regions(
    readers: Sequence[StyleReader], slots: list[EditSlot], wanted: set[int]
) -> Iterator[TokenRegion]:
    """Yield the regions that hold any of the wanted edits, in order."""
    last = -1
    for index, slot in enumerate(slots):
        if index <= last or wanted.isdisjoint(slot.edits):
            continue
        done, first, last = last, index, index
        bounds = [
            Bounds(reader.code_before(start), reader.code_after(end))
            for reader, (start, end) in zip(readers, slot.ranges, strict=True)
        ]
        while first > done + 1 and any(map(_reaches_back, bounds, slots[first - 1].ranges)):
            first -= 1
            bounds = list(map(_widened, readers, bounds, slots[first].ranges))
        while last + 1 < len(slots) and any(map(_reaches_on, bounds, slots[last + 1].ranges)):
            last += 1
            bounds = list(map(_widened, readers, bounds, slots[last].ranges))
        yield _region(readers, bounds, slots[first : last + 1])


def _reaches_back(bounds: Bounds, place: Range) -> bool:
    return not bounds.left or bounds.left.start < place[1]


def _reaches_on(bounds: Bounds, place: Range) -> bool:
    return not bounds.right or place[0] < bounds.right.end


def _widened(reader: StyleReader, bounds: Bounds, place: Range) -> Bounds:
    (left, right), (start, end) = bounds, place
    return Bounds(
        reader.code_before(start) if left and start < left.end else left,
        reader.code_after(end) if right and right.start < end else right,
    )


def _region(
    readers: Sequence[StyleReader], bounds: list[Bounds], slots: list[EditSlot]
) -> TokenRegion:
    ranges, kept_ends = [], []
    for side, (left, right) in enumerate(bounds):
        text = readers[side].side.text
        start, end = left.end if left else 0, right.start if right else len(text)
        ranges.append((start, end))
        head, tail = text[start : slots[0].ranges[side][0]], text[slots[-1].ranges[side][1] : end]
        kept_ends.append((without_layout(head), without_layout(tail)))
    edits = list(dict.fromkeys(index for slot in slots for index in slot.edits))
    return TokenRegion(edits, bounds, ranges, is_aligned=kept_ends[0] == kept_ends[1])
