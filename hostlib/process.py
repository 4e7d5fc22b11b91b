"""Settings that belong to a whole process. A caller's are left as they were."""

import gc
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Final

# New objects between two collections. Python's own is a few hundred.
_COLLECTION_THRESHOLD: Final = 100_000

_is_worker = False
_is_command = False


class NeedsWorker(Exception):  # noqa: N818 - the work starts again there, and the caller sees no error
    """This text might crash its parser, and with it the caller's process."""


def become_worker() -> None:
    global _is_worker
    _is_worker = True
    _collect_rarely()
    gc.freeze()  # In a fork, to visit the parent's objects would copy all of its memory.


def become_command() -> None:
    """The process is ours, and will end soon."""
    global _is_command
    _is_command = True
    _collect_rarely()


def can_fork() -> bool:
    """A fork has none of the other threads, but has their locks. On macOS the system has some."""
    threading = sys.modules.get("threading")
    is_alone = threading is None or threading.active_count() == 1
    return _is_command and sys.platform == "linux" and is_alone


def is_worker() -> bool:
    return _is_worker


def _collect_rarely() -> None:
    """For short commands and workers only. A diff makes many nodes, and frees them itself."""
    gc.set_threshold(_COLLECTION_THRESHOLD)


@contextmanager
def ignoring_warnings_from(module: str) -> Iterator[None]:
    """`warnings.catch_warnings` would undo what other threads do to the filters meanwhile."""
    filters: Any = warnings.filters
    filters.insert(0, entry := ("ignore", None, Warning, re.compile(re.escape(module)), 0))
    try:
        yield
    finally:
        with suppress(ValueError):  # Another thread has reset them.
            filters.remove(entry)
