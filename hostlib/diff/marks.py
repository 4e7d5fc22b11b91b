"""Turning nodes that are new or gone into edits, each a thing that a reader takes in at once."""

from collections.abc import Iterator
from typing import Final

from hostlib.diff.descent import is_blank
from hostlib.diff.edit import Edit, kind_of, range_of
from hostlib.diff.sequence import gaps_between, matching_pairs
from hostlib.diff.words import token_edits
from hostlib.syntax.names import is_definition
from hostlib.syntax.node import Node

_SEPARATORS: Final = (b",", b";")

Unit = list[Node]


def mark(before: list[Node], after: list[Node], position: int) -> Iterator[Edit]:
    """The edits for unmatched nodes that stand between the same two kept ones."""
    olds, news = _units(before), _units(after)
    pairs = matching_pairs([_role(unit) for unit in olds], [_role(unit) for unit in news])
    for index, (gone, new) in enumerate(gaps_between(pairs, len(olds), len(news))):
        steps: list[tuple[Unit, Unit]] = [(olds[i], []) for i in gone]
        steps += [([], news[j]) for j in new]
        if len(gone) == len(new) == 1 and olds[gone[0]][0].is_comment == news[new[0]][0].is_comment:
            steps = [(olds[gone[0]], news[new[0]])]
        if index < len(pairs):
            steps.append((olds[pairs[index][0]], news[pairs[index][1]]))
        for old_unit, new_unit in steps:
            yield from _edits(old_unit, new_unit, position)
            position = new_unit[-1].end if new_unit else position


def _edits(old: Unit, new: Unit, position: int) -> list[Edit]:
    if len(old) == len(new) == 1:
        before, after = old[0], new[0]
        # What changed in a paragraph or a YAML scalar is the token inside its wrappers.
        while before.kind == after.kind and len(before.children) == len(after.children) == 1:
            before, after = before.children[0], after.children[0]
        if before.style and after.style:
            return token_edits(before, after)
    ranges = [range_of(unit) if unit else None for unit in (old, new)]
    return [Edit.between(kind_of(old or new), ranges[0], ranges[1], position, *old, *new)]


def _role(unit: Unit) -> str:
    """Only units of one role replace each other; a stretch of tokens has none."""
    return next((node.kind for node in unit if _stands_alone(node)), "")


def _units(nodes: list[Node]) -> list[Unit]:
    """Neighbouring tokens merge; a statement stays by itself, but for its separator."""
    units: list[Unit] = []
    has_statement = has_content = False
    for node in nodes:
        is_filler = bool(node.style) and (node.key in _SEPARATORS or node.key.isspace())
        alone = not is_filler and _stands_alone(node)
        adjacent = units and is_blank(node.tree.text, units[-1][-1].end, node.start)
        if not adjacent or not (is_filler or not has_content or not (alone or has_statement)):
            units.append([])
            has_statement = has_content = False
        units[-1].append(node)
        has_statement, has_content = has_statement or alone, has_content or not is_filler
    return units


def _stands_alone(node: Node) -> bool:
    return node.is_comment or node.is_statement or is_definition(node)
