"""One signal ends a command or a server, which leaves no folder and no worker behind."""

import os
import signal
import subprocess
import sys

import pytest

from tests.servers.rpc import Client, Editor, is_alive, is_hung, needs_proc, wait_for
from tests.support import HOSTLIB, ROOT, default_signals

each_signal = pytest.mark.parametrize(
    "number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name
)


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    return folder


@pytest.fixture
def gate(repo, tmp_path):
    """A file that a review's clean filter makes. The filter then waits until it is gone."""
    file = tmp_path / "gate"
    repo.commit({"a.txt": "1\n"})
    repo.write({"a.txt": "22\n", ".git/info/attributes": "a.txt filter=slow\n"})
    waiting = f"touch '{file}' '{file}.used'; while [ -e '{file}' ]; do sleep 0.05; done"
    repo.configure({"filter.slow.clean": f"[ -e '{file}.used' ] || {{ {waiting}; }}; cat"})
    yield file
    file.unlink(missing_ok=True)


def opened_mcp(**options):
    pytest.importorskip("mcp", reason="the [mcp] extra is not installed")
    from tests.servers.test_mcp import initialized

    return initialized(Client("mcp", **options))


@each_signal
def test_a_review_removes_its_folder(repo, temporary, gate, number):
    with subprocess.Popen(
        [*HOSTLIB, "review"], cwd=repo.path, stderr=subprocess.PIPE, preexec_fn=default_signals
    ) as review:
        wait_for(gate.exists)
        assert os.listdir(temporary)
        review.send_signal(number)
        assert (review.wait(30), review.stderr.read(), os.listdir(temporary)) == (-number, b"", [])


def test_nohup_is_obeyed(repo, temporary, gate):
    with subprocess.Popen(
        [*HOSTLIB, "review", "--exit-code"],
        cwd=repo.path,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN),
    ) as review:
        wait_for(gate.exists)
        review.send_signal(signal.SIGHUP)
        gate.unlink()
        assert review.wait(30) == 1


@pytest.mark.parametrize(("step", "when"), [("mkdir", "after"), ("rmdir", "before")])
def test_a_signal_waits_for_a_folder_to_be_made_or_removed(repo, temporary, step, when):
    repo.commit({"a.txt": "1\n"})
    repo.write({"a.txt": "2\n"})
    script = f"""
import os, signal
from hostlib.cli import main
step = os.{step}
def interrupted(*args, **options):
    if {when == "before"}: os.kill(os.getpid(), signal.SIGTERM)
    step(*args, **options)
    os.kill(os.getpid(), signal.SIGTERM)
os.{step} = interrupted
main()
"""
    status = subprocess.call([sys.executable, "-B", "-c", script, "review"], cwd=repo.path)
    assert (status, os.listdir(temporary)) == (-signal.SIGTERM, [])


def test_a_signal_in_a_finaliser_is_not_lost():
    script = """
import signal
from hostlib import signals
class Doomed:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
signals.raise_on_signals()
Doomed()
"""
    assert subprocess.call([sys.executable, "-c", script], cwd=ROOT) == -signal.SIGTERM


@each_signal
def test_mcp_ends_amid_a_review(repo, temporary, gate, number):
    with opened_mcp(cwd=repo.path) as client:
        client.send("tools/call", {"name": "review"})
        wait_for(gate.exists)
        assert os.listdir(temporary)
        client.process.send_signal(number)
        assert (client.process.wait(30), os.listdir(temporary)) == (-number, [])


def test_a_cancelled_review_stops_its_git(repo, temporary, gate):
    with opened_mcp(cwd=repo.path) as client:
        number = client.send("tools/call", {"name": "review"})
        wait_for(gate.exists)
        client.notify("notifications/cancelled", {"requestId": number})
        wait_for(lambda: not os.listdir(temporary))
        assert "22" in str(client.ask("tools/call", {"name": "review"})["result"]["content"])


@needs_proc
@each_signal
def test_lsp_ends_though_a_parser_hangs(unsafe_grammars, number):
    pytest.importorskip("pygls", reason="the [lsp] extra is not installed")
    with Editor() as editor:
        editor.open("untitled:a", "a = 2\n")
        editor.send(
            "hostlib/diff", {**editor.document, "text": "", "language": "hang", "maxSeconds": 0}
        )
        [worker] = wait_for(lambda: list(filter(is_hung, editor.workers())))
        editor.process.send_signal(number)
        assert editor.process.wait(30) == -number
        assert not is_alive(worker)
