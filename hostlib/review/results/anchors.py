"""From some lines of a file to a place where GitHub takes a review comment."""

from typing import Any, Final, Literal

from hostlib.diff.options import require_count
from hostlib.errors import HostlibError
from hostlib.records import record
from hostlib.review.results.hunks import ForgeDiff, ForgeHunk
from hostlib.review.results.review import Review
from hostlib.syntax.source import to_bytes

_SIDES: Final = {"before": 0, "LEFT": 0, "after": 1, "RIGHT": 1}
# A model that has read many diffs writes these before a path.
_PREFIXES: Final = ("", "./", "/", "a/", "b/")


@record
class Anchor:
    """Lines of one hunk of GitHub's diff. They count from 1, and `line` is the last."""

    path: str
    side: Literal["LEFT", "RIGHT"]
    start_line: int
    line: int

    def comment(self, body: str) -> dict[str, Any]:
        """An item of `comments` in GitHub's "create a review" request."""
        start = {"start_line": self.start_line, "start_side": self.side}
        return {
            "path": self.path,
            "body": body,
            **(start if self.start_line < self.line else {}),
            "line": self.line,
            "side": self.side,
        }


class Anchors:
    """The places of a review that take a comment. Make one, and ask it for each finding.

    `patch` is the forge's own unified diff of the change. Without it, git's is used.
    """

    def __init__(self, review: Review, patch: str | bytes | None = None) -> None:
        if not isinstance(review, Review) or not isinstance(patch, str | bytes | None):
            raise HostlibError(
                "invalid_parameter", "Anchors takes a Review, and a patch as text or bytes"
            )
        self._diff = ForgeDiff(review, None if patch is None else to_bytes(patch))
        by_old_path = {file.old_path: file for file in review.files if file.old_path}
        by_path = {file.path: file for file in review.files}
        #: For each side, the files by either name. If a rename freed a path that another file
        #: took, the path means the file that has it on that side.
        self._files = by_path | by_old_path, by_old_path | by_path

    def find(
        self,
        path: str,
        line: int,
        end_line: int | None = None,
        *,
        side: Literal["before", "after", "LEFT", "RIGHT"] = "after",
        within: int = 0,
    ) -> Anchor | None:
        """The anchor for a line or a range, counted from 1; None if the diff shows none of it.

        A range is clipped to one hunk. What misses the diff by at most `within` lines goes to
        the nearest line of it. A renamed file is known by both of its names.
        """
        ends = line, line if end_line is None else end_line
        if not isinstance(path, str) or any(type(end) is not int for end in ends):
            raise HostlibError("invalid_parameter", "path must be text, and a line an integer")
        if not isinstance(side, str) or side not in _SIDES:
            raise HostlibError("invalid_parameter", f"side must be one of {', '.join(_SIDES)}")
        require_count("within", within)
        files = (self._files[_SIDES[side]].get(path.removeprefix(each)) for each in _PREFIXES)
        if not (file := next(filter(None, files), None)):
            return None
        number = 0 if file.status == "deleted" else _SIDES[side]
        shown, rows = self._diff.of(file, number), range(min(ends) - 1, max(ends))
        if not (hunk := shown.hunk_at(rows)):
            near = shown.touched(range(rows.start - within, rows.stop + within))
            edges = [(each.rows[number][end], each) for each in near for end in (0, -1)]
            if not edges:
                return None
            row, hunk = min(edges, key=lambda edge: max(rows.start - edge[0], edge[0] - rows[-1]))
            rows = range(row, row + 1)
        return _clipped(shown.path, hunk, number, rows)


def _clipped(path: str, hunk: ForgeHunk, side: int, rows: range) -> Anchor:
    shown = hunk.rows[side]
    first, last = max(shown.start, rows.start), min(shown.stop, rows.stop) - 1
    if side:
        return Anchor(path=path, side="RIGHT", start_line=first + 1, line=last + 1)
    # On the left GitHub takes only removed lines. A line that stays has its place on the right.
    if removed := hunk.changed_in(0, rows):
        return Anchor(path=path, side="LEFT", start_line=removed[0] + 1, line=removed[-1] + 1)
    return Anchor(
        path=path, side="RIGHT", start_line=hunk.context[first] + 1, line=hunk.context[last] + 1
    )
