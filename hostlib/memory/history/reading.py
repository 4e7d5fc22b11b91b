"""`memory.history`: the versions of one memory, with true counts of what each one changed."""

import os
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, tzinfo
from typing import Annotated, Any, Final, Literal, overload
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, TypeAdapter

from hostlib.errors import HostlibError, raised_by
from hostlib.files import StrPath
from hostlib.memory.bodies.comparing import count_edit
from hostlib.memory.history.fact import fact_lineage
from hostlib.memory.history.graphrag import read_lineage
from hostlib.memory.history.request import HistoryRequest
from hostlib.memory.history.shaping import AgentSurface, HistoryCount, HistoryWithheld, shape_reply
from hostlib.memory.history.versions import HistoryVersion, Lineage, Snapshot, describe_version
from hostlib.memory.history.written import AnyState, read_written
from hostlib.validation import Omitted, WireModel, validate

Versions = Sequence[str | Mapping[str, Any] | HistoryVersion]
Numbered = tuple[int, Snapshot]


class History(WireModel):
    """The versions of a memory, oldest first: sqlite-graphrag's HistoryResponse."""

    name: str
    namespace: str
    deleted: bool
    versions: list[HistoryVersion]
    elapsed_ms: int
    truncated: Omitted[bool] = None
    """`truncate_content` or `max_output_bytes` cut something."""
    agent_surface: Omitted[AgentSurface] = None
    live_body: str | None = Field(None, exclude=True)
    """The body in use, if no version has it yet; empty under `no_body`. Not on the wire."""
    preceding: HistoryVersion | None = Field(None, exclude=True)
    """Under `last`, the version before the first that is listed. Not on the wire."""


HistoryResponse = Annotated[
    History | HistoryCount | HistoryWithheld, Field(json_schema_extra={"type": "object"})
]
_RESPONSE: Final[TypeAdapter[HistoryResponse]] = TypeAdapter(HistoryResponse)


@overload
def memory_history(
    name: str,
    *,
    db: StrPath | None = None,
    versions: Versions | None = None,
    state: AnyState | None = None,
    store: StrPath | None = None,
    tenant_id: str | None = None,
    user_id: str | None = None,
    namespace: str = "global",
    deleted: bool = False,
    diff: bool = False,
    language: str | None = None,
    no_body: bool = False,
    tz: str | None = None,
    live: bool = False,
    last: int = 0,
    compare: Sequence[int] | None = None,
    max_items: int = 0,
    count_only: Literal[False] = False,
    truncate_content: int = 0,
    max_output_bytes: Literal[0] = 0,
) -> History: ...
@overload
def memory_history(
    name: str,
    *,
    db: StrPath | None = None,
    versions: Versions | None = None,
    state: AnyState | None = None,
    store: StrPath | None = None,
    tenant_id: str | None = None,
    user_id: str | None = None,
    namespace: str = "global",
    deleted: bool = False,
    diff: bool = False,
    language: str | None = None,
    no_body: bool = False,
    tz: str | None = None,
    live: bool = False,
    last: int = 0,
    compare: Sequence[int] | None = None,
    max_items: int = 0,
    count_only: bool = False,
    truncate_content: int = 0,
    max_output_bytes: int = 0,
) -> HistoryResponse: ...
def memory_history(
    name: str,
    *,
    db: StrPath | None = None,
    versions: Versions | None = None,
    state: AnyState | None = None,
    store: StrPath | None = None,
    tenant_id: str | None = None,
    user_id: str | None = None,
    namespace: str = "global",
    deleted: bool = False,
    diff: bool = False,
    language: str | None = None,
    no_body: bool = False,
    tz: str | None = None,
    live: bool = False,
    last: int = 0,
    compare: Sequence[int] | None = None,
    max_items: int = 0,
    count_only: bool = False,
    truncate_content: int = 0,
    max_output_bytes: int = 0,
) -> HistoryResponse:
    """List the versions of a memory, oldest first.

    They come from a sqlite-graphrag `db`, from `versions`, or from what `evolve` wrote to a `state`
    or a `store`, where `name` is `ENTITY/ATTRIBUTE` or a memory's id. `last` keeps the newest, and
    `compare` any two. Only `count_only` and `max_output_bytes` can give other than a `History`.
    """
    params = {key: _plain(value) for key, value in locals().items()}
    with raised_by("memory.history"):
        reply, typed_only = _history(validate(HistoryRequest, params))
    return _RESPONSE.validate_python(reply | typed_only if "versions" in reply else reply)


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [each.to_dict() if isinstance(each, HistoryVersion) else each for each in value]
    return dict(value) if isinstance(value, Mapping) else value


