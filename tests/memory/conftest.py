"""Throwaway pycontextdb stores, on SQLite and on a PostgreSQL server of the tests' own."""

import asyncio
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

import hostlib
from hostlib.memory import evolve_file, evolve_store, list_memories

_DATABASE_NUMBERS = count()


class SqliteStore:
    def __init__(self, path):
        self.path, self.url = path, f"sqlite:///{path}"

    def sql(self, statement):
        with closing(sqlite3.connect(self.path, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(statement)]

    def contents(self):
        """Everything in it, or None if there is no file."""
        if not self.path.exists():
            return None
        with closing(sqlite3.connect(self.path)) as database:
            return list(database.iterdump())


class PostgresStore:
    def __init__(self, url):
        self.url = url

    def sql(self, statement):
        import asyncpg

        async def fetch():
            connection = await asyncpg.connect(self.url)
            try:
                return [dict(row) for row in await connection.fetch(statement)]
            finally:
                await connection.close()

        return asyncio.run(fetch())

    def contents(self):
        tables = self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1")
        return [(t, self.sql(f"SELECT * FROM {t['tablename']}")) for t in tables] or None


def _postgres_programs():
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        pytest.skip("PostgreSQL is not installed: no initdb on PATH or under /usr/lib/postgresql")
    return found[-1].resolve().parent


@pytest.fixture(scope="session")
def postgres_socket():
    """The directory of a server that listens on a unix socket and nowhere else."""
    pytest.importorskip("asyncpg", reason="the contextdb extra is not installed")
    programs = _postgres_programs()
    # PostgreSQL refuses to run as root, and pytest's own directories are closed to other users.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="hostlib-pg-") as home:
        if user:
            shutil.chown(home, user)

        def run(program, *args):
            command = [programs / program, "-D", f"{home}/data", *args]
            subprocess.run(command, user=user, cwd=home, check=True, timeout=120)

        run("initdb", "--username=test", "--auth=trust", "--no-sync", "-EUTF8", "--no-locale")
        settings = f"-c listen_addresses= -c fsync=off -k {home}"
        run("pg_ctl", "start", "--wait", "-l", f"{home}/log", "-o", settings)
        try:
            yield home
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture
def contextdb(monkeypatch):
    """The package, with none of the developer's own settings or keys in reach."""
    for name in list(os.environ):
        if name.upper().startswith(("CONTEXTDB_", "OPENAI_")):
            monkeypatch.delenv(name)
    return pytest.importorskip("contextdb", reason="the contextdb extra is not installed")


@pytest.fixture
def sqlite_store(contextdb, tmp_path):
    return SqliteStore(tmp_path / "store.db")


@pytest.fixture
def postgres_store(contextdb, postgres_socket):
    name = f"store_{next(_DATABASE_NUMBERS)}"
    server = PostgresStore(f"postgresql://test@/postgres?host={postgres_socket}")
    server.sql(f"CREATE DATABASE {name}")
    return PostgresStore(f"postgresql://test@/{name}?host={postgres_socket}")


@pytest.fixture(params=["sqlite", "postgres"])
def store(request):
    """The place for a store, with nothing in it yet."""
    return request.getfixturevalue(f"{request.param}_store")


class Place:
    def __init__(self, function, **where):
        self.where, (self.at,) = where, where.values()
        self.flags = (f"--{next(iter(where))}", self.at)
        self._function = function

    def apply(self, request, speaker=None, **options):
        return self._function(self.at, request, speaker, create=True, **options)

    def write(self, request, speaker=None, **options):
        response = self.apply(request, speaker, **options).response
        return response.memory and response.memory.id

    def delete(self, memory_id, **options):
        request = {"user_id": "u-1", "operation": "delete", "target_memory_id": memory_id}
        self.write(request, **options)

    def history(self, name="profile/editor", **options):
        return hostlib.memory_history(name, **self.where, **options)

    def memories(self, **options):
        return list_memories(**self.where, **options)

    def texts(self, **options):
        return [memory.content for memory in self.memories(**options)]


@pytest.fixture(params=["state", "sqlite_store", "postgres_store"])
def place(request, tmp_path):
    """Each of the places that `evolve` writes to."""
    if request.param == "state":
        return Place(evolve_file, state=tmp_path / "state.json")
    return Place(evolve_store, store=request.getfixturevalue(request.param).url)
