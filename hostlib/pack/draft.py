"""A pack before it is sealed: plain text in place of hashes, and values as people write them."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any, Final, Literal
from uuid import UUID

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from hostlib.errors import HostlibError
from hostlib.ids import pack_memory_id
from hostlib.lazy import regex
from hostlib.pack.canonical import MAX_EXACT_INTEGER, canonical
from hostlib.pack.fields import (
    RFC_3339,
    DateTime,
    DistinctNames,
    Hash,
    NonEmptyText,
    PackObject,
    PackProfile,
    PackSection,
    TrustClass,
)
from hostlib.pack.ledger import LEDGER_SCHEMA, Degradation, DerivedAsset, Scores
from hostlib.validation import WireDocument, listed

_NOT_RECORDED: Final = DerivedAsset(status="not_recorded", manifest_hash=None)
# Matches `4000`, `4,000` and `4000.0`. `4.000` is refused, since in many countries it means 4000.
_WHOLE_NUMBER: Final = regex(r"(\d{1,20}|\d{1,3}(,\d{3}){1,6})(\.00?)?")
# Unix times from 1973 to 2286 are accepted. Within that span, a number's size shows whether it
# counts seconds, milliseconds or finer units.
_MIN_SECONDS: Final = 10**8
_MAX_SECONDS: Final = 10**10


def _id_text(value: object) -> object:
    return str(value) if type(value) is int or isinstance(value, UUID) else value


def _whole(value: object) -> object:
    """Turn `4000.0` or `"4,000"` into an int. Any other value is returned as it is."""
    if isinstance(value, str) and (number := _WHOLE_NUMBER.fullmatch(value.strip())):
        return int(number[1].replace(",", ""))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _time_text(value: object) -> str:
    """Write a time in RFC 3339 form. A string that is already in that form is kept unchanged."""
    if isinstance(value, str) and RFC_3339.fullmatch(value):
        return value
    try:
        time = _time(value)
    except (ValueError, OverflowError):
        raise ValueError(
            "it must be a time, such as 2026-03-01 09:30 or 2026-03-01T09:30:00+01:00, "
            "or the seconds or milliseconds since 1970"
        ) from None
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).isoformat().replace("+00:00", "Z")


def _time(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    text = str(value).strip().upper()
    # Eight digits are a date, as in 20260301.
    if not re.fullmatch(r"\d{9,}(\.\d+)?(E\+\d+)?", text) and not isinstance(value, float):
        text = re.sub(r" ?(UTC|GMT)$", "Z", text).replace("/", "-")
        return datetime.fromisoformat(re.sub(r"(?<![\d.,])(\d)(?!\d)", r"0\1", text))
    for per_second in (1, 10**3, 10**6, 10**9):
        if _MIN_SECONDS <= (seconds := float(text) / per_second) < _MAX_SECONDS:
            return datetime.fromtimestamp(seconds, UTC)
    raise ValueError


def _encodable(text: str) -> str:
    if re.search(r"[\ud800-\udfff]", text):
        raise ValueError("it holds half a surrogate pair")
    return text


def _strict_json(entry: Degradation) -> Degradation:
    canonical(dict(entry))
    return entry


AnyId = Annotated[
    NonEmptyText, BeforeValidator(_id_text, json_schema_input_type=NonEmptyText | int)
]
AnyTime = Annotated[DateTime, BeforeValidator(_time_text, json_schema_input_type=str | float)]
AnyText = Annotated[str, AfterValidator(_encodable)]
AnyCount = Annotated[int, Field(ge=0, le=MAX_EXACT_INTEGER), BeforeValidator(_whole)]
AnyPositive = Annotated[int, Field(ge=1, le=MAX_EXACT_INTEGER), BeforeValidator(_whole)]


class DraftItem(PackObject):
    """A memory that was chosen for the pack."""

    memory_id: AnyId
    """Any id. It is sealed as `mem_` and a ULID, the same each time."""
    rank: AnyPositive
    section: PackSection
    scores: Scores
    trust_class: TrustClass
    redaction_classes: DistinctNames = Field(default_factory=list)
    trust_subclass: AnyText | None = None
    why: AnyText
    """Only its hash is kept."""


class DraftAssets(PackObject):
    """The indexes that the choice relied on."""

    search_index: DerivedAsset = _NOT_RECORDED
    graph_snapshot: DerivedAsset = _NOT_RECORDED


class PackDraft(PackObject, WireDocument):
    """A draft: the keys of a pack's record and ledger, with plain text in place of hashes."""

    id: AnyId | None = None
    """Any id, which is sealed as `pack_` and a ULID. By default a new one."""
    workspace_id: AnyId
    """Any id, which is sealed as `wsp_` and a ULID."""
    query: NonEmptyText
    redacted_query: NonEmptyText | None = None
    """Kept and hashed in place of the query. It needs `redactionReasons`."""
    redaction_reasons: DistinctNames = Field(default_factory=list)
    profile: PackProfile
    max_tokens: AnyPositive
    used_tokens: AnyCount
    item_count: AnyCount | None = None
    """If given, it must be the number of items."""
    omitted_count: AnyCount = 0
    pack_hash: Hash | None = None
    """By default the hash of the items."""
    created_at: AnyTime | None = None
    """ISO 8601, in UTC if it has no zone, or seconds or milliseconds since 1970. By default now."""
    created_by: AnyText | None = None
    """Only its hash is kept."""
    command_surface: AnyText
    """Only its hash is kept."""
    format: Literal["hostlib.pack_ledger.v1"] = Field(LEDGER_SCHEMA, alias="schema")
    items: list[DraftItem]
    degraded: list[Annotated[Degradation, AfterValidator(_strict_json)]] = Field(
        default_factory=list
    )
    derived_assets: DraftAssets = DraftAssets()
    redact: bool = True
    """Take personal data out of every text before it is kept or hashed."""

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        known = {field.alias for field in cls.model_fields.values()}
        return {key: item for key, item in value.items() if item is not None or key not in known}

    @classmethod
    def model_contradictions(cls, params: dict[str, Any]) -> Iterator[HostlibError]:
        if bool(params.get("redactedQuery")) != bool(params.get("redactionReasons")):
            name = "redactionReasons" if params.get("redactedQuery") else "redactedQuery"
            cause = f"missing parameter '{name}': a redacted query needs its text and its reasons"
            yield HostlibError("missing_parameter", cause)
        yield from (HostlibError("invalid_parameter", cause) for cause in _contradictions(params))


