"""The aligned view, and each format that is drawn from it."""

import json
import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wcwidth import wcswidth

import hostlib
from hostlib import AlignedView, Mark
from hostlib.render.github import github_review
from hostlib.render.terminal import Style, review_lines
from tests.render.helpers import Page, example_review, nasty_review, review_of
from tests.samples import SAMPLES
from tests.strategies import edited

FORMATS = ["terminal", "html", "markdown", "github", "rdjsonl"]


def view_of(before, after, language="python"):
    return AlignedView(
        before,
        after,
        hostlib.diff_text(before, after, language=language, on_parse_error="tolerate"),
    )


class TestView:
    def test_lines_pair_and_marks_count_characters(self):
        rows = list(view_of('a\ns = "😀"; x = 1\n', '\ufeffa\r\nnew()\r\ns = "😀"; x = 2\r\n'))
        assert [(row.kind, row.before and row.before.row, row.after.row) for row in rows] == [
            ("same", 0, 0),
            ("changed", None, 1),
            ("changed", 1, 2),
        ]
        assert (rows[2].after.text, rows[2].after.marks) == (
            's = "😀"; x = 2',
            (Mark("replace", 13, 14, 1),),
        )

    def test_the_middle_of_a_long_move_is_folded(self):
        moved = "def f():\n" + "".join(f"    step({n})\n" for n in range(30))
        rest = "def g(): return one()\ndef h(): return two()\n"
        view = view_of(moved + rest, rest + moved)
        assert sum(map(len, view.hunks(1))) < 15 < len(view)

    def test_the_changed_word_of_a_replaced_comment_stands_out(self):
        [row] = view_of("# wait for the second bell\n", "# wait for the third bell\n")
        assert [row.after.text[m.start : m.end] for m in row.after.marks if m.emphasised] == [
            "third"
        ]

    @settings(max_examples=200)
    @given(st.sampled_from(sorted(SAMPLES)), st.data())
    def test_every_line_shows_once_and_every_change_shows(self, language, data):
        before = SAMPLES[language][0]
        after = data.draw(edited(before))
        view = view_of(before, after, language)
        for side, text in (("before", before), ("after", after)):
            lines = [getattr(row, side).text for row in view if getattr(row, side)]
            assert lines == [
                line.removesuffix("\r")
                for line in re.findall(r".*\n|.+", text)
                for line in [line.removesuffix("\n")]
            ]
        assert bool(view.hunks()) == view.diff.changed


def test_code_that_moved_into_a_new_class_shows_no_edit():
    function = "def parse(text):\n    rows = text.splitlines()\n\n    return [row.split() for row in rows]\n"
    review = review_of(
        ("a.py", function, ""),
        ("b.py", "", "class B:\n    b = 1\n" + textwrap.indent(function, "    ")),
    )
    kinds = [[row.kind for row in review.view(file)] for file in review.files]
    assert kinds == [["moved"] * 4, ["changed"] * 2 + ["moved"] * 4]


