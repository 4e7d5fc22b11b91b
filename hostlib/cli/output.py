"""Writing to the standard streams: all of a text, or else an error."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from hostlib.errors import HostlibError

#: The standard output whose reader has gone, as `head` does when it has seen enough.
_unread: TextIO | None = None
#: What `show_status` last put on the terminal.
_status = ""


def fill_closed_streams() -> None:
    """After `>&-`, the next file to be opened would take the place of standard output."""
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    # They are open for reading, so each write still fails.
    sys.stdout = sys.stdout or open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = sys.stderr or open(2, "w", closefd=False)  # noqa: SIM115


def write(text: str | bytes) -> bool:
    """Hand text to the reader now. False if the reader has gone, which is no error.

    Always UTF-8, whatever the locale: the text is the user's own files.
    """
    global _unread
    show_status("")
    try:
        _write_all(sys.stdout, encoded(text) if isinstance(text, str) else text)
    except ConnectionError:
        _unread = sys.stdout
    except OSError as error:
        raise HostlibError("backend_error", f"cannot write the output: {error.strerror}") from None
    return _unread is not sys.stdout


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def write_json(value: object) -> None:
    """One line, or indented for a person at a terminal. ASCII, so no control code gets through."""
    import json  # The pager starts without it.

    write(json.dumps(value, indent=2 if sys.stdout.isatty() else None) + "\n")


def show_status(text: str) -> None:
    """A passing line on standard error, which the next status or any output wipes out."""
    global _status
    if text != _status:
        line, _status = f"\r{text:<{len(_status)}}\r", text
        with suppress(OSError):
            _write_all(sys.stderr, line.encode())


def complain(message: str) -> None:
    """One line on standard error, with no character that a terminal would act on."""
    show_status("")
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message) + "\n"
    with suppress(OSError):  # There is nowhere left to say so.
        _write_all(sys.stderr, line.encode(sys.stderr.encoding, "backslashreplace"))


@contextmanager
def noting(outcome: str) -> Iterator[None]:
    """If the block's answer is lost, tell the outcome on standard error, lest it be repeated."""
    try:
        yield
    except BaseException as error:
        error.add_note(outcome)
        raise
    if _unread is sys.stdout:
        complain(f"hostlib: the output was closed; {outcome}")


def _write_all(stream: TextIO, data: bytes) -> None:
    """It goes past Python's buffer, which would try a failed write again as the program ends."""
    stream.flush()
    raw, rest = getattr(stream.buffer, "raw", stream.buffer), memoryview(data)
    while rest:
        if (written := raw.write(rest)) is None:
            import select  # Only a full pipe that its owner has made non-blocking needs it.

            select.select([], [raw], [])
        else:
            rest = rest[written:]
