"""Edits that follow the lines, word by word, where the trees are no guide to what was done."""

from collections.abc import Iterable

from hostlib.diff.edits.edit import Edit, Place, Range
from hostlib.diff.edits.narrowing import word_edits
from hostlib.diff.reparsing import Hunk, changed_lines
from hostlib.syntax.node import Node
from hostlib.syntax.tree import SyntaxTree


def edits_by_line(
    before: SyntaxTree, after: SyntaxTree, hunks: Iterable[Hunk], kind: str, style: str
) -> list[Edit]:
    """Each side of a hunk is compared as one token of that kind and style."""
    edits = []
    for hunk in hunks:
        old = Node(before, None, None, kind, hunk.start, hunk.end, style)
        new = Node(after, None, None, kind, hunk.new_start, hunk.new_end, style)
        if old.key != new.key:
            whole = Edit.between(kind, _trimmed(old), _trimmed(new), Place(old.start, new.start))
            edits += word_edits(old, new) or [whole]
    return edits


def _trimmed(token: Node) -> Range | None:
    text = token.text
    if not text.strip():
        return (token.start, token.end) if text else None
    return token.end - len(text.lstrip()), token.start + len(text.rstrip())


def plainer_edits(before: SyntaxTree, after: SyntaxTree, edits: list[Edit]) -> list[Edit] | None:
    """For a template whose edits touch more lines than were changed, those of the lines.

    A new tag cuts the output around it in two, and the tree can keep only one of the halves.
    """
    sign = before.profile.interleaved
    if not (sign and (sign.search(before.text) or sign.search(after.text))):
        return None
    touched = 0
    for side, tree in enumerate((before, after)):
        ranges = filter(None, (edit.ranges[side] for edit in edits))
        row_at = tree.source.row_at
        touched += len(
            {row for start, end in ranges for row in range(row_at(start), row_at(end - 1) + 1)}
        )
    hunks = list(changed_lines(before.text, after.text))
    if touched <= sum(hunk.old_rows + hunk.new_rows for hunk in hunks):
        return None
    return edits_by_line(before, after, hunks, after.root.kind, "verbatim")
