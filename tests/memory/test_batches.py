"""Many writes at once: one answer for each, and all or nothing."""

import asyncio
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import hostlib
from hostlib import HostlibError
from hostlib.memory import (
    evolve_client,
    evolve_file,
    evolve_file_batch,
    evolve_store_batch,
    list_memories,
)
from tests.memory.helpers import (
    DATA,
    Replay,
    assert_valid_evolve_response,
    random_writes,
    refused,
    with_client,
    write,
)
from tests.support import ROOT, run_hostlib

WRITES = [
    write("add"),
    {"request": write("update", "Uses\u2028Ed."), "speaker": "b"},
    write("add", user_id="u-2"),
]
LINES = [json.dumps(each, ensure_ascii=False) for each in WRITES]

# Kills the command one line later each time, always from the same old state, until a run survives.
_KILL_AT_EVERY_LINE = """
import itertools, json, os, shutil, signal, sys
import filelock, hostlib.cli.evolve
from hostlib.cli import main

def trace(frame, event, argument):
    global lines
    if not frame.f_code.co_filename.endswith(("state_file.py", "saving.py", "locking.py")):
        return None
    if (lines := lines - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
    return trace

sample, state, batch = sys.argv[1:]
for lines in itertools.count():
    shutil.copyfile(sample, state)
    if not (child := os.fork()):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.settrace(trace)
        os._exit(main(["evolve", batch, "--state", state, "--json"]))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    saved = json.load(open(state, "rb"))
    print(saved["schema"][-2:], len(saved["memories"]), status, flush=True)
    if status != -signal.SIGKILL:
        break
"""

