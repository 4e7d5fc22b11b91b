"""The words that differ in two texts: a comment, a paragraph, a long string or a broken line."""

import re
from itertools import accumulate
from typing import Final

from hostlib.diff.sequence import Indexes, common_ends, readable_pairs, runs_of, skips_around
from hostlib.lazy import regex

# A word, an escape, or any other one character. Scripts that put no space between words, the
# general punctuation and emoji (UTF-8 from E2 on) go a character at a time.
_WORD: Final = regex(
    rb"((?:\w++|[\xc2-\xe1][\x80-\xbf]++)++|\\[!-~\n]|[\xc0-\xff][\x80-\xbf]*|`+|//+!?|[^ \t\n\f])"
)
# How much equal text is kept around the differences. It lets a deleted line slide over its
# neighbour, and keeps an unchanged phrase from looking like a chance match.
_CONTEXT_BYTES: Final = 80
# If less than this share of the shorter text is kept, the text counts as rewritten.
_MIN_KEPT_SHARE: Final = 0.3
# Between two rewritten phrases, a run of up to this many letters, such as `a`, may match by chance.
_CHANCE_LETTERS: Final = 4
_NOT_LETTERS: Final = regex(rb"[^\w\x80-\xff]+")


class Words:
    """A text's words, where each lies, and the whitespace before each and at the end."""

    def __init__(
        self, text: bytes, start: int = 0, equal_bytes: int = 0, word: re.Pattern[bytes] = _WORD
    ) -> None:
        #: How much around the text was left out, because the other side has it too.
        self.equal_bytes = equal_bytes
        self.start = start
        parts = word.split(text)
        self.words, self.spaces = parts[1::2], parts[::2]
        #: Item `2 * n` is where the whitespace before word `n` starts, and the next is its end.
        self._edges = list(accumulate(map(len, parts), initial=start))

    def starts_line(self, index: int) -> bool:
        return b"\n" in self.spaces[index]

    def end_of(self, count: int) -> int:
        """Where the first `count` words end."""
        return self._edges[2 * count]

    def range(
        self, words: range, *, leading: bool = False, trailing: bool = False
    ) -> tuple[int, int] | None:
        """The range of some words, maybe none, with or without the whitespace at each end."""
        start = self._edges[2 * words.start if leading else 2 * words.start + 1]
        end = self._edges[2 * words.stop + 1 if trailing else 2 * words.stop]
        return (start, end) if start < end else None


def differing_words(old: bytes, new: bytes, old_start: int, new_start: int) -> tuple[Words, Words]:
    """Split two texts into words, leaving out most of their equal start and end.

    `old_start` and `new_start` are the offsets of the texts in their files.
    """
    head, tail = common_ends(old, new)
    # No word holds a space, so a cut at one splits none.
    head = max(old.rfind(b" ", 0, max(head - _CONTEXT_BYTES, 0)), 0)
    cut = old.find(b" ", len(old) - tail + _CONTEXT_BYTES)
    tail = len(old) - cut if cut >= 0 else 0
    return (
        Words(old[head : len(old) - tail], old_start + head, head + tail),
        Words(new[head : len(new) - tail], new_start + head, head + tail),
    )


def kept_words(old: Words, new: Words) -> list[Indexes]:
    """The words that a reader would see as kept."""
    pairs = readable_pairs(old.words, new.words, old.starts_line, new.starts_line)
    pairs = _without_chance_matches(pairs, old, new)
    kept = sum(len(old.words[i]) for i, _ in pairs)
    shorter = min(sum(map(len, side.words)) for side in (old, new))
    if kept + old.equal_bytes >= _MIN_KEPT_SHARE * (shorter + old.equal_bytes):
        return pairs
    return _equal_outer_lines(old, new)


def _without_chance_matches(pairs: list[Indexes], old: Words, new: Words) -> list[Indexes]:
    runs = runs_of(pairs)
    skips = skips_around(runs, len(old.words), len(new.words))
    kept = []
    for run, leading, trailing in zip(runs, skips, skips[1:], strict=False):
        letters = len(_NOT_LETTERS.sub(b"", b"".join(old.words[run[0][0] : run[-1][0] + 1])))
        # The more was rewritten on both sides of a run, the more letters it needs to be kept.
        around = min(max(leading), max(trailing))
        if around < 2 or letters > min(around - 2, _CHANCE_LETTERS):
            kept += run
    return kept


def _equal_outer_lines(old: Words, new: Words) -> list[Indexes]:
    """Pair the words of the equal lines at both ends, such as `/**` and `*/`, or YAML's `|`."""
    sizes = len(old.words), len(new.words)
    head = tail = 0
    for count in range(1, min(sizes)):
        if old.words[count - 1] != new.words[count - 1]:
            break
        if old.starts_line(count) and new.starts_line(count):
            head = count
    for count in range(1, min(sizes) - head):
        if old.words[-count] != new.words[-count]:
            break
        if old.starts_line(sizes[0] - count) and new.starts_line(sizes[1] - count):
            tail = count
    ends = ((sizes[0] - count, sizes[1] - count) for count in range(tail, 0, -1))
    return [*((index, index) for index in range(head)), *ends]
