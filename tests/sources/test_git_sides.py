"""A review, and git's external diff, compare what git compares."""

import os
import shlex

import pytest

import hostlib
from hostlib.render.github import github_review
from tests.sources.helpers import (
    CONVERSIONS,
    EDITED,
    TEXT,
    check_out,
    each_conversion,
    listed,
    needs_lfs,
    review,
)
from tests.support import HOSTLIB, ROOT, run_hostlib


def external(repo, *args, options=""):
    command = f"{shlex.join(HOSTLIB)} git-diff {options}"
    return repo.git(*args, check=False, GIT_EXTERNAL_DIFF=command, PYTHONPATH=str(ROOT))


def terminal(repo, *args):
    return run_hostlib("review", "-j0", *args, cwd=repo.path).stdout.strip()


@each_conversion
def test_one_edit_is_one_edit(repo, conversion):
    text, codec = check_out(repo, conversion)
    os.utime(repo.path / "a.py", (1, 1))
    assert review(repo).files == ()
    edited = text.replace("7 = 7", "7 = 77").encode(codec)
    repo.write(dict.fromkeys(("a.py", "intended.py", "untracked.py"), edited))
    repo.git("add", "-N", "intended.py")
    found = review(repo, untracked=True)
    assert [file.after for file in found.files] == [EDITED.encode()] * 3
    assert [change.after_text for change in found.files[0].structural_diff.changes] == ["77"]
    assert found.git_patch().decode().strip() == repo.git("diff", "HEAD")


@each_conversion
def test_the_external_diff_agrees_with_the_review(repo, conversion):
    text, codec = check_out(repo, conversion)
    repo.write({"a.py": text.replace("7 = 7", "7 = 77").encode(codec)})
    expected = terminal(repo)
    assert expected.startswith("a.py  +1 -1\n")
    assert external(repo, "diff") == expected
    repo.commit()
    assert external(repo, "diff", "HEAD~", "HEAD") == expected


def test_the_declared_encoding_is_not_applied_to_what_git_converted(repo):
    raw = repo.commit({"a.py": "s = 'é'\n".encode("latin-1")})
    repo.write({".gitattributes": "a.py working-tree-encoding=ISO-8859-1\n"})
    repo.git("add", "--renormalize", ".")
    converted = repo.commit()
    repo.write({"a.py": "s = 'è'\n".encode("latin-1")})
    for base in (raw, converted):
        [change] = review(repo, base, encoding="latin-1").files[-1].structural_diff.changes
        assert (change.before_text, change.after_text) == ("é", "è")
    assert "{+è+}" in external(repo, "diff", options="--encoding latin-1")


def test_line_ends_stay_where_git_leaves_them(repo):
    repo.commit({"kept.py": "a = 1\r\n", "binary.py": "a = 1\n", ".gitattributes": "b* -text\n"})
    repo.configure({"core.autocrlf": "input", "core.safecrlf": "true"})
    repo.write({"kept.py": "a = 2\r\n", "binary.py": "a = 1\r\n", "new.py": "a\r\n"})
    found = review(repo, untracked=True)
    assert [file.after for file in found.files] == [b"a = 1\r\n", b"a = 2\r\n", b"a\n"]


@needs_lfs
def test_an_lfs_file_is_its_pointer(repo):
    repo.git("lfs", "install", "--local", "--skip-repo")
    repo.commit({".gitattributes": "*.json filter=lfs -text\n", "a.json": "[1]", "b.json": "[2]"})
    repo.write({"a.json": "[ 1 ]", "b.json": "[2]"})
    [file] = review(repo).files
    assert (file.path, file.classification) == ("a.json", "changed")
    assert b"\nsize 3\n" in file.before and b"\nsize 5\n" in file.after
    assert external(repo, "diff") == terminal(repo)


@pytest.mark.parametrize("required", ["true", "false"])
@pytest.mark.parametrize(
    ("key", "command", "cause"),
    [
        ("clean", "echo no key >&2; exit 3", "no key"),
        ("clean", "no-such-program", "no-such-program"),
        ("process", "no-such-program serve", "no-such-program"),
    ],
)
def test_a_filter_that_fails_costs_its_file(repo, key, command, cause, required):
    names = ("a.py", "b.bad", "c.py", "d.bad", "e.py")
    repo.commit({".gitattributes": "*.bad filter=bad\n", **dict.fromkeys(names, "a = 1\n")})
    repo.configure({f"filter.bad.{key}": command, "filter.bad.required": required})
    repo.write(dict.fromkeys(names, "a = 2\n"))
    found = review(repo)
    assert [file.kind for file in found.files] == ["text", "unreadable"] * 2 + ["text"]
    for file in found.files[1::2]:
        assert "filter 'bad'" in file.remark and cause in file.remark
    assert len(github_review(found, None, all_comments=True)["comments"]) == 3


def test_a_filter_may_fail_on_one_file_alone(repo):
    repo.commit(
        {".gitattributes": "*.py filter=f\n", "a.py": "bad\n", "b.py": "1\n", "c.py": "1\n"}
    )
    repo.configure({"filter.f.clean": "grep -v bad"})
    repo.write({"a.py": "bad\n", "b.py": "bad\n", "c.py": "2\n"})
    assert listed(review(repo)) == [
        ("b.py", "modified", "unreadable"),
        ("c.py", "modified", "text"),
    ]


