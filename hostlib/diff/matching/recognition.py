"""Whether a reader would take new code for old code that moved.

The further apart two pieces are, the likelier it is that they are alike by chance. `i += 1`
swapped with the line below it has moved. Deleted here and added 300 lines down, it is two edits.
"""

from enum import Enum
from typing import Final, NamedTuple

from hostlib.diff.matching.candidates import C, Offer

#: Code that occurs this often, such as `return nil`, was typed again and did not come from afar.
COMMON_COUNT: Final = 3


class _Least(NamedTuple):
    """What a move must have. Sizes are those of the smaller piece, without whitespace."""

    equal_words: int
    equal_bytes: int
    edited_words: int
    edited_likeness: float
    #: For two definitions that have the same name.
    namesake_likeness: float


class Distance(Enum):
    #: Children of one parent, in another order.
    SIBLINGS = _Least(2, 4, 3, 0.62, 0.0)
    #: In one function, or in a function and one that was extracted from it or inlined in it.
    NEAR = _Least(2, 8, 3, 0.6, 0.4)
    FAR = _Least(3, 16, 6, 0.8, 0.4)
    OTHER_FILE = _Least(3, 60, 12, 0.8, 0.6)


def is_recognisable(offer: Offer[C], distance: Distance, *, is_definition: bool) -> bool:
    before, after, share = offer
    least = distance.value
    if is_definition and offer.is_namesake and share >= least.namesake_likeness:
        return True
    words = min(len(before.words), len(after.words))
    if min(len(before.key), len(after.key)) < least.equal_bytes:
        return False
    if share == 1:
        return words >= least.equal_words
    return words >= least.edited_words and share >= least.edited_likeness
