"""From two nodes to the edits between them: the whole algorithm, a pass at a time."""

from collections.abc import Iterator

from hostlib.diff.descent import is_blank
from hostlib.diff.edit import Edit, kind_of
from hostlib.diff.marks import mark
from hostlib.diff.options import Budget
from hostlib.diff.pool import Pool
from hostlib.diff.region import Match, Region, Segment
from hostlib.diff.reparenting import Reparenting
from hostlib.diff.tokens import TokenAligner
from hostlib.diff.words import token_edits
from hostlib.syntax.node import Node


def find_edits(before: Node, after: Node, budget: Budget) -> list[Edit]:
    """The edits that turn the inside of one container into that of another, in no order."""
    pool = Pool(budget)
    pool.match(before, after)
    edits = list(_move_edits(pool.moves))
    doubts = []
    for region in pool.regions:
        segments = list(region.segments())
        if _keep_common_tokens(region, segments, budget):
            segments = list(region.segments())
        edits += _segment_edits(segments, budget)
        if any(segment.kept for segment in segments):
            shape = Reparenting(region, segments)
            edits += (moves := shape.moves())
            if not moves and (doubt := shape.doubt()):
                doubts.append(doubt)
    # With no other edit to explain it, any change of shape is reported.
    return edits + [edit for edit, respaced in doubts if respaced or not edits]


def in_reading_order(edits: list[Edit]) -> list[Edit]:
    """By place in the after text; there, deletes first, and a move before what it holds."""

    def place(edit: Edit) -> tuple[int, int, int]:
        if edit.after is None:
            return edit.position, 0, edit.before[0] if edit.before else 0
        return edit.position, 1 if edit.kind == "move" else 2, -edit.after[1]

    return sorted(edits, key=place)


def _keep_common_tokens(region: Region, segments: list[Segment], budget: Budget) -> bool:
    """Match the tokens that the two sides of each segment share, and say if there were any."""
    contested = [segment for segment in segments if segment.before and segment.after]
    if not contested:
        return False
    aligner = TokenAligner(budget, is_broken=region.is_broken)
    found = [(gap, pair) for gap, olds, news, _ in contested for pair in aligner.align(olds, news)]
    for gap, (before, after) in found:
        match = Match(before, after, is_move=False)
        region.take(before, gap.before.parent, match)
        region.take(after, gap.after.parent, match)
    return bool(found)


def _segment_edits(segments: list[Segment], budget: Budget) -> Iterator[Edit]:
    position = 0
    for gap, olds, news, kept in segments:
        budget.spend(1)
        if kept:
            yield from _edits_inside_token(kept)
            position = kept.after.visible_range()[1]
        else:
            yield from mark(olds, news, max(position, gap.after.start), budget)


def _edits_inside_token(match: Match) -> list[Edit]:
    before, after, _ = match
    if not (before.style or after.style):
        return []
    return (
        []
        if before.style and after.style and before.key == after.key
        else token_edits(before, after)
    )


def _move_edits(moves: list[Match]) -> Iterator[Edit]:
    """One edit for each moved node, together with the comments and the comma that went with it."""
    groups: list[list[Match]] = []
    for move in sorted(moves, key=lambda move: move.after.start):
        yield from _edits_inside_token(move)
        if groups and _travels_with(groups[-1][-1], move):
            groups[-1].append(move)
        else:
            groups.append([move])
    for group in groups:
        before = [move.before for move in group]
        main = [node for node in before if node.is_named and not node.is_attached] or before[:1]
        yield Edit.move(kind_of(main), before, [move.after for move in group])


def _travels_with(last: Match, move: Match) -> bool:
    for one, other in ((last.before, move.before), (last.after, move.after)):
        if one.parent is not other.parent or one.end > other.start:
            return False
        if not is_blank(one.tree.text, one.end, other.start):
            return False
    node = move.before
    is_trailer = not node.is_named or (node.is_comment and not node.is_statement)
    return is_trailer or (last.before.is_attached and last.before.is_statement)
