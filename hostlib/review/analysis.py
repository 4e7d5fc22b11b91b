"""All that a review needs of one file's trees, as plain data: trees cannot leave a worker."""

from functools import cache
from typing import NamedTuple

from hostlib.diff import engine
from hostlib.diff.inputs import Side
from hostlib.diff.options import Options
from hostlib.diff.result import StructuralDiff
from hostlib.review.loose import Loose, loose_nodes
from hostlib.review.places import Places, extent_of, levels_of
from hostlib.review.swaps import Swap, Swaps, is_swap


class Analysis(NamedTuple):
    """`definitions` and `swaps` have an item for each change of `diff`."""

    diff: StructuralDiff
    definitions: tuple[str | None, ...] = ()
    swaps: tuple[Swap | None, ...] = ()
    gone: tuple[Loose, ...] = ()
    new: tuple[Loose, ...] = ()


def analyse(before: Side, after: Side, options: Options, find_loose: bool) -> Analysis:
    with (
        engine.collector_paused(),
        engine.comparing(before, after, options) as (diff, trees, edits, attempt),
    ):
        if not (trees and edits and attempt):
            return Analysis(diff)
        places, swaps_in = Places(), cache(Swaps)
        names: list[str | None] = []
        swaps: list[Swap | None] = []
        for edit in edits:
            *_, innermost = levels = list(levels_of(edit, trees))
            names.append(places.name(levels))
            if is_swap(innermost.edit):
                around = places.definitions(*extent_of(innermost))
                swaps.append(swaps_in(*innermost.trees).at(innermost.edit, around))
            else:
                swaps.append(None)
        gone, new = (
            tuple(loose_nodes(side, trees, edits, attempt)) if find_loose else () for side in (0, 1)
        )
        return Analysis(diff, tuple(names), tuple(swaps), gone, new)
