"""A node that the descent left unpaired, and the rules for what it may be matched with."""

from typing import Final, NamedTuple

from hostlib.diff.descent import Gap
from hostlib.diff.region import Region
from hostlib.diff.words import can_narrow
from hostlib.syntax.names import is_definition, name_of
from hostlib.syntax.node import Node

# A reader recognises less when it is near: the fewest (words, bytes) that make a move.
_REORDERED: Final = (2, 4)
_MOVED_STATEMENT: Final = (3, 16)
_MOVED_FRAGMENT: Final = (4, 24)
# Lone tokens recur everywhere; only a sentence of a comment or a string is itself.
_MOVED_TOKEN: Final = (5, 24)
MIN_EDITED_MOVE_WORDS: Final = 6
_MOVED_AND_EDITED: Final = (MIN_EDITED_MOVE_WORDS, 32)
# A line that a file has this often, such as `return nil`, was typed again and not moved.
_STOCK_COUNT: Final = 3
_MAX_STOCK_BYTES: Final = 100

#: Two statements in one place that share less than this are a rewrite.
EDITED_LIKENESS: Final = 0.5
_RENAMED_LIKENESS: Final = 0.6
_MOVED_LIKENESS: Final = 0.7
# Any two imports, or any two assertions, are nearly that alike.
_MOVED_SHORT_LIKENESS: Final = 0.82
_SAME_NAME_LIKENESS: Final = 0.4
_WRAPPED_FRAGMENT_WORDS: Final = 2


class Leftover(NamedTuple):
    node: Node
    side: int
    region: Region
    gap: Gap
    #: The child of the gap's parent that is, or holds, the node.
    top: Node

    @property
    def home(self) -> Node:
        return self.gap[self.side].parent

    @property
    def is_free(self) -> bool:
        return self.region.is_free(self.node, self.home)

    @property
    def is_top(self) -> bool:
        """True if the node is all that its part of the gap holds, punctuation aside."""
        node, top = self.node, self.top
        if node is top:
            return True
        return len(top.key) - len(node.key) <= 2 and len(top.words) == len(node.words)

    def beside(self, node: Node) -> "Leftover":
        """The leftover for a sibling or a child of this one."""
        return Leftover(
            node, self.side, self.region, self.gap, node if node.parent is self.home else self.top
        )


def may_stay(old: Leftover, new: Leftover, share: float) -> bool:
    """True if two nodes of one region should be matched as not having been reordered."""
    before, after = old.node, new.node
    if old.region is not new.region or not old.region.keeps_order(before, after):
        return False
    if not (old.is_top or new.is_top):
        # Two unrelated functions have small things in common, which make confetti.
        return may_move(old, new, share)
    if share < 1:
        renamed = name_of(before) != name_of(after)
        return share >= (_RENAMED_LIKENESS if renamed else EDITED_LIKENESS)
    if all(side.is_top or side.node.is_statement for side in (old, new)):
        return True
    if old.gap is new.gap:
        return len(before.words) >= _WRAPPED_FRAGMENT_WORDS
    return may_move(old, new, share)


def may_move(old: Leftover, new: Leftover, share: float) -> bool:
    """True if a reader would recognise the one node in the other, far from it."""
    before, after = old.node, new.node
    reordered = (
        old.node is old.top and new.node is new.top and old.home.raw is new.gap.before.parent.raw
    )
    if share >= EDITED_LIKENESS and _only_changed_parent(old, new):
        return True
    if (name := name_of(before)) and name == name_of(after):
        if is_definition(before) and (reordered or share >= _SAME_NAME_LIKENESS):
            return True
        if reordered and share >= EDITED_LIKENESS:
            return True
    if share < 1:
        is_short = len(before.key) < _MAX_STOCK_BYTES
        return (
            share >= (_MOVED_SHORT_LIKENESS if is_short else _MOVED_LIKENESS)
            and all(
                _is_large(node, _MOVED_AND_EDITED) and not is_stock(node)
                for node in (before, after)
            )
            and (before.style is None or can_narrow(before, after))
        )
    if _is_one_token(before):
        return _is_large(before, _MOVED_TOKEN) and not is_stock(before)
    if reordered and before.is_statement:
        return _is_large(before, _REORDERED)
    least = _MOVED_STATEMENT if before.is_statement and after.is_statement else _MOVED_FRAGMENT
    return _is_large(before, least) and not is_stock(before) and not is_stock(after)


def _only_changed_parent(old: Leftover, new: Leftover) -> bool:
    """True for a node that slid into, or out of, the edge of an edited statement."""
    if old.region is new.region or (old.region.around or old.region) is not (
        new.region.around or new.region
    ):
        return False
    return old.is_top and new.is_top and not old.node.is_comment


def is_stock(node: Node) -> bool:
    if len(node.key) > _MAX_STOCK_BYTES:
        return False
    text, counts = node.tree.text, node.tree.line_counts
    if not node.is_statement:
        return len(text) < 1 << 20 and text.count(node.text) >= _STOCK_COUNT
    lines = text[node.start : text.find(b"\n", node.end - 1)].translate(None, b" \t").split(b"\n")
    return all(counts[line] >= _STOCK_COUNT for line in lines if line)


def _is_large(node: Node, least: tuple[int, int]) -> bool:
    return len(node.key) >= least[1] and len(node.words) >= least[0]


def _is_one_token(node: Node) -> bool:
    """True for a token, and for a plain string or a wrapper that holds just one."""
    while node.style is None:
        named = [child for child in node.children if child.is_named]
        if len(named) != 1 or len(named[0].words) != len(node.words):
            return False
        node = named[0]
    return node.style != "prose"
