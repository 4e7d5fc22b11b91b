"""The memories that `evolve` wrote, read alike from a state and from a pycontextdb store."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from hostlib import scope
from hostlib.errors import HostlibError
from hostlib.files import StrPath
from hostlib.memory.evolve.contextdb.client import translated_errors
from hostlib.memory.evolve.contextdb.foresight import noted_slot
from hostlib.memory.evolve.contextdb.location import locate
from hostlib.memory.evolve.contextdb.store import run_to_end
from hostlib.memory.evolve.contextdb.survey import Row, active_rows, refusal
from hostlib.memory.evolve.response import Fact
from hostlib.memory.evolve.screening import redact
from hostlib.memory.evolve.slots import Slot, ascii_slot, written_slot
from hostlib.memory.evolve.state import EvolveState, migrated
from hostlib.memory.evolve.state_file import read_state
from hostlib.validation import validate

AnyState = StrPath | EvolveState | Mapping[str, Any]


class WrittenMemory(Fact):
    """A memory that is or was believed."""

    valid_from: str | None
    """When it was written. Null if version 1 of the state left no trace of that."""
    speakers: list[str]
    """Who has asserted it."""
    contested: bool
    ascii_keys: bool
    """Only the ASCII letters and digits of its keys were kept: `m_ller` may have been `Müller`."""

    @property
    def slot(self) -> Slot | None:
        return written_slot(self.entity_key, self.attribute_key)

    @property
    def is_current(self) -> bool:
        """A store's memory may also have been given an end that is yet to come."""
        end = self.end
        return end is None or (self.superseded_by is None and end > datetime.now(UTC))

    @property
    def start(self) -> datetime | None:
        return self._time(self.valid_from)

    @property
    def end(self) -> datetime | None:
        return self._time(self.valid_until)

    def _time(self, text: str | None) -> datetime | None:
        try:
            return None if text is None else in_zone(datetime.fromisoformat(text))
        except ValueError:
            cause = f"memory {self.id} is corrupt: it has a time that is not ISO 8601"
            raise HostlibError("backend_error", cause) from None


def in_zone(time: datetime) -> datetime:
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def read_written(state: AnyState | None, store: StrPath | None) -> list[WrittenMemory]:
    """Oldest first, with personal data redacted. Nothing is written, not even a migration."""
    if state is not None and store is not None:
        raise HostlibError("invalid_parameter", "'state' cannot be given with 'store'")
    if store is not None:
        return _of_store(store)
    if state is None:
        raise HostlibError("missing_parameter", "missing parameter 'state' or 'store'")
    if isinstance(state, Mapping):
        state = validate(EvolveState, dict(state))
    found = state if isinstance(state, EvolveState) else read_state(state)
    return [_written(vars(memory)) for memory in migrated(found).memories] if found else []


def _of_store(store: StrPath) -> list[WrittenMemory]:
    location = locate(store)
    if location.file:
        rows = run_to_end(active_rows(location))
    elif scope.current.get():
        raise HostlibError("invalid_parameter", "a server reads only SQLite stores")
    else:
        with translated_errors(location.name):
            rows = run_to_end(active_rows(location))
    try:
        return [_of_row(row) for row in rows]
    except (ValueError, TypeError):
        raise refusal(location, "is corrupt: a memory has a value of the wrong kind") from None


def _of_row(row: Row) -> WrittenMemory:
    flags = ("action_relevant", "confirmed", "injection_suspect", "contested")
    keys = noted_slot(json.loads(row["metadata"] or "{}"))
    return _written(
        {
            **row,
            **{flag: bool(row[flag]) for flag in flags},
            **({"entity_key": keys.entity, "attribute_key": keys.attribute} if keys else {}),
            "valid_from": row["valid_from"] or row["created_at"],
            "speakers": json.loads(row["corroborated_by"] or "[]"),
            "ascii_keys": not keys and bool(ascii_slot(row["entity_key"], row["attribute_key"])),
        }
    )


def _written(stored: Mapping[str, Any]) -> WrittenMemory:
    fields = {name: stored[name] for name in WrittenMemory.model_fields}
    return WrittenMemory.model_validate(fields | {"content": redact(stored["content"])})
