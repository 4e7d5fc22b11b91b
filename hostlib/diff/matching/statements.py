"""Definitions and statements that moved, or were wrapped, whether or not they were edited too."""

from collections.abc import Hashable
from itertools import pairwise

from hostlib.diff.matching.candidates import candidates, kind_and_name, sharing
from hostlib.diff.matching.distance import may_be_helper
from hostlib.diff.matching.holes import AFTER, BEFORE
from hostlib.diff.matching.mapping import Mapping
from hostlib.diff.matching.placement import accept_best
from hostlib.diff.matching.similarity import phrases_of
from hostlib.diff.options import MatchBudget
from hostlib.syntax.node import Node


def pair_namesakes(mapping: Mapping) -> None:
    """Pair the definitions that have one name, before anything inside them looks for a partner."""
    olds, news = (
        [node for node in mapping.free_nodes(side) if node.is_definition]
        for side in (BEFORE, AFTER)
    )
    accept_best(mapping, sharing(olds, news, kind_and_name))


def pair_statements(mapping: Mapping) -> None:
    """Pair the statements and blocks that are equal or alike, at any depth in the leftovers."""

    def region_and_kind(node: Node) -> Hashable:
        return mapping.leftover(node).region, node.kind

    olds, news = ([*filter(_is_unit, mapping.free_nodes(side))] for side in (BEFORE, AFTER))
    if olds and news:
        olds, news = _units(olds, news, mapping.budget), _units(news, olds, mapping.budget)
        neighbours = sharing(olds, news, region_and_kind)
        accept_best(mapping, candidates(olds, news, neighbours))


def _is_unit(node: Node) -> bool:
    if node.is_comment:
        return bool(node.words)
    return node.is_named and (node.is_statement or node.spans_lines or node.name is not None)


def _units(nodes: list[Node], others: list[Node], budget: MatchBudget) -> list[Node]:
    """Some nodes, and the statements inside them. Code that is plainly new is not entered."""
    known = phrases_of(others)
    units, stack = [], nodes[::-1]
    while stack:
        units.append(node := stack.pop())
        has_braces = b"{" in node.key
        if not (node.spans_lines or has_braces or node.kind in node.tree.profile.bodies):
            continue
        # Inside a function, a statement may be an edit of an old one although they share no two
        # adjacent words, so it is entered anyway.
        is_familiar = node.function or not known.isdisjoint(pairwise(node.words))
        if is_familiar or may_be_helper(node, budget):
            stack += [
                child
                for child in node.children[::-1]
                if child.style != "code" and (_is_unit(child) or (has_braces and b"{" in child.key))
            ]
    return units
