"""The typed functions behind `ast.structural_diff` and `ast.diff_text`."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from hostlib import scope
from hostlib.diff import engine
from hostlib.diff.inputs import DiffSide
from hostlib.diff.options import OnParseError, Options
from hostlib.diff.result import StructuralDiff
from hostlib.errors import Fallback, HostlibError, raised_by
from hostlib.files import StrPath, check_size, path_label, read_file
from hostlib.limits import MAX_BYTES, MAX_GRAPH_EDGES, MAX_NODES, MAX_SECONDS
from hostlib.process import NeedsWorker, can_fork
from hostlib.syntax.source import to_bytes

T = TypeVar("T")


def structural_diff(
    path_a: StrPath,
    path_b: StrPath,
    *,
    language: str | None = None,
    max_bytes: int = MAX_BYTES,
    max_nodes: int = MAX_NODES,
    max_graph_edges: int = MAX_GRAPH_EDGES,
    max_seconds: float = MAX_SECONDS,
    on_parse_error: OnParseError = "fallback",
    isolate: bool = False,
    encoding: str | None = None,
) -> StructuralDiff:
    """Say which syntax nodes were inserted, deleted, replaced or moved between two files.

    Past a limit (0 turns one off), with no grammar, or on a syntax error that came or
    went, the result is a line diff with the reason. `isolate` parses in a child process.
    `encoding` is that of a file with no BOM; by default UTF-8.
    """
    with raised_by("ast.structural_diff"):
        options = Options(
            language=language,
            max_bytes=max_bytes,
            max_nodes=max_nodes,
            max_graph_edges=max_graph_edges,
            max_seconds=max_seconds,
            on_parse_error=on_parse_error,
            encoding=encoding,
        ).checked()
        before, after = read_file(path_a, "path_a"), read_file(path_b, "path_b")
        return run_diff(
            DiffSide(path_label(path_a), before),
            DiffSide(path_label(path_b), after),
            options,
            isolate,
        )


def diff_text(
    before: str | bytes,
    after: str | bytes,
    *,
    path_a: StrPath = "before",
    path_b: StrPath = "after",
    language: str | None = None,
    max_bytes: int = MAX_BYTES,
    max_nodes: int = MAX_NODES,
    max_graph_edges: int = MAX_GRAPH_EDGES,
    max_seconds: float = MAX_SECONDS,
    on_parse_error: OnParseError = "fallback",
    isolate: bool = False,
    encoding: str | None = None,
) -> StructuralDiff:
    """`structural_diff` for content in memory. The paths are labels that also name the language.

    Spans index the bytes given, or a string's UTF-8. `encoding` applies only to bytes.
    """
    with raised_by("ast.diff_text"):
        options = Options(
            language=language,
            max_bytes=max_bytes,
            max_nodes=max_nodes,
            max_graph_edges=max_graph_edges,
            max_seconds=max_seconds,
            on_parse_error=on_parse_error,
            encoding=encoding,
        ).checked()
        old = DiffSide(
            path_label(path_a), content_bytes(before, "before"), is_utf8=isinstance(before, str)
        )
        new = DiffSide(
            path_label(path_b), content_bytes(after, "after"), is_utf8=isinstance(after, str)
        )
        return run_diff(old, new, options, isolate)


def content_bytes(content: object, parameter: str) -> bytes:
    if not isinstance(content, str | bytes | bytearray):
        raise HostlibError(
            "invalid_parameter", f"{parameter} must be str or bytes, not {type(content).__name__}"
        )
    data = to_bytes(content if isinstance(content, str) else bytes(content))
    check_size(len(data), parameter)
    return data


def run_diff(before: DiffSide, after: DiffSide, options: Options, isolate: bool) -> StructuralDiff:
    try:
        return guarded(
            engine.diff, before, after, options, seconds=options.max_seconds, isolate=isolate
        )
    except Fallback as fallback:
        return engine.give_up(before, after, options, fallback).diff


def guarded(task: Callable[..., T], *arguments: object, seconds: float, isolate: bool = False) -> T:
    """Run a task that parses, in this process if that is safe and otherwise in a worker.

    Raises `Fallback` if the worker crashes or runs out of time.
    """
    if not isolate and scope.current.get() is None:
        with suppress(NeedsWorker):
            return task(*arguments)
    # The worker modules are slow to import, and seldom needed.
    if not can_fork():
        from hostlib.workers.pool import supervised

        return supervised(task, *arguments, seconds=seconds)
    from hostlib.workers.forking import replies

    [(_, (result, error))] = replies(task, [arguments], 1, seconds)
    if error:
        raise error
    return cast(T, result)
