"""Whether two leftovers that are alike stay in place, move, or are no pair at all."""

from collections.abc import Iterable
from typing import Final

from hostlib.diff.matching.candidates import EDITED_LIKENESS, Offer
from hostlib.diff.matching.descent import pair_leftovers
from hostlib.diff.matching.holes import AFTER, BEFORE
from hostlib.diff.matching.mapping import Leftover, Mapping
from hostlib.diff.matching.recognition import COMMON_COUNT, Distance, is_recognisable
from hostlib.syntax.names import function_around, is_definition
from hostlib.syntax.node import Node

# Two functions of different names that both loop and return are easily half alike.
_RENAMED_LIKENESS: Final = 0.6
# A lone string or comment recurs by chance, unless it is a sentence.
_MOVED_TOKEN_WORDS: Final = 5
_MAX_COMMON_BYTES: Final = 100
# A partner in place is preferred to a slightly better one elsewhere.
_WORTH: Final = {Distance.SIBLINGS: 0.95, Distance.NEAR: 0.9, Distance.FAR: 0.7}


def accept_best(mapping: Mapping, offers: Iterable[Offer[Node]]) -> None:
    """Make the pairs that keep the most, of those that a reader would accept."""
    ranked: list[tuple[float, int, Offer[Node]]] = []
    for offer in offers:
        mapping.budget.spend(1)
        if (old := mapping.leftover(offer.before)) and (new := mapping.leftover(offer.after)):
            ranked.append((-_worth(mapping, offer, old, new), len(ranked), offer))
    for _, _, offer in sorted(ranked):
        # An earlier pair may have taken either, or put it in a smaller hole.
        if (old := mapping.leftover(offer.before)) and (new := mapping.leftover(offer.after)):
            if _may_stay(offer, old, new):
                pair_leftovers(mapping, old, new, is_move=False)
            elif _may_move(mapping, offer, old, new):
                pair_leftovers(mapping, old, new, is_move=True)


def _worth(mapping: Mapping, offer: Offer[Node], old: Leftover, new: Leftover) -> float:
    defines = is_definition(old.node)
    worth = offer.worth(is_definition=defines)
    if old.region is new.region:
        return worth + (1 - abs(_position(old) - _position(new)) + old.is_top + new.is_top) / 4
    return worth if defines else worth * _WORTH[_distance(mapping, old, new)]


def _position(leftover: Leftover) -> float:
    """From 0 to 1: how far through its side of the region a node starts."""
    holes = leftover.region.holes
    start, end = holes[0][leftover.side].start, holes[-1][leftover.side].end
    return (leftover.node.start - start) / (end - start)


def _may_stay(offer: Offer[Node], old: Leftover, new: Leftover) -> bool:
    before, after, share = offer
    if old.region is not new.region or not old.region.keeps_order(before, after):
        return False
    are_statements = before.is_statement and after.is_statement
    if not (old.is_top or new.is_top):
        # Two unrelated functions have small things in common, which would be confetti.
        near = are_statements and function_around(before) is function_around(old.top)
        return _is_recognisable(offer, Distance.NEAR if near else Distance.FAR)
    if share < 1:
        return share >= (EDITED_LIKENESS if before.name == after.name else _RENAMED_LIKENESS)
    if old.hole is new.hole or all(side.is_top or side.node.is_statement for side in (old, new)):
        return True
    return _is_recognisable(offer, Distance.FAR)


def _may_move(mapping: Mapping, offer: Offer[Node], old: Leftover, new: Leftover) -> bool:
    before, after, share = offer
    if share >= EDITED_LIKENESS and _only_changed_parent(old, new):
        return True
    distance = _distance(mapping, old, new)
    if distance is Distance.SIBLINGS and share >= EDITED_LIKENESS and offer.is_namesake:
        return True
    if not (before.is_statement and after.is_statement) and not (old.is_top or new.is_top):
        distance = Distance.FAR
    elif distance is Distance.SIBLINGS and not before.is_statement:
        distance = Distance.NEAR
    return _is_recognisable(offer, distance)


def _is_recognisable(offer: Offer[Node], distance: Distance) -> bool:
    before, after, _ = offer
    defines = is_definition(before)
    if not is_recognisable(offer, distance, is_definition=defines):
        return False
    if defines and offer.is_namesake:
        return True
    if _is_one_token(before) and len(before.words) < _MOVED_TOKEN_WORDS:
        return False
    if distance is Distance.FAR:
        is_fragment = not (before.is_statement and after.is_statement)
        if is_fragment and (len(before.words) < 4 or len(before.key) < 24):
            return False
        return not (_is_common(before) or _is_common(after))
    return True


def _distance(mapping: Mapping, old: Leftover, new: Leftover) -> Distance:
    home = mapping.pair_of(old.hole[BEFORE].parent)
    if (
        old.node is old.top
        and new.node is new.top
        and home
        and home.after is new.hole[AFTER].parent
    ):
        # Any two imports, or any two entries of a table, are more than half alike.
        is_code = function_around(old.node) is not None
        return (
            Distance.SIBLINGS
            if is_code or old.node.key == new.node.key or old.node.name
            else Distance.FAR
        )
    source, target = function_around(old.node), function_around(new.node)
    old_pair, new_pair = (function and mapping.pair_of(function) for function in (source, target))
    if old_pair and new_pair:
        return Distance.NEAR if old_pair is new_pair else Distance.FAR
    if target and not new_pair and _calls(old_pair.after if old_pair else None, old, AFTER, target):
        return Distance.NEAR
    if (
        source
        and not old_pair
        and _calls(new_pair.before if new_pair else None, new, BEFORE, source)
    ):
        return Distance.NEAR
    return Distance.FAR


def _calls(function: Node | None, leftover: Leftover, side: int, helper: Node) -> bool:
    """True if a helper is named in a function or, with none, where a leftover's place is."""
    callers = [function] if function else leftover.hole[side].nodes
    name = helper.name
    return any(name in caller.words for caller in callers if not caller.holds(helper))


def _only_changed_parent(old: Leftover, new: Leftover) -> bool:
    """True for a node that slid into, or out of, the edge of an edited statement."""
    regions = old.region, new.region
    if regions[0] is regions[1] or len({region.outer or region for region in regions}) > 1:
        return False
    return old.is_top and new.is_top and not old.node.is_comment


def _is_common(node: Node) -> bool:
    if len(node.key) > _MAX_COMMON_BYTES:
        return False
    text = node.tree.text
    if not node.is_statement:
        return len(text) < 1 << 20 and text.count(node.text) >= COMMON_COUNT
    lines = text[node.start : text.find(b"\n", node.end - 1)].translate(None, b" \t").split(b"\n")
    return all(node.tree.line_counts[line] >= COMMON_COUNT for line in lines if line)


def _is_one_token(node: Node) -> bool:
    """True for a token, and for a plain string or a wrapper that holds just one."""
    while node.style is None:
        named = [child for child in node.children if child.is_named]
        if len(named) != 1 or len(named[0].words) != len(node.words):
            return False
        node = named[0]
    return node.style != "prose"
