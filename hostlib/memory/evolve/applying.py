"""`memory.evolve`: a state and a write in, the response, its diffs and the next state out."""

from collections.abc import Mapping
from typing import Any

from hostlib.errors import raised_by
from hostlib.memory.evolve.planner import plan
from hostlib.memory.evolve.request import EvolveRequest, Identifier
from hostlib.memory.evolve.response import AppliedWrite, diff_write
from hostlib.memory.evolve.state import EvolveState, empty_state
from hostlib.validation import Request, validate

AnyRequest = EvolveRequest | Mapping[str, Any]


class EvolveParams(Request):
    """Apply one write to a state. Nothing is read or saved: keep the state that comes back."""

    state: EvolveState | None = None
    """What the last write returned. Null is an empty state."""
    request: EvolveRequest
    speaker: Identifier | None = None
    """Who asserts it, if not the user: a session, say."""


class Evolution(AppliedWrite):
    """A write's response, what it did to the text, and the next state."""

    state: EvolveState


def memory_evolve(
    state: EvolveState | Mapping[str, Any] | None, request: AnyRequest, speaker: str | None = None
) -> Evolution:
    """Apply one write to a state, where None is an empty one. The state given is not changed."""
    with raised_by("memory.evolve"):
        return evolve(checked_params(request, speaker, state))


def answer_evolve(params: EvolveParams) -> dict[str, Any]:
    return evolve(params).to_dict()


def checked_params(request: AnyRequest, speaker: str | None, state: object = None) -> EvolveParams:
    given = {"state": state, "request": request, "speaker": speaker}
    plain = {key: dict(it) if isinstance(it, Mapping) else it for key, it in given.items()}
    return validate(EvolveParams, plain)


def evolve(params: EvolveParams) -> Evolution:
    before = params.state or empty_state()
    response, after = plan(before, params.request, params.speaker)
    diffs = diff_write(response, {memory.id: memory.content for memory in before.memories})
    return Evolution(response=response, diffs=diffs, state=after)
