"""The state: all memories and deletions as one JSON value, and the migration of old versions."""

from datetime import UTC, datetime
from typing import Annotated, Any, Final, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from hostlib.memory.evolve.response import MemoryFields
from hostlib.memory.evolve.slots import MemorySlot, ascii_slot, slot_of
from hostlib.validation import Count, WireModel

STATE_SCHEMA: Final = "hostlib.evolve_state.v3"
StateSchema = Literal[
    "hostlib.evolve_state.v1", "hostlib.evolve_state.v2", "hostlib.evolve_state.v3"
]


def in_zone(time: datetime) -> datetime:
    """Take a time with no zone to be in UTC."""
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _parsed_time(text: str) -> datetime:
    try:
        return in_zone(datetime.fromisoformat(text))
    except ValueError:
        raise ValueError("it is not an ISO 8601 time") from None


def _checked_time(text: str) -> str:
    _parsed_time(text)
    return text


Time = Annotated[str, AfterValidator(_checked_time)]
#: A field that only versions 1 and 2 have: a hash of the text, or its key. It is dropped on
#: reading, since it would confirm a guess at redacted text.
Discarded = Annotated[str | None, AfterValidator(lambda _: None), Field(exclude=True, repr=False)]


class WrittenMemory(MemoryFields):
    """A memory that is or was believed."""

    tenant_id: str | None = None
    valid_from: Time | None = None
    """When it was written. Null if version 1 of the state left no trace of that."""
    valid_until: Time | None
    """Null while the memory is current."""
    speakers: list[str]
    """Who asserts it."""
    contested: bool
    metadata: dict[str, Any] = Field(default_factory=dict)
    ascii_keys: bool = False
    """Only the ASCII letters and digits of its keys were kept: `m_ller` may have been `Müller`."""
    merged_keys: bool = False
    """ContextDB's synonyms were merged in its keys: `user` may have been `patient`."""
    value_hash: Discarded = None
    text_hash: Discarded = None

    @property
    def slot(self) -> MemorySlot | None:
        return slot_of(self.entity_key, self.attribute_key)

    @property
    def start(self) -> datetime | None:
        return _parsed_time(self.valid_from) if self.valid_from else None

    @property
    def end(self) -> datetime | None:
        return _parsed_time(self.valid_until) if self.valid_until else None

    @property
    def is_current(self) -> bool:
        """Whether the memory is still believed. In a store, it may have an end in the future."""
        end = self.end
        return end is None or (self.superseded_by is None and end > datetime.now(UTC))

    @property
    def is_first_party(self) -> bool:
        return self.confirmed or self.epistemic_source == "user_stated"


class Deletion(WireModel):
    """All that is left of a deleted memory: where it stood, and when it went."""

    id: str
    user_id: str | None
    tenant_id: str | None
    entity_key: str | None
    attribute_key: str | None
    deleted_at: Time
    deleted_by: str

    @property
    def slot(self) -> MemorySlot | None:
        return slot_of(self.entity_key, self.attribute_key)

    @property
    def time(self) -> datetime:
        return _parsed_time(self.deleted_at)


class EvolveState(WireModel):
    """Every user's memories, oldest first. Pass it to the next write as it is."""

    format: StateSchema = Field(alias="schema")
    memory_version: Count
    memories: list[WrittenMemory]
    deletions: list[Deletion] = Field(default_factory=list)
    value_key: Discarded = None

    @model_validator(mode="after")
    def _check_ids(self) -> Self:
        if len({memory.id for memory in self.memories}) < len(self.memories):
            raise ValueError("two memories have the same id")
        return self


def empty_state() -> EvolveState:
    return EvolveState(schema=STATE_SCHEMA, memory_version=0, memories=[])


def migrated(state: EvolveState) -> EvolveState:
    """Convert a state of any version to the current one."""
    memories = state.memories
    if state.format == "hostlib.evolve_state.v1":
        # Version 1 knew when a memory was closed, and that is when its successor was written.
        starts = {memory.superseded_by: memory.valid_until for memory in memories}
        memories = [
            memory.model_copy(
                update={
                    "valid_from": starts.get(memory.id),
                    # Keys with no ASCII letter or digit named no slot then, and were kept whole.
                    "ascii_keys": ascii_slot(memory.entity_key, memory.attribute_key) is not None,
                }
            )
            for memory in memories
        ]
    if state.format != STATE_SCHEMA:
        memories = [
            memory.model_copy(
                update={"merged_keys": bool(memory.slot and memory.slot.has_synonyms)}
            )
            for memory in memories
        ]
    return state.model_copy(update={"format": STATE_SCHEMA, "memories": memories})
