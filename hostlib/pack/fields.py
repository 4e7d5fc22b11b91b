"""The base of every pack object, and the values that they are made of."""

import re
from datetime import datetime
from typing import Annotated, Final, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
)
from pydantic.alias_generators import to_camel

from hostlib.ids import ULID_PATTERN
from hostlib.lazy import regex
from hostlib.validation import WireModel

PACK_ID: Final = f"^pack_{ULID_PATTERN}$"
RFC_3339: Final = regex(
    r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)", re.ASCII | re.I
)


class PackObject(WireModel):
    """A closed JSON object, with camelCase keys on the wire and snake_case keywords in Python."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)


class SparseObject(PackObject):
    """A pack object whose absent keys stay absent when dumped: a null would change the hash."""

    # This has no return type, since pydantic would put that in the schema in place of the fields.
    @model_serializer(mode="wrap")
    def _without_absent_keys(self, dump: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        fields = type(self).model_fields
        absent = {fields[name].alias for name in fields.keys() - self.model_fields_set}
        return {key: value for key, value in dump(self).items() if key not in absent}


def _date_time(text: str) -> str:
    match = RFC_3339.fullmatch(text)
    try:
        datetime.strptime(match[1] if match else "", "%Y-%m-%dT%H:%M:%S")
    except ValueError:
        raise ValueError("it must be an RFC 3339 time, as in 2026-03-01T09:30:00Z") from None
    return text


def _distinct(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise ValueError("a name is repeated")
    return names


def _boolean(value: object) -> object:
    if not isinstance(value, bool):
        raise ValueError("it must be true or false")
    return value


Hash = Annotated[str, Field(pattern="^blake3:[0-9a-f]{64}$")]
PackId = Annotated[str, Field(pattern=PACK_ID)]
WorkspaceId = Annotated[str, Field(pattern=f"^wsp_{ULID_PATTERN}$")]
MemoryId = Annotated[str, Field(pattern=f"^mem_{ULID_PATTERN}$")]
DateTime = Annotated[
    str, Field(json_schema_extra={"format": "date-time"}), AfterValidator(_date_time)
]
NonEmptyText = Annotated[str, Field(min_length=1)]
DistinctNames = Annotated[
    list[NonEmptyText], Field(json_schema_extra={"uniqueItems": True}), AfterValidator(_distinct)
]
Positive = Annotated[int, Field(ge=1)]
Score = Annotated[float, Field(ge=0, le=1)]
# `Literal[True]` alone would accept 1, and `Literal[False]` 0.
Yes = Annotated[Literal[True], BeforeValidator(_boolean)]
No = Annotated[Literal[False], BeforeValidator(_boolean)]

PackProfile = Literal["compact", "balanced", "grounding", "orientation", "thorough", "submodular"]
PackSection = Literal["procedural_rules", "decisions", "failures", "evidence", "artifacts"]
Severity = Literal["info", "low", "warning", "medium", "high", "critical"]
TrustClass = Literal[
    "human_explicit",
    "peer_human_attested",
    "agent_validated",
    "agent_assertion",
    "cass_evidence",
    "legacy_import",
]
