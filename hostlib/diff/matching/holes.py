"""Where two paired nodes differ. Everything outside the holes is equal."""

from bisect import bisect_left, insort
from typing import Final

from hostlib.records import NamedTuple
from hostlib.syntax.node import Node
from hostlib.syntax.spacing import is_blank

BEFORE: Final = 0
AFTER: Final = 1


class HoleSide(NamedTuple):
    """One side of a hole: neighbouring children, maybe none at all."""

    parent: Node
    nodes: list[Node]
    #: The range runs from the end of the child before the nodes to the start of the child after.
    start: int
    end: int

    def part(self, indexes: range) -> "HoleSide":
        nodes, first, stop = self.nodes, indexes.start, indexes.stop
        start = nodes[first - 1].end if first else self.start
        end = nodes[stop].start if stop < len(nodes) else self.end
        return HoleSide(self.parent, nodes[first:stop], start, end)


class Hole(NamedTuple):
    """What stands on each side between the same two paired children."""

    before: HoleSide
    after: HoleSide

    def cut(self, head: int, tail: int) -> "Hole":
        """The hole without some nodes at the start of each side, and some at the end."""
        if not (head or tail):
            return self
        old, new = self
        return Hole(
            old.part(range(head, len(old.nodes) - tail)),
            new.part(range(head, len(new.nodes) - tail)),
        )


def all_children(before: Node, after: Node) -> Hole:
    return Hole(
        HoleSide(before, before.children, before.start, before.end),
        HoleSide(after, after.children, after.start, after.end),
    )


class Region:
    """Holes with only whitespace between them. Most regions are one hole.

        if ready:          if ready:
            start()            start()
            log()          log()

    `log()` leaves a hole at the end of the block, and enters one after the `if`. It passes no
    token on the way, so the two holes are one region.
    """

    def __init__(self, first: Hole) -> None:
        self.holes = [first]
        #: If this region lies at the very edge of a pair, the region which that pair stays in.
        self.outer: Region | None = None
        self.has_pairs = False
        self._staying: list[tuple[int, int]] = []

    @property
    def is_broken(self) -> bool:
        """True if it touches code that failed to parse, where the tree's shape means nothing."""
        return any(
            first.parent.tree.has_error and first.parent.tree.has_failed(first.start, last.end)
            for first, last in zip(self.holes[0], self.holes[-1], strict=True)
        )

    def keeps_order(self, before: Node, after: Node) -> bool:
        """True if this pair could stay in place, and cross no other pair that does."""
        starts = self._staying
        index = bisect_left(starts, (before.start, after.start))
        return (index == 0 or starts[index - 1][1] < after.start) and (
            index == len(starts) or after.start < starts[index][1]
        )

    def note_staying(self, before: Node, after: Node) -> None:
        insort(self._staying, (before.start, after.start))

    def note_outer(self, outer: "Region", before: Node, after: Node) -> None:
        """Set `self.outer` if this region is at the edge of a pair that stays in `outer`."""
        sides = list(zip((before, after), self.holes[0], self.holes[-1], strict=True))
        at_start = all(is_blank(node.tree.text, node.start, one.start) for node, one, _ in sides)
        if at_start or all(is_blank(node.tree.text, one.end, node.end) for node, _, one in sides):
            self.outer = outer.outer or outer


def regions_of(holes: list[Hole]) -> list[Region]:
    regions: list[Region] = []
    for hole in holes:
        if regions and _touch(regions[-1].holes[-1], hole):
            regions[-1].holes.append(hole)
        else:
            regions.append(Region(hole))
    return regions


def _touch(first: Hole, second: Hole) -> bool:
    return all(
        is_blank(one.parent.tree.text, one.end, other.start)
        for one, other in zip(first, second, strict=True)
    )
