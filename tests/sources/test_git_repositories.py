"""A review in each kind of repository: what it lists, what it costs, and what it leaves alone."""

import os
import pickle
import shutil

import pytest

import hostlib
from tests.repository import Repo
from tests.sources.helpers import EDITED, TEXT, listed, needs_lfs, paths, review, state_of

FORMATS = ("terminal", "html", "markdown", "github", "rdjsonl")


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """Runs a function, and gives its result and the git commands that were started."""

    def traced(function):
        trace = tmp_path / "trace"
        trace.write_text("")
        with monkeypatch.context() as patch:
            patch.setenv("GIT_TRACE", str(trace))
            result = function()
        lines = trace.read_text().splitlines()
        return result, [
            line.split("built-in: git ")[1].split()[0] for line in lines if "built-in: git " in line
        ]

    return traced


@pytest.mark.parametrize("setup", ["plain", "split", pytest.param("lfs", marks=needs_lfs)])
def test_nothing_is_written(repo, setup):
    if setup == "lfs":
        repo.git("lfs", "install", "--local", "--skip-repo")
    repo.configure({"core.splitIndex": str(setup == "split"), "core.autocrlf": "input"})
    files = {
        "a.py": TEXT,
        "touched.py": "t\n",
        "c.bin": "1",
        ".gitattributes": "*.bin filter=lfs\n",
    }
    repo.commit(files)
    shutil.rmtree(repo.path / ".git/hooks")
    repo.write({"a.py": EDITED, "touched.py": "t\r\n", "copy.py": TEXT, "c.bin": "22"})
    for path in repo.path.rglob("*"):
        os.utime(path, (1, 1))
    before = state_of(repo.path)
    assert paths(review(repo, untracked=True)) == ["a.py", "c.bin", "copy.py"]
    assert len(review(repo, "HEAD^!").files) == 4
    after = state_of(repo.path)
    assert after.keys() == before.keys()
    # git touches a shared index whenever it reads one.
    assert [p for p in before if before[p] != after[p] and "sharedindex" not in p.name] == []


@pytest.mark.parametrize("key", [None, "clean", "process"])
def test_more_files_start_no_more_processes(repo, commands, key):
    names = [f"{n}.txt" for n in range(60)]
    repo.commit({".gitattributes": "*.txt eol=crlf filter=gone\n", **dict.fromkeys(names, "a\n")})
    repo.configure({f"filter.gone.{key}": "no-such-program"} if key else {})
    repo.write({name: f"{name}\r\n" for name in names})
    few, all_of_them = (commands(lambda n=n: review(repo, paths=names[:n])) for n in (2, 60))
    assert len(all_of_them[0].files) == 60
    assert all_of_them[1] == few[1]


class TestPartialClone:
    @pytest.fixture
    def clone(self, repo, tmp_path):
        repo.configure({"uploadpack.allowFilter": "true", "uploadpack.allowAnySHA1InWant": "true"})
        for step in range(3):
            files = {f"d{n}/m.py": f"x{n} = {step}\n" for n in range(8)}
            files |= {
                f"d{n}/.gitattributes": f"m.py linguist-language=l{n}{step}\n" for n in (0, 1)
            }
            repo.commit({**files, f"moved{step}.py": TEXT + f"y = {step}\n"})
            repo.write({f"moved{step}.py": None})
        return Repo(tmp_path / "clone", "clone", "--filter=blob:none", repo.path.as_uri())

    @pytest.mark.parametrize("revisions", [["HEAD~2", "HEAD~"], ["HEAD~"]])
    def test_blobs_come_in_one_fetch_and_are_kept(self, clone, commands, revisions):
        found, started = commands(lambda: review(clone, *revisions))
        assert [file.kind for file in found.files] == ["text"] * 11
        assert (found.files[-1].status, started.count("fetch")) == ("renamed", 1)
        assert "fetch" not in commands(lambda: review(clone, *revisions))[1]

    def test_only_what_was_asked_for_is_fetched(self, clone):
        assert paths(review(clone, "HEAD~^!", paths=["d5"])) == ["d5/m.py"]
        missing = clone.git("rev-list", "--objects", "--missing=print", "HEAD")
        assert "?" + clone.git("rev-parse", "HEAD~:d6/m.py") in missing

    def test_a_remote_that_is_gone_is_tried_once(self, repo, clone, commands):
        shutil.rmtree(repo.path)
        found, started = commands(lambda: review(clone, "HEAD^!"))
        assert "was not fetched" in found.files[0].remark
        assert (found.classification, started.count("fetch")) == ("changed", 1)


