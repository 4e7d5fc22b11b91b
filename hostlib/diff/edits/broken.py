"""Regions that failed to parse, where no tree can vouch that whitespace is layout."""

from typing import Final

from hostlib.diff.edit import Edit, Range
from hostlib.syntax.node import SyntaxTree

_LOOK_BACK_BYTES: Final = 2000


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


def spacing_counts(before: SyntaxTree, old: Range, after: SyntaxTree, new: Range) -> bool:
    """True if a changed gap lies in a failed region, and may be more than layout there."""
    if not (
        (before.has_error and before.has_failed(*old))
        or (after.has_error and after.has_failed(*new))
    ):
        return False
    if before.profile.layout != "free":
        return True
    line = before.text[max(old[0] - _LOOK_BACK_BYTES, 0) : old[0]].rpartition(b"\n")[2]
    gaps = before.text[slice(*old)], after.text[slice(*new)]
    breaks = [b"\n" in gap.replace(b"\\\n", b"") for gap in gaps]
    # In a free-form language, spacing counts only in what may be a string, and a line break only
    # where it may end a directive or a comment.
    conventions = before.profile.conventions
    in_string = conventions.open_string.match(line) and not conventions.open_comment.search(line)
    if in_string and not all(breaks):
        return True
    return breaks[0] != breaks[1] and bool(conventions.ends_with_line.search(line))
