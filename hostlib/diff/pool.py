"""Matching what the descent left over, across the whole file: moves, and wrapped code.

One queue orders all the work by size, largest first. A node arrives, and looks for its twin
among the larger ones of the other side. If it has none it looks for a lookalike, and its children
join the queue. A proposed pair waits until the queue has come down to what the pair is worth,
so the best evidence is taken first, and nothing inside a matched node is ever looked at.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from heapq import heappop, heappush
from itertools import count
from typing import Final

from hostlib.diff.descent import descend
from hostlib.diff.leftover import (
    EDITED_LIKENESS,
    MIN_EDITED_MOVE_WORDS,
    Leftover,
    may_move,
    may_stay,
)
from hostlib.diff.options import Budget
from hostlib.diff.region import AFTER, BEFORE, Match, Region, regions_of
from hostlib.diff.similarity import WordIndex, kept_size, likeness
from hostlib.diff.words import can_narrow
from hostlib.syntax.names import is_definition, name_of
from hostlib.syntax.node import Node, is_same

# Smaller parts of a statement are left to the alignment of tokens.
_MIN_FRAGMENT_BYTES: Final = 12
# A node cannot be much like one that is this many times its size.
_MAX_SIZE_RATIO: Final = 3
# Thousands of equal siblings must not each look at all the others.
_MAX_CANDIDATES: Final = 8
# A lookalike in place is preferred to a slightly better one elsewhere.
_MOVE_DISCOUNT: Final = 0.9


class Pool:
    """After `match`, `regions` and `moves` hold the matching of two nodes."""

    def __init__(self, budget: Budget) -> None:
        self.regions: list[Region] = []
        self.moves: list[Match] = []
        self._budget = budget
        self._queue: list[tuple[float, int, Callable[..., None], tuple[object, ...]]] = []
        self._ticket = count()
        self._shelves: tuple[dict[Hashable, list[Leftover]], ...] = ({}, {})
        self._indexes = [defaultdict[str, WordIndex[Leftover]](WordIndex) for _ in range(2)]
        #: Each side's leftovers, as runs of three words: the least that a reader recognises.
        self._phrases: tuple[set[tuple[bytes, ...]], ...] = (set(), set())

    def match(self, before: Node, after: Node) -> None:
        leftovers = self._descend(before, after)
        try:
            if {leftover.side for leftover in leftovers} == {BEFORE, AFTER}:
                for leftover in leftovers:
                    self._phrases[leftover.side].update(_phrases(leftover.node))
                while self._queue:
                    self._budget.spend(1)
                    _, _, work, args = heappop(self._queue)
                    work(*args)
        finally:
            self._queue.clear()  # It refers back to the pool, and would keep both trees alive.

    def _schedule(self, priority: float, work: Callable[..., None], *args: object) -> None:
        heappush(self._queue, (-priority, next(self._ticket), work, args))

    def _descend(self, before: Node, after: Node, outer: Region | None = None) -> list[Leftover]:
        regions = regions_of(descend(before, after, self._budget))
        self.regions += regions
        if outer and before.tree.profile.layout != "free":
            for region in regions[:1] + regions[-1:]:
                region.join(outer, before, after)
        leftovers = [
            Leftover(node, side, region, gap, node)
            for region in regions
            for gap in region.gaps
            for side in (BEFORE, AFTER)
            for node in gap[side].nodes
            if (node.is_named or node.style == "flow")
            and (region.is_porous or _is_worth_matching(node))
        ]
        for leftover in leftovers:
            self._schedule(len(leftover.node.key), self._arrive, leftover)
        return leftovers

    def _arrive(self, leftover: Leftover) -> None:
        if not leftover.is_free:
            return
        size, twin = len(leftover.node.key), (leftover.node.kind, leftover.node.key)
        for other in self._look_up(leftover, (leftover.region, twin)):
            self._schedule(
                size - _distance(leftover, other) / 4, self._accept, leftover, other, 1.0
            )
        for other in self._look_up(leftover, twin):
            self._schedule(size - 0.5, self._accept, leftover, other, 1.0)
        if leftover.node.style != "code":
            self._schedule(size - 0.75, self._open, leftover)

    def _open(self, leftover: Leftover) -> None:
        if not leftover.is_free:
            return
        node = leftover.node
        is_familiar = node is not leftover.top or self._is_familiar(leftover)
        if is_familiar or leftover.gap[1 - leftover.side].nodes or name_of(node):
            self._propose_lookalikes(leftover)
        if not is_familiar:
            return
        for child in node.children:
            # Small nodes are left to the alignment of tokens, which cannot see from gap to gap.
            is_large = child.end - child.start >= _MIN_FRAGMENT_BYTES
            if (is_large or leftover.region.is_porous) and child.is_named:
                inner = leftover.beside(child)
                if (_is_worth_matching(child) or inner.is_top) and self._is_familiar(inner):
                    self._schedule(len(child.key), self._arrive, inner)

    def _is_familiar(self, leftover: Leftover) -> bool:
        """False for code that is plainly new, or plainly gone: most of it, and not worth a walk."""
        if leftover.region.is_porous and (leftover.is_top or len(leftover.node.words) < 3):
            return True
        return not self._phrases[1 - leftover.side].isdisjoint(_phrases(leftover.node))

    def _propose_lookalikes(self, leftover: Leftover) -> None:
        node = leftover.node
        if not (node.is_statement or node.spans_lines):
            return
        if node.tree.has_error and node.tree.has_failed(node.end, node.end):
            return  # Where such a node ends is the parser's guess.
        if node.is_comment and not can_narrow(node, node):
            return  # The lines of a comment are compared together, when they are marked.
        namesakes = self._look_up(leftover, (name, node.kind)) if (name := name_of(node)) else []
        neighbours = self._look_up(leftover, (leftover.region, node.kind))
        strangers = []
        if len(node.words) >= MIN_EDITED_MOVE_WORDS:
            strangers = self._indexes[1 - leftover.side][node.kind].candidates(node.words)
            self._indexes[leftover.side][node.kind].add(node.words, leftover)
        others = {other.node: other for other in (*namesakes, *neighbours, *strangers)}
        self._budget.spend(len(others))
        for other in others.values():
            sizes = len(node.key), len(other.node.key)
            is_namesake = any(other is namesake for namesake in namesakes)
            if not (is_namesake or max(sizes) <= _MAX_SIZE_RATIO * min(sizes)) or not other.is_free:
                continue
            share = likeness(node, other.node)
            if share < EDITED_LIKENESS and not is_namesake:
                continue
            defines = is_definition(node)
            worth = kept_size(
                *sizes, (1 + share) / 2 if is_namesake else share, is_definition=defines
            )
            if other.region is leftover.region:
                worth += (1 - _distance(leftover, other)) / 4
            elif not defines:
                worth *= _MOVE_DISCOUNT
            self._schedule(worth, self._accept, leftover, other, min(share, 0.999))

    def _look_up(self, leftover: Leftover, label: Hashable) -> list[Leftover]:
        """Shelve a node under a label, and return the latest that the other side put there."""
        self._shelves[leftover.side].setdefault(label, []).append(leftover)
        shelf = self._shelves[1 - leftover.side].get(label, [])
        while shelf and not shelf[-1].is_free:
            shelf.pop()
        return shelf[-_MAX_CANDIDATES:]

    def _accept(self, one: Leftover, other: Leftover, share: float) -> None:
        if not (one.is_free and other.is_free):
            return
        old, new = (one, other) if one.side == BEFORE else (other, one)
        if may_stay(old, new, share):
            self._take(old, new, is_move=False)
        elif may_move(old, new, share):
            self._take(old, new, is_move=True)
            if old.node.is_statement and new.node.is_statement:
                self._take_companions(old, new)

    def _take(self, old: Leftover, new: Leftover, *, is_move: bool) -> None:
        match = Match(old.node, new.node, is_move)
        old.region.take(old.node, old.home, match)
        new.region.take(new.node, new.home, match)
        if is_move:
            self.moves.append(match)
        else:
            old.region.keep(match)
        if not (old.node.style or new.node.style or is_same(old.node, new.node)):
            self._descend(old.node, new.node, None if is_move else old.region)

    def _take_companions(self, old: Leftover, new: Leftover) -> None:
        """What stands beside a moved node at both ends went with it, however small: its comment,
        its comma, the `i++` in a block of moved statements."""
        for step in (-1, 1):
            for before, after in zip(_neighbours(old, step), _neighbours(new, step), strict=False):
                one, other = old.beside(before), new.beside(after)
                belongs = (
                    before.is_statement or before.is_attached or (step > 0 and before.key in b",;")
                )
                if not (belongs and (before.kind, before.key) == (after.kind, after.key)):
                    break
                if not (one.is_free and other.is_free):
                    break
                self._take(one, other, is_move=True)


def _phrases(node: Node) -> Iterable[tuple[bytes, ...]]:
    words = node.words
    return zip(words, words[1:], words[2:], strict=False)


def _is_worth_matching(node: Node) -> bool:
    if node.is_comment:
        return bool(node.words)
    return node.end - node.start >= _MIN_FRAGMENT_BYTES or node.is_statement


def _distance(one: Leftover, other: Leftover) -> float:
    """From 0 to 1: how far apart two nodes stand, each measured within its side of the region."""

    def place(leftover: Leftover) -> float:
        gaps = leftover.region.gaps
        start, end = gaps[0][leftover.side].start, gaps[-1][leftover.side].end
        return (leftover.node.start - start) / (end - start)

    return abs(place(one) - place(other))


def _neighbours(leftover: Leftover, step: int) -> Iterable[Node]:
    """The leftover siblings of a node, outward from it."""
    node = leftover.node
    assert node.parent is not None
    siblings = leftover.gap[leftover.side].nodes if node is leftover.top else node.parent.children
    index = bisect_left(siblings, node.start, key=lambda sibling: sibling.start)
    return map(siblings.__getitem__, range(index + step, len(siblings) if step > 0 else -1, step))
