"""The hunks of a change's line diff: the only lines on which a forge takes a comment."""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.patch import patched_rows
from hostlib.files import path_label
from hostlib.records import NamedTuple
from hostlib.review.results.review import FileReview, Review
from hostlib.sources.patch.model import FilePatch, PatchError, PatchHunk
from hostlib.sources.patch.stream import patches_in
from hostlib.syntax.source import Source


class ForgeHunk(NamedTuple):
    """One hunk of the line diff that a forge shows."""

    #: Its rows on the before and on the after side, counted from 0.
    rows: tuple[range, range]
    #: The removed rows and the added rows, each in order. The other rows are context.
    changed: tuple[list[int], list[int]]
    #: The new row of each old row that is context.
    context: dict[int, int]

    def changed_in(self, side: int, rows: range) -> list[int]:
        changed = self.changed[side]
        return changed[bisect_left(changed, rows.start) : bisect_left(changed, rows.stop)]


class ShownSide(NamedTuple):
    """What a forge shows of one side of a file."""

    #: The path that a comment on it gives.
    path: str
    side: int
    hunks: list[ForgeHunk]

    def touched(self, rows: range) -> list[ForgeHunk]:
        first = bisect_right(self.hunks, rows.start, key=lambda hunk: hunk.rows[self.side].stop)
        stop = bisect_left(self.hunks, rows.stop, key=lambda hunk: hunk.rows[self.side].start)
        return [hunk for hunk in self.hunks[first:stop] if hunk.rows[self.side]]

    def hunk_at(self, rows: range) -> ForgeHunk | None:
        """The first hunk that changes any of `rows`, or else the first that shows any."""
        touched = self.touched(rows)
        edited = (hunk for hunk in touched if hunk.changed_in(self.side, rows))
        return next(edited, touched[0] if touched else None)


class ForgeDiff:
    """The hunks of a review's files, from the forge's `patch`, else git's, else our line diff."""

    def __init__(self, review: Review, patch: bytes | None) -> None:
        # With `since`, the before side is not the forge's left side.
        sides = (1,) if review.since else (0, 1)
        self._shown = {
            (side, paths[side]): ShownSide(path, side, hunks)
            for paths, hunks in _files(review, patch)
            # GitHub has no way to spell a name that is not UTF-8.
            if (path := paths[1] or paths[0]) and "\\x" not in path
            for side in sides
        }

    def of(self, file: FileReview, side: int) -> ShownSide:
        """The hunks of one side of a file.

        Each side is looked up by its own path, since a forge may show a rename as two files.
        """
        path = file.path if side else file.old_path or file.path
        return self._shown.get((side, path), ShownSide(file.path, side, []))


def _files(
    review: Review, patch: bytes | None
) -> list[tuple[tuple[str | None, str | None], list[ForgeHunk]]]:
    """Each file's two paths, and its hunks."""
    if patch is None and review.git_patch:
        patch = review.git_patch()
    if patch is not None:
        return [
            ((_label(file.paths[0]), _label(file.paths[1])), list(map(_hunk, file.hunks)))
            for file in _forge_files(patch)
        ]
    return [
        ((file.old_path or file.path, file.path), list(_own_hunks(file)))
        for file in review.files
        if file.structural_diff
    ]


def _own_hunks(file: FileReview) -> Iterator[ForgeHunk]:
    """Yield hunks without context. A forge will show these lines, but its context may differ."""
    if b"\0" in file.before or b"\0" in file.after:
        return  # UTF-16 is binary to a forge.
    sources = file.alignment.sources if file.alignment else map(Source, (file.before, file.after))
    for old, new in patched_rows(LineAlignment(*sources)):
        yield ForgeHunk((old, new), (list(old), list(new)), {})


def _forge_files(patch: bytes) -> list[FilePatch]:
    # A forge's API leaves off the last line break, and nothing here depends on a line's end.
    text = Source(patch).text
    files = [file for commit in patches_in(text) for file in commit]
    paths = [file.paths[1] for file in files if file.paths[1]]
    if len(set(paths)) < len(paths):
        raise PatchError("it has a file twice, as a series of commits does")
    return files


def _hunk(hunk: PatchHunk) -> ForgeHunk:
    found = ForgeHunk(hunk.rows, ([], []), {})
    old, new = map(iter, hunk.rows)
    for line in hunk.lines:
        if line.startswith(b"-"):
            found.changed[0].append(next(old))
        elif line.startswith(b"+"):
            found.changed[1].append(next(new))
        else:
            old_row = next(old)
            found.context[old_row] = next(new)
    return found


def _label(path: bytes | None) -> str | None:
    return path_label(os.fsdecode(path)) if path else None
