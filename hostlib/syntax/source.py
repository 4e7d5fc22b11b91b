"""A caller's bytes, the clean text that is parsed, and the way back from one to the other."""

import codecs
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Final

import webencodings

from hostlib.lazy import cached_property
from hostlib.records import NamedTuple

Range = tuple[int, int]

UTF_8: Final = "utf-8"
#: An offset that stands for the place before the BOM, which the parsed text does not have.
BEFORE_BOM: Final = -1

BOMS: Final = {
    UTF_8: codecs.BOM_UTF8,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
}
# These codecs write a BOM of their own, and a file's BOM is read whatever is declared.
_WITHOUT_BOM: Final = {"utf-8-sig": UTF_8, "utf-16": "utf-16-le"}


class BytePosition(NamedTuple):
    """A place in the caller's own bytes."""

    byte: int
    row: int
    col: int


class HunkPlace(NamedTuple):
    """Where a patch's hunk lies on one side, and the line that the patch heads it with."""

    rows: range
    heading: str


def to_bytes(content: str | bytes) -> bytes:
    """Text as UTF-8. An editor's buffer can hold half a surrogate pair, which is kept."""
    return content.encode(errors="surrogatepass") if isinstance(content, str) else bytes(content)


def codec_name(encoding: str) -> str:
    """Python's name for an encoding. Raises LookupError or ValueError if it cannot be used."""
    name = codecs.lookup(encoding).name
    name = _WITHOUT_BOM.get(name, name)
    # Offsets are mapped by encoding a piece at a time, so the pieces must add up to the whole.
    if "a\na\n".encode(name) != 2 * "a\n".encode(name):
        raise LookupError(encoding)
    return name


