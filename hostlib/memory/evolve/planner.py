"""Deciding what one write does. The same rules serve a state and a pycontextdb store."""

import unicodedata
from collections.abc import Sequence
from typing import Any, Final
from uuid import uuid4

from hostlib.errors import HostlibError
from hostlib.memory.evolve.addressing import (
    WriteDestination,
    conflict,
    destination_of,
    memory_meant,
)
from hostlib.memory.evolve.facts import Facts, Memories
from hostlib.memory.evolve.request import MAX_REASON_CHARS, Operation, Write
from hostlib.memory.evolve.response import (
    Effect,
    EvolveResponse,
    Memory,
    MemoryFields,
    WriteOutcome,
)
from hostlib.memory.evolve.state import WrittenMemory
from hostlib.memory.evolve.text_flags import is_action_relevant, is_injection_suspect
from hostlib.records import NamedTuple
from hostlib.redaction import has_placeholder

# The most ids that a response may list.
_MAX_CURRENT: Final = 100
_TRUSTED_CONFIDENCE: Final = 0.7
_ENOUGH_SPEAKERS: Final = 2
_ENOUGH_SPEAKERS_IF_SENSITIVE: Final = 3
_APPLIED: Final[dict[WriteOutcome, Operation]] = {
    "added": "add",
    "updated": "update",
    "contested": "update",
    "deleted": "delete",
    "noop": "noop",
}


class _WriteResult(NamedTuple):
    outcome: WriteOutcome
    memory: WrittenMemory | None = None
    #: The memories that were current in the slot before the write.
    previous: Memories = ()
    #: The memories that the write closed, contested or erased.
    displaced: Sequence[WrittenMemory] = ()
    #: The displaced memories that the write contested, which stay current.
    rivals: Sequence[WrittenMemory] = ()
    noop_reason: str | None = None
    dropped_text: str | None = None


def apply_write(facts: Facts, write: Write) -> Effect:
    """Apply a write that is already redacted. If it is refused, `facts` is left unchanged."""
    result = _apply(facts, write)
    displaced = {memory.id: memory.content for memory in result.displaced}
    response = EvolveResponse(
        requested_operation=write.request.operation,
        applied_operation=_APPLIED[result.outcome],
        outcome=result.outcome,
        memory=_in_response(result.memory) if result.memory else None,
        previous_memory_ids=sorted(memory.id for memory in result.previous),
        deleted_memory_ids=list(displaced) if result.outcome == "deleted" else [],
        noop_reason=result.noop_reason,
        memory_version=facts.version,
        primary_wal_lsn=None,
        request_id=str(uuid4()),
    )
    is_contested = bool(result.memory and result.memory.contested)
    rival_ids = {memory.id for memory in result.rivals}
    return Effect(
        response=response,
        old_texts=displaced,
        rival_ids=rival_ids,
        is_contested=is_contested,
        dropped_text=result.dropped_text,
    )


def _apply(facts: Facts, write: Write) -> _WriteResult:
    request = write.request
    if request.operation == "noop":
        reason = (request.noop_reason or "").strip()[:MAX_REASON_CHARS]
        return _WriteResult("noop", memory_meant(facts, write), noop_reason=reason)
    if request.operation == "delete":
        memory = memory_meant(facts, write)
        assert memory, "a delete was validated with neither a slot nor a target"
        facts.erase(memory, write.speaker_id)
        if len(left := facts.current(request.user_id, memory.slot)) == 1:
            facts.put(left[0].model_copy(update={"contested": False}))
        return _WriteResult("deleted", displaced=[memory])
    destination = destination_of(facts, write)
    current, new = destination.current, _new_memory(facts, write, destination)
    same = _with_same_value(current, new.content, exact=write.exact)
    if request.operation == "add":
        if not current:
            facts.put(new)
            return _WriteResult("added", new)
        if len(current) > 1 or same is None:
            raise conflict("the slot already holds another value, so update it instead", current)
    if not current:
        raise HostlibError("not_found", "the slot has no current memory to update: add one")
    if len(current) > _MAX_CURRENT:
        cause = f"the slot has over {_MAX_CURRENT} current memories, so delete some by id"
        raise conflict(cause, current)
    return _restate(facts, current, same, new) if same else _replace(facts, current, new)


def _with_same_value(current: Memories, text: str, *, exact: bool) -> WrittenMemory | None:
    """Find the current memory whose value is `text`, preferring an exact match.

    A text with a placeholder matches nothing: two `[EMAIL]`s may have been different addresses.
    """
    if has_placeholder(text):
        return None
    forms = (_normalized,) if exact else (_normalized, _folded)
    return next((old for form in forms for old in current if form(old.content) == form(text)), None)


