"""`pack.seal`: a draft in plain text in, a pack file with its hashes out."""

import secrets
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Final, Literal, Self

from pydantic import Field, model_validator

from hostlib.errors import HostlibError, raised_by
from hostlib.pack.canonical import NotCanonicalError, canonical, from_canonical, hash_bytes
from hostlib.pack.fields import (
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
from hostlib.pack.ledger import LEDGER_SCHEMA, Choice, Degradation, DerivedAsset, PackFile
from hostlib.validation import Count, validate

_CROCKFORD_DIGITS: Final = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_NOT_RECORDED: Final = DerivedAsset.model_validate({"status": "not_recorded", "manifestHash": None})
# A draft may be laid out like the file that it will become, or be wrapped as one parameter.
_GROUPS: Final = ("draft", "ledger", "record")


class DraftItem(Choice):
    """A memory that was chosen for the pack."""

    redaction_classes: Names = Field(default_factory=list)
    trust_subclass: str | None = None
    why: str
    """Only its hash is kept."""


class DraftAssets(PackObject):
    search_index: DerivedAsset = _NOT_RECORDED
    graph_snapshot: DerivedAsset = _NOT_RECORDED


class SealRequest(PackObject):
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


def pack_seal(draft: Mapping[str, Any]) -> PackFile:
    """Make a pack file from a draft. `to_dict()` of the result is what to save."""
    with raised_by("pack.seal"):
        request = validate(SealRequest, dict(draft) if isinstance(draft, Mapping) else draft)
        return _seal(request)


def answer_seal(draft: SealRequest) -> dict[str, Any]:
    return _seal(draft).to_dict()


def _seal(draft: SealRequest) -> PackFile:
    try:
        items = [_sealed_item(item) for item in draft.items]
        record = _record(draft, draft.pack_hash or hash_bytes(canonical(items)))
        ledger = {
            "schema": LEDGER_SCHEMA,
            "record": record,
            "items": items,
            "degraded": [entry.to_dict() for entry in draft.degraded],
            "derivedAssets": draft.derived_assets.to_dict(),
        }
        data = canonical(ledger)
    except NotCanonicalError as error:
        raise HostlibError("invalid_parameter", f"the draft cannot be sealed: {error}") from None
    pack = {"record": {**record, "ledgerHash": hash_bytes(data)}, "ledger": from_canonical(data)}
    return validate(PackFile, pack)


def _sealed_item(item: DraftItem) -> dict[str, Any]:
    return {**item.model_dump(exclude={"why"}), "whyHash": _hash_text(item.why)}


def _record(draft: SealRequest, pack_hash: str) -> dict[str, Any]:
    query = {
        "hash": _hash_text(draft.query),
        "redacted": bool(draft.redacted_query),
        "redactionReasons": draft.redaction_reasons,
        "redactedText": draft.redacted_query,
    }
    return {
        "id": draft.id or _new_id(),
        "workspaceId": draft.workspace_id,
        "query": query if draft.redacted_query else {**query, "text": draft.query},
        "profile": draft.profile,
        "maxTokens": draft.max_tokens,
        "usedTokens": draft.used_tokens,
        "itemCount": len(draft.items) if draft.item_count is None else draft.item_count,
        "omittedCount": draft.omitted_count,
        "packHash": pack_hash,
        "createdAt": draft.created_at or f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "createdByHash": None if draft.created_by is None else _hash_text(draft.created_by),
        "commandSurfaceHash": _hash_text(draft.command_surface),
    }


def _hash_text(text: str) -> str:
    try:
        return hash_bytes(text.encode())
    except UnicodeEncodeError:
        raise NotCanonicalError("a text in it holds half a surrogate pair") from None


def _new_id() -> str:
    """A ULID: 48 bits of milliseconds and 80 random ones, so that ids sort by time."""
    bits = time.time_ns() // 1_000_000 << 80 | secrets.randbits(80)
    return "pack_" + "".join(_CROCKFORD_DIGITS[bits >> shift & 31] for shift in range(125, -1, -5))
