"""The versions of one fact that `evolve` wrote: the memories that have stood in its slot."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from heapq import merge
from operator import itemgetter
from typing import Final

from hostlib.errors import HostlibError
from hostlib.ids import pack_memory_id
from hostlib.memory.evolve.addressing import may_have_had_keys
from hostlib.memory.evolve.slots import slot_of
from hostlib.memory.evolve.state import Deletion, WrittenMemory
from hostlib.memory.history.versions import EPOCH, Lineage, Snapshot
from hostlib.memory.history.written import WrittenRecords

_NEVER: Final = datetime.max.replace(tzinfo=UTC)

Record = WrittenMemory | Deletion


def fact_lineage(written: WrittenRecords, name: str) -> Lineage:
    """Collect one fact's versions. `name` is `ENTITY/ATTRIBUTE`, or the id of one of them."""
    named = _named(written, name)
    of_user = [memory for memory in written.memories if memory.user_id == named.user_id]
    newest = _newest(of_user, named) if isinstance(named, WrittenMemory) else named
    versions = _versions(of_user, newest)
    deletions = [
        deletion
        for deletion in written.deletions
        if deletion is named
        or (newest.slot and (deletion.user_id, deletion.slot) == (newest.user_id, newest.slot))
    ]
    timed = merge(_snapshots(versions), map(_deletion_snapshot, deletions), key=itemgetter(0))
    return Lineage(
        name=_name(newest),
        namespace=newest.user_id or "global",
        deleted=not any(memory.is_current for memory in versions),
        snapshots=[snapshot for _, snapshot in timed],
    )


def _name(record: Record) -> str:
    return "/".join(record.slot) if record.slot else record.id


def _named(written: WrittenRecords, name: str) -> Record:
    """Find the memory or deletion that an id or an `ENTITY/ATTRIBUTE` refers to."""
    records: list[Record] = [*written.deletions, *written.memories]
    wanted = pack_memory_id(name)
    if by_id := next((each for each in records if pack_memory_id(each.id) == wanted), None):
        return by_id
    # A key may hold a slash itself, so the name is split at each slash in turn.
    spellings = [(name[:at], name[at + 1 :]) for at, mark in enumerate(name) if mark == "/"]
    slots = {slot_of(*keys) for keys in spellings} - {None}
    found = [each for each in records if each.slot in slots] or [
        memory
        for memory in written.memories
        if any(may_have_had_keys(memory, *keys) for keys in spellings)
    ]
    facts = {(each.user_id, each.slot): each for each in found}
    if not facts:
        raise HostlibError("not_found", f"no memory has the id or the ENTITY/ATTRIBUTE '{name}'")
    if len(facts) > 1:
        by_user = " --user or" if len({user for user, _ in facts}) > 1 else ""
        cause = f"'{name}' names {len(facts)} facts; give{by_user} one of their ids"
        raise HostlibError("conflict", cause, (each.id for each in facts.values()))
    return found[-1]


def _newest(memories: list[WrittenMemory], memory: WrittenMemory) -> WrittenMemory:
    """Follow `superseded_by` to a memory's last successor, which may have other keys."""
    unseen = {each.id: each for each in memories}
    while successor := unseen.pop(memory.superseded_by or "", None):
        memory = successor
    return memory


def _versions(memories: list[WrittenMemory], newest: Record) -> list[WrittenMemory]:
    """The memories in the slot of `newest`, and all that they superseded, oldest first."""
    predecessors = defaultdict(list)
    for memory in memories:
        predecessors[memory.superseded_by].append(memory)
    waiting: list[Record] = [newest]
    waiting += (memory for memory in memories if newest.slot and memory.slot == newest.slot)
    ids = set()
    while waiting:
        ids.add((record := waiting.pop()).id)
        waiting += predecessors.pop(record.id, ())
    return [memory for memory in memories if memory.id in ids]


def _snapshots(versions: list[WrittenMemory]) -> Iterator[tuple[datetime, Snapshot]]:
    last_end = None
    for memory in versions:
        start = memory.start
        if last_end is None:
            reason = "create"
        else:
            # A version 1 state may not say when a memory was written.
            overlaps_earlier = last_end > start if start else memory.contested
            reason = "contest" if overlaps_earlier else "update"
        last_end = max(filter(None, (last_end, memory.end or _NEVER)))
        snapshot = Snapshot(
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
        yield start or EPOCH, snapshot


def _deletion_snapshot(deletion: Deletion) -> tuple[datetime, Snapshot]:
    return deletion.time, Snapshot(
        body="",
        name=_name(deletion),
        type="fact",
        metadata={"memory_id": deletion.id},
        change_reason="delete",
        changed_by=deletion.deleted_by,
        created_at=int(deletion.time.timestamp()),
    )
