"""The planner's whole store, as one JSON value."""

import hmac
import secrets
from typing import Annotated, Final, Literal, Self

from pydantic import Field, model_validator

from hostlib.memory.evolve.response import Fact, Memory
from hostlib.memory.evolve.screening import redact
from hostlib.memory.evolve.slots import Slot, ascii_slot, written_slot
from hostlib.validation import Count, Shape

STATE_SCHEMA: Final = "hostlib.evolve_state.v2"
StateSchema = Literal["hostlib.evolve_state.v1", "hostlib.evolve_state.v2"]

_TRUSTED_CONFIDENCE: Final = 0.7
_ENOUGH_SPEAKERS: Final = 2
_ENOUGH_SPEAKERS_IF_SENSITIVE: Final = 3

Hex256 = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class StoredMemory(Fact):
    """A memory, with what a later decision needs to know about it."""

    value_hash: Hex256
    """A keyed hash of the text before redaction, so that two addresses still differ."""
    speakers: Annotated[list[str], Field(min_length=1)]
    """Who has asserted it."""
    contested: bool
    valid_from: str | None = None
    """When it was written. Null if version 1 of the state left no trace of that."""
    text_hash: Hex256 | None = None
    """As `value_hash`, of the text exactly as it was sent. Version 1 had none."""
    ascii_keys: bool = False
    """Its keys were folded as in version 1, so `m_ller` may have been `Müller` or `Möller`."""

    @property
    def slot(self) -> Slot | None:
        return written_slot(self.entity_key, self.attribute_key)

    @property
    def is_current(self) -> bool:
        return self.valid_until is None

    @property
    def is_first_party(self) -> bool:
        return self.confirmed or self.epistemic_source == "user_stated"

    def shown(self) -> Memory:
        """As a response carries it."""
        fields = {name: getattr(self, name) for name in Fact.model_fields}
        fields["content"] = redact(self.content)  # A state may have been written by hand.
        return Memory(
            **fields,
            corroboration_count=len(self.speakers),
            independent_corroboration=len(self.speakers),
            requires_confirmation=self.action_relevant and not self._is_trusted(),
        )

    def _is_trusted(self) -> bool:
        if self.injection_suspect or self.confirmed or self.contested:
            return self.confirmed and not self.injection_suspect
        slot = self.slot
        enough = _ENOUGH_SPEAKERS_IF_SENSITIVE if slot and slot.is_sensitive else _ENOUGH_SPEAKERS
        if len(self.speakers) >= enough:
            return True
        if self.entity_key and self.attribute_key and not (slot and slot.is_classified):
            return False
        return self.epistemic_source == "user_stated" and self.confidence >= _TRUSTED_CONFIDENCE


class EvolveState(Shape):
    """Every user's memories, oldest first. Pass it to the next write as it is."""

    format: StateSchema = Field(alias="schema")
    memory_version: Count
    value_key: Hex256
    """Random for each state, so that a hash says nothing about another state's."""
    memories: list[StoredMemory]

    @model_validator(mode="after")
    def _check_ids(self) -> Self:
        if len({memory.id for memory in self.memories}) < len(self.memories):
            raise ValueError("two memories have the same id")
        return self

    def hash_value(self, content: str) -> str:
        """Equal for two texts that differ only in case, spacing and their outer `.!?`."""
        return self.hash_text(" ".join(content.casefold().split()).strip(" .!?"))

    def hash_text(self, content: str) -> str:
        return hmac.digest(bytes.fromhex(self.value_key), content.encode(), "sha256").hex()


def empty_state() -> EvolveState:
    key = secrets.token_hex(32)
    return EvolveState(schema=STATE_SCHEMA, memory_version=0, value_key=key, memories=[])


def migrated(state: EvolveState) -> EvolveState:
    """The state in today's version. Fields are only added, so nothing is lost."""
    if state.format == STATE_SCHEMA:
        return state
    # Version 1 knew when a memory was closed, and that is when its successor was written.
    starts = {memory.superseded_by: memory.valid_until for memory in state.memories}
    memories = [
        memory.model_copy(
            update={
                "valid_from": starts.get(memory.id),
                # Keys with no ASCII letter or digit named no slot then, and were kept whole.
                "ascii_keys": ascii_slot(memory.entity_key, memory.attribute_key) is not None,
            }
        )
        for memory in state.memories
    ]
    return state.model_copy(update={"format": STATE_SCHEMA, "memories": memories})
