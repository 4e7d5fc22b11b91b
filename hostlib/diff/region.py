"""Leftover nodes that lie together, and what has been found for them so far."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import Final, NamedTuple

from hostlib.diff.descent import Gap, is_blank
from hostlib.syntax.node import Node

BEFORE: Final = 0
AFTER: Final = 1


class Match(NamedTuple):
    """Two leftover nodes that are one."""

    before: Node
    after: Node
    #: False if it keeps its place in the order of the text, whatever became of its parents.
    is_move: bool


class Piece(NamedTuple):
    """A leftover node that is matched as a whole, or holds no match at all."""

    gap_index: int
    node: Node
    match: Match | None


class Segment(NamedTuple):
    """Either a kept pair, or the unmatched nodes of one gap that lie between two."""

    gap: Gap
    before: list[Node]
    after: list[Node]
    kept: Match | None


class Region:
    """Gaps with no kept token between them.

    A statement that is dedented leaves one gap and enters the next, and passes nothing on the way.
    """

    def __init__(self, first: Gap) -> None:
        self.gaps = [first]
        #: The region of the kept pair at whose very edge this one lies, if there is one.
        self.around: Region | None = None
        #: True if a node can leave one of its gaps for another gap, and pass nothing.
        self.is_porous = False
        self._matches: dict[Node, Match] = {}
        #: The nodes that hold a match, and so can have none of their own.
        self._opened: set[Node] = set()
        self._kept_starts: list[tuple[int, int]] = []

    def touches(self, gap: Gap) -> bool:
        return all(
            is_blank(last.parent.tree.text, last.end, following.start)
            for last, following in zip(self.gaps[-1], gap, strict=True)
        )

    @property
    def is_broken(self) -> bool:
        """True if it touches code that failed to parse, where a token's gap means nothing."""
        for first, last in zip(self.gaps[0], self.gaps[-1], strict=True):
            tree = first.parent.tree
            if tree.has_error and tree.has_failed(first.start, last.end):
                return True
        return False

    def join(self, outer: "Region", before: Node, after: Node) -> None:
        """Note whether this region lies at the edge of a pair that `outer` keeps."""
        sides = list(zip((before, after), self.gaps[0], self.gaps[-1], strict=True))
        at_start = all(
            is_blank(node.tree.text, node.start, first.start) for node, first, _ in sides
        )
        if at_start or all(is_blank(node.tree.text, last.end, node.end) for node, _, last in sides):
            self.around = outer.around or outer
            self.is_porous = outer.is_porous = True

    def is_free(self, node: Node, home: Node) -> bool:
        """True if nothing in or around a node is matched. `home` is the parent of its gap."""
        if node in self._opened:
            return False
        at: Node | None = node
        while at is not None and at is not home:
            if at in self._matches:
                return False
            at = at.parent
        return True

    def keeps_order(self, before: Node, after: Node) -> bool:
        """True if keeping this pair in place would cross no other that is."""
        starts = self._kept_starts
        index = bisect_left(starts, (before.start, after.start))
        return (index == 0 or starts[index - 1][1] < after.start) and (
            index == len(starts) or after.start < starts[index][1]
        )

    def keep(self, match: Match) -> None:
        starts = (match.before.start, match.after.start)
        self._kept_starts.insert(bisect_left(self._kept_starts, starts), starts)

    def take(self, node: Node, home: Node, match: Match) -> None:
        self._matches[node] = match
        at = node.parent
        while at is not None and at is not home and at not in self._opened:
            self._opened.add(at)
            at = at.parent

    def segments(self) -> Iterator[Segment]:
        """Both sides in step, cut at each kept pair and gap's end, without the moved nodes."""
        is_broken = self.is_broken
        if not (self._matches or is_broken):
            yield from (Segment(gap, gap.before.nodes, gap.after.nodes, None) for gap in self.gaps)
            return
        afters = self._pieces(AFTER)
        waiting: dict[int, tuple[list[Node], list[Node]]] = {}

        def gather(pieces: Iterator[Piece], side: int) -> Piece | None:
            for piece in pieces:
                if piece.match:
                    return piece
                index = 0 if is_broken else piece.gap_index
                waiting.setdefault(index, ([], []))[side].append(piece.node)
            return None

        befores = self._pieces(BEFORE)
        while True:
            kept, _ = gather(befores, BEFORE), gather(afters, AFTER)
            for index in sorted(waiting):
                yield Segment(self.gaps[index], *waiting.pop(index), None)
            if kept is None:
                return
            yield Segment(self.gaps[kept.gap_index], [], [], kept.match)

    def _pieces(self, side: int) -> Iterator[Piece]:
        for index, gap in enumerate(self.gaps):
            stack = gap[side].nodes[::-1]
            while stack:
                node = stack.pop()
                match = self._matches.get(node)
                if match is None and node in self._opened:
                    stack += node.children[::-1]
                elif match is None or not match.is_move:
                    yield Piece(index, node, match)


def regions_of(gaps: list[Gap]) -> list[Region]:
    regions: list[Region] = []
    for gap in gaps:
        if regions and regions[-1].touches(gap):
            regions[-1].gaps.append(gap)
            regions[-1].is_porous = True
        else:
            regions.append(Region(gap))
    return regions
