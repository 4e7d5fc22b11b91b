"""Settings of the whole process. They change only in hostlib's own commands and workers."""

import gc
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Final

# How many new objects start a garbage collection. Python's default is a few hundred.
_COLLECTION_THRESHOLD: Final = 100_000

_is_worker = False
_is_command = False


class NeedsWorker(Exception):  # noqa: N818 - the work starts again there, and the caller sees no error
    """This text might crash its parser, and with it the caller's process."""


def become_worker() -> None:
    global _is_worker
    _is_worker = True
    _collect_rarely()
    gc.freeze()  # In a fork, collecting the parent's objects would copy all of its memory.


def become_command() -> None:
    """Record that this process is a short-lived `hostlib` command, so it may be tuned and fork."""
    global _is_command
    _is_command = True
    _collect_rarely()


def can_fork() -> bool:
    """True in a command that has one thread, on Linux.

    A forked child inherits the locks of other threads, but no thread to release them. On macOS the
    system's libraries start threads that Python cannot see.
    """
    threading = sys.modules.get("threading")
    is_alone = threading is None or threading.active_count() == 1
    return _is_command and sys.platform == "linux" and is_alone


def is_worker() -> bool:
    return _is_worker


def _collect_rarely() -> None:
    """Run the garbage collector less often. A diff makes many nodes, and frees them itself."""
    gc.set_threshold(_COLLECTION_THRESHOLD)


@contextmanager
def ignoring_warnings_from(module: str) -> Iterator[None]:
    """Silence one module's warnings inside the block.

    `warnings.catch_warnings` would also undo what other threads do to the filters meanwhile.
    """
    filters: Any = warnings.filters
    filters.insert(0, entry := ("ignore", None, Warning, re.compile(re.escape(module)), 0))
    try:
        yield
    finally:
        with suppress(ValueError):  # Another thread has reset the filters.
            filters.remove(entry)
