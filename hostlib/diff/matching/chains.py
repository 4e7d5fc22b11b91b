"""Call chains whose links changed place.

    client().url(u).retries(3)    ->    client().retries(3).url(u)

No grammar has a node for `.url(u)`, and most nest each link inside the next, so pairing by the
tree's shape would replace every name from the first link that differs.
"""

from typing import Final

from hostlib.diff.matching.holes import Hole
from hostlib.diff.sequence import TIE_BREAK, heaviest_chain, pair_by_key
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node, is_same

# A link is at most a dot, type arguments, a name and arguments. A longer run of nodes with no dot
# is no part of a chain.
_MAX_LINK_NODES: Final = 4

#: The nodes of one link, such as the dot, the name and the arguments.
_ChainLink = list[Node]


class LinkPart(NamedTuple):
    before: Node
    after: Node
    is_move: bool


class Chains:
    """Collects the reordered chains that one descent meets."""

    def __init__(self) -> None:
        #: The nodes of the chains' links. They are paired once their holes are in the mapping.
        self.parts: list[LinkPart] = []
        # Each link holds a shorter chain, which need not be looked at again.
        self._seen: set[Node | None] = set()

    def take_if_reordered(self, hole: Hole) -> bool:
        """If the hole lies in a chain whose links changed order, add to `parts` and return True."""
        before, after = hole.before.parent, hole.after.parent
        if len(hole.before.nodes) < 2 or len(hole.after.nodes) < 2 or before in self._seen:
            return False
        if len(olds := _links(before)) <= 2:
            return False
        self._seen.update(node.parent for link in olds[1:] for node in link)
        news = _links(after)
        pairs = _equal_or_namesake(olds, news)
        staying = set(heaviest_chain([(i, j, 1 + _size(olds[i]) * TIE_BREAK) for i, j in pairs]))
        if len(staying) == len(pairs):
            return False
        self.parts += [
            LinkPart(old, new, (i, j) not in staying)
            for i, j in pairs
            for old, new in zip(olds[i], news[j], strict=False)
            if is_same(old, new) or (old.kind == new.kind and not (old.style or new.style))
        ]
        return True


def _links(chain: Node) -> list[_ChainLink]:
    """Split a chain into its receiver and then each link. Empty if the node is no chain."""
    if not chain.children[0].is_named:
        return []  # It may be a list whose items start with a dot, such as `{.a = 1, .b = 2}`.
    starts_link = chain.tree.profile.conventions.chain_link.match
    text = chain.tree.text
    links: list[_ChainLink] = []
    link: _ChainLink = []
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


def _equal_or_namesake(olds: list[_ChainLink], news: list[_ChainLink]) -> list[tuple[int, int]]:
    pairs = pair_by_key(*([_key(link) for link in side] for side in (olds, news)))
    taken = {i for i, _ in pairs}, {j for _, j in pairs}
    old_names, new_names = (
        [object() if index in used else _name(link) for index, link in enumerate(side)]
        for side, used in zip((olds, news), taken, strict=True)
    )
    return sorted(pairs + pair_by_key(old_names, new_names))


def _key(link: _ChainLink) -> bytes:
    return b"".join(node.key for node in link)


def _name(link: _ChainLink) -> object:
    return next((node.words[0] for node in link if node.words), object())


def _size(link: _ChainLink) -> int:
    return link[-1].end - link[0].start
