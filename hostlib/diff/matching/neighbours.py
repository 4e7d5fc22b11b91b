"""Pairing what moved along with a statement, but is too small or too changed to match alone."""

from hostlib.diff.matching.candidates import EDITED_LIKENESS
from hostlib.diff.matching.descent import pair_leftovers
from hostlib.diff.matching.mapping import Mapping
from hostlib.diff.matching.similarity import likeness
from hostlib.syntax.node import Node


def pair_neighbours(mapping: Mapping) -> None:
    """Pair what stands beside a moved statement at both ends: its comment, its comma, an `i++`."""
    for move in list(mapping.moves):
        if not (move.before.is_statement and move.after.is_statement):
            continue
        for step in (-1, 1):
            sides = move.before.siblings(step), move.after.siblings(step)
            for before, after in zip(*sides, strict=False):
                are_free = mapping.is_free(before) and mapping.is_free(after)
                if not (are_free and _travelled(before, after, follows=step > 0)):
                    break
                mapping.budget.spend(1)
                old, new = mapping.leftover(before), mapping.leftover(after)
                pair_leftovers(mapping, old, new, is_move=True)


def _travelled(before: Node, after: Node, *, follows: bool) -> bool:
    if before.kind != after.kind:
        return False
    if before.key == after.key:
        return before.is_statement or before.is_attached or (follows and before.is_separator)
    are_code = before.style is None and after.style is None
    return are_code and before.is_statement and likeness(before, after) >= EDITED_LIKENESS
