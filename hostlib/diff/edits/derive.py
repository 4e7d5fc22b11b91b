"""From a mapping to its edits."""

from collections import Counter
from collections.abc import Iterator

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.edit import Edit, OffsetPair
from hostlib.diff.edits import broken
from hostlib.diff.edits.marks import mark
from hostlib.diff.edits.moves import move_edits
from hostlib.diff.edits.narrowing import edits_inside_token, text_edits
from hostlib.diff.edits.reparenting import Reparenting
from hostlib.diff.matching.mapping import Mapping, NodePair
from hostlib.diff.matching.steps import Step, steps_of
from hostlib.diff.options import MatchBudget


def edits_of(mapping: Mapping) -> list[Edit]:
    """Make edits of the unpaired nodes, and moves of what changed order or parent. Unsorted."""
    edits: list[Edit] = []
    moved = [[move] for move in mapping.moves]
    unexplained = []
    for move in mapping.moves:
        edits += edits_inside_token(move.before, move.after)
    for region in mapping.regions:
        steps = list(steps_of(mapping, region))
        edits += _marks(steps, mapping.budget)
        if any(step.kept for step in steps):
            shape = Reparenting(mapping, region, steps)
            runs = shape.runs_with_new_parents()
            moved += runs
            if not runs and (regrouped := shape.regrouped_run()):
                unexplained.append(regrouped)
    # With no other edit to explain it, any change of shape is reported.
    moved += [run for run, is_respaced in unexplained if is_respaced or not (edits or moved)]
    if moved and any(edit.may_hold_code for edit in edits):
        edits = list(_with_moved_tokens_as_text(edits, moved))
    # A move whose whole range is also deleted, inserted or replaced keeps nothing, and is dropped.
    gone, added = ({edit.ranges[side] for edit in edits} if moved else set() for side in (0, 1))
    moves = move_edits(mapping, moved)
    edits += [move for move in moves if move.before not in gone and move.after not in added]
    old, new = (root.tree for root in mapping.roots)
    if len(moved) > 1:
        for side in (0, 1):
            edits = _without_empty_duplicate_moves(Alignment(old.source, new.source, edits), side)
    if old.has_error or new.has_error:
        return [edit for edit in edits if not broken.is_only_relexed(edit, old, new)]
    return edits


def _without_empty_duplicate_moves(alignment: Alignment, side: int) -> list[Edit]:
    """Drop the one of two moves with the same range on `side` that has no unmarked text.

    In YAML a node and its only child can pair with two different nodes. Both moves then start from
    one range, and only one of them can own its text.
    """
    edits, other_text = list(alignment.edits), alignment.sources[1 - side].text
    uses = Counter(edit.ranges[side] for edit in edits if edit.kind == "move")
    if len(uses) == uses.total():
        return edits
    return [
        edit
        for index, edit in enumerate(edits)
        if edit.kind != "move"
        or uses[edit.ranges[side]] == 1
        or any(other_text[start:end].strip() for start, end in alignment.kept(index)[1 - side])
    ]


def _with_moved_tokens_as_text(edits: list[Edit], moved: list[list[NodePair]]) -> Iterator[Edit]:
    """Compare a moved script or fence as text: as a block, its edits could lie outside the move."""
    tokens = {pair.before for run in moved for pair in run}
    for edit in edits:
        if edit.may_hold_code and edit.nodes[0] in tokens:
            yield from text_edits(*edit.nodes)
        else:
            yield edit


def in_reading_order(edits: list[Edit]) -> list[Edit]:
    """Sort by place in the after text. At one place, deletes come first, and then moves."""

    def order(edit: Edit) -> tuple[int, int, int]:
        if edit.after is None:
            return edit.place.after, 0, edit.place.before
        return edit.place.after, 1 if edit.kind == "move" else 2, -edit.after[1]

    return sorted(edits, key=order)


def _marks(steps: list[Step], budget: MatchBudget) -> Iterator[Edit]:
    old_at = new_at = 0
    for hole, olds, news, kept in steps:
        budget.spend(1)
        if kept:
            yield from edits_inside_token(kept.before, kept.after)
            old_at, new_at = kept.before.visible_range()[1], kept.after.visible_range()[1]
        else:
            place = OffsetPair(max(old_at, hole.before.start), max(new_at, hole.after.start))
            yield from mark(olds, news, place, budget)