@pytest.mark.parametrize("staged", [False, True])
def test_every_kind_of_conflict_is_flagged_once(repo, staged):
    repo.commit(dict.fromkeys(("both.py", "ours.py", "theirs.py", "sub/ok.py"), "a = 0\n"))
    repo.git("checkout", "-qb", "topic")
    repo.commit(
        {
            "both.py": "a = 1\n",
            "added.py": "b\n",
            "ours.py": None,
            "theirs.py": "c\n",
            "sub/ok.py": "d\n",
        }
    )
    repo.git("checkout", "-q", "main")
    repo.commit({"both.py": "a = 2\n", "added.py": "e\n", "ours.py": "f\n", "theirs.py": None})
    repo.git("merge", "topic", check=False)
    repo.write({"both.py": "a = 2\n"})
    found = review(repo, staged=staged, untracked=not staged)
    conflicts = [
        (name, "unmerged", "text") for name in ("added.py", "both.py", "ours.py", "theirs.py")
    ]
    assert listed(found) == sorted([*conflicts, ("sub/ok.py", "modified", "text")])
    assert {file.classification for file in found.files} == {"changed"}
    assert paths(review(repo, staged=staged, paths=["ours.py"])) == ["ours.py"]
    assert listed(hostlib.review_diff(repo=repo.path / "sub", staged=staged, jobs=0)) == listed(
        found
    )


def test_a_review_is_a_value(repo):
    repo.commit({"a.py": TEXT})
    repo.write({"a.py": EDITED})
    expected = [hostlib.render_review(review(repo), name) for name in FORMATS]
    found = review(repo)
    shutil.rmtree(repo.path)
    for each in (found, pickle.loads(pickle.dumps(found))):
        assert [hostlib.render_review(each, name) for name in FORMATS] == expected
        assert b"+x7 = 77\n" in each.git_patch()


@pytest.mark.parametrize("kind", ["LITERAL", "GLOB", "NOGLOB", "ICASE"])
def test_the_environment_does_not_change_what_is_listed(repo, monkeypatch, kind):
    repo.commit({"sub/a.py": "a = 1\n", "B.PY": "b = 1\n"})
    repo.write({"sub/a.py": "a = 2\n", "B.PY": "b = 2\n", "new.py": ""})
    repo.configure(
        {"diff.orderFile": "missing", "diff.noprefix": "true", "core.ignoreStat": "true"}
    )
    monkeypatch.setenv(f"GIT_{kind}_PATHSPECS", "1")
    assert paths(review(repo, untracked=True)) == ["B.PY", "new.py", "sub/a.py"]
    found = review(repo, paths=["*.py"])
    assert paths(found) == ["sub/a.py"] and b"+++ b/sub/a.py" in found.git_patch()


def test_odd_names_from_a_subdirectory(repo):
    names = [
        "line\nbreak",
        'a "b"',
        "-n",
        os.fsdecode(b"caf\xe9"),
        ":(top)x",
        "*",
        "git~1",
        "sub/a",
    ]
    repo.configure({"core.autocrlf": "true", "core.protectNTFS": "false"})
    repo.commit(dict.fromkeys(names, "a\n"))
    repo.write({name + end: "b\r\n" for name in names for end in ("", "2")})
    found = hostlib.review_diff(repo=repo.path / "sub", untracked=True, paths=[":!a2"], jobs=0)
    assert [file.after for file in found.files] == [b"b\n"] * 15


@pytest.mark.parametrize("how", [["--sparse-index", "in"], ["--no-cone", "/in/a.py"]])
def test_a_sparse_checkout_in_a_linked_work_tree(repo, tmp_path, how):
    files = {".gitattributes": "*.py eol=crlf\n", "out/.gitattributes": "b.py -diff\n"}
    repo.commit({**files, "in/a.py": TEXT, "out/b.py": TEXT})
    repo.commit({"out/b.py": EDITED})
    linked = tmp_path / 'a:"b'
    repo.git("worktree", "add", "-q", "--detach", linked)
    repo.path = linked
    repo.git("sparse-checkout", "set", *how)
    repo.write({"in/a.py": EDITED.replace("\n", "\r\n")})
    assert [file.after for file in review(repo).files] == [EDITED.encode()]
    assert [file.kind for file in review(repo, "HEAD~").files] == ["text", "binary"]


