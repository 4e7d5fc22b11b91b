import pytest

import hostlib
from tests.pack.helpers import (
    assert_valid_diff,
    compared,
    hashed,
    item,
    memory_id,
    random_draft,
    sealed,
)

STALE = {"status": "stale", "manifestHash": hashed("index")}
SLOW = {"code": "slow", "message": "It was slow.", "severity": "low"}


def diff(a, b):
    return compared(sealed(**a), sealed(**b))["diff"]


def ids(items):
    return [int(each["memoryId"].removeprefix("mem_")) for each in items]


def test_items_pair_by_id_and_are_listed_by_rank():
    old = [item(2, 4), item(1, 3), item(6, 2), item(5, 1)]
    new = [item(3, 4), item(5, 3), item(4, 2), item(6, 1)]
    found = diff({"items": old}, {"items": new})
    assert [ids(found[key]) for key in ("added", "removed", "changed")] == [[4, 3], [1, 2], [6, 5]]
    assert [each["rankDelta"] for each in found["changed"]] == [-1, 2]


@pytest.mark.parametrize(
    ("fields", "flag"),
    [
        ({"section": "evidence"}, "sectionChanged"),
        ({"trustClass": "legacy_import"}, "trustChanged"),
        ({"trustSubclass": "peer"}, "trustChanged"),
        ({"why": "Another reason."}, "whyChanged"),
        ({"redactionClasses": ["email"]}, "redactionChanged"),
    ],
)
def test_each_field_raises_its_own_flag(fields, flag):
    (changed,) = diff({"items": [item(1)]}, {"items": [item(1, **fields)]})["changed"]
    assert [key for key, value in changed.items() if value is True] == [flag]


@pytest.mark.parametrize(("relevance", "delta"), [(0.1, "-0.2"), (0.3 - 1e-12, "0.0")])
def test_score_deltas_are_rounded_but_any_difference_is_a_change(relevance, delta):
    new = item(1, scores={"relevance": relevance, "utility": 1})
    (changed,) = diff({"items": [item(1)]}, {"items": [new]})["changed"]
    assert str(changed["scoreDelta"]["relevance"]) == delta


def test_redaction_classes_are_a_set():
    old, same, more = ({"items": [item(1, redactionClasses=list(c))]} for c in ("ab", "ba", "bac"))
    assert diff(old, same)["changed"] == []
    assert diff(old, more)["redactionChanges"] == [
        {"memoryId": memory_id(1), "oldClasses": ["a", "b"], "newClasses": ["b", "a", "c"]}
    ]


def test_degradations_compare_whole_and_keep_their_order():
    one, true, late = {**SLOW, "n": 1}, {**SLOW, "n": True}, {**SLOW, "code": "late"}
    found = diff(
        {"degraded": [SLOW, one]}, {"degraded": [true, dict(reversed(SLOW.items())), late]}
    )
    assert found["degradationChanges"] == {"added": [true, late], "removed": [one]}
    assert found["summary"]["degradationAddedCount"] == 2


@pytest.mark.parametrize(
    ("fields", "causes"),
    [
        ({}, ["no_change"]),
        ({"usedTokens": 300, "omittedCount": 4}, ["no_change"]),
        ({"redactedQuery": "[all]", "redactionReasons": ["r"]}, ["query_changed"]),
        ({"packHash": hashed("other")}, ["memory_or_index_state_changed"]),
        ({"query": "Other"}, ["query_changed"]),
        ({"maxTokens": 999}, ["budget_changed"]),
        ({"items": [item(1)]}, ["selection_changed"]),
    ],
)
def test_likely_causes(fields, causes):
    assert diff({}, fields)["likelyCauses"] == causes


def test_everything_at_once_is_listed_in_order():
    found = diff(
        {},
        {
            "query": "Other",
            "profile": "thorough",
            "maxTokens": 500,
            "usedTokens": 350,
            "items": [item(1, redactionClasses=["key"])],
            "degraded": [SLOW],
            "derivedAssets": {"graphSnapshot": STALE, "searchIndex": STALE},
        },
    )
    causes = [
        "query",
        "profile",
        "budget",
        "derived_asset",
        "degradation",
        "redaction",
        "selection",
    ]
    assert found["likelyCauses"] == [f"{cause}_changed" for cause in causes]
    assert [each["asset"] for each in found["derivedAssetChanges"]] == [
        "searchIndex",
        "graphSnapshot",
    ]
    assert found["summary"]["tokenDelta"] == -50
    assert not any(found["summary"][f"{key}Match"] for key in ("hash", "query", "profile"))


@pytest.mark.parametrize("seed", range(30))
def test_random_diffs_fit_the_schemas_and_turn_one_ledger_into_the_other(seed):
    a, b = (hostlib.call("pack.seal", random_draft(2 * seed + side)) for side in (0, 1))
    data = compared(a, b)
    found = data["diff"]
    gone = found["removed"] + [each["old"] for each in found["changed"]]
    come = found["added"] + [each["new"] for each in found["changed"]]
    rebuilt = [each for each in a["ledger"]["items"] if each not in gone] + come
    assert ids(sorted(rebuilt, key=lambda each: each["rank"])) == ids(b["ledger"]["items"])
    assert_valid_diff({"schema": "ee.pack.diff.v2", "success": True, "data": data})
