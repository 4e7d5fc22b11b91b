"""The method table behind `call`. Commands, MCP tools and `schemas/` all derive from it."""

from collections.abc import Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Any, Final

from hostlib.errors import HostlibError, raised_by
from hostlib.records import NamedTuple


class Method(NamedTuple):
    """A wire method. Its parts are import strings, so that only the one in use is loaded."""

    #: The pydantic model of the parameters.
    request: str
    #: The function that takes the request model and returns plain JSON.
    handler: str
    #: The type that the response's schema is made from.
    response: str
    #: The function that turns the bytes of a request into plain JSON.
    parser: str = "json:loads"


METHODS: Final = {
    "ast.structural_diff": Method(
        "hostlib.requests:StructuralDiffRequest",
        "hostlib.requests:answer_structural_diff",
        "hostlib.health:DiffResponse",
    ),
    "ast.diff_text": Method(
        "hostlib.requests:DiffTextRequest",
        "hostlib.requests:answer_diff_text",
        "hostlib.health:DiffResponse",
    ),
    "ast.changeset_summary": Method(
        "hostlib.review.symbols.changeset:ChangesetRequest",
        "hostlib.review.symbols.changeset:answer_changeset",
        "hostlib.review.results.symbols:ChangesetSummary",
    ),
    "review.diff": Method(
        "hostlib.review.requests:ReviewRequest",
        "hostlib.review.requests:answer_review",
        "hostlib.review.results.review:Review",
    ),
    "memory.diff": Method(
        "hostlib.memory.bodies.comparing:BodyDiffRequest",
        "hostlib.memory.bodies.comparing:answer_diff",
        "hostlib.memory.bodies.comparing:BodyDiff",
    ),
    "memory.history": Method(
        "hostlib.memory.history.request:HistoryRequest",
        "hostlib.memory.history.reading:answer_history",
        "hostlib.memory.history.reading:HistoryResponse",
    ),
    "memory.evolve": Method(
        "hostlib.memory.evolve.applying:EvolveParams",
        "hostlib.memory.evolve.applying:answer_evolve",
        "hostlib.memory.evolve.applying:Evolution",
    ),
    "pack.seal": Method(
        "hostlib.pack.draft:PackDraft",
        "hostlib.pack.seal:answer_seal",
        "hostlib.pack.seal:PackFile",
    ),
    "pack.diff": Method(
        "hostlib.pack.diff:PackDiffRequest",
        "hostlib.pack.diff:answer_diff",
        "hostlib.pack.diff:PackDiff",
        parser="hostlib.pack.canonical:parse_keeping_faults",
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
