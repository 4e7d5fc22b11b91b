"""`pack.diff`: verify two packs, and compare them only if both can be trusted."""

from collections.abc import Mapping
from typing import Any, Final

from pydantic import Field

from hostlib.errors import HostlibError, raised_by
from hostlib.pack.compare import compare_ledgers, unreplayable
from hostlib.pack.ledger import PackFile, PackRecord
from hostlib.pack.report import PackDiff, UntrustedRecord, VerifiedRecord
from hostlib.pack.verify import Trusted, Untrusted, verify
from hostlib.validation import Request, validate

# The messages are constants, so that no text of an untrusted pack can get into a response.
_MESSAGES: Final = {
    "missing": "The pack has no ledger, so it cannot be compared.",
    "malformed": "The pack's ledger is malformed, so it cannot be compared.",
    "hash_mismatch": "The pack's record and ledger do not match, so it cannot be compared.",
}

AnyPack = PackFile | Mapping[str, Any]


class PackDiffRequest(Request):
    """Compare two pack files. A pack that fails verification is an answer, not an error."""

    a: dict[Any, Any] = Field(repr=False)
    """The old pack: `{record, ledger}`. The ledger may be a string of JSON."""
    b: dict[Any, Any] = Field(repr=False)
    """The new pack."""


def pack_diff(a: AnyPack, b: AnyPack) -> PackDiff:
    """Say why pack `b` differs from the older pack `a`. Each is verified first."""
    with raised_by("pack.diff"):
        request = validate(PackDiffRequest, {"a": _plain(a), "b": _plain(b)})
        return PackDiff.model_validate(answer_diff(request))


def pack_verify(pack: AnyPack) -> VerifiedRecord | UntrustedRecord:
    """Verify a pack, and return its record. It is trusted if `ledger_status` is "available"."""
    with raised_by("pack.verify"):
        plain = _plain(pack)
        if not isinstance(plain, dict):
            raise HostlibError("invalid_parameter", "the pack must be a JSON object")
        found = verify(plain, "the pack")
        model = VerifiedRecord if isinstance(found, Trusted) else UntrustedRecord
        return model.model_validate(_shown(found))


def answer_diff(request: PackDiffRequest) -> dict[str, Any]:
    a, b = verify(request.a, "pack 'a'"), verify(request.b, "pack 'b'")
    if isinstance(a, Trusted) and isinstance(b, Trusted):
        diff = compare_ledgers(a.ledger, b.ledger)
    else:
        diff = unreplayable()
    degraded = [
        {"code": f"pack_ledger_{pack.fault}", "message": _MESSAGES[pack.fault], "severity": "high"}
        for pack in (a, b)
        if isinstance(pack, Untrusted)
    ]
    return {
        "schema": "ee.pack.diff.v2",
        "success": True,
        "data": {
            "command": "pack diff",
            "packA": _shown(a),
            "packB": _shown(b),
            "diff": diff,
            "degraded": degraded,
        },
    }


def _plain(pack: AnyPack) -> object:
    if isinstance(pack, PackFile):
        return pack.to_dict()
    return dict(pack) if isinstance(pack, Mapping) else pack


def _shown(pack: Trusted | Untrusted) -> dict[str, Any]:
    """A pack's record for the response. For an untrusted pack, all but its id is null."""
    blank = dict.fromkeys(str(field.alias) for field in PackRecord.model_fields.values())
    if isinstance(pack, Trusted):
        known, has_hash, status = pack.record, True, "available"
    else:
        known, has_hash, status = {"id": pack.id}, pack.has_ledger_hash, pack.fault
    return {
        **blank,
        **known,
        "ledgerHashPresent": has_hash,
        "recordMetadataVerified": status == "available",
        "ledgerStatus": status,
    }
