"""Edits that follow the lines, word by word, where the trees are no guide to what was done."""

from collections.abc import Iterable

from hostlib.diff.edit import Edit, OffsetPair, Range
from hostlib.diff.edits.narrowing import word_edits
from hostlib.diff.reparsing import LineHunk, changed_lines
from hostlib.syntax.node import Node, SyntaxTree


def edits_by_line(
    before: SyntaxTree, after: SyntaxTree, hunks: Iterable[LineHunk], kind: str, style: str
) -> list[Edit]:
    """Compare each hunk word by word, as if each side were one token of `kind` and `style`."""
    edits = []
    for hunk in hunks:
        old = Node(before, None, None, kind, hunk.start, hunk.end, style)
        new = Node(after, None, None, kind, hunk.new_start, hunk.new_end, style)
        if old.key != new.key:
            whole = Edit.between(
                kind, _trimmed(old), _trimmed(new), OffsetPair(old.start, new.start)
            )
            edits += word_edits(old, new) or [whole]
    return edits


def _trimmed(token: Node) -> Range | None:
    text = token.text
    if not text.strip():
        return (token.start, token.end) if text else None
    return token.end - len(text.lstrip()), token.start + len(text.rstrip())


def plainer_edits(before: SyntaxTree, after: SyntaxTree, edits: list[Edit]) -> list[Edit] | None:
    """Return edits made by line if `edits` marks more lines than changed, or else None.

    A new tag or blank line cuts a text node in two, and the matcher can keep only one half.
    """
    sign = before.profile.follows_lines
    if not (sign and (sign.search(before.text) or sign.search(after.text))):
        return None
    if all(edit.kind == "move" for edit in edits):
        return None  # Only the trees can tell that something has another parent.
    hunks = list(changed_lines(before.text, after.text))
    marked = len(_marked_rows(before, edits, 0)) + len(_marked_rows(after, edits, 1))
    if marked <= sum(hunk.old_rows + hunk.new_rows for hunk in hunks):
        return None
    return edits_by_line(before, after, hunks, after.root.kind, "verbatim")


def _marked_rows(tree: SyntaxTree, edits: list[Edit], side: int) -> set[int]:
    """The rows that the edits mark. A move counts as its first row, since that is all one reads."""
    rows: set[int] = set()
    for edit in edits:
        if place := edit.ranges[side]:
            first, last = tree.source.row_at(place[0]), tree.source.row_at(place[1] - 1)
            rows.update([first] if edit.kind == "move" else range(first, last + 1))
    return rows
