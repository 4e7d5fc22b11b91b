"""The edits that a line diff buries: among reformatted lines, or lines that groups explain."""

from collections import Counter
from collections.abc import Mapping
from typing import Final, Literal, NamedTuple

from hostlib.diff.result import Change
from hostlib.review.results.review import ChangeNote, FileReview, Review
from hostlib.view import AlignedView, Row

_Weight = Literal["edit", "noise"]

_MECHANICAL: Final = ("rename", "repeat", "style", "dependency")
# Two edits are in one stretch if at most twice this many lines part them.
_NEARBY_LINES: Final = 2


class _Share(NamedTuple):
    """Edits are buried if this many lines are noise, and this many for each edited line."""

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
        self._view = view
        self._weights = [
            _weight(review, *each) for each in zip(view.diff.changes, file.notes, strict=True)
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
        lines = [(side, line) for side, line in enumerate((row.before, row.after)) if line]
        # Past the file's own changes are those of code that moved between files.
        weights = {
            "edit" if mark.change is None else self._weights[mark.change]
            for _, line in lines
            for mark in line.marks
            if mark.change is None or mark.change < len(self._weights)
        }
        if "edit" in weights:
            return "edit"
        if not any(line.text.strip() for _, line in lines):
            return None
        # These texts have their line ends, as the forge's diff does.
        differs = len({self._view.lines(side)[line.row] for side, line in lines}) == 2
        return "noise" if differs or row.kind == "layout" or "noise" in weights else None


def _weight(review: Review, change: Change, note: ChangeNote) -> _Weight | None:
    if note.group is not None and review.groups[note.group].kind in _MECHANICAL:
        return "noise"
    return None if change.kind == "move" or note.moved_across_files or note.aspect else "edit"


def is_mechanical(review: Review, noises: Mapping[str, Noise]) -> bool:
    """True if a review is so much noise that it buries each edit, in whichever file.

    A lock file does not count: nobody reads it on the way to the code.
    """
    locks = {path for group in review.groups if group.kind == "dependency" for path in group.paths}
    counts = (noise.counts for path, noise in noises.items() if path not in locks)
    return _IN_REVIEW.buries(sum(counts, Counter()))
