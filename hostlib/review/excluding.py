"""Leaving files out of a review. They are counted, and never approved."""

from collections.abc import Sequence

from hostlib.diff.options import Options
from hostlib.records import replace
from hostlib.review.analysis import triage
from hostlib.review.assembly import review_entries
from hostlib.review.results.review import LeftOut, Review
from hostlib.review.runner import Runner
from hostlib.sources.after_side import AfterSide
from hostlib.sources.entry import SUBMODULE, Entry
from hostlib.sources.patterns import ExclusionReason, PathPatterns


def review_remaining(
    entries: Sequence[Entry],
    excluded: PathPatterns,
    options: Options,
    runner: Runner,
    *,
    generated: bool = False,
    after_side: AfterSide | None = None,
) -> Review:
    """Review the entries that are not excluded, and count the changed ones that are.

    A renamed file is excluded only if both of its paths are.
    """
    remaining, differing = [], 0
    for entry in entries:
        if all(excluded.leaves_out(v.path, is_folder=v.mode == SUBMODULE) for v in entry.versions):
            if _differs(entry):
                differing += 1
        else:
            remaining.append(entry)
    review = review_entries(remaining, options, runner, generated=generated, after_side=after_side)
    return with_left_out(without_loose_ends_in(review, excluded), "excluded", differing)


def without_loose_ends_in(review: Review, excluded: PathPatterns) -> Review:
    kept = tuple(each for each in review.loose_ends if not excluded.leaves_out(each.path))
    return replace(review, loose_ends=kept)


def _differs(entry: Entry) -> bool:
    """False for a file that the caller gave with two equal sides."""
    return triage.status_of(entry) != "modified" or triage.classify(entry, None) != "unchanged"


def with_left_out(review: Review, reason: ExclusionReason, count: int) -> Review:
    """Note that `count` files were not read. Any such file makes the review "changed"."""
    if not count:
        return review
    left_out = (*review.left_out, LeftOut(reason=reason, count=count))
    return replace(review, classification="changed", left_out=left_out)
