"""The versions of one memory in a sqlite-graphrag database."""

import sqlite3
from typing import Final

from hostlib.errors import HostlibError
from hostlib.files import path_label
from hostlib.memory.history.versions import Lineage, Snapshot
from hostlib.memory.sqlite import columns_of, snapshot, unreadable
from hostlib.validation import validate

_VERSION_COLUMNS: Final = (
    "version",
    "name",
    "type",
    "description",
    "metadata",
    "changed_by",
    "change_reason",
    "created_at",
)
# The columns that every version of sqlite-graphrag's schema has. Checking these, and not a version
# number, lets a newer database be read too.
_LAYOUT: Final = {
    "memories": {"id", "namespace", "name", "deleted_at"},
    "memory_versions": {"memory_id", "body", *_VERSION_COLUMNS},
}


def read_lineage(path: str, namespace: str, name: str, *, with_bodies: bool) -> Lineage:
    """Find a memory by its current name, even a soft-deleted one, and read its versions."""
    with snapshot(path) as database:
        _check_layout(path, database)
        memory = database.execute(
            "SELECT id, deleted_at FROM memories WHERE namespace = ? AND name = ?",
            (namespace, name),
        ).fetchone()
        if memory is None:
            raise HostlibError(
                "not_found",
                f"no memory is named '{name}' in namespace '{namespace}' of '{path_label(path)}'",
            )
        columns = ", ".join((*_VERSION_COLUMNS, "body") if with_bodies else _VERSION_COLUMNS)
        rows = database.execute(
            f"SELECT {columns} FROM memory_versions WHERE memory_id = ? ORDER BY version",
            (memory["id"],),
        )
        snapshots = [_checked(path, row) for row in rows]
        is_deleted = memory["deleted_at"] is not None
        return Lineage(
            name=name,
            namespace=namespace,
            deleted=is_deleted,
            snapshots=snapshots,
            live_body=_live_body(database, memory["id"]),
        )


def _live_body(database: sqlite3.Connection, memory_id: int) -> str | None:
    """The memory's body if it differs from its last version's, or else None.

    Some of sqlite-graphrag's commands change a body and add no version.
    """
    if "body" not in columns_of(database, "memories"):
        return None
    ahead = database.execute(
        "SELECT CAST(body AS TEXT) FROM memories WHERE id = :id AND body IS NOT"
        " (SELECT body FROM memory_versions WHERE memory_id = :id ORDER BY version DESC LIMIT 1)",
        {"id": memory_id},
    ).fetchone()
    return ahead[0] if ahead else None


def _check_layout(path: str, database: sqlite3.Connection) -> None:
    for table, needed in _LAYOUT.items():
        found = columns_of(database, table)
        if missing := needed - found:
            lack = f"column {table}.{min(missing)}" if found else f"table {table}"
            raise unreadable(path, f"it is not a sqlite-graphrag database: it has no {lack}")


def _checked(path: str, row: sqlite3.Row) -> Snapshot:
    try:
        return validate(Snapshot, dict(row))
    except HostlibError as error:
        raise unreadable(path, f"version {row['version']} is corrupt: {error.cause}") from None
