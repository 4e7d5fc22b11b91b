import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq

import hostlib
from tests.memory.helpers import refused
from tests.support import own_schema

APPLES = "The first paragraph is all about apples."
BOATS = "A second one tells of boats, and of little else."
CLOCKS = "Clocks come third, since somebody has to wind them."

_FRAGMENTS = [APPLES, BOATS, CLOCKS, "# ", "- ", "> ", "```\n", "\n", "\n\n", "\r\n", " ", "\t"]
_FRAGMENTS += ["é", "東京", "🥐", "\ufeff", "\0", "\ud800", "| a | b |\n"]
bodies = st.lists(st.sampled_from(_FRAGMENTS), max_size=14).map("".join)


def counts(before, after):
    diff = hostlib.memory_diff(before, after)
    return diff.added_chars, diff.removed_chars


def prose(seed, paragraphs):
    generator = random.Random(seed)
    words = ["".join(generator.choices("etaoinshrdlu", k=6)) for _ in range(500)]
    return [" ".join(generator.choices(words, k=30)) for _ in range(paragraphs)]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("4", "5", (1, 1)),
        ("Retry 14 times.", "Retry 15 times.", (1, 1)),
        ("", "Café ☕🥐", (7, 0)),
        ("三階です", "五階です", (1, 1)),
        ("caf\u00e9", "cafe\u0301", (2, 1)),
        ("Same.", "Same.", (0, 0)),
        ("one\r\ntwo", "one\ntwo\n", (1, 1)),
        ("one two", "one   two", (2, 0)),
        ("\ufeffText", "Text", (0, 1)),
    ],
)
def test_counts_the_code_points_that_differ(before, after, expected):
    assert counts(before, after) == expected
    assert counts(after, before) == expected[::-1]


@pytest.mark.parametrize("ending", ["", "\n"])
@pytest.mark.parametrize("layout", ["{}\n\n{}\n\n{}", "- {}\n- {}\n- {}", "{}\r\n\r\n{}\r\n\r\n{}"])
@pytest.mark.parametrize("order", [(2, 0, 1), (1, 2, 0), (1, 0, 2), (0, 2, 1), (2, 1, 0)])
def test_a_pure_move_is_neither_added_nor_removed(layout, ending, order):
    parts = [APPLES, BOATS, CLOCKS]
    before, after = layout.format(*parts), layout.format(*(parts[i] for i in order))
    diff = hostlib.memory_diff(before + ending, after + ending)
    assert {change.kind for change in diff.changes} == {"move"}
    assert (diff.added_chars, diff.removed_chars) == (0, 0)


def test_an_edit_inside_a_move_counts_alone():
    after = f"{CLOCKS.replace('wind', 'find')}\n\n{APPLES}\n\n{BOATS}\n"
    assert counts(f"{APPLES}\n\n{BOATS}\n\n{CLOCKS}\n", after) == (1, 1)


def test_spacing_away_from_a_move_still_counts():
    before = f"{APPLES.replace(' all', '  all')}\n\n{BOATS}\n\n{CLOCKS}\n"
    assert counts(before, f"{CLOCKS}\n\n{APPLES}\n\n{BOATS.replace(' of', '  of', 1)}\n") == (1, 1)


def test_a_large_body_counts_as_exactly_as_a_small_one():
    old = prose(1, 400)
    new = [f"{text} 42" if index % 50 == 0 else text for index, text in enumerate(old)]
    new.insert(380, new.pop(10))
    removed = new.pop(201)
    assert counts("\n\n".join(old), "\n\n".join(new)) == (8 * 3, len(removed) + 2)


def test_a_body_with_no_tree_is_still_counted_and_says_why():
    diff = hostlib.memory_diff("a\0b 4", "a\0b 5")
    assert (diff.added_chars, diff.removed_chars, diff.changes) == (1, 1, [])
    assert diff.fallback_reason == "binary_input"


@given(bodies, bodies)
def test_counts_balance_and_are_the_fewest_when_nothing_moved(before, after):
    reply = json.loads(json.dumps(hostlib.call("memory.diff", {"before": before, "after": after})))
    own_schema("memory.diff.response").validate(reply)
    added, removed = reply["added_chars"], reply["removed_chars"]
    assert min(added, removed) >= 0
    assert added - removed == len(after) - len(before)
    if all(change["kind"] != "move" for change in reply["changes"]):
        assert added == len(after) - LCSseq.similarity(before, after)


def test_the_changes_are_the_engines():
    sides = {"before": f"{APPLES}\n\n{BOATS}", "after": f"# Title\n\n{BOATS}"}
    engine = hostlib.call("ast.diff_text", {**sides, "language": "markdown"})
    assert hostlib.call("memory.diff", sides)["changes"] == engine["changes"] != []


def test_bad_input_is_named():
    refused("missing_parameter", "after", hostlib.call, "memory.diff", {"before": ""})
    error = refused("invalid_parameter", "before", hostlib.memory_diff, b"bytes", "")
    assert error.builtin == "hostlib_memory_diff"
