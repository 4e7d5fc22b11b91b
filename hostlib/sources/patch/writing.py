"""Writing two versions of a file as a patch that `git apply` accepts."""

import hashlib
import zlib
from base64 import b85encode
from collections.abc import Iterator
from typing import Final

from hostlib.diff.patch import exact_hunks
from hostlib.sources.entry import DIRTY, SUBMODULE, Version
from hostlib.sources.patch.applying import LENGTH_LETTERS
from hostlib.sources.patch.names import NO_FILE, quoted
from hostlib.syntax.source import to_bytes

_SHORT_HASH_CHARS: Final = 12
_BYTES_PER_LINE: Final = len(LENGTH_LETTERS) - 1


def file_patch(
    before: Version | None, after: Version | None, context: int, algorithm: str
) -> bytes:
    """Return the patch, or b"" if nothing differs.

    `algorithm` is the repository's hash algorithm, since git checks a binary patch by its hashes.
    """
    if before and after and before.mode[:2] != after.mode[:2]:
        # To git, a file that became a link was deleted, and the link was added.
        deletion = file_patch(before, None, context, algorithm)
        return deletion + file_patch(None, after, context, algorithm)
    versions = [version for version in (before, after) if version]
    paths = _path(versions[0]), _path(versions[-1])
    old, new = _content(before), _content(after)
    names = quoted(b"a/" + paths[0]), quoted(b"b/" + paths[1])
    lines = list(_headers(before, after))
    if old != new or not (before and after):
        is_binary = b"\0" in old or b"\0" in new
        size = hashlib.new(algorithm).digest_size * 2 if is_binary else _SHORT_HASH_CHARS
        hashes = (_hash(version, algorithm)[:size].ljust(size, "0") for version in (before, after))
        mode = f" {after.mode}" if before and after and before.mode == after.mode else ""
        lines.append(f"index {'..'.join(hashes)}{mode}".encode())
        if is_binary:
            lines += [b"GIT binary patch", *_literal(new), *_literal(old)]
        elif old != new:
            for sign, name, version in zip((b"---", b"+++"), names, (before, after), strict=True):
                # The tab tells `patch` where a name with spaces ends.
                written = name + b"\t" if b" " in name else name
                lines.append(b"%s %s" % (sign, written if version else NO_FILE))
            lines += exact_hunks(old, new, context)
    return b"\n".join([b"diff --git %s %s" % names, *lines, b""]) if lines else b""


def _headers(before: Version | None, after: Version | None) -> Iterator[bytes]:
    if before and after:
        if before.mode != after.mode:
            yield f"old mode {before.mode}\nnew mode {after.mode}".encode()
        if (old := _path(before)) != (new := _path(after)):
            yield b"rename from %s\nrename to %s" % (quoted(old), quoted(new))
    elif before:
        yield f"deleted file mode {before.mode}".encode()
    elif after:
        yield f"new file mode {after.mode}".encode()


def _path(version: Version) -> bytes:
    return (version.raw_path or to_bytes(version.path)).lstrip(b"/")


def _content(version: Version | None) -> bytes:
    """Return the text to diff. A submodule's has no `-dirty`, which a patch cannot apply."""
    if version and version.mode == SUBMODULE:
        return b"Subproject commit %s\n" % version.data.removesuffix(DIRTY)
    return version.data if version else b""


def _hash(version: Version | None, algorithm: str) -> str:
    if version is None:
        return ""
    if version.mode == SUBMODULE:
        return version.data.removesuffix(DIRTY).decode()
    blob = b"blob %d\0%s" % (len(version.data), version.data)
    return hashlib.new(algorithm, blob, usedforsecurity=False).hexdigest()


def _literal(data: bytes) -> Iterator[bytes]:
    yield b"literal %d" % len(data)
    packed = zlib.compress(data)
    for start in range(0, len(packed), _BYTES_PER_LINE):
        piece = packed[start : start + _BYTES_PER_LINE]
        yield LENGTH_LETTERS[len(piece) : len(piece) + 1] + b85encode(piece, pad=True)
    yield b""
