"""Aligning the tokens of what no node match explains, so that regrouped code keeps its insides."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Final

from hostlib.diff.matching.mapping import Mapping
from hostlib.diff.matching.segments import contested_segments
from hostlib.diff.options import Budget
from hostlib.diff.sequence import (
    Indexes,
    consolidated,
    gaps_between,
    matching_pairs,
    runs_of,
    skips_around,
)
from hostlib.syntax.node import Node
from hostlib.syntax.spacing import CODE_STYLES

# A run of this many words is worth keeping in a rewritten statement...
_SURE_RUN_WORDS: Final = 4
# ...and of this many, in a rewritten function.
_LONG_RUN_WORDS: Final = 8
# Shorter runs stay only if, together, they are this much of one of their two statements...
_KEPT_SHARE: Final = 0.4
# ...and not lost in the other.
_VISIBLE_SHARE: Final = 0.12
# Among this many tokens, a comma kept in place of a name is not worth a second pass.
_MANY_TOKENS: Final = 600
# Past this a segment is a table of data, and weighing its statements only costs time.
_COUNTLESS_TOKENS: Final = 50_000
_INNER: Final = 0
_OUTER: Final = 1
_OPENERS: Final = (b"(", b"[", b"{")
_CLOSERS: Final = (b")", b"]", b"}")
_QUOTES: Final = (b'"', b"'", b"`")

_Within = tuple[Node | None, Node | None]


def pair_tokens(mapping: Mapping) -> None:
    """Pair the tokens that the two sides of each segment still share."""
    for region, segments in groupby(list(contested_segments(mapping)), key=itemgetter(0)):
        aligner = _TokenAligner(mapping.budget, is_broken=region.is_broken)
        for _, olds, news in segments:
            for before, after in aligner.align(olds, news):
                old, new = mapping.leftover(before), mapping.leftover(after)
                mapping.add(old, new, is_move=False)


class _TokenAligner:
    """Aligns the segments of one region in turn. A bracket opened in one may close in another."""

    def __init__(self, budget: Budget, *, is_broken: bool) -> None:
        self._budget = budget
        self._is_broken = is_broken
        #: For each opening bracket that is kept, its parent on both sides.
        self._open: dict[Node | None, Node | None] = {}

    def align(self, before: list[Node], after: list[Node]) -> list[tuple[Node, Node]]:
        if not (self._is_broken or _could_share(before, after)):
            return []
        sides = _Side(before), _Side(after)
        old, new = sides[0].tokens, sides[1].tokens
        self._budget.spend(len(old) + len(new))
        pairs = _common_tokens(old, new)
        if len(pairs) in (0, max(len(old), len(new))):
            return [(old[i], new[j]) for i, j in pairs]
        self._budget.spend(len(pairs))
        if self._is_broken or len(old) + len(new) > _COUNTLESS_TOKENS:
            return [(old[i], new[j]) for i, j in _long_runs(pairs, len(old), len(new))]
        pairs = _without_strays(pairs, *sides)
        pairs = _with_equal_gaps(self._with_own_closers(pairs, old, new), old, new)
        return [(old[i], new[j]) for i, j in pairs]

    def _with_own_closers(
        self, pairs: list[Indexes], old: list[Node], new: list[Node]
    ) -> list[Indexes]:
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


def _could_share(before: list[Node], after: list[Node]) -> bool:
    """False if too little is common to both sides for any match to be kept."""
    if len(before) == len(after) == 1 and before[0].style and after[0].style:
        return before[0].key == after[0].key
    if not all(node.is_statement for node in (*before, *after)):
        return True
    old, new = ([set(node.words) for node in nodes] for nodes in (before, after))
    common = set[bytes]().union(*old) & set[bytes]().union(*new)
    return len(common) >= _LONG_RUN_WORDS or any(
        len(words & common) >= _KEPT_SHARE * len(words) / 2 for words in (*old, *new)
    )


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


def _common_tokens(old: list[Node], new: list[Node]) -> list[Indexes]:
    """Words first, then punctuation between them: given the choice, a name is kept, not a comma."""
    old_labels, new_labels = [_label(token) for token in old], [_label(token) for token in new]
    if set(old_labels).isdisjoint(new_labels):
        return []
    if len(old) + len(new) > _MANY_TOKENS:
        return consolidated(matching_pairs(old_labels, new_labels), old_labels, new_labels)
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
    """The tokens of one side of a segment, each with the whole statements that it is a part of:
    the innermost and the outermost.

    Those are None for a token whose statement is kept in part, and so reaches outside the segment.
    """

    def __init__(self, nodes: list[Node]) -> None:
        self.tokens: list[Node] = []
        self.statements: list[_Within] = []
        stack: list[tuple[Node, _Within]] = [(node, (None, None)) for node in reversed(nodes)]
        while stack:
            node, within = stack.pop()
            inner, outer = within
            if (inner is None or node.start > inner.start) and node.is_statement:
                within = node, outer or node
            if node.style is None:
                stack += [(child, within) for child in reversed(node.children)]
            else:
                self.tokens.append(node)
                self.statements.append(within)

    def totals(self) -> dict[tuple[int, Node | None], int]:
        """By level and statement, the weight of its tokens."""
        totals: dict[tuple[int, Node | None], int] = defaultdict(int)
        for token, (inner, outer) in zip(self.tokens, self.statements, strict=True):
            weight = _weight(token)
            totals[_INNER, inner] += weight
            totals[_OUTER, outer] += weight
        return totals


def _weight(token: Node) -> int:
    return min(2 * len(token.words), 8) or 1


class _Overlap:
    """How much of each statement an alignment keeps in one statement of the other side."""

    def __init__(self, pairs: list[Indexes], old: _Side, new: _Side) -> None:
        self._old, self._new = old, new
        self._totals = old.totals(), new.totals()
        self._shared: dict[tuple[int, Node | None, Node | None], int] = defaultdict(int)
        for i, j in pairs:
            for level in (_INNER, _OUTER):
                self._shared[level, old.statements[i][level], new.statements[j][level]] += _weight(
                    old.tokens[i]
                )

    def is_enough(self, i: int, j: int, level: int) -> bool:
        before, after = self._old.statements[i][level], self._new.statements[j][level]
        totals = self._totals[0][level, before], self._totals[1][level, after]
        shared = self._shared[level, before, after]
        return shared >= _KEPT_SHARE * min(totals) and shared >= _VISIBLE_SHARE * max(totals)


def _with_equal_gaps(pairs: list[Indexes], old: list[Node], new: list[Node]) -> list[Indexes]:
    """Give back what was dropped if it would only be replaced by itself."""
    restored = [
        pair
        for olds, news in gaps_between(pairs, len(old), len(new))
        if len(olds) == len(news)
        and all(_label(old[i]) == _label(new[j]) for i, j in zip(olds, news, strict=True))
        for pair in zip(olds, news, strict=True)
    ]
    return sorted(pairs + restored)


def _long_runs(pairs: list[Indexes], old_size: int, new_size: int) -> Iterator[Indexes]:
    """Where code is broken its statements and brackets say nothing, and only a run's length can."""
    runs = runs_of(pairs)
    skips = skips_around(runs, old_size, new_size)
    for index, run in enumerate(runs):
        around = min(max(skips[index]), max(skips[index + 1]))
        if len(run) >= min(around, _SURE_RUN_WORDS):
            yield from run


