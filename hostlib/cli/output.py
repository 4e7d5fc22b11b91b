"""Writing to the standard streams. A text is written whole, or else an error is raised."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from hostlib.errors import HostlibError

#: Set to `sys.stdout` once its reader has closed it, as `head` does when it has seen enough.
_closed_stdout: TextIO | None = None
#: What `show_status` last put on the terminal.
_status = ""


def fill_closed_streams() -> None:
    """Open the null device on any standard stream that is closed.

    After `>&-`, the next file to be opened would otherwise take the place of standard output.
    """
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    # They are open for reading, so each write still fails.
    sys.stdout = sys.stdout or open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = sys.stderr or open(2, "w", closefd=False)  # noqa: SIM115


def write(text: str | bytes) -> bool:
    """Write to standard output, unbuffered. Return False if the reader has closed it.

    Text is always UTF-8, whatever the locale, since it comes from the user's own files.
    """
    global _closed_stdout
    show_status("")
    try:
        _write_all(sys.stdout, encoded(text) if isinstance(text, str) else text)
    except ConnectionError:
        _closed_stdout = sys.stdout
    except OSError as error:
        raise HostlibError("backend_error", f"cannot write the output: {error.strerror}") from None
    return _closed_stdout is not sys.stdout


def encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def write_json(value: object) -> None:
    """Print JSON on one line, or indented on a terminal. It is ASCII, with no control codes."""
    import json  # The pager starts without it.

    write(json.dumps(value, indent=2 if sys.stdout.isatty() else None) + "\n")


def show_status(text: str) -> None:
    """Show a temporary line on standard error, which the next status or any output erases."""
    global _status
    if text != _status:
        line, _status = f"\r{text:<{len(_status)}}\r", text
        with suppress(OSError):
            _write_all(sys.stderr, line.encode())


def complain(message: str) -> None:
    """Print one line on standard error, with control characters escaped."""
    show_status("")
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message) + "\n"
    with suppress(OSError):  # There is nowhere left to say so.
        _write_all(sys.stderr, line.encode(sys.stderr.encoding, "backslashreplace"))


@contextmanager
def reporting_if_lost(outcome: str) -> Iterator[None]:
    """Report `outcome` on standard error if the block fails, or its output is closed.

    A user who never sees that a write was saved might otherwise repeat it.
    """
    try:
        yield
    except BaseException as error:
        error.add_note(outcome)
        raise
    if _closed_stdout is sys.stdout:
        complain(f"hostlib: the output was closed; {outcome}")


def _write_all(stream: TextIO, data: bytes) -> None:
    """Write past Python's buffer, which would try a failed write again as the program ends."""
    stream.flush()
    raw, rest = getattr(stream.buffer, "raw", stream.buffer), memoryview(data)
    while rest:
        if (written := raw.write(rest)) is None:
            import select  # Only a full pipe that its owner has made non-blocking needs it.

            select.select([], [raw], [])
        else:
            rest = rest[written:]
