"""`hostlib show`: one commit, and of a merge only what was done by hand."""

import json

import pytest

from tests.repository import Repo
from tests.sources.helpers import catch_up, diverge, text
from tests.support import run_hostlib


def show(repo, *args):
    return run_hostlib("show", "-j0", *args, cwd=repo.path)


def shown(repo, *args):
    """Each file's changes, as their texts before and after."""
    files = json.loads(show(repo, "--format", "json", *args).stdout)["files"]
    return {
        file["path"]: [
            (c["before_text"], c["after_text"]) for c in file["structural_diff"]["changes"]
        ]
        for file in files
    }


def test_a_commit_is_headed_by_its_message_as_inert_text(repo):
    repo.commit({"a.py": "a = 1\n"})
    repo.write({"a.py": "a = 2\n"})
    repo.git(
        "commit",
        "-qam",
        "Set é\x1b[2J\n\ncommit 0",
        "--author=A\u202e <a@example.invalid>",
        "--date=2001-02-03 04:05:06 +0700",
    )
    repo.write({"a.py": "not committed\n"})
    done = show(repo, "--exit-code")
    assert done.stdout == (
        f"commit {repo.git('rev-parse', 'HEAD')}\nAuthor: A<U+202E> <a@example.invalid>\n"
        "Date:   2001-02-03 04:05:06 +0700\n\n    Set é\\x1b[2J\n\n    commit 0\n\n"
        + run_hostlib("review", "HEAD^!", cwd=repo.path).stdout
    )
    assert done.returncode == 1


def test_a_root_commit_a_tag_and_paths(repo):
    repo.commit({"a.py": "a\n", "b.py": "b\n"})
    repo.git("tag", "-am", "first", "v1")
    repo.commit({"a.py": "c\n"})
    assert show(repo, "--name-only").stdout == "a.py\n"
    assert shown(repo, "v1") == {"a.py": [(None, "a")], "b.py": [(None, "b")]}
    assert (
        list(shown(repo, "v1", "--", "b.py")) == list(shown(repo, "v1", "--exclude=a*")) == ["b.py"]
    )


def test_a_clean_merge_shows_nothing_and_an_evil_one_its_edit(repo):
    diverge(repo, {"a.py": text()}, {"a.py": text(x9="o")}, {"a.py": text(x1="u"), "u.py": "u\n"})
    repo.git("merge", "--no-edit", "main")
    done = show(repo, "--exit-code")
    assert "A clean merge" in done.stdout and "a.py" not in done.stdout and done.returncode == 0
    repo.write({"a.py": text(x1="u", x9="o", x15="evil")})
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert shown(repo) == {"a.py": [("15", "evil")]}
    assert "clean merge" not in show(repo).stdout + show(repo, "--exclude", "a.py").stdout


def test_a_conflict_says_which_side_was_kept(repo):
    diverge(repo, {"a.py": text()}, {"a.py": text(x9="o")}, {"a.py": text(x1="u", x9="u")})
    catch_up(repo, "merge", {"a.py": text(x1="u", x9="o")})
    assert shown(repo) == {"a.py": [("u", "o")]}
    assert "kept the first parent's side" in show(repo).stdout


def test_an_octopus(repo):
    start = repo.commit({"a.py": text()})
    arms = []
    for values in ({"x1": "a"}, {"x1": "b"}, {"x5": "c"}, {"x9": "d"}):
        repo.git("reset", "--hard", start)
        arms.append(repo.commit({"a.py": text(**values)}))
    repo.git("merge", "--no-edit", *arms[1:3])
    assert shown(repo) == {}
    repo.write({"a.py": text(x5="c", x9="d")})
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert shown(repo) == {"a.py": [("b", "1")]}
    forced = repo.git("commit-tree", "HEAD^{tree}", "-m", "m", *(f"-p{arm}" for arm in arms))
    assert "octopus" in show(repo, forced).stderr


@pytest.mark.parametrize("clashes", [False, True])
def test_a_criss_cross_merge(repo, clashes):
    both = {"x9": "both"} if clashes else {}
    ours, theirs = ({name: "one", **dict.fromkeys(both, name)} for name in ("x1", "x15"))
    old = diverge(repo, {"a.py": text()}, {"a.py": text(**ours)}, {"a.py": text(**theirs)})
    agreed = {"x1": "one", "x15": "one", **both}
    catch_up(repo, "merge", {"a.py": text(**agreed | {"x1": "again"})})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-edit", old, check=False)
    repo.commit({"a.py": text(**agreed | {"x15": "again"})})
    repo.git("merge", "--no-edit", "topic")
    assert len(repo.git("merge-base", "--all", "HEAD^1", "HEAD^2").split()) == 2
    assert shown(repo) == {}


def test_unrelated_histories_are_not_taken_for_a_shallow_clone(repo, tmp_path):
    repo.commit({"a.py": "a\n"})
    repo.git("checkout", "-q", "--orphan", "other")
    repo.commit({"a.py": None, "b.py": "b\n"})
    repo.commit()
    repo.git("merge", "--no-edit", "--allow-unrelated-histories", "main")
    assert shown(repo) == {}
    clone = Repo(tmp_path / "clone", "clone", "--depth=2", repo.path.as_uri())
    for revision, cause in (("HEAD", "shallow"), ("HEAD^{tree}", "not a commit"), ("x", "unknown")):
        done = show(clone, revision)
        assert cause in done.stderr and (done.returncode, done.stdout) == (2, "")
