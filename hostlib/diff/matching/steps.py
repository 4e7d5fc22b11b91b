"""A region read in order: the pairs that stay in it, and the leftovers between them."""

from collections import defaultdict
from collections.abc import Iterator

from hostlib.diff.matching.holes import AFTER, BEFORE, Hole, Region
from hostlib.diff.matching.mapping import Mapping, NodePair
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node


class Step(NamedTuple):
    """Either a pair that stays, or the leftovers of one hole that lie between two such pairs."""

    hole: Hole
    before: list[Node]
    after: list[Node]
    kept: NodePair | None


def steps_of(mapping: Mapping, region: Region) -> Iterator[Step]:
    """Yield a region's steps in order, leaving out the nodes that moved."""
    is_broken = region.is_broken
    if not (region.has_pairs or is_broken):
        yield from (Step(hole, hole.before.nodes, hole.after.nodes, None) for hole in region.holes)
        return
    waiting: dict[int, tuple[list[Node], list[Node]]] = defaultdict(lambda: ([], []))

    def staying(side: int) -> Iterator[tuple[Hole, NodePair]]:
        """The pairs that stay. The leftovers on the way to each are put in `waiting`."""
        for index, hole in enumerate(region.holes):
            for node in mapping.pieces(hole[side].nodes):
                if (pair := mapping.pair_of(node)) is None:
                    # In broken code the holes' borders are the parser's guess.
                    waiting[0 if is_broken else index][side].append(node)
                elif not pair.is_move:
                    yield hole, pair

    befores, afters = staying(BEFORE), staying(AFTER)
    while True:
        kept = next(befores, None)
        next(afters, None)  # It reaches the same pair, and collects the after side's leftovers.
        for index in sorted(waiting):
            yield Step(region.holes[index], *waiting.pop(index), None)
        if kept is None:
            return
        yield Step(kept[0], [], [], kept[1])


def two_sided_steps(mapping: Mapping) -> Iterator[tuple[Region, list[Node], list[Node]]]:
    """The leftovers of each step that has some on both sides."""
    for region in mapping.regions:
        if all(any(hole[side].nodes for hole in region.holes) for side in (BEFORE, AFTER)):
            for _, olds, news, _ in steps_of(mapping, region):
                if olds and news:
                    yield region, olds, news
