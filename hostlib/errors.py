"""The exception that callers see, and those that only pass between hostlib's own layers."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

ErrorKind = Literal[
    "missing_parameter",
    "invalid_parameter",
    "backend_error",
    "not_found",
    "conflict",
    "target_required",
]

FallbackCode = Literal[
    "binary_input",
    "byte_limit_exceeded",
    "unsupported_language",
    "language_mismatch",
    "lock_file",
    "depth_limit_exceeded",
    "time_limit_exceeded",
    "memory_limit_exceeded",
    "parser_crashed",
    "parse_error",
    "node_limit_exceeded",
    "graph_limit_exceeded",
    "internal_error",
    "worker_unavailable",
]


class HostlibError(Exception):
    """A request could not be answered. `kind` is stable; `message` names the cause."""

    def __init__(self, kind: ErrorKind, cause: str, memory_ids: Iterable[str] = ()) -> None:
        super().__init__(kind, cause)
        #: For a `conflict`, the ids of the memories that the caller may choose as the target.
        self.memory_ids = sorted(memory_ids)
        self.kind: ErrorKind = kind
        self.cause = cause
        #: harn's name for the method that failed, such as `hostlib_ast_diff_text`.
        self.builtin = ""

    @property
    def message(self) -> str:
        """The cause, prefixed as harn prefixes its own."""
        parts = ("hostlib", self.builtin, self.cause, ", ".join(self.memory_ids))
        return ": ".join(filter(None, parts))

    def __str__(self) -> str:
        return self.message

    def to_dict(self) -> dict[str, Any]:
        """The error as it goes on the wire."""
        ids = {"memory_ids": self.memory_ids} if self.memory_ids else {}
        return {"kind": self.kind, "builtin": self.builtin, "message": self.message, **ids}


class InternalError(HostlibError):
    """A bug in hostlib, as opposed to bad input or a parser's failure."""

    @classmethod
    def of(cls, error: Exception) -> "InternalError":
        """Wrap an unexpected error, giving only its type and the line of hostlib that raised it.

        The error's own message is left out, since it may quote a secret from the input.
        """
        from traceback import walk_tb

        places = (
            f" in {module}, line {line}"
            for frame, line in reversed(list(walk_tb(error.__traceback__)))
            if (module := frame.f_globals.get("__name__", "")).startswith("hostlib.")
        )
        return cls("backend_error", f"internal error: {type(error).__name__}{next(places, '')}")


@contextmanager
def raised_by(method: str) -> Iterator[None]:
    """Name `method` in any error that leaves the block, in harn's spelling of a built-in."""
    try:
        yield
    except HostlibError as error:
        error.builtin = "hostlib_" + method.replace(".", "_")
        raise


@contextmanager
def naming(part: str) -> Iterator[None]:
    """Prefix any error that leaves the block with the part of the input, such as `line 7`."""
    try:
        yield
    except HostlibError as error:
        if part:
            error.cause = f"{part}: {error.cause}"
        raise


def require_extra(extra: str, module: str) -> None:
    """Raise an error with the install command, unless an optional dependency is there."""
    from importlib.util import find_spec

    if find_spec(module) is None:
        raise HostlibError(
            "backend_error",
            f"this needs the extra hostlib-diff[{extra}]: "
            f"in hostlib's checkout, run pip install '.[{extra}]'",
        )


class Cancelled(BaseException):
    """A server's client no longer wants the answer.

    It is a BaseException so that no handler mistakes it for a failure, such as one of git.
    """


class Fallback(Exception):  # noqa: N818 - it ends an attempt, and the caller sees no error
    """Ends a structural attempt, so that a line diff answers. Its text is `fallback_reason`."""

    def __init__(self, code: FallbackCode, detail: str = "") -> None:
        super().__init__(code, detail)
        self.code: FallbackCode = code
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}" if self.detail else self.code
