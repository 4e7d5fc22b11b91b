"""What a write did: ContextDB's EvolveResponse, and the body diffs that travel beside it."""

from collections.abc import Mapping
from typing import Annotated, Final, Literal, NamedTuple

from pydantic import Field

from hostlib.memory.bodies.comparing import BodyDiff, compare_bodies
from hostlib.memory.evolve.request import Confidence, Operation, Source
from hostlib.memory.evolve.screening import redact
from hostlib.validation import Count, Omitted, Shape

Outcome = Literal["added", "updated", "deleted", "noop", "contested"]

_DROPPED: Final = (
    "The text differs from the stored one, but counts as the same value, so it was not kept. "
    "To keep it, update with --exact."
)


class Fact(Shape):
    """What a stored memory and a returned one have in common."""

    id: Annotated[str, Field(min_length=1, max_length=256)]
    content: str
    """With placeholders such as `[EMAIL]` for personal data."""
    user_id: str | None
    epistemic_source: Source
    confidence: Confidence
    action_relevant: bool
    confirmed: bool
    injection_suspect: bool
    entity_key: str | None
    attribute_key: str | None
    valid_until: str | None
    """Null while the memory is current."""
    superseded_by: str | None


class Memory(Fact):
    """A current memory."""

    corroboration_count: Count
    independent_corroboration: Count
    requires_confirmation: bool
    """An agent should ask before it acts on this."""


class EvolveResponse(Shape):
    """The answer to one write."""

    requested_operation: Operation
    applied_operation: Operation
    outcome: Outcome
    memory: Memory | None
    previous_memory_ids: list[str]
    """What was current in the slot. A contested memory is listed, and stays current."""
    deleted_memory_ids: list[str]
    noop_reason: str | None
    memory_version: Count
    """The store's counter. It never falls."""
    primary_wal_lsn: str | None
    """Null but on PostgreSQL."""
    request_id: str
    """Fresh for each request: a write that is sent again is not recognised."""


class MemoryDiff(BodyDiff):
    """A `memory.diff` result, and the two memories that it is between."""

    old_memory_id: str | None
    """Null for an added memory."""
    new_memory_id: str | None
    """Null for a deleted one."""
    before: str = Field("", exclude=True)
    """The redacted text that the spans index. Not on the wire."""
    after: str = Field("", exclude=True)


class AppliedWrite(Shape):
    """A write's response, and what it did to the text."""

    response: EvolveResponse
    diffs: list[MemoryDiff]
    notice: Omitted[str] = None
    """For a person: what the response does not show, such as a text that was not kept."""
    dropped_edit: Omitted[MemoryDiff] = None
    """From the stored text to the one that was sent, if they differ but count as one value."""


class Effect(NamedTuple):
    """What a write did, before its texts are compared. That can wait until no lock is held."""

    response: EvolveResponse
    #: By id, the texts of the memories that it replaced, contested or deleted.
    old_texts: Mapping[str, str]
    #: The redacted text that was sent, if another one was kept in its place.
    dropped_text: str | None = None

    def explained(self, language: str | None) -> AppliedWrite:
        response, dropped = self.response, None
        if response.memory and self.dropped_text is not None:
            kept = response.memory
            dropped = _diff(kept.id, kept.content, None, self.dropped_text, language)
        return AppliedWrite(
            response=response,
            diffs=[_diff(*pair, language) for pair in self._pairs()],
            notice=_DROPPED if dropped else None,
            dropped_edit=dropped,
        )

    def _pairs(self) -> list[tuple[str | None, str, str | None, str]]:
        """The old id and text, and the new, of each memory whose text the write touched."""
        response, memory = self.response, self.response.memory
        new_id, after = (memory.id, memory.content) if memory else (None, "")
        if response.outcome == "added":
            return [(None, "", new_id, after)]
        if new_id in response.previous_memory_ids:
            return []  # A corroboration changes no text.
        # A store may have been told to keep personal data, and a state may be written by hand.
        # An id with no text is of a memory that another writer erased before it could be read.
        return [
            (old_id, redact(self.old_texts[old_id]), new_id, after)
            for old_id in response.previous_memory_ids + response.deleted_memory_ids
            if old_id in self.old_texts
        ]


def _diff(
    old_id: str | None, before: str, new_id: str | None, after: str, language: str | None
) -> MemoryDiff:
    return MemoryDiff(
        **vars(compare_bodies(before, after, language)),
        old_memory_id=old_id,
        new_memory_id=new_id,
        before=before,
        after=after,
    )
