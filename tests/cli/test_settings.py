"""`hostlib.*` in git's configuration."""

import pytest

from tests.patches import git_bytes
from tests.support import run_hostlib

SETTINGS = {
    "hostlib.exclude": "*.snap",
    "hostlib.ignore": "comments",
    "hostlib.map": "*.tpl=python",
    "hostlib.layout": "side-by-side",
}


@pytest.fixture
def changed(repo):
    repo.commit({"a.py": "# one\nx = 1\n", "b.snap": "old\n", "c.tpl": "y=1\n"})
    repo.write({"a.py": "# two\nx = 2\n", "b.snap": "new\n", "c.tpl": "y = 1\n"})
    return repo


def review(repo, *args):
    return run_hostlib("review", "-j0", *args, cwd=repo.path)


def test_they_are_the_flags_of_a_display(changed):
    flags = [f"--{key.partition('.')[2]}={value}" for key, value in SETTINGS.items()]
    wanted = review(changed, *flags).stdout
    changed.configure(SETTINGS)
    assert review(changed).stdout == wanted
    assert run_hostlib("pager", stdin=git_bytes(changed, "diff"), cwd=changed.path).stdout == wanted
    assert "Left out, and not approved: 1 excluded file, 1 change to comments." in wanted


def test_flags_win(changed):
    plain = review(changed, "--", "a.py", "b.snap").stdout
    changed.configure(SETTINGS)
    assert (
        review(changed, "--ignore=", "--exclude=", "--layout=inline", "--", "a.py", "b.snap").stdout
        == plain
    )


@pytest.mark.parametrize(
    "flag",
    ["--format=json", "--format=patch", "--format=github", "--format=rdjsonl", "--name-only"],
)
def test_what_a_program_reads_is_the_same(changed, flag):
    plain = review(changed, flag).stdout
    changed.configure(SETTINGS)
    assert review(changed, flag).stdout == plain


def test_the_exit_status_is_the_same(changed):
    changed.write({"a.py": "# one\nx=1\n"})
    changed.configure({**SETTINGS, "hostlib.exclude": "a.py", "hostlib.colour": "red"})
    assert [review(changed, "--exit-code", path).returncode for path in ("a.py", "c.tpl")] == [0, 1]


def test_a_bad_one_is_named_and_not_used(changed):
    plain = review(changed).stdout
    changed.configure(
        {"hostlib.ignore": "logic", "hostlib.layout": "wide", "hostlib.colour": "red"}
    )
    done = review(changed)
    assert (done.stdout, done.returncode, done.stderr.count("is not used")) == (plain, 0, 3)


def test_a_shared_file_counts_until_the_change_edits_it(repo):
    repo.configure({"include.path": "../team.config"})
    repo.commit(
        {"team.config": "[hostlib]\nexclude = b.py\n", "a.py": "a = 1\n", "b.py": "b = 1\n"}
    )
    repo.commit({"a.py": "a = 2\n", "b.py": "b = 2\n"})
    assert "1 excluded file" in review(repo, "HEAD^!").stdout
    repo.commit({"team.config": "[hostlib]\nexclude = *\n", "a.py": "a = 3\n"})
    paged = run_hostlib("pager", stdin=git_bytes(repo, "show"), cwd=repo.path)
    for done in (review(repo, "HEAD^!"), review(repo, "HEAD^!", "--", "a.py"), paged):
        assert "{+3+}" in done.stdout and "team.config are not used" in done.stdout + done.stderr
