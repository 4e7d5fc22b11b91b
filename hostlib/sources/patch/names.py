"""The paths in a patch's headers: git's quoting, and prefixes such as `a/` and `b/`."""

import codecs
import re
from typing import Final

from rapidfuzz.distance import Postfix

from hostlib.lazy import regex
from hostlib.sources.patch.model import PatchError

NO_FILE: Final = b"/dev/null"

_QUOTED: Final = regex(rb'"((?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*+)"')
_NEEDS_ESCAPE: Final = regex(rb'[^ -~]|["\\]')
# `a/` and `b/`, and those of `diff.mnemonicPrefix`.
_USUAL_PREFIX: Final = regex(rb"\A[abciow12]/")
_MAX_HEADER_BYTES: Final = 1 << 15


def quoted(name: bytes) -> bytes:
    """As git writes a name."""
    escaped = _NEEDS_ESCAPE.sub(lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name else b'"%s"' % escaped


def unquoted(written: bytes) -> bytes:
    """A name, without the tab and the time that may follow it."""
    if found := _QUOTED.match(written):
        name = codecs.decode(found[1], "unicode_escape").encode("latin-1")
    else:
        name = written.partition(b"\t")[0]
    if name[-1:] in (b"", b"/") or b"\0" in name or len(name) > _MAX_HEADER_BYTES:
        raise PatchError("a file has no valid name")
    return name


def both_names(header: bytes) -> tuple[bytes, bytes]:
    """Those after `diff --git`. A name may hold spaces, so the two halves that end alike win."""
    if len(header) > _MAX_HEADER_BYTES or b" " not in header:
        raise PatchError("a `diff --git` line does not have two names")
    spaces = [space.start() for space in re.finditer(b" ", header)]
    if first := _QUOTED.match(header):
        cut = first.end()
    elif b' "' in header:
        cut = header.index(b' "')
    else:
        cut = max(spaces, key=lambda at: len(_common_end(header[:at], header[at + 1 :])))
    return unquoted(header[:cut]), unquoted(header[cut + 1 :])


def without_prefixes(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """The path that both names end in, or else the two different paths."""
    if old == new:
        return old, new
    shared = _common_end(b"/" + old, b"/" + new)
    path = shared[1:] if shared.startswith(b":") else shared.partition(b"/")[2]
    if path:
        return path, path
    if old[:2] != new[:2] and _USUAL_PREFIX.match(old) and _USUAL_PREFIX.match(new):
        return old[2:], new[2:]
    return old, new


def without_usual_prefix(name: bytes) -> bytes:
    """For a name that has no other to be compared with."""
    return _USUAL_PREFIX.sub(b"", name) or name


def _common_end(one: bytes, other: bytes) -> bytes:
    return one[len(one) - int(Postfix.similarity(one, other)) :]
