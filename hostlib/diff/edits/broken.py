"""Edits for code that fails to parse, where the tree cannot be trusted."""

from typing import Final

from hostlib.diff.edit import Edit, Range
from hostlib.diff.edits.by_line import edits_by_line
from hostlib.diff.reparsing import changed_lines
from hostlib.syntax.node import SyntaxTree

# With more changed lines than this the code is not half typed, and may hold moves that only the
# trees can show.
_MAX_UNFINISHED_LINES: Final = 12
_ERROR_KIND: Final = "ERROR"


def differ_where_broken(before: SyntaxTree, after: SyntaxTree) -> bool:
    """True if the regions that failed to parse are not the same, byte for byte."""
    old, new = (
        [tree.text[start:end] for start, end in tree.failed_ranges] for tree in (before, after)
    )
    return old != new


def is_only_relexed(edit: Edit, before: SyntaxTree, after: SyntaxTree) -> bool:
    """True if text is replaced by itself, because error recovery cut it into other tokens."""
    if edit.kind != "replace" or not (edit.before and edit.after):
        return False
    is_broken = before.has_failed(*edit.before) or after.has_failed(*edit.after)
    return is_broken and before.text[slice(*edit.before)] == after.text[slice(*edit.after)]


def unfinished_edits(before: SyntaxTree, after: SyntaxTree) -> list[Edit]:
    """Compare half-typed code word by word. Return no edits if the code is not half typed.

    It is if a few lines changed, just one side is broken, and it is broken at each of them. One
    open bracket can reshape the rest of the tree, so the lines show better what the author did.
    """
    if before.has_error == after.has_error:
        return []
    found = list(changed_lines(before.text, after.text))
    if sum(hunk.old_rows + hunk.new_rows for hunk in found) > _MAX_UNFINISHED_LINES:
        return []
    hunks = [((hunk.start, hunk.end), (hunk.new_start, hunk.new_end)) for hunk in found]
    broken, side = (before, 0) if before.has_error else (after, 1)
    if not all(_is_near_failure(broken, hunk[side]) for hunk in hunks):
        return []
    style = "comment" if before.profile.layout == "free" else "verbatim"
    return edits_by_line(before, after, found, _ERROR_KIND, style)


def _is_near_failure(tree: SyntaxTree, lines: Range) -> bool:
    """True if the parser fails in some lines, or at the token before or after them."""
    start, end = lines
    return tree.has_failed(
        len(tree.text[:start].rstrip()), len(tree.text) - len(tree.text[end:].lstrip())
    )
