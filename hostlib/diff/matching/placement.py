"""Whether two leftovers that are alike stay in place, move, or are no pair at all."""

from collections.abc import Iterable
from functools import partial
from typing import Final

from rapidfuzz.distance import Postfix, Prefix

from hostlib.diff.matching.candidates import EDITED_LIKENESS, Offer, best_first
from hostlib.diff.matching.descent import pair_leftovers
from hostlib.diff.matching.distance import (
    are_reordered,
    distance_between,
    is_common,
    share_a_rare_word,
)
from hostlib.diff.matching.mapping import Leftover, Mapping
from hostlib.diff.matching.recognition import Distance, is_recognisable
from hostlib.syntax.node import Node, is_long_text
from hostlib.syntax.spacing import BLANK, FLOWING_STYLES

# An offer from another function is worth this share of one close by, so that a near partner wins
# over a slightly better one that is far off.
_FAR_WORTH: Final = 0.8
# How much of the code beside two nodes is compared, to choose among equal copies.
_SURROUNDING_BYTES: Final = 80
# The lines of a function use the same names and calls, so many look alike by chance:
# `self.panel.add(title)` is not `self.panel.add(spacer(4))`, moved and edited. Two lines that are
# less alike than this must also share a rare word.
_PLAINLY_ALIKE: Final = 0.8


def accept_best(mapping: Mapping, pairs: Iterable[tuple[Node, Node]]) -> None:
    """Pair the worthiest of the candidates, if a reader would see them as staying or as moved."""
    pairs = list(pairs)
    mapping.budget.spend(len(pairs))
    for offer in best_first(pairs, mapping.is_free, partial(_worth, mapping)):
        old, new = mapping.leftover(offer.before), mapping.leftover(offer.after)
        if offer.likeness < 1 and not (_can_be_edited(old.node) and _can_be_edited(new.node)):
            continue
        if _may_stay(mapping, offer, old, new):
            pair_leftovers(mapping, old, new, is_move=False)
        elif _may_move(mapping, offer, old, new):
            pair_leftovers(mapping, old, new, is_move=True)


def _can_be_edited(node: Node) -> bool:
    if node.tree.has_error and node.tree.has_failed(node.end, node.end):
        return False  # Where such a node ends is the parser's guess.
    # A short token is replaced whole, and the lines of a comment are compared when marked.
    return node.style is None or is_long_text(node)


def _worth(mapping: Mapping, offer: Offer[Node]) -> float:
    """An offer's worth in bytes, reduced if it is far. A small bonus breaks ties between copies."""
    mapping.budget.spend(1)
    old, new = mapping.leftover(offer.before), mapping.leftover(offer.after)
    worth, is_in_place = offer.worth, old.region is new.region
    goes_anywhere = old.node.is_definition and not old.node.function
    is_close = (is_in_place and (old.is_top or new.is_top)) or are_reordered(mapping, old, new)
    if not (goes_anywhere or is_close) and distance_between(mapping, old, new) is Distance.FAR:
        worth *= _FAR_WORTH
    shallowness = 1 / (4 + old.depth + new.depth)
    in_place_bonus = 1 if is_in_place else 0
    return worth + (in_place_bonus + _equal_surroundings(old.node, new.node) + shallowness) / 2


def _equal_surroundings(before: Node, after: Node) -> float:
    """From 0 to 1: how much of the code just before and just after two nodes is the same."""
    (old_above, old_below), (new_above, new_below) = map(_surroundings, (before, after))
    same = Postfix.similarity(old_above, new_above) + Prefix.similarity(old_below, new_below)
    return same / (2 * _SURROUNDING_BYTES + 1)


def _surroundings(node: Node) -> tuple[bytes, bytes]:
    text, start, end = node.tree.text, node.start, node.end
    above = text[max(start - _SURROUNDING_BYTES, 0) : start]
    below = text[end : end + _SURROUNDING_BYTES]
    return above.translate(None, BLANK), below.translate(None, BLANK)


def _may_stay(mapping: Mapping, offer: Offer[Node], old: Leftover, new: Leftover) -> bool:
    before, after, share = offer
    if old.region is not new.region or not old.region.keeps_order(before, after):
        return False
    # A node with a new parent is shown as a move anyway. Pairing it as one keeps it from blocking
    # the pairs that do stay. If its name changed too, it must pass `_may_move` like any other.
    if _leaves_its_parent(old, new) and (
        before.name != after.name or _may_move(mapping, offer, old, new)
    ):
        return False
    has_kept_neighbours = all(mapping.is_split(node.parent) for node in (before, after))
    if not (old.is_top or new.is_top or (has_kept_neighbours and before.is_statement)):
        # Two unrelated functions have small things in common. Keeping those would cut both into
        # many marks, so the pair must be as convincing as a move.
        return _may_move(mapping, offer, old, new)
    if share < 1:
        return share >= EDITED_LIKENESS
    if old.hole is new.hole or all(side.is_top or side.node.is_statement for side in (old, new)):
        return True
    return _may_move(mapping, offer, old, new)


def _leaves_its_parent(old: Leftover, new: Leftover) -> bool:
    """True if the node would get another parent. False for comments, prose and broken code."""
    node = old.node
    is_exempt = node.is_comment or node.style in FLOWING_STYLES or node.tree.profile.outline
    return old.hole is not new.hole and not (is_exempt or old.region.is_broken)


def _may_move(mapping: Mapping, offer: Offer[Node], old: Leftover, new: Leftover) -> bool:
    before, after, share = offer
    if share < 1 and before.style and before.kind in before.tree.profile.hosts:
        return False  # `blocks/moves.py` finds what moved from one script to another.
    if share >= EDITED_LIKENESS and _only_changed_parent(old, new):
        return True
    distance = distance_between(mapping, old, new)
    if are_reordered(mapping, old, new):
        if offer.is_namesake and (before.is_definition or share >= EDITED_LIKENESS):
            return True
        if share == 1 and before.is_statement:
            return len(before.words) >= Distance.NEAR.value.words
        if share == 1:
            distance = Distance.NEAR
    if not is_recognisable(offer, distance):
        return False
    if offer.is_namesake:
        return True
    if share < _PLAINLY_ALIKE and not (before.spans_lines or after.spans_lines):
        return share_a_rare_word(before, after, mapping.budget)
    if distance is Distance.NEAR:
        return True
    return not (is_common(before, mapping.budget) or is_common(after, mapping.budget))


def _only_changed_parent(old: Leftover, new: Leftover) -> bool:
    """True for a node that slid into, or out of, the edge of an edited statement."""
    regions = old.region, new.region
    if regions[0] is regions[1] or len({region.outer or region for region in regions}) > 1:
        return False
    return old.is_top and new.is_top and not old.node.is_comment
