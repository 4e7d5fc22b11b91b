"""Walking down two paired nodes, only where they differ, to find the holes."""

from hostlib.diff.matching.chains import LinkPart, reordered_links
from hostlib.diff.matching.holes import Hole, Region, all_children, regions_of
from hostlib.diff.matching.mapping import Leftover, Mapping
from hostlib.diff.matching.siblings import are_one, pair_siblings
from hostlib.diff.matching.trimming import equal_ends_around_items, trimmed
from hostlib.diff.matching.unchanged import changed_parts, path_to_change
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
    holes: list[Hole] = []
    links: list[LinkPart] = []
    chains: set[Node] = set()
    stack: list[_Step] = [(before, after)]
    while stack:
        step = stack.pop()
        if isinstance(step, Hole):
            holes.append(step)
            continue
        for pair in (step, *path_to_change(*step)):
            mapping.add_parents(*pair)
        for part in reversed(changed_parts(*pair)):
            mapping.budget.spend(len(part.before.nodes) + len(part.after.nodes))
            head, tail = equal_ends_around_items(part.before.nodes, part.after.nodes)
            if len(part.before.nodes) == len(part.after.nodes) == head + tail + 1:
                old, new = part.before.nodes[head], part.after.nodes[head]
                stack.append(
                    (old, new) if are_one(old, new, mapping.budget) else part.cut(head, tail)
                )
            elif found := reordered_links(hole := part.cut(head, tail), chains):
                links += found
                stack.append(all_children(*pair))
            else:
                stack += reversed(_divided(hole, mapping))
    regions = regions_of(holes)
    if outer and before.tree.profile.layout != "free":
        for region in regions[:1] + regions[-1:]:
            region.note_outer(outer, before, after)
    mapping.add_regions(regions)
    for one, other, is_move in links:
        pair_leftovers(mapping, mapping.leftover(one), mapping.leftover(other), is_move=is_move)


def _divided(hole: Hole, mapping: Mapping) -> list[_Step]:
    """The pairs among a hole's nodes that differ inside, and the smaller holes between them."""
    olds, news = hole.before.nodes, hole.after.nodes
    steps: list[_Step] = []

    def leave(old_range: range, new_range: range) -> None:
        if old_range or new_range:
            rest = trimmed(Hole(hole.before.part(old_range), hole.after.part(new_range)))
            if rest.before.nodes or rest.after.nodes:
                steps.append(rest)

    old_at = new_at = 0
    for i, j in pair_siblings(olds, news, mapping.budget):
        leave(range(old_at, i), range(new_at, j))
        if olds[i].style or news[j].style:  # A token has no inside: an edited one is a hole.
            leave(range(i, i + 1), range(j, j + 1))
        elif not is_same(olds[i], news[j]):
            steps.append((olds[i], news[j]))
        old_at, new_at = i + 1, j + 1
    leave(range(old_at, len(olds)), range(new_at, len(news)))
    return steps
