"""The hunks of a change's line diff: the only lines on which a forge takes a comment."""

import codecs
import os
import re
from typing import Final, NamedTuple

from hostlib.diff import lines
from hostlib.files import path_label
from hostlib.review.result import FileReview, Review

_HEADER: Final = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class Hunk(NamedTuple):
    """Rows, from 0, of the before and the after side."""

    rows: tuple[range, range]
    #: Those that the line diff shows as removed or added, and not as context.
    changed: tuple[frozenset[int], frozenset[int]]


def line_hunks(review: Review, patch: bytes | None = None) -> dict[str, list[Hunk]]:
    """By path, from the forge's own patch if it is given, else git's, else our own line diff."""
    if patch is None and review.git_patch:
        patch = review.git_patch()
    if patch is not None:
        return _parse(patch)
    return {file.path: _own_hunks(file) for file in review.files if file.structural_diff}


def _own_hunks(file: FileReview) -> list[Hunk]:
    """Only the changed lines: another line diff will show those, if not the same context."""
    if b"\0" in file.before or b"\0" in file.after:
        return []  # UTF-16 is binary to a forge.
    steps = (
        step
        for hunk in lines.hunks(*map(lines.split_lines, (file.before, file.after)))
        for step in hunk
    )
    ranges = [
        (range(i, next_i), range(j, next_j))
        for tag, i, next_i, j, next_j in steps
        if tag != "equal"
    ]
    return [Hunk((old, new), (frozenset(old), frozenset(new))) for old, new in ranges]


def _parse(patch: bytes) -> dict[str, list[Hunk]]:
    hunks: dict[str, list[Hunk]] = {}
    path = ""
    rest = iter(patch.split(b"\n"))
    for line in rest:
        if line.startswith((b"--- ", b"+++ ")):
            path = _path(line[4:]) or path
        elif header := _HEADER.match(line):
            old, new = (_rows(*header.group(at, at + 1)) for at in (1, 3))
            changed: tuple[set[int], set[int]] = set(), set()
            i, j = old.start, new.start
            # The body is read by its counts, since a line of it may look like a header.
            while (i < old.stop or j < new.stop) and (body := next(rest, None)) is not None:
                sign = body[:1]
                if sign in (b"-", b"+"):
                    changed[sign == b"+"].add(j if sign == b"+" else i)
                i, j = i + (sign not in (b"+", b"\\")), j + (sign not in (b"-", b"\\"))
            hunks.setdefault(path, []).append(
                Hunk((old, new), (frozenset(changed[0]), frozenset(changed[1])))
            )
    return hunks


def _rows(first: bytes, count: bytes | None) -> range:
    size = 1 if count is None else int(count)
    start = int(first) - bool(size)
    return range(start, start + size)


def _path(name: bytes) -> str | None:
    """`b/name`, which git quotes in C's way if it is unusual. None for /dev/null."""
    name = name.removesuffix(b"\r").partition(b"\t")[0]
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1", "replace")
    return None if name == b"/dev/null" else path_label(os.fsdecode(name.partition(b"/")[2]))
