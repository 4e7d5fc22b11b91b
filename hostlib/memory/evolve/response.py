"""What a write did: ContextDB's EvolveResponse, and the body diffs that travel beside it."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Annotated, Final, Literal

from pydantic import Field

from hostlib.memory.bodies.comparing import BodyDiff, compare_bodies
from hostlib.memory.evolve.request import Confidence, EpistemicSource, Operation
from hostlib.records import NamedTuple
from hostlib.redaction import has_placeholder
from hostlib.validation import Count, Omitted, WireModel

WriteOutcome = Literal["added", "updated", "deleted", "noop", "contested"]

_DROPPED: Final = (
    "The text differs from the stored one, but counts as the same value, so it was not kept. "
    "To keep it, update without --no-exact."
)


class MemoryFields(WireModel):
    """What a stored memory and a returned one have in common."""

    id: Annotated[str, Field(min_length=1, max_length=256)]
    content: str
    """With placeholders such as `[EMAIL]` for personal data."""
    user_id: str | None
    epistemic_source: EpistemicSource
    confidence: Confidence
    action_relevant: bool
    confirmed: bool
    injection_suspect: bool
    entity_key: str | None
    attribute_key: str | None
    valid_until: str | None
    """Null while the memory is current."""
    superseded_by: str | None


class Memory(MemoryFields):
    """A current memory."""

    corroboration_count: Count
    independent_corroboration: Count
    requires_confirmation: bool
    """An agent should ask before it acts on this."""


class EvolveResponse(WireModel):
    """The answer to one write."""

    requested_operation: Operation
    applied_operation: Operation
    outcome: WriteOutcome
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
    replaces_redacted: Omitted[bool] = None
    """Both texts are redacted, so what was taken out may have changed where they look the same."""
    before: str = Field("", exclude=True)
    """The redacted text that the spans index. Not on the wire."""
    after: str = Field("", exclude=True)


class AppliedWrite(WireModel):
    """A write's response, and what it did to the text."""

    response: EvolveResponse
    diffs: list[MemoryDiff]
    redacted: Omitted[list[str]] = None
    """The kind of each piece of personal data that was taken out of the write, such as `EMAIL`."""
    notice: Omitted[str] = None
    """For a person: what the response does not show, such as a text that was not kept."""
    dropped_edit: Omitted[MemoryDiff] = None
    """From the stored text to the one that was sent, if they differ but count as one value."""


class Effect(NamedTuple):
    """What a write did, without its diffs. Those are slow, so are made after the lock is freed."""

    response: EvolveResponse
    #: By id, the texts of the memories that the write replaced, contested or deleted.
    old_texts: Mapping[str, str]
    #: The ids of the memories that the write contested.
    rival_ids: Collection[str]
    #: Whether the response's memory is contested, by this write or an earlier one.
    is_contested: bool
    #: The text that was sent, if another one was kept in its place.
    dropped_text: str | None

    @property
    def new_memory(self) -> Memory | None:
        """The memory that the write created, or None if it created none."""
        response, memory = self.response, self.response.memory
        is_old = response.outcome == "noop" or (
            memory and memory.id in response.previous_memory_ids
        )
        return None if is_old else memory

    def explained(self, language: str | None, redacted: list[str]) -> AppliedWrite:
        """Add the diffs and notices. `redacted` lists the kinds of data removed from the write."""
        memory, dropped = self.response.memory, None
        new_id, text = (memory.id, memory.content) if memory else (None, "")
        olds = [(None, "")] if self.response.outcome == "added" else sorted(self.old_texts.items())
        notices = [_redaction_notice(redacted)] if redacted else []
        if self.dropped_text is not None:
            dropped = _diff(new_id, text, None, self.dropped_text, language)
            notices.append(_DROPPED)
        return AppliedWrite(
            response=self.response,
            diffs=[_diff(old_id, old, new_id, text, language) for old_id, old in olds],
            redacted=redacted or None,
            notice=" ".join(notices) or None,
            dropped_edit=dropped,
        )


def _redaction_notice(kinds: list[str]) -> str:
    listed = ", ".join(f"{number} [{kind}]" for kind, number in Counter(kinds).items())
    return f"Redacted: {listed}. To keep such text, pass --no-redact."


def _diff(
    old_id: str | None, before: str, new_id: str | None, after: str, language: str | None
) -> MemoryDiff:
    return MemoryDiff(
        **vars(compare_bodies(before, after, language)),
        old_memory_id=old_id,
        new_memory_id=new_id,
        replaces_redacted=(has_placeholder(before) and has_placeholder(after)) or None,
        before=before,
        after=after,
    )
