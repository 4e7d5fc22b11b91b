"""The edits that a line diff buries: among reformatted lines, or lines that groups explain."""

from collections import Counter
from typing import Final, Literal, NamedTuple

from hostlib.review.result import FileReview, Review
from hostlib.view import AlignedView, Row

_Weight = Literal["edit", "noise"]

_MECHANICAL: Final = ("rename", "repeat", "style", "dependency")
# Two edits are in one stretch if at most twice this many lines part them.
_NEARBY_LINES: Final = 2


class _Share(NamedTuple):
    """How much noise it takes to bury edits: at least so many lines, and so many for each."""

    lines: int
    for_each_edit: int

    def buries(self, counts: Counter[_Weight]) -> bool:
        return counts["noise"] >= max(self.lines, self.for_each_edit * counts["edit"])


# The further the noise is from an edit, the more of it there must be for a reader to stop looking.
_IN_STRETCH: Final = _Share(4, 3)
_IN_FILE: Final = _Share(6, 3)
_IN_REVIEW: Final = _Share(8, 4)


class Noise:
    """The changed lines of one file, weighed."""

    def __init__(self, review: Review, file: FileReview, view: AlignedView) -> None:
        self._weights: list[_Weight | None] = [
            "noise"
            if note.aspect == "style"
            or (note.group is not None and review.groups[note.group].kind in _MECHANICAL)
            else None
            if change.kind == "move" or note.moved_across_files
            else "edit"
            for change, note in zip(view.diff.changes, file.notes, strict=True)
        ]
        self.counts: Counter[_Weight] = Counter()
        #: Each side and row of the file, in the stretches that are mostly noise.
        self._buried: set[tuple[int, int]] = set()
        for stretch in view.hunks(_NEARBY_LINES, layout=True):
            rows = [view[index] for index in stretch]
            counts = Counter(filter(None, map(self._weigh, rows)))
            self.counts += counts
            if _IN_STRETCH.buries(counts):
                self._buried.update(
                    (side, view.file_row(side, line.row))
                    for row in rows
                    for side, line in enumerate((row.before, row.after))
                    if line
                )

    def buries(self, side: int, row: int) -> bool:
        return (side, row) in self._buried or _IN_FILE.buries(self.counts)

    def _weigh(self, row: Row) -> _Weight | None:
        lines = [line for line in (row.before, row.after) if line]
        if row.kind == "same" or not any(line.text.strip() for line in lines):
            return None
        # Past the file's own changes are those of code that moved between files.
        weights = {
            "edit" if mark.change is None else self._weights[mark.change]
            for line in lines
            for mark in line.marks
            if mark.change is None or mark.change < len(self._weights)
        }
        is_reindented = len({line.text for line in lines}) == 2
        is_noise = row.kind == "layout" or is_reindented or "noise" in weights
        return "edit" if "edit" in weights else "noise" if is_noise else None


def is_mechanical(noises: list[Noise]) -> bool:
    """True if a review is so much noise that it buries each edit, in whichever file."""
    return _IN_REVIEW.buries(sum((noise.counts for noise in noises), Counter()))
