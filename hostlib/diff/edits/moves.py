"""Joining the nodes that moved together into one edit."""

from collections.abc import Iterator

from hostlib.diff.edits.edit import Edit, kind_of
from hostlib.diff.matching.mapping import Mapping, Pair
from hostlib.syntax.node import Node
from hostlib.syntax.spacing import is_blank


def move_edits(mapping: Mapping, runs: list[list[Pair]]) -> Iterator[Edit]:
    """One edit for a block of statements, for a link of a chain, or for a definition with the
    comments and the comma that went with it. Each run is pairs that are known to go together."""
    blocks: list[list[Pair]] = []
    #: The block whose last node ends at each offset of the after text.
    by_last: dict[Node | None, list[Pair]] = {}
    last: list[Pair] = []
    for run in sorted(runs, key=lambda run: (run[0].after.start, -run[-1].after.end)):
        block = by_last.get(run[0].after.parent, last)
        if block and _travels_with(mapping, block[-1], run[0]):
            block += run
        else:
            blocks.append(block := list(run))
        by_last[run[-1].after.parent] = last = block
    for block in blocks:
        before = [pair.before for pair in block]
        main = [node for node in before if node.is_named and not node.is_attached]
        kind = kind_of(main if len(main) == 1 else before if main else before[:1])
        yield Edit.move(kind, before, [pair.after for pair in block])


def _travels_with(mapping: Mapping, last: Pair, pair: Pair) -> bool:
    sides = (last.before, pair.before), (last.after, pair.after)
    if any(one.end > other.start for one, other in sides):
        return False
    if not all(is_blank(one.tree.text, one.end, other.start) for one, other in sides):
        return False
    node = pair.before
    if not (last.before.is_statement or node.is_statement or last.before.is_separator):
        return True
    if any(one.parent is not other.parent for one, other in sides):
        return False
    if not node.is_named or (node.is_comment and not node.is_statement):
        return True
    if last.before.is_attached and last.before.is_statement:
        return True
    return not (node.is_definition or last.before.is_definition)
