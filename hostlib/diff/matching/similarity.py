"""How alike two pieces of code are, and finding the likely ones without trying every pair."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import Final, Generic, Protocol, TypeVar

from rapidfuzz.distance import LCSseq

from hostlib.diff.sequence import common_ends

T = TypeVar("T")
Phrases = set[tuple[bytes, bytes]]

# Unrelated statements share most of their brackets and commas, so words count for more.
WORD_WEIGHT: Final = 2
# Past this many tokens order is ignored, since comparing it would cost more than the parse.
_MAX_ORDERED_TOKENS: Final = 3000
# The likeness of code in which one name was replaced throughout. `x = x + x` and `y = y + y` share
# no word, and would otherwise not pair.
_ONE_WORD_SWAPPED: Final = 0.8
# A word that is in more entries than this, such as `self`, says nothing about which is the partner.
_MAX_ENTRIES_PER_WORD: Final = 12
_BEST_CANDIDATES: Final = 3


class Code(Protocol):
    """A node, or the plain data that a worker returns for one."""

    @property
    def kind(self) -> str: ...
    @property
    def name(self) -> bytes | None: ...
    @property
    def is_definition(self) -> bool: ...
    @property
    def is_statement(self) -> bool: ...
    @property
    def key(self) -> bytes: ...
    @property
    def words(self) -> list[bytes]: ...
    @property
    def punctuation(self) -> bytes: ...


def likeness(before: Code, after: Code) -> float:
    """From 0 to 1: the share of the words and the punctuation that is common to both, in order."""
    if before.key == after.key:
        return 1.0
    old, new = before.words, after.words
    old_marks, new_marks = before.punctuation, after.punctuation
    if min(len(old) + len(old_marks), len(new) + len(new_marks)) > _MAX_ORDERED_TOKENS:
        share = 2 * len(set(old) & set(new)) / (len(set(old)) + len(set(new)) + 1)
        return share * 2 * min(len(old), len(new)) / (len(old) + len(new) + 1)
    shared = WORD_WEIGHT * LCSseq.similarity(old, new)
    shared += LCSseq.similarity(old_marks, new_marks)
    total = WORD_WEIGHT * (len(old) + len(new)) + len(old_marks) + len(new_marks)
    share = min(2 * shared / (total or 1), 0.999)  # Only equal keys get 1.
    if share < _ONE_WORD_SWAPPED and len(old) == len(new) > 2 and old_marks == new_marks != b"":
        swaps = {pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]}
        if len(swaps) == 1:
            return _ONE_WORD_SWAPPED
    return share


def phrases_of(pieces: Iterable[Code]) -> Phrases:
    """Every two adjacent words in some code. Code that shares none is plainly different."""
    return set(chain.from_iterable(pairwise(piece.words) for piece in pieces))


def equal_ends(before: Code, after: Code) -> int:
    """How many bytes two pieces share at their start and their end, whitespace aside."""
    return sum(common_ends(before.key, after.key))


def kept_bytes(before: Code, after: Code, share: float) -> float:
    """About how many bytes a pair of this likeness keeps, with a penalty for what differs.

    The penalty makes `f(x)` worth more beside `f(y)` than beside the `g(f(y))` that holds it.
    """
    sizes = len(before.key), len(after.key)
    return min(share * sum(sizes) / 2, *sizes) * (3 + share) / 4


class WordIndex(Generic[T]):
    """Finds the entries that share the most rare words with a text."""

    def __init__(self, entries: Sequence[tuple[Sequence[bytes], T]]) -> None:
        self._entries = [entry for _, entry in entries]
        self._numbers: dict[bytes, list[int]] = {}
        if len(entries) > _BEST_CANDIDATES:
            for number, (words, _) in enumerate(entries):
                for word in set(words):
                    self._numbers.setdefault(word, []).append(number)

    def candidates(self, words: Sequence[bytes]) -> list[T]:
        if len(self._entries) <= _BEST_CANDIDATES:
            return self._entries
        votes: dict[int, int] = {}
        for word in self._numbers.keys() & words:
            numbers = self._numbers[word]
            if len(numbers) <= _MAX_ENTRIES_PER_WORD:
                for number in numbers:
                    # In integers, so that the sum does not depend on the order of a set.
                    votes[number] = votes.get(number, 0) + 1000 // len(numbers)
        ranked = sorted(votes, key=lambda number: (-votes[number], number))
        return [self._entries[number] for number in ranked[:_BEST_CANDIDATES]]
