"""Reading a stream by line, with nothing lost if the lines turn out to be no patch."""

import re
from collections.abc import Callable
from io import BytesIO
from typing import Final

from hostlib.files import MAX_FILE_BYTES
from hostlib.sources.patch.model import PatchError

#: Takes a timeout in seconds or None. Returns the next bytes, b"" at the end, or None on a timeout.
Read = Callable[[float | None], bytes | None]

# `git log -p -S` may take minutes to find the next commit. If it stops this long after a whole
# hunk, the commit before is taken to be complete.
_PAUSE_SECONDS: Final = 0.5
# No header is this long, so the start of such a line need not wait for its end.
_LONG_LINE_BYTES: Final = 1 << 16


class LineCursor:
    """Reads a stream by line, and keeps the lines that were taken until `release` returns them."""

    def __init__(self, read: Read) -> None:
        self._read, self._buffer, self._at = read, bytearray(), 0
        self._has_ended = self._is_paused = False
        self._released_bytes = 0

    def peek(self, skipped: int = 0) -> bytes:
        """Return the next line after `skipped` others without taking it, or b"" at the end."""
        start = end = self._at
        for _ in range(skipped + 1):
            start = searched = end
            while not (end := self._buffer.find(b"\n", searched) + 1):
                searched = len(self._buffer)
                if searched > MAX_FILE_BYTES:
                    raise PatchError(f"it is over {MAX_FILE_BYTES >> 20} MiB")
                if self._is_paused or not self._fill():
                    end = searched
                    break
        return bytes(self._buffer[start:end])

    def take(self) -> bytes:
        line = self.peek()
        self._at += len(line)
        return line

    def take_lines(self, pattern: re.Pattern[bytes], most: int) -> list[bytes]:
        """Take up to `most` lines from the pattern's match here, without waiting for more input."""
        found = pattern.match(self._buffer, self._at)
        lines = BytesIO(found[0]).readlines()[:most] if found else []
        self._at += sum(map(len, lines))
        return lines

    def allow_end(self) -> None:
        """Mark a place where a patch may end. If the stream pauses here, `peek` reports the end.

        That applies only if text came before the patch, as a commit's header does.
        """
        if self._released_bytes and self._at == len(self._buffer):
            self._is_paused = not self._fill(_PAUSE_SECONDS)

    def take_until(self, start: re.Pattern[bytes]) -> bool:
        """Take the lines that have arrived, up to a match of `start`. True if there is a match."""
        while b"\n" not in self._buffer and len(self._buffer) < _LONG_LINE_BYTES and self._fill():
            pass
        end = self._buffer.rfind(b"\n") + 1 or len(self._buffer)
        found = start.search(self._buffer, 0, end)
        self._at = found.start() if found else end
        return bool(found)

    def release(self) -> bytes:
        """Return all that was taken since the last release, and forget it."""
        data = bytes(self._buffer[: self._at])
        del self._buffer[: self._at]
        self._at, self._is_paused = 0, False
        self._released_bytes += len(data)
        return data

    def _fill(self, seconds: float | None = None) -> bool:
        data = b"" if self._has_ended else self._read(seconds)
        self._has_ended = data == b""
        self._buffer += data or b""
        return bool(data)
