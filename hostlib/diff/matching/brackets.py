"""Keeping a closing bracket with its opening one, so that none slides into a neighbour's.

f(a)    ->    f(g(a))        The kept `)` is the last, as the kept `(` is the first.
"""

from typing import Final

from hostlib.diff.sequence import Indexes, gaps_between
from hostlib.syntax.node import Node

_OPENERS: Final = (b"(", b"[", b"{")
_CLOSERS: Final = (b")", b"]", b"}")
_QUOTES: Final = (b'"', b"'", b"`")


class Brackets:
    """Tracks the kept brackets across a region's steps: one may open in a step and close later."""

    def __init__(self) -> None:
        #: For each opening bracket that is kept, its parent on each side.
        self._open: dict[Node | None, Node | None] = {}

    def closed(self, pairs: list[Indexes], old: list[Node], new: list[Node]) -> list[Indexes]:
        """Re-pair the closing brackets, so that one is kept only if its opening bracket is."""
        pairs = [(i, j) for i, j in pairs if not (_closes(old[i]) and _closes(new[j]))]
        self._open.update((old[i].parent, new[j].parent) for i, j in pairs if _opens(old[i]))
        for olds, news in list(gaps_between(pairs, len(old), len(new))):
            closers = {(new[j].parent, new[j].key): j for j in news if _closes(new[j])}
            last = -1
            for i in olds:
                j = closers.get((self._open.get(old[i].parent), old[i].key), -1)
                if j > last and _closes(old[i]):
                    pairs.append((i, j))
                    last = j
        return sorted(pairs)


def _opens(token: Node) -> bool:
    return token.style == "code" and (token.key.endswith(_OPENERS) or _is_quote(token, 0))


def _closes(token: Node) -> bool:
    """True for a closing bracket whose opening one is among its siblings."""
    parent = token.parent
    if token.style != "code" or parent is None or parent.raw is None or parent.raw.has_error:
        return False
    if token.key in _CLOSERS:
        return token.raw is not None and any(map(_opens, parent.children))
    return _is_quote(token, -1) and _is_quote(parent.children[0], 0)


def _is_quote(token: Node, place: int) -> bool:
    siblings = token.parent.children if token.parent else []
    return len(siblings) > 1 and siblings[place] is token and token.key.endswith(_QUOTES)
