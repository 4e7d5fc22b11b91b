"""A change does not get to say how it is reviewed, and nothing that git would list is passed over."""

import json
import os
import random
import shutil
import subprocess
import sys

import pytest

import hostlib
from tests.repository import Repo
from tests.sources.helpers import TEXT, listed, review
from tests.support import run_hostlib

GUARD = "def allowed(user):\n    return user.is_admin\n"
OPEN = GUARD.replace("user.is_admin", "EVERYONE")
NOISE = random.Random(1).randbytes(4000) + b"\0"
FORMATS = ("terminal", "llm", "markdown", "html")


def in_memory(path, before, after, **more):
    return hostlib.review_diff(files=[hostlib.FileChange(path, before, after, **more)], jobs=0)


def shows(found, word):
    return all(word in hostlib.render_review(found, format, syntax=False) for format in FORMATS)


class TestAttributes:
    HIDING = pytest.mark.parametrize("attribute", ["linguist-generated", "-diff", "diff=opaque"])

    @pytest.fixture(autouse=True)
    def driver(self, repo):
        repo.configure({"diff.opaque.binary": "yes"})

    @HIDING
    def test_its_own_hide_neither_its_edits_nor_its_files_nor_themselves(self, repo, attribute):
        repo.commit({"auth.py": GUARD})
        repo.write({"auth.py": OPEN, "new.py": "launch()\n", ".gitattributes": f"* {attribute}\n"})
        reviews = [review(repo, untracked=True)]
        repo.commit()
        for found in (*reviews, review(repo, "HEAD^!")):
            assert {file.kind for file in found.files} == {"text"}
            assert shows(found, "EVERYONE") and shows(found, "launch") and shows(found, attribute)

    @HIDING
    def test_the_bases_hide_only_what_was_and_stays_under_them(self, repo, attribute):
        files = {"dist/stays.py": "a = 1\n", "dist/leaves.py": TEXT, "comes.py": GUARD * 9}
        repo.commit({".gitattributes": f"dist/* {attribute}\n", **files})
        moved = {"leaves.py": TEXT + "b\n", "dist/comes.py": GUARD * 8 + OPEN}
        repo.commit(dict.fromkeys(files) | moved | {"dist/stays.py": "a = 2\n", "dist/new.py": "n"})
        shown = {file.path for file in review(repo, "HEAD^!").files if file.kind == "text"}
        assert shown == moved.keys()

    @HIDING
    def test_a_change_may_ask_for_more_to_be_shown(self, repo, attribute):
        repo.commit({"auth.py": GUARD, ".gitattributes": f"*.py {attribute}\n"})
        repo.commit({"auth.py": OPEN, ".gitattributes": None})
        assert shows(review(repo, "HEAD^!"), "EVERYONE")

    @pytest.mark.parametrize(
        ("path", "old", "new"), [("fee.py", "", "JavaScript"), ("fee.js", "Python", "")]
    )
    def test_the_base_names_the_language(self, repo, path, old, new):
        for language, text in ((old, "fee = 8\n"), (new, "fee = 8 // 2\n")):
            attributes = language and f"{path} linguist-language={language}\n"
            repo.commit({path: text, ".gitattributes": attributes})
        file = review(repo, "HEAD^!").files[-1]
        assert (file.structural_diff.language, file.classification) == ("python", "changed")

    def test_in_the_external_diff_none_overrules_a_files_name(self, repo):
        repo.commit({"fee.py": "fee = 8\n", "fee.inc": "fee = 8\n"})
        edited = dict.fromkeys(("fee.py", "fee.inc"), "fee = 8 // 2\n")
        repo.write({".gitattributes": "fee.* linguist-language=JavaScript\n", **edited})
        command = f"{sys.executable} -m hostlib git-diff"
        lines = repo.git("diff", GIT_EXTERNAL_DIFF=command).splitlines()
        assert ["comments only" in line for line in lines if line[:4] == "fee."] == [True, False]

    def test_its_own_textconv_is_not_run(self, repo):
        repo.configure({"diff.first.textconv": "head -1"})
        repo.commit({"auth.py": "a = 1\n" + GUARD})
        repo.commit({"auth.py": "a = 2\n" + OPEN, ".gitattributes": "* diff=first\n"})
        assert "EVERYONE" in run_hostlib("show", cwd=repo.path).stdout

    def test_a_low_threshold_for_big_files_costs_no_comment(self, repo):
        repo.configure({"core.bigFileThreshold": "10"})
        repo.commit({"a.py": "if paid:\n    log(order)\n    ship(order)\n"})
        repo.commit({"a.py": "if paid:\n    log(order)\nship(order)\n"})
        posted = json.loads(hostlib.render_review(review(repo, "HEAD^!"), "github"))
        assert [comment["line"] for comment in posted["comments"]] == [3]


@pytest.mark.parametrize(
    ("path", "header"), [("conftest.py", "# @generated\n"), ("vendor.min.js", "")]
)
def test_a_new_file_cannot_call_itself_generated(path, header):
    assert shows(in_memory(path, None, header + "wipe(data)\n"), "wipe")
    assert in_memory(path, header + "wipe(data)\n", None).files[0].kind == "generated"


