"""`hostlib pager`, with real git, and with real `less` on a terminal."""

import os
import pty
import select
import shlex
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tests.patches import LINES, git_bytes, varied_commit
from tests.support import HOSTLIB, ROOT, run_hostlib

PAGER = shlex.join([*HOSTLIB, "pager"])
WAIT_SECONDS = 60


@pytest.fixture(autouse=True)
def _plain_environment(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("TERM", "xterm")
    for name in ("PAGER", "GIT_PAGER", "HOSTLIB_PAGER", "LESS", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


def paged(repo, data, *args):
    done = subprocess.run(
        [*HOSTLIB, "pager", *args],
        input=data,
        cwd=repo.path,
        capture_output=True,
        check=True,
        env={**os.environ, "HOSTLIB_DEBUG": "1"},
    )
    return done.stdout


def reviewed(repo, *args):
    return run_hostlib("review", *args, cwd=repo.path).stdout.encode()


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--color",
        "--color --color-moved=zebra --ws-error-highlight=all",
        "--no-prefix",
        "--binary",
    ],
)
def test_an_old_commit_reads_as_its_review(repo, options):
    varied_commit(repo)
    repo.commit({"src/tidy.py": "later = 1\n"})
    assert paged(repo, git_bytes(repo, "show", "--format=", *options.split(), "HEAD^")) == reviewed(
        repo, "HEAD^^!"
    )


@pytest.mark.parametrize("context", ["-U0", "-U1", "-U9"])
def test_the_work_tree_with_gits_context(repo, context):
    repo.configure({"diff.mnemonicPrefix": "true", "diff.suppressBlankEmpty": "true"})
    repo.commit({"a.py": LINES + "\nb=1\n", "tidy.py": "a=1\n"})
    repo.write({"a.py": LINES.replace("(20)", "(21)") + "\nb=2\n", "tidy.py": "a = 1\n"})
    wanted = reviewed(repo, context)
    assert paged(repo, git_bytes(repo, "diff", context)) == wanted
    repo.git("stash")
    assert paged(repo, git_bytes(repo, "stash", "show", "-p", context)) == wanted


def test_each_commit_is_reviewed_under_its_own_header(repo):
    for value in range(3):
        repo.commit({"a.py": f"a = {value}\n"})
    wanted = b""
    for commit in repo.git("rev-list", "HEAD").split():
        whole = git_bytes(repo, "show", "--stat", "-p", commit)
        wanted += whole.partition(b"diff --git")[0] + reviewed(repo, f"{commit}^!") + b"\n"
    assert paged(repo, git_bytes(repo, "log", "--stat", "-p")) == wanted[:-1]


@pytest.mark.parametrize(
    "command",
    [
        "log --stat --color",
        "show --word-diff",
        "show --color-words",
        "show --word-diff=porcelain",
        "log -p --graph --color",
        "range-diff --creation-factor=999 HEAD^^! HEAD^!",
        "show HEAD:image.bin",
        "blame dos.py",
    ],
)
def test_what_is_no_patch_passes_through(repo, command):
    repo.commit()
    varied_commit(repo)
    data = git_bytes(repo, *command.split())
    assert paged(repo, data) == data


def test_a_patch_that_is_cut_short_passes_through(repo):
    varied_commit(repo)
    data = git_bytes(repo, "show", "--color")
    for end in (data.rindex(b"+++"), data.rindex(b"@@"), len(data) - 1):
        assert paged(repo, data[:end]) == data[:end]


def test_a_files_own_colour_codes_are_not_lost(repo):
    repo.commit({"a.txt": "plain\n"})
    repo.commit({"a.txt": "\x1b[31mred\x1b[0m text\n"})
    assert rb"\x1b[31mred\x1b[0m" in paged(repo, git_bytes(repo, "show", "--color"))
    repo.commit({"a.txt": "red\x1b[m text\n"})
    assert paged(repo, data := git_bytes(repo, "show", "--color")) == data


def test_a_patch_that_ignores_whitespace_is_shown_as_it_is(repo):
    repo.commit({"a.py": "a=1\nb = 1\n"})
    repo.commit({"a.py": "a = 1\nb = 2\n"})
    assert b"hunks were seen" in paged(repo, git_bytes(repo, "show", "-w"))


