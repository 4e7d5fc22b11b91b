"""Skipping what two paired nodes plainly share, without making a node for any of it.

This changes no verdict that matters, only the cost: most of a tree is on the way to an edit.
"""

from collections.abc import Hashable
from itertools import islice
from typing import Final

import tree_sitter
from rapidfuzz.distance import Postfix, Prefix

from hostlib.diff.sequence import matching_blocks
from hostlib.syntax.node import Node, have_one_margin
from hostlib.syntax.spacing import BLANK

# A node is skipped into only while this much of it is unchanged; less calls for a comparison.
_UNCHANGED_SHARE: Final = 0.7
_MIN_BYTES: Final = 80
_MANY_CHILDREN: Final = 12
# The unchanged children left at each end of a slice, so that its gaps have true neighbours.
_CONTEXT: Final = 1


def innermost_pair(before: Node, after: Node) -> tuple[Node, Node]:
    """The deepest two nodes that hold all that differs, in the same text and shape."""
    old, new = before.raw, after.raw
    if old is None or new is None or before.end - before.start < _MIN_BYTES:
        return before, after
    old_text, new_text = before.text, after.text
    shorter, longer = min(len(old_text), len(new_text)), max(len(old_text), len(new_text))
    head = int(Prefix.similarity(old_text, new_text))
    tail = min(int(Postfix.similarity(old_text, new_text)), shorter - head)
    differing = longer - head - tail
    if differing > (1 - _UNCHANGED_SHARE) * shorter or not before.tree.is_plain(old):
        return before, after
    if not (old_text[head : -tail or None].strip() or new_text[head : -tail or None].strip()):
        return before, after  # Whitespace is judged by its context, which must not be skipped.
    if before.tree.profile.columns_matter and not have_one_margin(before, after):
        return before, after
    first, last = before.start + head, before.end - tail
    start_shift, end_shift = after.start - before.start, after.end - before.end
    growth = new.descendant_count - old.descendant_count
    found = None
    while True:
        old, new = old.first_child_for_byte(first), new.first_child_for_byte(first + start_shift)
        if old is None or new is None:
            break
        start, end = old.byte_range
        if not (
            start < first
            and last < end
            and differing <= (1 - _UNCHANGED_SHARE) * (end - start)
            and new.byte_range == (start + start_shift, end + end_shift)
            and old.kind_id == new.kind_id
            and new.descendant_count - old.descendant_count == growth
            and before.tree.is_plain(old)
            and after.tree.is_plain(new)
        ):
            break
        found = old, new
    if found is None:
        return before, after
    return before.descendant(found[0]), after.descendant(found[1])


def differing_slices(before: Node, after: Node) -> list[tuple[Node, Node]]:
    """Two long lists of children, cut into the slices that lie between long unchanged runs."""
    old, new = before.raw, after.raw
    if old is None or new is None or min(old.child_count, new.child_count) < _MANY_CHILDREN:
        return [(before, after)]
    if (
        not (before.tree.is_plain(old) and after.tree.is_plain(new))
        or old.child(0).kind_id == old.kind_id
    ):
        return [(before, after)]
    if before.tree.profile.columns_matter and not have_one_margin(before, after):
        return [(before, after)]
    olds, news = old.children, new.children
    slices, old_at, new_at, shift = [], 0, 0, 0
    for i, j, size in matching_blocks(_labels(before, olds), _labels(after, news)):
        # What crosses a run could be kept in its stead, so the run must outnumber that.
        crossing, shift = abs(j - i - shift), j - i
        at_edge = i == j == 0 or (i + size, j + size) == (len(olds), len(news))
        if size > 2 * _CONTEXT and (at_edge or _outnumbers(olds[i : i + size], crossing)):
            if i or j:
                slices.append((range(old_at, i + _CONTEXT), range(new_at, j + _CONTEXT)))
            old_at, new_at = i + size - _CONTEXT, j + size - _CONTEXT
    if old_at == 0:
        return [(before, after)]
    slices.append((range(old_at, len(olds)), range(new_at, len(news))))
    return [(before.slice(old_range), after.slice(new_range)) for old_range, new_range in slices]


def _labels(parent: Node, children: list[tree_sitter.Node]) -> list[Hashable]:
    """All that `is_same` would compare of each child, and what counts of the text before it."""
    text, profile = parent.tree.text, parent.tree.profile
    blank = b"" if profile.blanks_may_count or parent.kind in profile.spaced else BLANK
    ends = [parent.start, *(child.end_byte for child in children)]
    labels: list[Hashable] = [
        (text[start:end].lstrip(blank), child.kind_id, child.descendant_count)
        for child, start, end in zip(children, ends, ends[1:], strict=False)
    ]
    if profile.columns_matter:
        return [
            (label, child.start_point[1]) for label, child in zip(labels, children, strict=True)
        ]
    return labels


def _outnumbers(run: list[tree_sitter.Node], count: int) -> bool:
    anchors = (child for child in run if child.is_named and not child.is_extra)
    return next(islice(anchors, max(count, _CONTEXT), None), None) is not None
