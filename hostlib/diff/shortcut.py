"""Skipping what two paired nodes plainly share, without making a node for any of it.

This changes no verdict that matters, only the cost: most of a tree is on the way to an edit.
"""

from typing import Final

from rapidfuzz.distance import Postfix, Prefix

from hostlib.syntax.node import Node, have_one_margin

# A node is skipped into only while this much of it is unchanged; less calls for a comparison.
_UNCHANGED_SHARE: Final = 0.7
_MIN_BYTES: Final = 24


def innermost_pair(before: Node, after: Node) -> tuple[Node, Node]:
    """The deepest two nodes that hold all that differs, with the same text and shape around them."""
    old, new = before.raw, after.raw
    if old is None or new is None or before.end - before.start < _MIN_BYTES:
        return before, after
    old_text, new_text = before.text, after.text
    shorter, longer = sorted((len(old_text), len(new_text)))
    head = int(Prefix.similarity(old_text, new_text))
    tail = min(int(Postfix.similarity(old_text, new_text)), shorter - head)
    differing = longer - head - tail
    old_window, new_window = (text[head : len(text) - tail] for text in (old_text, new_text))
    if not (old_window.strip() or new_window.strip()) or not before.tree.is_plain(old):
        return before, after  # Whitespace is judged by its context, which must not be skipped.
    if before.tree.profile.columns_matter and not have_one_margin(before, after):
        return before, after
    first, last = before.start + head, before.end - tail
    start_shift, end_shift = after.start - before.start, after.end - before.end
    growth = new.descendant_count - old.descendant_count
    found = None
    while (old := old.first_child_for_byte(first)) and (new := new.first_child_for_byte(first + start_shift)):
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
