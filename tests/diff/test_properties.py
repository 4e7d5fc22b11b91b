"""Over random edits, no difference goes unmarked."""

import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import hostlib
from tests.samples import SAMPLES
from tests.strategies import REAL_PYTHON, edited
from tests.support import assert_nothing_missed, checked_diff


@settings(max_examples=1200)
@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_nothing_is_missed_in_any_language(language, data):
    before = SAMPLES[language][0]
    before += before.replace("total", "other").replace("<?php", "").replace("package a", "")
    after = data.draw(edited(before))
    checked_diff(language, before, after, on_parse_error="tolerate")
    checked_diff(language, after, before, on_parse_error="tolerate")


@settings(max_examples=300)
@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_the_view_shows_each_line_once_and_calls_only_equal_ones_the_same(language, data):
    before = SAMPLES[language][0]
    after = data.draw(edited(before))
    diff = hostlib.diff_text(before, after, language=language, on_parse_error="tolerate")
    view = hostlib.AlignedView(before, after, diff)
    for number, side in enumerate(("before", "after")):
        shown = [line.row for row in view if (line := getattr(row, side))]
        assert shown == list(range(len(view.lines(number))))
    assert all(row.before.text == row.after.text for row in view if row.kind == "same")


@settings(max_examples=60)
@given(st.sampled_from(REAL_PYTHON), st.data())
def test_nothing_is_missed_in_real_code(text, data):
    before = text[text.index("\n    def ") :]
    checked_diff("python", before, data.draw(edited(before)), on_parse_error="tolerate")


@settings(max_examples=200)
@given(
    st.sampled_from(["python", "markdown", "yaml", "c", "html", "ini"]),
    st.binary(max_size=30),
    st.binary(max_size=30),
)
def test_any_bytes_get_a_true_answer(language, before, after):
    before, after = b"\xc3\xa9 " + before, b"\xc3\xa9 " + after
    diff = hostlib.diff_text(before, after, language=language, on_parse_error="tolerate")
    assert_nothing_missed(before, after, diff)


@settings(max_examples=300)
@example([(0, 0), (1, 0), (2, 1), (2, 0), (2, 1), (2, 1)])
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=7))
def test_an_indent_is_a_change_exactly_when_it_changes_a_parent(depths):
    def outline(levels):
        lines, depth = [], -1
        for index, level in enumerate(levels):
            depth = min(level, depth + 1)
            lines.append("  " * depth + f"k{index}:\n")
        return "".join(lines)

    before, after = (outline(side) for side in zip(*depths, strict=True))
    assert checked_diff("yaml", before, after).changed == (before != after)
    lists = [text.replace("k", "- k") for text in (before, after)]
    assert checked_diff("markdown", *lists).changed == (before != after)
    blocks = [re.sub(r"( *)(k\d):", r"\1if \2:\n\1  pass", text) for text in (before, after)]
    assert checked_diff("python", *blocks).changed == (before != after)


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("csv", "name,id\nada,17\n", " ada,17 \nname,id\n"),
        ("tsv", "tofrom\tto\n1\t2\t\n  1\t  \t\f\n", "from\tto\n1\t2\n"),
        ("dockerfile", "RUN rm -rf /tmp/\\\ncache\n", "RUN rm -rf /tmp/\\"),
    ],
)
def test_what_fuzzing_found(language, before, after):
    """A moved row lost the spaces of its outer fields, whose edits then lay across its ends."""
    for old, new in ((before, after), (after, before)):
        diff = checked_diff(language, old, new, on_parse_error="tolerate")
        assert hostlib.revert_changes(old, new, diff, diff.changes).split() == old.split()
