"""Leaving the changes of some aspects out of what a review shows. No verdict changes by it."""

from collections import Counter
from collections.abc import Sequence

from hostlib.diff.result import ASPECTS, Aspect
from hostlib.errors import HostlibError
from hostlib.records import replace
from hostlib.review.results.review import LeftOut, Review


def checked_aspects(names: Sequence[str]) -> list[Aspect]:
    choices = ", ".join(ASPECTS)
    if isinstance(names, str) or not isinstance(names, Sequence):
        raise HostlibError("invalid_parameter", f"ignore must be a list of some of {choices}")
    for name in names:
        if name not in ASPECTS:
            raise HostlibError("invalid_parameter", f"cannot ignore {name!r}, only {choices}")
    return [aspect for aspect in ASPECTS if aspect in names]


def ignoring(review: Review, aspects: Sequence[str]) -> Review:
    """The changes stay in the result, and `left_out` tells each view to leave them unmarked."""
    if not (asked := checked_aspects(aspects)):
        return review
    counts = Counter(note.aspect for file in review.files for note in file.notes)
    more = (LeftOut(aspect, counts[aspect]) for aspect in asked if counts[aspect])
    return replace(review, left_out=(*review.left_out, *more))
