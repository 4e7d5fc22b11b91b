"""`--format patch`, and splitting a change with `--only` and `--ignore`."""

import subprocess

import pytest

import hostlib
from tests.patches import MOVED, git_bytes, varied_commit
from tests.repository import Repo
from tests.support import HOSTLIB, ROOT, run_hostlib


@pytest.fixture(autouse=True)
def _our_source(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


def patch_of(repo, *args):
    command = [*HOSTLIB, args[0], "--format", "patch", "-j0", *args[1:]]
    return subprocess.run(command, cwd=repo.path, capture_output=True, check=True).stdout


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_git_applies_it_both_ways_and_gets_exactly_each_side(repo, hashes):
    repo = Repo(repo.path.parent / hashes, "init", f"--object-format={hashes}")
    varied_commit(repo)
    repo.git(
        "update-index", "--add", "--cacheinfo", f"160000,{repo.git('rev-parse', 'HEAD')},module"
    )
    repo.git("commit", "-q", "--amend", "--no-edit")
    patch = patch_of(repo, "show")
    repo.git("read-tree", "HEAD^")
    git_bytes(repo, "apply", "--cached", stdin=patch)
    assert repo.git("write-tree") == repo.git("rev-parse", "HEAD^{tree}")
    patch = patch_of(repo, "show", "--", ":!becomes_link")
    git_bytes(repo, "apply", "--cached", "--reverse", stdin=patch)
    assert repo.git("diff", "--cached", "--name-only", "HEAD^") == "becomes_link"


def test_two_directories(repo, tmp_path):
    varied_commit(repo)
    repo.git("worktree", "add", "-q", tmp_path / "old", "HEAD^")
    patch = patch_of(repo, "diff", tmp_path / "old", ".")
    repo.git("read-tree", "HEAD^")
    git_bytes(repo, "apply", "--cached", stdin=patch)
    assert repo.git("write-tree") == repo.git("rev-parse", "HEAD^{tree}")


def test_a_file_that_was_not_read_is_refused(repo):
    done = run_hostlib(
        "review",
        "--from-patch",
        "-",
        "--format",
        "patch",
        cwd=repo.path,
        stdin="diff --git a/a b/a\nindex 1234567..89abcde 100644\nBinary files a/a and b/a differ\n",
    )
    assert (done.returncode, done.stdout) == (
        2,
        "",
    ) and "cannot write the patch of 'a'" in done.stderr


def part(repo, before, after, **choice):
    """The files once the part is applied. The rest must then give the after side."""
    repo.commit(before)
    repo.commit(after)
    tree = repo.git("rev-parse", "HEAD^")
    for options in (choice, {}):
        review = hostlib.review_diff(tree, "HEAD", repo=repo.path, jobs=0, **options)
        repo.git("read-tree", tree)
        git_bytes(
            repo,
            "apply",
            "--cached",
            "--allow-empty",
            stdin=hostlib.render_review(review, "patch").encode(),
        )
        if options:
            files = {
                name: git_bytes(repo, "show", f":{name}").decode()
                for name in repo.git("ls-files").splitlines()
            }
        tree = repo.git("write-tree")
    assert tree == repo.git("rev-parse", "HEAD^{tree}")
    return files


OLD = "# Old words.\ndef gross(amt):\n    log( amt )\n    name='x'\n    return amt*2\n"
NEW = '# New words.\ndef gross(net):\n    name = "x"\n    return net * 3\n'


@pytest.mark.parametrize(
    ("choice", "wanted"),
    [
        ({"only": ["rename"]}, OLD.replace("amt", "net")),
        ({"only": ["comments"]}, OLD.replace("Old", "New")),
        ({"only": ["style"]}, OLD.replace("'", '"')),
        ({"only": ["formatting"]}, OLD.replace("='", " = '").replace("*", " * ")),
        ({"only": ["rename", "comments"]}, OLD.replace("amt", "net").replace("Old", "New")),
        ({"only": [1]}, OLD.replace("amt", "net")),
        ({"only": ["split"]}, OLD),
        ({"ignore": ["comments"]}, NEW.replace("New", "Old")),
        ({"ignore": ["G1"]}, NEW.replace("net", "amt")),
        ({"ignore": ["formatting"]}, NEW.replace(" = ", "=").replace(" * ", "*")),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_tangled_change_is_split_within_its_lines(repo, choice, wanted, end):
    old, new, wanted = (text.replace("\n", end) for text in (OLD, NEW, wanted))
    assert part(repo, {"a.py": old}, {"a.py": new}, **choice) == {"a.py": wanted}


def test_a_rename_reaches_a_file_that_the_rest_deletes(repo):
    before = {
        "a.py": "def load(path):\n    return path\n",
        "b.py": "from a import load\n\nload(1)\nother.load()\n",
    }
    found = part(
        repo,
        before,
        {"a.py": before["a.py"].replace("load", "read"), "b.py": None, "c.py": "new = 1\n"},
        only=["rename"],
    )
    assert found == {
        "a.py": "def read(path):\n    return path\n",
        "b.py": "from a import read\n\nread(1)\nother.load()\n",
    }


def test_a_class_takes_its_file_along(repo):
    text = "class Cart {\n" + "".join(f"  int field{n} = {n};\n" for n in range(9)) + "}\n"
    renamed = text.replace("Cart", "Basket")
    found = part(
        repo,
        {"Cart.java": text},
        {"Cart.java": None, "Basket.java": renamed.replace("= 3", "= 4")},
        only=["rename"],
    )
    assert found == {"Basket.java": renamed}


def test_an_extraction_has_its_head_and_its_call(repo):
    body = "    if not order.items:\n        raise ValueError('an empty order')\n    check_stock(order.items, warehouse)\n"
    old = f"LIMIT = 1\n\n\ndef submit(order):\n{body}    return send(order)\n"
    new = f"LIMIT = 1\n\n\ndef validate(order):\n{body}\n\ndef submit(order):\n    validate(order)\n    return send(order)\n"
    assert part(repo, {"a.py": old}, {"a.py": new.replace("= 1", "= 2")}, only=["extract"]) == {
        "a.py": new
    }


def test_a_new_file_goes_whole_or_not_at_all(repo):
    assert part(repo, {"a.py": "a = 1\n"}, {"b.py": f"# Words.\n{MOVED}"}, only=["comments"]) == {
        "a.py": "a = 1\n"
    }


def test_a_comment_in_new_code_stays_with_that_code(repo):
    old = "# Old.\nif not ready:\n    stop()\n"
    new = "# New.\nif (\n    # Why.\n    forced\n    or not ready\n):\n    stop()\n"
    assert part(repo, {"a.py": old}, {"a.py": new}, only=["comments"]) == {
        "a.py": old.replace("Old", "New")
    }


def test_a_repeat_in_files_that_are_compared_by_line(repo):
    old = {f"{name}.unknown": "Copyright 2025\nkept\nlimit 1" for name in "abc"}
    new = {name: text.replace("2025", "2026") for name, text in old.items()}
    assert part(repo, old, {**new, "a.unknown": new["a.unknown"] + "0"}, only=["repeat"]) == new


def test_a_part_that_would_not_parse_is_refused(repo):
    calls = [f"def case_{n}():\n    runner = Runner({n})\n    return runner\n" for n in range(3)]
    guarded = [
        each.replace("    runner =", "    try:\n        runner =").replace(
            "    return", "    except TypeError:\n        runner = None\n    return"
        )
        for each in calls
    ]
    with pytest.raises(
        hostlib.HostlibError, match=r"cannot write the patch of 'a\.py'.*must go together"
    ):
        part(repo, {"a.py": "".join(calls)}, {"a.py": "".join(guarded)}, only=["repeat"])


def test_a_display_shows_only_the_kind_and_counts_the_rest():
    files = [hostlib.FileChange("a.py", OLD, NEW)]
    whole, found = (
        hostlib.review_diff(files=files, only=only, jobs=0) for only in (None, ["comments"])
    )
    assert (found.files, found.classification) == (whole.files, "changed")
    text = hostlib.render_review(found, "terminal")
    assert "{+New+}" in text and "{+3+}" not in text and "Renamed" not in text
    assert (
        f"Left out, and not approved: {len(whole.files[0].notes) - 1} changes of other kinds."
        in text
    )


@pytest.mark.parametrize(
    ("only", "cause"),
    [
        (["logic"], "the kinds are"),
        ([9], "no group G9"),
        ([], "at least one"),
        ("rename", "a list"),
    ],
)
def test_a_bad_kind_is_an_error(only, cause):
    with pytest.raises(hostlib.HostlibError, match=cause):
        hostlib.review_diff(files=[hostlib.FileChange("a.py", OLD, NEW)], only=only, jobs=0)
