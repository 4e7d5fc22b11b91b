"""Reading another program's SQLite file, which it may be writing, without ever changing it."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Final

from hostlib.errors import HostlibError
from hostlib.files import StrPath, path_label
from hostlib.scope import confined

BUSY_SECONDS: Final = 5

# The error codes that SQLite gives when it cannot create a WAL database's `-wal` and `-shm` files.
_NO_SIDE_FILES: Final = ("SQLITE_CANTOPEN", "SQLITE_READONLY_DIRECTORY", "SQLITE_READONLY_CANTINIT")
_CAUSES: Final = {
    "SQLITE_BUSY": "it is locked by another process",
    "SQLITE_NOTADB": "it is not a SQLite database",
    "SQLITE_CORRUPT": "it is corrupt",
    "SQLITE_READONLY_ROLLBACK": "a write to it was interrupted; open it with its own program first",
}


@contextmanager
def snapshot(path: StrPath) -> Iterator[sqlite3.Connection]:
    """Open a file read-only in one transaction, so that all queries see the same commit."""
    try:
        with closing(_open(_regular_file(confined(path, f"'{path_label(path)}'")))) as connection:
            yield connection
    except sqlite3.Error as error:
        raise unreadable(path, _CAUSES.get(_code(error), str(error))) from None
    except UnicodeDecodeError:
        raise unreadable(path, "it is corrupt: it holds text that is not UTF-8") from None
    except OSError as error:
        raise unreadable(path, str(error.strerror)) from None


def unreadable(path: StrPath, cause: str) -> HostlibError:
    return HostlibError("backend_error", f"cannot read database '{path_label(path)}': {cause}")


def columns_of(connection: sqlite3.Connection, table: str) -> set[str]:
    """The names of a table's columns, or an empty set if there is no such table."""
    return {row[0] for row in connection.execute("SELECT name FROM pragma_table_info(?)", [table])}


def _regular_file(path: StrPath) -> Path:
    try:
        mode = os.stat(path).st_mode
    except ValueError as error:
        raise HostlibError("invalid_parameter", f"the database is not a path: {error}") from None
    # SQLite would wait for ever on a pipe.
    if not stat.S_ISREG(mode):
        raise unreadable(path, "it is not a regular file")
    return Path(path).resolve()


def _open(file: Path) -> sqlite3.Connection:
    """Open a file read-only. If its WAL side files cannot be made, open it as immutable."""
    try:
        return _begin(f"{file.as_uri()}?mode=ro")
    except sqlite3.OperationalError as error:
        log = Path(f"{file}-wal")
        # An immutable read skips the log, and would silently miss the commits that are in it.
        if _code(error) not in _NO_SIDE_FILES or (log.exists() and log.stat().st_size):
            raise
    return _begin(f"{file.as_uri()}?immutable=1")


def _begin(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None)
    connection.row_factory = sqlite3.Row
    # The default decoder quotes bad text in its error, and the text may be personal.
    connection.text_factory = bytes.decode
    try:
        connection.execute("BEGIN")
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
    except BaseException:
        connection.close()
        raise
    return connection


def _code(error: sqlite3.Error) -> str:
    return getattr(error, "sqlite_errorname", "")
