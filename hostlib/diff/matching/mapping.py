"""The store of paired nodes. The passes add to it, and the edits are read from it."""

from collections.abc import Iterator

from hostlib.diff.matching.holes import AFTER, BEFORE, Hole, Region
from hostlib.diff.options import MatchBudget
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node


class NodePair(NamedTuple):
    """Two versions of one node. If they differ, the mapping has holes or pairs inside them."""

    before: Node
    after: Node
    #: The name of the pass that made the pair.
    made_by: str
    #: False if the node keeps its place in the order of the text, even under another parent.
    is_move: bool


class Leftover(NamedTuple):
    """A node in a hole that is not paired, and holds no pair."""

    node: Node
    side: int
    region: Region
    hole: Hole
    #: The hole's own child that is, or holds, the node.
    top: Node
    #: How many levels below its top it is.
    depth: int

    @property
    def is_top(self) -> bool:
        """True if the node is all of its top, but for a semicolon or a pair of brackets."""
        node, top = self.node, self.top
        return node is top or (
            len(top.key) - len(node.key) <= len(b"()") and len(top.words) == len(node.words)
        )


class Mapping:
    """The pairs and the holes of two trees.

    Equal code is not stored. A child of a pair that is in no hole and no pair is equal to the child
    in the same place on the other side.
    """

    def __init__(self, before: Node, after: Node, budget: MatchBudget) -> None:
        self.roots = before, after
        self.budget = budget
        self.current_pass = ""
        self.regions: list[Region] = []
        self.moves: list[NodePair] = []
        #: Each pair is here twice, under each of its nodes.
        self._pairs: dict[Node, NodePair] = {}
        self._tops: dict[Node, tuple[int, Region, Hole]] = {}
        #: The nodes in holes that hold a pair, and so can have no partner of their own.
        self._split: set[Node] = set()

    def pair_of(self, node: Node) -> NodePair | None:
        return self._pairs.get(node)

    def is_split(self, node: Node | None) -> bool:
        return node in self._split

    def is_free(self, node: Node) -> bool:
        """True for a node in a hole that is not paired, holds no pair, and is not inside a pair."""
        if node in self._split:
            return False
        at: Node | None = node
        while at is not None and at not in self._pairs:
            if at in self._tops:
                return True
            at = at.parent
        return False

    def leftover(self, node: Node) -> Leftover:
        """Return a free node with its hole, its region and its top."""
        top, depth = node, 0
        while (place := self._tops.get(top)) is None:
            assert top.parent is not None
            top, depth = top.parent, depth + 1
        return Leftover(node, *place, top, depth)

    def pieces(self, nodes: list[Node]) -> Iterator[Node]:
        """Some of a hole's nodes, in order, with each split one replaced by its children."""
        stack = nodes[::-1]
        while stack:
            if (node := stack.pop()) in self._split:
                stack += node.children[::-1]
            else:
                yield node

    def free_nodes(self, side: int) -> Iterator[Node]:
        """The largest leftovers of one side."""
        tops = [
            node for region in self.regions for hole in region.holes for node in hole[side].nodes
        ]
        return (node for node in self.pieces(tops) if node not in self._pairs)

    @property
    def has_leftovers_on_both_sides(self) -> bool:
        return all(any(self.free_nodes(side)) for side in (BEFORE, AFTER))

    def add_parents(self, before: Node, after: Node) -> None:
        """Pair two children of a pair, on the way down to the holes."""
        if before not in self._pairs:
            self._pairs[before] = self._pairs[after] = NodePair(
                before, after, self.current_pass, False
            )

    def add_regions(self, regions: list[Region]) -> None:
        self.regions += regions
        for region in regions:
            for hole in region.holes:
                for side in (BEFORE, AFTER):
                    self._tops.update(dict.fromkeys(hole[side].nodes, (side, region, hole)))

    def add(self, old: Leftover, new: Leftover, *, is_move: bool) -> None:
        """Pair two leftovers. Call `descent.pair_leftovers` instead if they may differ inside."""
        pair = NodePair(old.node, new.node, self.current_pass, is_move)
        for leftover in (old, new):
            self._pairs[at := leftover.node] = pair
            leftover.region.has_pairs = True
            while at is not leftover.top and at.parent and at.parent not in self._split:
                self._split.add(at := at.parent)
        if is_move:
            self.moves.append(pair)
        else:
            old.region.note_staying(old.node, new.node)
