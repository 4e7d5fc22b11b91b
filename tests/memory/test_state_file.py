"""The state file: kept whole through kills and races, and untouched when it cannot be used."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from filelock import FileLock

from hostlib.memory import evolve_file
from tests.memory.helpers import DATA, PERSONAL, assert_no_secret, files_in, refused, write
from tests.support import HOSTLIB, ROOT

SAMPLE = DATA / "evolve-state-v1.json"

# Runs the command again and again, killing it one line later each time, until a run survives.
# It traces the files that touch the disk, and forks so as to import everything only once.
_KILL_AT_EVERY_LINE = """
import itertools, os, signal, sys
import filelock, hostlib.cli.evolve
from hostlib.cli import main

def die_after(lines):
    def trace(frame, event, argument):
        nonlocal lines
        if not frame.f_code.co_filename.endswith(("state_file.py", "saving.py", "locking.py", "output.py")):
            return None
        if (lines := lines - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace
    sys.settrace(trace)

state, request = sys.argv[1:]
command = ["evolve", request, "--state", state, "--json", "--with-state"]
main(command)
for lines in itertools.count():
    if not (child := os.fork()):
        die_after(lines)
        os._exit(main(command))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    print(f'{{"status": {status}, "saved": {open(state).read()}}}'.replace("\\n", ""), flush=True)
    if status != -signal.SIGKILL:
        break
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state.json"


@pytest.fixture
def sample(path):
    shutil.copyfile(SAMPLE, path)
    return path


def ids_in(state):
    return [memory["id"] for memory in state["memories"]]


def unkeyed(content="A note."):
    return write("add", content, entity=None, attribute=None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_first_format_still_opens(path, encoding):
    path.write_text(SAMPLE.read_text("utf-8"), encoding)
    result = evolve_file(path, write("update", "Uses Ed."))
    assert [diff.before for diff in result.diffs] == ["Uses Helix."]
    assert json.loads(path.read_bytes()) == result.state.to_dict()


def test_a_missing_file_is_made_only_on_request(path):
    refused("backend_error", "does not exist.*--create", evolve_file, path, write("add"))
    assert files_in(path.parent) == {}
    evolve_file(path, write("add", PERSONAL), create=True)
    assert path.stat().st_mode & 0o777 == 0o600
    assert_no_secret(files_in(path.parent))
    assert evolve_file(path, write("update"), create=True).response.outcome == "updated"


def test_a_mistyped_directory_is_not_made(tmp_path):
    path = tmp_path / "typo" / "state.json"
    refused(
        "backend_error", "directory does not exist", evolve_file, path, write("add"), create=True
    )
    assert not path.parent.exists()


def test_a_dry_run_changes_nothing(sample):
    before = files_in(sample.parent)
    assert evolve_file(sample, write("update"), dry_run=True).response.outcome == "updated"
    evolve_file(sample.with_name("new.json"), write("add"), create=True, dry_run=True)
    assert files_in(sample.parent) == before


def test_a_noop_or_an_error_does_not_rewrite_the_file(sample):
    evolve_file(sample, write("add", "Uses Helix."))  # This one saves it in today's version.
    before = sample.stat()
    evolve_file(sample, write("add", "Uses Helix."))
    refused("conflict", "another value", evolve_file, sample, write("add"))
    assert (sample.stat().st_ino, sample.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "is corrupt: it is not valid JSON"),
        (lambda text: text[:300], "is corrupt: it is not valid JSON"),
        (lambda text: text.replace('"speakers"', '"voices"'), "is corrupt.*memories.0.speakers"),
        (lambda text: text.replace("false", "0"), "is corrupt"),
        (lambda text: text.replace("state.v1", "state.v99"), "another format version"),
        (lambda text: '{"name": "some-package"}', "not one of hostlib's"),
        (lambda text: "[]", "not one of hostlib's"),
    ],
)
def test_a_bad_file_is_left_as_it_was(path, damage, cause):
    path.write_text(damage(SAMPLE.read_text("utf-8")), "utf-8")
    before = files_in(path.parent)
    refused("backend_error", cause, evolve_file, path, unkeyed(), create=True)
    assert files_in(path.parent) == before


