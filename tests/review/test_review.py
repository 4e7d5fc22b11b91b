import json
import os
import subprocess
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import hostlib
from hostlib import FileChange
from hostlib.diff import reparsing
from hostlib.render.github import github_review
from hostlib.syntax import parsing, source
from tests.support import own_schema, run_hostlib

PARSE = "def parse(text):\n    rows = text.splitlines()\n    return [row.split(',') for row in rows if row]\n"
OTHER = "def other():\n    return 1\n\n"
MOVED = [
    FileChange("a.py", OTHER + PARSE, OTHER),
    FileChange("b.py", "x = 1\n", "x = 1\n" + PARSE.replace("','", "';'")),
]


def review(*args, **options):
    found = hostlib.review_diff(*args, **options)
    own_schema("review.diff.response").validate(found.to_dict())
    return found


def of(*files, **options):
    return review(files=[FileChange(*file) for file in files], jobs=0, **options)


def paths(found):
    return [file.path for file in found.files]


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        ("a.py", "a = 1\n", "a = 1\n", "unchanged"),
        ("a.py", "a = 1\n", "a=1", "formatting_only"),
        ("a.py", "a = 1  # one\n", "# first\na = 1  # uno\n", "comments_only"),
        ("a.py", "a = 1  # one\n", "a = 2  # two\n", "changed"),
        ("a.py", "a = 1\n", "# a = 1\n", "changed"),
        ("a.py", '"""One."""\n', '"""Two."""\n', "changed"),
        ("a.py", "#!/bin/python\n", "#!/tmp/python\n", "changed"),
        ("a.go", "package a\n", "//go:build ignore\npackage a\n", "changed"),
        ("a.py", "", None, "changed"),
        ("a.c", "int a = @ @;", "int a = @  @;", "changed"),
        ("a.txt", "a b\n", "a  b\n", "changed"),
    ],
)
def test_a_file_is_classed(path, before, after, expected):
    found = of((path, before, after))
    assert found.files[0].classification == found.classification == expected


def test_each_change_names_its_definition():
    before = "x = 1\nclass Cart:\n    @cached(1)\n    def total(self):\n        return 1\n"
    after = before.replace("1", "2") + "    def empty(self):\n        pass\n"
    notes = of(("a.py", before, after)).files[0].notes
    assert [note.definition for note in notes] == [None, "Cart.total", "Cart.total", "Cart.empty"]


def test_a_rename_is_reported_once():
    found = of(
        ("a.py", "def f():\n    pass\n", "def g():\n    pass\n"),
        ("b.py", "from a import f\nx = f()\n", "from a import g\nx = g()\n"),
    )
    [rename] = found.renames
    assert (rename.old_name, rename.new_name, rename.count, rename.span.path) == (
        "f",
        "g",
        3,
        "a.py",
    )
    assert [note.rename for file in found.files for note in file.notes] == [0, 0, 0]


def test_a_swapped_argument_is_no_rename():
    assert of(("a.py", "f(a)\ng(a)\nh(a)\n", "f(b)\ng(b)\nh(a)\n")).renames == ()


def test_code_that_moved_between_files_is_found_with_its_edits():
    found = review(files=MOVED, jobs=0)
    [move] = found.cross_file_moves
    assert (move.name, move.before.path, move.after.path) == ("parse", "a.py", "b.py")
    assert [(change.before_text, change.after_text) for change in move.changes] == [(",", ";")]
    assert all(note.moved_across_files for file in found.files for note in file.notes)


def test_a_method_that_moved_into_a_new_class_is_found():
    method = "".join("    " + line for line in PARSE.splitlines(keepends=True))
    found = of(("old.py", PARSE, None), ("new.py", None, "class Reader:\n    size = 1\n" + method))
    assert [(move.name, move.changes) for move in found.cross_file_moves] == [("parse", ())]


def test_spacing_in_a_moved_string_is_an_edit():
    [move] = of(("a.py", PARSE, ""), ("b.py", "", PARSE.replace("','", "', '"))).cross_file_moves
    assert len(move.changes) == 1


def test_imports_and_other_languages_are_not_moves():
    line = "from some.rather.long.package.name import first_thing, second_thing, third\n"
    assert of(("a.py", line, ""), ("b.py", "", line)).cross_file_moves == ()
    assert of(("a.py", PARSE, ""), ("b.rb", "", PARSE)).cross_file_moves == ()


def test_the_wire_takes_files_inline():
    params = {"files": [{"path": "a.py", "before": "a = (", "after": "b = (", "old_path": "z.py"}]}
    own_schema("review.diff.request").validate(params)
    [file] = hostlib.call("review.diff", params)["files"]
    assert (file["status"], file["errors_tolerated"], file["structural_diff"]["path_a"]) == (
        "renamed",
        True,
        "z.py",
    )


