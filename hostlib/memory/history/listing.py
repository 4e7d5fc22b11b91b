"""Listing the memories that are current now, or were at some time."""

from collections import Counter
from datetime import datetime

from hostlib.errors import HostlibError, raised_by
from hostlib.files import StrPath
from hostlib.memory.evolve.state import WrittenMemory, in_zone
from hostlib.memory.history.written import AnyState, read_written


def list_memories(
    *,
    state: AnyState | None = None,
    store: StrPath | None = None,
    tenant_id: str | None = None,
    user_id: str | None = None,
    as_of: datetime | str | None = None,
    superseded: bool = False,
) -> list[WrittenMemory]:
    """List the current memories of a state, a state file or a pycontextdb store, oldest first.

    Only the memories of `tenant_id` are listed, or with none named, those that have no tenant.
    `as_of` lists those that were current then; a time with no zone is in UTC. `superseded` adds
    those that had been replaced. A deleted memory is erased, and is never listed.
    """
    with raised_by("memory.list"):
        time = _time(as_of)
        found = read_written(state, store, tenant_id, user_id).memories
        if time is None:
            return [each for each in found if superseded or each.is_current]
        # A memory with no known start may have been believed at any time before its end.
        begun = [each for each in found if (each.start or time) <= time]
        believed = [each for each in begun if _is_open(each, time)]
        in_slot = Counter((each.user_id, each.slot) for each in believed)
        rivals = {
            each.id for each in believed if each.slot and in_slot[each.user_id, each.slot] > 1
        }
        return [
            each.model_copy(update={"contested": each.id in rivals})
            for each in (begun if superseded else believed)
        ]


def _is_open(memory: WrittenMemory, time: datetime) -> bool:
    end = memory.end
    return end is None or end > time


def _time(as_of: datetime | str | None) -> datetime | None:
    if as_of is None:
        return None
    try:
        return in_zone(as_of if isinstance(as_of, datetime) else datetime.fromisoformat(as_of))
    except (ValueError, TypeError):
        cause = "as_of must be an ISO 8601 time, such as 2026-03-01 or 2026-03-01T09:30:00+01:00"
        raise HostlibError("invalid_parameter", cause) from None
