"""Dropping the tokens that two pieces of code share only by chance.

    total = price(a, b[0])    ->    log.warn(codes[1], c)

Both have brackets and a comma. To keep those would chop one clean replacement into five.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Final

from hostlib.diff.matching.similarity import WORD_WEIGHT
from hostlib.diff.sequence import Indexes, runs_of, skips_around
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node

# A run of this many words is no accident.
SURE_RUN_WORDS: Final = 4
# Shorter runs are kept if, together, they are this much of the smaller of their two statements...
KEPT_SHARE: Final = 0.4
# ...and this much of the larger, in which they would otherwise be specks.
_VISIBLE_SHARE: Final = 0.12


class _Within(NamedTuple):
    """The innermost and the outermost statement that a token is a part of, within its segment.

    Both are None if its statement reaches outside the segment, and so is already kept in part.
    """

    inner: Node | None
    outer: Node | None


class Tokens:
    """The tokens of one side of a segment."""

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes: list[Node] = []
        self.within: list[_Within] = []
        stack = [(node, _Within(None, None)) for node in reversed(nodes)]
        while stack:
            node, within = stack.pop()
            if (within.inner is None or node.start > within.inner.start) and node.is_statement:
                within = _Within(node, within.outer or node)
            if node.style is None:
                stack += [(child, within) for child in reversed(node.children)]
            else:
                self.nodes.append(node)
                self.within.append(within)


def without_strays(pairs: list[Indexes], old: Tokens, new: Tokens) -> Iterator[Indexes]:
    runs = runs_of(pairs)
    skips = skips_around(runs, len(old.nodes), len(new.nodes))
    share_words = {(old.within[i], new.within[j]) for i, j in pairs if old.nodes[i].words}
    inner, outer = (_alike_statements(pairs, old, new, level) for level in (0, 1))

    def is_kept(before: _Within, after: _Within, words: int, is_held: bool) -> bool:
        if is_held and before.outer is None and after.outer is None:
            return True
        are_alike = (before.inner, after.inner) in inner and (before.outer, after.outer) in outer
        return (before, after) in share_words and (are_alike or words >= SURE_RUN_WORDS)

    for index, run in enumerate(runs):
        words = sum(len(old.nodes[i].words) for i, _ in run)
        # Punctuation is kept if it touches kept code, or stands between two replaced tokens, as the
        # comma does when `a, b` becomes `c, d`.
        is_held = (0, 0) in skips[index : index + 2] or skips[index] == skips[index + 1] == (1, 1)
        if words or is_held:
            yield from (
                (i, j) for i, j in run if is_kept(old.within[i], new.within[j], words, is_held)
            )


def long_runs(pairs: list[Indexes], old: Tokens, new: Tokens) -> Iterator[Indexes]:
    """Where code is broken its statements and brackets say nothing, and only a run's length can."""
    runs = runs_of(pairs)
    skips = skips_around(runs, len(old.nodes), len(new.nodes))
    for index, run in enumerate(runs):
        if len(run) >= min(max(skips[index]), max(skips[index + 1]), SURE_RUN_WORDS):
            yield from run


def _alike_statements(
    pairs: list[Indexes], old: Tokens, new: Tokens, level: int
) -> set[tuple[Node | None, Node | None]]:
    """The inner (0) or the outer (1) statements of which an alignment keeps enough."""
    totals: list[Counter[Node | None]] = [Counter(), Counter()]
    for total, side in zip(totals, (old, new), strict=True):
        for token, within in zip(side.nodes, side.within, strict=True):
            total[within[level]] += _weight(token)
    kept: Counter[tuple[Node | None, Node | None]] = Counter()
    for i, j in pairs:
        kept[old.within[i][level], new.within[j][level]] += _weight(old.nodes[i])
    return {
        (before, after)
        for (before, after), weight in kept.items()
        if weight >= KEPT_SHARE * min(totals[0][before], totals[1][after])
        and weight >= _VISIBLE_SHARE * max(totals[0][before], totals[1][after])
    }


def _weight(token: Node) -> int:
    """As in `likeness`. A long string counts as no more than a sure run."""
    return WORD_WEIGHT * min(len(token.words), SURE_RUN_WORDS) or 1
