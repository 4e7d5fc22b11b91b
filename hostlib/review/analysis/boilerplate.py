"""Whether two pieces of code are alike because one came from the other, or only by habit.

`if err != nil { return err }` that leaves one function and appears in another has not moved: it was
typed again. So is a line that the files have in other places too.
"""

from collections import Counter
from collections.abc import Callable
from typing import Final

from hostlib.syntax.conventions import Conventions
from hostlib.syntax.node import split_words
from hostlib.syntax.source import Source

#: Code that shares fewer distinctive words than this may well have been written twice.
MIN_DISTINCTIVE_WORDS: Final = 3
# A line that the files also have in this many other places is boilerplate.
_BOILERPLATE_COPIES: Final = 2


def line_counts(source: Source) -> Counter[bytes]:
    """Count how often a text has each line, ignoring spaces and tabs."""
    return Counter(_lines(source.text))


def distinctive_words(
    texts: tuple[bytes, bytes], conventions: Conventions, copies: Callable[[bytes], int]
) -> set[bytes]:
    """The words that two texts share outside boilerplate.

    `copies` is given a line without its whitespace, and says in how many other places it stays.
    """
    old, new = (
        {
            word
            for line in conventions.stock_code.sub(b"", text).split(b"\n")
            if copies(*_lines(line)) < _BOILERPLATE_COPIES
            for word in split_words(line)
        }
        for text in texts
    )
    return {word for word in old & new if not conventions.stock_word.fullmatch(word)}


def _lines(text: bytes) -> list[bytes]:
    return text.translate(None, b" \t").split(b"\n")
