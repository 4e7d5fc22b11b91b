"""All that a review needs of one file's trees, as plain data: trees cannot leave a worker."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from hostlib.diff import engine
from hostlib.diff.edits.edit import Inside
from hostlib.diff.inputs import Side
from hostlib.diff.options import Options
from hostlib.diff.result import StructuralDiff
from hostlib.review.analysis.cosmetic import Cosmetic, cosmetics_of
from hostlib.review.analysis.edit_sites import Sites, sites_of
from hostlib.review.analysis.enclosing import enclosings
from hostlib.review.analysis.locks import LockReading, read_lock
from hostlib.review.analysis.loose import Loose, loose_nodes
from hostlib.review.analysis.places import Places, extent_of, levels_of
from hostlib.review.analysis.swaps import Swap, Swaps, is_swap
from hostlib.review.results.review import Enclosing


class Known(NamedTuple):
    """What the trees tell of one change."""

    definition: str | None
    #: For a move, the definition that it left.
    origin: str | None
    enclosing: Enclosing | None
    swap: Swap | None
    cosmetic: Cosmetic | None


class Analysis(NamedTuple):
    diff: StructuralDiff
    #: An item for each change of `diff`.
    known: tuple[Known, ...] = ()
    gone: tuple[Loose, ...] = ()
    new: tuple[Loose, ...] = ()
    lock: LockReading = LockReading()
    sites: Sites = Sites()


def analyse(before: Side, after: Side, options: Options, find_loose: bool) -> Analysis:
    with engine.comparing(before, after, options) as (diff, trees, edits, attempt):
        sources = [tree.source for tree in trees or ()]
        old, new = sources or (side.source(options) for side in (before, after))
        lock = read_lock(old, new, diff)
        sites = sites_of(before.data, after.data, diff) if diff.changed else Sites()
        if not (trees and edits and attempt):
            return Analysis(diff, lock=lock, sites=sites)
        places = Places()
        levels = [list(levels_of(edit, trees)) for edit in edits]
        known = map(
            Known,
            map(places.name, levels),
            (_origin(each[-1], places) for each in levels),
            enclosings(levels, places, (before.path, after.path)),
            _swaps([each[-1] for each in levels], places),
            cosmetics_of(trees, edits, attempt),
        )
        gone, added = (
            tuple(loose_nodes(side, trees, edits, attempt)) if find_loose else () for side in (0, 1)
        )
        return Analysis(diff, tuple(known), gone, added, lock, sites)


def _origin(level: Inside, places: Places) -> str | None:
    edit = level.edit
    return (
        places.name_in(level.before, edit.before) if edit.kind == "move" and edit.before else None
    )


def _swaps(innermost: Sequence[Inside], places: Places) -> Iterator[Swap | None]:
    swaps_in = cache(Swaps)
    for level in innermost:
        if is_swap(level.edit):
            yield swaps_in(*level.trees).at(level.edit, places.definitions(*extent_of(level)))
        else:
            yield None
