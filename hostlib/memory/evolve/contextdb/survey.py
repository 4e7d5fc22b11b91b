"""Inspecting a store read-only, before pycontextdb opens it.

When pycontextdb opens a store, it creates a missing file, adds tables to a foreign one, and
relabels old rows.
"""

import os
from collections.abc import Collection
from typing import Final

from hostlib.errors import HostlibError
from hostlib.memory.evolve.contextdb import rows
from hostlib.memory.evolve.contextdb.database import columns_by_table, reading
from hostlib.memory.evolve.contextdb.location import Location
from hostlib.memory.evolve.state import EvolveState
from hostlib.records import NamedTuple

MOCK_MODELS: Final = ("mock", "test")

_NEEDED_COLUMNS: Final = {*rows.COLUMNS, "embedding_model_id", "embedding_dim"}


class Embedder(NamedTuple):
    #: None for vectors from before pycontextdb recorded their model.
    model: str | None
    dimensions: int | None


class Survey(NamedTuple):
    embedders: list[Embedder]
    #: The memories of the users who were asked for. None for a store that is yet to be made.
    state: EvolveState | None


async def survey(
    location: Location, users: Collection[str], tenant_id: str | None, *, create: bool
) -> Survey:
    """Read a store's embedders and some users' memories.

    Raises for a foreign store, and for a missing or empty one unless `create` is set.
    """
    from contextdb.store.sqlite_store import scoped_revision_key

    if location.file is None or os.path.exists(location.file):
        async with reading(location) as connection:
            if tables := await columns_by_table(connection, location):
                _check_layout(location, tables)
                embedders = await connection.fetch(
                    "SELECT embedding_model_id, embedding_dim FROM memories"
                    " WHERE embedding_dim IS NOT NULL GROUP BY 1, 2 ORDER BY count(*) DESC, 1, 2"
                )
                version, counter = 0, scoped_revision_key(tenant_id, None)
                if "contextdb_meta" in tables:
                    version = await rows.read_version(connection, counter)
                state = rows.state_of(await rows.read_rows(connection, users), version)
                return Survey([Embedder(*row.values()) for row in embedders], state)
    if not create:
        raise _refusal(location, "does not exist, or is empty; to start a new one, pass --create")
    return Survey([], None)


async def read_store(location: Location) -> EvolveState:
    """All that a store holds, as a state."""
    async with reading(location) as connection:
        tables = await columns_by_table(connection, location)
        _check_layout(location, tables)
        deletions = await rows.read_deletions(connection) if "audit_log" in tables else ()
        return rows.state_of(await rows.read_rows(connection, None), deletions=deletions)


def choose_embedder(location: Location, found: list[Embedder], named: str | None) -> Embedder:
    """Pick the embedder for new rows, and raise if `named` is not the store's own.

    With another embedder, the searches of the store's owner would miss the new fact.
    """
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


def _refusal(location: Location, cause: str) -> HostlibError:
    return HostlibError("backend_error", f"{location.name} {cause}")


def _check_layout(location: Location, tables: dict[str, set[str]]) -> None:
    if missing := _NEEDED_COLUMNS - tables.get("memories", set()):
        lack = f"column memories.{min(missing)}" if "memories" in tables else "table memories"
        raise _refusal(location, f"is not a pycontextdb 0.4 store: it has no {lack}")
