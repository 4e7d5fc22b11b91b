"""A line alignment as a unified diff that `patch` accepts."""

import difflib
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import eq
from typing import Final

from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.result import LineDiff
from hostlib.diff.sequence import EqualRun, gaps_around, matching_blocks
from hostlib.syntax.source import UTF_8, Source

_CONTEXT_LINES: Final = 3

_NO_NEWLINE: Final = b"\n\\ No newline at end of file\n"
_PATH_ESCAPES: Final = str.maketrans(
    {"\\": "\\\\", '"': '\\"', "\t": "\\t", "\n": "\\n", "\r": "\\r"}
)


class _Aligned(difflib.SequenceMatcher[bytes]):
    """Makes difflib group our own equal runs into hunks, since its search is quadratic."""

    def __init__(self, blocks: Iterable[EqualRun]) -> None:
        super().__init__(a=(), b=())
        self._blocks = [difflib.Match(*block) for block in blocks]

    def get_matching_blocks(self) -> list[difflib.Match]:
        return self._blocks


def _split_lines(text: bytes) -> list[bytes]:
    """Split at LF. A last line with no LF gets git's marker, so it differs from one that has it."""
    lines = text.split(b"\n")
    if last := lines.pop():
        lines.append(last + _NO_NEWLINE[:-1])
    return lines


def _with_equal_ends(
    blocks: list[EqualRun], old: list[bytes], new: list[bytes]
) -> Iterator[EqualRun]:
    """Cut out of the runs any lines whose line ends differ, which a patch must show.

    The last run is empty, as difflib expects.
    """
    for i, j, size in blocks:
        if old[i : i + size] == new[j : j + size]:
            yield i, j, size
            continue
        for is_equal, run in groupby(map(eq, old[i : i + size], new[j : j + size])):
            count = len(list(run))
            if is_equal:
                yield i, j, count
            i, j = i + count, j + count
    yield len(old), len(new), 0


def _saved_lines(side: Source) -> list[bytes]:
    """The lines to patch. A UTF-8 file keeps its BOM, so that the patch restores every byte."""
    return _split_lines(side.data if side.encoding == UTF_8 else side.utf8)


def patched_rows(alignment: LineAlignment) -> Iterator[tuple[range, range]]:
    """The rows that the patch removes, and those that it adds in their place."""
    old, new = map(_saved_lines, alignment.sources)
    gaps = gaps_around(_with_equal_ends(alignment.equal_rows, old, new), len(old), len(new))
    return ((gone, added) for gone, added, _ in gaps if gone or added)


def line_diff(alignment: LineAlignment, path: str) -> LineDiff:
    before, after = alignment.sources
    if before.data == after.data:
        return LineDiff(path, "", lines_added=0, lines_removed=0)
    if before.is_binary or after.is_binary:
        text = f"Binary files {_header('a', path)} and {_header('b', path)} differ\n"
        return LineDiff(path, text, lines_added=0, lines_removed=0)
    old, new = map(_saved_lines, alignment.sources)
    if before.hunks:
        parts = [
            part
            for olds, news in alignment.hunk_rows()
            for part in _hunks_within(old, new, olds, news)
        ]
    else:
        parts = _hunks(old, new, _with_equal_ends(alignment.equal_rows, old, new), _CONTEXT_LINES)
    body = b"\n".join([*parts, b""])
    headers = f"--- {_header('a', path)}\n+++ {_header('b', path)}\n"
    text = headers + body.decode(errors="backslashreplace")
    return LineDiff(path, text, lines_added=body.count(b"\n+"), lines_removed=body.count(b"\n-"))


def exact_hunks(before: bytes, after: bytes, context: int) -> list[bytes]:
    """The hunks between two texts of any encoding, as pieces to be joined by LF."""
    old, new = _split_lines(before), _split_lines(after)
    return _hunks(old, new, _with_equal_ends(matching_blocks(old, new), old, new), context)


def _hunks_within(old: list[bytes], new: list[bytes], olds: range, news: range) -> list[bytes]:
    old, new = old[olds.start : olds.stop], new[news.start : news.stop]
    blocks = _with_equal_ends(matching_blocks(old, new), old, new)
    return _hunks(old, new, blocks, _CONTEXT_LINES, olds.start, news.start)


def _hunks(
    old: list[bytes],
    new: list[bytes],
    blocks: Iterable[EqualRun],
    context: int,
    old_rows_above: int = 0,
    new_rows_above: int = 0,
) -> list[bytes]:
    parts = []
    for hunk in _Aligned(blocks).get_grouped_opcodes(context):
        first, last = hunk[0], hunk[-1]
        gone = _range(old_rows_above + first[1], old_rows_above + last[2])
        added = _range(new_rows_above + first[3], new_rows_above + last[4])
        parts.append(b"@@ -%s +%s @@" % (gone, added))
        for tag, old_start, old_end, new_start, new_end in hunk:
            if tag == "equal":
                parts += _prefixed(b" ", old[old_start:old_end])
            else:
                parts += _prefixed(b"-", old[old_start:old_end])
                parts += _prefixed(b"+", new[new_start:new_end])
    return parts


def _prefixed(sign: bytes, lines: list[bytes]) -> list[bytes]:
    return [sign + (b"\n" + sign).join(lines)] if lines else []


def _header(side: str, path: str) -> str:
    """A path for a `---` or `+++` line.

    A path with a line break or a tab is quoted as git quotes it, or it could forge a hunk.
    """
    name = f"{side}/{path}"
    return f'"{name.translate(_PATH_ESCAPES)}"' if set(name) & set("\t\n\r") else name


def _range(start: int, end: int) -> bytes:
    if end - start == 1:
        return b"%d" % end
    first_line = start + 1 if end > start else start  # An empty range names the line above it.
    return b"%d,%d" % (first_line, end - start)
