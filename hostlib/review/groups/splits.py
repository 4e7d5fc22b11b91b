"""Files that were split or merged: several moves out of one file, or into one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Final

from hostlib.diff.result import Span
from hostlib.review.groups.candidates import ChangeKey, ComparedFile, GroupCandidate, quoted_list
from hostlib.review.results.review import CrossFileMove, Quote

_MIN_MOVES: Final = 2


def splits(
    files: Sequence[ComparedFile], moves: Sequence[CrossFileMove]
) -> Iterator[GroupCandidate]:
    """Yield a group for each file that was split or merged.

    A group explains its moves, but not the edits inside them, which still have to be read.
    """
    if len(moves) < _MIN_MOVES:
        return
    statuses = {file.review.path: file.review.status for file in files}
    keys: dict[tuple[Span | None, Span | None], ChangeKey] = {
        (change.before, change.after): (file.number, index)
        for file in files
        for index, change in enumerate(file.changes)
    }

    def changes_of(own: list[CrossFileMove]) -> list[ChangeKey]:
        ends = (end for move in own for end in ((move.before, None), (None, move.after)))
        return [keys.pop(end) for end in ends if end in keys]

    for path, own in _by_path(moves, 0).items():
        # Code that only goes to files which were there already is just moved.
        is_gone = statuses.get(path) == "deleted"
        own = [move for move in own if is_gone or statuses[move.after.path] == "added"]
        parts = sorted({move.after.path for move in own})
        # A deleted file whose code all went to one other file was merged or renamed, not split.
        min_parts = 2 if is_gone else 1
        if len(own) >= _MIN_MOVES and len(parts) >= min_parts:
            what = (
                (Quote(path), " into ", *quoted_list(parts))
                if is_gone
                else (*quoted_list(parts), " off ", Quote(path))
            )
            yield GroupCandidate("split", ("Split ", *what), changes_of(own), moves=own)
    for path, own in _by_path(moves, 1).items():
        own = [move for move in own if statuses.get(move.before.path) == "deleted"]
        parts = sorted({move.before.path for move in own})
        if len(own) >= _MIN_MOVES and (len(parts) > 1 or statuses[path] != "added"):
            summary = "Merged ", *quoted_list(parts), " into ", Quote(path)
            yield GroupCandidate("merge", summary, changes_of(own), moves=own)


def _by_path(moves: Sequence[CrossFileMove], side: int) -> dict[str, list[CrossFileMove]]:
    found = defaultdict(list)
    for move in moves:
        found[(move.before, move.after)[side].path].append(move)
    return found