@pytest.mark.parametrize(
    "params",
    [
        {"files": [{"path": "a"}]},
        {"files": [{"path": "a", "after": ""}] * 2},
        {"files": [], "base": "x"},
        {"jobs": -1},
    ],
)
def test_a_bad_request_is_refused(params):
    with pytest.raises(hostlib.HostlibError) as raised:
        hostlib.call("review.diff", params)
    assert raised.value.kind == "invalid_parameter"


class TestExecutors:
    def test_every_way_of_running_gives_one_result(self):
        expected, seen = review(files=MOVED, jobs=0), []
        assert review(files=MOVED, jobs=2, progress=lambda *done: seen.append(done)) == expected
        assert seen == [(1, 2), (2, 2)]
        for pool in (ThreadPoolExecutor, ProcessPoolExecutor):
            with pool(2) as executor:
                assert review(files=MOVED, executor=executor) == expected

    def test_a_dask_cluster(self, unsafe_grammars):
        distributed = pytest.importorskip("distributed")
        files = [*MOVED, FileChange("c.crash", "a\n", "b\n")]
        loopback = {
            "host": "127.0.0.1",
            "dashboard_address": "127.0.0.1:0",
            "worker_dashboard_address": "127.0.0.1:0",
        }
        with (
            distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
            cluster.get_client() as client,
        ):
            found = review(files=files, executor=client.get_executor(pure=False))
        assert found == review(files=files, jobs=1)
        assert len(found.cross_file_moves) == 1

    def test_a_crash_or_a_hang_costs_one_file(self, unsafe_grammars):
        files = [FileChange(name, "a = 1\n", "a = 2\n") for name in ("a.crash", "b.hang", "c.py")]
        diffs = [file.structural_diff for file in review(files=files, jobs=2, max_seconds=2).files]
        assert [(diff.fallback_reason or "").partition(":")[0] for diff in diffs] == [
            "parser_crashed",
            "time_limit_exceeded",
            "",
        ]
        assert all(diff.changed for diff in diffs)


