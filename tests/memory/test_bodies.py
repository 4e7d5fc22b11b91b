import json
import random
from itertools import permutations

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


@pytest.mark.parametrize(
    ("body", "language"),
    [
        ('\ufeff{"retries": 3}', "json"),
        ("[1, 2]\r\n", "json"),
        ("retries: 3", "markdown"),
        ("42", "markdown"),
        ("[a link](x) to read", "markdown"),
        ("", "markdown"),
    ],
)
def test_only_json_is_not_markdown(body, language):
    assert hostlib.memory_diff("", body).language == language
    assert hostlib.memory_diff(body, body).language == language


def test_the_edit_that_breaks_json_is_an_edit_of_json_but_prose_is_not():
    assert hostlib.memory_diff('{"a": 1}', '{"a": 1').language == "json"
    assert hostlib.memory_diff('{"a": 1}', "It is one.").language == "markdown"


def test_a_language_that_is_given_is_used():
    sides = "x = 'a'  # One.\n", "x = 'a'   # One.\ny = 2\n"
    diff = hostlib.memory_diff(*sides, language="python")
    assert diff.changes == list(hostlib.diff_text(*sides, language="python").changes)
    assert "no grammar is named 'x'" in hostlib.memory_diff(*sides, language="x").fallback_reason


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("silence:\n  weekends: true\n", "silence:\nweekends: true\n"),
        ("Silence:\n  Weekends: true", "Silence:\nWeekends: true"),
        ("Use this.\n\nsilence:\n  weekends: true\n", "Use this.\n\nsilence:\nweekends: true\n"),
        ("if late:\n  page()\n  log()\n", "if late:\n  page()\nlog()\n"),
        ("if late:\n  page()\n  log()\n", "if late: page()\nlog()\n"),
        ("all: a\r\n\tcc a.c\r\n", "all: a\r\ncc a.c\r\n"),
        ("src\n  api\n  cli\n", "src\n  api\ncli\n"),
        ("```python\nif late:\n  a()\n  b()\n```\n", "```python\nif late:\n  a()\nb()\n```\n"),
    ],
)
@pytest.mark.parametrize("also", [("", ""), ("\nAt 4.\n", "\nAt 5.\n")])
def test_a_dedent_is_shown(before, after, also):
    diff = hostlib.memory_diff(before + also[0], after + also[1])
    shown = [change for change in diff.changes if change.before_text != "4"]
    assert shown or diff.line_diff.lines_added > bool(also[0])


def test_a_deletion_above_a_dedent_does_not_hide_it():
    gone = "A paragraph that goes away,\nover two lines\nor three.\n\n"
    before = f"Keep this.\n\n{gone}if late:\n  page()\n  log()\n"
    diff = hostlib.memory_diff(before, "Keep this.\n\nif late:\n  page()\nlog()\n")
    assert "-  log()\n+log()\n" in diff.line_diff.diff


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("We ship on Tuesday,\nunless it rains.\n", "We ship on Tuesday, unless\nit rains.\n"),
        ('{\n  "a": 1\n}', '{\n"a": 1\n}'),
    ],
)
def test_the_wrapping_of_prose_and_the_margins_of_json_are_layout(before, after):
    diff = hostlib.memory_diff(before, after)
    assert (diff.changes, diff.line_diff) == ([], None)


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("frame", ["%s", "The policy.\n\n```json\n%s\n```\n"])
def test_reordered_keys_leave_one_value_to_read(order, indent, frame):
    old = {"retries": 3, "timeout": 10, "queue": "jobs"}
    new = dict([*{**old, "retries": 5}.items()][at] for at in order)
    diff = hostlib.memory_diff(*(frame % json.dumps(side, indent=indent) for side in (old, new)))
    edits = [(c.before_text, c.after_text) for c in diff.changes if c.kind != "move"]
    assert (edits, diff.added_chars, diff.removed_chars) == ([("3", "5")], 1, 1)
