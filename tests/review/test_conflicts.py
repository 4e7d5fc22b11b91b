"""What each side of a conflict did to the base."""

import pickle
import shlex

import pytest

import hostlib
from tests.patches import conflicted, git_bytes
from tests.support import HOSTLIB, ROOT, own_schema, run_hostlib

SUMMARY = "both sides changed total; only ours changed tax; only theirs changed fee"
EDITS = ("{+100+}", "{+200+}", "{+300+}", "{+400+}")


def test_an_unmerged_file_has_both_sides(repo):
    conflicted(repo)
    review = pickle.loads(pickle.dumps(hostlib.review_diff(repo=repo.path, jobs=0)))
    own_schema("review.diff.response").validate(review.to_dict())
    cart, notes = review.files
    assert (cart.status, cart.classification, cart.conflict.both_changed) == (
        "unmerged",
        "changed",
        ("total",),
    )
    assert [change.after_text for change in cart.conflict.theirs.structural_diff.changes] == [
        "200",
        "400",
    ]
    assert cart.remark.startswith(SUMMARY) and notes.remark.startswith("theirs deleted the file")
    assert "<<<<<<<" in (repo.path / "cart.py").read_text()


@pytest.mark.parametrize("format", ["terminal", "llm", "markdown", "html"])
def test_each_readable_format_shows_them(repo, format):
    conflicted(repo)
    text = hostlib.render_review(hostlib.review_diff(repo=repo.path, jobs=0), format)
    assert all(
        word in text
        for word in ("100", "200", "300", "400", SUMMARY, "2 files", "theirs, against the base")
    )


def test_as_the_external_diff(repo):
    conflicted(repo)
    text = repo.git(
        "diff",
        "--cached",
        GIT_EXTERNAL_DIFF=shlex.join([*HOSTLIB, "git-diff"]),
        PYTHONPATH=str(ROOT),
    )
    assert all(edit in text for edit in EDITS)


@pytest.mark.parametrize("options", [["diff"], ["diff", "--color"], ["diff", "--cached"]])
def test_the_pager_reads_a_conflict(repo, options):
    conflicted(repo)
    text = run_hostlib("pager", stdin=git_bytes(repo, *options), cwd=repo.path).stdout
    assert all(edit in text for edit in EDITS) and SUMMARY in text and "@@@" not in text


def test_the_pager_shows_a_merges_sides_and_its_result(repo):
    base = conflicted(repo)
    repo.commit(
        {"cart.py": base.replace("+ 1", "+ 555").replace("* 2", "* 300").replace("- 3", "- 400")}
    )
    patch = git_bytes(repo, "show")
    text = run_hostlib("pager", stdin=patch, cwd=repo.path).stdout
    assert all(edit in text for edit in (*EDITS[:2], "{+555+}")) and SUMMARY in text
    assert "unmerged" not in text and "{+400+}" not in text
    assert run_hostlib("pager", stdin=patch, cwd=repo.path.parent).stdout == patch.decode()
