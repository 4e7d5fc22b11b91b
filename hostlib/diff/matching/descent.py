"""Walking down two paired nodes, only where they differ, to find the holes."""

from hostlib.diff.matching.chains import Chains
from hostlib.diff.matching.holes import Hole, Region, all_children, regions_of
from hostlib.diff.matching.mapping import Leftover, Mapping
from hostlib.diff.matching.siblings import are_one, pair_siblings
from hostlib.diff.matching.unchanged import changed_parts, path_to_change
from hostlib.diff.options import MatchBudget
from hostlib.syntax.node import Node, is_same

_PairOrHole = Hole | tuple[Node, Node]


def pair_in_place(mapping: Mapping) -> None:
    """Pair the roots, their children that plainly stay where they were, and so on down."""
    _descend(mapping, *mapping.roots, outer=None)


def pair_leftovers(mapping: Mapping, old: Leftover, new: Leftover, *, is_move: bool) -> None:
    """Add a pair that a later pass found, and pair the children inside it too."""
    mapping.add(old, new, is_move=is_move)
    before, after = old.node, new.node
    if not (before.style or after.style or is_same(before, after)):
        _descend(mapping, before, after, outer=None if is_move else old.region)


def _descend(mapping: Mapping, before: Node, after: Node, outer: Region | None) -> None:
    """Add the pairs and the holes inside a pair. `outer` is the region that the pair stays in."""
    holes: list[Hole] = []
    chains = Chains()
    stack: list[_PairOrHole] = [(before, after)]
    while stack:
        item = stack.pop()
        if isinstance(item, Hole):
            holes.append(item)
            continue
        path = [item, *path_to_change(*item)]
        for pair in path:
            mapping.add_parents(*pair)
        stack += reversed(_pairs_and_holes(*path[-1], chains, mapping.budget))
    regions = regions_of(holes)
    if outer and before.tree.profile.layout != "free":
        for region in regions[:1] + regions[-1:]:
            region.note_outer(outer, before, after)
    mapping.add_regions(regions)
    for old, new, is_move in chains.parts:
        pair_leftovers(mapping, mapping.leftover(old), mapping.leftover(new), is_move=is_move)


def _pairs_and_holes(
    before: Node, after: Node, chains: Chains, budget: MatchBudget
) -> list[_PairOrHole]:
    """The children of a pair that pair up and differ, and the holes between them, in order."""
    found: list[_PairOrHole] = []
    for part in changed_parts(before, after):
        olds, news = part.before.nodes, part.after.nodes
        budget.spend(len(olds) + len(news))
        head, tail = _equal_ends_around_items(olds, news)
        if len(olds) == len(news) == head + tail + 1:  # The usual item on the way to an edit.
            sole = olds[head], news[head]
            found.append(sole if are_one(*sole, budget) else part.cut(head, tail))
        elif chains.take_if_reordered(hole := part.cut(head, tail)):
            return [all_children(before, after)]
        else:
            found += _divided(hole, budget)
    return found


def _divided(hole: Hole, budget: MatchBudget) -> list[_PairOrHole]:
    """Split a hole at the siblings that pair, into differing pairs and smaller holes."""
    olds, news = hole.before.nodes, hole.after.nodes
    found: list[_PairOrHole] = []

    def leave(old_range: range, new_range: range) -> None:
        if old_range or new_range:
            rest = _trimmed(Hole(hole.before.part(old_range), hole.after.part(new_range)))
            if rest.before.nodes or rest.after.nodes:
                found.append(rest)

    old_at = new_at = 0
    for i, j in pair_siblings(olds, news, budget):
        leave(range(old_at, i), range(new_at, j))
        if olds[i].style or news[j].style:  # A token has no children, so an edited one is a hole.
            leave(range(i, i + 1), range(j, j + 1))
        elif not is_same(olds[i], news[j]):
            found.append((olds[i], news[j]))
        old_at, new_at = i + 1, j + 1
    leave(range(old_at, len(olds)), range(new_at, len(news)))
    return found


def _trimmed(hole: Hole) -> Hole:
    """Narrow a hole past the children that are the same at each of its ends."""
    return hole.cut(*_equal_ends(hole.before.nodes, hole.after.nodes))


def _equal_ends_around_items(olds: list[Node], news: list[Node]) -> tuple[int, int]:
    """Like `_equal_ends`, but a new or deleted item of a list keeps its own separator."""
    head, tail = _equal_ends(olds, news)
    shorter, longer = (olds, news) if len(olds) < len(news) else (news, olds)
    if len(longer) <= head + tail + 1 and len(shorter) >= len(longer) - 1:
        return head, tail
    # `| "put"` goes with the bar that starts its own line, and not with the next line's.
    separator = longer[head - 1]
    if head and head + tail == len(shorter) and not separator.is_named and separator.starts_line:
        return (head - 1, tail + 1) if is_same(longer[-tail - 1], separator) else (head, tail)
    # `a,` goes with the comma after it, and not with the one before.
    is_many = len(olds) + len(news) - 2 * (head + tail) > 2
    if is_many and tail and olds[-tail].kind == ",":
        return head, tail - 1
    return head, tail


def _equal_ends(olds: list[Node], news: list[Node]) -> tuple[int, int]:
    """How many nodes are the same at the start, and how many at the end."""
    most = min(len(olds), len(news))
    head = tail = 0
    while head < most and is_same(olds[head], news[head]):
        head += 1
    # A comment or an attribute stays with what follows it, so the end has first claim on it.
    equal_head = head
    while head and olds[head - 1].is_attached:
        head -= 1
    while head + tail < most and is_same(olds[-tail - 1], news[-tail - 1]):
        tail += 1
    return min(equal_head, most - tail), tail
