"""Marks on the words that differ in two lines."""

from collections.abc import Iterator
from itertools import accumulate, cycle, pairwise
from typing import Final

from rapidfuzz.distance import Postfix, Prefix

from hostlib.diff.result import ChangeKind
from hostlib.diff.sequence import Indexes, gaps_between
from hostlib.diff.words import Words, kept_words
from hostlib.lazy import regex
from hostlib.syntax.source import Range, to_bytes
from hostlib.view.painting import Mark

# The equal ends of a long line are cut off at this distance from where it differs.
_END_CHARS: Final = 100
# These are the engine's words, except that `1.2.3` and `>=` are one word each. A backslash stands
# alone, since it is more often in a path than an escape.
_WORD: Final = regex(
    rb"((?:\w++|(?<=\d)\.(?=\d)|[\xc2-\xe1][\x80-\xbf]++)++|[<>=!]=++|&&|\|\||[-=]>"
    rb"|[\xc0-\xff][\x80-\xbf]*|`+|//+!?|[^ \t\n\f])"
)


def word_marks(before: str, after: str) -> tuple[list[Mark], list[Mark]] | None:
    """Return marks that cover each line, as kept or as differing. Return None for a rewrite."""
    # The equal ends of a long line, as in a minified file, need not be cut into words.
    head = int(Prefix.similarity(before, after))
    tail = int(Postfix.similarity(before[head:], after[head:]))
    head, tail = max(head - _END_CHARS, 0), max(tail - _END_CHARS, 0)
    texts = [to_bytes(text[head : len(text) - tail]) for text in (before, after)]
    old, new = (Words(text, 0, head + tail, _WORD) for text in texts)
    pairs = kept_words(old, new)
    if not pairs and not head + tail and (old.words or new.words):
        return None
    ranges = list(_differing(old, new, pairs))
    gone = _columns(texts[0], [each[0] for each in ranges], head)
    added = _columns(texts[1], [each[1] for each in ranges], head)
    return _covering(gone, len(before), "delete"), _covering(added, len(after), "insert")


def _differing(old: Words, new: Words, pairs: list[Indexes]) -> Iterator[tuple[Range, Range]]:
    """What each side has between two kept words, less the spaces that both have at its ends."""
    for olds, news in gaps_between(pairs, len(old.words), len(new.words)):
        firsts = old.spaces[olds.start], new.spaces[news.start]
        if olds or news or firsts[0] != firsts[1]:
            lasts = old.spaces[olds.stop], new.spaces[news.stop]
            head = int(Prefix.similarity(*firsts))
            starts = old.end_of(olds.start) + head, new.end_of(news.start) + head
            ends = old.end_of(olds.stop) + len(lasts[0]), new.end_of(news.stop) + len(lasts[1])
            tail = min(int(Postfix.similarity(*lasts)), ends[0] - starts[0], ends[1] - starts[1])
            yield (starts[0], ends[0] - tail), (starts[1], ends[1] - tail)


def _columns(text: bytes, ranges: list[Range], first_column: int) -> list[int]:
    """The starts and ends of some ranges of bytes, in characters."""
    edges = [edge for start, end in ranges if start < end for edge in (start, end)]
    sizes = (len(text[a:b].decode(errors="surrogatepass")) for a, b in pairwise([0, *edges]))
    return list(accumulate(sizes, initial=first_column))[1:]


def _covering(edges: list[int], length: int, kind: ChangeKind) -> list[Mark]:
    """Return marks for a whole line, which alternate at each edge between kept and differing."""
    return [
        Mark(kind, start, end, None, emphasised=differs, kept=not differs)
        for (start, end), differs in zip(pairwise([0, *edges, length]), cycle((False, True)))
        if start < end or not length
    ]
