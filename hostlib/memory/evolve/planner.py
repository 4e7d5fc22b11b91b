"""Deciding what one write does to a state. It follows ContextDB, but never guesses a slot."""

from datetime import UTC, datetime
from typing import Final, NamedTuple
from uuid import uuid4

from hostlib.errors import HostlibError
from hostlib.memory.evolve.addressing import Memories, Place, conflict, place_to_write, referent
from hostlib.memory.evolve.facts import Facts
from hostlib.memory.evolve.request import MAX_REASON_CHARS, Operation, Write
from hostlib.memory.evolve.response import Effect, EvolveResponse, Outcome
from hostlib.memory.evolve.screening import is_action_relevant, is_injection_suspect, redact
from hostlib.memory.evolve.state import EvolveState, StoredMemory

# The most ids that a response may list.
_MAX_CURRENT: Final = 100
_APPLIED: Final[dict[Outcome, Operation]] = {
    "added": "add",
    "updated": "update",
    "contested": "update",
    "deleted": "delete",
    "noop": "noop",
}


class _Decision(NamedTuple):
    outcome: Outcome
    memory: StoredMemory | None = None
    previous: Memories = ()
    #: Memories to insert, or to put in place of the one with their id.
    written: Memories = ()
    erased: Memories = ()
    noop_reason: str | None = None
    dropped_text: str | None = None


def apply_write(facts: Facts, write: Write) -> Effect:
    """A write that is refused leaves the facts as they were."""
    decision = _decide(facts, write)
    for memory in decision.written:
        facts.put(memory)
    for memory in decision.erased:
        facts.erase(memory)
    if decision.outcome != "noop":
        facts.version += len(decision.written) + len(decision.erased)
    response = EvolveResponse(
        requested_operation=write.request.operation,
        applied_operation=_APPLIED[decision.outcome],
        outcome=decision.outcome,
        memory=decision.memory.shown() if decision.memory else None,
        previous_memory_ids=sorted(memory.id for memory in decision.previous),
        deleted_memory_ids=[memory.id for memory in decision.erased],
        noop_reason=decision.noop_reason,
        memory_version=facts.version,
        primary_wal_lsn=None,
        request_id=str(uuid4()),
    )
    old_texts = {memory.id: memory.content for memory in decision.previous + decision.erased}
    return Effect(response, old_texts, decision.dropped_text)


def _decide(facts: Facts, write: Write) -> _Decision:
    request = write.request
    if request.operation == "noop":
        reason = redact((request.noop_reason or "").strip())[:MAX_REASON_CHARS]
        return _Decision("noop", referent(facts, request), noop_reason=reason)
    if request.operation == "delete":
        memory = referent(facts, request)
        assert memory, "a delete was validated with neither a slot nor a target"
        return _Decision("deleted", erased=(memory,))
    place = place_to_write(facts, request)
    new = _new_memory(facts.first, write, place)
    same = _same_value(place.current, new, exact=write.exact)
    decide = _add if request.operation == "add" else _update
    decision = decide(place.current, new, same)
    return _with_new_keys(decision, facts, place.rekeyed) if place.rekeyed else decision


def _same_value(current: Memories, new: StoredMemory, *, exact: bool) -> StoredMemory | None:
    alike = [memory for memory in current if memory.value_hash == new.value_hash]
    equal = [memory for memory in alike if _has_same_text(memory, new)]
    return next(iter(equal if equal or exact else alike), None)


def _has_same_text(old: StoredMemory, new: StoredMemory) -> bool:
    return old.text_hash == new.text_hash if old.text_hash else redact(old.content) == new.content


def _add(current: Memories, new: StoredMemory, same: StoredMemory | None) -> _Decision:
    if not current:
        return _Decision("added", new, written=(new,))
    if len(current) > 1 or same is None:
        raise conflict("the slot already holds another value, so update it instead", current)
    return _restate(same, current, new)


def _update(current: Memories, new: StoredMemory, same: StoredMemory | None) -> _Decision:
    if not current:
        raise HostlibError("not_found", "the slot has no current memory to update: add one")
    if len(current) > _MAX_CURRENT:
        cause = f"the slot has over {_MAX_CURRENT} current memories, so delete some by id"
        raise conflict(cause, current)
    if same:
        return _restate(same, current, new)
    rivals = _rival_ids(current, new)
    closed = {"valid_until": new.valid_from, "superseded_by": new.id, "contested": False}
    olds = [
        memory.model_copy(update={"contested": True} if memory.id in rivals else closed)
        for memory in current
    ]
    new = new.model_copy(update={"contested": bool(rivals)})
    return _Decision("contested" if rivals else "updated", new, current, (*olds, new))


def _restate(same: StoredMemory, current: Memories, new: StoredMemory) -> _Decision:
    """The value is already there: at most, one more speaker vouches for it."""
    dropped = None if _has_same_text(same, new) else new.content
    if new.speakers[0] in same.speakers:
        return _Decision("noop", same, noop_reason="same_speaker_same_value", dropped_text=dropped)
    same = same.model_copy(update={"speakers": same.speakers + new.speakers})
    return _Decision("updated", same, current, (same,), dropped_text=dropped)


def _with_new_keys(decision: _Decision, facts: Facts, rekeyed: StoredMemory) -> _Decision:
    """The target is saved under its new keys, even if nothing else about it changes."""
    if any(memory.id == rekeyed.id for memory in decision.written):
        return decision
    decision = decision._replace(written=(rekeyed, *decision.written))
    stored = facts.get(rekeyed.user_id or "", rekeyed.id)
    if decision.outcome != "noop" or (stored and stored.slot == rekeyed.slot):
        return decision
    assert decision.memory
    previous = tuple({memory.id: memory for memory in (rekeyed, decision.memory)}.values())
    return decision._replace(outcome="updated", previous=previous, noop_reason=None)


def _rival_ids(current: Memories, new: StoredMemory) -> set[str]:
    """The memories that stay current beside a new value.

    Those are a user's own statements against a lesser source, or all if only other speakers said
    them.
    """
    outranking = {m.id for m in current if m.is_first_party and not new.is_first_party}
    peers = [memory for memory in current if memory.id not in outranking]
    corrects_own_word = any(new.speakers[0] in memory.speakers for memory in peers)
    return outranking if corrects_own_word else {memory.id for memory in current}


def _new_memory(state: EvolveState, write: Write, place: Place) -> StoredMemory:
    request, slot = write.request, place.slot
    assert request.content and request.source, "a write was validated without them"
    content = redact(request.content)
    is_suspect = is_injection_suspect(content)
    confidence = 1.0 if request.confidence is None else request.confidence
    is_relevant = request.action_relevant
    return StoredMemory(
        id=str(uuid4()),
        content=content,
        user_id=request.user_id,
        epistemic_source="third_party" if is_suspect else request.source,
        confidence=0.0 if is_suspect else confidence,
        action_relevant=is_action_relevant(content) if is_relevant is None else is_relevant,
        confirmed=False,
        injection_suspect=is_suspect,
        entity_key=slot.entity if slot else request.entity,
        attribute_key=slot.attribute if slot else request.attribute,
        valid_until=None,
        superseded_by=None,
        value_hash=state.hash_value(request.content),
        speakers=[f"session:{write.speaker}" if write.speaker else f"user:{request.user_id}"],
        contested=False,
        valid_from=datetime.now(UTC).isoformat(),
        text_hash=state.hash_text(request.content),
        ascii_keys=place.ascii_keys,
    )
