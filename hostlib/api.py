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
    #: Turns the bytes of a request into plain JSON.
    parser: str = "json:loads"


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
    "memory.diff": Method(
        "Compare two bodies of a memory as documents, and count the characters added and removed.",
        "hostlib.memory.bodies:DiffRequest",
        "hostlib.memory.bodies:answer_diff",
        "hostlib.memory.bodies:BodyDiff",
    ),
    "memory.history": Method(
        "List the versions of a memory, from a sqlite-graphrag database or as given.",
        "hostlib.memory.history:HistoryRequest",
        "hostlib.memory.history:answer_history",
        "hostlib.memory.history:HistoryResponse",
    ),
    "memory.evolve": Method(
        "Apply one write to a state of memories, and show what it did to their text.",
        "hostlib.memory.evolve:EvolveParams",
        "hostlib.memory.evolve:answer_evolve",
        "hostlib.memory.evolve:Evolution",
    ),
    "pack.seal": Method(
        "Make a pack file, with its hashes, from a draft.",
        "hostlib.pack.seal:SealRequest",
        "hostlib.pack.seal:answer_seal",
        "hostlib.pack.seal:PackFile",
    ),
    "pack.diff": Method(
        "Say why two context packs differ.",
        "hostlib.pack.diff:DiffRequest",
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
