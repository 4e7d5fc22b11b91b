"""A command forks its workers, and one that is lost costs only its file."""

import json
import subprocess
import sys

import pytest

from tests.servers.rpc import is_alive, wait_for
from tests.support import HOSTLIB, ROOT, run_hostlib
from tests.workers.test_process import hung_worker

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="commands fork only on Linux")


def folders(tmp_path, *names):
    for side, text in (("old", "x = 1\n"), ("new", "x = 2\n")):
        (tmp_path / side).mkdir()
        for name in names:
            (tmp_path / side / name).write_text(text)
    return str(tmp_path / "old"), str(tmp_path / "new")


def outcomes(done):
    diffs = [file["structural_diff"] for file in json.loads(done.stdout)["files"]]
    return [(diff["fallback_reason"] or "ok").partition(":")[0] for diff in diffs]


def in_command(script):
    """What some code prints in a process that is a command's."""
    start = "from hostlib import process; process.become_command()\n"
    return subprocess.check_output([sys.executable, "-c", start + script], cwd=ROOT, text=True)


@pytest.mark.parametrize("jobs", ["0", "1", "3"])
def test_the_files_after_a_crash_and_a_hang_are_compared(unsafe_grammars, tmp_path, jobs):
    sides = folders(tmp_path, "a.py", "b.crash", "c.py", "d.hang", "e.py")
    done = run_hostlib("diff", *sides, "--format=json", "--max-seconds=2", "-j", jobs)
    assert (done.returncode, done.stderr) == (0, "")
    assert outcomes(done) == ["ok", "parser_crashed", "ok", "time_limit_exceeded", "ok"]


def test_a_hung_worker_ends_with_a_command_that_is_killed(unsafe_grammars, tmp_path):
    command = [*HOSTLIB, "diff", *folders(tmp_path, "a.hang"), "--max-seconds=0"]
    with subprocess.Popen(command, cwd=ROOT) as process:
        worker = hung_worker(tmp_path)
        process.kill()
    assert wait_for(lambda: not is_alive(worker))


def test_a_worker_is_a_fork_unless_there_is_another_thread():
    script = """
import threading
from hostlib.review.runner import Runner
is_fork = lambda: Runner(jobs=1).map(eval, [("__import__('sys').argv == ['-c']",)], 0)
print(*is_fork())
threading.Thread(target=threading.Event().wait, daemon=True).start()
print(*is_fork())
"""
    assert in_command(script).split() == ["True", "False"]


def test_only_the_memory_that_a_worker_adds_counts_against_it():
    script = """
import time
from hostlib.review.runner import Runner
from hostlib.workers import supervision
supervision.MAX_WORKER_BYTES, inherited = 40 << 20, b"x" * (80 << 20)
hold = lambda size, seconds: (b"x" * size, time.sleep(seconds), "done")[-1]
print(*Runner(jobs=1).map(hold, [(0, 0.2), (80 << 20, 60), (0, 0)], 0), sep="\\n")
"""
    lost = "memory_limit_exceeded: the worker took over 40 MiB"
    assert in_command(script).splitlines() == ["done", lost, "done"]


@pytest.mark.parametrize(("allowed", "results"), [(0, "Fallback " * 3), (1, "int " * 3)])
def test_a_system_that_refuses_processes_is_made_the_most_of(allowed, results):
    script = f"""
import os
from hostlib.review.runner import Runner
forks = [os.fork] * {allowed}
os.fork = lambda: forks.pop()() if forks else os.close(-1)
print(*(type(each).__name__ for each in Runner(jobs=3).map(int, [("1",)] * 3, 0)))
"""
    assert in_command(script).split() == results.split()
