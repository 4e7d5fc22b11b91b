"""Which side fails to parse, on which line, and whether the change brought that about."""

import pytest

import hostlib
from hostlib import SyntaxProblem

GOOD = "def f():\n    return 1\n\n\ndef g():\n    return 2\n"
BAD = GOOD.replace("return 2", "return 2 +* 3 $")


def errors(before, after, **options):
    return hostlib.diff_text(before, after, language="python", **options).syntax_errors


@pytest.mark.parametrize("mode", ["fallback", "tolerate"])
def test_an_error_that_was_introduced_or_mended(mode):
    assert errors(GOOD, BAD, on_parse_error=mode) == (SyntaxProblem("after", 6, True),)
    assert errors(BAD, GOOD, on_parse_error=mode) == (SyntaxProblem("before", 6, False),)


def test_an_old_error_is_followed_to_its_new_line():
    assert errors(BAD, "import a\n" + BAD) == (
        SyntaxProblem("after", 7, False),
        SyntaxProblem("before", 6, False),
    )


def test_a_new_error_comes_before_an_old_one():
    first, second, _ = errors(BAD + "\n\nx = 1\n", BAD + "\n\nx = = 1\n")
    assert (first, second) == (SyntaxProblem("after", 9, True), SyntaxProblem("after", 6, False))


def test_the_wire_stays_as_it_is():
    response = hostlib.diff_text(GOOD, BAD, language="python").to_dict()
    assert response["fallback_reason"] == "parse_error"
    assert "syntax_errors" not in response


def test_a_review_lists_them_and_says_the_first():
    review = hostlib.review_diff(files=[hostlib.FileChange("a.py", GOOD, BAD)], jobs=0)
    listed = review.to_dict()["files"][0]["syntax_errors"]
    assert listed == [{"side": "after", "line": 6, "introduced": True}]
    assert "new at line 6" in hostlib.render_review(review, "terminal")


@pytest.mark.parametrize(
    ("before", "after", "has_errors"),
    [(None, "<a/>\n", False), ("<a/>\n", None, False), ("<a/>\n", "", True), (None, "<a\n", True)],
)
def test_an_absent_side_has_none(before, after, has_errors):
    [file] = hostlib.review_diff(files=[hostlib.FileChange("a.xml", before, after)], jobs=0).files
    assert (file.errors_tolerated, bool(file.syntax_errors)) == (has_errors, has_errors)
