"""Reading files, pipes and standard input, always with a limit on their size."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, Final

from hostlib.errors import HostlibError
from hostlib.scope import confined

MAX_FILE_BYTES: Final = 128 << 20

StrPath = str | os.PathLike[str]


def path_label(path: StrPath) -> str:
    """A path as valid Unicode: a byte that is not UTF-8 is spelled `\\xNN`."""
    name = os.fspath(path)
    try:
        return os.fsencode(name).decode(errors="backslashreplace")
    except UnicodeEncodeError:
        return name.encode(errors="backslashreplace").decode()


def read_file(path: StrPath, parameter: str) -> bytes:
    """The bytes of a file or pipe. `parameter` says in an error which argument named it."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise HostlibError("invalid_parameter", f"{parameter} must be a non-empty path")
    name = f"{parameter} '{path_label(path)}'"
    try:
        with open(confined(path, name), "rb") as stream:
            check_size(size := os.fstat(stream.fileno()).st_size, name)
            return stream.read() if size else _read_stream(stream, name)  # A pipe has no size.
    except OSError as error:
        raise HostlibError("backend_error", f"cannot read {name}: {error.strerror}") from None
    except ValueError as error:
        raise HostlibError("invalid_parameter", f"{parameter} is not a path: {error}") from None


def read_argument(path: str, parameter: str) -> bytes:
    """`read_file` for a command, where `-` is standard input."""
    if path != "-":
        return read_file(path, parameter)
    if sys.stdin is None:
        raise HostlibError("backend_error", f"cannot read {parameter}: standard input is closed")
    with suppress(AttributeError, OSError):  # A non-blocking read would stop at the first pause.
        os.set_blocking(sys.stdin.fileno(), True)
    return _read_stream(sys.stdin.buffer, parameter)


def _read_stream(stream: BinaryIO, name: str) -> bytes:
    data = stream.read(MAX_FILE_BYTES + 1)
    check_size(len(data), name)
    return data


def check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise HostlibError(
            "invalid_parameter", f"{name} is too large: the limit is {MAX_FILE_BYTES >> 20} MiB"
        )


def parse_json(data: bytes, name: str, parser: Callable[[bytes], Any] = json.loads) -> Any:
    """Parse JSON in UTF-8 or UTF-16, with or without a BOM, as Windows shells write it."""
    try:
        return parser(data)
    except ValueError as error:
        raise HostlibError("invalid_parameter", f"{name} is not valid JSON: {error}") from None
    except RecursionError:
        raise HostlibError("invalid_parameter", f"{name} is nested too deeply") from None
