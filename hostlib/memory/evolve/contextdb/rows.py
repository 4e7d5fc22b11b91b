"""A store's rows as the planner's memories.

pycontextdb looks a fact up by keys in which it has merged synonyms and kept only ASCII. So a row
of ours has those in its key columns, where the store's owner finds it, and its true keys in a tag.
"""

import json
from collections.abc import Collection, Sequence
from typing import Any, Final

from hostlib.errors import HostlibError
from hostlib.memory.evolve.batch import with_texts
from hostlib.memory.evolve.contextdb.database import Connection, Row
from hostlib.memory.evolve.slots import ascii_slot, slot_of
from hostlib.memory.evolve.state import STATE_SCHEMA, Deletion, EvolveState, WrittenMemory
from hostlib.redaction import redact

#: The key, in an audit entry's details, of what is left of a memory that we deleted.
DELETION: Final = "hostlib.deletion"
#: Before the true keys, as JSON, in a tag.
KEYS_TAG: Final = "hostlib.slot="
#: The tag of a row whose text was redacted, or kept, as its writer asked.
OWN_TAG: Final = "hostlib"
# The first releases put true keys in the metadata, and only if they were not ASCII.
_KEYS_IN_METADATA: Final = "hostlib.slot"

FLAGS: Final = ("action_relevant", "confirmed", "injection_suspect", "contested")
#: These are the fields of a `WrittenMemory` too.
PLAIN_COLUMNS: Final = (
    *("id", "content", "user_id", "tenant_id", "epistemic_source", "confidence"),
    *("valid_from", "valid_until", "superseded_by"),
)
#: Not `pii_annotations`, where another program may have left personal data in clear.
COLUMNS: Final = (
    *PLAIN_COLUMNS,
    *FLAGS,
    *("entity_key", "attribute_key", "corroborated_by", "metadata", "tags"),
    *("agent_id", "created_at", "write_generation"),
)
# A memory that was superseded is still active.
_SELECT: Final = f"SELECT {', '.join(COLUMNS)} FROM memories"
_ORDER: Final = "ORDER BY created_at, write_generation, id"


async def read_rows(connection: Connection, users: Collection[str] | None) -> list[Row]:
    """Those of some users or of all, in every tenant, oldest first."""
    if users is None:
        return list(await connection.fetch(f"{_SELECT} WHERE status = 'ACTIVE' {_ORDER}"))
    # Left to itself, SQLite might go by the index on the status, which nearly all rows share.
    query = f"{_SELECT} WHERE user_id = $1 AND status || '' = 'ACTIVE' {_ORDER}"
    return [row for user in users for row in await connection.fetch(query, user)]


async def read_version(connection: Connection, key: str) -> int:
    rows = await connection.fetch("SELECT value FROM contextdb_meta WHERE key = $1", key)
    return int(rows[0]["value"]) if rows else 0


async def read_deletions(connection: Connection) -> Sequence[Row]:
    query = "SELECT details FROM audit_log WHERE operation = 'ERASE' ORDER BY sequence"
    return await connection.fetch(query)


def state_of(rows: Sequence[Row], version: int = 0, deletions: Sequence[Row] = ()) -> EvolveState:
    try:
        details = (json.loads(row["details"] or "{}") for row in deletions)
        return EvolveState(
            schema=STATE_SCHEMA,
            memory_version=version,
            memories=[_memory_of(row) for row in rows],
            deletions=[Deletion(**each[DELETION]) for each in details if DELETION in each],
        )
    except (ValueError, TypeError, AttributeError, RecursionError):
        cause = "the store is corrupt: a memory has a value of the wrong kind"
        raise HostlibError("backend_error", cause) from None


def _memory_of(row: Row) -> WrittenMemory:
    metadata, tags = json.loads(row["metadata"] or "{}"), json.loads(row["tags"] or "[]")
    tagged = [json.loads(tag.removeprefix(KEYS_TAG)) for tag in tags if tag.startswith(KEYS_TAG)]
    noted = None if OWN_TAG in tags else metadata.pop(_KEYS_IN_METADATA, None)
    keys = row["entity_key"], row["attribute_key"]
    entity, attribute = tagged[0] if tagged else noted or keys
    slot = slot_of(entity, attribute)
    texts = {"content": row["content"], "metadata": metadata}
    if OWN_TAG not in tags:  # Another program may have been told to keep personal data.
        texts = with_texts(texts, lambda text: redact(text).text)
    fields: dict[str, Any] = {name: row[name] for name in PLAIN_COLUMNS} | texts
    fields |= {name: bool(row[name]) for name in FLAGS}
    fields["valid_from"] = row["valid_from"] or row["created_at"]
    return WrittenMemory(
        **fields,
        entity_key=entity,
        attribute_key=attribute,
        speakers=json.loads(row["corroborated_by"] or "[]"),
        ascii_keys=not (tagged or noted) and ascii_slot(*keys) is not None,
        merged_keys=not tagged and bool(slot and slot.has_synonyms),
    )
