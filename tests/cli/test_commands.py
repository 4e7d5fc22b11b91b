"""The command line, and git and jj as its callers."""

import json
import os
import pty
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

import hostlib
from tests.support import HOSTLIB, ROOT, own_schema, run_hostlib

BEFORE, AFTER = ROOT / "examples/before", ROOT / "examples/after"
ORDERS = BEFORE / "orders.py", AFTER / "orders.py"
COMMAND = shlex.join(HOSTLIB)


@pytest.fixture(autouse=True)
def _importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.delenv("NO_COLOR", raising=False)


def on_terminal(*args, **env):
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "COLUMNS": "140", "LINES": "200", **env}
    with subprocess.Popen([*HOSTLIB, *map(str, args)], stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        output = b""
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                output += chunk
    os.close(ours)
    return output.decode()


def test_the_version():
    assert run_hostlib("--version").stdout == f"hostlib {hostlib.__version__}\n"


def test_json_is_the_wire_response():
    done = run_hostlib("diff", *ORDERS, "--format", "json")
    assert (done.returncode, json.loads(done.stdout)) == (
        0,
        hostlib.structural_diff(*ORDERS).to_dict(),
    )


@pytest.mark.parametrize("format", ["json", "terminal"])
def test_the_exit_code_tells_of_more_than_layout(format):
    settings = BEFORE / "settings.json", AFTER / "settings.json"
    statuses = [
        run_hostlib("diff", *pair, "--exit-code", "--format", format).returncode
        for pair in (ORDERS, settings)
    ]
    assert statuses == [1, 0]


def test_only_json_falls_back_on_a_syntax_error(tmp_path):
    (tmp_path / "b.py").write_text("def f(:\n")
    pair = ORDERS[0], tmp_path / "b.py"
    assert (
        json.loads(run_hostlib("diff", *pair, "--format=json").stdout)["fallback_reason"]
        == "parse_error"
    )
    assert (
        json.loads(run_hostlib("diff", *pair, "--format=json", "--tolerate-errors").stdout)[
            "result"
        ]
        == "ok"
    )
    assert "a new syntax error at line 1" in run_hostlib("diff", *pair).stdout
    assert "by line: parse error" in run_hostlib("diff", *pair, "--no-tolerate-errors").stdout


def test_either_side_may_be_a_pipe():
    script = f"{COMMAND} diff <(echo a=1) <(echo a=2) --language py"
    assert "a={+2+}" in subprocess.check_output(["bash", "-c", script], text=True)
    assert "identical" in run_hostlib("diff", ORDERS[0], "-", stdin=ORDERS[0].read_bytes()).stdout


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([], "COMMAND"),
        (["frobnicate"], "invalid choice"),
        (["diff", ORDERS[0]], "required"),
        (["diff", ORDERS[0], "absent\n\x1b.py"], "No such file"),
        (["diff", ORDERS[0], AFTER], "directory"),
        (["diff", *ORDERS, "--max-nodes", "-1"], "hostlib: --max-nodes must"),
        (["diff", *ORDERS, "--width", "3"], "at least"),
        (["call", "nothing"], "unknown method"),
        (["call", "ast.diff_text"], "not valid JSON"),
    ],
)
def test_an_error_is_one_line(args, cause):
    done = run_hostlib(*args)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("command", "start"),
    [
        ("review nothing", "unknown revision 'nothing'"),
        ("review --since HEAD", "--since needs"),
        ("show --max-seconds=-1", "--max-seconds must"),
        ("review -j-1", "--jobs must"),
        ("history a --db x --tenant t", "--db cannot be given with --tenant"),
        ("history a --db x --last -1", "invalid --last:"),
        ("history a --versions empty.json", "'empty.json' has no list of versions"),
        ("memories --state empty.json --as-of x", "--as-of must"),
        ("pack seal empty.json", "missing parameter 'workspaceId'"),
        ("review --max-nodes 1 max_nodes", "unknown revision 'max_nodes'"),
    ],
)
def test_an_error_is_in_the_users_words(repo, command, start):
    repo.commit({"empty.json": "{}"})
    assert run_hostlib(*command.split(), cwd=repo.path).stderr.startswith(f"hostlib: {start}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_call_reads_what_any_shell_writes(encoding):
    params = {"before": "é = 1", "after": "é = 2", "language": "python"}
    done = run_hostlib(
        "call", "ast.diff_text", stdin=json.dumps(params, ensure_ascii=False).encode(encoding)
    )
    assert json.loads(done.stdout) == hostlib.call("ast.diff_text", params)


def test_call_prints_an_error_as_json():
    assert (
        json.loads(run_hostlib("call", "ast.structural_diff", stdin="{}").stdout)["kind"]
        == "missing_parameter"
    )


def test_two_directories_are_a_review():
    found = json.loads(run_hostlib("diff", BEFORE, AFTER, "--format", "json").stdout)
    own_schema("review.diff.response").validate(found)
    assert [move["after"]["path"] for move in found["cross_file_moves"]] == ["display.py"]


def test_colour_and_layout_suit_the_terminal():
    wide = on_terminal("diff", *ORDERS)
    assert "\x1b[1;32m25" in wide and "│" in wide
    assert "│" not in on_terminal("diff", *ORDERS, COLUMNS="80")
    assert "\x1b" not in on_terminal("diff", *ORDERS, NO_COLOR="1")
    assert "\x1b" not in run_hostlib("diff", *ORDERS).stdout
    assert "\x1b" in run_hostlib("diff", *ORDERS, "--color", "always", env={"NO_COLOR": "1"}).stdout


def test_long_output_is_paged():
    assert "PAGED" in on_terminal("diff", *ORDERS, LINES="5", PAGER="sed s/^/PAGED/")
    assert "PAGED" not in on_terminal(
        "diff", *ORDERS, "--no-pager", LINES="5", PAGER="sed s/^/PAGED/"
    )
    assert "shipping" in on_terminal("diff", *ORDERS, LINES="5", PAGER="no-such-pager")
    assert "--no-pager" in on_terminal("diff", *ORDERS, LINES="5", PAGER="false")


def test_a_closed_pipe_is_no_error(tmp_path):
    (tmp_path / "b.txt").write_text("line\n" * 100_000)
    script = f"set -o pipefail; {COMMAND} diff /dev/null {tmp_path}/b.txt | head -1"
    done = subprocess.run(["bash", "-c", script], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


class TestGit:
    @pytest.fixture
    def edited(self, repo):
        repo.commit(
            {
                "a.py": "x = 1\n",
                "-n.py": "y = 1\n",
                "old.py": ORDERS[0].read_text(),
                "gone.py": "z\n",
                "i.bin": b"\0",
            }
        )
        repo.write(
            {
                "a.py": "x = 2\n",
                "-n.py": "y=1\n",
                "gone.py": None,
                "new.py": "w\n",
                "i.bin": b"\0\0",
            }
        )
        repo.git("mv", "old.py", "moved.py")
        (repo.path / "link.py").symlink_to("a.py")
        repo.git("add", "-N", "new.py", "link.py")
        return repo

    def test_as_the_external_diff(self, edited):
        edited.git("config", "diff.external", f"{COMMAND} git-diff --context 1")
        output = edited.git("diff", "HEAD")
        for expected in (
            "-n.py  formatting only",
            "x = {+2+}",
            "gone.py  deleted",
            "new.py  added",
            "i.bin  binary",
            "link.py  added · symlink · link to a.py",
            "moved.py  renamed from old.py · identical",
        ):
            assert expected in output

    def test_the_exit_code_is_for_a_git_that_trusts_it(self, repo):
        if tuple(map(int, repo.git("version").split()[2].split(".")[:2])) < (2, 46):
            pytest.skip("diff.trustExitCode needs git 2.46")
        repo.commit({"a.py": "x = 1\n"})
        repo.configure(
            {"diff.external": f"{COMMAND} git-diff --exit-code", "diff.trustExitCode": "true"}
        )
        for text, status in (("x=1\n", 0), ("x = 2\n", 1)):
            repo.write({"a.py": text})
            assert repo.git("diff").startswith("a.py")
            assert subprocess.call(["git", "diff", "--quiet"], cwd=repo.path) == status

    @pytest.mark.parametrize(
        ("text", "mode", "status"),
        [("x=1\n", "100644", 0), ("x = 2\n", "100644", 1), ("x = 1\n", "100755", 1)],
    )
    def test_the_exit_code_of_one_file(self, repo, text, mode, status):
        repo.commit({"a.py": "x = 1\n"})
        repo.write({"old": "x = 1\n", "a.py": text})
        blob = repo.git("rev-parse", "HEAD:a.py")
        from_git = "a.py", "old", blob, "100644", "a.py", "0" * 40, mode
        assert run_hostlib("git-diff", "--exit-code", *from_git, cwd=repo.path).returncode == status
        assert run_hostlib("git-diff", *from_git, cwd=repo.path).returncode == 0

    def test_modes_submodules_conflicts_and_no_index(self, repo):
        repo.commit({"a.py": "a = 0\n", "run.sh": "a\n"})
        repo.git("config", "diff.external", f"{COMMAND} git-diff")
        repo.git("update-index", "--chmod=+x", "run.sh")
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
        output = repo.git("diff", "--cached")
        assert "run.sh  mode 100644 -> 100755" in output
        assert f"module  added · submodule · commit {'1' * 40}" in output
        assert "unresolved conflicts" in run_hostlib("git-diff", "-a.py").stdout
        done = subprocess.run(
            ["git", "diff", "--no-index", *ORDERS],
            cwd=repo.path,
            capture_output=True,
            text=True,
            check=False,
        )
        assert "moved from line 4" in done.stdout

    @pytest.mark.parametrize(
        "how", [["-t", "hostlib"], ["-x", f"{COMMAND} diff"], ["-d", "-t", "hostlib"]]
    )
    def test_as_a_difftool(self, edited, how):
        edited.git(
            "config",
            "difftool.hostlib.cmd",
            f'{COMMAND} diff --name="$MERGED" -- "$LOCAL" "$REMOTE"',
        )
        output = edited.git("difftool", "-y", *how, "HEAD", "--", "a.py")
        assert output.startswith("a.py  +1 -1") and "x = {+2+}" in output


@pytest.mark.skipif(not shutil.which("jj"), reason="jj is not installed")
@pytest.mark.parametrize("mode", ["dir", "file-by-file"])
def test_as_jjs_diff_formatter(repo, mode):
    def jj(*args):
        env = {
            **os.environ,
            "JJ_CONFIG": str(repo.path.parent / "jj.toml"),
            "XDG_CONFIG_HOME": str(repo.path.parent),
        }
        return subprocess.check_output(
            ["jj", *args], cwd=repo.path, env=env, text=True, stderr=subprocess.STDOUT
        )

    args = json.dumps([*HOSTLIB[1:], "diff", "--width=$width", "$left", "$right"])
    tool = (
        f"program = {json.dumps(HOSTLIB[0])}\ndiff-args = {args}\ndiff-invocation-mode = '{mode}'"
    )
    (repo.path.parent / "jj.toml").write_text(
        f"ui.diff-formatter = 'hostlib'\n[merge-tools.hostlib]\n{tool}\n"
    )
    repo.commit({"taxes.py": (BEFORE / "taxes.py").read_text()})
    jj("git", "init", "--colocate")
    repo.write({name: (AFTER / name).read_text() for name in ("taxes.py", "display.py")})
    output = jj("diff")
    assert "def gross({+net+}):" in output
    assert ("moved from taxes.py:8" in output) == (mode == "dir")


@pytest.mark.parametrize(("command", "module"), [("mcp", "mcp"), ("lsp", "pygls")])
def test_a_server_without_its_extra_says_how_to_install_it(command, module):
    script = f"import sys; sys.modules['{module}'] = None; from hostlib.cli import main; sys.exit(main(['{command}']))"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert f"pip install '.[{command}]'" in done.stderr
