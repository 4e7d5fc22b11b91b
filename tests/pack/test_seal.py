import json
import re

import pytest

import hostlib
from tests.pack.helpers import compared, draft, hashed, item, rehashed, sealed
from tests.support import own_schema


def test_sealing_works_out_every_hash():
    pack = sealed(createdBy="the planner agent")
    own_schema("pack.seal.request").validate(draft())
    own_schema("pack.seal.response").validate(pack)
    record, ledger = pack["record"], pack["ledger"]
    assert pack == rehashed(ledger)
    assert (record["packHash"], record["itemCount"]) == (hashed(ledger["items"]), 2)
    assert record["query"]["hash"] == hashed("How do we ship?")
    assert record["createdByHash"] == hashed("the planner agent")
    assert record["commandSurfaceHash"] == hashed("chat window")
    assert ledger["items"][0]["whyHash"] == hashed("It matched.")
    assert not re.search("planner agent|chat window|It matched", json.dumps(pack))


def test_an_id_and_a_time_are_made_only_if_none_is_given():
    first, second = sealed()["record"], sealed()["record"]
    assert first["id"] != second["id"]
    given = {"id": first["id"], "createdAt": "2026-03-01T09:30:00.5+01:00", "packHash": hashed("x")}
    assert sealed(**given) == sealed(**given)
    assert sealed(**given)["record"].items() >= given.items()


def test_a_redacted_query_keeps_only_its_hash():
    pack = sealed(query="token hunter2", redactedQuery="token [KEY]", redactionReasons=["secret"])
    assert pack["record"]["query"] == {
        "hash": hashed("token hunter2"),
        "redacted": True,
        "redactionReasons": ["secret"],
        "redactedText": "token [KEY]",
    }
    assert "hunter2" not in json.dumps(pack)


def test_a_draft_may_be_nested_or_hold_nulls():
    flat = draft(id=f"pack_{1:026}", createdAt="2026-03-01T09:30:00Z")
    record = {key: value for key, value in flat.items() if key != "items"}
    forms = [
        {"draft": flat},
        {"record": record, "items": flat["items"], "schema": "hostlib.pack_ledger.v1"},
        {"record": record, "ledger": {"items": flat["items"]}},
        {**flat, "omittedCount": None, "createdBy": None, "degraded": None, "itemCount": 2},
    ]
    assert [hostlib.call("pack.seal", form) for form in forms] == [sealed(**flat)] * len(forms)


def test_a_typed_pack_survives_every_way_of_saving_it():
    entry = {"code": "c", "message": "m", "severity": "low", "own": {"big": 1e20, "none": None}}
    pack = hostlib.pack_seal(draft(degraded=[entry], redactedQuery="x", redactionReasons=["r"]))
    for saved in (pack.to_dict(), json.loads(pack.model_dump_json())):
        assert compared(saved, saved)["diff"]["likelyCauses"] == ["no_change"]
    assert hostlib.pack_diff(pack, pack).data.diff.summary.replayable
    assert pack.to_dict()["ledger"]["degraded"] == [entry]


def _degraded(**fields):
    return {"degraded": [{"code": "c", "message": "m", "severity": "low", **fields}]}


@pytest.mark.parametrize(
    ("fields", "kind", "cause"),
    [
        ({"query": None}, "missing", "query"),
        ({"redactedQuery": "x"}, "missing", "redactionReasons"),
        ({"redactionReasons": ["r"]}, "missing", "redactedQuery"),
        ({"items": [item(1), item(1, 2)]}, "invalid", "same memoryId"),
        ({"items": [item(1), item(2, 1)]}, "invalid", "same rank"),
        ({"items": [item(1, scores={"relevance": 2, "utility": 0})]}, "invalid", "relevance"),
        ({"items": [item(1, why="\ud800")]}, "invalid", "surrogate"),
        ({"itemCount": 3}, "invalid", "itemCount"),
        ({"usedTokens": 1001}, "invalid", "over maxTokens"),
        ({"maxTokens": 2**53}, "invalid", "53 bits"),
        ({"maxTokens": True}, "invalid", "maxTokens"),
        ({"createdAt": "2026-02-30T00:00:00Z"}, "invalid", "RFC 3339"),
        ({"workspaceId": "wsp_1"}, "invalid", "workspaceId"),
        ({"max_tokens": 5}, "invalid", "unknown parameter"),
        ({"record": {"query": "again"}}, "invalid", "given twice"),
        (_degraded(own=float("nan")), "invalid", "NaN"),
        (_degraded(own=object()), "invalid", "not JSON"),
        (_degraded(own={"\ud800": 1}), "invalid", "surrogate"),
        (_degraded(own=json.loads("[" * 300 + "]" * 300)), "invalid", "levels deep"),
    ],
)
def test_a_bad_draft_is_named(fields, kind, cause):
    with pytest.raises(hostlib.HostlibError, match=cause) as caught:
        hostlib.pack_seal(draft(**fields))
    assert (caught.value.kind, caught.value.builtin) == (f"{kind}_parameter", "hostlib_pack_seal")
