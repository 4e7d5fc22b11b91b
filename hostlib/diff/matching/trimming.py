"""Narrowing a hole past the children that are the same at each of its ends."""

from hostlib.diff.matching.holes import Hole
from hostlib.syntax.node import Node, is_same


def trimmed(hole: Hole) -> Hole:
    if not (hole.before.nodes and hole.after.nodes):
        return hole
    return _cut(hole, *_equal_ends(hole.before.nodes, hole.after.nodes))


def trimmed_whole_items(hole: Hole) -> Hole:
    """`trimmed`, but an item of a list keeps its own separator in the hole."""
    olds, news = hole.before.nodes, hole.after.nodes
    head, tail = _equal_ends(olds, news)
    if len(olds) + len(news) - 2 * (head + tail) > 2 or len(olds) != len(news):
        # `| "put"` goes with the bar that starts its line, and not with the next line's.
        if head and _is_leading_separator(olds[head - 1]) and len(olds) != len(news):
            shorter = min(len(olds), len(news))
            last = max(olds, news, key=len)[-tail - 1]
            if head + tail == shorter and is_same(last, olds[head - 1]):
                head, tail = head - 1, tail + 1
        elif tail and olds[-tail].kind == "," and len(olds) + len(news) - 2 * (head + tail) > 2:
            tail -= 1
    return _cut(hole, head, tail)


def _is_leading_separator(node: Node) -> bool:
    return not node.is_named and node.starts_line


def _cut(hole: Hole, head: int, tail: int) -> Hole:
    if not (head or tail):
        return hole
    return Hole(*(side.part(range(head, len(side.nodes) - tail)) for side in hole))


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
