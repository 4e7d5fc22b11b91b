"""One write to the store at a path or URL: survey it, open it with care, write, close."""

from collections.abc import Coroutine
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hostlib.errors import raised_by
from hostlib.files import StrPath
from hostlib.memory.evolve.applying import AnyRequest, EvolveParams, checked_params
from hostlib.memory.evolve.contextdb.client import translated_errors, write
from hostlib.memory.evolve.contextdb.location import Location, locate
from hostlib.memory.evolve.contextdb.survey import choose_embedder, postgres_pool, survey
from hostlib.memory.evolve.locking import LOCK_SECONDS, locked
from hostlib.memory.evolve.response import AppliedWrite

if TYPE_CHECKING:
    from contextdb import ContextDB


def evolve_store(
    store: StrPath,
    request: AnyRequest,
    speaker: str | None = None,
    *,
    embedding_model: str | None = None,
    llm_model: str | None = None,
    create: bool = False,
    dry_run: bool = False,
    lock_seconds: float = LOCK_SECONDS,
) -> AppliedWrite:
    """Apply one write to a pycontextdb store: a SQLite file or a PostgreSQL URL.

    No model is called unless it is named. `embedding_model` must be the store's own, and may be
    left out only if the store is new or all of it came from the mock embedder. `dry_run` writes
    to a copy in memory.
    """
    with raised_by("memory.evolve"):
        params, location = checked_params(request, speaker), locate(store)
        with translated_errors(f"store '{location.label}'"):
            if dry_run:
                return _run(_rehearse(location, params, create))
            return _run(_apply(location, params, embedding_model, llm_model, create, lock_seconds))


async def _apply(
    location: Location,
    params: EvolveParams,
    embedding_model: str | None,
    llm_model: str | None,
    create: bool,
    lock_seconds: float,
) -> AppliedWrite:
    found = await survey(location, create=create)
    embedder = choose_embedder(location, found.embedders, embedding_model)
    settings: dict[str, Any] = {"embedding_model": embedder.model, "llm_model": llm_model or "mock"}
    if embedder.dimensions:
        settings["embedding_dim"] = embedder.dimensions
    async with AsyncExitStack() as held:
        if location.file:
            # pycontextdb keeps two writers apart only inside one process, or on PostgreSQL.
            held.enter_context(locked(Path(location.file).resolve(), lock_seconds))
        else:
            settings["postgres_pool"] = await held.enter_async_context(postgres_pool(location.url))
        return await write(_client(held, location.url, params, settings), params.request)


async def _rehearse(location: Location, params: EvolveParams, create: bool) -> AppliedWrite:
    """Write to a copy of the user's rows, which guesses slots just as the store would."""
    found = await survey(location, create=create, rows_of_user=params.request.user_id)
    async with AsyncExitStack() as held:
        mocks = {"embedding_model": "mock", "llm_model": "mock"}
        client = _client(held, "sqlite://:memory:", params, mocks)
        await client.consistency_token()  # Makes the tables.
        copy = client._require_store()._require_conn()
        for table, rows in found.rows.items():
            if rows:
                columns, places = ", ".join(rows[0]), ", ".join(f":{name}" for name in rows[0])
                await copy.executemany(f"INSERT INTO {table} ({columns}) VALUES ({places})", rows)
        await copy.commit()
        return await write(client, params.request)


def _client(
    held: AsyncExitStack, url: str, params: EvolveParams, settings: dict[str, Any]
) -> "ContextDB":
    import contextdb

    client = contextdb.init(
        user_id=params.request.user_id, session_id=params.speaker, storage_url=url, **settings
    )
    # Even if opening fails: the driver's thread would keep the process alive.
    held.push_async_callback(client.close)
    return client


def _run(work: Coroutine[Any, Any, AppliedWrite]) -> AppliedWrite:
    import asyncio  # Slow to import, and only a real store needs it.
    from concurrent.futures import ThreadPoolExecutor

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(work)
    # As in a notebook, where this thread already has a loop.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()