def _contradictions(draft: dict[str, Any]) -> Iterator[str]:
    """Yield a message for each conflict between fields of a draft that is not yet validated.

    Values of the wrong type are skipped, since pydantic reports those.
    """
    used, most, count = (_whole(draft.get(key)) for key in ("usedTokens", "maxTokens", "itemCount"))
    if type(used) is int and type(most) is int and used > most:
        yield "usedTokens is over maxTokens"
    if not isinstance(given := draft.get("items"), list):
        return
    if type(count) is int and count != len(given):
        yield "itemCount is not the number of items"
    plain = (item.to_dict() if isinstance(item, DraftItem) else item for item in given)
    items = {at: item for at, item in enumerate(plain) if isinstance(item, dict)}
    ranks = {at: _whole(item.get("rank")) for at, item in items.items()}
    ids = {at: _id_text(item.get("memoryId")) for at, item in items.items()}
    yield from _repeats("rank", {at: rank for at, rank in ranks.items() if type(rank) is int})
    yield from _repeats(
        "memoryId", {at: pack_memory_id(each) for at, each in ids.items() if isinstance(each, str)}
    )


def _repeats(key: str, values: dict[int, object]) -> Iterator[str]:
    """Yield one message if any items share a value. `values` is keyed by the item's index."""
    first: dict[object, int] = {}
    pairs = [
        (first[value], at) for at, value in values.items() if first.setdefault(value, at) != at
    ]
    if pairs:
        yield f"items {listed([f'{a} and {b}' for a, b in pairs])} have the same {key}"
