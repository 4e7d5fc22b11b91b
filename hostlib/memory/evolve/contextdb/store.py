"""Writes to the store at a path or URL: survey it, open it with care, write, close."""

from collections.abc import AsyncIterator, Coroutine, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from hostlib.errors import HostlibError, naming, raised_by
from hostlib.files import StrPath
from hostlib.memory.evolve.batch import Batch, checked_batch, explained, numbered, saving_nothing
from hostlib.memory.evolve.contextdb.client import translated_errors, write_through
from hostlib.memory.evolve.contextdb.location import Location, locate
from hostlib.memory.evolve.contextdb.survey import choose_embedder, postgres_pool, survey
from hostlib.memory.evolve.locking import LOCK_SECONDS, locked
from hostlib.memory.evolve.request import AnyRequest, checked_write
from hostlib.memory.evolve.response import AppliedWrite, Effect

if TYPE_CHECKING:
    from contextdb import ContextDB

T = TypeVar("T")


class StoreOptions(NamedTuple):
    embedding_model: str | None
    llm_model: str | None
    allow_other_slot: bool
    create: bool
    dry_run: bool
    lock_seconds: float


def evolve_store(
    store: StrPath,
    request: AnyRequest,
    speaker: str | None = None,
    *,
    exact: bool = False,
    language: str | None = None,
    embedding_model: str | None = None,
    llm_model: str | None = None,
    allow_other_slot: bool = False,
    create: bool = False,
    dry_run: bool = False,
    lock_seconds: float = LOCK_SECONDS,
) -> AppliedWrite:
    """Apply one write to a pycontextdb store: a SQLite file or a PostgreSQL URL.

    No model is called unless it is named. `embedding_model` must be the store's own, and may be
    left out only if the store is new or all of it came from the mock embedder. A write that the
    store would put in a slot guessed from the text, or shared with other keys, is a `conflict`
    unless `allow_other_slot` is set. `dry_run` writes to a copy in memory.
    """
    options = StoreOptions(
        embedding_model, llm_model, allow_other_slot, create, dry_run, lock_seconds
    )
    with raised_by("memory.evolve"):
        batch = {"": checked_write(request, speaker, exact, language)}
        return explained(batch, write_to_store(store, batch, options, []))[0]


def evolve_store_batch(
    store: StrPath,
    requests: Iterable[AnyRequest],
    speaker: str | None = None,
    *,
    exact: bool = False,
    language: str | None = None,
    embedding_model: str | None = None,
    llm_model: str | None = None,
    allow_other_slot: bool = False,
    create: bool = False,
    dry_run: bool = False,
    lock_seconds: float = LOCK_SECONDS,
) -> list[AppliedWrite]:
    """`evolve_store` for many writes, in order. If the store would refuse one, none is applied.

    Each is a request, or `{"request": ..., "speaker": ...}`. If the store fails on the way, the
    earlier writes stay, and the error says how many they are.
    """
    options = StoreOptions(
        embedding_model, llm_model, allow_other_slot, create, dry_run, lock_seconds
    )
    with raised_by("memory.evolve"):
        batch = checked_batch(numbered(requests), speaker=speaker, exact=exact, language=language)
        return explained(batch, write_to_store(store, batch, options, []))


def write_to_store(
    store: StrPath, batch: Batch, options: StoreOptions, done: list[Effect]
) -> list[Effect]:
    """Each effect joins `done` once it is in the store, so a later error does not hide it."""
    location = locate(store)
    with translated_errors(location.name):
        if options.dry_run:
            return run_to_end(_rehearse(location, batch, options))
        try:
            run_to_end(_apply(location, batch, options, done))
        except HostlibError as error:
            if done:
                error.cause = f"after {len(done)} of the writes were applied, {error.cause}"
            raise
    return done


async def _apply(
    location: Location, batch: Batch, options: StoreOptions, done: list[Effect]
) -> None:
    found = await survey(location, create=options.create)
    embedder = choose_embedder(location, found.embedders, options.embedding_model)
    settings: dict[str, Any] = {
        "embedding_model": embedder.model,
        "llm_model": options.llm_model or "mock",
    }
    if embedder.dimensions:
        settings["embedding_dim"] = embedder.dimensions
    async with AsyncExitStack() as held:
        if location.file:
            # pycontextdb keeps two writers apart only inside one process, or on PostgreSQL.
            held.enter_context(locked(Path(location.file).resolve(), options.lock_seconds))
        else:
            settings["postgres_pool"] = await held.enter_async_context(postgres_pool(location.url))
        # A store commits each write alone, and is created by being opened. So a write that it
        # would refuse is found before that, on a copy.
        if len(batch) > 1 or found.is_new:
            await _rehearse(location, batch, options)
        for user_id, writes in groupby(batch.items(), lambda named: named[1].request.user_id):
            # A client of no one user would link a new memory to those of others.
            async with _client(location.url, user_id=user_id, **settings) as client:
                await _write_all(client, location, dict(writes), options, done)


async def _rehearse(location: Location, batch: Batch, options: StoreOptions) -> list[Effect]:
    """Write to a copy of the users' rows, which decides just as the store would."""
    users = {write.request.user_id for write in batch.values()}
    found = await survey(location, create=options.create, rows_of=users)
    mocks = {"embedding_model": "mock", "llm_model": "mock"}
    async with _client("sqlite://:memory:", enable_auto_link=False, **mocks) as client:
        await client.consistency_token()  # Makes the tables.
        copy = client._require_store()._require_conn()
        for table, rows in found.rows.items():
            if rows:
                columns, places = ", ".join(rows[0]), ", ".join(f":{name}" for name in rows[0])
                await copy.executemany(f"INSERT INTO {table} ({columns}) VALUES ({places})", rows)
        await copy.commit()
        effects: list[Effect] = []
        with saving_nothing(batch, effects):
            await _write_all(client, location, batch, options, effects)
        return effects


async def _write_all(
    client: "ContextDB", location: Location, batch: Batch, options: StoreOptions, done: list[Effect]
) -> None:
    for name, write in batch.items():
        client.session_id = write.speaker
        with naming(name), translated_errors(location.name):
            done.append(await write_through(client, write, options.allow_other_slot))


@asynccontextmanager
async def _client(url: str, **settings: Any) -> "AsyncIterator[ContextDB]":
    import contextdb

    client = contextdb.init(storage_url=url, **settings)
    try:
        yield client
    finally:
        await client.close()  # Even if opening failed: its thread would keep the process alive.


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    import asyncio  # Slow to import, and only a real store needs it.
    from concurrent.futures import ThreadPoolExecutor

    def run() -> T:
        # `asyncio.run` would take away the event loop that the caller has set for this thread.
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            return runner.run(work)

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return run()
    # As in a notebook, where this thread's loop is at work.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(run).result()
