"""Whether a reader would take new code for old code that moved.

The further apart two pieces are, the likelier it is that they are alike by chance. `i += 1`
swapped with the line below it has moved. Deleted here and added 300 lines down, it is two edits.
"""

from enum import Enum
from typing import Final, NamedTuple

from hostlib.diff.matching.candidates import C, Offer

#: Code that occurs this often, such as `return nil`, was typed again and did not come from afar.
COMMON_COUNT: Final = 3
# A mark and the eye's jump to it cost as much reading as a few tokens, so an edited move must
# keep this many more than one that is not.
_TOKENS_PER_EDIT: Final = 3


class _Least(NamedTuple):
    """What a move must have."""

    #: The words and the punctuation marks that it keeps, and the words among those.
    tokens: int
    words: int
    #: If it was edited.
    likeness: float
    #: If it is a definition that has kept its name. Its size then does not matter.
    namesake_likeness: float


class Distance(Enum):
    #: Children of one parent, in another order.
    SIBLINGS = _Least(2, 2, 0.6, 0.0)
    #: In one function, or in a function and one that was extracted from it or inlined in it.
    NEAR = _Least(4, 2, 0.6, 0.4)
    FAR = _Least(7, 3, 0.8, 0.4)
    OTHER_FILE = _Least(16, 6, 0.8, 0.6)


def is_recognisable(offer: Offer[C], distance: Distance, *, is_definition: bool) -> bool:
    before, after, share = offer
    least = distance.value
    if is_definition and offer.is_namesake and share >= least.namesake_likeness:
        return True
    words = share * min(len(before.words), len(after.words))
    tokens = words + share * min(len(before.punctuation), len(after.punctuation))
    if share < 1:
        tokens -= _TOKENS_PER_EDIT
    return share >= least.likeness and words >= least.words and tokens >= least.tokens
