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
    """Quote and escape a name as git does, if it needs that."""
    escaped = _NEEDS_ESCAPE.sub(lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name else b'"%s"' % escaped


def unquoted(written: bytes) -> bytes:
    """Return the name in a header, without quotes, or the tab and the time that may follow it."""
    if found := _QUOTED.match(written):
        name = codecs.decode(found[1], "unicode_escape").encode("latin-1")
    else:
        name = written.partition(b"\t")[0]
    if name[-1:] in (b"", b"/") or b"\0" in name or len(name) > _MAX_HEADER_BYTES:
        raise PatchError("a file has no valid name")
    return name


def both_names(header: bytes) -> tuple[bytes, bytes]:
    """Split the two names after `diff --git`.

    A name may have spaces, so the cut is at the space where the two halves share the longest
    ending.
    """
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
    """Strip the prefixes of two names: `old/src/a.py` and `new/src/a.py` both give `src/a.py`.

    Names that end in no common path lose only a usual prefix such as `a/`.
    """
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
    """Strip a prefix such as `a/` from the one name of an added or a deleted file."""
    return _USUAL_PREFIX.sub(b"", name) or name


def _common_end(one: bytes, other: bytes) -> bytes:
    return one[len(one) - int(Postfix.similarity(one, other)) :]
