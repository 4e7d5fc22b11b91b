"""Acceptance cases: one or more for each way that other diff tools fail their users."""

import json

import jsonschema
import pytest

import hostlib
from tests.support import ROOT, assert_nothing_missed, own_schema, published_schema

CASES = [
    case
    for name in ("cases", "languages", "pairing", "verdicts")
    for case in json.loads((ROOT / f"tests/data/{name}.json").read_text("utf-8"))
]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])


def answer(case):
    paths = {"path_a": case["file"], "path_b": case["file"]}
    return hostlib.diff_text(case["before"], case["after"], **paths, **case.get("options", {}))


@each_case
def test_the_case_holds(case):
    diff, expect = answer(case), dict(case["expect"])
    assert_nothing_missed(case["before"], case["after"], diff)
    own_schema("ast.structural_diff.response").validate(diff.to_dict())
    kinds = {change.kind for change in diff.changes}
    for key in ("mode", "changed", "language", "classification"):
        assert getattr(diff, key) == expect.pop(key, getattr(diff, key))
    assert (diff.fallback_reason or "").startswith(expect.pop("reason", ""))
    assert len(diff.changes) <= expect.pop("max_changes", len(diff.changes))
    assert kinds == set(expect.pop("kinds", kinds))
    assert kinds >= set(expect.pop("has_kinds", ()))
    for key, parts in expect.items():
        rule, _, side = key.partition("_")
        side, about_moves = side or "before", rule in ("moves", "stays")
        spans = [getattr(c, side) for c in diff.changes if (c.kind == "move") == about_moves]
        for part in parts:
            start = case[side].encode().index(part.encode())
            end = start + len(part.encode())
            touching = [s for s in spans if s and s.start_byte < end and start < s.end_byte]
            if rule == "moves":
                assert any(s.start_byte <= start and end <= s.end_byte for s in touching), part
            else:
                assert bool(touching) == (rule == "marks"), f"{key}: {part}"


def test_every_response_fits_the_published_schema():
    validator = jsonschema.Draft202012Validator(
        published_schema("structural_diff.response.schema.json")
    )
    for case in CASES:
        validator.validate(answer(case).to_dict())
    validator.validate(hostlib.diff_text(b"\0", b"\1").to_dict())
