"""Widening slots to whole tokens, since a style rule is about a whole string or number.

In `'a'` -> `"a"` each quote is a slot, and the two become one stretch.
"""

from collections.abc import Iterator, Sequence

from hostlib.diff.align.alignment import Slot
from hostlib.diff.edit import Range
from hostlib.diff.verdict.cosmetic.reading import Reading
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node
from hostlib.syntax.spacing import without_layout


class Bounds(NamedTuple):
    """On one side, the nearest units that no edit touches. Each is None at an end of the file."""

    left: Node | None
    right: Node | None


class Stretch(NamedTuple):
    edits: list[int]
    bounds: list[Bounds]
    #: Between the bounds.
    ranges: list[Range]
    #: The bounds of the two sides stand at the same places in the kept text.
    is_level: bool


def stretches(
    readings: Sequence[Reading], slots: list[Slot], wanted: set[int]
) -> Iterator[Stretch]:
    """Those that hold some of the wanted edits, in order."""
    last = -1
    for index, slot in enumerate(slots):
        if index <= last or wanted.isdisjoint(slot.edits):
            continue
        done, first, last = last, index, index
        bounds = [
            Bounds(reading.code_before(start), reading.code_after(end))
            for reading, (start, end) in zip(readings, slot.ranges, strict=True)
        ]
        while first > done + 1 and any(map(_reaches_back, bounds, slots[first - 1].ranges)):
            first -= 1
            bounds = list(map(_widened, readings, bounds, slots[first].ranges))
        while last + 1 < len(slots) and any(map(_reaches_on, bounds, slots[last + 1].ranges)):
            last += 1
            bounds = list(map(_widened, readings, bounds, slots[last].ranges))
        yield _stretch(readings, bounds, slots[first : last + 1])


def _reaches_back(bounds: Bounds, place: Range) -> bool:
    return not bounds.left or bounds.left.start < place[1]


def _reaches_on(bounds: Bounds, place: Range) -> bool:
    return not bounds.right or place[0] < bounds.right.end


def _widened(reading: Reading, bounds: Bounds, place: Range) -> Bounds:
    (left, right), (start, end) = bounds, place
    return Bounds(
        reading.code_before(start) if left and start < left.end else left,
        reading.code_after(end) if right and right.start < end else right,
    )


def _stretch(readings: Sequence[Reading], bounds: list[Bounds], slots: list[Slot]) -> Stretch:
    ranges, rims = [], []
    for side, (left, right) in enumerate(bounds):
        text = readings[side].side.text
        start, end = left.end if left else 0, right.start if right else len(text)
        ranges.append((start, end))
        head, tail = text[start : slots[0].ranges[side][0]], text[slots[-1].ranges[side][1] : end]
        rims.append((without_layout(head), without_layout(tail)))
    edits = list(dict.fromkeys(index for slot in slots for index in slot.edits))
    return Stretch(edits, bounds, ranges, rims[0] == rims[1])
