"""One version of a memory: as it is stored or given, and as a history shows it."""

import json
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Annotated, Any, Final

from pydantic import BeforeValidator, Field, JsonValue
from pydantic_core import from_json

from hostlib.records import NamedTuple
from hostlib.validation import Count, Omitted, Request, WireModel

EPOCH: Final = datetime(1970, 1, 1, tzinfo=UTC)
_ACTIONS: Final = {
    "create": "created",
    "edit": "edited",
    "update": "updated",
    "rename": "renamed",
    "restore": "restored",
    "merge": "merged",
    "forget": "forgotten",
    "contest": "contested",
    "delete": "deleted",
}

VersionNumber = Annotated[int, Field(ge=1)]


class CharacterCounts(WireModel):
    """The code points added and removed since the version before."""

    added_chars: Count
    removed_chars: Count


class Snapshot(Request):
    """A memory as it stood after a change. A version of an earlier history is accepted as it is."""

    body: str | None = None
    version: VersionNumber | None = None
    """By default its place in the list, from 1."""
    name: str | None = None
    """By default the memory's name."""
    type: str = "note"
    description: str = ""
    metadata: JsonValue = "{}"
    """An object, or JSON text."""
    change_reason: str | None = None
    changed_by: str | None = None
    created_at: int = 0
    """Unix seconds."""
    action: str | None = None
    """Used only if there is no `change_reason`."""
    created_at_iso: str | None = None
    """Ignored: it is worked out again."""
    changes: CharacterCounts | None = None
    """Ignored: they are counted again."""


class Lineage(NamedTuple):
    """A memory and its versions, from whatever source."""

    name: str
    namespace: str
    deleted: bool
    snapshots: list[Snapshot]
    #: The body in use, if no version has it yet.
    live_body: str | None = None


def _from_bare_body(value: object) -> object:
    return {"body": value} if isinstance(value, str) else value


SnapshotOrBody = Annotated[
    Snapshot, BeforeValidator(_from_bare_body, json_schema_input_type=Snapshot | str)
]


class HistoryVersion(WireModel):
    """One version in a history."""

    version: VersionNumber
    name: str
    """The name that the memory had then."""
    type: str
    description: str
    body: Omitted[str] = None
    metadata: dict[str, Any]
    action: str
    change_reason: str | None
    changed_by: str | None
    created_at: int
    created_at_iso: str
    changes: Omitted[CharacterCounts] = None


def describe_version(number: int, snapshot: Snapshot, name: str, zone: tzinfo) -> dict[str, Any]:
    """Build the JSON of a `HistoryVersion`, without its body and its counts."""
    reason = snapshot.change_reason
    unstated = snapshot.action or ("created" if number == 1 else "edited")
    return {
        "version": number,
        "name": name if snapshot.name is None else snapshot.name,
        "type": snapshot.type,
        "description": snapshot.description,
        "metadata": _metadata_object(snapshot.metadata),
        "action": unstated if reason is None else _ACTIONS.get(reason, reason),
        "change_reason": reason,
        "changed_by": snapshot.changed_by,
        "created_at": snapshot.created_at,
        "created_at_iso": _iso_time(snapshot.created_at, zone),
    }


def _metadata_object(stored: JsonValue) -> dict[str, Any]:
    try:
        value = from_json(stored) if isinstance(stored, str) else stored
        json.dumps(value, allow_nan=False)  # NaN and 1e999 parse, but cannot be sent on.
    except (ValueError, TypeError):
        return {}
    return value if isinstance(value, dict) else {"value": value}


def _iso_time(seconds: int, zone: tzinfo) -> str:
    try:
        moment = (EPOCH + timedelta(seconds=seconds)).astimezone(zone)
    except OverflowError:
        return EPOCH.isoformat()
    # RFC 3339 cannot spell an offset with seconds, which many zones had long ago.
    has_odd_offset = (moment.utcoffset() or timedelta()) % timedelta(minutes=1)
    return (moment.astimezone(UTC) if has_odd_offset else moment).isoformat()
