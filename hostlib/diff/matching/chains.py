"""Call chains whose links changed place.

    client().url(u).retries(3)    ->    client().retries(3).url(u)

No grammar has a node for `.url(u)`, and most nest each link inside the next, so pairing by the
tree's shape would replace every name from the first link that differs.
"""

from typing import Final, NamedTuple

from hostlib.diff.matching.holes import Hole
from hostlib.diff.sequence import TIE_BREAK, heaviest_chain, pair_by_key
from hostlib.syntax.node import Node, is_same

# A dot, type arguments, a name and arguments. A longer stretch with no dot is no part of a chain.
_MAX_LINK_NODES: Final = 4

#: The nodes of one link, such as the dot, the name and the arguments.
_Link = list[Node]


class LinkPart(NamedTuple):
    before: Node
    after: Node
    is_move: bool


def reordered_links(hole: Hole, seen: set[Node]) -> list[LinkPart]:
    """The pairs that make up a chain, if the hole is in one whose links are in another order.

    `seen` collects the shorter chains inside, which need not be looked at again.
    """
    if len(hole.before.nodes) < 2 or len(hole.after.nodes) < 2 or hole.before.parent in seen:
        return []
    if len(olds := _links(hole.before.parent)) <= 2:
        return []
    seen.update(node.parent for link in olds[1:] for node in link if node.parent)
    news = _links(hole.after.parent)
    pairs = _equal_or_namesake(olds, news)
    staying = set(heaviest_chain([(i, j, 1 + _size(olds[i]) * TIE_BREAK) for i, j in pairs]))
    if len(staying) == len(pairs):
        return []
    return [
        LinkPart(before, after, (i, j) not in staying)
        for i, j in pairs
        for before, after in zip(olds[i], news[j], strict=False)
        if is_same(before, after)
        or (before.kind == after.kind and not (before.style or after.style))
    ]


def _links(chain: Node) -> list[_Link]:
    """What the chain starts from, then each link."""
    starts_link = chain.tree.profile.conventions.chain_link.match
    text = chain.tree.text
    links: list[_Link] = []
    link: _Link = []
    # From the right: `a.b(x)` holds `a.b` and `(x)`, and `a.b` holds `a`, the dot and `b`.
    node = chain
    while children := node.children:
        for child in children[:0:-1]:
            if len(link) >= _MAX_LINK_NODES or (child.is_comment and not link):
                return []
            link.append(child)
            if starts_link(text, child.start):
                links.append(link[::-1])
                link = []
        node = children[0]
    return [[node, *link[::-1]], *links[::-1]]


def _equal_or_namesake(olds: list[_Link], news: list[_Link]) -> list[tuple[int, int]]:
    pairs = pair_by_key(*([_key(link) for link in side] for side in (olds, news)))
    taken = {i for i, _ in pairs}, {j for _, j in pairs}
    old_names, new_names = (
        [object() if index in used else _name(link) for index, link in enumerate(side)]
        for side, used in zip((olds, news), taken, strict=True)
    )
    return sorted(pairs + pair_by_key(old_names, new_names))


def _key(link: _Link) -> bytes:
    return b"".join(node.key for node in link)


def _name(link: _Link) -> object:
    return next((node.words[0] for node in link if node.words), object())


def _size(link: _Link) -> int:
    return link[-1].end - link[0].start
