"""A pack before it is sealed, with plain text in place of hashes."""

import re
from typing import Annotated, Any, Final, Literal, Self

from pydantic import Field, field_validator, model_validator

from hostlib.errors import HostlibError
from hostlib.ids import UUID_PATTERN, pack_memory_id
from hostlib.pack.fields import (
    ULID_PATTERN,
    DateTime,
    Hash,
    Names,
    PackId,
    PackObject,
    Positive,
    Profile,
    Text,
    WorkspaceId,
)
from hostlib.pack.ledger import LEDGER_SCHEMA, Choice, Degradation, DerivedAsset
from hostlib.validation import Count

_NOT_RECORDED: Final = DerivedAsset(status="not_recorded", manifest_hash=None)
# A draft may be laid out like the file that it will become, or be wrapped as one parameter.
_GROUPS: Final = ("draft", "ledger", "record")
_MEMORY_ID: Final = f"^(mem_{ULID_PATTERN}|(mem_)?{UUID_PATTERN})$"


class DraftItem(Choice):
    """A memory that was chosen for the pack."""

    memory_id: Annotated[str, Field(json_schema_extra={"pattern": _MEMORY_ID})]
    """`mem_` and a ULID, or a UUID from `memory.evolve`, which is sealed in that form."""
    redaction_classes: Names = Field(default_factory=list)
    trust_subclass: str | None = None
    why: str
    """Only its hash is kept."""

    @field_validator("memory_id")
    @classmethod
    def _as_ulid(cls, memory_id: str) -> str:
        if not re.fullmatch(_MEMORY_ID, memory_id):
            raise ValueError("it must be a UUID, or mem_ and a ULID")
        return pack_memory_id(memory_id)


class DraftAssets(PackObject):
    """The indexes that the choice relied on."""

    search_index: DerivedAsset = _NOT_RECORDED
    graph_snapshot: DerivedAsset = _NOT_RECORDED


class PackDraft(PackObject):
    """A draft: the keys of a pack's record and ledger, with plain text in place of hashes."""

    id: PackId | None = None
    """By default a new one."""
    workspace_id: WorkspaceId
    query: Text
    redacted_query: Text | None = None
    """Kept in place of the query. It needs `redactionReasons`."""
    redaction_reasons: Names = Field(default_factory=list)
    profile: Profile
    max_tokens: Positive
    used_tokens: Count
    item_count: Count | None = None
    """If given, it must be the number of items."""
    omitted_count: Count = 0
    pack_hash: Hash | None = None
    """By default the hash of the items."""
    created_at: DateTime | None = None
    """By default now."""
    created_by: str | None = None
    """Only its hash is kept."""
    command_surface: str
    """Only its hash is kept."""
    format: Literal["hostlib.pack_ledger.v1"] = Field(LEDGER_SCHEMA, alias="schema")
    items: list[DraftItem]
    degraded: list[Degradation] = Field(default_factory=list)
    derived_assets: DraftAssets = DraftAssets()

    @model_validator(mode="before")
    @classmethod
    def _flattened(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        draft = dict(value)
        for group in _GROUPS:
            if isinstance(draft.get(group), dict):
                inner = draft.pop(group)
                if repeated := draft.keys() & inner.keys():
                    raise ValueError(f"{min(repeated)!r} is given twice")
                draft |= inner
        known = {field.alias for field in cls.model_fields.values()}
        return {key: item for key, item in draft.items() if item is not None or key not in known}

    @model_validator(mode="after")
    def _check_redaction(self) -> Self:
        if bool(self.redacted_query) != bool(self.redaction_reasons):
            name = "redactionReasons" if self.redacted_query else "redactedQuery"
            cause = f"missing parameter '{name}': a redacted query needs its text and its reasons"
            raise HostlibError("missing_parameter", cause)
        return self