def answer_history(request: HistoryRequest) -> dict[str, Any]:
    return _history(request)[0]


def _history(request: HistoryRequest) -> tuple[dict[str, Any], dict[str, Any]]:
    """Build the wire reply, and the extra fields that only a typed `History` has."""
    started = time.monotonic()
    zone = _time_zone(request.tz)
    lineage = _lineage(request)
    numbered = _numbered(lineage.snapshots)
    if request.live and lineage.live_body is not None:
        numbered.append(_live_version(numbered, lineage.live_body))
    preceding, kept = _chosen(numbered, request)

    def described(number: int, snapshot: Snapshot) -> dict[str, Any]:
        version = describe_version(number, snapshot, lineage.name, zone)
        has_body = snapshot.body is not None and not request.no_body
        return version | {"body": snapshot.body} if has_body else version

    versions = [described(*each) for each in kept]
    if (request.diff or request.compare) and not request.count_only:
        bodies = [_body(*preceding) if preceding else "", *(_body(*each) for each in kept)]
        # Under `compare`, the first version is only the starting point, and gets no counts.
        first_counted = 1 if request.compare else 0
        for at in range(first_counted, len(versions)):
            added, removed = count_edit(bodies[at], bodies[at + 1], request.language)
            versions[at]["changes"] = {"added_chars": added, "removed_chars": removed}
    history = {
        "name": lineage.name,
        "namespace": lineage.namespace,
        "deleted": lineage.deleted,
        "versions": versions,
        "elapsed_ms": int((time.monotonic() - started) * 1000),
    }
    is_selection = bool(request.last or request.compare)
    live_body = "" if lineage.live_body and request.no_body else lineage.live_body
    typed_only = {"live_body": live_body, "preceding": preceding and described(*preceding)}
    return shape_reply(history, len(numbered), request, is_selection=is_selection), typed_only


def _lineage(request: HistoryRequest) -> Lineage:
    name, namespace = request.name, request.namespace
    if request.versions is not None:
        return Lineage(
            name=name, namespace=namespace, deleted=request.deleted, snapshots=request.versions
        )
    if request.db is None:
        written = read_written(request.state, request.store, request.tenant_id, request.user_id)
        return fact_lineage(written, name)
    needs_bodies = request.diff or bool(request.compare) or not request.no_body
    return read_lineage(
        request.db, namespace, name, with_bodies=needs_bodies and not request.count_only
    )


def _live_version(numbered: list[Numbered], body: str) -> Numbered:
    """Make one more version for a body that was changed without a version being recorded."""
    number, last = numbered[-1] if numbered else (0, Snapshot())
    unknown = {"change_reason": None, "changed_by": None, "created_at": 0}
    return number + 1, last.model_copy(update={"body": body, "action": "unversioned", **unknown})


def _chosen(
    numbered: list[Numbered], request: HistoryRequest
) -> tuple[Numbered | None, list[Numbered]]:
    """Return the version before the first one to list, if any, and the versions to list."""
    if request.compare:
        by_number = dict(numbered)
        if missing := set(request.compare) - by_number.keys():
            newest = f"the newest is {numbered[-1][0]}" if numbered else "there are none"
            raise HostlibError("not_found", f"the memory has no version {min(missing)}: {newest}")
        return None, [(number, by_number[number]) for number in request.compare]
    first = max(len(numbered) - request.last, 0) if request.last else 0
    return numbered[first - 1] if first else None, numbered[first:][: request.max_items or None]


def _body(number: int, snapshot: Snapshot) -> str:
    if snapshot.body is None:
        raise HostlibError("missing_parameter", f"version {number} has no body to diff")
    return snapshot.body


def _numbered(snapshots: list[Snapshot]) -> list[Numbered]:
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
