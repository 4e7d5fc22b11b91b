"""The response of `ast.changeset_summary`, in harn's `harn.review_changeset.v1` shape."""

from typing import Literal

from pydantic import Field

from hostlib.validation import Omitted, WireModel

FileClass = Literal["structural", "reshaped_only", "unchanged", "degraded"]
SymbolChangeKind = Literal["added", "removed", "moved", "renamed", "signature_changed"]


class Symbol(WireModel):
    """A definition. `line` counts from 1."""

    name: str
    kind: str
    path: str
    line: int
    signature: str
    container: Omitted[str] = None
    access_level: Omitted[str] = None
    exported: Omitted[bool] = None


class SymbolChange(WireModel):
    kind: SymbolChangeKind
    before: Omitted[Symbol] = None
    after: Omitted[Symbol] = None


class FileSummary(WireModel):
    path: str
    classification: FileClass
    language: Omitted[str] = None
    reason: Omitted[str] = None


class FileWarning(WireModel):
    path: str
    reason: str


class Caller(WireModel):
    """A call. `signature` is that of the definition around it, or else the file's path."""

    path: str
    line: int
    signature: str


class CandidateCallers(WireModel):
    symbol_name: str
    relation: Literal["CALLS"] = "CALLS"
    match_kind: Literal["name_matched_call"] = "name_matched_call"
    precision: Literal["heuristic"] = "heuristic"
    callers: list[Caller]


class Counts(WireModel):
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


class ChangesetSummary(WireModel):
    """What a change did to definitions. On the wire, an optional key is left out and never null."""

    schema_name: Literal["harn.review_changeset.v1"] = Field(
        default="harn.review_changeset.v1", serialization_alias="schema"
    )
    status: Literal["complete", "degraded"]
    files: list[FileSummary]
    changes: list[SymbolChange]
    candidate_callers: list[CandidateCallers]
    counts: Counts
    warnings: list[FileWarning]
