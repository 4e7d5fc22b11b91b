"""Java files as tokens, and the plain diffs of them. A diff is a set of pairs of token indexes."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby, pairwise
from typing import Final

Pairs = set[tuple[int, int]]

_TOKEN: Final = re.compile(
    r"""
      (?P<skipped> //[^\r\n]* | /\*.*?\*/ | \b(?:import|package)\s[\w\s.*$]*; )
    | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*'
    | \.?\d(?:[eE][+-]\d|[\w.])*
    | [\w$]+
    | \S
    """,
    re.VERBOSE | re.DOTALL,
)
_KEYWORD: Final = re.compile(
    "abstract|assert|boolean|break|byte|case|catch|char|class|continue|default|do|double|else|enum"
    "|extends|final|finally|float|for|if|implements|instanceof|int|interface|long|native|new"
    "|private|protected|public|return|short|static|strictfp|super|switch|synchronized|this|throws?"
    "|transient|try|void|volatile|while"
)
_WORD_START: Final = re.compile(r"""\.?[\w$"']""")


class Side:
    """A Java file and its tokens. Offsets count characters, as the benchmark's do."""

    def __init__(self, text: str) -> None:
        found = [match for match in _TOKEN.finditer(text) if not match["skipped"]]
        self.text = text
        self.starts = [match.start() for match in found]
        self.tokens = [match[0] for match in found]
        #: The indexes of identifiers and literals, which are all that is scored.
        self.words = {
            index
            for index, token in enumerate(self.tokens)
            if _WORD_START.match(token) and not _KEYWORD.fullmatch(token)
        }

    def between(self, start: int, end: int) -> range:
        """The tokens that start between two offsets."""
        return range(bisect_left(self.starts, start), bisect_left(self.starts, end))

    def texts(self, indexes: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.tokens[index] for index in indexes)

    def lines(self) -> list[list[int]]:
        """The tokens of each line that has any."""
        breaks = [match.start() for match in re.finditer("\n", self.text)]
        rows = groupby(range(len(self.starts)), lambda i: bisect_left(breaks, self.starts[i]))
        return [list(row) for _, row in rows]


def replaced(old: Side, new: Side, left: Sequence[int], right: Sequence[int]) -> Pairs:
    """A replacement pairs its words if it has one on each side."""
    before, after = old.words.intersection(left), new.words.intersection(right)
    return {(min(before), min(after))} if len(before) == len(after) == 1 else set()


def token_diff(
    old: Side, new: Side, left: Sequence[int], right: Sequence[int], *, replaces: bool = True
) -> Pairs:
    """Pair equal tokens in order and, with `replaces`, the lone words that lie between them."""
    same = _common_subsequence(old.texts(left), new.texts(right))
    pairs = {(left[i], right[j]) for i, j in same}
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *same, (len(left), len(right))]):
        if replaces and next_i > i + 1:
            pairs |= replaced(old, new, left[i + 1 : next_i], right[j + 1 : next_j])
    return pairs


def line_diff(old: Side, new: Side) -> Pairs:
    """Pair the tokens of the lines that are kept."""
    left, right = old.lines(), new.lines()
    same = _common_subsequence(list(map(old.texts, left)), list(map(new.texts, right)))
    return {pair for i, j in same for pair in zip(left[i], right[j], strict=True)}


def _common_subsequence(a: Sequence[Hashable], b: Sequence[Hashable]) -> list[tuple[int, int]]:
    """A longest one: the common start, then Hyyrö's bit-parallel table.

    It is written out because the scores depend on which of the longest is chosen.
    """
    head = next(
        (i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b))
    )
    places: dict[Hashable, int] = defaultdict(int)
    for j, item in enumerate(b[head:]):
        places[item] |= 1 << j
    # A set bit says that this item of `b` adds nothing to the length so far.
    all_set = (1 << (len(b) - head)) - 1
    rows = [all_set]
    for item in a[head:]:
        hits = rows[-1] & places[item]
        rows.append(((rows[-1] + hits) | (rows[-1] - hits)) & all_set)
    backwards, i, j = [], len(a) - 1, len(b) - 1
    while min(i, j) >= head:
        if a[i] == b[j]:
            backwards.append((i, j))
            i, j = i - 1, j - 1
        elif (rows[i - head + 1] >> (j - head)) & 1:
            j -= 1
        else:
            i -= 1
    return [(i, i) for i in range(head)] + backwards[::-1]
