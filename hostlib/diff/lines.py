"""The line fallback: a unified diff that `patch` accepts."""

import difflib
from collections.abc import Iterator, Sequence
from typing import Final

from hostlib.diff.result import LineDiff
from hostlib.diff.sequence import matching_blocks
from hostlib.syntax.source import UTF_8, Source

CONTEXT_LINES: Final = 3

Opcode = tuple[str, int, int, int, int]

_NO_NEWLINE: Final = b"\n\\ No newline at end of file\n"
_PATH_ESCAPES: Final = str.maketrans(
    {"\\": "\\\\", '"': '\\"', "\t": "\\t", "\n": "\\n", "\r": "\\r"}
)


class _Aligned(difflib.SequenceMatcher[bytes]):
    """difflib's opcodes and hunks over our alignment: its own search is quadratic."""

    def __init__(self, before: Sequence[bytes], after: Sequence[bytes]) -> None:
        super().__init__(a=(), b=())
        blocks = [*matching_blocks(before, after), (len(before), len(after), 0)]
        self._blocks = [difflib.Match(*block) for block in blocks]

    def get_matching_blocks(self) -> list[difflib.Match]:
        return self._blocks


def split_lines(text: bytes) -> list[bytes]:
    """Lines without their LF. A last line with none carries git's marker, and so differs."""
    lines = text.split(b"\n")
    if last := lines.pop():
        lines.append(last + _NO_NEWLINE[:-1])
    return lines


def hunks(before: Sequence[bytes], after: Sequence[bytes]) -> Iterator[Sequence[Opcode]]:
    yield from _Aligned(before, after).get_grouped_opcodes(CONTEXT_LINES)


def line_diff(before: Source, after: Source, path: str) -> LineDiff:
    if before.data == after.data:
        return LineDiff(path, "", 0, 0)
    if before.is_binary or after.is_binary:
        return LineDiff(
            path, f"Binary files {_header('a', path)} and {_header('b', path)} differ\n", 0, 0
        )
    # A UTF-8 file keeps its BOM, so that the patch gives back its very bytes.
    old, new = (
        split_lines(side.data if side.encoding == UTF_8 else side.utf8) for side in (before, after)
    )
    parts, added, removed = [], 0, 0
    for hunk in hunks(old, new):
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