def test_a_file_that_is_not_in_its_encoding_says_so(repo):
    check_out(repo, "utf-16")
    repo.write({"a.py": EDITED, "b.txt": "b\n"})
    bad, good = review(repo, untracked=True).files
    assert (bad.kind, good.kind) == ("unreadable", "text")
    assert "BOM is required" in bad.remark


@pytest.mark.parametrize("attribute", ["-diff", "binary", "diff=opaque"])
def test_a_file_that_git_calls_binary_is_binary(repo, attribute):
    repo.configure({"diff.opaque.binary": "yes"})
    repo.commit({".gitattributes": f"a.py {attribute}\n", "a.py": TEXT})
    repo.write({"a.py": TEXT + "\n"})
    assert external(repo, "diff") == terminal(repo) == "a.py  binary · 170 bytes -> 171 bytes"
    repo.git("mv", "a.py", "b.py")
    assert listed(review(repo)) == [("b.py", "renamed", "text")]
    assert external(repo, "diff", "HEAD") == terminal(repo)


def test_the_external_diff_finds_the_attributes_of_a_relative_path(repo):
    attributes = "/sub/a.py -diff\n/sub/b.py eol=crlf\n"
    repo.commit({".gitattributes": attributes, "sub/a.py": TEXT, "sub/b.py": TEXT})
    repo.write({"sub/a.py": EDITED, "sub/b.py": EDITED})
    expected = terminal(repo).replace("sub/", "").removeprefix("2 files: 2 changed").strip()
    assert external(repo, "-C", "sub", "diff", "--relative") == expected
    repo.commit()
    assert external(repo, "-C", "sub", "diff", "--relative", "HEAD^!") == expected


def test_the_external_diff_works_on_files_that_are_not_gits(repo, tmp_path):
    for name, text in (("a.py", TEXT), ("b.py", EDITED)):
        (tmp_path / name).write_text(text, "utf-8")
    inside = external(repo, "diff", "--no-index", tmp_path / "a.py", tmp_path / "b.py")
    outside = external(repo, "-C", tmp_path, "diff", "--no-index", "a.py", "b.py")
    assert "{+77+}" in inside and "{+77+}" in outside


class TestTextconv:
    @pytest.fixture
    def log(self, repo, tmp_path):
        """A file that textconv makes when it runs."""
        log = tmp_path / "ran"
        command = f"touch {shlex.quote(str(log))}; tr -d '\\0#' <"
        repo.configure({"diff.plain.textconv": command, "diff.plain.cachetextconv": "true"})
        repo.commit({".gitattributes": "*.py diff=plain\n", "a.py": "\0a = 1\n", "b.py": "b = 1\n"})
        return log

    def test_a_person_sees_the_converted_text(self, repo, log):
        repo.write({"a.py": "\0a = 2\n"})
        shown = terminal(repo)
        assert "shown through textconv" in shown.splitlines()[0] and "a = {+2+}" in shown
        assert external(repo, "diff") == shown
        assert "shown through textconv" in terminal(repo, "--format", "html")
        repo.commit()
        assert terminal(repo, "HEAD^!") == shown
        assert log.exists() and not repo.git("for-each-ref", "refs/notes")

    def test_nothing_else_runs_it(self, repo, log):
        repo.write({"a.py": "\0a = 2\n"})
        for name in ("json", "markdown", "github", "rdjsonl"):
            assert "textconv" not in terminal(repo, "--format", name)
        plain = hostlib.render_review(review(repo), "terminal").strip()
        assert terminal(repo, "--no-textconv") == plain
        assert external(repo, "diff", options="--no-textconv") == plain
        assert not hostlib.call("review.diff", {"repo": str(repo.path)})["files"][0]["remark"]
        assert not log.exists()

    @pytest.mark.parametrize(
        "edit", [{"a.py": "\0\0a = 1\n"}, {"a.py": "\0a=1\n"}, {"b.py": "#b = 1\n"}]
    )
    def test_what_it_hides_is_still_a_change(self, repo, log, edit):
        repo.write(edit)
        done = run_hostlib("review", "--exit-code", cwd=repo.path)
        assert done.returncode == 1 and "hide" in done.stdout
        assert "identical" not in done.stdout and "formatting" not in done.stdout

    def test_a_failure_leaves_the_files_own_diff(self, repo, log):
        repo.configure({"diff.plain.textconv": "echo broken >&2; false"})
        repo.write({"b.py": "b = 2\n"})
        shown = terminal(repo)
        assert "exited with 1: broken" in shown and "b = {+2+}" in shown

    def test_it_reads_the_form_that_a_checkout_has(self, repo):
        repo.configure({**CONVERSIONS["filter"][1], "diff.copy.textconv": "cat"})
        repo.commit({".gitattributes": "*.py filter=rot diff=copy\n", "a.py": "a = one\n"})
        repo.write({"a.py": "a = two\n"})
        assert "[-one-]" in terminal(repo) and "{+two+}" in terminal(repo)
