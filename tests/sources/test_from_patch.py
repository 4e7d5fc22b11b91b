"""Reviewing a patch, in a repository and without one."""

import json
from functools import partial
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hostlib
from hostlib.sources.patch.stream import parts_of
from tests.patches import LINES, git_bytes, varied_commit
from tests.support import own_schema, run_hostlib

FORMATS = ("terminal", "html", "markdown", "github", "rdjsonl", "llm", "patch")
HEAD = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n"
SMALL = (
    f"{HEAD}@@ -10,3 +10,3 @@ def total(a):\n     b = 2\n-    c = 41\n+    c = 42\n     return a\n"
)


@pytest.fixture
def review(tmp_path, monkeypatch):
    """Reviews a patch, by default outside any repository."""
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))

    def review(patch, repo=None, **options):
        folder = repo.path if repo else tmp_path
        return hostlib.review_diff(from_patch=patch, repo=folder, jobs=0, **options)

    return review


def content(review):
    return {key: value for key, value in review.to_dict().items() if key not in ("base", "head")}


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--binary",
        "--full-index -U1",
        "-U20 --stat -p",
        "--color --ws-error-highlight=all",
        "--no-prefix",
        "--src-prefix=old/tree/ --dst-prefix=new/",
        "--src-prefix=before: --dst-prefix=after:",
    ],
)
def test_the_result_is_that_of_reviewing_the_commit(repo, review, options):
    varied_commit(repo)
    patch = git_bytes(repo, "show", *options.split())
    whole = hostlib.review_diff("HEAD^!", repo=repo.path, jobs=0)
    assert content(review(patch, repo, base="HEAD^")) == content(whole)
    repo.git("checkout", "-q", "HEAD^")
    assert content(review(patch, repo)) == content(whole)


def test_a_binary_patch_needs_only_the_before_side(repo, review):
    varied_commit(repo)
    patch, whole = (
        git_bytes(repo, "format-patch", "-1", "--stdout"),
        hostlib.review_diff("HEAD^!", repo=repo.path, jobs=0),
    )
    assert b"\ndelta " in patch and b"\nliteral " in patch
    repo.git("reset", "-q", "--hard", "HEAD^")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert [file.after for file in review(patch, repo).files] == [
        file.after for file in whole.files
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
    ],
)
def test_a_patch_as_windows_saves_it(review, saved):
    assert review(saved(SMALL)).to_dict() == review(SMALL).to_dict()


def test_a_series_is_reviewed_as_one_change(repo, review):
    start = repo.commit({"a.py": LINES, "b.py": "b = 1\n"})
    repo.commit({"a.py": LINES.replace("(3)", "(4)"), "c.py": "c = 1\n"})
    repo.git("mv", "a.py", "d.py")
    repo.commit({"d.py": LINES.replace("(3)", "(5)"), "c.py": None, "b.py": None})
    series = git_bytes(repo, "format-patch", "--stdout", start)
    whole = hostlib.review_diff(start, "HEAD", repo=repo.path, jobs=0)
    assert content(review(series, repo, base=start)) == content(whole)
    with pytest.raises(hostlib.HostlibError, match=r"'d\.py' twice"):
        review(series)


def test_two_files_may_swap_their_names(repo, review):
    repo.commit({"a": "one\n", "b": "two\n"})
    swap = "".join(
        f"diff --git a/{x} b/{y}\nrename from {x}\nrename to {y}\n" for x, y in ("ab", "ba")
    )
    assert [(file.path, file.after) for file in review(swap, repo).files] == [
        ("a", b"two\n"),
        ("b", b"one\n"),
    ]


