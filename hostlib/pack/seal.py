"""`pack.seal`: a draft in plain text in, a pack file with its hashes out."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from ulid import ULID

from hostlib.errors import HostlibError, raised_by
from hostlib.pack.canonical import NotCanonicalError, canonical, from_canonical, hash_bytes
from hostlib.pack.draft import DraftItem, PackDraft
from hostlib.pack.ledger import LEDGER_SCHEMA, PackFile
from hostlib.validation import validate


def pack_seal(draft: PackDraft | Mapping[str, Any]) -> PackFile:
    """Make a pack file from a typed or a JSON draft. The result's `to_dict()` is what to save."""
    with raised_by("pack.seal"):
        request = validate(PackDraft, dict(draft) if isinstance(draft, Mapping) else draft)
        return _seal(request)


def answer_seal(draft: PackDraft) -> dict[str, Any]:
    return _seal(draft).to_dict()


def _seal(draft: PackDraft) -> PackFile:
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


def _record(draft: PackDraft, pack_hash: str) -> dict[str, Any]:
    query = {
        "hash": _hash_text(draft.query),
        "redacted": bool(draft.redacted_query),
        "redactionReasons": draft.redaction_reasons,
        "redactedText": draft.redacted_query,
    }
    return {
        "id": draft.id or f"pack_{ULID()}",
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
