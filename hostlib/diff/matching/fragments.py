"""Parts of statements that are unchanged, and now have another parent.

They were wrapped, as `total(rows)` is in `round(total(rows))`, or they went to another statement,
as `a.b[i]` does from `f(a.b[i])` to `x = a.b[i]; f(x)`.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from hostlib.diff.matching.candidates import content, sharing
from hostlib.diff.matching.holes import AFTER, BEFORE, Hole, Region
from hostlib.diff.matching.mapping import Mapping
from hostlib.diff.matching.placement import accept_best
from hostlib.diff.matching.similarity import Phrases, phrases_of
from hostlib.syntax.node import Node, is_same
from hostlib.syntax.spacing import FLOWING_STYLES


def pair_fragments(mapping: Mapping) -> None:
    """Pair the equal expressions in the leftovers."""
    olds, news = (
        [node for node in mapping.free_nodes(side) if node.style != "code"]
        for side in (BEFORE, AFTER)
    )
    shared = phrases_of(olds) & phrases_of(news) if olds and news else set()
    olds, news = _fragments(olds, shared), _fragments(news, shared)

    def in_one_region(node: Node) -> object:
        return mapping.leftover(node).region, node.kind, node.key

    accept_best(mapping, chain(sharing(olds, news, in_one_region), sharing(olds, news, content)))


def _fragments(nodes: list[Node], shared: Phrases) -> list[Node]:
    """The nodes of two words or more that may have a twin, outermost first."""
    if not shared:
        return []
    found, stack = [], nodes[::-1]
    while stack:
        node = stack.pop()
        if node.style != "code" and not shared.isdisjoint(pairwise(node.words)):
            # A callee moves only with its arguments, and a string's text only with its quotes.
            is_callee = node.tree.text.startswith(b"(", node.end)
            if node.is_named and not is_callee and shared.issuperset(pairwise(node.words)):
                found.append(node)
            stack += [child for child in node.children[::-1] if not (child.style and node.is_text)]
    return found


def pair_wrapped_names(mapping: Mapping) -> None:
    """Pair a lone name or literal with itself, where it was wrapped: `n` and `max(n, 0)`."""
    twins = chain.from_iterable(map(_wrapped_names, _touching(mapping.regions)))
    accept_best(mapping, twins)


def _touching(regions: list[Region]) -> Iterable[list[Hole]]:
    """The holes, in groups within which a node can go from one to another and pass no token."""
    holes: dict[Region, list[Hole]] = {}
    for region in regions:
        holes.setdefault(region.outer or region, []).extend(region.holes)
    return holes.values()


def _wrapped_names(holes: list[Hole]) -> Iterator[tuple[Node, Node]]:
    sides = [[node for hole in holes for node in hole[side].nodes] for side in (BEFORE, AFTER)]
    for side, nodes in enumerate(sides):
        # Of several nodes, only the first and the last are tried, and only if there are several
        # holes: a dedent can carry one of those two into the next hole.
        if len(nodes) > 1 and len(holes) == 1:
            continue
        for node in (nodes[0], nodes[-1]) if len(nodes) > 1 else nodes:
            is_name = (node.is_named or node.style in FLOWING_STYLES) and len(node.words) < 2
            if not is_name:
                continue
            for name in _with_sole_descendants(node):
                if twin := _shallowest_twin(name, sides[1 - side]):
                    yield (name, twin) if side == BEFORE else (twin, name)


def _with_sole_descendants(node: Node) -> Iterator[Node]:
    yield node
    while len(node.children) == 1:
        yield (node := node.children[0])


def _shallowest_twin(node: Node, others: list[Node]) -> Node | None:
    while others := [other for other in others if node.key in other.key]:
        if twin := next((other for other in others if is_same(other, node)), None):
            return twin
        others = [child for other in others for child in other.children]
    return None