class TestTheBase:
    CODE = "x = 1\na=1\ny = 2\n"

    def patch(self, index="", path="a.py", hunk="@@ -1,3 +1,3 @@\n x = 1\n-a=1\n+a = 1\n y = 2\n"):
        return f"diff --git a/{path} b/{path}\n{index}--- a/{path}\n+++ b/{path}\n{hunk}"

    def index(self, repo, revision):
        return f"index {repo.git('rev-parse', revision)}..1234567 100644\n"

    def test_it_may_be_only_in_the_work_tree(self, repo, review):
        repo.write({"a.py": self.CODE})
        assert review(self.patch(), repo).classification == "formatting_only"

    def test_another_paths_blob_is_compared_and_not_approved(self, repo, review):
        repo.commit({"a.py": "s = '''\n" + self.CODE + "'''\n", "b.py": self.CODE})
        found = review(self.patch(self.index(repo, "HEAD:b.py")), repo)
        assert found.classification == "changed" and found.files[0].structural_diff.changes
        for format in ("terminal", "llm", "markdown"):
            assert "not known to be this file" in hostlib.render_review(found, format).replace(
                "&#39;", "'"
            )

    def test_an_old_version_counts_only_if_the_caller_names_it(self, repo, review):
        old = repo.commit({"a.py": self.CODE})
        repo.commit({"a.py": "new = 1\n"})
        patch = self.patch(self.index(repo, f"{old}:a.py"))
        assert review(patch, repo).classification == "changed"
        assert review(patch, repo, base=old).classification == "formatting_only"

    def test_the_text_counts_and_not_the_blob_that_is_named_as_the_result(self, repo, review):
        repo.commit({"a.py": self.CODE, "b.py": self.CODE.replace("a=1", "a = 1")})
        index = (
            f"index {repo.git('rev-parse', 'HEAD:a.py')}..{repo.git('rev-parse', 'HEAD:b.py')}\n"
        )
        assert (
            b"evil" in review(self.patch(index).replace("+a = 1", "+a = evil"), repo).files[0].after
        )

    @pytest.mark.parametrize(
        "hunk",
        [
            "@@ -2,2 +6,2 @@\n-a=1\n+a = 1\n y = 2\n",
            "@@ -2,2 +2,2 @@\n a=1\n-y = 2\n+y=2\n",
        ],
        ids=["by its new line number", "for lack of context below"],
    )
    def test_a_hunk_that_git_would_put_elsewhere_is_not_approved(self, repo, review, hunk):
        repo.commit({"a.py": f"{self.CODE}s = '''\n{self.CODE}''' if x else 1\na=1\ny = 2\n"})
        git_bytes(repo, "apply", stdin=self.patch(hunk=hunk).encode())
        assert (repo.path / "a.py").read_text().startswith(self.CODE)
        repo.git("checkout", ".")
        assert review(self.patch(hunk=hunk), repo).classification == "changed"

    def test_a_file_that_git_would_read_by_another_name_is_not_approved(self, repo, review):
        repo.commit({"a.py": self.CODE, "src/a.py": self.CODE})
        patch = self.patch().replace("a/a.py", "src/a.py").replace("b/a.py", "src/a.py")
        assert review(patch, repo).classification == "changed"

    def test_a_misstated_old_mode_does_not_hide_a_new_one(self, repo, review):
        repo.commit({"a.py": self.CODE})
        [file] = review(self.patch("old mode 100755\nnew mode 100755\n"), repo).files
        assert (file.old_mode, file.new_mode, file.classification) == (
            "100644",
            "100755",
            "changed",
        )

    @pytest.mark.parametrize(
        "path", ["../secret", "link/secret", ".git/secret", ".env", "{top}/secret"]
    )
    def test_no_path_reaches_a_private_file(self, repo, review, path):
        repo.commit({".gitignore": ".env\n"})
        repo.write(dict.fromkeys(["../secret", ".git/secret", ".env"], "password\n"))
        (repo.path / "link").symlink_to("..")
        patch = self.patch(path=path.format(top=repo.path.parent), hunk="@@ -0,0 +1 @@\n+new\n")
        [file] = review(patch, repo).files
        assert b"password" not in file.before + file.after and file.after

    def test_its_own_attributes_and_headers_hide_nothing(self, repo, review):
        repo.commit({"a.py": "x = 1\n"})
        repo.commit({"a.py": "x = 2\n", ".gitattributes": "*.py linguist-generated\n"})
        assert {file.kind for file in review(git_bytes(repo, "show"), repo).files} == {"text"}
        forged = self.patch(hunk="@@ -1,2 +1,2 @@\n # @generated\n-a = 1\n+a = 2\n")
        assert review(forged).files[0].kind == "text"