def test_a_strangers_base_hides_nothing(repo):
    repo.commit({"a.py": "s = '''\na=1\n'''\n", "b.py": "a=1\n"})
    index = f"index {repo.git('rev-parse', 'HEAD:b.py')}..1234567"
    shown = paged(
        repo,
        f"diff --git a/a.py b/a.py\n{index}\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a=1\n+a = 1\n".encode(),
    )
    assert b"formatting only" not in shown and b"1 + a" in shown


def test_plain_diff_and_the_display_options(repo):
    repo.write({"old/a.py": "a = 1\n", "new/a.py": "a = 2\n", "new/b.py": "b\n"})
    data = subprocess.run(
        ["diff", "-ru", "old", "new"], cwd=repo.path, capture_output=True, check=False
    ).stdout
    assert all(text in paged(repo, data) for text in (b"{+2+}", b"Only in new: b.py"))
    assert "│".encode() in paged(repo, data, "--layout", "side-by-side", "--width", "80")
    done = run_hostlib("pager", "--ignore", "logic", stdin=data, cwd=repo.path)
    assert (done.stdout.encode(), done.returncode) == (data, 2) and "logic" in done.stderr


def read_until(descriptor, text):
    seen = b""
    while text not in seen:
        assert select.select([descriptor], [], [], WAIT_SECONDS)[0], seen
        seen += os.read(descriptor, 4096)
    return seen


def test_a_commit_is_shown_before_the_next_one_comes(repo):
    repo.commit({"a.py": "a = 1\n"})
    repo.commit({"a.py": "a = 2\n"})
    with subprocess.Popen(
        [*HOSTLIB, "pager"], cwd=repo.path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as pager:
        pager.stdin.write(git_bytes(repo, "show"))
        assert read_until(pager.stdout.fileno(), b"{+2+}").startswith(b"commit ")


@contextmanager
def on_a_terminal(repo, command, **options):
    ours, theirs = pty.openpty()
    # A shell that opens the terminal makes it the controlling one, from which `less` reads keys.
    script = f"exec 1<>{os.ttyname(theirs)} 2>&1; exec {command}"
    with subprocess.Popen(
        ["sh", "-c", script], cwd=repo.path, start_new_session=True, **options
    ) as process:
        try:
            yield process, ours
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


needs_less = pytest.mark.skipif(not shutil.which("less"), reason="less is not installed")


@needs_less
@pytest.mark.parametrize("inner", [None, "hostlib pager", "script"])
def test_git_pages_through_less_and_quitting_ends_it(repo, monkeypatch, tmp_path, inner):
    (tmp_path / "script").write_text(PAGER)
    if inner:
        monkeypatch.setenv("PAGER", f"sh {tmp_path}/script" if inner == "script" else inner)
    repo.configure({"core.pager": PAGER})
    for value in range(30):
        repo.commit({"a.py": f"a = {value}\n"})
    with on_a_terminal(repo, "git log -p", stdin=subprocess.DEVNULL) as (git, terminal):
        screen = read_until(terminal, b":\x1b[K")
        assert b"a.py" in screen and b"+++" not in screen
        os.write(terminal, b"q")
        assert git.wait(WAIT_SECONDS) == 0


@needs_less
def test_quitting_ends_the_wait_for_more_input(repo):
    with on_a_terminal(repo, PAGER, stdin=subprocess.PIPE, bufsize=0) as (pager, terminal):
        pager.stdin.write(LINES.encode() * 5)
        read_until(terminal, b":\x1b[K")
        os.write(terminal, b"q")
        assert pager.wait(WAIT_SECONDS) == 0


@pytest.mark.parametrize(
    ("command", "wanted"),
    [("tr a-z A-Z | cat", b"TEXT"), ("no-such-pager", b"text"), ("", b"text")],
)
def test_the_inner_pager_is_any_command_or_none(repo, monkeypatch, command, wanted):
    monkeypatch.setenv("PAGER", command)
    with on_a_terminal(repo, PAGER, stdin=subprocess.PIPE) as (pager, terminal):
        pager.communicate(b"text\n", WAIT_SECONDS)
        assert (read_until(terminal, b"\n").strip(), pager.returncode) == (wanted, 0)
