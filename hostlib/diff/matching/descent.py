"""Walking down two paired nodes, only where they differ, to find the holes."""

from hostlib.diff.matching.chains import Chains
from hostlib.diff.matching.holes import Hole, Region, all_children, regions_of
from hostlib.diff.matching.mapping import Leftover, Mapping
from hostlib.diff.matching.siblings import are_one, pair_siblings
from hostlib.diff.matching.trimming import equal_ends_around_items, trimmed
from hostlib.diff.matching.unchanged import changed_parts, path_to_change
from hostlib.diff.options import Budget
from hostlib.syntax.node import Node, is_same

_Step = Hole | tuple[Node, Node]


def pair_in_place(mapping: Mapping) -> None:
    """Pair the roots, their children that plainly stay where they were, and so on down."""
    _descend(mapping, *mapping.roots, outer=None)


def pair_leftovers(mapping: Mapping, old: Leftover, new: Leftover, *, is_move: bool) -> None:
    """Add a pair that a later pass found, and go down it in the same way."""
    mapping.add(old, new, is_move=is_move)
    before, after = old.node, new.node
    if not (before.style or after.style or is_same(before, after)):
        _descend(mapping, before, after, outer=None if is_move else old.region)


def _descend(mapping: Mapping, before: Node, after: Node, outer: Region | None) -> None:
    """Add the pairs and the holes inside a pair. `outer` is the region that the pair stays in."""
    holes: list[Hole] = []
    chains = Chains()
    stack: list[_Step] = [(before, after)]
    while stack:
        step = stack.pop()
        if isinstance(step, Hole):
            holes.append(step)
            continue
        path = [step, *path_to_change(*step)]
        for pair in path:
            mapping.add_parents(*pair)
        stack += reversed(_steps_inside(*path[-1], chains, mapping.budget))
    regions = regions_of(holes)
    if outer and before.tree.profile.layout != "free":
        for region in regions[:1] + regions[-1:]:
            region.note_outer(outer, before, after)
    mapping.add_regions(regions)
    for old, new, is_move in chains.parts:
        pair_leftovers(mapping, mapping.leftover(old), mapping.leftover(new), is_move=is_move)


def _steps_inside(before: Node, after: Node, chains: Chains, budget: Budget) -> list[_Step]:
    """The children of a pair that pair up and differ, and the holes between them, in order."""
    steps: list[_Step] = []
    for part in changed_parts(before, after):
        olds, news = part.before.nodes, part.after.nodes
        budget.spend(len(olds) + len(news))
        head, tail = equal_ends_around_items(olds, news)
        if len(olds) == len(news) == head + tail + 1:  # The usual step on the way to an edit.
            sole = olds[head], news[head]
            steps.append(sole if are_one(*sole, budget) else part.cut(head, tail))
        elif chains.take_if_reordered(hole := part.cut(head, tail)):
            return [all_children(before, after)]
        else:
            steps += _divided(hole, budget)
    return steps


def _divided(hole: Hole, budget: Budget) -> list[_Step]:
    olds, news = hole.before.nodes, hole.after.nodes
    steps: list[_Step] = []

    def leave(old_range: range, new_range: range) -> None:
        if old_range or new_range:
            rest = trimmed(Hole(hole.before.part(old_range), hole.after.part(new_range)))
            if rest.before.nodes or rest.after.nodes:
                steps.append(rest)

    old_at = new_at = 0
    for i, j in pair_siblings(olds, news, budget):
        leave(range(old_at, i), range(new_at, j))
        if olds[i].style or news[j].style:  # A token has no inside: an edited one is a hole.
            leave(range(i, i + 1), range(j, j + 1))
        elif not is_same(olds[i], news[j]):
            steps.append((olds[i], news[j]))
        old_at, new_at = i + 1, j + 1
    leave(range(old_at, len(olds)), range(new_at, len(news)))
    return steps
