"""The response of `ast.changeset_summary`, in harn's `harn.review_changeset.v1` shape."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

FileClass = Literal["structural", "reshaped_only", "unchanged", "degraded"]
SymbolChangeKind = Literal["added", "removed", "moved", "renamed", "signature_changed"]


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", serialize_by_alias=True)


class Symbol(_Model):
    """A definition. `line` counts from 1."""

    name: str
    kind: str
    path: str
    line: int
    signature: str
    container: str | None = None
    access_level: str | None = None
    exported: bool | None = None


class SymbolChange(_Model):
    kind: SymbolChangeKind
    before: Symbol | None = None
    after: Symbol | None = None


class FileSummary(_Model):
    path: str
    classification: FileClass
    language: str | None = None
    reason: str | None = None


class FileWarning(_Model):
    path: str
    reason: str


class Counts(_Model):
    files_structural: int
    files_reshaped_only: int
    files_unchanged: int
    files_degraded: int
    symbols_added: int
    symbols_removed: int
    symbols_moved: int
    symbols_renamed: int
    signatures_changed: int
    exported_signatures_changed: int


class ChangesetSummary(_Model):
    """What a change did to definitions. On the wire, an optional key is left out and never null."""

    schema_name: Literal["harn.review_changeset.v1"] = Field(
        default="harn.review_changeset.v1", serialization_alias="schema"
    )
    status: Literal["complete", "degraded"]
    files: list[FileSummary]
    changes: list[SymbolChange]
    #: Always empty: hostlib keeps no index of call sites.
    candidate_callers: list[dict[str, Any]]
    counts: Counts
    warnings: list[FileWarning]

    def to_dict(self) -> dict[str, Any]:
        """The wire response."""
        return self.model_dump(mode="json", exclude_none=True)
