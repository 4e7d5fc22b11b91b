"""`memory.evolve`: a state and a write in, the response, its diffs and the next state out."""

from collections.abc import Mapping
from typing import Any

from hostlib.errors import raised_by
from hostlib.memory.evolve.facts import Facts
from hostlib.memory.evolve.planner import apply_write
from hostlib.memory.evolve.request import AnyRequest, Write, checked_write
from hostlib.memory.evolve.response import AppliedWrite
from hostlib.memory.evolve.state import EvolveState
from hostlib.validation import validate


class EvolveParams(Write):
    """Apply one write to a state. Nothing is read or saved: keep the state that comes back."""

    state: EvolveState | None = None
    """What the last write returned. Null is an empty state."""


class Evolution(AppliedWrite):
    """A write's response, what it did to the text, and the next state."""

    state: EvolveState


def memory_evolve(
    state: EvolveState | Mapping[str, Any] | None,
    request: AnyRequest,
    speaker: str | None = None,
    *,
    exact: bool = False,
    language: str | None = None,
) -> Evolution:
    """Apply one write to a state, where None is an empty one. The state given is not changed.

    With `exact`, texts that differ only in case, spacing or outer `.!?` are different values.
    `language` is that of the texts, as in `memory_diff`.
    """
    with raised_by("memory.evolve"):
        write = checked_write(request, speaker, exact, language)
        plain = dict(state) if isinstance(state, Mapping) else state
        return evolve(validate(EvolveParams, {**vars(write), "state": plain}))


def answer_evolve(params: EvolveParams) -> dict[str, Any]:
    return evolve(params).to_dict()


def evolve(params: EvolveParams) -> Evolution:
    facts = Facts(params.state)
    applied = apply_write(facts, params).explained(params.language)
    return Evolution(**vars(applied), state=facts.state())
