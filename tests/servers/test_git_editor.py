"""The editor server shows what git would show once the buffer is saved."""

import shutil

import pytest

from tests.servers.rpc import Editor
from tests.sources.helpers import EDITED, TEXT, check_out, each_conversion, needs_lfs

pytest.importorskip("pygls", reason="the [lsp] extra is not installed")

BOM = "\ufeff"
CRLF = TEXT.replace("\n", "\r\n")


@pytest.fixture
def editor(repo, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("GIT_TRACE", str(tmp_path / "trace"))
        editor = Editor()
    with editor:
        yield editor


def ask(editor, repo, text, name="a.py", **params):
    editor.open((repo.path / name).as_uri(), text)
    return editor.diff(**params)


def is_same(answer):
    return not (answer["changed"] or answer["formattingOnly"] or answer["hunks"])


def assert_only_the_edit_shows(editor, repo, text, **params):
    assert is_same(ask(editor, repo, text, **params))
    [change] = ask(editor, repo, text.replace("7 = 7", "7 = 77"), **params)["changes"]
    assert (change["afterText"], change["after"]["start"]) == ("77", {"line": 8, "character": 5})


@each_conversion
def test_one_edit_is_one_edit(repo, editor, conversion):
    text, codec = check_out(repo, conversion)
    repo.write({"a.py": (text + "saved = 1\n").encode(codec)})
    assert_only_the_edit_shows(editor, repo, text)
    if codec == "utf-16":
        assert_only_the_edit_shows(editor, repo, BOM + text)


@pytest.mark.parametrize("autocrlf", ["true", "input"])
def test_any_line_ends_will_do_where_git_converts_them(repo, editor, autocrlf):
    repo.commit({"a.py": TEXT})
    assert not is_same(ask(editor, repo, CRLF))
    repo.configure({"core.autocrlf": autocrlf})
    for text in (TEXT, CRLF, TEXT.replace("\n", "\r\n", 9)):
        assert_only_the_edit_shows(editor, repo, text)
    repo.write({".gitattributes": "a.py -text\n"})
    assert not is_same(ask(editor, repo, CRLF))


def test_crlf_in_the_index_counts_as_it_does_in_git(repo, editor):
    repo.commit({"a.py": CRLF})
    repo.configure({"core.autocrlf": "true"})
    assert_only_the_edit_shows(editor, repo, CRLF)
    assert not is_same(ask(editor, repo, TEXT))
    repo.write({".gitattributes": "a.py text\n"})
    assert not is_same(ask(editor, repo, CRLF))


def test_any_ident_will_do(repo, editor):
    check_out(repo, "ident")
    for text in (TEXT, TEXT.replace("$Id$", "$Id: an older hash $")):
        assert_only_the_edit_shows(editor, repo, text)


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_the_editor_may_hide_a_bom(repo, editor, codec):
    repo.commit({"a.py": TEXT.encode(codec)})
    for text in (TEXT, BOM + TEXT):
        assert_only_the_edit_shows(editor, repo, text)
        assert_only_the_edit_shows(editor, repo, text, path=str(repo.path / "a.py"))
    repo.write({"a.py": TEXT})
    assert not is_same(ask(editor, repo, TEXT))


def test_a_new_bom_shows_though_the_editor_hides_it(repo, editor):
    repo.commit({"a.py": "a = 1\n"})
    repo.write({"a.py": BOM + "a = 1\n"})
    assert not is_same(ask(editor, repo, "a = 1\n"))
    for text, column in (("a = 2\n", 4), (BOM + "a = 2\n", 5)):
        answer = ask(editor, repo, text)
        [mark] = [
            mark for mark in answer["hunks"][0][0]["after"]["marks"] if mark["kind"] == "replace"
        ]
        assert mark["range"]["start"]["character"] == column
        assert answer["changes"][-1]["after"] == mark["range"]


def test_what_a_clean_filter_drops_is_no_change(repo, editor):
    repo.configure({"filter.strip.clean": "grep -v ^secret"})
    text = TEXT + "secret = 1\n"
    repo.commit({".gitattributes": "a.py filter=strip\n", "a.py": text})
    assert_only_the_edit_shows(editor, repo, text)
    repo.write({"a.py": EDITED})
    repo.git("add", "a.py")
    assert_only_the_edit_shows(editor, repo, text)


def test_a_filter_that_fails_is_named(repo, editor):
    repo.commit({".gitattributes": "a.py filter=bad\n", "a.py": TEXT})
    repo.configure({"filter.bad.smudge": "echo no key >&2; false"})
    repo.write({"a.py": EDITED})
    assert "the filter 'bad' failed: no key" in ask(editor, repo, EDITED)["message"]


@needs_lfs
def test_lfs_content_is_used_if_it_is_here_and_never_downloaded(repo, editor, tmp_path):
    repo.git("lfs", "install", "--local")
    repo.commit({".gitattributes": "*.py filter=lfs -text\n", "a.py": TEXT, "b.py": TEXT})
    repo.git("init", "-q", "--bare", tmp_path / "remote")
    repo.git("remote", "add", "origin", (tmp_path / "remote").as_uri())
    repo.git("push", "-q", "origin", "main")
    repo.write({"a.py": EDITED, "b.py": EDITED})
    assert_only_the_edit_shows(editor, repo, TEXT)
    assert not is_same(ask(editor, repo, CRLF))
    shutil.rmtree(repo.path / ".git/lfs/objects")
    assert "git lfs fetch" in ask(editor, repo, EDITED, "b.py")["message"]
    assert not list((repo.path / ".git/lfs").glob("objects/*/*/*"))
    assert is_same(ask(editor, repo, repo.git("show", "HEAD:b.py") + "\n", "b.py"))


def test_typing_starts_no_process(repo, editor, tmp_path):
    repo.commit({"sub/b.txt": "b = 1\n"})
    text, _ = check_out(repo, "all")
    traces = []
    for number in range(3):
        for name in ("a.py", "sub/b.txt"):
            assert "changes" in ask(editor, repo, f"{text}z = {number}\r\n", name)
        traces.append((tmp_path / "trace").read_text())
    assert traces[0] and traces[0] == traces[2]


def kinds(answer):
    return [change["kind"] for change in answer["changes"]]


def test_the_index_as_a_base_follows_git_add(editor, repo):
    repo.commit({"a.py": "a = 1\n"})
    for number in (2, 3):
        (repo.path / "a.py").write_text(f"a = {number}\n")
        assert kinds(ask(editor, repo, f"a = {number}\n", index=True)) == ["replace"]
        repo.git("add", "a.py")
        assert is_same(editor.diff(index=True)) and not is_same(editor.diff())
    assert editor.diff(index=True, revision="HEAD")["code"] == -32602


def test_a_file_that_git_moved_is_compared_with_what_it_was(editor, repo):
    repo.commit({"old/a.py": TEXT})
    assert kinds(ask(editor, repo, TEXT, "b.py"))[0] == "insert"
    repo.git("mv", "old/a.py", "b.py")
    assert_only_the_edit_shows(editor, repo, TEXT, name="b.py")


def test_an_ignored_file_has_no_changes_unless_it_is_tracked(editor, repo):
    repo.commit({"kept.py": "a = 1\n"})
    assert not ask(editor, repo, "a = 2\n", ":new.py")["ignored"]
    (repo.path / ".gitignore").write_text("*.py\n")
    assert editor.diff()["ignored"] and is_same(editor.diff())
    assert kinds(ask(editor, repo, "a = 2\n", "kept.py")) == ["replace"]


def test_a_commit_from_outside_is_announced(editor, repo):
    repo.commit({"a.py": "a = 1\n"})
    assert kinds(ask(editor, repo, "a = 2\n", watch=True)) == ["replace"]
    repo.commit({"a.py": "a = 2\n"})
    told = editor.notification()
    assert (told["method"], told["params"]) == (
        "hostlib/baseChanged",
        editor.document["textDocument"],
    )
