"""Connections that work alike on SQLite and PostgreSQL, for reading and for writing."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Any, Final, Protocol

from hostlib.memory.evolve.contextdb.location import Location
from hostlib.memory.sqlite import BUSY_SECONDS, snapshot, unreadable

if TYPE_CHECKING:
    from contextdb import ContextDB

StoreRow = dict[str, Any]

_CONNECT_SECONDS: Final = 10


class Connection(Protocol):
    """The part of asyncpg's connection that is used here. Parameters are written `$1`, `$2`."""

    async def fetch(self, sql: str, /, *values: object) -> Sequence[StoreRow]: ...

    async def executemany(self, sql: str, rows: Iterable[Sequence[object]], /) -> None: ...


class _Sqlite:
    """Adapts an aiosqlite connection to `Connection`."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    async def fetch(self, sql: str, *values: object) -> list[StoreRow]:
        rows = await self._connection.execute_fetchall(sql.replace("$", "?"), values)
        return [dict(row) for row in rows]

    async def executemany(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        await self._connection.executemany(sql.replace("$", "?"), rows)


class _Blocking:
    """Lets `_Sqlite` read through a plain sqlite3 connection, so that reading needs no extra."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    async def execute_fetchall(self, sql: str, values: Sequence[object]) -> Any:
        return self._connection.execute(sql, values).fetchall()


@asynccontextmanager
async def reading(location: Location) -> AsyncIterator[Connection]:
    """Open one read-only transaction, so that every query sees the same commit."""
    if location.file:
        with snapshot(location.file) as database:
            # The whole file is checked, since a write touches tables that nothing here reads.
            if database.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise unreadable(location.file, "it is corrupt")
            yield _Sqlite(_Blocking(database))
        return
    async with (
        postgres_pool(location.url, BUSY_SECONDS) as pool,
        pool.acquire() as connection,
        connection.transaction(isolation="repeatable_read", readonly=True),
    ):
        yield connection


async def columns_by_table(connection: Connection, location: Location) -> dict[str, set[str]]:
    query = (
        "SELECT tables.name AS table_name, columns.name AS column_name"
        " FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns"
        " WHERE tables.type = 'table'"
        if location.file
        else "SELECT table_name, column_name FROM information_schema.columns"
        " WHERE table_schema = current_schema()"
    )
    found: dict[str, set[str]] = {}
    for row in await connection.fetch(query):
        found.setdefault(row["table_name"], set()).add(row["column_name"])
    return found


def is_postgres(client: "ContextDB") -> bool:
    from contextdb.store.sqlite_store import SQLiteStore

    return not isinstance(client._require_store(), SQLiteStore)


@asynccontextmanager
async def transaction(client: "ContextDB") -> AsyncIterator[Connection]:
    """Open a write transaction on a client's store. It commits only if the block succeeds."""
    store: Any = client._require_store()
    if is_postgres(client):
        async with store.mutation():
            yield store._require_conn().bound_connection
        return
    import aiosqlite

    async with AsyncExitStack() as held:
        # The client's own writes may be under way in other tasks, and take these locks.
        await held.enter_async_context(store.audit_lock())
        await held.enter_async_context(store._write_lock)
        # Those writes commit the client's connection at each step, which would commit half of a
        # batch. So a second connection is opened, unless the store is in memory.
        connection = store._require_conn()
        if store._path != ":memory:":
            opened = aiosqlite.connect(store._path, timeout=BUSY_SECONDS)
            connection = await held.enter_async_context(opened)
            connection.row_factory = aiosqlite.Row
            await connection.execute_fetchall("PRAGMA secure_delete = ON")
        await connection.commit()
        await connection.execute("BEGIN IMMEDIATE")
        try:
            yield _Sqlite(connection)
            await connection.commit()
        finally:
            await connection.rollback()


def postgres_pool(url: str, lock_seconds: float) -> Any:
    """A pool that gives up on a lock or a silent server. pycontextdb's own would wait for ever."""
    import asyncpg  # type: ignore[import-untyped]

    async def limit_waiting(connection: Any) -> None:
        await connection.execute(f"SET lock_timeout = {max(round(lock_seconds * 1000), 1)}")

    return asyncpg.create_pool(url, min_size=1, timeout=_CONNECT_SECONDS, setup=limit_waiting)
