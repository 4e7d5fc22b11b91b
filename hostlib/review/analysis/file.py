"""All that a review needs of one file's trees, as plain data: trees cannot leave a worker."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import repeat
from typing import Final

from hostlib.diff import engine
from hostlib.diff.align.alignment import Alignment
from hostlib.diff.edit import Inside, Marked, levels_of
from hostlib.diff.inputs import DiffSide, Inputs
from hostlib.diff.options import Options
from hostlib.diff.responses import line_response
from hostlib.diff.result import StructuralDiff
from hostlib.diff.verdict.cosmetic.judging import label_cosmetic
from hostlib.errors import Fallback
from hostlib.lockfiles import LockReading, is_lock_file, read_lock
from hostlib.records import NamedTuple, replace
from hostlib.review.analysis.edit_sites import Sites, sites_of
from hostlib.review.analysis.enclosing import enclosings
from hostlib.review.analysis.move_candidates import MoveCandidate, move_candidates
from hostlib.review.analysis.outline import DeclarationOutline, outline_of
from hostlib.review.analysis.places import PlaceNamer
from hostlib.review.results.review import Enclosing
from hostlib.syntax.cell_page import pages_of
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.swaps import Swap, Swaps, is_name


class ChangeFacts(NamedTuple):
    """What the trees tell of one change."""

    definition: str | None
    #: For a move, the definition that it left.
    origin: str | None
    enclosing: Enclosing | None
    #: Set if the change replaces one name with another.
    swap: Swap | None
    #: `definition` is a path of keys in settings or data.
    is_key_path: bool = False


class Analysis(NamedTuple):
    diff: StructuralDiff
    alignment: Alignment
    #: An item for each change of `diff`.
    facts: tuple[ChangeFacts, ...] = ()
    #: The deleted and the inserted nodes that may be ends of a move between files.
    gone: tuple[MoveCandidate, ...] = ()
    new: tuple[MoveCandidate, ...] = ()
    lock: LockReading | None = None
    sites: Sites = Sites()
    #: Tells the reader that the analysis was cut short, if it was.
    remark: str | None = None
    outline: DeclarationOutline | None = None


_UNKNOWN: Final = ChangeFacts(definition=None, origin=None, enclosing=None, swap=None)
_NO_NOTES: Final = "the time ran out before its changes could be named or grouped"


def analyse(
    before: DiffSide, after: DiffSide, options: Options, finds_moves: bool, is_one_path: bool
) -> Analysis:
    """Compare one file, and read from its trees what the review needs. This is a worker's task."""
    with engine.comparing(before, after, options) as comparison:
        diff, alignment, trees, _ = comparison
        if trees and not before.hunks:
            alignment.pages = pages_of(trees)
            if options.with_colors:
                _keep_colors(alignment, trees)
        plain = Analysis(diff, alignment)
        try:
            noted = _with_notes(plain, comparison, (before, after), finds_moves)
            paths = after.path if is_one_path else before.path, after.path
            return noted._replace(outline=None if before.hunks else outline_of(comparison, paths))
        except Fallback:  # The diff is done and true, and is worth more than its notes.
            return plain._replace(facts=(_UNKNOWN,) * len(diff.changes), remark=_NO_NOTES)


def _keep_colors(alignment: Alignment, trees: tuple[SyntaxTree, SyntaxTree]) -> None:
    """Store the syntax colours near the edits, while the trees are at hand.

    A file with blocks is skipped: parsing one of those might crash, and cost the file its diff.
    """
    if not (trees[1].profile.hosts or trees[1].profile.is_notebook):
        from hostlib.view.coloring import colors_near_edits  # Plain output does not need it.

        alignment.colors = colors_near_edits(alignment, trees)


def analyse_lock(format_name: str, before: DiffSide, after: DiffSide, options: Options) -> Analysis:
    """Compare a lock file by line, and read its packages and warnings.

    No tree is made, so no limit of size or time can cost the file its warnings.
    """
    inputs = Inputs(before, after, options)
    lock = read_lock(format_name, inputs.old, inputs.new)
    reason = Fallback("lock_file", "a review reads it by line")
    diff = line_response(inputs, lock.alignment, reason, ())
    diff = replace(diff, fallback_reason=str(reason), fallback_code=reason.code)
    return Analysis(
        diff, lock.alignment, lock=lock, sites=sites_of(lock.alignment, wants_patterns=False)
    )


def _with_notes(
    plain: Analysis,
    comparison: engine.Comparison,
    sides: tuple[DiffSide, DiffSide],
    finds_moves: bool,
) -> Analysis:
    """Add the sites, the facts of each change and the move candidates to an analysis.

    This shares the diff's time limit, and raises `Fallback` when that runs out.
    """
    diff, alignment, trees, attempt = comparison
    if diff.changed:
        # No edit in a lock file is folded as a repeat.
        wants_patterns = not is_lock_file(diff.path_b)
        plain = plain._replace(sites=sites_of(alignment, wants_patterns))
    if not (trees and (edits := alignment.edits) and attempt):
        return plain
    paths = sides[0].path, sides[1].path
    places, in_time = PlaceNamer(), attempt.deadline.checking
    levels = [list(levels_of(edit, trees)) for edit in in_time(edits)]
    # What a name refers to cannot be told from a hunk.
    swaps = repeat(None) if sides[0].hunks else _swaps([each[-1] for each in levels], paths)
    around = enclosings(levels, places, paths, attempt.deadline)
    facts = (
        ChangeFacts(
            definition=places.name(own),
            origin=_origin(own[-1], places),
            enclosing=enclosing,
            swap=swap,
            is_key_path=own[-1].after.profile.key_paths is not None,
        )
        for own, enclosing, swap in in_time(zip(levels, around, swaps, strict=False))
    )
    label_cosmetic(alignment, trees, attempt.deadline)
    gone, added = (
        tuple(in_time(move_candidates(side, trees, edits, attempt))) if finds_moves else ()
        for side in (0, 1)
    )
    return plain._replace(facts=tuple(facts), gone=gone, new=added)


def _origin(level: Inside, places: PlaceNamer) -> str | None:
    edit = level.edit
    return (
        places.name_in(level.before, edit.before) if edit.kind == "move" and edit.before else None
    )


def _swaps(innermost: Sequence[Inside], paths: tuple[str, str]) -> Iterator[Swap | None]:
    edited = defaultdict(list)
    for level in innermost:
        if level.edit.kind != "move":
            edited[level.trees].append(level.edit.ranges)

    @cache
    def swaps_in(trees: tuple[SyntaxTree, SyntaxTree]) -> Swaps:
        return Swaps(trees, paths, Marked(edited[trees]).overlap)

    for level in innermost:
        nodes = level.edit.nodes
        is_swap = level.edit.kind == "replace" and len(nodes) == 2 and all(map(is_name, nodes))
        yield swaps_in(level.trees).at(*nodes) if is_swap else None
