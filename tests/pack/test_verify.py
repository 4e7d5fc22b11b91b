"""A pack is trusted exactly while its canonical form is the one that was sealed."""

import copy
import json

import jsonschema
import pytest
import rfc8785

import hostlib
from tests.pack.helpers import (
    PUBLISHED_DIFF_SCHEMA,
    assert_valid_diff,
    compared,
    hashed,
    rehashed,
    sample,
    sealed,
)
from tests.support import own_schema, published_schema

GOOD = sealed(items=[])
#: The first entry seen for each status. Every later one must be the same.
_MESSAGE_OF = {}
_OTHER_VALUES = [None, True, False, 0, 1, 2, 0.25, "", "other", [], {}, hashed("other"), ["a", "a"]]


def status(pack):
    """Also checks that of an untrusted pack nothing shows but its id."""
    data = hostlib.call("pack.diff", {"a": pack, "b": GOOD})["data"]
    found = data["packA"]["ledgerStatus"]
    if found != "available":
        blank = {"record": {"id": pack["record"]["id"]}}
        expected = hostlib.call("pack.diff", {"a": blank, "b": GOOD})["data"]
        expected["packA"]["ledgerStatus"] = found
        expected["packA"]["ledgerHashPresent"] = isinstance(pack["record"].get("ledgerHash"), str)
        (entry,) = data["degraded"]
        assert (entry["code"], entry["severity"]) == (f"pack_ledger_{found}", "high")
        assert _MESSAGE_OF.setdefault(found, entry) == entry
        assert data == {**expected, "degraded": [entry]}
    return found


def edits(value):
    """Every value that is one replacement, removal, addition or swap away from `value`."""
    yield from (other for other in _OTHER_VALUES if rfc8785.dumps(other) != rfc8785.dumps(value))
    if isinstance(value, dict):
        yield {**value, "added": None}
        for key in value:
            yield {name: item for name, item in value.items() if name != key}
            yield from ({**value, key: edited} for edited in edits(value[key]))
    elif isinstance(value, list) and value:
        yield from ([*value, value[0]], value[1:], *([value[::-1]] if len(value) > 1 else []))
        for at, item in enumerate(value):
            yield from ([*value[:at], edited, *value[at + 1 :]] for edited in edits(item))


def outcome(pack):
    try:
        return status(pack)
    except hostlib.HostlibError as error:
        return error.kind


def test_the_first_format_still_opens():
    data = compared(sample(), sample())
    assert data["packA"].items() >= sample()["record"].items()
    assert data["diff"]["likelyCauses"] == ["no_change"]


def test_any_edit_to_a_value_is_untrusted():
    outcomes = {outcome(pack) for pack in edits(sample()) if pack is not None}
    assert outcomes == {"missing", "malformed", "hash_mismatch", "invalid_parameter"}


def test_any_edit_to_a_byte_of_the_canonical_ledger_is_untrusted():
    pack = sample()
    text = rfc8785.dumps(pack["ledger"]).decode()
    assert status({**pack, "ledger": text}) == "available"
    flipped = (text[:at] + chr(ord(c) ^ 1) + text[at + 1 :] for at, c in enumerate(text))
    assert {status({**pack, "ledger": each}) for each in flipped} == {"malformed", "hash_mismatch"}


@pytest.mark.parametrize(
    ("load_schema", "item_name", "degradation_name"),
    [
        (lambda: own_schema("pack.diff.response").schema, "PackItem", "Degradation"),
        (lambda: published_schema(PUBLISHED_DIFF_SCHEMA), "diffItem", "degradation"),
    ],
    ids=["own", "published"],
)
def test_with_a_right_hash_the_shape_is_judged_as_the_schema_does(
    load_schema, item_name, degradation_name
):
    ledger = sample()["ledger"]
    shapes = load_schema()["$defs"]
    for key, name in (("items", item_name), ("degraded", degradation_name)):
        judge = jsonschema.Draft202012Validator({"$defs": shapes, "$ref": f"#/$defs/{name}"})
        for edited in edits(ledger[key][0]):
            repeats_rank = isinstance(edited, dict) and edited.get("rank") == 2
            found = status(rehashed({**ledger, key: [edited, *ledger[key][1:]]}))
            assert (found == "available") == (judge.is_valid(edited) and not repeats_rank), edited


@pytest.mark.parametrize("redacted", [False, True])
def test_whatever_is_trusted_gives_a_valid_response(redacted):
    base = sealed(redactedQuery="x", redactionReasons=["r"]) if redacted else sample()
    trusted = 0
    for key in ("record", "derivedAssets"):
        for edited in edits(base["ledger"][key]):
            ledger = {**base["ledger"], key: edited}
            if isinstance(edited, dict) and outcome(pack := rehashed(ledger)) == "available":
                assert_valid_diff(hostlib.call("pack.diff", {"a": pack, "b": GOOD}))
                trusted += 1
    assert trusted > 5


