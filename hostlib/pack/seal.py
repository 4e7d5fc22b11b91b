"""`pack.seal`: turns a draft into a pack file, redacting personal data and computing the hashes."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from ulid import ULID

from hostlib import redaction
from hostlib.errors import HostlibError, raised_by
from hostlib.ids import pack_memory_id, prefixed_ulid
from hostlib.pack.canonical import NotCanonicalError, canonical, from_canonical, hash_bytes
from hostlib.pack.draft import DraftItem, PackDraft
from hostlib.pack.ledger import LEDGER_SCHEMA, PackFile
from hostlib.validation import validate


def pack_seal(draft: PackDraft | Mapping[str, Any], *, redact: bool = True) -> PackFile:
    """Make a pack file from a typed or a JSON draft. The result's `to_dict()` is what to save.

    Personal data is redacted, unless `redact` is false here or in the draft.
    """
    with raised_by("pack.seal"):
        if not isinstance(redact, bool):
            raise HostlibError("invalid_parameter", "redact must be true or false")
        request = validate(PackDraft, dict(draft) if isinstance(draft, Mapping) else draft)
        return _seal(request, _DraftRedactor(is_on=redact and request.redact))


def answer_seal(draft: PackDraft) -> dict[str, Any]:
    return _seal(draft, _DraftRedactor(is_on=draft.redact)).to_dict()


class _DraftRedactor:
    """Redacts the texts of one draft, and records in `kinds` what it removed from each.

    A `place` is the path of a text in the draft, such as `items.0.why`.
    """

    def __init__(self, *, is_on: bool) -> None:
        self._is_on = is_on
        self.kinds: dict[str, list[str]] = {}

    def text(self, place: str, text: str) -> str:
        if not self._is_on:
            return text
        found = redaction.redact(text)
        if found.kinds:
            self.kinds.setdefault(place, []).extend(found.kinds)
        return found.text

    def hash(self, place: str, text: str) -> str:
        return hash_bytes(self.text(place, text).encode())

    def classes(self, place: str, given: list[str], *of_places: str) -> list[str]:
        """The caller's redaction classes, and then the kinds that were removed at `of_places`."""
        ours = [kind.lower() for each in of_places for kind in self.kinds.get(each, ())]
        return list(dict.fromkeys([*(self.text(place, name) for name in given), *ours]))

    def json(self, place: str, value: Any, key: str = "") -> Any:
        """Redact the strings, integers and keys of a JSON value, which is stored under `key`."""
        if isinstance(value, list):
            return [self.json(place, each, key) for each in value]
        if isinstance(value, dict):
            return self._object(place, value)
        if isinstance(value, bool) or not isinstance(value, str | int):
            return value
        # The key is put before the value as a label, since {"phone": 4155550132} is known for a
        # phone number only by it. A key with a digit or an @ might be redacted itself.
        label = "" if re.search(r"[\d@＠]", key) else f"{key}: "
        text = f"{label}{value}"
        redacted = self.text(place, text)
        return value if redacted == text else redacted.removeprefix(label)

    def _object(self, place: str, given: dict[str, Any]) -> dict[str, Any]:
        # Entries are sorted by their redacted form, so that the numbers added below reveal nothing
        # about the original keys.
        entries = [
            (self.text(place, key), self.json(place, value, key), key)
            for key, value in given.items()
        ]
        entries.sort(key=lambda entry: canonical(entry[:2]))
        redacted = {}
        for at, (name, value, key) in enumerate(entries):
            # Two keys that both became `[EMAIL]` must stay distinct, so one gets a number.
            while name != key and (name in redacted or name in given):
                name += f" ({at})"
            redacted[name] = value
        return redacted


def _seal(draft: PackDraft, redactor: _DraftRedactor) -> PackFile:
    items = [_item(item, f"items.{at}", redactor) for at, item in enumerate(draft.items)]
    try:
        record = _record(draft, draft.pack_hash or hash_bytes(canonical(items)), redactor)
        ledger = {
            "schema": LEDGER_SCHEMA,
            "record": record,
            "items": items,
            "degraded": [
                redactor.json(f"degraded.{at}", from_canonical(canonical(entry.to_dict())))
                for at, entry in enumerate(draft.degraded)
            ],
            "derivedAssets": draft.derived_assets.to_dict(),
        }
        data = canonical(ledger)
    except NotCanonicalError as error:
        raise HostlibError("invalid_parameter", f"the draft cannot be sealed: {error}") from None
    pack = {"record": {**record, "ledgerHash": hash_bytes(data)}, "ledger": from_canonical(data)}
    return validate(PackFile, {**pack, "redacted": redactor.kinds})


def _item(item: DraftItem, place: str, redactor: _DraftRedactor) -> dict[str, Any]:
    subclass, why = f"{place}.trustSubclass", f"{place}.why"
    return {
        **item.model_dump(exclude={"why"}),
        "memoryId": pack_memory_id(item.memory_id),
        "trustSubclass": item.trust_subclass and redactor.text(subclass, item.trust_subclass),
        "whyHash": redactor.hash(why, item.why),
        "redactionClasses": redactor.classes(
            f"{place}.redactionClasses", item.redaction_classes, subclass, why
        ),
    }


def _record(draft: PackDraft, pack_hash: str, redactor: _DraftRedactor) -> dict[str, Any]:
    creator = draft.created_by
    return {
        "id": prefixed_ulid("pack_", draft.id) if draft.id else f"pack_{ULID()}",
        "workspaceId": prefixed_ulid("wsp_", draft.workspace_id),
        "query": _query(draft, redactor),
        "profile": draft.profile,
        "maxTokens": draft.max_tokens,
        "usedTokens": draft.used_tokens,
        "itemCount": len(draft.items),
        "omittedCount": draft.omitted_count,
        "packHash": pack_hash,
        "createdAt": draft.created_at or f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "createdByHash": None if creator is None else redactor.hash("createdBy", creator),
        "commandSurfaceHash": redactor.hash("commandSurface", draft.command_surface),
    }


def _query(draft: PackDraft, redactor: _DraftRedactor) -> dict[str, Any]:
    """The record's `query`. Its hash is of the redacted text, so it confirms no guess."""
    place = "redactedQuery" if draft.redacted_query else "query"
    text = redactor.text(place, draft.redacted_query or draft.query)
    reasons = redactor.classes("redactionReasons", draft.redaction_reasons, place)
    query = {
        "hash": hash_bytes(text.encode()),
        "redacted": bool(reasons),
        "redactionReasons": reasons,
    }
    return query | ({"redactedText": text} if reasons else {"redactedText": None, "text": text})
