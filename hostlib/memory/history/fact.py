"""The versions of one fact that `evolve` wrote: the memories that have stood in its slot."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Final

from hostlib.errors import HostlibError
from hostlib.ids import pack_memory_id
from hostlib.memory.evolve.slots import lossy_slots, written_slot
from hostlib.memory.history.versions import Lineage, Snapshot
from hostlib.memory.history.written import WrittenMemory

_NEVER: Final = datetime.max.replace(tzinfo=UTC)


def fact_lineage(memories: list[WrittenMemory], name: str, user_id: str | None) -> Lineage:
    """`name` is `ENTITY/ATTRIBUTE`, or the id of any of the fact's memories."""
    owned = [memory for memory in memories if user_id in (None, memory.user_id)]
    named = _named(owned, name)
    of_user = [memory for memory in owned if memory.user_id == named.user_id]
    newest = _newest(of_user, named)
    versions = _versions(of_user, newest)
    return Lineage(
        _name(newest),
        newest.user_id or "global",
        not any(memory.is_current for memory in versions),
        list(_snapshots(versions)),
    )


def _name(memory: WrittenMemory) -> str:
    return "/".join(memory.slot) if memory.slot else memory.id


def _named(memories: list[WrittenMemory], name: str) -> WrittenMemory:
    wanted = pack_memory_id(name)
    if by_id := next((each for each in memories if pack_memory_id(each.id) == wanted), None):
        return by_id
    # A key may hold a slash itself.
    keys = [(name[:at], name[at + 1 :]) for at, mark in enumerate(name) if mark == "/"]
    slots = {written_slot(*each) for each in keys} - {None}
    ascii_slots = {slot for each in keys for slot in lossy_slots(*each)}
    found = [each for each in memories if each.slot in slots] or [
        each for each in memories if each.ascii_keys and each.slot in ascii_slots
    ]
    facts = {(memory.user_id, memory.slot): memory for memory in found}
    if not facts:
        raise HostlibError("not_found", f"no memory has the id or the ENTITY/ATTRIBUTE '{name}'")
    if len(facts) > 1:
        by_user = " --user or" * (len({user for user, _ in facts}) > 1)
        cause = f"'{name}' names {len(facts)} facts; give{by_user} one of their ids"
        raise HostlibError("conflict", cause, (memory.id for memory in facts.values()))
    return found[-1]


def _newest(memories: list[WrittenMemory], memory: WrittenMemory) -> WrittenMemory:
    """Its last successor, which may have been given other keys."""
    unseen = {each.id: each for each in memories}
    while successor := unseen.pop(memory.superseded_by or "", None):
        memory = successor
    return memory


def _versions(memories: list[WrittenMemory], newest: WrittenMemory) -> list[WrittenMemory]:
    predecessors = defaultdict(list)
    for memory in memories:
        predecessors[memory.superseded_by].append(memory)
    waiting = [each for each in memories if each.slot == newest.slot] if newest.slot else [newest]
    ids = set()
    while waiting:
        ids.add((memory := waiting.pop()).id)
        waiting += predecessors.pop(memory.id, ())
    return [memory for memory in memories if memory.id in ids]


def _snapshots(versions: list[WrittenMemory]) -> Iterator[Snapshot]:
    last_end = None
    for memory in versions:
        start = memory.start
        if last_end is None:
            reason = "create"
        elif last_end > start if start else memory.contested:
            reason = "contest"
        else:
            reason = "update"
        last_end = max(filter(None, (last_end, memory.end or _NEVER)))
        yield Snapshot(
            body=memory.content,
            name=_name(memory),
            type="fact",
            metadata={
                "memory_id": memory.id,
                "source": memory.epistemic_source,
                "confidence": memory.confidence,
                "injection_suspect": memory.injection_suspect,
                "valid_until": memory.valid_until,
                "superseded_by": memory.superseded_by,
            },
            change_reason=reason,
            changed_by=next(iter(memory.speakers), None),
            created_at=int(start.timestamp()) if start else 0,
        )