def test_a_bare_repository_and_longer_hashes(tmp_path, repo):
    source = Repo(tmp_path / "source", "init", "--object-format=sha256")
    source.commit({"a.py": TEXT, "b.py": "", ".gitattributes": "b.py -diff\n"})
    source.write({"a.py": EDITED})
    assert paths(review(source)) == ["a.py"]
    source.commit({"b.py": "b\n"})
    bare = Repo(tmp_path / "bare", "clone", "--bare", source.path.as_uri())
    assert [file.kind for file in review(bare, "HEAD^!").files] == ["text", "binary"]


def test_links_modes_submodules_and_pipes_in_the_work_tree(repo):
    inner = Repo(repo.path / "module")
    inner.commit({"m": "1"})
    repo.commit({"link": "a\n", "run.sh": "a\n", "pipe": "a\n", "folder": "f\n"})
    commit = inner.commit({"m": "2"})
    repo.write({"link": None, "pipe": None, "folder": None, "folder/a": "b\n"})
    (repo.path / "link").symlink_to("run.sh")
    (repo.path / "run.sh").chmod(0o755)
    os.mkfifo(repo.path / "pipe")
    found = review(repo, untracked=True)
    assert [(file.path, file.kind, file.new_mode) for file in found.files] == [
        ("folder", "text", None),
        ("folder/a", "text", "100644"),
        ("link", "symlink", "120000"),
        ("module", "submodule", "160000"),
        ("pipe", "unreadable", "100644"),
        ("run.sh", "text", "100755"),
    ]
    assert found.files[3].remark.endswith(commit)


def test_a_corrupt_blob_costs_its_file(repo):
    repo.commit({"a.py": "a = 1\n", "b.py": "b = 1\n"})
    name = repo.git("rev-parse", "HEAD:a.py")
    blob = f".git/objects/{name[:2]}/{name[2:]}"
    repo.write({blob: None})
    repo.write({blob: "", "a.py": "a = 2\n", "b.py": "b = 2\n"})
    assert [file.kind for file in review(repo).files] == ["unreadable", "text"]


def test_before_the_first_commit(repo):
    repo.configure({"core.autocrlf": "true"})
    repo.write({"a.py": "a\r\n", "b.py": "b\r\n"})
    repo.git("add", "-N", "a.py")
    assert [file.after for file in review(repo, untracked=True).files] == [b"a\n", b"b\n"]
    assert review(repo, staged=True).files == ()


class TestOneCommit:
    @pytest.fixture
    def merged(self, repo):
        repo.commit({"root": "r\n"})
        repo.git("checkout", "-qb", "topic")
        repo.commit({"theirs": "t\n"})
        repo.git("checkout", "-q", "main")
        repo.commit({"ours": "o\n"})
        repo.git("merge", "-q", "--no-edit", "topic")
        repo.write({"root": "not committed\n"})
        return repo

    def test_against_a_parent(self, merged):
        for revision, expected in {
            "topic^!": "theirs",
            "topic^-": "theirs",
            "HEAD^-": "theirs",
            "HEAD^-1": "theirs",
            "HEAD^-2": "ours",
            "HEAD^^!": "ours",
            "HEAD~2^!": "root",
        }.items():
            assert listed(review(merged, revision)) == [(expected, "added", "text")]

    def test_what_has_no_answer_says_why(self, merged):
        for revisions, cause in {
            ("HEAD^!",): "is a merge",
            ("HEAD^-3",): "no parent 3",
            ("HEAD^-0",): "no parent 0",
            ("HEAD~2^-",): "no parent 1",
            ("nothing^!",): "unknown revision 'nothing'",
            ("HEAD^{tree}^!",): "not a commit",
            ("topic^!", "HEAD"): "no second revision",
        }.items():
            with pytest.raises(hostlib.HostlibError, match=cause):
                review(merged, *revisions)
        with pytest.raises(hostlib.HostlibError, match="staged"):
            review(merged, "topic^!", staged=True)

    def test_the_end_of_a_shallow_clone_is_no_root(self, merged, tmp_path):
        clone = Repo(tmp_path / "clone", "clone", "--depth=1", merged.path.as_uri())
        with pytest.raises(hostlib.HostlibError, match="shallow"):
            review(clone, "HEAD^!")