def test_a_repeated_id_is_corruption(path):
    state = json.loads(SAMPLE.read_bytes())
    path.write_text(json.dumps({**state, "memories": state["memories"] * 2}))
    refused("backend_error", "same id", evolve_file, path, unkeyed())


def test_a_directory_is_refused(tmp_path):
    refused("backend_error", "not a regular file", evolve_file, tmp_path, unkeyed(), create=True)


def test_a_locked_file_is_an_error_after_the_wait(sample):
    with FileLock(f"{sample}.lock"):
        refused("backend_error", "still locked", evolve_file, sample, unkeyed(), lock_seconds=0.1)
    assert sample.read_bytes() == SAMPLE.read_bytes()


def test_a_full_disk_leaves_the_old_state(sample, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    refused("backend_error", "No space left", evolve_file, sample, unkeyed())
    assert sample.read_bytes() == SAMPLE.read_bytes()
    assert files_in(sample.parent).keys() <= {"state.json", "state.json.lock"}


def test_a_link_and_the_permissions_survive(sample):
    link = sample.with_name("link.json")
    link.symlink_to(sample)
    sample.chmod(0o640)
    added = evolve_file(link, unkeyed()).response.memory.id
    assert link.is_symlink()
    assert sample.stat().st_mode & 0o777 == 0o640
    assert ids_in(json.loads(sample.read_bytes()))[-1] == added


def test_a_kill_at_any_line_loses_no_acknowledged_write(sample, tmp_path):
    (request := tmp_path / "request.json").write_text(json.dumps(unkeyed()))
    command = [sys.executable, "-u", "-c", _KILL_AT_EVERY_LINE, sample, request]
    printed = subprocess.check_output(command, cwd=ROOT, timeout=300)
    lines = [json.loads(line) for line in printed.splitlines()]
    saved, acknowledged, growth = ids_in(lines[0]["state"]), set(), []
    for line in lines:
        if "response" in line:
            acknowledged.add(line["response"]["memory"]["id"])
            continue
        now = ids_in(line["saved"])
        assert now[: len(saved)] == saved
        assert acknowledged <= set(now)
        growth.append(len(now) - len(saved))
        saved = now
    # The kills fell on both sides of the rename, and the run after them all was unharmed.
    assert growth == sorted(growth)
    assert min(growth.count(0), growth.count(1)) > 10
    assert lines[-1]["status"] == 0
    assert files_in(tmp_path).keys() <= {"state.json", "state.json.lock", "request.json"}


def test_commands_at_once_lose_nothing_though_some_are_killed(path):
    command = [*HOSTLIB, "evolve", "--state", path, "--create", "--json", "--lock-seconds=100"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": ROOT}
    with FileLock(f"{path}.lock"):  # So that they all read the same state, and then race.
        runs = [subprocess.Popen(command, **pipes) for _ in range(8)]
        for number, run in enumerate(runs):
            # More than a pipe holds: when it has gone through, the command has started.
            run.stdin.write(json.dumps(unkeyed(f"Note {number}.")).encode() + b" " * 100_000)
            run.stdin.flush()
        for run in runs:
            run.stdin.close()
    replies = []
    for number, run in enumerate(runs):
        with run:
            if number in (1, 2):
                run.send_signal(signal.SIGKILL)
            else:
                replies.append(json.loads(run.stdout.read())["response"])
    state = json.loads(path.read_bytes())
    assert {reply["memory"]["id"] for reply in replies} <= set(ids_in(state))
    assert len({reply["memory_version"] for reply in replies}) == 6
    assert state["memory_version"] == len(state["memories"])