class TestHunksAlone:
    def test_they_are_compared_by_syntax_on_their_true_lines(self, review):
        found = review(SMALL)
        own_schema("review.diff.response").validate(found.to_dict())
        [change] = found.files[0].structural_diff.changes
        assert (change.before_text, change.after_text, change.after.start_row) == ("41", "42", 10)
        assert not found.files[0].syntax_errors
        assert hostlib.render_review(found, "terminal", context=9).splitlines() == [
            "a.py  only the patch's hunks were seen · +1 -1",
            "@@ def total(a):",
            "10       b = 2",
            "11 -     c = [-41-]",
            "11 +     c = {+42+}",
            "12       return a",
        ]

    @pytest.mark.parametrize("name", ["a.py", "a.unknown", "a.ipynb", "Cargo.lock"])
    def test_whitespace_is_shown_and_no_line_is_made_up(self, review, name):
        hunks = "@@ -10,2 +10,2 @@\n-c=1\n+c = 1\n d\n@@ -13 +20 @@\n-e\n+f\n"
        found = review((HEAD + hunks).replace("a.py", name))
        lines = hostlib.render_review(found, "terminal").splitlines()
        assert [line[:4] for line in lines if line[:2].isdigit()] == [
            "10 -",
            "10 +",
            "11  ",
            "13 -",
            "20 +",
        ]
        assert found.classification == "changed"
        assert "L9 " not in hostlib.render_review(found, "html")
        assert bool(found.files[0].lock_warnings) == (name == "Cargo.lock")
        if diff := found.files[0].structural_diff.line_diff:
            assert diff.diff.endswith(hunks)

    def test_an_open_string_in_one_hunk_does_not_reach_the_next(self, review):
        hunks = (
            "@@ -3,2 +3,2 @@\n-old words\n+new words\n '''\n@@ -30 +30 @@\n-f(a, 41)\n+f(a, 42)\n"
        )
        changes = review(HEAD + hunks).files[0].structural_diff.changes
        assert [(each.before_text, each.after_text) for each in changes] == [
            ("old", "new"),
            ("41", "42"),
        ]

    @pytest.mark.parametrize("format", FORMATS)
    def test_every_format_takes_every_kind_of_file(self, repo, review, format):
        varied_commit(repo)
        found = review(git_bytes(repo, "show", "--", ":!image.bin", ":!added.bin"))
        assert {file.classification for file in found.files} == {"changed"}
        assert [move.name for move in found.cross_file_moves] == ["format_money"]
        assert "edited.py" in hostlib.render_review(found, format, expand=True)

    def test_what_a_patch_only_mentions_is_listed(self, review):
        found = review(
            "Only in new/docs: a.md\nBinary files old/i.png and new/i.png differ\ndiff -ru old/a.py new/a.py\n--- old/a.py\t2020\n+++ new/a.py\t2021\n@@ -1 +1 @@\n-a\n+b\n"
        )
        assert {file.path: file.kind for file in found.files} == {
            "a.py": "text",
            "i.png": "unreadable",
            "new/docs/a.md": "unreadable",
        }

    def test_paths_choose_among_the_files(self, review):
        patch = SMALL + SMALL.replace("a.py", "src/b.py")
        assert [file.path for file in review(patch, paths=["src"]).files] == ["src/b.py"]


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("a.patch", "names no file"),
        (SMALL[:-1], "middle of a line"),
        (SMALL.replace("+++ b/a.py", "+++ b/"), "no valid name"),
        (SMALL.rpartition("     return")[0], "ends too soon"),
        (SMALL + "+hidden\n", "more lines than its header"),
        (SMALL + "prose\n@@ -20 +20 @@\n-a\n+b\n", "belongs to no file"),
        (SMALL + "@@ -2 +2 @@\n-a\n+b\n", "out of order"),
        (HEAD + "@@ -1 +1 @@\n [-a-]{+b+}\n", "word diff"),
        ("diff --git a/a b/a\nindex 1234567..89abcde 100644\n", "has no hunk"),
        (SMALL.replace("---", "rename from x\nrename to y\n---"), "different paths"),
        (SMALL.replace("10,3", "2000000000,3"), "line numbers are too large"),
        (
            "diff --git a/a b/a\nnew file mode 100644\nGIT binary patch\nliteral 3\nA!!!!!\n\n",
            "corrupt",
        ),
        (
            "diff --git a/a b/a\nnew file mode 100644\nGIT binary patch\nliteral 999999999\nA!!!!!\n\n",
            "too large",
        ),
    ],
)
def test_a_malformed_patch_is_refused(review, patch, cause):
    with pytest.raises(hostlib.HostlibError, match=cause):
        review(patch)


