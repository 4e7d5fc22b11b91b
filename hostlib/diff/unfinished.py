"""Half-typed code: a few changed lines that broke a file which parses without them.

One open bracket can reshape all that follows it, so the broken side's tree is no guide to what
the author did. The lines are.
"""

from typing import Final

from hostlib.diff.edit import Edit, Range
from hostlib.diff.sequence import matching_blocks
from hostlib.diff.words import word_edits
from hostlib.syntax.node import Node
from hostlib.syntax.tree import SyntaxTree

# More than this is no slip of the moment, and may hold moves that only the trees can show.
_MAX_LINES: Final = 12
_KIND: Final = "ERROR"


def unfinished_edits(before: SyntaxTree, after: SyntaxTree) -> list[Edit] | None:
    """The edits, word by word, if just one side is broken, and at every changed line."""
    if before.has_error == after.has_error:
        return None
    hunks = _changed_lines(before.text, after.text)
    broken, side = (before, 0) if before.has_error else (after, 1)
    if hunks is None or not all(_is_near_failure(broken, hunk[side]) for hunk in hunks):
        return None
    return [edit for old, new in hunks for edit in _hunk_edits(before, old, after, new)]


def _is_near_failure(tree: SyntaxTree, lines: Range) -> bool:
    """A parser notices a slip at the token before it or after it, as often as at the slip."""
    start, end = lines
    return tree.has_failed(
        len(tree.text[:start].rstrip()), len(tree.text) - len(tree.text[end:].lstrip())
    )


def _changed_lines(old_text: bytes, new_text: bytes) -> list[tuple[Range, Range]] | None:
    olds, news = old_text.split(b"\n"), new_text.split(b"\n")
    blocks = matching_blocks(olds, news)
    if len(olds) + len(news) - 2 * sum(size for _, _, size in blocks) > _MAX_LINES:
        return None
    hunks = []
    i = j = 0
    for next_i, next_j, size in blocks:  # Both end in an empty line, so the last block is a tail.
        if (i, j) != (next_i, next_j):
            hunks.append((_range(olds, i, next_i), _range(news, j, next_j)))
        i, j = next_i + size, next_j + size
    return hunks if (i, j) == (len(olds), len(news)) else None


def _range(lines: list[bytes], first: int, stop: int) -> Range:
    start = sum(map(len, lines[:first])) + first
    return start, start + sum(map(len, lines[first:stop])) + stop - first


def _hunk_edits(before: SyntaxTree, old: Range, after: SyntaxTree, new: Range) -> list[Edit]:
    style = "comment" if before.profile.layout == "free" else "verbatim"
    tokens = [
        Node(tree, None, None, _KIND, *lines, style)
        for tree, lines in ((before, old), (after, new))
    ]
    if tokens[0].key == tokens[1].key:
        return []
    if edits := word_edits(*tokens):
        return edits
    ranges = [_trimmed(token) for token in tokens]
    return [Edit.between(_KIND, ranges[0], ranges[1], new[0])]


def _trimmed(token: Node) -> Range | None:
    text = token.text
    if not text.strip():
        return (token.start, token.end) if text else None
    return token.end - len(text.lstrip()), token.start + len(text.rstrip())
