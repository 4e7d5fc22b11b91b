"""Narrowing a hole past the children that are the same at each of its ends."""

from hostlib.diff.matching.holes import Hole
from hostlib.syntax.node import Node, is_same


def trimmed(hole: Hole) -> Hole:
    return hole.cut(*_equal_ends(hole.before.nodes, hole.after.nodes))


def equal_ends_around_items(olds: list[Node], news: list[Node]) -> tuple[int, int]:
    """`_equal_ends`, but an item of a list that is new or gone keeps its own separator."""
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
    return head, tail - bool(is_many and tail and olds[-tail].kind == ",")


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
