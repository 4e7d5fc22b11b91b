"""Paths and revisions with no `--` between them. git is the judge."""

import subprocess

import pytest

from tests.support import run_hostlib


@pytest.fixture
def edited(repo):
    repo.commit({"a.py": "a = 1\n", "src/b.py": "b = 1\n", "old.py": "c = 1\n", "gone.txt": "g\n"})
    repo.commit({"a.py": "a = 2\n", "old.py": "c = 2\n"})
    repo.write({"a.py": "a = 3\n", "src/b.py": "b = 3\n", "gone.txt": None})
    repo.git("branch", "src")
    return repo


@pytest.mark.parametrize(
    ("folder", "words"),
    [
        *((".", words) for words in ("a.py", "a.py src/b.py", "HEAD~ old.py", "HEAD~ HEAD a.py")),
        *((".", words) for words in ("HEAD~..HEAD a.py", "*.py", ":!a.py", ":(icase)A.PY", ".")),
        *((".", words) for words in ("src", "src/", "src --", "-- src", "a.py -- src")),
        *((".", words) for words in ("gone.txt", "-- gone.txt", "a.py gone.txt", "a.py HEAD")),
        *(("src", words) for words in ("b.py", "../a.py", "..", ":/a.py", "a.py", "../gone.txt")),
    ],
)
def test_review_reads_its_words_as_git_does(edited, folder, words):
    cwd = edited.path / folder
    git = subprocess.run(
        ["git", "diff", "--name-only", *words.split()], cwd=cwd, capture_output=True, check=False
    )
    ours = run_hostlib("review", "--name-only", *words.split(), cwd=cwd)
    assert (ours.stdout, ours.returncode) == (git.stdout.decode(), 2 if git.returncode else 0)
    assert ("`--`" in ours.stderr) == bool(git.returncode)


def test_paths_start_from_the_folder_that_is_named(edited):
    assert (
        run_hostlib("review", "-C", edited.path / "src", "b.py", "--name-only").stdout
        == "src/b.py\n"
    )


def test_show_takes_paths_too(edited):
    assert run_hostlib("show", "--name-only", "old.py", cwd=edited.path).stdout == "old.py\n"
    assert (
        run_hostlib("show", "--name-only", "HEAD~", "src/", cwd=edited.path).stdout == "src/b.py\n"
    )
    assert "too many" in run_hostlib("show", "HEAD", "HEAD~", cwd=edited.path).stderr


def test_a_file_named_as_a_range_does_not_stop_its_review(edited):
    edited.write({"HEAD~...HEAD": ""})
    assert (
        run_hostlib("review", "--name-only", "HEAD~...HEAD", cwd=edited.path).stdout
        == "a.py\nold.py\n"
    )
