"""Whether two leftovers that are alike stay in place, move, or are no pair at all."""

from collections.abc import Iterable
from functools import partial
from typing import Final

from hostlib.diff.matching.candidates import EDITED_LIKENESS, Offer, best_first
from hostlib.diff.matching.descent import pair_leftovers
from hostlib.diff.matching.distance import distance_between, is_common
from hostlib.diff.matching.mapping import Leftover, Mapping
from hostlib.diff.matching.recognition import Distance, is_recognisable
from hostlib.syntax.node import Node, is_long_text

# Two functions of different names that both loop and return are easily half alike.
_RENAMED_LIKENESS: Final = 0.6
# A lone string or comment recurs by chance, unless it is a sentence.
_MOVED_TOKEN_WORDS: Final = 5
# A partner close by is preferred to a slightly better one further off.
_NEAR_WORTH: Final = 0.9
_FAR_WORTH: Final = 0.7


def accept_best(mapping: Mapping, pairs: Iterable[tuple[Node, Node]]) -> None:
    """Of some candidates, pair those that keep the most and that a reader would accept."""

    def is_free(node: Node) -> bool:
        mapping.budget.spend(1)
        return mapping.is_free(node)

    for offer in best_first(pairs, is_free, partial(_worth, mapping)):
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
    """In bytes. The fractions of a byte only break ties."""
    old, new = mapping.leftover(offer.before), mapping.leftover(offer.after)
    worth, is_in_place = offer.worth, old.region is new.region
    goes_anywhere = old.node.is_definition and not old.node.function
    if not (goes_anywhere or (is_in_place and (old.is_top or new.is_top))):
        if distance_between(mapping, old, new) is Distance.FAR:
            worth *= _FAR_WORTH
        elif not is_in_place:
            worth *= _NEAR_WORTH
    worth += _equal_surroundings(old.node, new.node) / 4 - (old.depth + new.depth) / 64
    return worth + 0.5 - abs(_position(old) - _position(new)) / 64 if is_in_place else worth


def _equal_surroundings(before: Node, after: Node) -> int:
    """On how many sides, from 0 to 2, the same code stands beside two nodes."""
    (old_above, old_below), (new_above, new_below) = map(_surroundings, (before, after))
    return (old_above == new_above) + (old_below == new_below)


def _surroundings(node: Node) -> tuple[list[bytes], list[bytes]]:
    text, start, end = node.tree.text, node.start, node.end
    return text[max(start - 80, 0) : start].split()[-3:], text[end : end + 80].split()[:3]


def _position(leftover: Leftover) -> float:
    """From 0 to 1: how far through its side of the region a node starts."""
    holes = leftover.region.holes
    start, end = holes[0][leftover.side].start, holes[-1][leftover.side].end
    return (leftover.node.start - start) / (end - start)


def _may_stay(mapping: Mapping, offer: Offer[Node], old: Leftover, new: Leftover) -> bool:
    before, after, share = offer
    if old.region is not new.region or not old.region.keeps_order(before, after):
        return False
    has_kept_neighbours = all(mapping.is_split(node.parent) for node in (before, after))
    if not (old.is_top or new.is_top or (has_kept_neighbours and before.is_statement)):
        # Two unrelated functions have small things in common, which would be confetti.
        return _may_move(mapping, offer, old, new)
    if share < 1:
        return share >= (EDITED_LIKENESS if before.name == after.name else _RENAMED_LIKENESS)
    if old.hole is new.hole or all(side.is_top or side.node.is_statement for side in (old, new)):
        return True
    return _may_move(mapping, offer, old, new)


def _may_move(mapping: Mapping, offer: Offer[Node], old: Leftover, new: Leftover) -> bool:
    before, after, share = offer
    if share >= EDITED_LIKENESS and _only_changed_parent(old, new):
        return True
    distance = distance_between(mapping, old, new)
    if distance is Distance.SIBLINGS and share < 1:
        if offer.is_namesake and share >= EDITED_LIKENESS:
            return True
        if not (before.function or before.name):
            distance = Distance.FAR  # Any two imports, or rows of a table, are much alike.
    if before.is_definition and offer.is_namesake:
        return is_recognisable(offer, distance)
    if _is_one_token(before):
        is_sentence = len(before.words) >= _MOVED_TOKEN_WORDS
        return is_sentence and share >= distance.value.likeness and not is_common(before)
    if not is_recognisable(offer, distance):
        return False
    return distance is not Distance.FAR or not (is_common(before) or is_common(after))


def _only_changed_parent(old: Leftover, new: Leftover) -> bool:
    """True for a node that slid into, or out of, the edge of an edited statement."""
    regions = old.region, new.region
    if regions[0] is regions[1] or len({region.outer or region for region in regions}) > 1:
        return False
    return old.is_top and new.is_top and not old.node.is_comment


def _is_one_token(node: Node) -> bool:
    """True for a token, and for a plain string or a wrapper that holds just one."""
    while node.style is None:
        named = [child for child in node.children if child.is_named]
        if len(named) != 1 or len(named[0].words) != len(node.words):
            return False
        node = named[0]
    return node.style != "prose"
