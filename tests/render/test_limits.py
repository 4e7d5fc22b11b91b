"""A huge change costs a format no more than what it keeps, and the format says what it cut."""

import re

import pytest

import hostlib
from hostlib import FileChange
from hostlib.diff.align.edited_lines import alike_lines
from hostlib.errors import Fallback
from hostlib.view import aligned


def rows(count, day):
    return [f"{n},day {day}{n},item {n}" for n in range(count)]


def log_review(count, files=1):
    sides = ["\n".join([*rows(count, day), ""]) for day in "ab"]
    return hostlib.review_diff(files=[FileChange(f"{n}.log", *sides) for n in range(files)], jobs=0)


def test_markdown_draws_only_what_it_keeps_and_says_that_it_cut(monkeypatch):
    review, drawn, word_marks = log_review(10_000), [], aligned.word_marks
    monkeypatch.setattr(
        aligned, "word_marks", lambda *lines: drawn.append(lines) or word_marks(*lines)
    )
    text = hostlib.render_review(review, "markdown")
    shown = len(re.findall(r"(?m)^\+ ", text))
    assert "**Cut to fit:** lines of 1 file (`0.log`)" in text and "@@ The rest is cut." in text
    assert 500 < shown <= len(drawn) < 3 * shown


@pytest.mark.parametrize("shift", [0, 3])
def test_the_rows_of_a_long_table_pair_whether_or_not_they_shifted(shift):
    pairs = alike_lines(rows(1500, "a"), rows(1500 + shift, "b")[shift:])
    assert pairs[100:1400] == [(j + shift, j) for j in range(100, 1400)]


def test_a_file_past_the_limit_of_lines_has_no_repeats_and_hides_nothing(monkeypatch):
    files = [FileChange("a.py", "f(quick=True)\n" * 5, "f(quick=False)\n" * 5)]
    assert hostlib.review_diff(files=files, jobs=0).groups
    monkeypatch.setattr("hostlib.review.analysis.edit_sites._MAX_SEARCHED_LINES", 4)
    assert (
        hostlib.render_review(hostlib.review_diff(files=files, jobs=0), "llm").count("False") == 5
    )


@pytest.mark.parametrize("format", ["terminal", "html", "markdown", "llm"])
def test_a_diff_is_kept_if_the_time_runs_out_after_it(monkeypatch, format):
    def too_late(*_):
        raise Fallback("time_limit_exceeded")

    monkeypatch.setattr("hostlib.syntax.parsing.Deadline.checking", too_late)
    review = hostlib.review_diff(files=[FileChange("a.py", "x = 41\n", "x = 42\n")], jobs=0)
    assert review.files[0].structural_diff.mode == "structural"
    text = hostlib.render_review(review, format)
    assert "the time ran out" in text and "42" in text
