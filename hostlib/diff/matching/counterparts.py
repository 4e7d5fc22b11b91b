"""Statements that were rewritten where they stood, and still do the same job.

    total = price(a)    ->    total = rates.lookup(b, c)

They are not alike enough for an earlier pass. Paired, only what follows the `=` is marked.
"""

from collections.abc import Hashable

from hostlib.diff.matching.descent import pair_leftovers
from hostlib.diff.matching.evidence import assignment_target
from hostlib.diff.matching.mapping import Mapping
from hostlib.diff.matching.steps import two_sided_steps
from hostlib.diff.sequence import matching_pairs
from hostlib.syntax.node import Node


def pair_counterparts(mapping: Mapping) -> None:
    """Pair the statements in one place that set the same name, or start with the same keyword."""
    for _, olds, news in list(two_sided_steps(mapping)):
        for i, j in matching_pairs([*map(_counterpart_key, olds)], [*map(_counterpart_key, news)]):
            old, new = mapping.leftover(olds[i]), mapping.leftover(news[j])
            if old.is_top or new.is_top:
                pair_leftovers(mapping, old, new, is_move=False)


def _counterpart_key(node: Node) -> Hashable:
    """A statement's kind with its assignment target or first keyword.

    Any other node is its own key, and so matches nothing.
    """
    if node.style or not node.is_statement or node.name:
        return node
    if target := assignment_target(node):
        return node.kind, target
    first = node.children[0] if len(node.children) > 1 else None
    is_simple = not node.spans_lines or node.key.endswith(b";")
    if first and not first.is_named and first.words and is_simple:
        return node.kind, first.key
    return node
