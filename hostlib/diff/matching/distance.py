"""How far code would have gone from one leftover to another, as its author would measure it."""

from typing import Final

from hostlib.diff.matching.holes import AFTER, BEFORE
from hostlib.diff.matching.mapping import Leftover, Mapping
from hostlib.diff.matching.recognition import COMMON_COUNT, Distance
from hostlib.syntax.node import Node, split_words

# Longer code is not typed again and again.
_MAX_COMMON_BYTES: Final = 100


def distance_between(mapping: Mapping, old: Leftover, new: Leftover) -> Distance:
    if old.node is old.top and new.node is new.top:
        home = mapping.pair_of(old.hole[BEFORE].parent)
        if home and home.after is new.hole[AFTER].parent:
            return Distance.SIBLINGS
    source, target = old.node.function, new.node.function
    old_pair, new_pair = (function and mapping.pair_of(function) for function in (source, target))
    if old_pair and new_pair:
        is_near = old_pair is new_pair
    elif target and not new_pair and _is_called(target, old_pair and old_pair.after, old, AFTER):
        is_near = True  # Extracted.
    elif source and not old_pair:
        is_near = _is_called(source, new_pair and new_pair.before, new, BEFORE)  # Inlined.
    else:
        is_near = False
    return Distance.NEAR if is_near else Distance.FAR


def _is_called(helper: Node, function: Node | None, leftover: Leftover, side: int) -> bool:
    """True if a helper is named in a function or, outside any, in a leftover's place."""
    callers = [function] if function else leftover.hole[side].nodes[:8]
    # Some grammars name a function by its whole head, or with its type before it.
    name = split_words((helper.name or b"").partition(b"(")[0])[-1:]
    return bool(name) and any(
        name[0] in caller.words for caller in callers if not caller.holds(helper)
    )


def is_common(node: Node) -> bool:
    """True for short code that its file has in many places."""
    if len(node.key) > _MAX_COMMON_BYTES:
        return False
    text = node.tree.text
    if not node.is_statement:
        return len(text) < 1 << 20 and text.count(node.text) >= COMMON_COUNT
    lines = text[node.start : text.find(b"\n", node.end - 1)].translate(None, b" \t").split(b"\n")
    return all(node.tree.line_counts[line] >= COMMON_COUNT for line in lines if line)
