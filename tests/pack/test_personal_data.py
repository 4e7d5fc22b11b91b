"""A new pack holds no personal data, and nothing that would confirm a guess at it."""

import json

import pytest

import hostlib
from hostlib.pack import pack_verify
from tests.pack.helpers import SAMPLE, assert_valid_diff, compared, draft, hashed, item, sealed
from tests.support import run_hostlib

# Sealed by a release that hashed the query before it was redacted, and redacted nothing itself.
RAW_HASH = SAMPLE.with_name("pack-v1-raw-hash.json")


def about(address, phone, **fields):
    """A draft with personal data in every place that takes free text."""
    said = f"Ask {address}"
    degradation = {
        "code": said,
        "message": said,
        "severity": "low",
        "repair": said,
        "details": {"phone": int(phone), "seen": {address: [said, 1.5], "mm@example.com": None}},
        address: True,
    }
    chosen = item(1, why=said, trustSubclass=said, redactionClasses=[said])
    return draft(
        id="run 1",
        query=f"{said}, or call {phone}",
        createdAt="2026-03-01",
        createdBy=address,
        commandSurface=f"sms:+1{phone}",
        items=[chosen],
        degraded=[degradation],
        **fields,
    )


@pytest.mark.parametrize("own", [False, True])
def test_drafts_that_differ_only_in_personal_data_give_the_same_pack(own):
    packs = []
    for address, phone in (("aa@example.com", "4155550132"), ("zz@example.org", "2025550143")):
        fields = {"redactedQuery": f"[KEY] {address}", "redactionReasons": [address]} if own else {}
        packs.append(json.dumps(hostlib.call("pack.seal", about(address, phone, **fields))))
    assert packs[0] == packs[1]
    assert "@" not in packs[0]
    assert pack_verify(json.loads(packs[0])).ledger_status == "available"


def test_a_seal_says_what_it_redacted():
    pack = hostlib.pack_seal(about("ops@example.com", "4155550132"))
    assert pack.record.query.to_dict() == {
        "hash": hashed("Ask [EMAIL], or call [PHONE]"),
        "redacted": True,
        "redactionReasons": ["email", "phone"],
        "redactedText": "Ask [EMAIL], or call [PHONE]",
    }
    assert pack.ledger.items[0].redaction_classes == ["Ask [EMAIL]", "email"]
    assert pack.redacted["query"] == ["EMAIL", "PHONE"]
    assert {"createdBy", "items.0.why", "degraded.0"} < pack.redacted.keys()
    assert pack.to_dict().keys() == {"record", "ledger"}
    details = pack.ledger.degraded[0].details
    assert (details["phone"], len(details["seen"])) == ("[PHONE]", 2)


def test_the_response_for_redacted_packs_fits_the_schemas():
    pack = hostlib.call("pack.seal", about("ops@example.com", "4155550132"))
    assert_valid_diff(hostlib.call("pack.diff", {"a": sealed(), "b": pack}))


def test_redaction_can_be_turned_off():
    given = about("ops@example.com", "4155550132")
    pack = hostlib.pack_seal(given, redact=False)
    assert (pack.record.query.text, pack.redacted) == (given["query"], {})
    assert pack.record.created_by_hash == hashed("ops@example.com")
    assert pack.to_dict()["ledger"]["degraded"] == given["degraded"]
    assert hostlib.call("pack.seal", {**given, "redact": False}) == pack.to_dict()
    done = run_hostlib("pack", "seal", "--no-redact", stdin=json.dumps(given))
    assert (json.loads(done.stdout), done.stderr) == (pack.to_dict(), "")


def test_the_command_says_what_it_redacted_beside_the_pack():
    given = draft(query="Call 202-555-0143 or ops@example.com", createdBy="ops@example.com")
    done = run_hostlib("pack", "seal", stdin=json.dumps(given))
    assert pack_verify(json.loads(done.stdout)).query.redacted_text == "Call [PHONE] or [EMAIL]"
    assert done.stderr.startswith("Redacted PHONE from query; EMAIL from query, createdBy.")


def test_ids_are_not_redacted_since_that_would_merge_them():
    a, b = (sealed(items=[item(1, memoryId=f"{name}@example.com")]) for name in "ab")
    assert compared(a, b)["diff"]["summary"]["addedCount"] == 1


def shown(tmp_path, a, b):
    for name, pack in (("a", a), ("b", b)):
        (tmp_path / name).write_text(json.dumps(pack))
    return run_hostlib("pack", "diff", "a", "b", cwd=tmp_path).stdout


def test_a_diff_claims_nothing_about_what_was_redacted(tmp_path):
    a, b = (sealed(query=f"Ask {name}@example.com") for name in "ab")
    seen = shown(tmp_path, a, b)
    assert "what was redacted from them may differ" in seen and "No change" not in seen
    assert "No change." in shown(tmp_path, a, a)
    kept = sealed(query="Ask a@example.com", redact=False)
    assert "The query changed, or only its redaction did." in shown(tmp_path, kept, a)


def test_a_pack_with_the_raw_querys_hash_verifies_and_is_not_said_to_have_another_query(tmp_path):
    old = json.loads(RAW_HASH.read_bytes())
    assert old["record"]["query"]["hash"] == hashed("token hunter2")
    new = sealed(query="token hunter2", redactedQuery="token [KEY]", redactionReasons=["secret"])
    assert compared(old, new)["diff"]["summary"]["queryMatch"]
    assert "may differ" in shown(tmp_path, old, new)
    other = sealed(redactedQuery="key [KEY]", redactionReasons=["secret"])
    assert not compared(old, other)["diff"]["summary"]["queryMatch"]
