"""From some lines of a file to a place where GitHub takes a review comment."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from typing import Any, Final, Literal

from hostlib.diff.options import require_count
from hostlib.errors import HostlibError
from hostlib.review.hunks import Hunk, line_hunks
from hostlib.review.result import Review
from hostlib.syntax.source import to_bytes

_SIDES: Final = {"before": 0, "LEFT": 0, "after": 1, "RIGHT": 1}
# A model that has read many diffs writes these before a path.
_PREFIXES: Final = ("", "./", "/", "a/", "b/")


@dataclass(frozen=True)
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
        self._has_left = not getattr(review, "since", None)
        #: For each side, by a file's path there: the path that a comment gives, and the hunks.
        self._files: tuple[dict[str, tuple[str, list[Hunk]]], ...] = {}, {}
        for paths, hunks in line_hunks(review, None if patch is None else to_bytes(patch)):
            for files, path in zip(self._files, paths, strict=True):
                # GitHub has no way to spell a name that is not UTF-8.
                if path and "\\x" not in (named := paths[1] or path):
                    files[path] = named, hunks
        renamed = [(file.old_path, file.path) for file in review.files if file.old_path]
        self._other_names = {new: old for old, new in renamed}, dict(renamed)
        self._paths = {file.path for file in review.files} | {old for old, _ in renamed}
        self._deleted = {file.path for file in review.files if file.status == "deleted"}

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
        names = (path.removeprefix(prefix) for prefix in _PREFIXES)
        path = next((name for name in names if name in self._paths), path)
        number = 0 if path in self._deleted else _SIDES[side]
        rows = range(min(ends) - 1, max(ends))
        if found := self.clip(path, number, rows):
            return found[1]
        hunks = self._file(path, number)[1]
        near = _touched(hunks, number, range(rows.start - within, rows.stop + within))
        edges = (row for hunk in near for row in (hunk.rows[number][0], hunk.rows[number][-1]))
        row = min(edges, key=lambda row: max(rows.start - row, row - rows[-1]), default=None)
        found = None if row is None else self.clip(path, number, range(row, row + 1))
        return found[1] if found else None

    def _file(self, path: str, side: int) -> tuple[str, list[Hunk]]:
        files = self._files[side] if side or self._has_left else {}
        return files.get(path) or files.get(self._other_names[side].get(path, path), (path, []))

    def clip(self, path: str, side: int, rows: range) -> tuple[Hunk, Anchor] | None:
        """The first hunk in which some of the rows changed, or else the first that shows any."""
        path, hunks = self._file(path, side)
        touched = _touched(hunks, side, rows)
        hunk = next((each for each in touched if changed_in(each, side, rows)), None)
        if not (hunk := hunk or next(iter(touched), None)):
            return None
        shown = hunk.rows[side]
        first, last = max(shown.start, rows.start), min(shown.stop, rows.stop) - 1
        if side:
            return hunk, Anchor(path, "RIGHT", first + 1, last + 1)
        # On the left GitHub takes only removed lines. A line that stays has its place on the right.
        if removed := changed_in(hunk, 0, rows):
            return hunk, Anchor(path, "LEFT", removed[0] + 1, removed[-1] + 1)
        return hunk, Anchor(path, "RIGHT", hunk.context[first] + 1, hunk.context[last] + 1)


def changed_in(hunk: Hunk, side: int, rows: range) -> list[int]:
    changed = hunk.changed[side]
    return changed[bisect_left(changed, rows.start) : bisect_left(changed, rows.stop)]


def _touched(hunks: list[Hunk], side: int, rows: range) -> list[Hunk]:
    first = bisect_right(hunks, rows.start, key=lambda hunk: hunk.rows[side].stop)
    stop = bisect_left(hunks, rows.stop, key=lambda hunk: hunk.rows[side].start)
    return [hunk for hunk in hunks[first:stop] if hunk.rows[side]]
