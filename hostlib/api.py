"""The method table behind `call`. Commands, MCP tools and `schemas/` all derive from it."""

from collections.abc import Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Any, Final, NamedTuple

from hostlib.errors import HostlibError, raised_by


class Method(NamedTuple):
    """A wire method. Its parts are import strings, so that only the one in use is loaded."""

    summary: str
    #: A pydantic model.
    request: str
    #: Takes the request model and returns plain JSON.
    handler: str
    #: The type that the response's schema is made from.
    response: str


METHODS: Final = {
    "ast.structural_diff": Method(
        "Say which syntax nodes were inserted, deleted, replaced or moved between two files.",
        "hostlib.requests:StructuralDiffRequest",
        "hostlib.requests:answer_structural_diff",
        "hostlib.diff.result:StructuralDiff",
    ),
    "ast.diff_text": Method(
        "Say which syntax nodes were inserted, deleted, replaced or moved between two texts.",
        "hostlib.requests:DiffTextRequest",
        "hostlib.requests:answer_diff_text",
        "hostlib.diff.result:StructuralDiff",
    ),
    "ast.changeset_summary": Method(
        "List the definitions that were added, removed, moved, renamed or given a new signature.",
        "hostlib.review.changeset:ChangesetRequest",
        "hostlib.review.changeset:answer_changeset",
        "hostlib.review.changeset_models:ChangesetSummary",
    ),
    "review.diff": Method(
        "Review a whole change, in a git repository or given inline, with moves between files.",
        "hostlib.review.requests:ReviewRequest",
        "hostlib.review.requests:answer_review",
        "hostlib.review.result:Review",
    ),
}

load = cache(resolve_name)


def find_method(name: str) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise HostlibError(
            "invalid_parameter", f"unknown method {name!r}; the methods are {', '.join(METHODS)}"
        )
    return METHODS[name]


def call(method: str, params: Mapping[str, Any]) -> dict[str, Any]:
    """Answer a wire request: plain JSON in and out. Raises `HostlibError`."""
    from hostlib.validation import validate

    entry = find_method(method)
    with raised_by(method):
        request = validate(
            load(entry.request), dict(params) if isinstance(params, Mapping) else params
        )
        response: dict[str, Any] = load(entry.handler)(request)
        return response
