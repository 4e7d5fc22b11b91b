"""The hunks of a change's line diff: the only lines on which a forge takes a comment."""

import codecs
import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import Final

from unidiff import patch as unified
from unidiff.constants import DEV_NULL
from unidiff.errors import UnidiffParseError

from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.patch import patched_rows
from hostlib.errors import HostlibError
from hostlib.files import path_label
from hostlib.records import NamedTuple
from hostlib.review.results.review import FileReview, Review
from hostlib.syntax.source import Source

_PATCH_SIGNS: Final = ("", " ", "+", "-", "\\", "@")


class Hunk(NamedTuple):
    """Rows, from 0, of the before and the after side."""

    rows: tuple[range, range]
    #: In order, those that the line diff shows as removed or added, and not as context.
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
    hunks: list[Hunk]

    def touched(self, rows: range) -> list[Hunk]:
        first = bisect_right(self.hunks, rows.start, key=lambda hunk: hunk.rows[self.side].stop)
        stop = bisect_left(self.hunks, rows.stop, key=lambda hunk: hunk.rows[self.side].start)
        return [hunk for hunk in self.hunks[first:stop] if hunk.rows[self.side]]

    def hunk_at(self, rows: range) -> Hunk | None:
        """The first in which some of the rows changed, or else the first that shows any."""
        touched = self.touched(rows)
        edited = (hunk for hunk in touched if hunk.changed_in(self.side, rows))
        return next(edited, touched[0] if touched else None)


class ForgeDiff:
    """The forge's own patch if it is given, else git's, else our own line diff."""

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
        """Each side by its own name, since a forge may show a rename as two files."""
        path = file.path if side else file.old_path or file.path
        return self._shown.get((side, path), ShownSide(file.path, side, []))


def _files(
    review: Review, patch: bytes | None
) -> list[tuple[tuple[str | None, str | None], list[Hunk]]]:
    """Each file's two paths, and its hunks."""
    if patch is None and review.git_patch:
        patch = review.git_patch()
    if patch is not None:
        return [
            ((_path(file.source_file), _path(file.target_file)), list(map(_hunk, file)))
            for file in _parse(patch)
        ]
    return [
        ((file.old_path or file.path, file.path), list(_own_hunks(file)))
        for file in review.files
        if file.structural_diff
    ]


def _own_hunks(file: FileReview) -> Iterator[Hunk]:
    """Only the changed lines: another line diff will show those, if not the same context."""
    if b"\0" in file.before or b"\0" in file.after:
        return  # UTF-16 is binary to a forge.
    sources = file.alignment.sources if file.alignment else map(Source, (file.before, file.after))
    for old, new in patched_rows(LineAlignment(*sources)):
        yield Hunk((old, new), (list(old), list(new)), {})


def _parse(patch: bytes) -> unified.PatchSet:
    # Latin-1 keeps each byte of a name, whatever its encoding.
    rows = Source(patch).text.decode("latin-1").split("\n")[:-1]
    try:
        # git's own headers are blotted out, since unidiff misreads a name such as `a b/c` there.
        files = unified.PatchSet(
            f"{row}\n" if row[:1] in _PATCH_SIGNS else "another header\n" for row in rows
        )
    except (UnidiffParseError, ValueError) as error:
        raise _bad_patch(str(error).partition(":")[0].lower()) from None
    if not all(files) or sum(map(len, files)) != sum(row.startswith("@@") for row in rows):
        raise _bad_patch("a hunk's header is broken or missing")
    if any(rows) and not files and not any(row.startswith("diff --git ") for row in rows):
        raise _bad_patch("it names no file")
    names = [file.target_file for file in files if file.target_file != DEV_NULL]
    in_order = all(
        one.target_start + one.target_length <= other.target_start + (not other.target_length)
        for file in files
        for one, other in pairwise(file)
    )
    if len(set(names)) < len(names) or not in_order:
        raise _bad_patch("it has a file or some lines twice, as a series of commits does")
    return files


def _bad_patch(why: str) -> HostlibError:
    return HostlibError(
        "invalid_parameter", f"the patch is cut short, or is no unified diff: {why}"
    )


def _hunk(hunk: unified.Hunk) -> Hunk:
    numbers = [(line.source_line_no, line.target_line_no) for line in hunk]
    return Hunk(
        (
            _rows(hunk.source_start, hunk.source_length),
            _rows(hunk.target_start, hunk.target_length),
        ),
        (
            [old - 1 for old, new in numbers if old and not new],
            [new - 1 for old, new in numbers if new and not old],
        ),
        {old - 1: new - 1 for old, new in numbers if old and new},
    )


def _rows(first_line: int, size: int) -> range:
    start = first_line - bool(size)
    return range(start, start + size)


def _path(written: str) -> str | None:
    """`b/name`, which git quotes in C's way if it is unusual. None for /dev/null."""
    name = written.encode("latin-1")
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape", "replace").encode("latin-1", "replace")
    return None if name == b"/dev/null" else path_label(os.fsdecode(name.partition(b"/")[2]))
