"""Writing to the pycontextdb store at a path or URL: check it, open it, write, and close it."""

from collections.abc import Coroutine, Iterable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, TypeVar

from hostlib.errors import raised_by
from hostlib.files import StrPath
from hostlib.memory.evolve.batch import Batch, checked_writes, numbered, write_options
from hostlib.memory.evolve.contextdb.client import translated_errors, write_through
from hostlib.memory.evolve.contextdb.database import postgres_pool
from hostlib.memory.evolve.contextdb.location import Location, locate
from hostlib.memory.evolve.contextdb.survey import choose_embedder, survey
from hostlib.memory.evolve.facts import Facts
from hostlib.memory.evolve.locking import LOCK_SECONDS, check_lock_seconds, locked
from hostlib.memory.evolve.request import AnyRequest
from hostlib.memory.evolve.response import AppliedWrite, Effect
from hostlib.records import NamedTuple

T = TypeVar("T")


class StoreOptions(NamedTuple):
    embedding_model: str | None
    llm_model: str | None
    create: bool
    dry_run: bool
    lock_seconds: float


def evolve_store(
    store: StrPath,
    request: AnyRequest,
    speaker: str | None = None,
    *,
    tenant_id: str | None = None,
    exact: bool = True,
    redact: bool = True,
    allow_other_slot: bool = False,
    language: str | None = None,
    embedding_model: str | None = None,
    llm_model: str | None = None,
    create: bool = False,
    dry_run: bool = False,
    lock_seconds: float = LOCK_SECONDS,
) -> AppliedWrite:
    """`memory_evolve` on a pycontextdb store: a SQLite file or a PostgreSQL URL.

    No model is called unless it is named. `embedding_model` must be the store's own, and may be
    left out only if the store is new or all of it came from the mock embedder.
    """
    with raised_by("memory.evolve"):
        batch = Batch(checked_writes({"": request}, **write_options(locals())), tenant_id)
        options = StoreOptions(
            embedding_model=embedding_model,
            llm_model=llm_model,
            create=create,
            dry_run=dry_run,
            lock_seconds=lock_seconds,
        )
        return batch.explained(write_to_store(store, batch, options))[0]


def evolve_store_batch(
    store: StrPath,
    requests: Iterable[AnyRequest],
    speaker: str | None = None,
    *,
    tenant_id: str | None = None,
    exact: bool = True,
    redact: bool = True,
    allow_other_slot: bool = False,
    language: str | None = None,
    embedding_model: str | None = None,
    llm_model: str | None = None,
    create: bool = False,
    dry_run: bool = False,
    lock_seconds: float = LOCK_SECONDS,
) -> list[AppliedWrite]:
    """`evolve_store` for many writes, in order: all of them are saved, or none.

    Each is a request, or `{"request": ..., "speaker": ...}`.
    """
    with raised_by("memory.evolve"):
        batch = Batch(checked_writes(numbered(requests), **write_options(locals())), tenant_id)
        options = StoreOptions(
            embedding_model=embedding_model,
            llm_model=llm_model,
            create=create,
            dry_run=dry_run,
            lock_seconds=lock_seconds,
        )
        return batch.explained(write_to_store(store, batch, options))


def write_to_store(store: StrPath, batch: Batch, options: StoreOptions) -> list[Effect]:
    location = locate(store)
    check_lock_seconds(options.lock_seconds)
    with translated_errors(location.name):
        return run_to_end(_write(location, batch, options))


async def _write(location: Location, batch: Batch, options: StoreOptions) -> list[Effect]:
    import contextdb

    users = {write.request.user_id for write in batch.writes.values()}
    found = await survey(location, users, batch.tenant_id, create=options.create)
    # A batch that will be refused should neither call a model nor make a store.
    rehearsed = batch.apply(Facts(found.state, batch.tenant_id))
    if options.dry_run:
        return rehearsed
    embedder = choose_embedder(location, found.embedders, options.embedding_model)
    settings: dict[str, Any] = {
        "storage_url": location.url,
        "tenant_id": batch.tenant_id,
        "embedding_model": embedder.model,
        "llm_model": options.llm_model or "mock",
    }
    if embedder.dimensions:
        settings["embedding_dim"] = embedder.dimensions
    async with AsyncExitStack() as held:
        if location.file:
            # Opening a store writes to it, outside any transaction of ours.
            file = Path(location.file).resolve()
            held.enter_context(locked(file, options.lock_seconds))
            if found.state is None:
                _make_private(file)
        else:
            pool = postgres_pool(location.url, options.lock_seconds)
            settings["postgres_pool"] = await held.enter_async_context(pool)
        client = contextdb.init(**settings)
        held.push_async_callback(client.close)  # Its thread would keep the process alive.
        await client.consistency_token()  # Opens the store.
        return await write_through(client, batch)


def _make_private(file: Path) -> None:
    """Make a new store's file private before SQLite opens it, so that its log is private too."""
    file.touch(mode=0o600)
    file.chmod(0o600)


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine from ordinary code, even if this thread already runs an event loop."""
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
    # This thread's loop is running, as it is in a notebook, so another thread is needed.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(run).result()
