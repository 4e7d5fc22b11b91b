"""The wire requests of `ast.structural_diff` and `ast.diff_text`."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from hostlib.diff.options import OnParseError
from hostlib.diff.result import StructuralDiff
from hostlib.limits import MAX_BYTES, MAX_GRAPH_EDGES, MAX_NODES, MAX_SECONDS
from hostlib.structural import diff_text, structural_diff
from hostlib.validation import Count, Request


class DiffLimits(Request):
    """Past a limit the answer is a line diff. 0 turns one off."""

    max_bytes: Count = MAX_BYTES
    """The size of both files together."""
    max_nodes: Count = MAX_NODES
    """The syntax nodes of each side."""
    max_graph_edges: Count = MAX_GRAPH_EDGES
    """The node pairs that the matcher compares."""
    max_seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] = MAX_SECONDS
    """The time of one structural attempt."""


class _DiffParameters(DiffLimits):
    language: str | None = None
    """A grammar's name. By default the paths decide, then a shebang."""
    on_parse_error: OnParseError = "fallback"
    """If a syntax error came or went, give a line diff or compare it token by token."""
    encoding: str | None = None
    """Of a file with no BOM, such as `windows-1252`. By default UTF-8."""
    isolate: bool = False
    """Parse in a supervised child process."""
    health: bool = False
    """Add the `health` object that newer harn expects."""


class StructuralDiffRequest(_DiffParameters):
    """Compare two files."""

    path_a: str
    """The file before the change."""
    path_b: str
    """The file after it."""


class DiffTextRequest(_DiffParameters):
    """Compare two texts. Spans index their UTF-8."""

    before: str
    after: str
    path_a: str = "before"
    """A label, which also names the language."""
    path_b: str = "after"
    """A label, which also names the language."""


def answer_structural_diff(request: StructuralDiffRequest) -> dict[str, Any]:
    return _answer(structural_diff, **vars(request))


def answer_diff_text(request: DiffTextRequest) -> dict[str, Any]:
    return _answer(diff_text, **vars(request))


def _answer(compare: Callable[..., StructuralDiff], health: bool, **options: Any) -> dict[str, Any]:
    diff = compare(**options)
    if not health:
        return diff.to_dict()
    from hostlib.health import health_of  # It needs importlib.metadata, a slow import.

    return {**diff.to_dict(), "health": asdict(health_of(diff))}
