"""`memory.history`: the versions of one memory, with true counts of what each one changed."""

import os
import time
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import UTC, tzinfo
from typing import Annotated, Any, Final, Literal, Self, TypedDict, Unpack, overload
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, TypeAdapter, field_validator, model_validator

from hostlib.errors import HostlibError, raised_by
from hostlib.files import StrPath
from hostlib.memory.bodies.comparing import count_edit
from hostlib.memory.history.graphrag import Lineage, read_lineage
from hostlib.memory.history.shaping import (
    AgentSurface,
    HistoryCount,
    HistoryWithheld,
    Shaping,
    shape_reply,
)
from hostlib.memory.history.versions import (
    HistoryVersion,
    Snapshot,
    SnapshotOrBody,
    describe_version,
)
from hostlib.validation import Omitted, Shape, validate

_MAX_NAMESPACE_BYTES: Final = 80


class HistoryRequest(Shaping):
    """List the versions of a memory. Give either `db` or `versions`."""

    name: Annotated[str, Field(min_length=1)]
    """The memory's current name."""
    db: str | None = None
    """A sqlite-graphrag database. It is only read."""
    versions: list[SnapshotOrBody] | None = None
    deleted: bool = False
    """With `versions`: the memory is soft-deleted."""
    namespace: str = "global"
    diff: bool = False
    """Count the characters that each version added and removed."""
    no_body: bool = False
    """Leave the bodies out."""
    tz: str | None = None
    """The IANA zone of `created_at_iso`. By default UTC."""

    @field_validator("namespace")
    @classmethod
    def _check_namespace(cls, name: str) -> str:
        # Marks too: many scripts cannot spell a word without them.
        is_word = all(c in "-_" or unicodedata.category(c)[0] in "LMN" for c in name)
        if not is_word or not 0 < len(name.encode()) <= _MAX_NAMESPACE_BYTES:
            raise ValueError(f"use 1 to {_MAX_NAMESPACE_BYTES} bytes of letters, digits, - and _")
        return name

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if self.db is None and self.versions is None:
            raise HostlibError("missing_parameter", "missing parameter 'db' or 'versions'")
        if self.db is not None and (self.versions is not None or self.deleted):
            raise ValueError("'db' cannot be given with 'versions' or 'deleted'")
        if self.db == "":
            raise ValueError("'db' must be a non-empty path")
        return self


class History(Shape):
    """The versions of a memory, oldest first: sqlite-graphrag's HistoryResponse."""

    name: str
    namespace: str
    deleted: bool
    versions: list[HistoryVersion]
    elapsed_ms: int
    truncated: Omitted[bool] = None
    """`truncate_content` or `max_output_bytes` cut something."""
    agent_surface: Omitted[AgentSurface] = None


HistoryResponse = Annotated[
    History | HistoryCount | HistoryWithheld, Field(json_schema_extra={"type": "object"})
]


class _Options(TypedDict, total=False):
    db: StrPath | None
    versions: Sequence[str | Mapping[str, Any] | HistoryVersion] | None
    deleted: bool
    namespace: str
    diff: bool
    no_body: bool
    tz: str | None
    max_items: int
    truncate_content: int


@overload
def memory_history(
    name: str,
    *,
    count_only: Literal[False] = False,
    max_output_bytes: Literal[0] = 0,
    **options: Unpack[_Options],
) -> History: ...
@overload
def memory_history(
    name: str, *, count_only: bool = False, max_output_bytes: int = 0, **options: Unpack[_Options]
) -> HistoryResponse: ...
def memory_history(name: str, **options: Any) -> HistoryResponse:
    """List the versions of a memory, from the sqlite-graphrag database `db` or from `versions`.

    The other options are `namespace`, `diff`, `no_body`, `tz`, `deleted`, `max_items`,
    `truncate_content`, `count_only` and `max_output_bytes`. Only the last two can make the
    reply something other than a `History`.
    """
    if isinstance(db := options.get("db"), os.PathLike):
        options["db"] = os.fspath(db)
    if isinstance(given := options.get("versions"), Sequence) and not isinstance(given, str):
        options["versions"] = [v.to_dict() if isinstance(v, HistoryVersion) else v for v in given]
    with raised_by("memory.history"):
        reply = answer_history(validate(HistoryRequest, {"name": name, **options}))
    return _RESPONSE.validate_python(reply)


_RESPONSE: Final[TypeAdapter[HistoryResponse]] = TypeAdapter(HistoryResponse)


def answer_history(request: HistoryRequest) -> dict[str, Any]:
    started = time.monotonic()
    zone = _time_zone(request.tz)
    deleted, snapshots = _lineage(request)
    kept = _numbered(snapshots)[: request.max_items or None]
    versions = []
    previous = ""
    for number, snapshot in kept:
        version = describe_version(number, snapshot, request.name, zone)
        if snapshot.body is not None and not request.no_body:
            version["body"] = snapshot.body
        if request.diff and not request.count_only:
            if snapshot.body is None:
                raise HostlibError("missing_parameter", f"version {number} has no body to diff")
            added, removed = count_edit(previous, snapshot.body)
            version["changes"] = {"added_chars": added, "removed_chars": removed}
            previous = snapshot.body
        versions.append(version)
    history = {
        "name": request.name,
        "namespace": request.namespace,
        "deleted": deleted,
        "versions": versions,
        "elapsed_ms": int((time.monotonic() - started) * 1000),
    }
    return shape_reply(history, len(snapshots), request)


def _lineage(request: HistoryRequest) -> Lineage:
    if request.db is None:
        return Lineage(request.deleted, request.versions or [])
    with_bodies = not request.count_only and (request.diff or not request.no_body)
    return read_lineage(request.db, request.namespace, request.name, with_bodies=with_bodies)


def _numbered(snapshots: list[Snapshot]) -> list[tuple[int, Snapshot]]:
    found: dict[int, Snapshot] = {}
    for place, snapshot in enumerate(snapshots, 1):
        number = snapshot.version or place
        if number in found:
            raise HostlibError("invalid_parameter", f"version {number} is given twice")
        found[number] = snapshot
    return sorted(found.items())


def _time_zone(name: str | None) -> tzinfo:
    try:
        return UTC if name is None else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise HostlibError(
            "invalid_parameter",
            f"unknown time zone {name!r}: use a name such as Europe/Lisbon",
        ) from None
