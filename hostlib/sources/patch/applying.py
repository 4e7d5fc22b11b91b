"""Applying one file's patch to its before side."""

import zlib
from base64 import b85decode
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Final

from hostlib.files import MAX_FILE_BYTES, check_size
from hostlib.sources.patch.model import FilePatch, PatchError

#: Each line of a binary patch starts with a letter, whose index here is the line's byte count.
LENGTH_LETTERS: Final = b" ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

_COPY: Final = 0x80


def applied(file: FilePatch, before: bytes) -> bytes | None:
    """Return the patched data, or None unless each hunk fits at exactly the rows that it names."""
    if file.binary_lines:
        return _binary(file.binary_lines, before)
    old, new, at = BytesIO(before).readlines(), list[bytes](), 0
    for hunk in file.hunks:
        gone, added = hunk.rows
        new += old[at : gone.start]
        if old[gone.start : gone.stop] != hunk.side(0) or len(new) != added.start:
            return None
        new += hunk.side(1)
        at = gone.stop
    new += old[at:]
    is_whole = at <= len(old) and all(line.endswith(b"\n") for line in new[:-1])
    return b"".join(new) if is_whole and (file.paths[1] or not new) else None


def may_apply_elsewhere(file: FilePatch, before: bytes) -> bool:
    """True if `git apply` could put a hunk at other rows than it names.

    git puts a hunk that has no context below it at the end of the file, if it fits there.
    """
    without_context = [hunk for hunk in file.hunks if not hunk.lines[-1].startswith(b" ")]
    old = BytesIO(before).readlines() if without_context else []
    return any(
        hunk.rows[0].stop < len(old) and old[len(old) - len(hunk.rows[0]) :] == hunk.side(0)
        for hunk in without_context
    )


def _binary(lines: Sequence[bytes], before: bytes) -> bytes | None:
    method, _, size = lines[0].partition(b" ")
    try:
        packed = b"".join(
            b85decode(line[1:-1])[: LENGTH_LETTERS.index(line[0])] for line in lines[1:]
        )
        check_size(int(size), "a file in the patch")
        data = zlib.decompressobj().decompress(packed, max(int(size), 0) + 1)
        if len(data) != int(size) or method not in (b"literal", b"delta"):
            raise ValueError
        return data if method == b"literal" else _with_delta(before, data)
    except (ValueError, StopIteration, zlib.error):
        raise PatchError("a binary patch is corrupt") from None


def _with_delta(before: bytes, delta: bytes) -> bytes | None:
    """Apply a git delta: the two sizes, then instructions to copy old bytes or to add new ones."""
    rest, after = iter(delta), bytearray()
    if _varint(rest) != len(before):
        return None
    size = min(_varint(rest), MAX_FILE_BYTES)
    for opcode in rest:
        if opcode & _COPY:
            given = bytes([next(rest) if opcode >> bit & 1 else 0 for bit in range(7)])
            start, length = (int.from_bytes(each, "little") for each in (given[:4], given[4:]))
            after += before[start : start + (length or 1 << 16)]
        else:
            after += bytes([next(rest) for _ in range(opcode)])
        if len(after) > size:
            break
    if len(after) != size:
        raise ValueError
    return bytes(after)


def _varint(rest: Iterator[int]) -> int:
    value = 0
    for shift in range(0, 64, 7):
        value |= ((byte := next(rest)) & 0x7F) << shift
        if byte < 0x80:
            return value
    raise ValueError