def test_the_command_and_the_wire(tmp_path, review):
    (tmp_path / "a.patch").write_text(SMALL)
    run = partial(run_hostlib, cwd=tmp_path)
    answers = (
        run("review", "--from-patch", "-", "--format", "json", stdin=SMALL),
        run("review", "--from-patch", "a.patch", "--format", "json"),
        run("call", "review.diff", stdin=json.dumps({"from_patch": SMALL})),
    )
    assert [json.loads(each.stdout) for each in answers] == [
        review(tmp_path / "a.patch").to_dict()
    ] * 3
    assert "only a base" in run("review", "--from-patch", "a.patch", "--staged").stderr
    with open(tmp_path / "huge.patch", "wb") as huge:
        huge.truncate(129 << 20)
    assert "128 MiB" in run("review", "--from-patch", "huge.patch").stderr


PIECES = [
    *(SMALL + SMALL.replace("a.py", "b.txt")).encode().splitlines(keepends=True),
    *b"commit 1234567\n\n\\ No newline\nnew file mode 100644\nrename from a\nrename to b\n--- /dev/null\n".splitlines(
        keepends=True
    ),
    *b"@@ -0,0 +1 @@\nindex 1234..5678 160000\ndiff --cc a\nOnly in a: b\nGIT binary patch\n".splitlines(
        keepends=True
    ),
    *(b"\x1b[1m", b"\x1b[m", b"\r", b"\xff", b'"', SMALL.encode()),
]
EDITS = st.lists(
    st.tuples(st.integers(0, 20), st.integers(0, 2), st.sampled_from(PIECES)), max_size=4
)


def damaged(edits):
    lines = PIECES[:16]
    for at, size, piece in edits:
        lines[at : at + size] = [piece]
    return b"".join(lines)


@given(EDITS, st.integers(1, 200))
def test_nothing_is_lost_however_a_damaged_patch_arrives(edits, chunk_bytes):
    def parts(size):
        stream = BytesIO(damaged(edits))
        return list(parts_of(lambda _: stream.read(size)))

    found = parts(chunk_bytes)
    assert b"".join(part.data for part in found) == damaged(edits)
    assert [part.files for part in found if part.files] == [
        part.files for part in parts(9999) if part.files
    ]
    for part in found:
        if part.files and b"\x1b" not in part.data:
            assert b"".join(file.text for file in part.files).replace(
                b"\r", b""
            ) == part.data.replace(b"\r", b"")


@given(EDITS)
def test_a_damaged_patch_is_refused_or_has_all_its_lines(tmp_path_factory, edits):
    try:
        found = hostlib.review_diff(
            from_patch=damaged(edits), repo=tmp_path_factory.getbasetemp(), jobs=0
        )
    except hostlib.HostlibError as error:
        assert error.kind in ("invalid_parameter", "not_found")
        return
    for file in found.files:
        added = [
            line[1:]
            for line in file.entry.patch.split(b"\n")
            if line[:1] == b"+" and line[:4] != b"+++ "
        ]
        assert all(line in file.after for line in added)
        assert file.classification == "changed"
        assert not file.structural_diff or file.structural_diff.fallback_code != "internal_error"
    assert hostlib.render_review(found, "terminal")
