"""Hiding the differences between a blob and an editor's buffer that git would not show.

Those are line ends, the encoding, the BOM and `$Id$`. A fresh checkout of the blob would not do: a
file keeps LF until it is checked out again, and keeps the old hash in `$Id: … $` after a commit. An
editor also hides the encoding, and may hide the BOM.
"""

import codecs
import os
import re
from contextlib import suppress
from itertools import chain, repeat
from typing import Final

from hostlib.diff.inputs import DiffSide
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.sources.git.base import Base
from hostlib.syntax.source import BOMS, UTF_8, Source

_IDENT: Final = regex(rb"\$Id(?::[^$\n]*)?\$")
_BARE_IDENT: Final = regex(rb"\$Id\$")
_BOM: Final = codecs.BOM_UTF8


class BufferSides(NamedTuple):
    before: DiffSide
    #: The buffer. Each character has the line and the column that it has in the editor.
    after: DiffSide
    #: `after` starts with a BOM that the file has and the editor does not show.
    has_hidden_bom: bool = False


def fit_to_buffer(
    base: Base, buffer: DiffSide, file: str | None, encoding: str | None
) -> BufferSides:
    """Return the two sides to compare, which differ only where `git diff` would after a save.

    `file` is where the buffer is saved, and `encoding` is the one that the caller declared.
    """
    source = Source(base.data, None if base.attributes.encoding else encoding)
    if source.is_binary or not (source.is_decoded or source.encoding == UTF_8):
        return BufferSides(
            DiffSide(buffer.path, base.data, is_utf8=bool(base.attributes.encoding)), buffer
        )
    before, after = source.utf8, buffer.data
    if base.attributes.has_ident:
        before = _with_idents_of(after, before, _IDENT if base.attributes.filter else _BARE_IDENT)
    if base.ignores_crlf and (crlfs := after.count(b"\r\n")):
        if crlfs == after.count(b"\n") and b"\r\n" not in before:
            before = before.replace(b"\n", b"\r\n")
        else:  # Mixed line ends cannot be copied to the base. Dropping the CRs moves no position.
            after = re.sub(rb"(?<!\r)\r\n", b"\n", after)
    shown_bom = _bom_of(after)
    old_bom, new_bom = (b"", b"") if _is_converted(base) else _boms(base.data, shown_bom, file)
    if old_bom == new_bom:
        before = shown_bom + before
    elif old_bom == _BOM:
        before = _BOM + before
    elif old_bom:  # The file was UTF-16, and is saved as something else.
        return BufferSides(DiffSide(buffer.path, base.data), buffer)
    elif not shown_bom:
        with_bom = buffer._replace(data=_BOM + after)
        return BufferSides(
            DiffSide(buffer.path, before, is_utf8=True), with_bom, has_hidden_bom=True
        )
    return BufferSides(DiffSide(buffer.path, before, is_utf8=True), buffer._replace(data=after))


def _boms(base: bytes, shown_bom: bytes, file: str | None) -> tuple[bytes, bytes]:
    """Return the base's BOM, and the one that the buffer's file will be saved with."""
    old_bom = saved_bom = _bom_of(base)
    if file and os.path.isfile(file):
        with suppress(OSError), open(file, "rb") as stream:
            saved_bom = _bom_of(stream.read(len(_BOM)))
    return old_bom, saved_bom or shown_bom


def _is_converted(base: Base) -> bool:
    """True if git re-encodes the file. A BOM then belongs to the encoding, and not to the text."""
    return (base.attributes.encoding or "utf8").lower() not in ("utf8", "utf-8")


def _with_idents_of(buffer: bytes, base: bytes, ident: re.Pattern[bytes]) -> bytes:
    """Return `base` with its first `$Id$` spelled as the buffer's first, and so on."""
    found = _IDENT.findall(buffer) or [b"$Id$"]
    idents = chain(found, repeat(found[-1]))
    return ident.sub(lambda _: next(idents), base)


def _bom_of(data: bytes) -> bytes:
    return next((bom for bom in BOMS.values() if data.startswith(bom)), b"")
