"""Where a store is: a SQLite file or a PostgreSQL database."""

import os
import re
from typing import Final
from urllib.parse import urlsplit

from hostlib.errors import HostlibError
from hostlib.files import StrPath, path_label
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.scope import real_path

_POSTGRES: Final = regex(r"postgres(?:ql(?:\+asyncpg)?)?://", re.I)
_SQLITE: Final = "sqlite:///"


class Location(NamedTuple):
    #: The URL to give pycontextdb. It may hold a password, so messages show `label` instead.
    url: str
    label: str
    #: The path of a SQLite file, or None for PostgreSQL.
    file: str | None

    @property
    def name(self) -> str:
        return f"store '{self.label}'"


def locate(store: StrPath) -> Location:
    """Parse a path, a `sqlite:///PATH` URL or a PostgreSQL URL."""
    text = os.fspath(store) if isinstance(store, str | os.PathLike) else ""
    if scheme := _POSTGRES.match(text):
        url = "postgresql://" + text[scheme.end() :]
        return Location(url=url, label=_postgres_label(url), file=None)
    path = text.removeprefix(_SQLITE)
    if not path or path == ":memory:" or "://" in path or "\0" in path:
        raise HostlibError(
            "invalid_parameter", "the store must be a path, sqlite:///PATH or a postgresql:// URL"
        )
    return Location(url=_SQLITE + real_path(path), label=path_label(path), file=path)


def _postgres_label(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = None
    # After a bare / or # in a password, the driver would quote the rest of it as a bad port.
    if parts is None or ("@" not in parts.netloc and "@" in url and ":" in parts.netloc):
        raise HostlibError(
            "invalid_parameter", "the store's URL is malformed: percent-encode its password"
        )
    return f"postgresql://{parts.netloc.rpartition('@')[2]}{parts.path}"
