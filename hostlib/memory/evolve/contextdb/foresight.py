"""Refusing a write that pycontextdb would put in another fact's slot.

It guesses a slot from the text, which overrules the one that was named. And it keeps only the
ASCII letters and digits of a key, so hostlib notes the whole keys in the memory's metadata.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Final

from hostlib.errors import HostlibError
from hostlib.memory.evolve.request import EvolveRequest
from hostlib.memory.evolve.slots import Slot, written_slot

if TYPE_CHECKING:
    from contextdb import MemoryItem

_KEYS: Final = "hostlib.slot"
_ALLOW: Final = "pass --allow-other-slot"


def noted_slot(metadata: Any) -> Slot | None:
    match isinstance(metadata, dict) and metadata.get(_KEYS):
        case [str(entity), str(attribute)]:
            return Slot(entity, attribute)
    return None


def store_slot(request: EvolveRequest, target: "MemoryItem | None") -> Slot | None:
    """The slot that the request names, as the store spells it."""
    if target:
        return _folded(target.entity_key, target.attribute_key)
    slot = _folded(request.entity, request.attribute)
    return _folded(*slot) if slot and request.content else slot


def guessed_slot(request: EvolveRequest, named: Slot | None) -> Slot | None:
    """The slot that the store would take from the text, if it would not use the named one."""
    from contextdb.core import slots

    guess = slots.infer_slot(request.content) if request.content else None
    chosen = named and slots.canonicalize_slot(*named)
    if guess is None or (chosen and slots.slot_supported_by(chosen, guess)):
        return None
    return Slot(guess.entity, guess.attribute)


def refuse_guess(request: EvolveRequest, guess: Slot | None, others: Sequence[str]) -> None:
    """`others` are the ids of the memories in the guessed slot that have another text.

    A write that names no slot may be given a free one, as it asked for nothing else.
    """
    if guess and (request.entity or request.target_memory_id or others):
        cause = (
            f"the store would guess the slot {'/'.join(guess)} from the text, and write there; "
            f"reword the text, or {_ALLOW}"
        )
        raise HostlibError("conflict", cause + ". That slot holds" * bool(others), others)


def refuse_shared_slot(
    request: EvolveRequest, target: "MemoryItem | None", current: "Sequence[MemoryItem]"
) -> None:
    """Refuse to touch a memory that has, or may have, other keys than the request's."""
    meant, named = _meant_slot(request, target), _folded(request.entity, request.attribute)
    if not meant or (target and named and named != store_slot(request, target)):
        return  # The store itself refuses a target that is in another slot.
    touched = [target] if target and request.operation != "update" else current
    # To give a memory as the target is to say that it has these keys, unless others were noted.
    vouched = target.id if target and not noted_slot(target.metadata) else None
    strangers = [each.id for each in touched if each.id != vouched and _whole_slot(each) != meant]
    if strangers:
        raise HostlibError(
            "conflict",
            "the store keeps only the ASCII letters and digits of a key, so this slot is shared "
            f"with a memory that may have other keys; use other keys, {_ALLOW}, or if it is the "
            "one meant, give it as 'target_memory_id'",
            strangers,
        )


def metadata_with_keys(
    request: EvolveRequest, target: "MemoryItem | None", slot: Slot | None
) -> dict[str, Any] | None:
    meant = _meant_slot(request, target)
    if request.content and slot and meant and meant != slot:
        return {**(request.metadata or {}), _KEYS: list(meant)}
    return request.metadata


def _meant_slot(request: EvolveRequest, target: "MemoryItem | None") -> Slot | None:
    named = written_slot(request.entity, request.attribute)
    return _whole_slot(target) if target and not named else named


def _whole_slot(memory: "MemoryItem") -> Slot | None:
    return noted_slot(memory.metadata) or written_slot(memory.entity_key, memory.attribute_key)


def _folded(entity: str | None, attribute: str | None) -> Slot | None:
    from contextdb.core.slots import canonicalize_slot

    slot = canonicalize_slot(entity, attribute)
    return Slot(slot.entity, slot.attribute) if slot else None
