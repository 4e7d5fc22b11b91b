"""Checking a pack against its hash. If it fails, none of its text but the id is passed on."""

import re
from typing import Any, Literal

from hostlib.errors import HostlibError
from hostlib.pack.canonical import (
    NotCanonicalError,
    canonical,
    check_size,
    from_canonical,
    hash_bytes,
    parse_keeping_faults,
)
from hostlib.pack.fields import PACK_ID
from hostlib.pack.ledger import Ledger
from hostlib.records import NamedTuple

LedgerFault = Literal["missing", "malformed", "hash_mismatch"]


class Trusted(NamedTuple):
    """A verified pack. It is parsed from the bytes that were hashed, so holds nothing unhashed."""

    record: dict[str, Any]
    ledger: dict[str, Any]


class Untrusted(NamedTuple):
    id: str
    fault: LedgerFault
    has_ledger_hash: bool


def verify(pack: dict[str, Any], name: str) -> Trusted | Untrusted:
    """Check a pack. Raises only if it has no valid id, and `name` is for that error's message."""
    record = pack.get("record")
    pack_id = record.get("id") if isinstance(record, dict) else None
    if not isinstance(pack_id, str) or not re.fullmatch(PACK_ID, pack_id):
        raise HostlibError("invalid_parameter", f"{name} has no valid record.id (pack_ and a ULID)")
    found = _check(pack)
    if isinstance(found, Trusted):
        return found
    return Untrusted(
        id=pack_id, fault=found, has_ledger_hash=isinstance(pack["record"].get("ledgerHash"), str)
    )


def _check(pack: dict[str, Any]) -> Trusted | LedgerFault:
    if pack.get("ledger") is None:
        return "missing"
    if pack.keys() != {"record", "ledger"}:
        return "malformed"
    try:
        data = canonical(_parsed(pack["ledger"]))
        ledger = from_canonical(data)
        Ledger.model_validate(ledger, by_name=False)
    except (ValueError, RecursionError):
        return "malformed"
    # The record needs no validation of its own: it must equal the ledger's valid copy.
    expected = {**ledger["record"], "ledgerHash": hash_bytes(data)}
    try:
        is_bound = canonical(pack["record"]) == canonical(expected)
    except NotCanonicalError:
        is_bound = False
    return Trusted(expected, ledger) if is_bound else "hash_mismatch"


def _parsed(ledger: object) -> object:
    """Parse a ledger that is a string of JSON, as it is when it comes from a database column."""
    if not isinstance(ledger, str):
        return ledger
    check_size(ledger.encode())
    return parse_keeping_faults(ledger)
