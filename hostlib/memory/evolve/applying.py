"""`memory.evolve`: applies one write to a state, and returns the response and the next state."""

from collections.abc import Mapping
from typing import Any

from hostlib.errors import raised_by
from hostlib.memory.evolve.batch import Batch, with_options
from hostlib.memory.evolve.facts import Facts
from hostlib.memory.evolve.request import AnyRequest, TenantId, Write
from hostlib.memory.evolve.response import AppliedWrite
from hostlib.memory.evolve.state import EvolveState
from hostlib.validation import validate


class EvolveParams(Write):
    """Apply one write to a state. Nothing is read or saved: keep the state that comes back."""

    state: EvolveState | None = None
    """What the last write returned. Null is an empty state."""
    tenant_id: TenantId = None


class Evolution(AppliedWrite):
    """A write's response, what it did to the text, and the next state."""

    state: EvolveState


def memory_evolve(
    state: EvolveState | Mapping[str, Any] | None,
    request: AnyRequest,
    speaker: str | None = None,
    *,
    tenant_id: str | None = None,
    exact: bool = True,
    redact: bool = True,
    allow_other_slot: bool = False,
    language: str | None = None,
) -> Evolution:
    """Apply one write to a state, where None is an empty one. The state given is not changed.

    With `exact=False`, texts that differ only in case, spacing or outer `.!?` are one value. With
    `redact=False`, personal data is kept. With `allow_other_slot`, an older memory whose keys were
    folded (`m_ller`) is accepted for the request's keys (`Müller`). `language` is the one in which
    texts are diffed, as in `memory_diff`.
    """
    with raised_by("memory.evolve"):
        params = with_options(
            request,
            state=dict(state) if isinstance(state, Mapping) else state,
            speaker=speaker,
            tenant_id=tenant_id,
            exact=exact,
            redact=redact,
            allow_other_slot=allow_other_slot,
            language=language,
        )
        return evolve(validate(EvolveParams, params))


def answer_evolve(params: EvolveParams) -> dict[str, Any]:
    return evolve(params).to_dict()


def evolve(params: EvolveParams) -> Evolution:
    batch, facts = Batch({"": params}, params.tenant_id), Facts(params.state, params.tenant_id)
    [applied] = batch.explained(batch.apply(facts))
    return Evolution(**vars(applied), state=facts.state())
