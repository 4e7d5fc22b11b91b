"""Turning nodes that are new or gone into edits, each a thing that a reader takes in at once."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Final

from hostlib.diff.edit import Edit, OffsetPair, kind_of, range_of
from hostlib.diff.edits.narrowing import token_edits
from hostlib.diff.matching.candidates import EDITED_LIKENESS
from hostlib.diff.matching.similarity import likeness
from hostlib.diff.options import MatchBudget
from hostlib.diff.sequence import gaps_between, heaviest_chain, matching_pairs
from hostlib.syntax.node import Node
from hostlib.syntax.spacing import is_blank

# A line of a comment is compared with the new lines this far above and below its place.
_NEARBY_LINES: Final = 6

Unit = list[Node]


def mark(
    before: list[Node], after: list[Node], place: OffsetPair, budget: MatchBudget
) -> Iterator[Edit]:
    """The edits for unpaired nodes that stand between the same two kept ones."""
    is_one_for_one = len(before) == len(after) == 1 and _may_replace(before, after)
    if is_one_for_one or len(before) + len(after) <= 1:
        yield from _edits(before, after, place)
        return
    olds, news = _units(before), _units(after)
    pairs = matching_pairs([_role(unit) for unit in olds], [_role(unit) for unit in news])
    for index, (gone, new) in enumerate(gaps_between(pairs, len(olds), len(news))):
        steps: list[tuple[Unit, Unit]] = [(olds[i], []) for i in gone]
        steps += [([], news[j]) for j in new]
        if len(gone) == len(new) == 1 and _may_replace(olds[gone[0]], news[new[0]]):
            steps = [(olds[gone[0]], news[new[0]])]
        if index < len(pairs):
            steps.append((olds[pairs[index][0]], news[pairs[index][1]]))
        budget.spend(len(steps))
        for old_unit, new_unit in steps:
            yield from _edits(old_unit, new_unit, place)
            place = _past(old_unit, new_unit, place)


def _may_replace(old: Unit, new: Unit) -> bool:
    """True if two units in one place read as a replace, and not as a delete and an insert.

    A comment replaces only a comment. A part of a statement and a whole one must share a word: a
    deleted `if allowed:` did not become the new `log(user)` that stands where it stood.
    """
    if old[0].is_comment != new[0].is_comment:
        return False
    if old[0].is_comment or _role(old) == _role(new) or not (_is_partial(old) or _is_partial(new)):
        return True
    words = {word for node in old for word in node.words}
    return any(not words.isdisjoint(node.words) for node in new)


def _is_partial(unit: Unit) -> bool:
    """True for a unit that is no whole statement, value or word: an `if`'s head, or a bracket."""
    nodes = [node for node in unit if not node.is_separator]
    return len(nodes) != 1 or not (nodes[0].is_named or nodes[0].words)


def _past(old: Unit, new: Unit, place: OffsetPair) -> OffsetPair:
    return OffsetPair(old[-1].end if old else place.before, new[-1].end if new else place.after)


def _edits(old: Unit, new: Unit, place: OffsetPair) -> list[Edit]:
    if old and new and old[0].is_comment and new[0].is_comment and len(old) + len(new) > 2:
        return _comment_edits(old, new, place)
    if len(old) == len(new) == 1:
        before, after = old[0], new[0]
        # What changed in a paragraph or a YAML scalar is the token inside its wrappers.
        while before.kind == after.kind and len(before.children) == len(after.children) == 1:
            before, after = before.children[0], after.children[0]
        if before.style and after.style:
            return token_edits(before, after)
    return _whole_edit(old, new, place)


def _whole_edit(old: Unit, new: Unit, place: OffsetPair) -> list[Edit]:
    if not old and not new:
        return []
    ranges = [range_of(unit) if unit else None for unit in (old, new)]
    return [Edit.between(kind_of(old or new), ranges[0], ranges[1], place, *old, *new)]


def _comment_edits(old: Unit, new: Unit, place: OffsetPair) -> list[Edit]:
    """Pair two runs of line comments line by line or, if they were rewrapped, as one long text."""
    if _breaks_inside(old, new) or _breaks_inside(new, old):
        before, after = (
            Node(
                run[0].tree, run[0].parent, None, run[0].kind, run[0].start, run[-1].end, "comment"
            )
            for run in (old, new)
        )
        return token_edits(before, after)
    links = [
        (i, j, share)
        for i, line in enumerate(old)
        for j in range(max(i - _NEARBY_LINES, 0), min(i + _NEARBY_LINES + 1, len(new)))
        if (share := likeness(line, new[j])) >= EDITED_LIKENESS
    ]
    edits = []
    for gone, added in gaps_between(heaviest_chain(links), len(old), len(new)):
        edits += _whole_edit(old[gone.start : gone.stop], new[added.start : added.stop], place)
        if gone.stop < len(old):
            before, after = old[gone.stop], new[added.stop]
            if before.key != after.key:
                edits += token_edits(before, after)
            place = OffsetPair(before.end, after.end)
    return edits


def _breaks_inside(lines: Unit, others: Unit) -> bool:
    """True if a line break of one comment falls inside a line of the other."""
    phrases = {phrase for line in others for phrase in pairwise(line.words)}
    return any(
        (line.words[-1], following.words[0]) in phrases
        for line, following in pairwise(lines)
        if line.words and following.words
    )


def _role(unit: Unit) -> str:
    """The kind of a unit's statement, comment or definition, or "" for a run of other tokens."""
    return next((node.kind for node in unit if _stands_alone(node)), "")


def _units(nodes: list[Node]) -> list[Unit]:
    """Group nodes into units, each of which becomes one edit.

    Neighbouring tokens merge, and so do the lines of a comment. A statement takes only its
    separator.
    """
    units: list[Unit] = []
    content: Node | None = None

    def stands_alone(node: Node) -> bool:
        # The items of a list that is itself new or gone are no changes of their own.
        parent, is_item = node.parent, node.tree.text.startswith(b",", node.end)
        if parent and is_item and (parent.start >= nodes[0].start or parent.end <= nodes[-1].end):
            return False
        return _stands_alone(node)

    for node in nodes:
        is_filler = node.is_separator or (bool(node.style) and node.key.isspace())
        if not units or not is_blank(node.tree.text, units[-1][-1].end, node.start):
            joins = False
        elif node.is_comment or units[-1][-1].is_comment:
            joins = _continues_comment(units[-1][-1], node)
        else:
            joins = (
                is_filler or content is None or not (stands_alone(node) or stands_alone(content))
            )
        if not joins:
            units.append([])
            content = None
        units[-1].append(node)
        content = content if is_filler else node
    return units


def _continues_comment(last: Node, node: Node) -> bool:
    lines = last, node
    return node.tree.text.count(b"\n", last.end - 1, node.start) == 1 and all(
        line.is_comment and line.is_statement and not line.spans_lines for line in lines
    )


def _stands_alone(node: Node) -> bool:
    return node.is_comment or node.is_statement or node.is_definition
