"""Which memories a request is about: those in its slot, or its target.

No message here repeats anything of the request: even a key may be personal.
"""

from typing import NamedTuple

from hostlib.errors import HostlibError
from hostlib.memory.evolve.facts import Facts
from hostlib.memory.evolve.request import EvolveRequest
from hostlib.memory.evolve.slots import Slot, fold_slot, lossy_slots, written_slot
from hostlib.memory.evolve.state import StoredMemory

Memories = tuple[StoredMemory, ...]


class Place(NamedTuple):
    """Where an add or an update goes."""

    slot: Slot | None
    current: Memories
    #: The slot is a target's, whose keys may have lost characters.
    ascii_keys: bool = False
    #: A target from version 1 of the state, now with the keys that the request gives it.
    rekeyed: StoredMemory | None = None


def place_to_write(facts: Facts, request: EvolveRequest) -> Place:
    slot = written_slot(request.entity, request.attribute)
    if not request.target_memory_id:
        if request.operation == "update":
            _named_slot(request)
        return Place(slot, _current(facts, request, slot))
    target = _target(facts, request)
    if target.slot is None:
        raise HostlibError("target_required", "the target has no slot: delete it and add anew")
    if not (slot and target.ascii_keys):
        return Place(target.slot, facts.current(request.user_id, target.slot), target.ascii_keys)
    # Only the target moves to the new keys. Another memory in `m_ller` may be of another person.
    keys = {"entity_key": slot.entity, "attribute_key": slot.attribute, "ascii_keys": False}
    rekeyed = target.model_copy(update=keys)
    others = (each for each in facts.current(request.user_id, slot) if each.id != target.id)
    return Place(slot, (rekeyed, *others), rekeyed=rekeyed)


def referent(facts: Facts, request: EvolveRequest) -> StoredMemory | None:
    """The one memory that a delete or a noop is about. A noop need not name any."""
    if request.target_memory_id:
        target = _target(facts, request)
        if request.operation == "noop" and request.entity:
            _named_slot(request)
        return target
    if not request.entity:
        return None
    current = _current(facts, request, _named_slot(request))
    if not current:
        raise HostlibError("not_found", "the slot has no current memory")
    if len(current) > 1:
        cause = f"the slot has {len(current)} current memories; give one as 'target_memory_id'"
        raise conflict(cause, current)
    return current[0]


def conflict(cause: str, memories: Memories) -> HostlibError:
    return HostlibError("conflict", cause, (memory.id for memory in memories))


def _current(facts: Facts, request: EvolveRequest, slot: Slot | None) -> Memories:
    if current := facts.current(request.user_id, slot):
        return current
    perhaps_meant = tuple(
        memory
        for old_slot in lossy_slots(request.entity, request.attribute)
        for memory in facts.current(request.user_id, old_slot)
        if memory.ascii_keys
    )
    if perhaps_meant:
        raise conflict(
            "an older memory may have had these keys, but only their ASCII letters and digits "
            "were kept; update it under its true keys, or delete it, with 'target_memory_id'",
            perhaps_meant,
        )
    return ()


def _target(facts: Facts, request: EvolveRequest) -> StoredMemory:
    target = facts.get(request.user_id, request.target_memory_id or "")
    if target is None:
        raise HostlibError("not_found", "this user has no memory with the target's id")
    if not target.is_current and request.operation != "delete":
        raise HostlibError("not_found", "the target memory is no longer current")
    slot = fold_slot(request.entity, request.attribute)
    old_slots = lossy_slots(request.entity, request.attribute) if target.ascii_keys else set()
    has_nothing_to_update = request.operation == "update" and target.slot is None
    if slot and target.slot not in {slot, *old_slots} and not has_nothing_to_update:
        cause = "the target memory is not in the slot that was given"
        in_slot = facts.current(request.user_id, slot)
        raise conflict(cause + ", which holds" * bool(in_slot), in_slot)
    return target


def _named_slot(request: EvolveRequest) -> Slot:
    slot = fold_slot(request.entity, request.attribute)
    if slot is None:
        cause = "the keys name no slot: each needs more than spaces and -_./"
        raise HostlibError("target_required", cause)
    return slot
