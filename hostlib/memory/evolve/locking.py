"""One writer at a time for a file, across processes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Final

from hostlib.errors import HostlibError
from hostlib.files import path_label

LOCK_SECONDS: Final = 10


def check_lock_seconds(seconds: float) -> None:
    if type(seconds) not in (int, float) or not 0 <= seconds <= 1e6:
        raise HostlibError("invalid_parameter", "lock_seconds must be a number from 0 to 1,000,000")


@contextmanager
def locked(file: Path, seconds: float) -> Iterator[None]:
    """Hold `FILE.lock`. The system frees it when its holder dies, so it is never stale."""
    from filelock import FileLock, Timeout  # Slow to import, and only a write needs it.

    check_lock_seconds(seconds)
    name = path_label(file)
    # filelock would make the directories of a mistyped path.
    if not file.parent.is_dir():
        raise HostlibError("backend_error", f"cannot write '{name}': its directory does not exist")
    lock = FileLock(f"{file}.lock")
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        cause = f"'{name}' is still locked by another writer after {seconds:g} s"
        raise HostlibError("backend_error", cause) from None
    except OSError as error:
        raise HostlibError("backend_error", f"cannot lock '{name}': {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()