def _normalized(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _folded(text: str) -> str:
    return " ".join(_normalized(text).casefold().split()).strip(" .!?")


def _replace(facts: Facts, current: Memories, new: WrittenMemory) -> _WriteResult:
    """Store a new value, and close the old memories or leave them current as its rivals.

    A memory stays if the user stated it and the new source is a lesser one. All of them stay if the
    speaker can take none of them back.
    """
    rivals = [memory for memory in current if _outranks(memory, new)]
    if not any(_is_taken_back(memory, new) for memory in current):
        rivals = list(current)
    new = new.model_copy(update={"contested": bool(rivals)})
    for memory in current:
        contested = memory.model_copy(update={"contested": True})
        facts.put(contested if memory in rivals else _closed(memory, new, new.valid_from))
    facts.put(new)
    return _WriteResult(
        "contested" if rivals else "updated",
        new,
        previous=current,
        displaced=current,
        rivals=rivals,
    )


def _restate(
    facts: Facts, current: Memories, same: WrittenMemory, new: WrittenMemory
) -> _WriteResult:
    """Add the speaker to `same`, which has the value already, and remove them from its rivals.

    A rival that is left with no speaker is closed.
    """
    rivals, closed = list[WrittenMemory](), list[WrittenMemory]()
    for memory in (each for each in current if each is not same):
        others = [speaker for speaker in memory.speakers if speaker not in new.speakers]
        if not _is_taken_back(memory, new):
            rivals.append(memory)
        elif others:
            rivals.append(memory.model_copy(update={"speakers": others}))
        else:
            closed.append(_closed(memory, same, new.valid_from))
    update: dict[str, Any] = {
        "speakers": list(dict.fromkeys(same.speakers + new.speakers)),
        "metadata": same.metadata | new.metadata,
        "contested": same.contested and bool(rivals),
    }
    if _outranks(new, same):  # The user confirms what had only been inferred or reported.
        standing = ("epistemic_source", "confidence", "injection_suspect")
        update |= {name: getattr(new, name) for name in standing}
    kept = same.model_copy(update=update)
    dropped = None if _normalized(kept.content) == _normalized(new.content) else new.content
    changed = [memory for memory in (kept, *rivals, *closed) if facts.put(memory)]
    if not changed:
        return _WriteResult(
            "noop", kept, noop_reason="same_speaker_same_value", dropped_text=dropped
        )
    return _WriteResult("updated", kept, previous=current, displaced=closed, dropped_text=dropped)


def _outranks(one: WrittenMemory, other: WrittenMemory) -> bool:
    return one.is_first_party and not other.is_first_party


def _is_taken_back(old: WrittenMemory, new: WrittenMemory) -> bool:
    """Whether `new` withdraws `old`: its speaker asserted `old`, and `old` does not outrank it."""
    return new.speakers[0] in old.speakers and not _outranks(old, new)


def _closed(memory: WrittenMemory, successor: WrittenMemory, time: str | None) -> WrittenMemory:
    update = {"valid_until": time, "superseded_by": successor.id, "contested": False}
    return memory.model_copy(update=update)


def _new_memory(facts: Facts, write: Write, destination: WriteDestination) -> WrittenMemory:
    request, slot, keyed_by = write.request, destination.slot, destination.keyed_by
    assert request.content and request.source, "a write was validated without them"
    is_suspect = is_injection_suspect(request.content)
    confidence = 1.0 if request.confidence is None else request.confidence
    is_relevant = request.action_relevant
    return WrittenMemory(
        id=str(uuid4()),
        content=request.content,
        user_id=request.user_id,
        tenant_id=facts.tenant_id,
        epistemic_source="third_party" if is_suspect else request.source,
        confidence=0.0 if is_suspect else confidence,
        action_relevant=is_action_relevant(request.content) if is_relevant is None else is_relevant,
        confirmed=False,
        injection_suspect=is_suspect,
        entity_key=slot.entity if slot else request.entity,
        attribute_key=slot.attribute if slot else request.attribute,
        valid_from=facts.clock().isoformat(),
        valid_until=None,
        superseded_by=None,
        speakers=[write.speaker_id],
        contested=False,
        metadata=request.metadata or {},
        ascii_keys=bool(keyed_by and keyed_by.ascii_keys),
        merged_keys=bool(keyed_by and keyed_by.merged_keys),
    )


def _in_response(memory: WrittenMemory) -> Memory:
    speaker_count = max(len(memory.speakers), 1)  # A store's oldest rows name nobody.
    return Memory(
        **{name: getattr(memory, name) for name in MemoryFields.model_fields},
        corroboration_count=speaker_count,
        independent_corroboration=speaker_count,
        requires_confirmation=memory.action_relevant and not _is_trusted(memory),
    )


def _is_trusted(memory: WrittenMemory) -> bool:
    """Whether an agent may act on a memory without asking first."""
    if memory.injection_suspect:
        return False
    if memory.confirmed:
        return True
    if memory.contested:
        return False
    slot = memory.slot
    enough = _ENOUGH_SPEAKERS_IF_SENSITIVE if slot and slot.is_sensitive else _ENOUGH_SPEAKERS
    if len(memory.speakers) >= enough:
        return True
    if memory.entity_key and memory.attribute_key and not (slot and slot.is_classified):
        return False
    return memory.epistemic_source == "user_stated" and memory.confidence >= _TRUSTED_CONFIDENCE
