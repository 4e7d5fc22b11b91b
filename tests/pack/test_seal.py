import json
import re
from datetime import UTC, date, datetime
from uuid import UUID

import pytest

import hostlib
from hostlib.ids import pack_memory_id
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


def test_the_callers_redacted_query_is_kept_and_hashed_in_place_of_the_query():
    pack = sealed(query="token hunter2", redactedQuery="token [KEY]", redactionReasons=["secret"])
    assert pack["record"]["query"] == {
        "hash": hashed("token [KEY]"),
        "redacted": True,
        "redactionReasons": ["secret"],
        "redactedText": "token [KEY]",
    }
    assert "hunter2" not in json.dumps(pack)


def test_a_draft_may_hold_nulls_and_the_ledgers_own_keys():
    plain = draft(id=f"pack_{1:026}", createdAt="2026-03-01T09:30:00Z")
    nulls = {"omittedCount": None, "createdBy": None, "degraded": None}
    assert sealed(**plain, **nulls, itemCount=2, schema="hostlib.pack_ledger.v1") == sealed(**plain)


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
        ({"maxTokens": 2**53}, "invalid", "maxTokens"),
        ({"maxTokens": True}, "invalid", "maxTokens"),
        ({"createdAt": "2026-02-30T00:00:00Z"}, "invalid", "RFC 3339"),
        *(
            ({"createdAt": time}, "invalid", "must be a time")
            for time in (
                "01/02/2026",
                "2026-01-01 10:00 PM",
                "soon",
                2026,
                20260101100000,
                True,
                1e999,
            )
        ),
        *(
            ({"maxTokens": count}, "invalid", "maxTokens")
            for count in (1000.5, "4,00", "4.000", "")
        ),
        ({"workspaceId": ""}, "invalid", "workspaceId"),
        ({"max_tokens": 5}, "invalid", "unknown parameter"),
        ({"record": {"query": "again"}}, "invalid", "unknown parameter 'record'"),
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


def test_all_of_a_drafts_mistakes_are_told_at_once():
    items = [
        item(1, section="hunter2"),
        item(1, why=None),
        *(item(n, trustClass=1) for n in range(2, 10)),
    ]
    given = draft(
        items=items,
        profile="big",
        usedTokens=5000,
        createdAt="soon",
        itemCount=1,
        colour=1,
        redactedQuery="x",
        **_degraded(own=float("nan")),
    )
    del given["commandSurface"]
    with pytest.raises(hostlib.HostlibError) as caught:
        hostlib.call("pack.seal", given)
    mistakes = caught.value.cause.split("; ")
    assert [mistake.partition(":")[0] for mistake in mistakes] == [
        "missing parameter 'commandSurface'",
        "invalid parameter 'profile'",
        "invalid parameter 'createdAt'",
        "invalid parameter 'items.0.section'",
        "invalid parameter 'items.1.why'",
        "invalid parameter "
        + ", ".join(f"'items.{at}.trustClass'" for at in range(2, 7))
        + " and 3 more",
        "invalid parameter 'degraded.0'",
        "unknown parameter 'colour'",
        "missing parameter 'redactionReasons'",
        "usedTokens is over maxTokens",
        "itemCount is not the number of items",
        "items 0 and 1 have the same rank",
        "items 0 and 1 have the same memoryId",
    ]
    assert "hunter2" not in caught.value.message


@pytest.mark.parametrize("value", [None, 1, [], [[]], {}, [{"rank": [], "memoryId": {}}] * 2])
@pytest.mark.parametrize("key", ["items", "usedTokens", "itemCount", "redactionReasons"])
def test_a_value_of_any_type_is_sealed_or_refused(key, value):
    try:
        pack = sealed(**{key: value})
    except hostlib.HostlibError as error:
        assert key in error.cause
    else:
        assert pack == rehashed(pack["ledger"])


def test_any_id_is_sealed_in_the_schemas_form_and_the_same_each_time():
    ids = ["m-1", "M-1", "m-1 ", "mem_m-1", "笔记/一", "x" * 10_000, 7, UUID(int=8), f"{9:026}"]
    items = [item(rank, memoryId=each) for rank, each in enumerate(ids, 1)]
    pack = sealed(id="run 17", workspaceId="acme/support", items=items)
    own_schema("pack.seal.response").validate(pack)
    found = [each["memoryId"] for each in pack["ledger"]["items"]]
    assert found == [pack_memory_id(str(each)) for each in ids] == [*map(pack_memory_id, found)]
    assert found[-2:] == [f"mem_{8:026}", f"mem_{9:026}"]
    # Packs are compared across releases, so these must never change.
    assert (found[0], pack["record"]["id"], pack["record"]["workspaceId"]) == (
        "mem_226ENCP7VEZWSCNWE3036KDTFD",
        "pack_1WS5ZHSPMN0VMD3PF7NZZBKMGW",
        "wsp_26YDFWNMB21M2CEK0NXCW2GX8V",
    )


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        *(
            (each, "2026-01-01T10:00:00Z")
            for each in (
                "2026-01-01 10:00",
                "2026/1/1 10:00 UTC",
                " 2026-01-01t10:00:00 ",
                1767261600,
                1767261600.0,
                "1767261600",
                1767261600_000,
                1767261600 * 10**9,
                1767261600e9,
                datetime(2026, 1, 1, 10),
                datetime(2026, 1, 1, 10, tzinfo=UTC),
            )
        ),
        *((each, "2026-01-01T00:00:00Z") for each in ("2026-01-01", "20260101", date(2026, 1, 1))),
        ("1701011200123", "2023-11-26T15:06:40.123000Z"),
        ("2026-01-01 9:30:00 +0100", "2026-01-01T09:30:00+01:00"),
    ],
)
def test_a_time_is_read_as_people_write_it(given, kept):
    assert sealed(createdAt=given)["record"]["createdAt"] == kept


@pytest.mark.parametrize("spell", [float, str, "{:,}".format, "{:.1f}".format])
def test_a_whole_number_is_read_as_people_write_it(spell):
    def seal(number):
        counts = {"maxTokens": 4000, "usedTokens": 1200, "omittedCount": 0, "itemCount": 1}
        fields = {key: number(count) for key, count in counts.items()}
        return sealed(id="p", createdAt="2026-01-01", items=[item(1, number(2))], **fields)

    assert json.dumps(seal(spell)) == json.dumps(seal(int))
