"""Looking at a store, read-only, before pycontextdb is let near it.

Merely opening one creates a missing file, adds tables to a foreign one and relabels old rows.
"""

import os
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, Final, NamedTuple

from hostlib.errors import HostlibError
from hostlib.memory.evolve.contextdb.location import Location
from hostlib.memory.sqlite import BUSY_SECONDS, columns_of, snapshot, unreadable

Row = dict[str, Any]
Query = Callable[..., Awaitable[list[Row]]]

MOCK_MODELS: Final = ("mock", "test")
_CONNECT_SECONDS: Final = 10

# All that a decision reads. Not `pii_annotations`, which holds personal data in clear.
_DECIDING_COLUMNS: Final = (
    *("id", "content", "user_id", "memory_type", "status", "confidence", "epistemic_source"),
    *("ingestion_time", "created_at", "updated_at", "valid_from", "valid_until", "superseded_by"),
    *("entity_key", "attribute_key", "slot_class", "slot_value", "negated", "write_generation"),
    *("corroboration_count", "corroborated_by", "action_relevant", "injection_suspect"),
    *("confirmed", "contested", "tenant_id", "agent_id", "session_id", "metadata"),
)
_SELECT: Final = f"SELECT {', '.join(_DECIDING_COLUMNS)} FROM memories"
_NEEDED_COLUMNS: Final = {*_DECIDING_COLUMNS, "embedding_model_id", "embedding_dim"}


class Embedder(NamedTuple):
    #: None for vectors from before pycontextdb recorded their model.
    model: str | None
    dimensions: int | None


class Survey(NamedTuple):
    embedders: list[Embedder]
    #: By table, what a rehearsal needs of the store.
    rows: dict[str, list[Row]]
    is_new: bool = False


class _Reader(NamedTuple):
    tables: set[str]
    memory_columns: set[str]
    query: Query


async def survey(location: Location, *, create: bool, rows_of: Collection[str] = ()) -> Survey:
    """Refuse a foreign store, and a missing one unless it is to be created."""
    if location.file is None or os.path.exists(location.file):
        async with _reading(location) as reader:
            if reader.tables:
                return await _survey_tables(location, reader, rows_of)
    if not create:
        raise refusal(location, "does not exist, or is empty; to start a new one, pass --create")
    return Survey([], {}, is_new=True)


async def active_rows(location: Location) -> list[Row]:
    """Every user's memories, oldest first. Those that were superseded are still active."""
    async with _reading(location) as reader:
        _check_layout(location, reader)
        return await reader.query(f"{_SELECT} WHERE status = 'ACTIVE' ORDER BY created_at, id")


def choose_embedder(location: Location, found: list[Embedder], named: str | None) -> Embedder:
    """The store's own embedder. With any other, its owner's searches would miss the new fact."""
    models = {embedder.model for embedder in found}
    if named is None or named in MOCK_MODELS:
        if models <= set(MOCK_MODELS):
            return found[0] if found else Embedder(named or MOCK_MODELS[0], None)
    elif named in models or models <= {None}:
        own = (
            embedder for wanted in (named, None) for embedder in found if embedder.model == wanted
        )
        return Embedder(named, next((embedder.dimensions for embedder in own), None))
    listed = " and ".join(sorted(model or "a model that it does not name" for model in models))
    raise HostlibError(
        "invalid_parameter",
        f"{location.name} was embedded with {listed}: "
        "name the store's own embedder with --embedding-model",
    )


def refusal(location: Location, cause: str) -> HostlibError:
    return HostlibError("backend_error", f"{location.name} {cause}")


def _check_layout(location: Location, reader: _Reader) -> None:
    if missing := _NEEDED_COLUMNS - reader.memory_columns:
        lack = f"column memories.{min(missing)}" if reader.memory_columns else "table memories"
        raise refusal(location, f"is not a pycontextdb 0.4 store: it has no {lack}")


async def _survey_tables(location: Location, reader: _Reader, users: Collection[str]) -> Survey:
    _check_layout(location, reader)
    embedders = await reader.query(
        "SELECT embedding_model_id, embedding_dim FROM memories WHERE embedding_dim IS NOT NULL"
        " GROUP BY 1, 2 ORDER BY count(*) DESC, 1, 2"
    )
    rows = {}
    if users:
        of_user = f"{_SELECT} WHERE user_id = $1"
        rows["memories"] = [row for user in users for row in await reader.query(of_user, user)]
        if "contextdb_meta" in reader.tables:
            rows["contextdb_meta"] = await reader.query("SELECT key, value FROM contextdb_meta")
    return Survey([Embedder(*row.values()) for row in embedders], rows)


def _reading(location: Location) -> AbstractAsyncContextManager[_Reader]:
    return _read_sqlite(location.file) if location.file else _read_postgres(location.url)


@asynccontextmanager
async def _read_sqlite(path: str) -> AsyncIterator[_Reader]:
    with snapshot(path) as database:

        async def query(sql: str, *values: object) -> list[Row]:
            return [dict(row) for row in database.execute(sql.replace("$1", "?"), values)]

        # A write touches tables that nothing here reads, and would stop halfway at a bad page.
        if database.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise unreadable(path, "it is corrupt")
        tables = {row["name"] for row in await query("SELECT name FROM sqlite_master")}
        yield _Reader(tables, columns_of(database, "memories"), query)


@asynccontextmanager
async def _read_postgres(url: str) -> AsyncIterator[_Reader]:
    async with (
        postgres_pool(url) as pool,
        pool.acquire() as connection,
        connection.transaction(isolation="repeatable_read", readonly=True),
    ):

        async def query(sql: str, *values: object) -> list[Row]:
            return [dict(row) for row in await connection.fetch(sql, *values)]

        columns = await query(
            "SELECT relname, attname FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid"
            " WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p')"
        )
        of_memories = {row["attname"] for row in columns if row["relname"] == "memories"}
        yield _Reader({row["relname"] for row in columns}, of_memories, query)


def postgres_pool(url: str) -> Any:
    """A pool that gives up on a lock or a silent server. pycontextdb's own would wait for ever."""
    import asyncpg  # type: ignore[import-untyped]

    async def limit_waiting(connection: Any) -> None:
        await connection.execute(f"SET lock_timeout = '{BUSY_SECONDS}s'")

    return asyncpg.create_pool(url, min_size=1, timeout=_CONNECT_SECONDS, setup=limit_waiting)
