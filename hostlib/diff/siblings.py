"""Pairing the children of two paired nodes, surest evidence first.

Only sure pairs are made here. What is doubtful, or out of order, is left for the pool,
where it competes with candidates from the whole file.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Final

from hostlib.diff.options import Budget
from hostlib.diff.sequence import Link, Pair, heaviest_chain, matching_pairs
from hostlib.diff.similarity import WordIndex, equal_ends, kept_size, likeness
from hostlib.syntax.names import name_of
from hostlib.syntax.node import Node, split_words

# Below this, a lookalike in place might stand in for the real partner elsewhere.
_SURE_LIKENESS: Final = 0.7
# A part of an expression has no partner elsewhere to lose.
_FRAGMENT_LIKENESS: Final = 0.5
# A link this much worse than a node's best would pair it by position, not by content.
_RIVAL_MARGIN: Final = 0.12
# Up to this many pairs are all tried; more go through an index or a common subsequence.
_ALL_PAIRS: Final = 36
# A node of this many bytes costs as much to show as moved as any larger one does.
_FULL_WEIGHT_BYTES: Final = 16
_ROLE_WEIGHT: Final = 0.3
# A child that is this much of its parent is vouched for by the parent's pairing.
_DOMINANT_SHARE: Final = 0.6
_BRACKETS: Final = frozenset(zip(b"([{<\"'`", b")]}>\"'`", strict=True))
# Wrapped code shows by one of its ends, this long, lying inside the wrapper.
_WRAP_HINT_BYTES: Final = 8
_MIN_SEARCHED_BYTES: Final = 12
_MAX_SEARCH_WORK: Final = 20_000_000


def pair_siblings(before: list[Node], after: list[Node], budget: Budget) -> list[Pair]:
    """The children that stay in place, as index pairs in order."""
    if not before or not after:
        return []
    if len(before) == len(after) == 1:
        return [(0, 0)] if _are_one(before[0], after[0]) else []
    linker = _Linker(before, after, budget)
    linker.link_identical()
    for link in (linker.link_by_name, linker.link_by_role, linker.link_by_likeness):
        if linker.old and linker.new:
            link()
    return heaviest_chain(linker.links)


class _Linker:
    """Collects possible pairs. `old` and `new` hold the children that still want one."""

    def __init__(self, before: list[Node], after: list[Node], budget: Budget) -> None:
        self.before, self.after, self.budget = before, after, budget
        self.old, self.new = _anchors(before), _anchors(after)
        self.links: list[Link] = []

    def link_identical(self) -> None:
        """Equal but for whitespace. The descent checks what that whitespace means."""
        groups = list(self._shared(lambda node: (node.kind, node.key)))
        if any(len(olds) * len(news) > _ALL_PAIRS for olds, news in groups):
            old, new = list(self.old.items()), list(self.new.items())
            labels = ([(node.kind, node.key) for _, node in side] for side in (old, new))
            for i, j in matching_pairs(*labels):
                self._settle(old[i][0], new[j][0], 1.0)
            groups = list(self._shared(lambda node: (node.kind, node.key)))
        else:
            for olds, news in groups:
                self.links += [self._link(i, j, 1.0) for i in olds for j in news]
        # A spare copy may have been edited, so it stays to be compared.
        for olds, news in groups:
            if len(olds) == len(news):
                for i, j in zip(olds, news, strict=True):
                    del self.old[i], self.new[j]

    def link_by_name(self) -> None:
        for olds, news in self._shared(lambda node: (name := name_of(node)) and (node.kind, name)):
            if len(olds) == len(news) == 1:
                self._settle(olds[0], news[0], 1.0)

    def link_by_role(self) -> None:
        """The only argument list, or body, is the same one whatever it now holds."""
        groups = self._shared(lambda node: node.style is None and node.kind)
        sole = [(olds[0], news[0]) for olds, news in groups if len(olds) == len(news) == 1]
        found = [(i, j) for i, j in sole if _fill_one_role(self.old[i], self.new[j])]
        # Unless it now stands in a neighbour, as a branch does when a new one is put before it.
        went_elsewhere = self._survival_test(len(found))
        for i, j in found:
            if not went_elsewhere(self.old[i], self.new[j]):
                self._settle(i, j, _ROLE_WEIGHT)

    def link_by_likeness(self) -> None:
        scored: list[Link] = []
        best_old: dict[int, float] = defaultdict(float)
        best_new: dict[int, float] = defaultdict(float)
        for i, j in self._candidates():
            self.budget.spend(1)
            before, after = self.old[i], self.new[j]
            if before.key != after.key and (share := _sure_likeness(before, after)):
                scored.append((i, j, share))
                best_old[i], best_new[j] = max(best_old[i], share), max(best_new[j], share)
        went_elsewhere = self._survival_test(len(scored))
        for i, j, share in scored:
            before, after = self.old[i], self.new[j]
            is_best = share >= max(best_old[i], best_new[j]) - _RIVAL_MARGIN
            if is_best and not (went_elsewhere(before, after) or _is_wrap(before, after)):
                self.links.append(self._link(i, j, share))

    def _survival_test(self, searches: int) -> Callable[[Node, Node], bool]:
        """A test of whether either node of a pair stands unchanged inside a third."""
        in_new, in_old = (_search_in(side.values(), searches) for side in (self.new, self.old))
        return lambda before, after: in_new(before, after) or in_old(after, before)

    def _candidates(self) -> Iterator[Pair]:
        for olds, news in self._shared(lambda node: node.style != "code" and node.kind):
            if len(olds) * len(news) <= _ALL_PAIRS:
                yield from ((i, j) for i in olds for j in news)
                continue
            index = WordIndex[int]()
            for j in news:
                index.add(self.new[j].words, j)
            for rank, i in enumerate(olds):
                # Rows of a table share all their words; then only their place tells them apart.
                in_turn = [
                    news[at] for at in (rank, rank + len(news) - len(olds)) if 0 <= at < len(news)
                ]
                for j in dict.fromkeys([*index.candidates(self.old[i].words), *in_turn]):
                    yield i, j

    def _shared(self, label: Callable[[Node], Hashable]) -> list[tuple[list[int], list[int]]]:
        """The waiting children of both sides that have one label. A false label is none."""
        groups: dict[Hashable, tuple[list[int], list[int]]] = {}
        for i, node in self.old.items():
            if key := label(node):
                groups.setdefault(key, ([], []))[0].append(i)
        if groups:
            for j, node in self.new.items():
                if group := groups.get(label(node)):
                    group[1].append(j)
        return [group for group in groups.values() if group[1]]

    def _settle(self, i: int, j: int, share: float) -> None:
        self.links.append(self._link(i, j, share))
        del self.old[i], self.new[j]

    def _link(self, i: int, j: int, share: float) -> Link:
        """Nodes weigh the same, so that the fewest move; of two that swap, the smaller does."""
        size = min(len(self.before[i].key), len(self.after[j].key))
        return i, j, share * min(size / _FULL_WEIGHT_BYTES, 1) + size * 1e-9


def _anchors(nodes: list[Node]) -> dict[int, Node]:
    """Commas and comments are many and alike: aligning on them would push real code aside."""
    return {
        index: node for index, node in enumerate(nodes) if node.is_named and not node.is_attached
    }


def _are_one(before: Node, after: Node) -> bool:
    """The linker's verdict on a single pair: the usual step on the way down to an edit."""
    if before.kind != after.kind or before.style or after.style:
        return False
    if (name := name_of(before)) and name == name_of(after):
        return True
    if _fill_one_role(before, after):
        return True
    is_alike = 2 * equal_ends(before, after) >= _SURE_LIKENESS * (len(before.key) + len(after.key))
    return (is_alike or bool(_sure_likeness(before, after))) and not _is_wrap(before, after)


