"""Moves as findings, each with the edits inside it."""

from collections.abc import Iterator, Sequence
from typing import Final

from hostlib.diff.result import Change
from hostlib.render.findings import Finding, finding_at, moved_here, rows_of, told
from hostlib.render.markdown import summary_of
from hostlib.render.text import count
from hostlib.review.results.review import Group, Review

#: Less than this is read faster than a comment on it, unless it is a whole definition.
MIN_MOVED_LINES: Final = 3
RESHAPING: Final = ("extract", "inline")

_MAX_EDITS: Final = 12


def move_finding(
    review: Review, move: Change, sentence: str, edits: Sequence[Change], group: Group | None
) -> Finding:
    if group and group.kind in RESHAPING:
        sentence = f"{summary_of(group)}. {sentence}"
    lines = [f"{sentence} It has {count(len(edits), 'edit')}:" if edits else sentence]
    for edit in edits[:_MAX_EDITS]:
        line = f"Line {edit.after.start_row + 1}: " if edit.after else ""
        lines.append(line + told(review, edit))
    if len(edits) > _MAX_EDITS:
        lines.append(f"And {len(edits) - _MAX_EDITS:,} more.")
    return finding_at(move, "edited move" if edits else "move", "\n  - ".join(lines), None)


def moves_between_files(review: Review) -> Iterator[tuple[str, Finding]]:
    """Each where it arrives. That a file was split or merged is told once, in the summary."""
    for move in review.cross_file_moves:
        group = None if move.group is None else review.groups[move.group]
        is_large = bool(move.name) or len(rows_of(move.after)) >= MIN_MOVED_LINES
        if move.changes or (group.kind in RESHAPING if group else is_large):
            whole = move.as_change()
            sentence = moved_here(review, move) + ("." if move.changes else ", unchanged.")
            yield move.after.path, move_finding(review, whole, sentence, move.changes, group)
