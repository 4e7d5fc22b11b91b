"""Files that are excluded or ignored are counted, and never approved."""

import json
import os
import random

import pytest

import hostlib
from hostlib.review.results.ignoring import ignoring
from hostlib.sources import directories
from hostlib.sources.patterns import PathPatterns
from tests.sources.helpers import TEXT, review
from tests.support import run_hostlib


def outcome(*args, **options):
    """The listed paths, the counts of what was left out, and the exit status."""
    done = run_hostlib(*args, "--format=json", "--exit-code", "-j0", **options)
    found = json.loads(done.stdout)
    left_out = {each["reason"]: each["count"] for each in found["left_out"]}
    return [file["path"] for file in found["files"]], left_out, done.returncode


def two_folders(root, files):
    """`files` gives each path's content before and after."""
    for side in (0, 1):
        (root / str(side)).mkdir()
        for name, contents in files.items():
            if contents[side] is not None:
                path = root / str(side) / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(contents[side].encode())
    return root / "0", root / "1"


def test_an_excluded_file_is_not_approved(repo):
    repo.commit({"a.py": "a=1\n", "sub/x.lock": "1", "sub/own.lock": "a"})
    repo.write({"a.py": "a = 1\n", "sub/x.lock": "2"})
    assert outcome("review", "--exclude=/sub/*.lock", cwd=repo.path / "sub") == (
        ["a.py"],
        {"excluded": 1},
        1,
    )
    assert review(repo, exclude=["sub/", "a.py"]).files == ()
    assert review(repo, exclude=["*.lock", "!x.*"]).left_out == ()


def test_a_rename_is_listed_unless_both_paths_are_excluded(repo):
    moves = {"in.py": "vendor/in.py", "vendor/out.py": "out.py", "vendor/a.py": "vendor/b.py"}
    repo.commit({old: TEXT.replace("x", old) for old in moves})
    repo.commit(dict.fromkeys(moves) | {new: TEXT.replace("x", old) for old, new in moves.items()})
    assert outcome("show", "--exclude=vendor", cwd=repo.path) == (
        ["out.py", "vendor/in.py"],
        {"excluded": 1},
        1,
    )


def test_files_in_memory_and_on_the_wire():
    files = [{"path": "same.lock", "before": "1", "after": "1"}, {"path": "new.lock", "after": ""}]
    for count, classification in enumerate(("unchanged", "changed")):
        request = json.dumps({"files": files[: count + 1], "exclude": ["*.lock"]})
        found = json.loads(run_hostlib("call", "review.diff", stdin=request).stdout)
        assert (found["files"], found["classification"]) == ([], classification)
        assert found["left_out"] == [{"reason": "excluded", "count": 1}][:count]


def test_aspects_are_ignored_by_the_function_and_on_the_wire():
    file = {"path": "a.py", "before": "# one\na = 1\n", "after": "# two\na = 1\n"}
    whole, found = (
        hostlib.review_diff(files=[hostlib.FileChange(**file)], ignore=ignore, jobs=0)
        for ignore in ([], ["comments"])
    )
    request = json.dumps({"files": [file], "ignore": ["comments"]})
    answer = json.loads(run_hostlib("call", "review.diff", stdin=request).stdout)
    assert answer == found.to_dict() == ignoring(whole, ["comments"]).to_dict()
    assert found.classification == "comments_only"
    with pytest.raises(hostlib.HostlibError, match="cannot ignore 'logic'"):
        hostlib.review_diff(files=[], ignore=["logic"])


@pytest.mark.parametrize("exclude", ["*.lock", [1], ["a\\"], None])
def test_a_bad_pattern_is_an_error(exclude):
    with pytest.raises(hostlib.HostlibError, match="exclude"):
        hostlib.review_diff(files=[], exclude=exclude)


def test_many_stars_do_not_backtrack():
    patterns = PathPatterns.of_caller(["*a" * 40 + "*b"])
    assert patterns.leaves_out("a" * 200 + "b") and not patterns.leaves_out("a" * 200)


def test_two_files(tmp_path):
    old, new = (side / "a.py" for side in two_folders(tmp_path, {"a.py": ("a=1", "a = 1")}))
    done = run_hostlib("diff", old, new, "--exclude=*.py", "--exit-code")
    assert done.returncode == 1 and "a.py" not in done.stdout
    assert "plain diff" in run_hostlib("diff", old, new, "--exclude=a", "--format=json").stderr


def test_directories_skip_ignored_files_on_request(tmp_path):
    files = {
        ".gitignore": ("\ufeff*.log\r\nbuild/\r\nbad\\\r\n",) * 2,
        "sub/.gitignore": ("!kept.log\n", "!kept.log\nhidden.py\n"),
        "sub/kept.log": ("1", "2"),
        "sub/hidden.py": ("1", "2"),
        "same.log": ("1", "1"),
        "a.log": ("1", "2"),
        "build/new.py": (None, "moved"),
        "old.py": ("moved", None),
    }
    folders = two_folders(tmp_path, files)
    kept = ["old.py", "sub/.gitignore", "sub/hidden.py", "sub/kept.log"]
    assert outcome("diff", *folders)[:2] == (["a.log", "build/new.py", *kept[1:]], {})
    assert outcome("diff", *folders, "--skip-ignored") == (kept, {"ignored": 2}, 1)
    assert outcome("diff", *folders, "--skip-ignored", "--exclude=sub", "--exclude=/*.py") == (
        [],
        {"excluded": 4, "ignored": 2},
        1,
    )
    assert outcome("diff", folders[1], folders[1], "--skip-ignored") == ([], {}, 0)


def test_what_is_too_large_to_compare_is_counted_unread(tmp_path):
    folders = two_folders(
        tmp_path, {".gitignore": ("big\n",) * 2, "big/a": ("", ""), "big/b": ("1", "1")}
    )
    for folder in folders:
        os.truncate(folder / "big/a", 100 << 20)
    assert outcome("diff", *folders, "--skip-ignored") == ([], {"ignored": 1}, 1)


@pytest.mark.parametrize("seed", range(20))
def test_the_files_that_are_ignored_are_gits(repo, tmp_path, seed):
    rng = random.Random(seed)
    folders = ["", "a/", "b.d/", "a/a/", "a/b.d/", "b.d/a/"]
    repo.write({folder + name: "1" for folder in folders for name in ("x.py", "b", "é y.d")})
    parts = ["a", "b", "*", "**", "*.d", "*.py", "?", "[ab]*", "*.*y*", "é y.d"]
    for folder in folders[:3]:
        lines = (
            rng.choice(["", "!"])
            + rng.choice(["", "", "/"])
            + "/".join(rng.choices(parts, k=rng.choice([1, 1, 2, 3])))
            + rng.choice(["", "", "/", " "])
            for _ in range(5)
        )
        repo.write({folder + ".gitignore": "\n".join(lines)})
    (tmp_path / "empty").mkdir()
    entries, *_ = directories.from_directories(
        tmp_path / "empty", repo.path, PathPatterns([]), skip_ignored=True
    )
    expected = repo.git("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
    assert [entry.path for entry in entries] == sorted(expected)
