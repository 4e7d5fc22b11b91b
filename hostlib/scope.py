"""The restrictions that a server puts on each call: a root folder, workers and cancellation.

They live in a context variable, so the code that opens files and runs parsers can read them without
each method passing them down.
"""

import os
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from typing import TYPE_CHECKING

from hostlib.errors import HostlibError
from hostlib.records import NamedTuple

if TYPE_CHECKING:
    import threading


class Root(NamedTuple):
    """What a server's reads are confined to, as real paths."""

    folder: str
    #: git keeps a linked work tree's or a submodule's history elsewhere. Only git may read there.
    git_folder: str | None = None


class CallScope(NamedTuple):
    """The restrictions on one call. Only workers parse, and only regular files are read."""

    #: Set when the caller no longer wants the answer.
    cancelled: "threading.Event"
    root: Root | None = None
    #: Held while a worker is in use, so that all of a server's calls share one limit.
    worker_slots: AbstractContextManager[object] = nullcontext()


current: ContextVar[CallScope | None] = ContextVar("scope", default=None)


def real_path(path: str | os.PathLike[str]) -> str:
    try:
        return os.path.realpath(path)
    except FileNotFoundError:
        cause = f"'{os.fspath(path)}' is relative, and the working directory has been deleted"
        raise HostlibError("backend_error", cause) from None


def confined(
    path: str | os.PathLike[str], name: str, *, is_git_folder: bool = False
) -> str | os.PathLike[str]:
    """The path to open in place of `path`. Raises `HostlibError` if the scope forbids it.

    `name` is what the error calls the path.
    """
    scope = current.get()
    if scope is None or "\0" in os.fspath(path):  # `open` refuses a path with a NUL.
        return path
    real = real_path(path)
    if root := scope.root:
        allowed = filter(None, root if is_git_folder else [root.folder])
        if not any(os.path.join(real, "").startswith(os.path.join(each, "")) for each in allowed):
            cause = f"{name} is outside the root, '{root.folder}', which the server's --root sets"
            raise HostlibError("invalid_parameter", cause)
    # Reading a pipe would block the server, whose own standard input is one.
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        raise HostlibError("invalid_parameter", f"{name} is not a regular file")
    return real
