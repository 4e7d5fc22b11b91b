"""What a terminal shows: the summary, the order of lines and the listings."""

import re
from argparse import Namespace
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hostlib
from hostlib.cli.display import terminal_lines
from hostlib.render.stat import stat_lines
from hostlib.render.terminal import Style, review_lines
from hostlib.review.results.ignoring import ignoring
from hostlib.review.results.review import LeftOut
from tests.render.helpers import (
    example_review,
    hostile_groups,
    renamed_review,
    review_of,
)
from tests.samples import SAMPLES
from tests.strategies import edited
from tests.support import ROOT, run_hostlib

EXAMPLES = ROOT / "examples" / "before", ROOT / "examples" / "after"
SGR = re.compile(r"\x1b\[[\d;]*m")


def shown(review, **style):
    return list(review_lines(review, Style(**style)))


class TestSummary:
    def test_it_comes_first_and_explained_files_take_a_line(self):
        review = renamed_review()
        assert shown(review, context=0) == [
            "The search for loose ends saw only the given files.",
            "3 files: 3 changed; 1 rename",
            f"G1 {review.groups[0].summary}  (6 changes in 3 files, as at a.py:1)",
            "  - def [-load-](x):",
            "  + def {+fetch+}(x):",
            "",
            "c.py  +1 -1 · also G1",
            "@@",
            "4 - limit = [-41-]",
            "4 + limit = {+42+}",
            "",
            "a.py  explained by G1",
            "b.py  explained by G1",
        ]

    def test_expand_shows_every_change(self):
        assert "\n".join(shown(renamed_review(), expand=True)).count("{+fetch+}") == 6

    def test_an_explained_file_keeps_its_other_facts(self):
        review = renamed_review()
        file = replace(review.files[0], old_mode="100644", new_mode="100755", remark="odd")
        lines = shown(replace(review, files=(file, *review.files[1:])), context=0)
        assert "a.py  mode 100644 -> 100755 · odd · explained by G1" in lines

    def test_a_move_between_files_is_told(self):
        told = "Moved format_money from taxes.py:8 to display.py:1, with 1 edit"
        assert told in shown(example_review())[:6]

    def test_what_was_left_out_is_told_for_one_file_and_for_none(self):
        review = review_of(("a.py", "a = 1  # one\n", "a = 1  # two\n"))
        [file] = review.files
        file = replace(file, notes=(replace(file.notes[0], aspect="comments"),))
        assert shown(ignoring(replace(review, files=(file,)), ["comments"])) == [
            "Left out, and not approved: 1 change to comments.",
            "",
            "a.py  comments only · 1 change left out",
        ]
        nothing = replace(review_of(), left_out=(LeftOut("excluded", 2),))
        assert shown(nothing) == ["Left out, and not approved: 2 excluded files."]

    @pytest.mark.parametrize("lines_of", [review_lines, stat_lines])
    def test_hostile_text_stays_text(self, lines_of):
        lines = list(lines_of(hostile_groups(), Style(color=True)))
        assert not re.search("[\x1b\u202e\x9b\n]", SGR.sub("", "".join(lines)))


@pytest.mark.parametrize(
    ("before", "after", "order"),
    [
        ("a = 1\nb = 2\n", "a = 3\nb = 4\n", "1- 1+ 2- 2+"),
        ("a = 1\nb = 2\n", "a = 3\nimport os\nb = 4\n", "1- 1+ 2+ 2- 3+"),
        ("a = 1\nimport os\nb = 2\n", "a = 3\nb = 4\n", "1- 1+ 2- 3- 2+"),
        ("run(one, 1,\n    two, 2)\n", "run(one, 3, two, 4)\n", "1- 2- 1+"),
        ("import os\nimport sys\n", "while ready:\n    go()\n", "1- 2- 1+ 2+"),
        (
            '"""\nFeed the cat\nby night or day\n"""',
            '"""\nWhen it rains shut the windows\nwith a key or bolt them\n"""',
            "1- 1+ 2- 3- 2+ 3+ 4 ",
        ),
    ],
    ids=["edits", "an insert", "a delete", "joined lines", "a rewrite", "stray words"],
)
def test_inline_an_old_line_is_beside_what_replaces_it(before, after, order):
    lines = shown(review_of(("a.py", before, after)))[2:]
    assert " ".join(line[0] + line[2] for line in lines) == order


@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_inline_shows_each_side_in_order_and_colour_changes_no_text(language, data):
    before = SAMPLES[language][0]
    change = hostlib.FileChange("a", before, data.draw(edited(before)), language=language)
    review = hostlib.review_diff(files=[change], jobs=0)
    colored, plain = (shown(review, color=True, expand=True, syntax=on) for on in (True, False))
    lines = [SGR.sub("", line) for line in colored]
    assert lines == [SGR.sub("", line) for line in plain]
    for signs in ("-<", "+>"):
        numbers = [int(m[1]) for line in lines if (m := re.match(rf" *(\d+) [{signs}] ", line))]
        assert numbers == sorted(set(numbers))
    diff = review.files[0].structural_diff
    assert not (diff and diff.changes) or any(re.match(r" *\d+ [-+<>] ", line) for line in lines)


class TestListings:
    def test_stat_scales_its_bars_and_hides_no_small_file(self):
        review = review_of(("big.txt", "", "a\n" * 400), ("漢.txt", "b\n", None))
        lines = list(stat_lines(review, Style()))
        assert [line[:35] for line in lines] == [
            "big.txt | 400 " + "+" * 20 + " ",
            "漢.txt  |   1 -" + " " * 20 + "d",
            "",
            "2 files: 2 changed",
        ]

    def test_name_only_has_paths_alone(self, capsys):
        review = review_of(("a\n\x1b.py", "a", "b"), ("same.py", "a", "a"))
        review = replace(review, left_out=(LeftOut("excluded", 1),))
        assert list(terminal_lines(review, Namespace(listing="--name-only"))) == [r"a\n\x1b.py"]
        assert "1 excluded file" in capsys.readouterr().err

    def test_there_is_one_listing_at_a_time(self):
        assert "not allowed with" in run_hostlib("diff", *EXAMPLES, "--stat", "--name-only").stderr

    @pytest.mark.parametrize("command", [["diff", __file__, __file__], ["review"]])
    def test_the_commands_refuse_a_listing_in_another_format(self, command):
        done = run_hostlib(*command, "--name-only", "--format", "json")
        assert (done.returncode, done.stdout) == (2, "") and "--name-only cannot" in done.stderr

    @pytest.mark.parametrize(
        ("flag", "gone"), [("--no-syntax", "<b "), ("--expand", "explained by G1")]
    )
    def test_the_page_takes_its_options(self, flag, gone, tmp_path):
        for side, value in (("a", "fast"), ("b", "safe")):
            (tmp_path / side).mkdir()
            for n in range(3):
                (tmp_path / side / f"{n}.py").write_text(f"run({n}, {value}=True)\n")
            (tmp_path / side / "limit.py").write_text(f"import os\n{side} = 1\n")
        folders = tmp_path / "a", tmp_path / "b"
        pages = (run_hostlib("diff", *folders, "--format=html", *more) for more in ([], [flag]))
        assert [gone in page.stdout for page in pages] == [True, False]

    def test_u_is_context(self):
        spellings = ["-U0"], ["-U", "0"], ["--context=0"], []
        *same, default = (run_hostlib("diff", *EXAMPLES, *each).stdout for each in spellings)
        assert len(set(same)) == 1 and len(same[0]) < len(default)
