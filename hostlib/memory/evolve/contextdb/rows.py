"""Reading a store's rows, and converting them to a state.

pycontextdb looks a fact up by folded keys: it merges synonyms and keeps only ASCII. So hostlib
writes the folded keys in the key columns, where pycontextdb finds them, and the true keys in a tag.
"""

import json
from collections.abc import Collection, Sequence
from typing import Any, Final

from hostlib.errors import HostlibError
from hostlib.memory.evolve.batch import with_texts
from hostlib.memory.evolve.contextdb.database import Connection, StoreRow
from hostlib.memory.evolve.slots import ascii_slot, slot_of
from hostlib.memory.evolve.state import STATE_SCHEMA, Deletion, EvolveState, WrittenMemory
from hostlib.redaction import redact

#: The key under which an audit entry's details hold the `Deletion` of a memory.
DELETION: Final = "hostlib.deletion"
#: The prefix of the tag that holds a row's true keys, as a JSON array.
KEYS_TAG: Final = "hostlib.slot="
#: The tag of a row that hostlib wrote. Its text was redacted or kept as the writer asked, so it is
#: not redacted again on reading.
OWN_TAG: Final = "hostlib"
# Older rows have their true keys under this key of the metadata, and only if they are not ASCII.
_KEYS_IN_METADATA: Final = "hostlib.slot"

FLAGS: Final = ("action_relevant", "confirmed", "injection_suspect", "contested")
#: The columns that are copied unchanged to and from the `WrittenMemory` fields of the same names.
PLAIN_COLUMNS: Final = (
    "id",
    "content",
    "user_id",
    "tenant_id",
    "epistemic_source",
    "confidence",
    "valid_from",
    "valid_until",
    "superseded_by",
)
#: The columns that are read. `pii_annotations` is left out, since it may hold personal data.
COLUMNS: Final = (
    *PLAIN_COLUMNS,
    *FLAGS,
    "entity_key",
    "attribute_key",
    "corroborated_by",
    "metadata",
    "tags",
    "agent_id",
    "created_at",
    "write_generation",
)
# Queries ask for the status ACTIVE, which a superseded memory keeps too.
_SELECT: Final = f"SELECT {', '.join(COLUMNS)} FROM memories"
_ORDER: Final = "ORDER BY created_at, write_generation, id"


async def read_rows(connection: Connection, users: Collection[str] | None) -> list[StoreRow]:
    """Read the rows of some users, or of all, in every tenant. Each user's are oldest first."""
    if users is None:
        return list(await connection.fetch(f"{_SELECT} WHERE status = 'ACTIVE' {_ORDER}"))
    # `|| ''` stops SQLite from choosing the index on the status, which nearly all rows share.
    query = f"{_SELECT} WHERE user_id = $1 AND status || '' = 'ACTIVE' {_ORDER}"
    return [row for user in users for row in await connection.fetch(query, user)]


async def read_version(connection: Connection, key: str) -> int:
    rows = await connection.fetch("SELECT value FROM contextdb_meta WHERE key = $1", key)
    return int(rows[0]["value"]) if rows else 0


async def read_deletions(connection: Connection) -> Sequence[StoreRow]:
    query = "SELECT details FROM audit_log WHERE operation = 'ERASE' ORDER BY sequence"
    return await connection.fetch(query)


def state_of(
    rows: Sequence[StoreRow], version: int = 0, deletions: Sequence[StoreRow] = ()
) -> EvolveState:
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


def _memory_of(row: StoreRow) -> WrittenMemory:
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