# Kills a batch one statement later each time, until the store changes, and prints the store's slots.
_KILL_AT_EVERY_STATEMENT = """
import itertools, json, os, signal, sys
import contextdb, asyncpg
from hostlib.memory import evolve_store_batch, list_memories
from hostlib.memory.evolve.contextdb import database

def dying(method):
    async def counted(*args):
        global statements
        result = await method(*args)
        if (statements := statements - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return result
    return counted

url, batch = sys.argv[1], json.loads(sys.argv[2])
for statements in itertools.count():
    if not (child := os.fork()):
        for driver in (database._Sqlite, asyncpg.Connection):
            driver.executemany, driver.fetch = dying(driver.executemany), dying(driver.fetch)
        evolve_store_batch(url, batch)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    slots = [each.attribute_key for each in list_memories(store=url, superseded=True)]
    print(*slots, flush=True)
    if status != -signal.SIGKILL or slots != ["a", "b"]:
        break
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state.json"


def evolve(path, given, *flags):
    return run_hostlib("evolve", "--state", path, "--create", *flags, stdin=given)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n\n"])
def test_json_lines_are_answered_line_for_line(path, encoding, line_end):
    done = evolve(path, line_end.join(LINES).encode(encoding), "--json")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [each["response"]["outcome"] for each in answers] == ["added", "contested", "added"]
    assert {key for each in answers for key in each} == {"response", "diffs"}
    assert list_memories(state=path)[1].content == "Uses\u2028Ed."


def test_one_line_or_none_is_a_batch_too_and_prints_no_state(path):
    evolve(path, LINES[2])
    assert list(json.loads(evolve(path, LINES[0], "--json").stdout)) == ["response", "diffs"]
    assert (evolve(path, "", "--json").stdout, evolve(path, "").returncode) == ("", 0)
    reply = json.loads(evolve(path, LINES[0], "--json", "--with-state").stdout)
    assert reply["state"] == json.loads(path.read_bytes())


@pytest.mark.parametrize(
    ("given", "cause"), [(b'{"user_id": "\xff"}', "is not text"), (b"{} {}", "a line of its own")]
)
def test_input_that_is_not_lines_of_text_is_refused(path, given, cause):
    assert cause in evolve(path, given).stderr and not path.exists()


def test_an_array_is_answered_by_an_array(path):
    assert evolve(path, "[]", "--json").stdout == "[]\n"
    assert evolve(path, json.dumps(WRITES), "--dry-run").stdout.count("(store version") == 3
    answers = json.loads(evolve(path, json.dumps(WRITES, indent=1), "--json").stdout)
    assert [each["response"]["memory_version"] for each in answers] == [1, 3, 4]
    assert_valid_evolve_response(answers[1]["response"])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"user_id": "u-1",', "is not valid JSON"),
        (b"[" * 100_000, "is nested too deeply"),
        (b"7", "invalid parameter"),
        (json.dumps(write("add", source=None)).encode(), "'source'"),
        (json.dumps(write("update", attribute="none")).encode(), "no current memory"),
    ],
    ids=range(5),
)
@pytest.mark.parametrize("at", range(3))
def test_a_bad_line_is_named_and_nothing_is_applied(path, bad, cause, at):
    evolve_file(path, write("add", attribute="old"), create=True)
    before, lines = path.read_bytes(), [line.encode() for line in LINES[:2]]
    lines.insert(at, bad)
    done = evolve(path, b"\n" + b"\n".join(lines))
    assert (done.returncode, done.stdout, path.read_bytes()) == (2, "", before)
    assert f"line {at + 2}" in done.stderr and cause in done.stderr


def test_a_conflict_within_a_batch_names_writes_and_not_ids_that_were_never_saved(path):
    batch = [write("add"), write("add", "Other.")]
    error = refused(
        "conflict", "write 2: .*meets write 1", evolve_file_batch, path, batch, create=True
    )
    assert (error.memory_ids, path.exists()) == ([], False)


@pytest.mark.parametrize("seed", range(3))
def test_a_batch_does_what_its_writes_do_one_by_one(path, seed):
    state, accepted, alone = None, [], []
    for request, speaker in random_writes(seed, 150):
        try:
            result = hostlib.memory_evolve(state, request, speaker)
        except HostlibError:
            continue
        state = result.state
        accepted.append({"request": request, "speaker": speaker})
        alone.append(result)

    def observed(results):
        waiting = iter(results)
        replay = Replay(lambda *_: next(waiting))
        return [replay.step({}) for _ in results]

    assert observed(evolve_file_batch(path, accepted, create=True)) == observed(alone)


def test_a_kill_leaves_the_old_state_or_the_migrated_one_with_the_whole_batch(path, tmp_path):
    (batch := tmp_path / "batch.json").write_text(
        json.dumps([write("add", attribute=key) for key in "abc"])
    )
    command = [
        sys.executable,
        "-c",
        _KILL_AT_EVERY_LINE,
        DATA / "evolve-state-v1.json",
        path,
        batch,
    ]
    seen = subprocess.check_output(command, cwd=ROOT, text=True, timeout=300).splitlines()
    assert set(seen) == {"v1 3 -9", "v3 6 -9", "v3 6 0"}


def test_a_store_takes_a_batch_of_several_users_and_speakers(store):
    answers = evolve_store_batch(store.url, WRITES, create=True)
    assert [each.response.outcome for each in answers] == ["added", "contested", "added"]
    assert [each.speakers for each in list_memories(store=store.url)] == [
        ["user:u-1"],
        ["session:b"],
        ["user:u-2"],
    ]
    before, batch = store.contents(), [write("add", attribute="new"), write("add", "Other.")]
    refused("conflict", "nothing was applied: write 2", evolve_store_batch, store.url, batch)
    assert store.contents() == before


@pytest.mark.parametrize("table", ["memories", "audit_log"])
def test_a_store_that_fails_on_the_way_keeps_none_of_the_batch(store, table):
    evolve_store_batch(store.url, [write("add", attribute=key) for key in "ab"], create=True)
    if store.url.startswith("sqlite"):
        store.sql(f"CREATE TRIGGER t BEFORE INSERT ON {table} BEGIN SELECT raise(ABORT, 'x'); END")
    else:
        store.sql(f"ALTER TABLE {table} ADD CHECK (false) NOT VALID")
    delete = {"user_id": "u-1", "operation": "delete", "entity": "profile", "attribute": "a"}
    before, batch = store.contents(), [delete, write("update", "Uses Ed.", attribute="b")]
    refused("backend_error", "cannot use store", evolve_store_batch, store.url, batch)
    assert store.contents() == before


def test_a_kill_leaves_a_store_with_none_of_the_batch_or_all_of_it(store):
    evolve_store_batch(store.url, [write("add", attribute=key) for key in "ab"], create=True)
    delete = {"user_id": "u-1", "operation": "delete", "entity": "profile", "attribute": "a"}
    batch = [delete, write("update", "Uses Ed.", attribute="b"), write("add", attribute="c")]
    command = [sys.executable, "-c", _KILL_AT_EVERY_STATEMENT, store.url, json.dumps(batch)]
    *killed, last = subprocess.check_output(command, cwd=ROOT, text=True, timeout=300).splitlines()
    assert len(killed) > 5 and set(killed) == {"a b"} and last == "b b c"


@pytest.mark.parametrize("shares_a_client", [False, True])
def test_batches_at_once_take_turns(store, contextdb, shares_a_client):
    """Each update must close just the one before it, and never the other key's fact."""
    names = ("Müller", "Möller")
    evolve_store_batch(store.url, [write("add", entity=name) for name in names], create=True)
    batches = [[write("update", f"{name} {n}", entity=name) for name in names] for n in range(4)]

    async def through_one(client):
        await asyncio.gather(*(evolve_client(client, each) for own in batches for each in own))

    if shares_a_client:
        with_client(contextdb, store.url, through_one)
    else:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(partial(evolve_store_batch, store.url, lock_seconds=100), batches))
    for name in names:
        versions = hostlib.memory_history(f"{name}/editor", store=store.url).versions
        assert [version.action for version in versions] == ["created", *["updated"] * 4]
        assert all(version.body.startswith(name) for version in versions[1:])
    assert with_client(contextdb, store.url, lambda client: client.audit.verify_chain())