class TestTerminal:
    def test_identical_is_not_formatting_only(self):
        lines = list(
            review_lines(review_of(("a.py", "a=1", "a=1"), ("b.py", "a=1", "a = 1")), Style())
        )
        assert lines[2:] == ["a.py  identical", "b.py  formatting only"]

    def test_formatting_can_be_shown(self):
        assert list(review_lines(review_of(("b.py", "a=1", "a = 1")), Style(formatting=True)))[
            2:
        ] == ["1 ~ a=1", "1 ~ a = 1"]

    def test_a_move_shows_with_its_edit(self):
        text = hostlib.render_review(example_review(), "terminal")
        assert "┌ moved from line 4, with 1 edit\n16 > def shipping(order):\n" in text
        assert "\n17 +     if order.weight > {+25+}:" in text

    @pytest.mark.parametrize("width", [41, 80, 121])
    def test_wide_characters_and_tabs_keep_the_columns(self, width):
        before = "if a:\n\tb = '漢字😀é\u0301\t" + "字" * 70 + "', 1\n"
        lines = list(
            review_lines(
                review_of(("a.py", before, before.replace("1", "2"))),
                Style(width, layout="side-by-side"),
            )
        )
        assert max(map(wcswidth, lines)) <= width
        assert {wcswidth(line.partition("│")[0]) for line in lines[2:]} == {(width - 1) // 2}


@pytest.mark.parametrize("format", FORMATS)
def test_no_control_character_gets_through(format):
    text = hostlib.render_review(nasty_review(), format)
    if format in ("github", "rdjsonl"):
        text = str(prose_of(text))
    assert not re.search("[\x1b\u202e\x9b]", text)
    assert "202E" in text


def prose_of(json_lines):
    objects = [json.loads(line) for line in json_lines.splitlines()]
    objects += [comment for each in objects for comment in each.get("comments", ())]
    return "\n\n".join(each.get("body") or each["message"] for each in objects)


@pytest.mark.parametrize("format", ["markdown", "github", "rdjsonl"])
def test_markdown_makes_no_tag_and_no_mention(format):
    markdown_it = pytest.importorskip("markdown_it")
    text = hostlib.render_review(nasty_review(), format)
    html = (
        markdown_it.MarkdownIt()
        .enable("table")
        .render(text if format == "markdown" else prose_of(text))
    )
    assert "script" not in {tag for tag, _ in Page(html).tags}
    assert "@name" in Page(html).text
    assert "@name" not in Page(re.sub(r"(?s)<code.*?</code>", "", html)).text


def test_markdown_fits_a_comment_and_keeps_its_totals():
    review = review_of(
        *((f"f{n}.txt", "", f"a long enough line of text {n}\n" * 150) for n in range(40))
    )
    text = hostlib.render_review(review, "markdown")
    assert len(text.encode()) < 65_536
    assert (
        text.startswith("<!-- hostlib-review -->") and "40 files" in text and "Cut to fit" in text
    )


class TestGithub:
    def comments(self, review, patch=None):
        return github_review(review, patch, all_comments=True)["comments"]

    def test_comments_lie_in_gits_hunks(self, repo):
        filler = "".join(f"value_{n} = {n}\n" for n in range(20))
        big = "def big():\n" + "".join(f"    step({n})\n" for n in range(30))
        small = "def a(): return one()\ndef b(): return two()\n"
        repo.commit({"é x.py": big + small + filler + "-- gone\nlast = 1\n"})
        repo.commit({"é x.py": small + big.replace("(15)", "(-15)") + filler + "last = 2\n"})
        headers = re.findall(
            r"(?m)^@@ -(\d+),(\d+) \+(\d+),(\d+)", repo.git("diff", "HEAD~", "HEAD")
        )
        comments = self.comments(hostlib.review_diff("HEAD~", "HEAD", repo=repo.path, jobs=0))
        assert {comment["side"] for comment in comments} == {"LEFT", "RIGHT"}
        for comment in comments:
            first, at = comment.get("start_line", comment["line"]), 2 * (comment["side"] == "RIGHT")
            assert comment["path"] == "é x.py"
            assert first < comment["line"] or "start_side" not in comment
            assert any(
                int(h[at]) <= first <= comment["line"] < int(h[at]) + int(h[at + 1])
                for h in headers
            )

    def test_what_the_forges_patch_does_not_show_goes_in_the_body(self):
        review = review_of(
            ("a.py", "a = 1\n" + "\n" * 20 + "b = 1\n", "a = 2\n" + "\n" * 20 + "b = 3\n")
        )
        patch = b"--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a = 1\n+a = 2\n"
        assert [comment["line"] for comment in self.comments(review, patch=patch)] == [1]
        assert "Line 22: Replaced `1` with `3`" in github_review(review, patch, True)["body"]


def test_rdjsonl_counts_bytes_from_one_and_anchors_a_deletion():
    text = hostlib.render_review(
        review_of(("a.py", 's = "😀"; x = 1\nimport gone\n', 's = "😀"; x = 2\n')),
        "rdjsonl",
        expand=True,
    )
    assert [json.loads(line)["location"]["range"] for line in text.splitlines()] == [
        {"start": {"line": 1, "column": 17}, "end": {"line": 1, "column": 18}},
        {"start": {"line": 1}},
    ]


def test_the_view_finds_its_place_again_after_a_reflow():
    before = "f(a,\n  b)\n\nx = 1\ng()\n"
    after = "f(a, b)\nx = 2\n\ng()\n"
    view = hostlib.AlignedView(before, after, hostlib.diff_text(before, after, language="python"))
    rows = [tuple(line and line.row for line in (row.before, row.after)) for row in view]
    assert rows == [(0, 0), (1, None), (2, None), (3, 1), (None, 2), (4, 3)]