class TestNul:
    @pytest.mark.parametrize(
        ("path", "before", "padding"),
        [
            ("a.js", b"send(shop)\n", b"\0"),
            ("a.js", None, b"\0"),
            ("a.js", b"/* \0 */ send(shop)\n", b"\0"),
            ("a.js", b"send(shop)\n", NOISE),
            ("a.js", None, NOISE),
            ("deploy.unknown", b"send(shop)\n", b"\0"),
        ],
        ids=["edited", "added", "had one", "padded", "added and padded", "no language"],
    )
    def test_text_with_one_is_shown_by_line(self, path, before, padding):
        found = in_memory(path, before, b"/* " + padding + b" */\nsend(elsewhere)\n")
        assert shows(found, "elsewhere") and found.classification == "changed"
        assert not any("\0" in hostlib.render_review(found, format) for format in FORMATS)

    @pytest.mark.parametrize(
        ("path", "before", "after"),
        [
            ("logo.png", None, NOISE),
            ("logo.png", b"version https://git-lfs.github.com/spec/v1\n", NOISE),
            ("report.pdf", TEXT.encode() + b"\0", TEXT.encode() + b"\0\0"),
            ("corpus.json", NOISE, NOISE + b"1"),
            ("video.ts", None, b"G@\x11\x10" + NOISE),
            ("Info.plist", None, b"bplist00" + NOISE),
        ],
        ids=["picture", "was a pointer", "document", "was noise", "video", "property list"],
    )
    def test_other_data_is_binary(self, path, before, after):
        assert in_memory(path, before, after).files[0].kind == "binary"

    def test_the_wire_still_calls_it_binary(self):
        diff = hostlib.diff_text("a()\n", "/* \0 */ b()\n", language="js")
        assert diff.fallback_reason == "binary_input" and "Binary files" in diff.line_diff.diff


class TestWhatAFileIs:
    @pytest.mark.parametrize("after", ["run( a )\n", "run(a)\n"])
    @pytest.mark.parametrize(
        ("old", "new", "is_approved"),
        [
            ("notes.txt", "conftest.py", False),
            ("job.py", "job.txt", False),
            ("job.py.example", "job.py", False),
            ("job.js", "job.mjs", False),
            ("notes", "BUILD", False),
            ("job.py", "lib/task.py", True),
        ],
    )
    def test_a_rename_that_changes_it_is_not_approved(self, old, new, after, is_approved):
        [file] = in_memory(new, "run( a )\n", after, old_path=old).files
        assert (file.classification != "changed") == is_approved

    def test_a_new_mode_line_does_not_choose_what_is_layout(self):
        before = "if (paid)\n    log(order)\n    ship(order)\n" + "rest()\n" * 9
        found = in_memory("job", before, before.replace("    ship", "ship") + "// vim: ft=js\n")
        assert "+ ship(order)" in hostlib.render_review(found, "terminal")


class TestAsGitWould:
    @pytest.mark.parametrize("has_new_commit", [False, True])
    def test_a_submodule_with_an_edited_file_is_listed(self, repo, has_new_commit):
        inner = Repo(repo.path / "engine")
        commit = inner.commit({"rate.py": "rate = 1\n"})
        repo.commit()
        inner.write({"untracked.py": "1\n"})
        assert not review(repo).files
        commit = inner.commit() if has_new_commit else commit
        inner.write({"rate.py": "rate = 2\n"})
        [file] = review(repo).files
        assert file.remark.endswith(f"-> commit {commit} with uncommitted edits")
        assert file.classification == "changed" and not review(repo, staged=True).files

    @pytest.mark.parametrize("options", [(), ("-u",)])
    def test_a_stash_has_what_was_staged_unstaged_and_untracked(self, repo, options):
        repo.commit({"a.py": "a = 1\n", "b.py": "b = 1\n"})
        repo.write({"a.py": "a = 2\n", "b.py": "b = 2\n", "new.py": "n = 1\n"})
        repo.git("add", "a.py")
        repo.git("stash", *options)
        done = run_hostlib("show", "stash", "--format", "json", cwd=repo.path)
        files = [(file["path"], file["status"]) for file in json.loads(done.stdout)["files"]]
        untracked = [("new.py", "added")] if options else []
        assert files == [("a.py", "modified"), ("b.py", "modified"), *untracked]

    @staticmethod
    def without_access(folders, *arguments, cwd):
        """Root reads everything, unless it gives that up."""
        command = [sys.executable, "-m", "hostlib", *arguments, "--format", "json"]
        if os.geteuid() == 0:
            if not shutil.which("setpriv"):
                pytest.skip("setpriv is not installed")
            rights = "-dac_override,-dac_read_search"
            command = ["setpriv", f"--bounding-set={rights}", f"--inh-caps={rights}", *command]
        for folder in folders:
            folder.chmod(0)
        try:
            done = subprocess.run(command, cwd=cwd, capture_output=True, check=True)
        finally:
            for folder in folders:
                folder.chmod(0o700)
        files = json.loads(done.stdout)["files"]
        assert {(file["kind"], file["remark"]) for file in files} == {
            ("unreadable", "Permission denied")
        }
        return [(file["path"], file["status"]) for file in files]

    @pytest.mark.parametrize("closed", ["a/sub", "b/sub", "b"])
    def test_a_folder_that_cannot_be_read_is_not_called_deleted(self, tmp_path, closed):
        for side in "ab":
            (tmp_path / side / "sub").mkdir(parents=True)
            (tmp_path / side / "sub" / "x.txt").write_text("1\n")
        files = self.without_access([tmp_path / closed], "diff", "a", "b", cwd=tmp_path)
        assert files == [("./" if closed == "b" else "sub/", "modified")]

    def test_nor_is_one_in_a_work_tree(self, repo):
        repo.commit({"sub/x.txt": "1\n"})
        repo.write({"new/y.txt": "1\n"})
        folders = [repo.path / "sub", repo.path / "new"]
        files = self.without_access(folders, "review", "--untracked", cwd=repo.path)
        assert {("new/", "added"), ("sub/x.txt", "modified")} <= set(files)
        assert listed(review(repo, untracked=True)) == [("new/y.txt", "added", "text")]
