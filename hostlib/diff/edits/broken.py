"""Regions that failed to parse, where no tree can vouch that whitespace is layout."""

from hostlib.diff.edit import Edit
from hostlib.syntax.node import SyntaxTree


def differ_where_broken(before: SyntaxTree, after: SyntaxTree) -> bool:
    """True if the regions that failed to parse are not the same, byte for byte."""
    old, new = (
        [tree.text[start:end] for start, end in tree.failed_ranges] for tree in (before, after)
    )
    return old != new


def is_only_relexed(edit: Edit, before: SyntaxTree, after: SyntaxTree) -> bool:
    """True if text is replaced by itself, because a lost parser cut it into other tokens."""
    if edit.kind != "replace" or not (edit.before and edit.after):
        return False
    is_broken = before.has_failed(*edit.before) or after.has_failed(*edit.after)
    return is_broken and before.text[slice(*edit.before)] == after.text[slice(*edit.after)]
