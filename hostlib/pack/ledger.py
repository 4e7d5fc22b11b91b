"""The pack file: a record, and the ledger of what was chosen, which holds a copy of the record."""

from typing import Annotated, Any, Final, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from hostlib.pack.canonical import hash_bytes
from hostlib.pack.fields import (
    DateTime,
    DistinctNames,
    Hash,
    MemoryId,
    No,
    NonEmptyText,
    PackId,
    PackObject,
    PackProfile,
    PackSection,
    Positive,
    Score,
    Severity,
    SparseObject,
    TrustClass,
    WorkspaceId,
    Yes,
)
from hostlib.validation import Count

LEDGER_SCHEMA: Final = "hostlib.pack_ledger.v1"


class PlainQuery(PackObject):
    hash: Hash
    redacted: No
    redaction_reasons: Annotated[list[str], Field(max_length=0)]
    text: NonEmptyText
    redacted_text: None

    @model_validator(mode="after")
    def _check_hash(self) -> Self:
        if self.hash != hash_bytes(self.text.encode()):
            raise ValueError("the query does not have its hash")
        return self


class RedactedQuery(SparseObject):
    hash: Hash
    """Of `redactedText`. Earlier releases hashed the query before it was redacted."""
    redacted: Yes
    redaction_reasons: Annotated[DistinctNames, Field(min_length=1)]
    text: None = None
    redacted_text: NonEmptyText


class LedgerRecord(PackObject):
    """What a pack was made for."""

    id: PackId
    workspace_id: WorkspaceId
    query: PlainQuery | RedactedQuery
    profile: PackProfile
    max_tokens: Positive
    used_tokens: Count
    item_count: Count
    omitted_count: Count
    pack_hash: Hash
    """The maker's own hash of the pack. It is compared, never verified."""
    created_at: DateTime
    created_by_hash: Hash | None
    command_surface_hash: Hash


class PackRecord(LedgerRecord):
    """What a pack was made for, and the hash of its ledger."""

    ledger_hash: Hash


class Scores(PackObject):
    relevance: Score
    utility: Score


class PackItem(PackObject):
    """A memory that was chosen for the pack."""

    memory_id: MemoryId
    rank: Positive
    section: PackSection
    scores: Scores
    trust_class: TrustClass
    redaction_classes: DistinctNames
    trust_subclass: str | None
    why_hash: Hash


class Degradation(SparseObject):
    """Something that worked less well than it should have. It may have keys of its own."""

    model_config = ConfigDict(extra="allow")

    code: NonEmptyText
    message: NonEmptyText
    severity: Severity
    repair: str | None = None
    details: dict[str, Any] | None = None


class DerivedAsset(PackObject):
    """An index that the choice relied on."""

    status: Literal["not_recorded", "available", "stale"]
    manifest_hash: Hash | None

    @model_validator(mode="after")
    def _check_hash(self) -> Self:
        if (self.manifest_hash is None) != (self.status == "not_recorded"):
            raise ValueError("manifestHash must be null exactly when the status is not_recorded")
        return self


class DerivedAssets(PackObject):
    search_index: DerivedAsset
    graph_snapshot: DerivedAsset


class Ledger(PackObject):
    """How a pack was chosen."""

    format: Literal["hostlib.pack_ledger.v1"] = Field(alias="schema")
    record: LedgerRecord
    items: list[PackItem]
    degraded: list[Degradation]
    derived_assets: DerivedAssets

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        count = len(self.items)
        if len({item.memory_id for item in self.items}) < count:
            raise ValueError("two items have the same memoryId")
        if len({item.rank for item in self.items}) < count:
            raise ValueError("two items have the same rank")
        if self.record.item_count != count:
            raise ValueError("itemCount is not the number of items")
        if self.record.used_tokens > self.record.max_tokens:
            raise ValueError("usedTokens is over maxTokens")
        return self


class PackFile(PackObject):
    """A sealed pack. Its hash shows corruption and careless edits; it is not a signature."""

    record: PackRecord
    ledger: Ledger
    redacted: SkipJsonSchema[dict[str, list[str]]] = Field(default_factory=dict, exclude=True)
    """What sealing took out of each key of the draft. It is not in the file."""
