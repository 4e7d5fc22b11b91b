"""Finding the memories that a request is about: those in its slot, or its target.

No error message here quotes the request, since even a key may be personal.
"""

from hostlib.errors import HostlibError
from hostlib.memory.evolve.facts import Facts, Memories
from hostlib.memory.evolve.request import EvolveRequest, Write
from hostlib.memory.evolve.slots import MemorySlot, ascii_slots, merged_slot, slot_of
from hostlib.memory.evolve.state import WrittenMemory
from hostlib.records import NamedTuple


class WriteDestination(NamedTuple):
    """The slot that an add or an update writes to, and what is current there."""

    slot: MemorySlot | None
    #: A memory that was stored under folded keys appears here with the request's keys.
    current: Memories
    #: The target that supplied the slot, if the request named none. Its keys may be folded ones.
    keyed_by: WrittenMemory | None = None


def destination_of(facts: Facts, write: Write) -> WriteDestination:
    request = write.request
    slot = slot_of(request.entity, request.attribute)
    if not request.target_memory_id:
        if request.operation == "update":
            _named_slot(request)
        return WriteDestination(slot, _current(facts, write, slot))
    target = _target(facts, request)
    if target.slot is None:
        raise HostlibError("target_required", "the target has no slot: delete it and add anew")
    if not slot:
        return WriteDestination(
            target.slot, facts.current(request.user_id, target.slot), keyed_by=target
        )
    # Only the target takes the new keys. Another memory in `m_ller` may be of another person.
    others = (each for each in facts.current(request.user_id, slot) if each.id != target.id)
    return WriteDestination(slot, (_with_keys(target, slot), *others))


def memory_meant(facts: Facts, write: Write) -> WrittenMemory | None:
    """Find the one memory that a delete or a noop is about. None for a noop that names none."""
    request = write.request
    if request.target_memory_id:
        target = _target(facts, request)
        if request.operation == "noop" and request.entity:
            _named_slot(request)
        return target
    if not request.entity:
        return None
    current = _current(facts, write, _named_slot(request))
    if not current:
        raise HostlibError("not_found", "the slot has no current memory")
    if len(current) > 1:
        cause = f"the slot has {len(current)} current memories; give one as 'target_memory_id'"
        raise conflict(cause, current)
    return current[0]


def conflict(cause: str, memories: Memories) -> HostlibError:
    return HostlibError("conflict", cause, (memory.id for memory in memories))


def may_have_had_keys(memory: WrittenMemory, entity: str | None, attribute: str | None) -> bool:
    """Whether an older memory's folded keys, such as `m_ller`, could have come from these keys."""
    if memory.ascii_keys and memory.slot in ascii_slots(entity, attribute):
        return True
    return memory.merged_keys and memory.slot == merged_slot(entity, attribute)


def _current(facts: Facts, write: Write, slot: MemorySlot | None) -> Memories:
    """The current memories of a slot, or else older ones whose folded keys may stand for it.

    To find only such older ones is a conflict, unless the write has `allow_other_slot`.
    """
    user_id, keys = write.request.user_id, (write.request.entity, write.request.attribute)
    if (current := facts.current(user_id, slot)) or not slot:
        return current
    perhaps_meant = tuple(
        memory
        for folded in {merged_slot(*keys), *ascii_slots(*keys)}
        for memory in facts.current(user_id, folded)
        if may_have_had_keys(memory, *keys)
    )
    if perhaps_meant and not write.allow_other_slot:
        raise conflict(
            "an older memory may have had these keys, but it was stored under a synonym or under "
            "their ASCII letters; if it is the one meant, pass --allow-other-slot, or else update "
            "it under its true keys with 'target_memory_id'",
            perhaps_meant,
        )
    return tuple(_with_keys(memory, slot) for memory in perhaps_meant)


def _with_keys(memory: WrittenMemory, slot: MemorySlot) -> WrittenMemory:
    """Give a memory the slot's keys, if its own are folded ones."""
    if not (memory.ascii_keys or memory.merged_keys):
        return memory
    keys = {"entity_key": slot.entity, "attribute_key": slot.attribute}
    return memory.model_copy(update={**keys, "ascii_keys": False, "merged_keys": False})


def _target(facts: Facts, request: EvolveRequest) -> WrittenMemory:
    target = facts.get(request.user_id, request.target_memory_id or "")
    if target is None:
        raise HostlibError("not_found", "this user has no memory with the target's id")
    if not target.is_current and request.operation != "delete":
        raise HostlibError("not_found", "the target memory is no longer current")
    keys = request.entity, request.attribute
    slot = slot_of(*keys)
    has_nothing_to_update = request.operation == "update" and target.slot is None
    if slot in (None, target.slot) or may_have_had_keys(target, *keys) or has_nothing_to_update:
        return target
    cause = "the target memory is not in the slot that was given"
    in_slot = facts.current(request.user_id, slot)
    raise conflict(f"{cause}, which holds" if in_slot else cause, in_slot)


def _named_slot(request: EvolveRequest) -> MemorySlot:
    """The slot that a request's keys name. Raises `target_required` if they name none."""
    slot = slot_of(request.entity, request.attribute)
    if slot is None:
        cause = "the keys name no slot: each needs more than spaces and -_./"
        raise HostlibError("target_required", cause)
    return slot
