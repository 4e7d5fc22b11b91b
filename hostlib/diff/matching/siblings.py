"""Pairing the children of two paired nodes, surest evidence first.

Only sure pairs are made here. What is doubtful, or out of order, is left in a hole, where the
later passes weigh it against candidates from the whole file.
"""

from collections.abc import Callable, Hashable, Iterator
from typing import Final

from hostlib.diff.matching.candidates import content, groups, kind_and_name
from hostlib.diff.matching.evidence import (
    closest_overloads,
    fill_one_role,
    is_wrap,
    loses_words,
    sure_likeness,
    survives_elsewhere,
)
from hostlib.diff.matching.similarity import WordIndex
from hostlib.diff.matching.unchanged import differ_in_one_small_place
from hostlib.diff.options import MatchBudget
from hostlib.diff.sequence import TIE_BREAK, Indexes, WeightedPair, heaviest_chain, matching_pairs
from hostlib.syntax.node import Node

# Up to this many pairs are all tried; more go through an index or a common subsequence.
_ALL_PAIRS: Final = 36


def pair_siblings(before: list[Node], after: list[Node], budget: MatchBudget) -> list[Indexes]:
    """The indexes of the children that pair and stay in place, in order."""
    if not before or not after:
        return []
    if len(before) == len(after) == 1:
        return [(0, 0)] if are_one(before[0], after[0], budget) else []
    linker = _Linker(before, after, budget)
    linker.link_equal()
    for link in (linker.link_by_name, linker.link_by_role, linker.link_by_likeness):
        if linker.old and linker.new:
            link()
    pairs = heaviest_chain(linker.links)
    return [] if loses_words(before, after, pairs) else pairs


def are_one(before: Node, after: Node, budget: MatchBudget) -> bool:
    """True if two nodes pair in place. This is a fast path for `_Linker` on a single pair."""
    if before.kind != after.kind or before.style or after.style:
        return False
    if differ_in_one_small_place(before, after) or before.key == after.key:
        return True
    if before.name and before.name == after.name:
        return True
    if fill_one_role(before, after):
        return not (before.spans_lines and survives_elsewhere(before, after, budget))
    return bool(sure_likeness(before, after)) and not _has_better_partner(before, after, budget)


def _has_better_partner(before: Node, after: Node, budget: MatchBudget) -> bool:
    return is_wrap(before, after) or survives_elsewhere(before, after, budget)


class _Linker:
    """Collects possible pairs. `old` and `new` map each unpaired node to its index."""

    def __init__(self, before: list[Node], after: list[Node], budget: MatchBudget) -> None:
        self.before, self.after, self.budget = before, after, budget
        self.old, self.new = _anchors(before), _anchors(after)
        self.links: list[WeightedPair] = []

    def link_equal(self) -> None:
        """Link the nodes that are equal but for whitespace, which the descent checks later."""
        found = self._groups(content)
        if any(len(olds) * len(news) > _ALL_PAIRS for olds, news in found):
            olds, news = list(self.old), list(self.new)
            for i, j in matching_pairs([*map(content, olds)], [*map(content, news)]):
                self._settle(olds[i], news[j])
            found = self._groups(content)
        else:
            for olds, news in found:
                self.links += [self._link(old, new, 1.0) for old in olds for new in news]
        # If one side has more copies than the other, the extra one may have been edited. So all of
        # them remain for the later `link_` methods.
        for olds, news in found:
            if len(olds) == len(news):
                for old, new in zip(olds, news, strict=True):
                    del self.old[old], self.new[new]

    def link_by_name(self) -> None:
        for olds, news in self._groups(kind_and_name):
            is_sole = len(olds) == len(news) == 1
            for old, new in [(olds[0], news[0])] if is_sole else closest_overloads(olds, news):
                self._settle(old, new)

    def link_by_role(self) -> None:
        """Link the only argument list, or body, of each side, whatever it now holds."""
        for olds, news in self._groups(lambda node: node.style is None and node.kind):
            old, new = olds[0], news[0]
            has_role = len(olds) == len(news) == 1 and fill_one_role(old, new)
            # A node that now stands in a neighbour is not linked, as when an `if` became an `elif`.
            if has_role and not survives_elsewhere(old, new, self.budget):
                self._settle(old, new)

    def link_by_likeness(self) -> None:
        for old, new in self._candidates():
            self.budget.spend(1)
            share = old.key != new.key and sure_likeness(old, new)
            if share and not _has_better_partner(old, new, self.budget):
                self.links.append(self._link(old, new, share))

    def _candidates(self) -> Iterator[tuple[Node, Node]]:
        for olds, news in self._groups(lambda node: node.style != "code" and node.kind):
            if len(olds) * len(news) <= _ALL_PAIRS:
                yield from ((old, new) for old in olds for new in news)
                continue
            index = WordIndex([(new.words, new) for new in news])
            for rank, old in enumerate(olds):
                # Rows of a table share all their words; then only their place tells them apart.
                turns = rank, rank + len(news) - len(olds)
                in_turn = [news[turn] for turn in turns if 0 <= turn < len(news)]
                for new in dict.fromkeys([*index.candidates(old.words), *in_turn]):
                    yield old, new

    def _groups(self, label: Callable[[Node], Hashable]) -> list[tuple[list[Node], list[Node]]]:
        return groups(self.old, self.new, label)

    def _settle(self, old: Node, new: Node) -> None:
        self.links.append(self._link(old, new, 1.0))
        del self.old[old], self.new[new]

    def _link(self, old: Node, new: Node, share: float) -> WeightedPair:
        """Weigh a pair by likeness and not size, so that the fewest nodes move.

        Size only breaks ties: of two nodes that swap, the smaller one moves.
        """
        return self.old[old], self.new[new], share + min(len(old.key), len(new.key)) * TIE_BREAK


def _anchors(nodes: list[Node]) -> dict[Node, int]:
    """The nodes to align on, with their indexes.

    Commas and comments are left out: they are many and alike, and would push real code aside.
    """
    return {
        node: index for index, node in enumerate(nodes) if node.is_named and not node.is_attached
    }
