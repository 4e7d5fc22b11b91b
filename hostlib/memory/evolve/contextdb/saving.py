"""Applying a batch to a store in one transaction: hostlib's planner decides, and SQL follows.

pycontextdb's own `evolve` is not called. It guesses slots and values from the text, redacts by
other rules, keeps what it redacted, and on SQLite commits each step of a write alone.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Final

from hostlib.memory.evolve.batch import Batch
from hostlib.memory.evolve.contextdb import rows
from hostlib.memory.evolve.contextdb.database import Connection, StoreRow, is_postgres, transaction
from hostlib.memory.evolve.facts import Facts
from hostlib.memory.evolve.request import Write
from hostlib.memory.evolve.response import Effect
from hostlib.memory.evolve.state import Deletion, WrittenMemory

if TYPE_CHECKING:
    from contextdb import ContextDB

# PostgreSQL has room for this many locks in a transaction, unless it is set up otherwise.
_MAX_SLOT_LOCKS: Final = 64
_RAISE_VERSION: Final = (
    "INSERT INTO contextdb_meta (key, value) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value"
    " = CAST(CAST(contextdb_meta.value AS BIGINT) + CAST(excluded.value AS BIGINT) AS TEXT)"
)
_ADVISORY_LOCK: Final = "SELECT pg_advisory_xact_lock(hashtext($1))"


async def save_batch(
    client: "ContextDB", batch: Batch, embeddings: Mapping[str, StoreRow]
) -> tuple[list[Effect], Facts]:
    """Apply a batch in one transaction. `embeddings` has the embedding columns of each write."""
    from contextdb.store.sqlite_store import scoped_revision_key

    users = {write.request.user_id for write in batch.writes.values()}
    own_counter = scoped_revision_key(batch.tenant_id, client.agent_id)
    async with transaction(client) as connection:
        if is_postgres(client):
            await _wait_for_other_writers(connection, batch, scoped_revision_key(None, None))
        found = await rows.read_rows(connection, users)
        found = [row for row in found if client.agent_id in (None, row["agent_id"])]
        state = rows.state_of(found, await rows.read_version(connection, own_counter))
        facts = Facts(state, batch.tenant_id, client.clock)
        effects = batch.apply(facts)
        changes = _RowChanges(client, facts, found)
        for (name, write), effect in zip(batch.writes.items(), effects, strict=True):
            if effect.new_memory:
                changes.insert(effect.new_memory.id, write, embeddings[name])
        await changes.run(connection)
        # Each client caches an index of vectors, and reloads it only when its own counter rises.
        if rise := facts.version - state.memory_version:
            scopes = ((None, None), (batch.tenant_id, None), (batch.tenant_id, client.agent_id))
            counters = sorted({scoped_revision_key(*scope) for scope in scopes})
            await connection.executemany(_RAISE_VERSION, [(key, str(rise)) for key in counters])
        if client.audit:
            if is_postgres(client):
                await connection.fetch(_ADVISORY_LOCK, "contextdb-audit-chain")
            await _audit(connection, batch, effects, facts.state().deletions)
    return effects, facts


async def _wait_for_other_writers(connection: Connection, batch: Batch, counter: str) -> None:
    """On PostgreSQL, take the locks of the batch's slots, and then that of the store's counter.

    Every write raises the counter, so the lock on its row admits one writer at a time. But
    pycontextdb reads a slot before that, under the slot's own lock, so that one must come first.
    """
    from contextdb.core.slots import canonicalize_slot

    locks = set()
    for write in batch.writes.values() if len(batch.writes) <= _MAX_SLOT_LOCKS else ():
        request = write.request
        query = "SELECT entity_key, attribute_key FROM memories WHERE id = $1"
        targets = await connection.fetch(query, request.target_memory_id)
        keys = tuple(targets[0].values()) if targets else (request.entity, request.attribute)
        if slot := canonicalize_slot(*keys):
            owner = f"{request.user_id}|{batch.tenant_id or ''}"
            locks.add(f"contextdb-slot:{owner}|{slot.entity}|{slot.attribute}")
    for lock in sorted(locks):
        await connection.fetch(_ADVISORY_LOCK, lock)
    await connection.executemany(_RAISE_VERSION, [(counter, "0")])


class _RowChanges:
    """The rows that a batch inserts, updates and deletes."""

    def __init__(self, client: "ContextDB", facts: Facts, found: Sequence[StoreRow]) -> None:
        self._client, self._now = client, client.clock().isoformat()
        self._rows = {row["id"]: row for row in found}
        self._before = {memory.id: memory for memory in facts.first.memories}
        self._after = {memory.id: memory for memory in facts.state().memories}
        self._inserts: list[StoreRow] = []
        #: The highest `write_generation` in each slot. pycontextdb numbers a slot's rows by it.
        self._generations = Counter[tuple[str | None, ...]]()
        for row in found:
            slot = _stored_slot(row)
            self._generations[slot] = max(self._generations[slot], row["write_generation"])

    def insert(self, memory_id: str, write: Write, embedding: StoreRow) -> None:
        from contextdb.core.slots import canonicalize_slot, infer_negation

        if not (memory := self._after.get(memory_id)):
            return  # A later write of the batch deleted it.
        slot = canonicalize_slot(memory.entity_key, memory.attribute_key)
        times = ("event_time", "ingestion_time", "created_at", "updated_at")
        row = {
            **{name: getattr(memory, name) for name in rows.PLAIN_COLUMNS},
            **_changing_columns(memory, {}, [rows.OWN_TAG]),
            **dict.fromkeys(times, memory.valid_from),
            **embedding,
            "entity_key": slot.entity if slot else memory.entity_key,
            "attribute_key": slot.attribute if slot else memory.attribute_key,
            "slot_class": slot.slot_class if slot else None,
            "negated": int(infer_negation(memory.content)),
            "session_id": write.speaker,
            "agent_id": self._client.agent_id,
        }
        self._generations[_stored_slot(row)] += 1
        self._inserts.append(row | {"write_generation": self._generations[_stored_slot(row)]})

    def _updates(self) -> Iterator[StoreRow]:
        """Yield the columns to set in each changed row.

        Text and metadata may have been redacted on reading, so only metadata that a write gave is
        saved.
        """
        for old in self._before.values():
            if (new := self._after.get(old.id, old)) != old:
                row = self._rows[old.id]
                given = {
                    k: v for k, v in new.metadata.items() if (k, v) not in old.metadata.items()
                }
                columns = _changing_columns(
                    new.model_copy(update={"metadata": given}),
                    json.loads(row["metadata"] or "{}"),
                    json.loads(row["tags"] or "[]"),
                )
                yield {"id": old.id, **columns, "updated_at": self._now}

    async def run(self, connection: Connection) -> None:
        if erased := [(each,) for each in self._before if each not in self._after]:
            await connection.executemany("DELETE FROM memories WHERE id = $1", erased)
        if updates := list(self._updates()):
            settings = ", ".join(f"{name} = ${n}" for n, name in enumerate(updates[0], 1) if n > 1)
            statement = f"UPDATE memories SET {settings} WHERE id = $1"
            await connection.executemany(statement, [tuple(row.values()) for row in updates])
        await _insert(connection, "memories", self._inserts)


def _stored_slot(row: StoreRow) -> tuple[str | None, ...]:
    return row["user_id"], row["tenant_id"], row["entity_key"], row["attribute_key"]


def _changing_columns(memory: WrittenMemory, metadata: StoreRow, tags: list[str]) -> StoreRow:
    """The columns that an update may set. `metadata` and `tags` are what the row already has."""
    are_keys_in_doubt = memory.ascii_keys or memory.merged_keys
    if not (are_keys_in_doubt or any(tag.startswith(rows.KEYS_TAG) for tag in tags)):
        tags = [*tags, rows.KEYS_TAG + json.dumps([memory.entity_key, memory.attribute_key])]
    plain = ("epistemic_source", "confidence", "valid_until", "superseded_by")
    return {
        **{name: getattr(memory, name) for name in plain},
        **{name: int(getattr(memory, name)) for name in rows.FLAGS},
        "corroborated_by": json.dumps(memory.speakers),
        "corroboration_count": max(len(memory.speakers), 1),
        "metadata": json.dumps(metadata | memory.metadata),
        "tags": json.dumps(tags),
    }


async def _insert(connection: Connection, table: str, new_rows: Sequence[StoreRow]) -> None:
    if new_rows:
        names = list(new_rows[0])
        places = ", ".join(f"${number}" for number in range(1, len(names) + 1))
        statement = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({places})"
        await connection.executemany(statement, [tuple(row.values()) for row in new_rows])


async def _audit(
    connection: Connection, batch: Batch, effects: Sequence[Effect], deletions: Sequence[Deletion]
) -> None:
    """Append to the hash-chained audit log. No text goes in, as it would outlive a delete."""
    from contextdb.privacy.audit import _GENESIS_HASH, AuditEntry, _compute_hash

    query = "SELECT sequence, entry_hash FROM audit_log ORDER BY sequence DESC LIMIT 1"
    newest = await connection.fetch(query)
    sequence, last_hash = newest[0].values() if newest else (0, _GENESIS_HASH)
    deleted, entries = {deletion.id: deletion for deletion in deletions}, []
    for write, effect in zip(batch.writes.values(), effects, strict=True):
        for operation, memory_id, details in _events(write, effect, deleted):
            sequence += 1
            entry = AuditEntry(
                sequence=sequence,
                operation=operation,
                memory_id=memory_id,
                user_id=write.request.user_id,
                details=details,
                previous_hash=last_hash,
                entry_hash="",
            )
            entry.entry_hash = last_hash = _compute_hash(entry.canonical_payload())
            as_text = {"details": json.dumps(details), "timestamp": entry.timestamp.isoformat()}
            entries.append(vars(entry) | as_text)
    await _insert(connection, "audit_log", entries)


def _events(
    write: Write, effect: Effect, deleted: Mapping[str, Deletion]
) -> Iterator[tuple[str, str | None, dict[str, Any]]]:
    """Yield the operation, memory id and details of each audit entry for one write."""
    response = effect.response
    own_id = response.memory.id if response.memory else None
    for old_id in effect.old_texts:
        if response.outcome == "deleted":
            yield "ERASE", old_id, {"single": True, rows.DELETION: deleted[old_id].to_dict()}
        elif old_id in effect.rival_ids:
            yield "CONFLICT", old_id, {"contested_by": own_id, "speaker": write.speaker_id}
        else:
            yield "SUPERSEDE", old_id, {"superseded_by": own_id}
    asked = {"operation": response.requested_operation}
    if response.outcome == "noop":
        yield "NOOP", own_id, {**asked, "reason": response.noop_reason}
    elif own_id:
        operation = "CREATE" if effect.new_memory else "CORROBORATE"
        yield operation, own_id, {**asked, "speaker": write.speaker_id}
