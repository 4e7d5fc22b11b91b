"""A line alignment as a unified diff that `patch` accepts."""

import difflib
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import eq
from typing import Final

from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.result import LineDiff
from hostlib.diff.sequence import Block, gaps_around
from hostlib.syntax.source import UTF_8, Source

_CONTEXT_LINES: Final = 3

_NO_NEWLINE: Final = b"\n\\ No newline at end of file\n"
_PATH_ESCAPES: Final = str.maketrans(
    {"\\": "\\\\", '"': '\\"', "\t": "\\t", "\n": "\\n", "\r": "\\r"}
)


class _Aligned(difflib.SequenceMatcher[bytes]):
    """difflib's opcodes and hunks over our alignment: its own search is quadratic."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        super().__init__(a=(), b=())
        self._blocks = [difflib.Match(*block) for block in blocks]

    def get_matching_blocks(self) -> list[difflib.Match]:
        return self._blocks


def _split_lines(text: bytes) -> list[bytes]:
    """Lines without their LF. A last line with none carries git's marker, and so differs."""
    lines = text.split(b"\n")
    if last := lines.pop():
        lines.append(last + _NO_NEWLINE[:-1])
    return lines


def _with_equal_ends(blocks: list[Block], old: list[bytes], new: list[bytes]) -> Iterator[Block]:
    """To a patch, lines differ if only their ends do. The last block is empty, as difflib's is."""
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
    """A UTF-8 file keeps its BOM, so that the patch gives back its very bytes."""
    return _split_lines(side.data if side.encoding == UTF_8 else side.utf8)


def patched_rows(alignment: LineAlignment) -> Iterator[tuple[range, range]]:
    """The rows that the patch removes, and those that it adds in their place."""
    old, new = map(_saved_lines, alignment.sources)
    gaps = gaps_around(_with_equal_ends(alignment.equal_rows, old, new), len(old), len(new))
    return ((gone, added) for gone, added, _ in gaps if gone or added)


def line_diff(alignment: LineAlignment, path: str) -> LineDiff:
    before, after = alignment.sources
    if before.data == after.data:
        return LineDiff(path, "", 0, 0)
    if before.is_binary or after.is_binary:
        return LineDiff(
            path, f"Binary files {_header('a', path)} and {_header('b', path)} differ\n", 0, 0
        )
    old, new = map(_saved_lines, alignment.sources)
    parts, added, removed = [], 0, 0
    blocks = _with_equal_ends(alignment.equal_rows, old, new)
    for hunk in _Aligned(blocks).get_grouped_opcodes(_CONTEXT_LINES):
        first, last = hunk[0], hunk[-1]
        parts.append(b"@@ -%s +%s @@" % (_range(first[1], last[2]), _range(first[3], last[4])))
        for tag, old_start, old_end, new_start, new_end in hunk:
            if tag == "equal":
                parts += _prefixed(b" ", old[old_start:old_end])
            else:
                parts += _prefixed(b"-", old[old_start:old_end])
                parts += _prefixed(b"+", new[new_start:new_end])
                removed, added = removed + old_end - old_start, added + new_end - new_start
    body = b"\n".join([*parts, b""]).decode(errors="backslashreplace")
    return LineDiff(
        path, f"--- {_header('a', path)}\n+++ {_header('b', path)}\n{body}", added, removed
    )


def _prefixed(sign: bytes, lines: list[bytes]) -> list[bytes]:
    return [sign + (b"\n" + sign).join(lines)] if lines else []


def _header(side: str, path: str) -> str:
    """A name with a line break or a tab is quoted as git quotes it, or it could forge a hunk."""
    name = f"{side}/{path}"
    return f'"{name.translate(_PATH_ESCAPES)}"' if set(name) & set("\t\n\r") else name


def _range(start: int, end: int) -> bytes:
    if end - start == 1:
        return b"%d" % end
    return b"%d,%d" % (start + (end > start), end - start)
