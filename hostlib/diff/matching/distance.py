"""How far code would have moved between two leftovers, and how common it is in its file."""

from hostlib.diff.matching.holes import AFTER, BEFORE
from hostlib.diff.matching.mapping import Leftover, Mapping
from hostlib.diff.matching.recognition import COMMON_COUNT, Distance
from hostlib.diff.options import MatchBudget
from hostlib.syntax.node import Node, split_words


def are_reordered(mapping: Mapping, old: Leftover, new: Leftover) -> bool:
    """True if two leftovers are direct children of the two versions of one parent."""
    home = mapping.pair_of(old.hole[BEFORE].parent)
    is_same_home = home is not None and home.after is new.hole[AFTER].parent
    return is_same_home and old.node is old.top and new.node is new.top


def distance_between(mapping: Mapping, old: Leftover, new: Leftover) -> Distance:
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
    """True if `function` names a helper or, with no function, if an end of the hole does."""
    callers = (
        [function] if function else leftover.hole[side].nodes[:1] + leftover.hole[side].nodes[-1:]
    )
    name = _called_name(helper)
    return any(name in caller.words for caller in callers if not caller.holds(helper))


def may_be_helper(node: Node, budget: MatchBudget) -> bool:
    """True for a definition that its own file mentions a second time."""
    name = node.is_definition and _called_name(node)
    return bool(name and budget.may_search() and node.tree.text.count(name) > 1)


def _called_name(function: Node) -> bytes | None:
    """The word that a function is called by. Some grammars' names include the whole signature."""
    words = split_words((function.name or b"").partition(b"(")[0])
    return words[-1] if words else None


def is_common(node: Node, budget: MatchBudget) -> bool:
    """True for code that its file has in many places."""
    text = node.tree.text
    if not node.is_statement:
        return budget.may_search() and text.count(node.text) >= COMMON_COUNT
    lines = text[node.start : text.find(b"\n", node.end - 1)].translate(None, b" \t").split(b"\n")
    return all(node.tree.line_counts[line] >= COMMON_COUNT for line in lines if line)


def share_a_rare_word(before: Node, after: Node, budget: MatchBudget) -> bool:
    """True if some word of both nodes is common in neither version of the file."""
    texts = before.tree.text, after.tree.text
    # A long word is the likeliest to be rare, so those are tried first.
    shared = sorted(set(before.words) & set(after.words), key=lambda word: (-len(word), word))
    return any(
        budget.may_search() and all(text.count(word) < COMMON_COUNT for text in texts)
        for word in shared
    )
