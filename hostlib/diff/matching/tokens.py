"""The last pass: pairing equal tokens in the code that is still unpaired.

    if (a) run(x);    ->    a && run(x);        `a` and `run(x);` are kept, with other parents

Tokens that are shared only by chance are dropped:

    total = price(a, b[0])    ->    log.warn(codes[1], c)

Both sides have brackets and a comma. Keeping those would cut one clean replacement into five.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Final

from hostlib.diff.matching.brackets import Brackets
from hostlib.diff.matching.mapping import Mapping
from hostlib.diff.matching.similarity import WORD_WEIGHT
from hostlib.diff.matching.steps import two_sided_steps
from hostlib.diff.sequence import (
    Indexes,
    gaps_between,
    matching_pairs,
    runs_of,
    skips_around,
    with_runs_joined,
)
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node
from hostlib.syntax.spacing import CODE_STYLES

# A run of this many words is no accident.
_SURE_RUN_WORDS: Final = 4
# Shorter runs are kept if, together, they are this much of the smaller of their two statements...
_KEPT_SHARE: Final = 0.4
# ...and this much of the larger, in which they would otherwise be specks.
_VISIBLE_SHARE: Final = 0.12
# With more tokens than this a step is a table of data, and weighing its statements only costs time.
_MAX_WEIGHED_TOKENS: Final = 10_000


class _Statements(NamedTuple):
    """The innermost and the outermost statement that a token is a part of, within its step.

    Both are None if its statement reaches outside the step, and so is already kept in part.
    """

    inner: Node | None
    outer: Node | None


class _Tokens:
    """The tokens of one side of a step."""

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes: list[Node] = []
        self.within: list[_Statements] = []
        stack = [(node, _Statements(None, None)) for node in reversed(nodes)]
        while stack:
            node, within = stack.pop()
            if (within.inner is None or node.start > within.inner.start) and node.is_statement:
                within = _Statements(node, within.outer or node)
            if node.style is None:
                stack += [(child, within) for child in reversed(node.children)]
            else:
                self.nodes.append(node)
                self.within.append(within)


def pair_tokens(mapping: Mapping) -> None:
    """Pair the tokens that the two sides of each step still share."""
    for region, steps in groupby(list(two_sided_steps(mapping)), key=itemgetter(0)):
        brackets = None if region.is_broken else Brackets()
        for _, olds, news in steps:
            if brackets and not _could_share(olds, news):
                continue
            old, new = _Tokens(olds), _Tokens(news)
            mapping.budget.spend(len(old.nodes) + len(new.nodes))
            for i, j in _aligned(old, new, brackets):
                before, after = mapping.leftover(old.nodes[i]), mapping.leftover(new.nodes[j])
                mapping.budget.spend(1)
                mapping.add(before, after, is_move=False)


def _could_share(before: list[Node], after: list[Node]) -> bool:
    """False if too little is common to both sides for any token to be kept."""
    if len(before) == len(after) == 1 and before[0].style and after[0].style:
        return before[0].key == after[0].key
    if not all(node.is_statement for node in (*before, *after)):
        return True
    old, new = ([set(node.words) for node in nodes] for nodes in (before, after))
    common = set[bytes]().union(*old) & set[bytes]().union(*new)
    # `_KEPT_SHARE` counts punctuation too, so the words alone need reach only half of it.
    return len(common) >= 2 * _SURE_RUN_WORDS or any(
        len(words & common) >= _KEPT_SHARE * len(words) / 2 for words in (*old, *new)
    )


def _aligned(old: _Tokens, new: _Tokens, brackets: Brackets | None) -> list[Indexes]:
    """The pairs of tokens to keep. `brackets` is None in code that does not parse."""
    labels = [*map(_label, old.nodes)], [*map(_label, new.nodes)]
    if set(labels[0]).isdisjoint(labels[1]):
        return []
    if len(old.nodes) + len(new.nodes) > _MAX_WEIGHED_TOKENS:
        return list(_long_runs(matching_pairs(*labels), old, new))
    pairs = _words_first(old.nodes, new.nodes, *labels)
    if len(pairs) == max(map(len, labels)):
        return pairs
    if brackets is None:
        return list(_long_runs(pairs, old, new))
    pairs = brackets.closed(list(_without_chance_matches(pairs, old, new)), old.nodes, new.nodes)
    # A dropped run is paired after all if it would only be replaced by itself.
    for olds, news in list(gaps_between(pairs, *map(len, labels))):
        if olds and labels[0][olds.start : olds.stop] == labels[1][news.start : news.stop]:
            pairs += zip(olds, news, strict=True)
    return sorted(pairs)


def _words_first(
    old: list[Node], new: list[Node], old_labels: list[Hashable], new_labels: list[Hashable]
) -> list[Indexes]:
    """Align the words, and then the punctuation between them, so that a name wins over a comma."""
    old_words, new_words = (
        [i for i, token in enumerate(side) if token.words] for side in (old, new)
    )
    words = [old_labels[i] for i in old_words], [new_labels[j] for j in new_words]
    pairs = [
        (old_words[i], new_words[j]) for i, j in with_runs_joined(matching_pairs(*words), *words)
    ]
    for olds, news in list(gaps_between(pairs, len(old), len(new))):
        between = old_labels[olds.start : olds.stop], new_labels[news.start : news.stop]
        pairs += [(olds[i], news[j]) for i, j in matching_pairs(*between)]
    return with_runs_joined(sorted(pairs), old_labels, new_labels)


def _label(token: Node) -> Hashable:
    """What a token is compared by.

    The kind is left out, since a name's kind changes with its context. But code never equals a
    string or a comment.
    """
    return token.key if token.style in CODE_STYLES else (token.style, token.key)


def _without_chance_matches(pairs: list[Indexes], old: _Tokens, new: _Tokens) -> Iterator[Indexes]:
    """Keep the runs that are long, lie in alike statements, or touch kept code."""
    runs = runs_of(pairs)
    skips = skips_around(runs, len(old.nodes), len(new.nodes))
    share_words = {(old.within[i], new.within[j]) for i, j in pairs if old.nodes[i].words}
    inner, outer = (_alike_statements(pairs, old, new, level) for level in (0, 1))

    def is_kept(before: _Statements, after: _Statements, words: int, is_anchored: bool) -> bool:
        if is_anchored and before.outer is None and after.outer is None:
            return True
        are_alike = (before.inner, after.inner) in inner and (before.outer, after.outer) in outer
        return (before, after) in share_words and (are_alike or words >= _SURE_RUN_WORDS)

    for index, run in enumerate(runs):
        words = sum(len(old.nodes[i].words) for i, _ in run)
        # Punctuation is kept if it touches kept code, or stands between two replaced tokens, as the
        # comma does when `a, b` becomes `c, d`.
        before, after = skips[index : index + 2]
        is_anchored = (0, 0) in (before, after) or before == after == (1, 1)
        if words or is_anchored:
            yield from (
                (i, j) for i, j in run if is_kept(old.within[i], new.within[j], words, is_anchored)
            )


def _long_runs(pairs: list[Indexes], old: _Tokens, new: _Tokens) -> Iterator[Indexes]:
    """Keep the runs that are long, or no shorter than a gap beside them.

    This serves for broken code, whose statements and brackets mean nothing, and for huge steps.
    """
    runs = runs_of(pairs)
    skips = skips_around(runs, len(old.nodes), len(new.nodes))
    for index, run in enumerate(runs):
        if len(run) >= min(max(skips[index]), max(skips[index + 1]), _SURE_RUN_WORDS):
            yield from run


def _alike_statements(
    pairs: list[Indexes], old: _Tokens, new: _Tokens, level: int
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
        if weight >= _KEPT_SHARE * min(totals[0][before], totals[1][after])
        and weight >= _VISIBLE_SHARE * max(totals[0][before], totals[1][after])
    }


def _weight(token: Node) -> int:
    """Weigh a token as `likeness` does, but cap a long string at `_SURE_RUN_WORDS` words."""
    return WORD_WEIGHT * min(len(token.words), _SURE_RUN_WORDS) or 1