class Source:
    """One side of a diff, read by its BOM, else in the `encoding` declared, else as UTF-8.

    `text` is UTF-8 with no BOM, LF line ends and a final newline. Parsing that, not `data`, gives
    one tree however the file was saved, and keeps some grammars from hanging.
    """

    #: How many blocks deep this source lies; 0 for a file.
    depth = 0
    #: True for an example or an expression, which is compared as text if it does not parse.
    is_excerpt = False
    #: If set, no change to whitespace or comments is approved, as in fenced code. The text says
    #: why.
    never_approve_reason: str | None = None
    #: For a file from a patch, the rows that are known. A blank line stands in for each other row.
    hunks: Sequence[HunkPlace] = ()

    def __init__(
        self,
        data: bytes,
        encoding: str | None = None,
        *,
        exists: bool = True,
        is_text: bool = False,
        path: str | None = "",
    ) -> None:
        self.data = data
        #: The caller's label for a file: empty for a block, and None for a text that is in no file.
        self.path = path
        #: False for the empty stand-in for a file that was added or deleted.
        self.exists = exists
        text, self.encoding = _decode(data, codec_name(encoding) if encoding else UTF_8)
        bom = BOMS.get(self.encoding, b"")
        self.bom_bytes = len(bom) if data.startswith(bom) else 0
        #: The text in UTF-8, with its own line ends.
        self.utf8 = data[self.bom_bytes :] if self.encoding == UTF_8 else to_bytes(text)
        #: False if some bytes are not valid in the encoding. They are kept, and compared.
        self.is_decoded = text.isascii() or len(text.encode(errors="ignore")) == len(self.utf8)
        self.has_nul = "\0" in text
        #: A binary file has no lines.
        self.is_binary = self.has_nul and not is_text

    @property
    def lines_above(self) -> int:
        """For a block of a file: how many of the file's lines come before it."""
        return 0

    @cached_property
    def text(self) -> bytes:
        text = self.utf8.replace(b"\r\n", b"\n") if b"\r" in self.utf8 else self.utf8
        return text + self.added_ending

    @property
    def added_ending(self) -> bytes:
        """The final newline that `text` adds if the file has none.

        After a backslash a space comes first, so that no line continuation is made.
        """
        if self.utf8.endswith(b"\n"):
            return b""
        return b" \n" if self.utf8.endswith(b"\\") else b"\n"

    @cached_property
    def own_end(self) -> int:
        """The offset in `text` at which the caller's text ends and `added_ending` starts."""
        return len(self.text) - len(self.added_ending)

    def file_range(self, own: Range) -> Range:
        """Map a range of `text` to the whole file's text. Only a block's range changes."""
        return own

    def row_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset in `text` of each line's start, and lastly the length of `text`."""
        return list(accumulate((len(line) + 1 for line in self.text.split(b"\n")[:-1]), initial=0))

    @property
    def row_count(self) -> int:
        """The number of lines: 0 for an empty file, and for a binary one."""
        return 0 if self.is_binary or not self.utf8 else len(self.line_starts) - 1

    def hunk_at(self, row: int) -> HunkPlace | None:
        index = bisect_right(self.hunks, row, key=lambda hunk: hunk.rows.stop)
        return next((hunk for hunk in self.hunks[index : index + 1] if row in hunk.rows), None)

    def is_known(self, row: int) -> bool:
        return not self.hunks or self.hunk_at(row) is not None

    def rows_in(self, place: Range) -> range:
        """The rows that a range of `text` touches. An empty range touches the row that it is on."""
        start = max(place[0], 0)
        last = self.row_at(max(place[1] - 1, start))
        return range(self.row_at(start), min(last + 1, self.row_count))

    def whole_rows_in(self, place: Range) -> range:
        first = bisect_left(self.line_starts, place[0])
        return range(first, min(self.row_at(place[1]), self.row_count))

    def own_lines(self) -> list[bytes]:
        """The lines of `text`, without their line ends or `added_ending`."""
        lines = [] if self.is_binary else self.text[: self.own_end].split(b"\n")
        return lines[:-1] if lines and not lines[-1] else lines

    @cached_property
    def lines(self) -> list[str]:
        """The caller's lines, decoded for display. A line that ended in CRLF keeps its CR."""
        lines = [] if self.is_binary else self.shown(self.bom_bytes, len(self.data)).split("\n")
        return lines[:-1] if lines and not lines[-1] else lines

    def line(self, row: int) -> str:
        return self.lines[row].removesuffix("\r")

    def line_end(self, row: int) -> str:
        ending = "\r" if self.lines[row].endswith("\r") else ""
        return ending if row + 1 == len(self.lines) and self.added_ending else ending + "\n"

    def __getstate__(self) -> dict[str, object]:
        """Leave the cached lines out of a pickle: splitting again is faster than sending them."""
        return {name: each for name, each in vars(self).items() if not name.startswith("line")}

    def shown(self, start: int, end: int) -> str:
        """A range of the caller's bytes as text. A byte that does not decode is spelled `\\xNN`."""
        return self.data[start:end].decode(self.encoding, "backslashreplace")

    def locate(self, offsets: Iterable[int]) -> dict[int, BytePosition]:
        """Where offsets into `text` lie in the caller's bytes, found in one pass."""
        text, last = self.text, self.own_end
        places = []
        row = line_start = previous = 0
        for offset in sorted(set(offsets)):
            at = min(offset, last)
            if at > previous and (breaks := text.count(b"\n", previous, at)):
                row += breaks
                line_start = text.rfind(b"\n", previous, at) + 1
            places.append((offset, at, row, line_start))
            previous = max(at, 0)
        if self.utf8 is self.data and len(self.data) == last:
            return {offset: BytePosition(at, row, at - start) for offset, at, row, start in places}
        byte = self._caller_offsets({at for place in places for at in (place[1], place[3])})
        return {
            offset: BytePosition(byte[at], row, byte[at] - (byte[start] if row else 0))
            for offset, at, row, start in places
        }

    def offsets_of(self, positions: Iterable[BytePosition]) -> dict[BytePosition, int]:
        """Map positions in the caller's bytes to offsets in `text`: the inverse of `locate`."""
        found, row, byte, offset = {}, -1, 0, 0
        for position in sorted(set(positions)):
            if position.row != row:
                row, byte = position.row, max(position.byte - position.col, self.bom_bytes)
                offset = self.line_starts[min(row, len(self.line_starts) - 1)]
            piece, byte = self.data[byte : position.byte], max(byte, position.byte)
            if self.encoding != UTF_8:
                piece = to_bytes(_decode(BOMS.get(self.encoding, b"") + piece, self.encoding)[0])
            offset = min(offset + len(piece), len(self.text))
            found[position] = BEFORE_BOM if position.byte < self.bom_bytes else offset
        return found

    def _caller_offsets(self, offsets: set[int]) -> dict[int, int]:
        lengths = (len(line) + 1 for line in self.utf8.split(b"\r\n")[:-1])
        crlf_offsets = [end - 1 for end in accumulate(lengths)]
        own_length = self._measurer()
        found, previous, byte = {BEFORE_BOM: 0}, 0, self.bom_bytes
        for offset in sorted(offsets - {BEFORE_BOM}):
            at = offset + bisect_left(crlf_offsets, offset)
            byte += own_length(self.utf8[previous:at])
            found[offset], previous = byte, at
        return found

    def _measurer(self) -> Callable[[bytes], int]:
        """A function that measures successive pieces of `utf8` in the caller's encoding."""
        if self.encoding == UTF_8:
            return len
        decoder = codecs.getincrementaldecoder(UTF_8)("surrogatepass")
        encoder = codecs.getincrementalencoder(self.encoding)("surrogateescape")
        return lambda piece: len(encoder.encode(decoder.decode(piece)))


def _decode(data: bytes, declared: str) -> tuple[str, str]:
    """The text and its encoding. A byte that is not valid in it stays, as a lone surrogate."""
    try:
        encoding = webencodings.Encoding(declared, codecs.lookup(declared))
        text, used = webencodings.decode(data, encoding, "surrogateescape")
    except UnicodeError:  # Broken UTF-16 cannot be kept that way, and is compared as bytes.
        return data.decode("ascii", "surrogateescape"), UTF_8
    return text, used.codec_info.name
