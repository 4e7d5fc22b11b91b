"""Reading a database that is in use, damaged or not ours, and never changing it."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

import hostlib
from tests.memory.helpers import GRAPHRAG, files_in, refused
from tests.support import ROOT

_APPEND = """
    INSERT INTO memory_versions (memory_id, version, name, type, description, body)
    SELECT 4, max(version) + 1, 'old-vpn', 'note', '', 'Body ' || (max(version) + 1)
    FROM memory_versions WHERE memory_id = 4
"""
# Each commit adds a version and sets `deleted` to whether their number is even.
_WRITER = f"""
import sqlite3, sys
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA synchronous = OFF")
for _ in range(400):
    with database:
        database.execute('''{_APPEND}''')
        database.execute("UPDATE memories SET deleted_at = iif(deleted_at, NULL, 1) WHERE id = 4")
    print(flush=True)
    sys.stdin.readline()
"""
# Root may write anywhere, so it gives that up once everything is imported.
_READER = """
import os, sys, hostlib.memory
if os.geteuid() == 0:
    os.setuid(65534)
try:
    print(len(hostlib.memory.memory_history("old-vpn", db=sys.argv[1]).versions))
except hostlib.HostlibError as error:
    print(error.kind)
"""


def read(path):
    return hostlib.memory_history("old-vpn", db=path)


def connect(path):
    return closing(sqlite3.connect(path, isolation_level=None))


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copyfile(GRAPHRAG, tmp_path / "a #1?é%20.sqlite"))


@pytest.fixture
def wal_copy(copy):
    with connect(copy) as database:
        database.execute("PRAGMA journal_mode = WAL")
    return copy


def test_reading_changes_nothing(copy):
    before = files_in(copy.parent)
    assert len(read(copy).versions) == 2
    assert files_in(copy.parent) == before


def test_commits_still_in_the_log_are_seen_and_open_writes_are_not(wal_copy):
    with connect(wal_copy) as writer:
        writer.executescript(f"{_APPEND}; BEGIN IMMEDIATE; {_APPEND};")
        assert [version.version for version in read(wal_copy).versions] == [1, 2, 3]


def test_each_read_sees_one_commit_of_another_process(wal_copy):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-c", _WRITER, wal_copy], **pipes) as writer:
        for commits in range(1, 400, 10):
            writer.stdin.write(b"\n" * 10)
            writer.stdout.readline()
            seen = read(wal_copy)
            assert len(seen.versions) >= commits + 2
            assert seen.deleted == (len(seen.versions) % 2 == 0)
            for _ in range(9):
                writer.stdout.readline()
    assert writer.returncode == 0


@pytest.mark.parametrize(("has_log", "expected"), [(False, "2"), (True, "backend_error")])
def test_an_unwritable_directory_is_read_unless_commits_would_be_missed(
    wal_copy, has_log, expected
):
    with tempfile.TemporaryDirectory() as directory, connect(wal_copy) as writer:
        writer.execute(_APPEND)
        path = shutil.copy(wal_copy, directory)
        if has_log:
            shutil.copy(f"{wal_copy}-wal", directory)
        os.chmod(directory, 0o555)
        command = [sys.executable, "-c", _READER, path]
        printed = subprocess.check_output(command, cwd=ROOT, text=True, timeout=60)
    assert printed.strip() == expected


def test_a_missing_file_is_not_created(tmp_path):
    refused("backend_error", "gone.db.*No such file", read, tmp_path / "gone.db")
    assert files_in(tmp_path) == {}


def test_a_directory_or_a_pipe_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        refused("backend_error", "not a regular file", read, path)


def test_a_locked_file_is_an_error(copy, monkeypatch):
    monkeypatch.setattr("hostlib.memory.sqlite.BUSY_SECONDS", 0.05)
    with connect(copy) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        refused("backend_error", "locked by another process", read, copy)
    assert copy.read_bytes() == GRAPHRAG.read_bytes()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "has no table memories"),
        (lambda data: b"Plain text.\n" * 50, "not a SQLite database"),
        (lambda data: data[: len(data) // 2], "corrupt"),
        (lambda data: data[:4096] + b"\xff" * (len(data) - 4096), "corrupt"),
        (lambda data: data.replace(b"Install", b"Inst\xff\xffl"), "not UTF-8"),
    ],
)
def test_a_damaged_file_is_left_as_it_was(copy, damage, cause):
    copy.write_bytes(damage(copy.read_bytes()))
    before = files_in(copy.parent)
    refused("backend_error", cause, read, copy)
    assert files_in(copy.parent) == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("DROP TABLE memory_versions", "has no table memory_versions"),
        ("ALTER TABLE memories RENAME deleted_at TO x", "has no column memories.deleted_at"),
        ("UPDATE memory_versions SET created_at = 'soon'", "version 1 is corrupt.*created_at"),
        ("UPDATE memory_versions SET body = x'ff'", "version 1 is corrupt.*body"),
    ],
)
def test_another_layout_is_named(copy, change, cause):
    with connect(copy) as database:
        database.execute(change)
    refused("backend_error", cause, read, copy)