def _without_strays(pairs: list[Indexes], old: _Side, new: _Side) -> list[Indexes]:
    """Drop the matches that chance made: they read worse than one clean replacement."""
    runs = runs_of(pairs)
    skips = skips_around(runs, len(old.tokens), len(new.tokens))
    worded = {(old.statements[i], new.statements[j]) for i, j in pairs if old.tokens[i].words}
    overlap = _Overlap(pairs, old, new)
    kept = []
    for index, run in enumerate(runs):
        words = sum(len(old.tokens[i].words) for i, _ in run)
        # Punctuation is no stray where it goes on from kept code, or parts two swapped tokens.
        is_held = (0, 0) in skips[index : index + 2] or skips[index] == skips[index + 1] == (1, 1)
        for i, j in run if words or is_held else ():
            within = old.statements[i], new.statements[j]
            if within[0][_OUTER] is within[1][_OUTER] is None and (
                is_held or words >= _SURE_RUN_WORDS
            ):
                kept.append((i, j))
            elif within in worded:
                is_sure = words >= _SURE_RUN_WORDS or overlap.is_enough(i, j, _INNER)
                if is_sure and (words >= _LONG_RUN_WORDS or overlap.is_enough(i, j, _OUTER)):
                    kept.append((i, j))
    return kept