class TestGit:
    def test_the_work_tree_the_index_and_revisions(self, repo):
        first = repo.commit({"a.py": "a = 1\n", "b.py": "b = 1\n", "sub/c.py": "c = 1\n"})
        repo.commit({"sub/c.py": "c = 2\n"})
        repo.write({"a.py": "a = 2\n", "b.py": "b = 2\n", "new.py": ""})
        repo.git("add", "a.py")
        assert paths(review(repo=repo.path)) == ["a.py", "b.py"]
        assert paths(review(repo=repo.path / "sub", untracked=True)) == ["a.py", "b.py", "new.py"]
        assert paths(review(repo=repo.path, staged=True)) == ["a.py"]
        assert (
            paths(review(first, "HEAD", repo=repo.path))
            == paths(review(f"{first}..", repo=repo.path))
            == ["sub/c.py"]
        )
        assert paths(review(first, repo=repo.path / "sub", paths=["."])) == ["sub/c.py"]

    def test_three_dots_start_from_the_merge_base(self, repo):
        fork = repo.commit({"a.py": "a = 1\n"})
        repo.commit({"a.py": "a = 2\n"})
        repo.git("checkout", "-qb", "topic", fork)
        repo.commit({"b.py": "b = 1\n"})
        found = review("main...topic", repo=repo.path)
        assert (found.base, paths(found)) == (fork, ["b.py"])

    def test_before_the_first_commit(self, repo):
        repo.write({"a.py": "a = 1\n"})
        repo.git("add", "a.py")
        assert [file.status for file in review(repo=repo.path).files] == ["added"]

    def test_every_kind_of_path_gets_a_fitting_entry(self, repo):
        odd = os.fsdecode(b"caf\xe9.py")
        (repo.path / "link.py").symlink_to("one")
        generated = "// Code generated by a tool. DO NOT EDIT.\npackage a\n"
        repo.commit(
            {
                "old.py": PARSE,
                "gone.py": "x\n",
                "i.png": b"\0a",
                "m.go": generated,
                "o.js": "a",
                ".gitattributes": "o.js linguist-generated\n",
                "run.sh": "a\n",
                odd: "a",
            }
        )
        (repo.path / "link.py").unlink()
        (repo.path / "link.py").symlink_to("two")
        (repo.path / "run.sh").chmod(0o755)
        repo.write(
            {
                "old.py": None,
                "new.py": PARSE,
                "gone.py": None,
                "i.png": b"\0b",
                "m.go": generated + "\n",
                odd: "b",
            }
        )
        repo.write({"o.js": "b"})
        repo.git("add", "-A")
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
        repo.git("commit", "-qm", "step")
        repo.git("checkout", "-q", "HEAD~")
        found = review("HEAD", "main", repo=repo.path)
        assert {
            f.path: (f.status, f.kind, f.classification, bool(f.structural_diff))
            for f in found.files
        } == {
            "caf\\xe9.py": ("modified", "text", "changed", True),
            "gone.py": ("deleted", "text", "changed", True),
            "i.png": ("modified", "binary", "changed", False),
            "link.py": ("modified", "symlink", "changed", False),
            "m.go": ("modified", "generated", "changed", False),
            "module": ("added", "submodule", "changed", False),
            "new.py": ("renamed", "text", "unchanged", True),
            "o.js": ("modified", "generated", "changed", False),
            "run.sh": ("modified", "text", "changed", True),
        }
        for name in ("terminal", "html", "markdown", "github", "rdjsonl"):
            text = hostlib.render_review(found, name, expand=True)
            assert "link to two" in text.replace("&#32;", " ")

    def test_one_bad_file_does_not_fail_the_batch(self, repo):
        repo.commit({"big.py": "", "a.py": "a = 1\n"})
        repo.write({"a.py": "a = 2\n"})
        os.truncate(repo.path / "big.py", 129 << 20)
        assert [file.kind for file in review(repo=repo.path).files] == ["text", "unreadable"]

    def test_nor_does_a_blob_that_is_missing(self, repo):
        repo.commit({"a.py": "a = 1\n", "lost.py": "x\n"})
        repo.commit({"a.py": "a = 2\n", "lost.py": None, "other.py": "y\n"})
        blob = repo.git("rev-parse", "HEAD~:lost.py")
        (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
        found = review("HEAD~", "HEAD", repo=repo.path)
        assert [file.kind for file in found.files] == ["text", "unreadable", "text"]
        assert len(github_review(found, None, all_comments=True)["comments"]) == 1

    def test_a_conflict_is_listed(self, repo):
        repo.commit({"a.py": "a = 0\n"})
        repo.commit({"a.py": "a = 1\n"})
        repo.git("checkout", "-qb", "topic", "HEAD~")
        repo.commit({"a.py": "a = 2\n"})
        subprocess.run(["git", "merge", "main"], cwd=repo.path, capture_output=True, check=False)
        assert [file.status for file in review(repo=repo.path, staged=True).files] == ["unmerged"]

    def test_a_word_with_a_dash_is_never_an_option(self, repo, tmp_path):
        repo.commit({"--stat": "a\n", "b": "a\n"})
        repo.write({"--stat": "b\n", "b": "b\n"})
        option = f"--output={tmp_path / 'written'}"
        for words in ([option], ["HEAD", option], [f"HEAD...{option}"]):
            with pytest.raises(hostlib.HostlibError, match="unknown revision"):
                review(*words, repo=repo.path)
        assert paths(review(repo=repo.path, paths=["--stat", option])) == ["--stat"]
        assert not (tmp_path / "written").exists()

    def test_the_command(self, repo, tmp_path):
        repo.commit({"a.py": "a = 1\n", "json.py": "raise SystemExit\n"})
        assert run_hostlib("review", "--exit-code", cwd=repo.path).stdout == "no changes\n"
        repo.write({"a.py": "a = 2\n"})
        done = run_hostlib(
            "review", "HEAD", "--format", "json", "--exit-code", "--", "a.py", cwd=repo.path
        )
        assert (
            done.returncode,
            json.loads(done.stdout)["files"][0]["structural_diff"]["mode"],
        ) == (1, "structural")
        for args, cause in (
            (["-C", tmp_path], "not a git repository"),
            (["nothing"], "unknown revision 'nothing'"),
        ):
            done = run_hostlib("review", *args, cwd=repo.path)
            assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
            assert cause in done.stderr


@pytest.mark.parametrize("format", ["terminal", "llm", "markdown", "html", "github"])
def test_a_review_decodes_and_parses_each_side_once(monkeypatch, format):
    calls = []

    def counted(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *args: calls.append(name) or real(*args))

    counted(source, "_decode")
    counted(parsing, "run_parser")
    counted(reparsing, "run_parser")
    before = "def total(items):\n    return sum(item.price for item in items)\nprint(total(cart))\n"
    files = [
        hostlib.FileChange("a.py", before + "x = 1\n", before.replace("total", "cost") + "x = 2\n"),
        hostlib.FileChange("b.py", before, ""),
        hostlib.FileChange("c.py", "y = 3\n", "y = 3\n" + before),
    ]
    review = hostlib.review_diff(files=files, jobs=0)
    assert review.groups and review.cross_file_moves
    hostlib.render_review(review, format, syntax=False)
    # The search for loose ends reads c.py as well, since it has a name that went.
    assert calls.count("run_parser") == 2 * len(files) + 1
    assert calls.count("_decode") <= 2 * len(files) + 2
