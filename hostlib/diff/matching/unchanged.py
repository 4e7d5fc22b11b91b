"""Skipping the code that two paired nodes plainly share, without making a `Node` for it."""

from collections.abc import Hashable, Iterator
from itertools import islice
from typing import Final

import tree_sitter

from hostlib.diff.matching.holes import Hole, HoleSide, all_children
from hostlib.diff.sequence import common_ends, matching_blocks
from hostlib.syntax.node import Node, have_same_margin
from hostlib.syntax.spacing import BLANK
from hostlib.syntax.tree_sitter_0_25 import child_from

# Two nodes pair at once if they differ in a single place, which is at most this share of them.
_CHANGED_SHARE: Final = 0.3
# The fast paths skip a shorter node: it may be a statement with a better partner elsewhere.
_LONG_BYTES: Final = 200
# Fewer children are all made into nodes, which costs less than aligning them.
_MANY_CHILDREN: Final = 12


def differ_in_one_small_place(before: Node, after: Node) -> bool:
    if before.end - before.start < _LONG_BYTES:
        return False
    head, tail, changed = _difference(before, after)
    return bool(head and tail) and _is_small(changed, before.end - before.start)


def path_to_change(before: Node, after: Node) -> Iterator[tuple[Node, Node]]:
    """The pairs below two nodes, for as long as just one child differs, in one small place.

    This is a fast path: the descent would make the same pairs, and a node for each sibling.
    """
    if before.end - before.start < _LONG_BYTES:
        return
    head, tail, changed = _difference(before, after)
    first, last = before.start + head, before.end - tail
    start_shift, end_shift = after.start - before.start, after.end - before.end
    while _is_small(changed, before.end - before.start) and (raws := _plain_raws(before, after)):
        old = child_from(raws[0], first)
        new = child_from(raws[1], first + start_shift)
        if old is None or new is None:
            return
        start, end = old.byte_range
        if not (
            start < first <= last < end
            and end - start >= _LONG_BYTES
            and _is_small(changed, end - start)
            and new.byte_range == (start + start_shift, end + end_shift)
            and old.kind_id == new.kind_id
            and raws[0].child_count == raws[1].child_count
            and new.descendant_count - old.descendant_count
            == raws[1].descendant_count - raws[0].descendant_count
            and before.tree.is_plain(old)
            and after.tree.is_plain(new)
        ):
            return
        [before] = before.tree.expand_part(before, [old], *old.byte_range)
        [after] = after.tree.expand_part(after, [new], *new.byte_range)
        yield before, after


def changed_parts(before: Node, after: Node) -> list[Hole]:
    """The children of two nodes, without the long runs of them that are unchanged."""
    raws = _plain_raws(before, after)
    if not raws or min(raw.child_count for raw in raws) < _MANY_CHILDREN:
        return [all_children(before, after)]
    olds, news = raws[0].children, raws[1].children
    parts, old_at, new_at, shift = [], 0, 0, 0
    for i, j, size in matching_blocks(_labels(before, olds), _labels(after, news)):
        # Equal children are passed over only if they outnumber those that crossed them. If five
        # children moved past three, it is the three that should be called moved.
        crossing, shift = abs(j - i - shift), j - i
        at_edge = i == j == 0 or (i + size, j + size) == (len(olds), len(news))
        # A part keeps one child of the run on each side, so that its holes have true neighbours.
        if size > 2 and (at_edge or _outnumbers(olds[i : i + size], crossing)):
            if i or j:
                parts.append((range(old_at, i + 1), range(new_at, j + 1)))
            old_at, new_at = i + size - 1, j + size - 1
    parts.append((range(old_at, len(olds)), range(new_at, len(news))))
    return [Hole(_hole_side(before, olds, old), _hole_side(after, news, new)) for old, new in parts]


def _difference(before: Node, after: Node) -> tuple[int, int, int]:
    """The bytes that are equal at the start and at the end, and the most that lie between."""
    old, new = before.text, after.text
    head, tail = common_ends(old, new)
    return head, tail, max(len(old), len(new)) - head - tail


def _is_small(changed: int, size: int) -> bool:
    return changed <= _CHANGED_SHARE * size


def _plain_raws(before: Node, after: Node) -> tuple[tree_sitter.Node, tree_sitter.Node] | None:
    """The two tree-sitter nodes, if their children can be compared by bytes without a `Node`."""
    old, new = before.raw, after.raw
    if not (old and new and before.tree.is_plain(old) and after.tree.is_plain(new)):
        return None
    # `Node` flattens `(a | b) | c` into one list, so its children are not the grammar's.
    if old.child(0).kind_id == old.kind_id or new.child(0).kind_id == new.kind_id:
        return None
    if before.tree.profile.columns_matter and not have_same_margin(before, after):
        return None
    return old, new


def _hole_side(parent: Node, raws: list[tree_sitter.Node], indexes: range) -> HoleSide:
    start = raws[indexes.start].start_byte if indexes.start else parent.start
    end = raws[indexes.stop - 1].end_byte if indexes.stop < len(raws) else parent.end
    nodes = parent.tree.expand_part(parent, raws[indexes.start : indexes.stop], start, end)
    return HoleSide(parent, nodes, start, end)


def _labels(parent: Node, children: list[tree_sitter.Node]) -> list[Hashable]:
    """A label for each child: what `is_same` compares, and any text before it that matters."""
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
    """True if a run has over `count` named nodes, and over one. Comments do not count."""
    anchors = (child for child in run if child.is_named and not child.is_extra)
    return next(islice(anchors, max(count, 1), None), None) is not None
