"""Walking down two paired nodes, only where they differ, to find what is left over."""

from typing import NamedTuple

from hostlib.diff.options import Budget
from hostlib.diff.shortcut import differing_slices, innermost_pair
from hostlib.diff.siblings import pair_siblings
from hostlib.syntax.node import Node, is_same
from hostlib.syntax.spacing import BLANK_RUN


class Stretch(NamedTuple):
    """One side of a gap: neighbouring children that found no partner, maybe none at all."""

    parent: Node
    nodes: list[Node]
    #: From the end of the kept child before, to the start of the kept child after.
    start: int
    end: int


class Gap(NamedTuple):
    """What stands on each side between the same two kept children."""

    before: Stretch
    after: Stretch


def descend(before: Node, after: Node, budget: Budget) -> list[Gap]:
    """The gaps inside two paired nodes, in the order of the text. All else in them is equal."""
    gaps = []
    stack: list[Gap | tuple[Node, Node]] = [(before, after)]
    while stack:
        step = stack.pop()
        if isinstance(step, Gap):
            gaps.append(step)
        else:
            for pair in reversed(differing_slices(*innermost_pair(*step))):
                stack += reversed(_align_children(*pair, budget))
    return gaps


def is_blank(text: bytes, start: int, end: int) -> bool:
    """True if only layout lies in a range."""
    return start >= end or BLANK_RUN.fullmatch(text, start, end) is not None


def _align_children(before: Node, after: Node, budget: Budget) -> list[Gap | tuple[Node, Node]]:
    """The gaps among two nodes' children, and the paired children that may differ inside."""
    olds, news = before.children, after.children
    budget.spend(len(olds) + len(news))
    old_range, new_range = _trim(olds, news, range(len(olds)), range(len(news)))
    if (
        len(old_range) + len(new_range) > 2
        and old_range.stop < len(olds)
        and olds[old_range.stop].kind == ","
    ):
        # Given back, so that a new or gone item takes the comma after it and not the one before.
        old_range, new_range = (range(side.start, side.stop + 1) for side in (old_range, new_range))
    old_middle, new_middle = (
        olds[old_range.start : old_range.stop],
        news[new_range.start : new_range.stop],
    )
    steps: list[Gap | tuple[Node, Node]] = []
    old_at, new_at = old_range.start, new_range.start
    for i, j in pair_siblings(old_middle, new_middle, budget):
        i, j = i + old_range.start, j + new_range.start
        old, new = olds[i], news[j]
        if old_at < i or new_at < j:
            steps += _gap(before, after, range(old_at, i), range(new_at, j))
        if old.style or new.style:  # A token has no inside: an edited one is a gap by itself.
            steps += _gap(before, after, range(i, i + 1), range(j, j + 1))
        elif not is_same(old, new):
            steps.append((old, new))
        old_at, new_at = i + 1, j + 1
    if old_at < old_range.stop or new_at < new_range.stop:
        steps += _gap(before, after, range(old_at, old_range.stop), range(new_at, new_range.stop))
    return steps


def _gap(before: Node, after: Node, old_range: range, new_range: range) -> list[Gap]:
    if old_range and new_range:
        old_range, new_range = _trim(before.children, after.children, old_range, new_range)
    if not old_range and not new_range:
        return []
    return [Gap(_stretch(before, old_range), _stretch(after, new_range))]


def _stretch(parent: Node, indexes: range) -> Stretch:
    children = parent.children
    start = children[indexes.start - 1].end if indexes.start else parent.start
    end = children[indexes.stop].start if indexes.stop < len(children) else parent.end
    return Stretch(parent, children[indexes.start : indexes.stop], start, end)


def _trim(
    olds: list[Node], news: list[Node], old_range: range, new_range: range
) -> tuple[range, range]:
    """Narrow two ranges of children past those that are the same at each end."""
    i, j, old_end, new_end = old_range.start, new_range.start, old_range.stop, new_range.stop
    while i < old_end and j < new_end and is_same(olds[i], news[j]):
        i, j = i + 1, j + 1
    # A comment or an attribute stays with what follows it, so the end has first claim on it.
    while i > old_range.start and olds[i - 1].is_attached:
        i, j = i - 1, j - 1
    while i < old_end and j < new_end and is_same(olds[old_end - 1], news[new_end - 1]):
        old_end, new_end = old_end - 1, new_end - 1
    while i < old_end and j < new_end and is_same(olds[i], news[j]):
        i, j = i + 1, j + 1
    return range(i, old_end), range(j, new_end)
