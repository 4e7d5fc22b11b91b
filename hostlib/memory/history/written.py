"""What `evolve` wrote, read alike from a state and from a pycontextdb store."""

from collections.abc import Mapping
from typing import Any

from hostlib import scope
from hostlib.errors import HostlibError
from hostlib.files import StrPath
from hostlib.memory.evolve.contextdb.client import translated_errors
from hostlib.memory.evolve.contextdb.location import locate
from hostlib.memory.evolve.contextdb.store import run_to_end
from hostlib.memory.evolve.contextdb.survey import read_store
from hostlib.memory.evolve.request import checked_tenant
from hostlib.memory.evolve.state import Deletion, EvolveState, WrittenMemory, empty_state, migrated
from hostlib.memory.evolve.state_file import read_state
from hostlib.records import NamedTuple
from hostlib.validation import validate

AnyState = StrPath | EvolveState | Mapping[str, Any]


class WrittenRecords(NamedTuple):
    """The memories and deletions of a state or a store, oldest first."""

    memories: list[WrittenMemory]
    deletions: list[Deletion]


def read_written(
    state: AnyState | None, store: StrPath | None, tenant_id: str | None, user_id: str | None
) -> WrittenRecords:
    """Read one tenant's records from a state or a store, without changing it.

    A `tenant_id` of None selects the records that have no tenant. A `user_id` of None selects all
    users.
    """
    checked_tenant(tenant_id)

    def is_wanted(each: WrittenMemory | Deletion) -> bool:
        return each.tenant_id == tenant_id and user_id in (None, each.user_id)

    whole = _whole(state, store)
    return WrittenRecords(
        list(filter(is_wanted, whole.memories)), list(filter(is_wanted, whole.deletions))
    )


def _whole(state: AnyState | None, store: StrPath | None) -> EvolveState:
    if state is not None and store is not None:
        raise HostlibError("invalid_parameter", "'state' cannot be given with 'store'")
    if store is not None:
        return _of_store(store)
    if state is None:
        raise HostlibError("missing_parameter", "missing parameter 'state' or 'store'")
    if isinstance(state, Mapping):
        state = validate(EvolveState, dict(state))
    found = state if isinstance(state, EvolveState) else read_state(state)
    return migrated(found or empty_state())


def _of_store(store: StrPath) -> EvolveState:
    location = locate(store)
    if location.file:
        return run_to_end(read_store(location))
    if scope.current.get():
        raise HostlibError("invalid_parameter", "a server reads only SQLite stores")
    with translated_errors(location.name):
        return run_to_end(read_store(location))
