"""The caller's process is left as it was, and each failure is laid at the right door."""

import asyncio
import gc
import os
import signal
import subprocess
import sys
import time
import warnings
from concurrent.futures import Executor, Future

import pytest

import hostlib
from hostlib import FileChange
from hostlib.cli import dispatch
from hostlib.diff import attempt
from hostlib.errors import InternalError
from hostlib.memory.evolve.contextdb.store import run_to_end
from hostlib.review.runner import Runner
from hostlib.syntax.block import Block
from hostlib.syntax.source import Source
from hostlib.workers import pool
from tests.support import HOSTLIB, ROOT, describe, sides

EDIT = FileChange("a.py", "x = 1\n", "x = 2\n")


def only_diff(**options):
    [file] = hostlib.review_diff(files=[EDIT], **options).files
    return file.structural_diff


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def hung_worker(folder):
    while not (found := list(folder.glob("hung-*"))):
        time.sleep(0.02)
    return int(found[0].name.partition("-")[2])


def test_the_collector_is_as_the_caller_set_it_even_in_mid_diff(monkeypatch):
    seen, match = [], attempt.match
    monkeypatch.setattr(
        attempt,
        "match",
        lambda *args: seen.append((gc.isenabled(), gc.get_threshold())) or match(*args),
    )
    before = gc.get_threshold()
    hostlib.diff_text(EDIT.before, EDIT.after, language="py")
    only_diff(jobs=0)
    assert seen == [(True, before)] * 2


def texts_held():
    return sum(type(each) in (Source, Block) for each in gc.get_objects())


@pytest.mark.parametrize(
    ("language", "edit"),
    [
        ("py", "if x:\n«  ¦    »y = «1¦2»"),
        ("py", "x«=¦ = »1"),
        ("py", "x = «1¦(»"),
        ("md", "```py\nx = «1¦2»\n```"),
        ("ipynb", '{"cells": [{"cell_type": "code", "source": "x = «1¦2»"}]}'),
        ("no such language", "«1¦2»"),
    ],
)
def test_a_diff_frees_its_texts_without_the_collector(language, edit):
    gc.disable()
    try:
        held = texts_held()
        hostlib.diff_text(*sides(edit), language=language)
        assert texts_held() == held
    finally:
        gc.enable()


def texts_left_before_a_review():
    left = texts_held()
    hostlib.review_diff(files=[FileChange("a.py", "# Old.\nx\n", "# New.\nx\n")], jobs=0)
    return left


def test_a_worker_keeps_no_text_of_an_earlier_task():
    pool.stop_idle_workers()
    assert [pool.supervised(texts_left_before_a_review, seconds=0) for _ in range(3)] == [0, 0, 0]


@pytest.mark.parametrize(("command", "is_rare"), [("diff", True), ("lsp", False), ("mcp", False)])
def test_only_a_short_command_collects_rarely(monkeypatch, command, is_rare):
    calls = []
    monkeypatch.setattr(dispatch, "become_command", lambda: calls.append(command))
    monkeypatch.setattr(sys, "argv", ["hostlib", command, "--no-such-flag"])
    assert dispatch.main() == 2
    assert bool(calls) == is_rare


def test_pythons_warnings_on_a_file_are_not_the_callers():
    with warnings.catch_warnings(action="error"):
        filters = list(warnings.filters)
        assert hostlib.diff_text("x='\\d'", "x = '\\d'", language="py").formatting_only
        assert warnings.filters == filters


def test_a_store_leaves_the_threads_event_loop():
    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    try:
        assert run_to_end(asyncio.sleep(0, "done")) == "done"
        assert asyncio.get_event_loop() is loop
    finally:
        asyncio.set_event_loop(None)
        loop.close()


def test_a_deleted_working_directory_matters_only_to_relative_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    pool.stop_idle_workers()
    assert describe(only_diff()) == ["1 -> 2"]
    with pytest.raises(hostlib.HostlibError, match="working directory has been deleted"):
        hostlib.review_diff()


def test_ctrl_c_in_a_parse_is_a_keyboard_interrupt():
    script = """
import hostlib, signal
hostlib.diff_text("a", "b", language="bash")
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    hostlib.diff_text("", "<div>" * 40_000, language="bash", max_seconds=2)
except KeyboardInterrupt:
    print("interrupted")
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT) == b"interrupted\n"


def test_ctrl_c_does_not_wait_for_a_worker(unsafe_grammars, tmp_path):
    for name in ("a.hang", "b.hang"):
        (tmp_path / name).write_text(name)
    with subprocess.Popen(
        [*HOSTLIB, "diff", "a.hang", "b.hang", "--isolate", "--max-seconds=0"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        worker = hung_worker(tmp_path)
        command.send_signal(signal.SIGINT)
        try:
            assert command.wait(timeout=60) == -signal.SIGINT  # The worker itself would never end.
        finally:
            command.kill()
    assert not is_running(worker)


def test_a_review_that_is_given_up_leaves_no_worker_at_work(unsafe_grammars, tmp_path):
    def interrupt(_done, _total):
        hung_worker(tmp_path)
        raise KeyboardInterrupt

    files = [FileChange("a.hang", "a", "b"), EDIT]
    with pytest.raises(KeyboardInterrupt):
        hostlib.review_diff(files=files, jobs=2, max_seconds=0, progress=interrupt)
    assert not is_running(hung_worker(tmp_path))


def test_a_bug_of_ours_is_named_as_ours_and_costs_one_file(monkeypatch):
    monkeypatch.setattr(attempt, "match", lambda *_: {}["a secret"])
    diff = only_diff(jobs=0)
    assert diff.fallback_reason.startswith("internal_error: KeyError in hostlib.diff.attempt, line")
    assert "secret" not in diff.fallback_reason
    assert diff.line_diff.lines_added == 1


def test_so_is_one_in_a_worker():
    [lost] = Runner(jobs=1).map(int, [("one",)], 0)
    assert str(lost).startswith("internal_error: ValueError")
    with pytest.raises(InternalError):  # Its result does not pickle.
        pool.supervised(open, os.devnull, seconds=0)


def test_no_parser_is_blamed_where_no_worker_starts(monkeypatch):
    class Broken(Executor):
        def submit(self, *_):
            (future := Future()).set_exception(ConnectionError())
            return future

    assert only_diff(executor=Broken()).fallback_code == "worker_unavailable"
    pool.stop_idle_workers()
    monkeypatch.setattr(sys, "executable", os.devnull)
    assert only_diff().fallback_code == "worker_unavailable"