def _fill_one_role(before: Node, after: Node) -> bool:
    if before.kind in before.tree.profile.bodies or (
        _is_bracketed(before) and _is_bracketed(after)
    ):
        return True
    return _dominates(before) and _dominates(after) and not _is_wrap(before, after)


def _is_bracketed(node: Node) -> bool:
    text = node.tree.text
    if (text[node.start], text[node.end - 1]) not in _BRACKETS:
        return False
    return bool(node.children and node.children[0].style and node.children[-1].style)


def _dominates(node: Node) -> bool:
    """True for a body that has no brackets, or for the node that a mere wrapper holds."""
    parent = node.parent
    assert parent is not None
    if node.is_statement and any(child.style and not child.is_named for child in node.children):
        return False
    if len(parent.children) == 1:
        return parent.parent is not None or node.spans_lines
    return node.spans_lines and node.end - node.start >= _DOMINANT_SHARE * (
        parent.end - parent.start
    )


def _sure_likeness(before: Node, after: Node) -> float:
    """The likeness of two nodes if it is enough to pair them here, else 0."""
    share = likeness(before, after)
    if before.spans_lines and after.spans_lines and _heading(before) == _heading(after) != []:
        return max(share, _SURE_LIKENESS + share / 4)
    is_whole = before.is_statement and after.is_statement
    return share if share >= (_SURE_LIKENESS if is_whole else _FRAGMENT_LIKENESS) else 0


def _heading(node: Node) -> list[bytes]:
    """The words of a first line such as `test("empty", () => {`, which serve as a name."""
    text = node.tree.text
    words = split_words(text[node.start : text.find(b"\n", node.start, node.end)])
    return words if len(words) > 1 else []


def _search_in(nodes: Iterable[Node], searches: int) -> Callable[[Node, Node], bool]:
    """A test of whether a node stands, unchanged, inside one of `nodes` other than its partner."""
    text = b"".join(b"\0%s\0" % node.key for node in nodes) if searches else b""

    def survives(node: Node, partner: Node) -> bool:
        if len(node.key) < _MIN_SEARCHED_BYTES or len(text) * searches > _MAX_SEARCH_WORK:
            return False
        whole_copies = text.count(b"\0%s\0" % node.key)
        return text.count(node.key) > whole_copies + partner.key.count(node.key)

    return survives


def _is_wrap(before: Node, after: Node) -> bool:
    """True if the smaller node is better paired with one inside the larger: `f(x)`, `g(f(x))`."""
    small, large = (before, after) if len(before.key) < len(after.key) else (after, before)
    size = len(small.key)
    head, tail = small.key[:_WRAP_HINT_BYTES], small.key[-_WRAP_HINT_BYTES:]
    if large.key.find(head, 1) < 0 and large.key.find(tail, 0, -1) < 0:
        return False
    inner = large
    while inner.children:
        inner = max(inner.children, key=lambda child: child.end - child.start)
        if inner.end - inner.start < size / 2 or size - len(inner.key) >= len(large.key) - size:
            return False
        if inner.kind == small.kind and equal_ends(small, inner) >= equal_ends(small, large):
            worth = kept_size(size, len(inner.key), likeness(small, inner))
            if worth > kept_size(size, len(large.key), likeness(small, large)):
                return True
    return False
