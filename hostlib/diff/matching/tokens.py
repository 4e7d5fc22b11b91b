"""The last resort: equal tokens in what no pair of nodes explains.

if (a) run(x);    ->    a && run(x);        `a` and `run(x);` are kept, with other parents
"""

from collections.abc import Hashable
from itertools import groupby
from operator import itemgetter
from typing import Final

from hostlib.diff.matching.brackets import Brackets
from hostlib.diff.matching.mapping import Mapping
from hostlib.diff.matching.steps import contested_segments
from hostlib.diff.matching.strays import (
    KEPT_SHARE,
    SURE_RUN_WORDS,
    Tokens,
    long_runs,
    without_strays,
)
from hostlib.diff.sequence import Indexes, consolidated, gaps_between, matching_pairs
from hostlib.syntax.node import Node
from hostlib.syntax.spacing import CODE_STYLES

# Past this a segment is a table of data, and to weigh its statements would only cost time.
_MAX_WEIGHED_TOKENS: Final = 10_000


def pair_tokens(mapping: Mapping) -> None:
    """Pair the tokens that the two sides of each segment still share."""
    for region, segments in groupby(list(contested_segments(mapping)), key=itemgetter(0)):
        brackets = None if region.is_broken else Brackets()
        for _, olds, news in segments:
            if brackets and not _could_share(olds, news):
                continue
            old, new = Tokens(olds), Tokens(news)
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
    # `KEPT_SHARE` counts punctuation too, so the words alone need reach only half of it.
    return len(common) >= 2 * SURE_RUN_WORDS or any(
        len(words & common) >= KEPT_SHARE * len(words) / 2 for words in (*old, *new)
    )


def _aligned(old: Tokens, new: Tokens, brackets: Brackets | None) -> list[Indexes]:
    """There are no `brackets` to go by in code that does not parse."""
    labels = [*map(_label, old.nodes)], [*map(_label, new.nodes)]
    if set(labels[0]).isdisjoint(labels[1]):
        return []
    if len(old.nodes) + len(new.nodes) > _MAX_WEIGHED_TOKENS:
        return list(long_runs(matching_pairs(*labels), old, new))
    pairs = _words_first(old.nodes, new.nodes, *labels)
    if len(pairs) == max(map(len, labels)):
        return pairs
    if brackets is None:
        return list(long_runs(pairs, old, new))
    pairs = brackets.closed(list(without_strays(pairs, old, new)), old.nodes, new.nodes)
    # What was dropped is given back if it would only be replaced by itself.
    for olds, news in list(gaps_between(pairs, *map(len, labels))):
        if olds and labels[0][olds.start : olds.stop] == labels[1][news.start : news.stop]:
            pairs += zip(olds, news, strict=True)
    return sorted(pairs)


def _words_first(
    old: list[Node], new: list[Node], old_labels: list[Hashable], new_labels: list[Hashable]
) -> list[Indexes]:
    """Words, then punctuation between them: given the choice, a name is kept and not a comma."""
    old_words, new_words = (
        [i for i, token in enumerate(side) if token.words] for side in (old, new)
    )
    words = [old_labels[i] for i in old_words], [new_labels[j] for j in new_words]
    pairs = [(old_words[i], new_words[j]) for i, j in consolidated(matching_pairs(*words), *words)]
    for olds, news in list(gaps_between(pairs, len(old), len(new))):
        between = old_labels[olds.start : olds.stop], new_labels[news.start : news.stop]
        pairs += [(olds[i], news[j]) for i, j in matching_pairs(*between)]
    return consolidated(sorted(pairs), old_labels, new_labels)


def _label(token: Node) -> Hashable:
    """A name may change kind with its context, but code never equals a string or a comment."""
    return token.key if token.style in CODE_STYLES else (token.style, token.key)
