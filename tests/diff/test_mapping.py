"""The mapping, the edits that are read from it, and the fast paths that must not change them."""

import re
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hostlib
from hostlib.diff import attempt, engine, reparsing
from hostlib.diff.inputs import DiffSide
from hostlib.diff.matching import descent, passes
from hostlib.diff.options import MatchBudget, Options
from hostlib.syntax import parsing
from hostlib.syntax.parsing import Deadline
from tests.samples import SAMPLES
from tests.strategies import REAL_PYTHON, edited
from tests.support import ROOT, checked_diff, describe

EXAMPLES = re.findall(
    r"(?ms)^### `(\w+)`.*?^```example (\w+)\n(.*?)^=>\n(.*?)^=>\n(.*?)^```$",
    (ROOT / "docs/architecture.md").read_text(),
)
#: Python that parses, with nodes that are long enough for every fast path.
CLASS = "class A:" + REAL_PYTHON[0][REAL_PYTHON[0].index("\n    def ") :]


@contextmanager
def compared(language, before, after):
    sides = DiffSide("a", before.encode()), DiffSide("b", after.encode())
    with engine.comparing(*sides, Options(language, on_parse_error="tolerate")) as comparison:
        yield comparison.diff, comparison.trees, comparison.alignment.edits


def test_the_manual_has_an_example_for_each_pass():
    assert [example[0] for example in EXAMPLES] == [each.__name__ for each in passes.PASSES]


@pytest.mark.parametrize(("name", "language", "before", "after", "changes"), EXAMPLES)
def test_an_example_in_the_manual_needs_its_pass(
    name, language, before, after, changes, monkeypatch
):
    diff = checked_diff(language, before, after)
    assert describe(diff) == changes.splitlines()
    if name != "pair_in_place":  # It makes the holes, so without it there is no diff at all.
        others = [each for each in passes.PASSES if each.__name__ != name]
        monkeypatch.setattr(passes, "PASSES", others)
        assert checked_diff(language, before, after).changes != diff.changes


def test_a_pair_knows_its_pass_and_a_node_its_true_parent():
    before, after = (
        f"{CLASS}\n    def last(self):\n        {line}\n        return 1\n"
        for line in ("stop(self)", "if late:\n            stop(self)")
    )
    with compared("python", before, after) as (_, (old, new), _):
        mapping = passes.match(old.root, new.root, MatchBudget(0, Deadline(0)))
        [region] = mapping.regions
        [statement] = region.holes[0].before.nodes
        assert mapping.pair_of(statement).made_by == "pair_statements"
        node = statement
        while node.parent:
            assert node.raw.parent == node.parent.raw
            assert any(child is node for child in node.parent.children)
            node = node.parent
            assert mapping.pair_of(node).made_by == "pair_in_place"


@st.composite
def small_edits(draw, text):
    """Edits that mostly leave the code valid, so that the fast paths are taken."""
    for _ in range(draw(st.integers(1, 3))):
        word = draw(st.sampled_from(list(re.finditer(r"[a-z_]{3,}", text))))
        new = draw(st.sampled_from(["other", "f(%s)", "%s ", "%s.x"])).replace("%s", word[0])
        text = text[: word.start()] + new + text[word.end() :]
    return text


@settings(max_examples=250)
@given(st.sampled_from(["python", *sorted(SAMPLES)]), st.data())
def test_fast_paths_change_no_result(language, data):
    before = CLASS if language == "python" else SAMPLES[language][0]
    after = data.draw(small_edits(before) | edited(before))
    fast = hostlib.diff_text(before, after, language=language, on_parse_error="tolerate")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(descent, "path_to_change", lambda *_: ())
        patch.setattr(reparsing.IncrementalParser, "incremental", lambda *_: None)
        assert fast == hostlib.diff_text(
            before, after, language=language, on_parse_error="tolerate"
        )


