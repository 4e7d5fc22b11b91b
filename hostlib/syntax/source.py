"""A caller's bytes, the clean text that is parsed, and the way back from one to the other."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import Final, NamedTuple

_BOMS: Final = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_SNIFF_BYTES: Final = 4096


class Position(NamedTuple):
    """A place in the caller's own bytes."""

    byte: int
    row: int
    col: int


def to_bytes(content: str | bytes) -> bytes:
    """Text as UTF-8. An editor's buffer can hold half a surrogate pair, which is kept."""
    return content.encode(errors="surrogatepass") if isinstance(content, str) else bytes(content)


class Source:
    """One side of a diff.

    `text` is UTF-8 with no BOM, LF line ends and a final newline. Parsing that, not `data`,
    makes all four of those layout at once, and keeps some grammars from hanging.
    """

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.encoding, self.bom_bytes = _detect_encoding(data)
        body = data[self.bom_bytes :]
        #: The text in UTF-8, with its own line ends.
        self.utf8 = body if self.encoding == "utf-8" else self.decode(body).encode()
        self.is_binary = b"\0" in self.utf8

    @cached_property
    def text(self) -> bytes:
        text = self.utf8.replace(b"\r\n", b"\n") if b"\r" in self.utf8 else self.utf8
        return text + self._ending

    @property
    def _ending(self) -> bytes:
        """What `text` adds. A last backslash must not become a line continuation by it."""
        return b"" if self.utf8.endswith(b"\n") else b" \n" if self.utf8.endswith(b"\\") else b"\n"

    def decode(self, data: bytes) -> str:
        """A slice of the caller's bytes as text."""
        if self.encoding == "cp1252":
            return data.decode("latin-1").translate(_CP1252)
        return data.decode(self.encoding, "replace")

    def locate(self, offsets: Iterable[int]) -> dict[int, Position]:
        """Where offsets into `text` lie in the caller's bytes, found in one pass."""
        text = self.text
        last = len(text) - len(self._ending)
        places = []
        row = line_start = previous = 0
        for offset in sorted(set(offsets)):
            at = min(offset, last)
            if breaks := text.count(b"\n", previous, at):
                row += breaks
                line_start = text.rfind(b"\n", previous, at) + 1
            places.append((offset, at, row, line_start))
            previous = at
        if self.utf8 is self.data and len(self.data) == last:
            return {offset: Position(at, row, at - start) for offset, at, row, start in places}
        byte = self._own_offsets({at for place in places for at in (place[1], place[3])})
        return {
            offset: Position(byte[at], row, byte[at] - (byte[start] if row else 0))
            for offset, at, row, start in places
        }

    def _own_offsets(self, offsets: set[int]) -> dict[int, int]:
        lengths = (len(line) + 1 for line in self.utf8.split(b"\r\n")[:-1])
        crlf_offsets = [end - 1 for end in accumulate(lengths)]
        found, previous, byte = {}, 0, self.bom_bytes
        for offset in sorted(offsets):
            at = offset + bisect_left(crlf_offsets, offset)
            byte += self._own_length(self.utf8[previous:at])
            found[offset], previous = byte, at
        return found

    def _own_length(self, utf8: bytes) -> int:
        if self.encoding == "utf-8":
            return len(utf8)
        text = utf8.decode(errors="ignore")
        return len(text) if self.encoding == "cp1252" else len(text.encode(self.encoding))


# Python's codec refuses five bytes that Windows maps to themselves.
_CP1252: Final = {
    byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0xA0)
}


def _detect_encoding(data: bytes) -> tuple[str, int]:
    """The encoding and the length of the BOM. No choice made here loses a byte."""
    for bom, encoding in _BOMS.items():
        if data.startswith(bom) and (encoding == "utf-8" or _decodes(data, encoding)):
            return encoding, len(bom)
    if b"\0" in data[:_SNIFF_BYTES]:
        for encoding in ("utf-16-le", "utf-16-be"):
            if _reads_as_text(data[:_SNIFF_BYTES], encoding) and _decodes(data, encoding):
                return encoding, 0
        return "utf-8", 0
    # A stray byte in a file that is otherwise UTF-8 must not change how the rest is read.
    if data.isascii() or not data.decode(errors="ignore").isascii():
        return "utf-8", 0
    return "cp1252", 0


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def _reads_as_text(head: bytes, encoding: str) -> bool:
    """Without a BOM, UTF-16 is believed only of lines of mostly ASCII with no control codes."""
    text = head.decode(encoding, "ignore")
    mostly_ascii = 2 * len(text.encode("ascii", "ignore")) > len(text)
    return mostly_ascii and "\n" in text and not re.search(r"[\0-\x08\x0e-\x1f]", text)
