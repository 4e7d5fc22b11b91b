"""Acceptance cases, in the form of `tests/data/cases.json`."""

from typing import Any

import hostlib
from benches.audit.faults import faults
from benches.audit.running import Finding, diff_pair
from benches.cost import Json, byte_ranges
from benches.inputs import Pair, read_cases


def judge_cases(paths: list[str], allowed_failures: int) -> Finding:
    cases = [case for path in paths for case in read_cases(path)]
    failed = 0
    for pair, case in cases:
        response = diff_pair(pair, **case.get("options", {}))
        problems = faults(pair, response) + [
            f"{key} should be {wanted!r}"
            for key, wanted in case["expect"].items()
            if not _is_met(key, wanted, pair, response)
        ]
        if problems:
            failed += 1
            print(f"{case['name']}: {problems[0]}")
    return Finding(failed <= allowed_failures, f"{len(cases) - failed}/{len(cases)} cases hold")


def _is_met(key: str, wanted: Any, pair: Pair, response: Json) -> bool:
    kinds = {change["kind"] for change in response["changes"]}
    match key:
        case "mode" | "changed" | "language":
            return bool(response[key] == wanted)
        case "classification":
            change = hostlib.FileChange(pair.name, before=pair.before, after=pair.after)
            review = hostlib.review_diff(files=[change], generated=True, jobs=0)
            return bool(review.classification == wanted)
        case "reason":
            return str(response["fallback_reason"] or "").startswith(wanted)
        case "max_changes":
            return len(response["changes"]) <= int(wanted)
        case "kinds":
            return kinds == set(wanted)
        case "has_kinds":
            return kinds >= set(wanted)
    rule, _, side = key.partition("_")
    return all(_is_placed(rule, text.encode(), side or "before", pair, response) for text in wanted)


def _is_placed(rule: str, text: bytes, side: str, pair: Pair, response: Json) -> bool:
    """An edit touches what it `marks` and not what it `spares`.

    A move holds all of what it `moves`, and none of what `stays`.
    """
    start = getattr(pair, side).index(text)
    end = start + len(text)
    ranges = byte_ranges(response, side, moved=rule in ("moves", "stays"))
    if rule == "moves":
        return any(first <= start and end <= last for first, last in ranges)
    return any(first < end and start < last for first, last in ranges) == (rule == "marks")
