"""Joining the nodes that moved together into one edit."""

from collections.abc import Iterator
from itertools import islice
from typing import Final

from hostlib.diff.edit import Edit, kind_of
from hostlib.diff.matching.mapping import Mapping, NodePair
from hostlib.syntax.node import Node
from hostlib.syntax.spacing import is_blank

# A block may have gained or lost this many statements on its way, and still be one move.
_MAX_SKIPPED: Final = 2


def move_edits(mapping: Mapping, runs: list[list[NodePair]]) -> Iterator[Edit]:
    """Join runs of moved pairs that travelled together, and yield one move for each group.

    A group is a block of statements, a link of a chain, or a definition with its comments and its
    comma.
    """
    blocks: list[list[NodePair]] = []
    # Moves inside a moved statement come between it and the next one, so `last` is not enough.
    last_under: dict[Node | None, list[NodePair]] = {}
    last: list[NodePair] = []
    for run in sorted(runs, key=lambda run: (run[0].after.start, -run[-1].after.end)):
        block = last_under.get(run[0].after.parent, last)
        if block and _travels_with(mapping, block[-1], run[0]):
            block += run
        else:
            blocks.append(block := list(run))
        last_under[run[-1].after.parent] = last = block
    for block in blocks:
        before = [pair.before for pair in block]
        main = [node for node in before if node.is_named and not node.is_attached] or before[:1]
        yield Edit.move(kind_of(main), before, [pair.after for pair in block])


def _travels_with(mapping: Mapping, last: NodePair, pair: NodePair) -> bool:
    first, second = last.before, pair.before
    sides = (first, second), (last.after, pair.after)
    if any(one.end > other.start for one, other in sides):
        return False
    touch = all(is_blank(one.tree.text, one.end, other.start) for one, other in sides)
    if not (first.is_statement or first.is_separator or second.is_statement):
        return touch  # The parts of an expression.
    if any(one.parent is not other.parent for one, other in sides):
        return False
    is_trailer = not second.is_named or (second.is_comment and not second.is_statement)
    if is_trailer or (first.is_attached and first.is_statement):
        return touch
    if first.is_definition or second.is_definition:
        return False
    return touch or all(_only_unpaired_between(mapping, one, other) for one, other in sides)


def _only_unpaired_between(mapping: Mapping, first: Node, second: Node) -> bool:
    """True if only a few new or deleted statements lie between two siblings.

    A single token does not count as one: its words may be kept in a token outside the block.
    """
    for node in islice(first.siblings(1), _MAX_SKIPPED + 1):
        if node is second:
            return True
        if not mapping.is_free(node) or len(node.children) < 2:
            return False
    return False