def test_reformatting_and_reordering_keys_change_nothing():
    def reversed_keys(pairs):
        return dict(reversed(pairs))

    text = json.dumps(sample())
    other = json.loads(text, object_pairs_hook=reversed_keys, parse_int=float)
    as_column = {**other, "ledger": json.dumps(other["ledger"], indent=3)}
    expected = json.dumps(compared(sample(), GOOD))
    assert json.dumps(compared(other, GOOD)) == json.dumps(compared(as_column, GOOD)) == expected


def test_a_missing_ledger_goes_before_any_other_fault():
    record = sample()["record"]
    assert status({"record": record}) == "missing"
    assert status({"record": {"id": record["id"]}, "ledger": None, "extra": 1}) == "missing"


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def with_detail(value):
    pack = sample()
    pack["ledger"]["degraded"][0]["own"] = value
    return pack


def test_sixty_four_levels_are_the_most():
    # The ledger, its list and the entry are three.
    assert status(rehashed(with_detail(nested(61))["ledger"])) == "available"
    assert status(rehashed(with_detail(nested(62))["ledger"])) == "malformed"


@pytest.mark.parametrize(
    "value",
    [float("nan"), float("inf"), 2**53, "\ud800", {"\udc00": 1}, {1: 2}, b"x", "x" * (16 << 20)],
    ids=lambda value: ascii(value)[:12],
)
def test_a_value_with_no_canonical_form_is_malformed(value):
    assert status(with_detail(value)) == "malformed"


def test_a_ledger_that_holds_itself_is_malformed():
    loop = []
    loop += [loop, loop]
    assert status(with_detail(loop)) == "malformed"


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace('"rank": 1', '"rank": 1, "rank": 1'),
        lambda text: text.replace('"rank": 1', '"rank": NaN'),
        lambda text: text.replace('"rank": 1', '"rank": ' + "9" * 5000),
        lambda text: text + " " * (16 << 20),
        lambda text: text + "\ud800",
        lambda text: "[" * 100_000,
        lambda text: "",
        lambda text: "null",
        json.dumps,
    ],
)
def test_text_that_is_not_a_strict_ledger_is_malformed(damage):
    pack = sample()
    assert status({**pack, "ledger": damage(json.dumps(pack["ledger"]))}) == "malformed"


@pytest.mark.parametrize(
    "fields",
    [
        {"itemCount": 9},
        {"usedTokens": 10**6},
        {"createdAt": "2026-13-01T00:00:00Z"},
        {"createdAt": "2026-01-01T00:00:00"},
        {"createdAt": "2026-01-01"},
        {"query": {**sample()["record"]["query"], "text": "Another question"}},
        {"query": {**sample()["record"]["query"], "redacted": 0}},
    ],
)
def test_a_ledger_that_contradicts_itself_is_malformed_though_its_hash_is_right(fields):
    ledger = sample()["ledger"]
    assert status(rehashed({**ledger, "record": ledger["record"] | fields})) == "malformed"


def test_a_repeated_memory_is_malformed():
    ledger = sample()["ledger"]
    ledger["items"][1]["memoryId"] = ledger["items"][0]["memoryId"]
    assert status(rehashed(ledger)) == "malformed"


@pytest.mark.parametrize("value", [True, float("nan"), "1"])
def test_a_record_must_equal_its_copy_in_canonical_form(value):
    pack = sample()
    assert pack["record"]["omittedCount"] == 1
    pack["record"]["omittedCount"] = value
    assert status(pack) == "hash_mismatch"


def test_each_untrusted_pack_adds_one_entry_and_its_partner_is_shown_in_full():
    bad, absent = copy.deepcopy(GOOD), {"record": sample()["record"]}
    bad["record"]["profile"] = "thorough"
    data = compared(bad, absent)
    assert [e["code"] for e in data["degraded"]] == [
        "pack_ledger_hash_mismatch",
        "pack_ledger_missing",
    ]
    assert compared(sample(), bad)["packA"].items() >= sample()["record"].items()
    assert_valid_diff(hostlib.call("pack.diff", {"a": bad, "b": absent}))


@pytest.mark.parametrize(
    "pack",
    [{}, {"record": []}, {"record": {"id": "hunter2"}}, {"record": {"id": f"pack_{0:026}\n"}}],
)
def test_a_pack_that_cannot_be_named_is_an_error(pack):
    with pytest.raises(hostlib.HostlibError, match="'b' has no valid record") as caught:
        hostlib.pack_diff(GOOD, pack)
    assert caught.value.kind == "invalid_parameter"
    assert "hunter2" not in caught.value.message
