"""The whole algorithm. `docs/architecture.md` has a glossary, and an example of each pass."""

from typing import Final

from hostlib.diff.matching.counterparts import pair_counterparts
from hostlib.diff.matching.descent import pair_in_place
from hostlib.diff.matching.fragments import pair_fragments, pair_wrapped_names
from hostlib.diff.matching.mapping import Mapping
from hostlib.diff.matching.neighbours import pair_neighbours
from hostlib.diff.matching.statements import pair_namesakes, pair_statements
from hostlib.diff.matching.tokens import pair_tokens
from hostlib.diff.options import MatchBudget
from hostlib.syntax.node import Node

#: Surest evidence first. A pass adds pairs, and never takes one back.
PASSES: Final = (
    pair_in_place,
    pair_namesakes,
    pair_statements,
    pair_neighbours,
    pair_fragments,
    pair_counterparts,
    pair_wrapped_names,
    pair_tokens,
)


def match(before: Node, after: Node, budget: MatchBudget) -> Mapping:
    """Pair what is inside two containers of one kind: two files, or two versions of a function."""
    mapping = Mapping(before, after, budget)
    for add_pairs in PASSES:
        mapping.current_pass = add_pairs.__name__
        add_pairs(mapping)
        if not mapping.has_leftovers_on_both_sides:
            break
    return mapping
