"""The response of `pack.diff`, `ee.pack.diff.v2`, as typed values."""

from typing import Literal

from pydantic import Field

from hostlib.pack.fields import DistinctNames, MemoryId, PackId, PackObject
from hostlib.pack.ledger import Degradation, DerivedAsset, PackItem, PackRecord
from hostlib.pack.verify import LedgerFault
from hostlib.validation import Count

LikelyCause = Literal[
    "ledger_unavailable_or_untrusted",
    "query_changed",
    "profile_changed",
    "budget_changed",
    "derived_asset_changed",
    "degradation_changed",
    "redaction_changed",
    "selection_changed",
    "no_change",
    "memory_or_index_state_changed",
]


class VerifiedRecord(PackRecord):
    """The record of a pack that its ledger vouches for."""

    ledger_hash_present: Literal[True]
    record_metadata_verified: Literal[True]
    ledger_status: Literal["available"]


class UntrustedRecord(PackObject):
    """All that is said of a pack that failed verification."""

    id: PackId
    workspace_id: None
    query: None
    profile: None
    max_tokens: None
    used_tokens: None
    item_count: None
    omitted_count: None
    pack_hash: None
    created_at: None
    created_by_hash: None
    command_surface_hash: None
    ledger_hash: None
    ledger_hash_present: bool
    record_metadata_verified: Literal[False]
    ledger_status: LedgerFault


class DiffSummary(PackObject):
    """Unless `replayable`, the counts are 0 and the rest is null."""

    added_count: Count
    removed_count: Count
    changed_count: Count
    redaction_change_count: Count
    degradation_added_count: Count
    degradation_removed_count: Count
    derived_asset_change_count: Count
    hash_match: bool | None
    query_match: bool | None
    """Of redacted queries, it says only that what is left of them is the same."""
    profile_match: bool | None
    token_delta: int | None
    replayable: bool
    """Both packs passed verification."""


class ScoreDelta(PackObject):
    relevance: float
    utility: float


class ChangedItem(PackObject):
    """A memory that is in both packs, but not alike. Deltas are new minus old."""

    memory_id: MemoryId
    old: PackItem
    new: PackItem
    rank_delta: int
    score_delta: ScoreDelta
    section_changed: bool
    trust_changed: bool
    why_changed: bool
    redaction_changed: bool


class RedactionChange(PackObject):
    memory_id: MemoryId
    old_classes: DistinctNames
    new_classes: DistinctNames


class DegradationChanges(PackObject):
    added: list[Degradation]
    removed: list[Degradation]


class DerivedAssetChange(PackObject):
    asset: Literal["searchIndex", "graphSnapshot"]
    old: DerivedAsset
    new: DerivedAsset


class LedgerDiff(PackObject):
    """From pack A to pack B. Every list but the causes is empty unless both are trusted."""

    summary: DiffSummary
    added: list[PackItem]
    removed: list[PackItem]
    changed: list[ChangedItem]
    redaction_changes: list[RedactionChange]
    degradation_changes: DegradationChanges
    derived_asset_changes: list[DerivedAssetChange]
    likely_causes: list[LikelyCause]


class PackDiffData(PackObject):
    command: Literal["pack diff"]
    pack_a: VerifiedRecord | UntrustedRecord
    pack_b: VerifiedRecord | UntrustedRecord
    diff: LedgerDiff
    degraded: list[Degradation]
    """One entry for each untrusted pack."""


class PackDiff(PackObject):
    """Why two context packs differ."""

    format: Literal["ee.pack.diff.v2"] = Field(alias="schema")
    success: Literal[True]
    data: PackDiffData
