"""Aligning the tokens of what no node match explains, so that regrouped code keeps its insides."""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import groupby
from typing import Final

from hostlib.diff.options import Budget
from hostlib.diff.sequence import Pair, consolidated, gaps_between, matching_pairs
from hostlib.syntax.node import Node, tokens_of
from hostlib.syntax.spacing import CODE_STYLES

# A run of this many words is worth keeping wherever it lies.
_SURE_RUN_WORDS: Final = 4
# Shorter runs stay only if, together, they are this much of one of their two statements...
_KEPT_SHARE: Final = 0.4
# ...and not lost in the other.
_VISIBLE_SHARE: Final = 0.12
_OPENERS: Final = (b"(", b"[", b"{")
_CLOSERS: Final = (b")", b"]", b"}")
_QUOTES: Final = (b'"', b"'", b"`")


class TokenAligner:
    """Aligns the segments of one region in turn. A bracket opened in one may close in another."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        #: For each opening bracket that is kept, its parent on both sides.
        self._open: dict[Node | None, Node | None] = {}

    def align(self, before: list[Node], after: list[Node]) -> list[tuple[Node, Node]]:
        old, new = list(tokens_of(before)), list(tokens_of(after))
        self._budget.spend(len(old) + len(new))
        pairs = _common_tokens(old, new)
        if not pairs:
            return []
        pairs = _without_strays(pairs, _Side(before, old), _Side(after, new))
        pairs = self._with_own_closers(pairs, old, new)
        return [(old[i], new[j]) for i, j in pairs]

    def _with_own_closers(self, pairs: list[Pair], old: list[Node], new: list[Node]) -> list[Pair]:
        """Keep a closing bracket with its opening one, so that none slides into a neighbour's."""
        pairs = [(i, j) for i, j in pairs if not (_closes(old[i]) and _closes(new[j]))]
        self._open.update((old[i].parent, new[j].parent) for i, j in pairs if _opens(old[i]))
        for olds, news in list(gaps_between(pairs, len(old), len(new))):
            closers = {(new[j].parent, new[j].key): j for j in news if _closes(new[j])}
            last = -1
            for i in olds:
                j = closers.get((self._open.get(old[i].parent), old[i].key), -1)
                if j > last and _closes(old[i]):
                    pairs.append((i, last := j))
        return sorted(pairs)


def _opens(token: Node) -> bool:
    return token.style == "code" and (token.key.endswith(_OPENERS) or _is_quote(token, 0))


def _closes(token: Node) -> bool:
    """True for a closing bracket whose opening one is among its siblings."""
    parent = token.parent
    if token.style != "code" or parent is None or parent.raw is None or parent.raw.has_error:
        return False
    if token.key in _CLOSERS:
        return token.raw is not None and any(map(_opens, parent.children))
    return _is_quote(token, -1) and _is_quote(parent.children[0], 0)


def _is_quote(token: Node, place: int) -> bool:
    siblings = token.parent.children if token.parent else []
    return len(siblings) > 1 and siblings[place] is token and token.key.endswith(_QUOTES)


def _common_tokens(old: list[Node], new: list[Node]) -> list[Pair]:
    """Words first, then punctuation between them: given the choice, a name is kept, not a comma."""
    old_labels, new_labels = [_label(token) for token in old], [_label(token) for token in new]
    if set(old_labels).isdisjoint(new_labels):
        return []
    old_words = [i for i, token in enumerate(old) if token.words]
    new_words = [j for j, token in enumerate(new) if token.words]
    found = matching_pairs([old_labels[i] for i in old_words], [new_labels[j] for j in new_words])
    found = consolidated(
        found, [old_labels[i] for i in old_words], [new_labels[j] for j in new_words]
    )
    pairs = [(old_words[i], new_words[j]) for i, j in found]
    for olds, news in list(gaps_between(pairs, len(old), len(new))):
        between = matching_pairs(
            old_labels[olds.start : olds.stop], new_labels[news.start : news.stop]
        )
        pairs += [(olds[i], news[j]) for i, j in between]
    return consolidated(sorted(pairs), old_labels, new_labels)


def _label(token: Node) -> Hashable:
    """A name may change kind with its context, but code never equals a string or a comment."""
    return token.key if token.style in CODE_STYLES else (token.style, token.key)


class _Side:
    """The tokens of one side of a segment, each with the whole statement that it is part of.

    That is None for a token whose statement is kept in part, and so reaches outside the segment.
    """

    def __init__(self, nodes: list[Node], tokens: list[Node]) -> None:
        self.tokens = tokens
        self.weights = [_weight(token) for token in tokens]
        self.statements = list(_statements(nodes))
        self.totals = Counter[Node | None]()
        for statement, weight in zip(self.statements, self.weights, strict=True):
            self.totals[statement] += weight


def _weight(token: Node) -> int:
    return min(2 * len(token.words), 8) or 1


def _statements(nodes: list[Node]) -> Iterator[Node | None]:
    stack: list[tuple[Node, Node | None]] = [(node, None) for node in reversed(nodes)]
    while stack:
        node, statement = stack.pop()
        if node.is_statement and (statement is None or node.start > statement.start):
            statement = node
        if node.style:
            yield statement
        else:
            stack += [(child, statement) for child in reversed(node.children)]


def _without_strays(pairs: list[Pair], old: _Side, new: _Side) -> list[Pair]:
    """Drop the matches that chance made: they read worse than one clean replacement."""
    runs = [[pair for _, pair in run] for _, run in groupby(enumerate(pairs), key=_diagonal)]
    ends = [(-1, -1), *(run[-1] for run in runs)]
    starts = [*(run[0] for run in runs), (len(old.tokens), len(new.tokens))]
    skips = [(i - end[0] - 1, j - end[1] - 1) for end, (i, j) in zip(ends, starts, strict=True)]
    shared = Counter[tuple[Node | None, Node | None]]()
    worded = set()
    for i, j in pairs:
        shared[old.statements[i], new.statements[j]] += old.weights[i]
        if old.tokens[i].words:
            worded.add((old.statements[i], new.statements[j]))

    kept = []
    for index, run in enumerate(runs):
        words = sum(len(old.tokens[i].words) for i, _ in run)
        at_edge = (0, 0) in skips[index : index + 2]
        parts_swaps = skips[index] == skips[index + 1] == (1, 1)
        if not (words or at_edge or parts_swaps):
            continue
        for i, j in run:
            within = old.statements[i], new.statements[j]
            shares = shared[within] / old.totals[within[0]], shared[within] / new.totals[within[1]]
            if words >= _SURE_RUN_WORDS or (within == (None, None) and (at_edge or parts_swaps)):
                kept.append((i, j))
            elif within not in worded and not len(runs) == 1 == len(old.totals):
                continue
            elif max(shares) >= _KEPT_SHARE and min(shares) >= _VISIBLE_SHARE:
                kept.append((i, j))
    return kept


def _diagonal(numbered: tuple[int, Pair]) -> Pair:
    """Constant along a run of neighbouring pairs."""
    index, (i, j) = numbered
    return i - index, j - index