@settings(max_examples=300)
@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_each_edit_has_its_place_on_the_other_side(language, data):
    after = data.draw(edited(SAMPLES[language][0]).filter(lambda text: "\\" not in text))
    with compared(language, SAMPLES[language][0], after) as (diff, trees, edits):
        if diff.summary.moves:
            return
        for side, (own, other) in enumerate((trees, trees[::-1])):
            pieces, at = [], 0
            for edit in sorted(edits, key=lambda edit: (edit.place[side], edit.place[1 - side])):
                start, end = edit.ranges[side] or (edit.place[side],) * 2
                pieces += own.text[at:start], other.text[slice(*edit.ranges[1 - side] or (0, 0))]
                at = max(at, end)
            assert b"".join(b"".join([*pieces, own.text[at:]]).split()) == b"".join(
                other.text.split()
            )


class TestIncrementalParsing:
    @pytest.fixture
    def parses(self, monkeypatch):
        """Whether each parse was "fresh" or "incremental"."""
        made, parse = [], reparsing.run_parser

        def noted(text, profile, deadline, edited=None):
            made.append("incremental" if edited else "fresh")
            return parse(text, profile, deadline, edited)

        for module in (reparsing, parsing):
            monkeypatch.setattr(module, "run_parser", noted)
        return made

    @pytest.mark.parametrize(
        ("language", "new_line", "expected"),
        [
            ("java", "int c = 2; // Old.", ["fresh", "incremental"]),
            ("java", "int c  =  1; // Old.", ["fresh", "fresh"]),
            ("java", "int c = 1; // New.", ["fresh", "incremental", "fresh"]),
            ("java", "int c = (; // Old.", ["fresh", "incremental", "fresh"]),
            ("csharp", "int c = 2; // Old.", ["fresh", "fresh"]),
        ],
        ids=["code", "layout", "comment", "error", "a grammar whose trees can differ"],
    )
    def test_only_a_change_of_code_rests_on_it(self, parses, language, new_line, expected):
        text = "class A {\nint a = 1;\nint b = 1;\n%s\nint d = 1;\n}\n"
        before, after = text % "int c = 1; // Old.", text % new_line
        checked_diff(language, before, after, on_parse_error="tolerate")
        assert parses == expected

    def test_text_added_past_the_old_end_is_read(self):
        before = "a = 1\nb = 2\nc = 3"
        assert describe(checked_diff("python", before, before + "\nd = 4")) == ["+d = 4"]

    @given(
        st.lists(
            st.lists(st.sampled_from([b"a\n", b"b\n", b"ab\n", b"\n"]), min_size=1),
            min_size=2,
            max_size=2,
        )
    )
    def test_the_changed_lines_turn_one_text_into_the_other(self, sides):
        old, new = map(b"".join, sides)
        text = old
        for hunk in reversed(list(reparsing.changed_lines(old, new))):
            assert (hunk.row, hunk.old_rows) == (
                old.count(b"\n", 0, hunk.start),
                old.count(b"\n", hunk.start, hunk.end),
            )
            text = text[: hunk.start] + new[hunk.new_start : hunk.new_end] + text[hunk.end :]
        assert text == new

    def test_a_module_that_is_split_is_parsed_again_only_once(self, monkeypatch):
        parsed, parse = [], attempt.parse
        monkeypatch.setattr(
            attempt, "parse", lambda text, *rest: parsed.append(text) or parse(text, *rest)
        )
        function = "def handle_%d(request):\n    return process(request, retries=%d)\n"
        whole = "".join(function % (n, 1) for n in range(5))
        files = [hostlib.FileChange(f"{n}.py", after=function % (n, 2)) for n in range(5)]
        review = hostlib.review_diff(files=[hostlib.FileChange("all.py", whole), *files], jobs=0)
        assert [len(move.changes) for move in review.cross_file_moves] == [1] * 5
        assert parsed.count(whole.encode()) == 1
