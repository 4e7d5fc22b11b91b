"""How alike two nodes are, and finding the likely ones without trying every pair."""

from collections.abc import Sequence
from typing import Final, Generic, TypeVar

from rapidfuzz.distance import LCSseq, Postfix, Prefix

from hostlib.syntax.node import Node

T = TypeVar("T")

# Unrelated statements share most of their brackets and commas, so words count for more.
_WORD_WEIGHT: Final = 2
# Past this, order is ignored: an ordered comparison would cost more than the parse.
_MAX_ORDERED_CELLS: Final = 1500 * 1500
# `x = x + x` and `y = y + y` share no word, yet one is the other renamed.
_RENAMED_LIKENESS: Final = 0.8
# Equal ends that cover this much of two long nodes settle the matter.
_SURE_SHARE: Final = 0.9
_LONG_BYTES: Final = 400
# A word in more nodes than this points at none of them.
_MAX_POSTINGS: Final = 12
_BEST_CANDIDATES: Final = 3
# A function whose header was edited must still outrank its own untouched body.
_DEFINITION_BONUS: Final = 1.15


def likeness(before: Node, after: Node) -> float:
    """From 0 to 1: the share of the two nodes' words and punctuation that is common to both."""
    old, new = before.key, after.key
    if old == new:
        return 1.0
    if len(old) > _LONG_BYTES:
        share = 2 * equal_ends(before, after) / (len(old) + len(new) + 1)
        if share >= _SURE_SHARE:
            return share
    return text_likeness(before.words, before.punctuation, after.words, after.punctuation)


def equal_ends(before: Node, after: Node) -> int:
    """How many bytes the two nodes share at their start and their end, whitespace aside."""
    old, new = before.key, after.key
    return int(min(Prefix.similarity(old, new) + Postfix.similarity(old, new), len(old), len(new)))


def text_likeness(
    old_words: Sequence[bytes], old_marks: bytes, new_words: Sequence[bytes], new_marks: bytes
) -> float:
    word_count = len(old_words) + len(new_words)
    if max(len(old_words) * len(new_words), len(old_marks) * len(new_marks)) > _MAX_ORDERED_CELLS:
        old, new = set(old_words), set(new_words)
        share = 2 * len(old & new) / (len(old) + len(new) + 1)
        return share * 2 * min(len(old_words), len(new_words)) / (word_count + 1)
    shared = _WORD_WEIGHT * LCSseq.similarity(old_words, new_words)
    shared += LCSseq.similarity(old_marks, new_marks)
    share = 2 * shared / (_WORD_WEIGHT * word_count + len(old_marks) + len(new_marks) or 1)
    if (
        share < _RENAMED_LIKENESS
        and len(old_words) == len(new_words)
        and old_marks == new_marks != b""
    ):
        swaps = {pair for pair in zip(old_words, new_words, strict=True) if pair[0] != pair[1]}
        if len(swaps) == 1 and len(old_words) > 2:
            return _RENAMED_LIKENESS
    return share


def kept_size(
    before_size: int, after_size: int, share: float, *, is_definition: bool = False
) -> float:
    """What pairing two nodes is worth: the bytes that it keeps, less a little for the rest.

    A call then outranks the call that now wraps it.
    """
    kept = min(share * (before_size + after_size) / 2, before_size, after_size)
    worth = kept * (3 + share) / 4
    if is_definition:
        return min(worth * _DEFINITION_BONUS, min(before_size, after_size) - 2 + share)
    return worth


class WordIndex(Generic[T]):
    """Finds the entries that share the most rare words with a text."""

    def __init__(self) -> None:
        self._entries: list[T] = []
        self._unindexed: list[Sequence[bytes]] = []
        self._postings: dict[bytes, list[int]] = {}

    def add(self, words: Sequence[bytes], entry: T) -> None:
        self._entries.append(entry)
        self._unindexed.append(words)

    def candidates(self, words: Sequence[bytes]) -> list[T]:
        if len(self._entries) <= _BEST_CANDIDATES:
            return list(self._entries)
        for number, known in enumerate(self._unindexed, len(self._entries) - len(self._unindexed)):
            for word in set(known):
                self._postings.setdefault(word, []).append(number)
        self._unindexed.clear()
        votes: dict[int, int] = {}
        for word in self._postings.keys() & words:
            numbers = self._postings[word]
            if len(numbers) <= _MAX_POSTINGS:
                for number in numbers:
                    votes[number] = votes.get(number, 0) + 1000 // len(numbers)
        ranked = sorted(votes, key=lambda number: (-votes[number], number))
        return [self._entries[number] for number in ranked[:_BEST_CANDIDATES]]
