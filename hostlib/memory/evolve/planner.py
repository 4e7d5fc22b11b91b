"""Deciding what one write does to a state. It follows ContextDB, but never guesses a slot.

No message here repeats anything of the request: even an id or a key may be personal.
"""

from datetime import UTC, datetime
from typing import Final, NamedTuple
from uuid import uuid4

from hostlib.errors import HostlibError
from hostlib.memory.evolve.request import MAX_REASON_CHARS, EvolveRequest, Operation
from hostlib.memory.evolve.response import EvolveResponse, Outcome
from hostlib.memory.evolve.screening import is_action_relevant, is_injection_suspect, redact
from hostlib.memory.evolve.slots import Slot, fold_slot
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

Memories = tuple[StoredMemory, ...]


class _Decision(NamedTuple):
    outcome: Outcome
    memory: StoredMemory | None = None
    previous: Memories = ()
    #: Memories to insert, or to put in place of the one with their id.
    written: Memories = ()
    erased: Memories = ()
    noop_reason: str | None = None


def plan(
    state: EvolveState, request: EvolveRequest, speaker: str | None
) -> tuple[EvolveResponse, EvolveState]:
    """The response to a write, and the next state."""
    owned = [memory for memory in state.memories if memory.user_id == request.user_id]
    if request.operation == "noop":
        decision = _noop(owned, request)
    elif request.operation == "delete":
        decision = _delete(owned, request)
    else:
        slot = _slot_to_write(owned, request)
        voice = f"session:{speaker}" if speaker else f"user:{request.user_id}"
        new = _new_memory(state, request, slot, voice)
        decide = _add if request.operation == "add" else _update
        decision = decide(_current_in(owned, slot), new)
    after = _applied(state, decision)
    response = EvolveResponse(
        requested_operation=request.operation,
        applied_operation=_APPLIED[decision.outcome],
        outcome=decision.outcome,
        memory=decision.memory.shown() if decision.memory else None,
        previous_memory_ids=sorted(memory.id for memory in decision.previous),
        deleted_memory_ids=[memory.id for memory in decision.erased],
        noop_reason=decision.noop_reason,
        memory_version=after.memory_version,
        primary_wal_lsn=None,
        request_id=str(uuid4()),
    )
    return response, after


def _applied(state: EvolveState, decision: _Decision) -> EvolveState:
    memories = {memory.id: memory for memory in (*state.memories, *decision.written)}
    for memory in decision.erased:
        del memories[memory.id]
    version = state.memory_version + len(decision.written) + len(decision.erased)
    return state.model_copy(update={"memory_version": version, "memories": [*memories.values()]})


def _add(current: Memories, new: StoredMemory) -> _Decision:
    if not current:
        return _Decision("added", new, written=(new,))
    if len(current) > 1 or current[0].value_hash != new.value_hash:
        raise HostlibError("conflict", "the slot already holds another value: update it instead")
    return _restate(current[0], current, new)


def _update(current: Memories, new: StoredMemory) -> _Decision:
    if not current:
        raise HostlibError("not_found", "the slot has no current memory to update: add one")
    if len(current) > _MAX_CURRENT:
        raise HostlibError(
            "conflict", f"the slot has over {_MAX_CURRENT} current memories: delete some by id"
        )
    for memory in current:
        if memory.value_hash == new.value_hash:
            return _restate(memory, current, new)
    rivals = _rival_ids(current, new)
    closed = {
        "valid_until": datetime.now(UTC).isoformat(),
        "superseded_by": new.id,
        "contested": False,
    }
    olds = [
        memory.model_copy(update={"contested": True} if memory.id in rivals else closed)
        for memory in current
    ]
    new = new.model_copy(update={"contested": bool(rivals)})
    return _Decision("contested" if rivals else "updated", new, current, (*olds, new))


def _restate(same: StoredMemory, current: Memories, new: StoredMemory) -> _Decision:
    """The value is already there: at most, one more speaker vouches for it."""
    if new.speakers[0] in same.speakers:
        return _Decision("noop", same, noop_reason="same_speaker_same_value")
    same = same.model_copy(update={"speakers": same.speakers + new.speakers})
    return _Decision("updated", same, current, (same,))


def _rival_ids(current: Memories, new: StoredMemory) -> set[str]:
    """What a new value may not close: the better trusted, and what only other speakers said."""
    outranking = {m.id for m in current if m.is_first_party and not new.is_first_party}
    peers = [memory for memory in current if memory.id not in outranking]
    corrects_own_word = any(new.speakers[0] in memory.speakers for memory in peers)
    return outranking if corrects_own_word else {memory.id for memory in current}


def _delete(owned: list[StoredMemory], request: EvolveRequest) -> _Decision:
    if request.target_memory_id:
        memory = _target(owned, request, must_be_current=False)
        _check_in_slot(memory, fold_slot(request.entity, request.attribute))
    else:
        memory = _only_current(owned, _named_slot(request))
    return _Decision("deleted", erased=(memory,))


def _noop(owned: list[StoredMemory], request: EvolveRequest) -> _Decision:
    memory = _target(owned, request, must_be_current=True) if request.target_memory_id else None
    if request.entity:
        slot = _named_slot(request)
        memory = memory or _only_current(owned, slot)
        _check_in_slot(memory, slot)
    reason = redact((request.noop_reason or "").strip())[:MAX_REASON_CHARS]
    return _Decision("noop", memory, noop_reason=reason)


def _slot_to_write(owned: list[StoredMemory], request: EvolveRequest) -> Slot | None:
    slot = fold_slot(request.entity, request.attribute)
    if request.target_memory_id:
        target = _target(owned, request, must_be_current=True)
        if target.slot is None:
            raise HostlibError("target_required", "the target has no slot: delete it and add anew")
        _check_in_slot(target, slot)
        return target.slot
    if request.operation == "update":
        slot = _named_slot(request)
    # A store folds a write's keys twice, which is how `office phone` reaches its alias.
    return fold_slot(*slot) if slot else None


def _new_memory(
    state: EvolveState, request: EvolveRequest, slot: Slot | None, voice: str
) -> StoredMemory:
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
        speakers=[voice],
        contested=False,
    )


def _target(
    owned: list[StoredMemory], request: EvolveRequest, *, must_be_current: bool
) -> StoredMemory:
    for memory in owned:
        if memory.id == request.target_memory_id:
            if must_be_current and not memory.is_current:
                raise HostlibError("not_found", "the target memory is no longer current")
            return memory
    raise HostlibError("not_found", "this user has no memory with the target's id")


def _named_slot(request: EvolveRequest) -> Slot:
    slot = fold_slot(request.entity, request.attribute)
    if slot is None:
        raise HostlibError(
            "target_required", "the keys name no slot: each needs an ASCII letter or digit"
        )
    return slot


def _check_in_slot(target: StoredMemory, slot: Slot | None) -> None:
    if slot and target.slot != slot:
        raise HostlibError("conflict", "the target memory is not in the slot that was given")


def _current_in(owned: list[StoredMemory], slot: Slot | None) -> Memories:
    return tuple(m for m in owned if m.is_current and (m.entity_key, m.attribute_key) == slot)


def _only_current(owned: list[StoredMemory], slot: Slot) -> StoredMemory:
    current = _current_in(owned, slot)
    if not current:
        raise HostlibError("not_found", "the slot has no current memory")
    if len(current) > 1:
        raise HostlibError(
            "conflict", f"the slot has {len(current)} current memories: give 'target_memory_id'"
        )
    return current[0]
