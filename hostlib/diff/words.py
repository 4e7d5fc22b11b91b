"""Narrowing the change of a long token to the words that differ."""

import re
from itertools import accumulate
from typing import Final

from hostlib.diff.edit import Edit, Range
from hostlib.diff.sequence import (
    Pair,
    consolidated,
    gaps_between,
    matching_pairs,
    runs_of,
    skips_around,
)
from hostlib.syntax.node import Node
from hostlib.syntax.spacing import PROSE_STYLES

#: A one-line token of up to this many bytes is replaced whole.
SHORT_TOKEN_BYTES: Final = 200

# A word, an escape, or any other one character. Scripts that put no space between words, the
# general punctuation and emoji (UTF-8 from E2 on) go a character at a time.
_WORD: Final = re.compile(
    rb"((?:\w++|[\xc2-\xe1][\x80-\xbf]++)++|\\[!-~\n]|[\xc0-\xff][\x80-\xbf]*|`+|//+!?|[^ \t\n\f])"
)
# If less than this of both texts is kept, one was not edited into the other.
_MIN_KEPT_SHARE: Final = 0.3
# Between two rewritten phrases, an `a` or a comma is kept only by chance.
_STRAY_LETTERS: Final = 4
_NOT_LETTERS: Final = re.compile(rb"[^\w\x80-\xff]+")


class _Words:
    """A token's words, where each lies, and the canonical whitespace before each and at the end."""

    def __init__(self, token: Node) -> None:
        parts = _WORD.split(token.text)
        self.words, self.own_spaces = parts[1::2], parts[::2]
        self._edges = list(accumulate(map(len, parts), initial=token.start))
        canonical = parts if token.key == token.text else _WORD.split(token.key)
        self.spaces = canonical[::2]
        # A style may fold the line break of a continuation, which is a part of that word.
        self.is_faithful = canonical is parts or (
            [word.rstrip() for word in canonical[1::2]] == [word.rstrip() for word in self.words]
        )

    def range(self, words: range, *, leading: bool = False, trailing: bool = False) -> Range | None:
        """The range of some words, maybe none, with or without the whitespace at each end."""
        start = self._edges[2 * words.start + (not leading)]
        end = self._edges[2 * words.stop + trailing]
        return (start, end) if start < end else None


def can_narrow(before: Node, after: Node) -> bool:
    if not (before.style and after.style) or before.kind != after.kind:
        return False
    return before.style in PROSE_STYLES or any(
        token.end - token.start > SHORT_TOKEN_BYTES or token.spans_lines
        for token in (before, after)
    )


def token_edits(before: Node, after: Node) -> list[Edit]:
    """The edits that make one token of another: word by word if it is long, else one replace."""
    narrowed = word_edits(before, after) if can_narrow(before, after) else []
    ranges = before.visible_range(), after.visible_range()
    return narrowed or [Edit.between(before.kind, *ranges, after.start, before, after)]


def word_edits(before: Node, after: Node) -> list[Edit]:
    """The words that differ in two tokens; none if they have too little in common."""
    old, new = _Words(before), _Words(after)
    if not (old.is_faithful and new.is_faithful):
        return []
    pairs = consolidated(matching_pairs(old.words, new.words), old.words, new.words)
    pairs = _without_strays(pairs, old, new)
    kept = sum(len(old.words[i]) for i, _ in pairs)
    if not pairs or kept < _MIN_KEPT_SHARE * min(sum(map(len, side.words)) for side in (old, new)):
        return []
    exact_spacing = before.style not in ("comment", *PROSE_STYLES)
    edits = []
    for olds, news in gaps_between(pairs, len(old.words), len(new.words)):
        if not (olds or news or old.spaces[olds.start] != new.spaces[news.start]):
            continue
        if not (olds or news) and old.own_spaces[olds.start] == new.own_spaces[news.start]:
            continue  # Only the margin that it is measured from changed, and that is marked.
        leading, trailing = _changed_spaces(old, olds, new, news, exact=exact_spacing)
        ranges = [
            side.range(words, leading=leading, trailing=trailing)
            for side, words in ((old, olds), (new, news))
        ]
        if any(ranges):
            place = new.range(range(news.start)) or (after.start, after.start)
            edits.append(Edit.between(before.kind, ranges[0], ranges[1], place[1], before, after))
    return edits


def _changed_spaces(
    old: _Words, olds: range, new: _Words, news: range, *, exact: bool
) -> tuple[bool, bool]:
    """Whether the whitespace at each end of some changed words is a part of the change."""
    if not olds and not news:
        return True, True
    leading = old.spaces[olds.start] != new.spaces[news.start]
    trailing = old.spaces[olds.stop] != new.spaces[news.stop]
    if not exact:
        return False, False
    if olds and news:
        return leading, trailing
    # New words bring one of their two spaces with them; the other must be the old one.
    return (leading and trailing,) * 2


def _without_strays(pairs: list[Pair], old: _Words, new: _Words) -> list[Pair]:
    runs = runs_of(pairs)
    skips = skips_around(runs, len(old.words), len(new.words))
    kept = []
    for run, leading, trailing in zip(runs, skips, skips[1:], strict=False):
        letters = len(_NOT_LETTERS.sub(b"", b"".join(old.words[run[0][0] : run[-1][0] + 1])[:80]))
        # A stray is chance in proportion to what was rewritten on each side of it.
        around = min(max(leading), max(trailing))
        if around < 2 or letters > min(around - 2, _STRAY_LETTERS):
            kept += run
    return kept
