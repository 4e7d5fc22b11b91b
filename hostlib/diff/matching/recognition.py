"""Whether a reader would take new code for old code that moved.

The further apart two pieces are, the likelier it is that they are alike by chance. `i += 1`
swapped with the line below it has moved. Deleted here and added 300 lines down, it is two edits.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from typing import Final

from hostlib.diff.matching.candidates import C, Offer, best_first, candidates, content
from hostlib.records import NamedTuple

#: Code that occurs this often, such as `return nil`, was typed again and did not come from afar.
COMMON_COUNT: Final = 3


class _MoveMinimum(NamedTuple):
    """The least that code must keep to count as moved."""

    words: int
    #: Sizes without whitespace: for a statement, for a part of one, and for either if edited.
    statement_bytes: int
    fragment_bytes: int
    edited_bytes: int
    likeness: float
    #: The likeness that is enough for a definition that has kept its name, whatever its size.
    namesake_likeness: float


class Distance(Enum):
    #: In one function, or in a function and one that was extracted from it or inlined in it.
    NEAR = _MoveMinimum(
        words=2,
        statement_bytes=8,
        fragment_bytes=13,
        edited_bytes=15,
        likeness=0.6,
        namesake_likeness=0.4,
    )
    FAR = _MoveMinimum(
        words=3,
        statement_bytes=16,
        fragment_bytes=24,
        edited_bytes=32,
        likeness=0.8,
        namesake_likeness=0.4,
    )
    OTHER_FILE = _MoveMinimum(
        words=3,
        statement_bytes=60,
        fragment_bytes=60,
        edited_bytes=60,
        likeness=0.8,
        namesake_likeness=0.6,
    )


def far_offers(
    olds: Sequence[C], news: Sequence[C], is_free: Callable[[C], bool]
) -> Iterator[Offer[C]]:
    """Offer the code that may have moved between blocks or between files, worthiest first."""
    return best_first(candidates(_uncommon(olds), _uncommon(news)), is_free)


def _uncommon(codes: Sequence[C]) -> list[C]:
    """Drop the unnamed statements that are added, or removed, in many places, as boilerplate."""
    counts = Counter(map(content, codes))
    return [code for code in codes if code.name or counts[content(code)] < COMMON_COUNT]


def is_recognisable(offer: Offer[C], distance: Distance) -> bool:
    before, after, share = offer
    least = distance.value
    if before.is_definition and offer.is_namesake and share >= least.namesake_likeness:
        return True
    words = share * min(len(before.words), len(after.words))
    size = share * min(len(before.key), len(after.key))
    if share < 1:
        least_bytes = least.edited_bytes
    elif before.is_statement and after.is_statement:
        least_bytes = least.statement_bytes
    else:
        least_bytes = least.fragment_bytes
    return share >= least.likeness and words >= least.words and size >= least_bytes
