"""One file's content at a revision, fast enough to ask for at every keystroke."""

import os
import subprocess
import time
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from typing import Final, NamedTuple

from hostlib.errors import HostlibError
from hostlib.files import check_size, path_label
from hostlib.review.entry import REGULAR
from hostlib.review.git.attributes import read_attributes
from hostlib.review.git.base import Base, prepare
from hostlib.review.git.checkout import is_lfs_pointer
from hostlib.review.git.listing import Blob, attribute_files
from hostlib.review.git.repository import Repository, fields

# Each folder holds a process, and each base a file's content.
_REMEMBERED_FOLDERS: Final = 8
_REMEMBERED_BASES: Final = 16
# Nothing tells when a filter was installed or an LFS file fetched, so a failure is tried again.
_RETRY_SECONDS: Final = 5

_Stamp = tuple[int, ...]


class _Prepared(NamedTuple):
    base: Base | HostlibError
    #: The files that it depends on, and how each was.
    stamps: dict[Path, _Stamp]
    expiry: float = float("inf")

    @property
    def is_current(self) -> bool:
        return time.monotonic() < self.expiry and all(
            _stamp(path) == stamp for path, stamp in self.stamps.items()
        )


class RevisionReader:
    """Starts no process while the blob, the index, the attributes and the settings stay the same.

    git resolves the revision anew each time, so a commit shows at once. For one thread only.
    """

    def __init__(self) -> None:
        self._readers: OrderedDict[Path, _BlobReader] = OrderedDict()
        self._bases: OrderedDict[tuple[Path, str], _Prepared] = OrderedDict()

    def read(self, path: Path, revision: str, buffer: bytes) -> Base:
        """The file as it was in a revision, or nothing if it was not there."""
        real = Path(os.path.realpath(path))
        if any(char in f"{revision}{real}" for char in "\n\0"):
            raise HostlibError("invalid_parameter", "a revision or a path holds a line break")
        folder = next(parent for parent in real.parents if os.path.isdir(parent))
        reader = self._reader(folder)
        found = reader.read(f"{revision}:./{real.relative_to(folder).as_posix()}")
        if found is None:
            if revision != "HEAD" and reader.read(revision) is None:
                raise HostlibError("not_found", f"unknown revision '{path_label(revision)}'")
            return Base(b"")
        name, data = found
        if is_lfs_pointer(data) and is_lfs_pointer(buffer):  # It was checked out unsmudged.
            return Base(data)
        prepared = self._bases.pop((real, name), None)
        if prepared is None or not prepared.is_current:
            earlier = prepared.base if prepared and isinstance(prepared.base, Base) else None
            prepared = _prepare(folder, real, name, data, earlier)
        self._bases[real, name] = prepared
        if len(self._bases) > _REMEMBERED_BASES:
            self._bases.popitem(last=False)
        if isinstance(prepared.base, HostlibError):
            raise prepared.base.with_traceback(None)
        return prepared.base

    def _reader(self, folder: Path) -> "_BlobReader":
        reader = self._readers.pop(folder, None)
        if reader is None or not reader.is_running:
            if reader:
                reader.stop()
            reader = _BlobReader(folder)
        self._readers[folder] = reader
        if len(self._readers) > _REMEMBERED_FOLDERS:
            self._readers.popitem(last=False)[1].stop()
        return reader


def _prepare(folder: Path, file: Path, name: str, data: bytes, earlier: Base | None) -> _Prepared:
    repository = Repository(folder)
    if not file.is_relative_to(repository.top):
        return _Prepared(Base(data), {})
    blob = Blob(os.fsencode(file.relative_to(repository.top).as_posix()), REGULAR, name)
    stamps = {path: _stamp(path) for path in _rule_files(repository, blob)}
    try:
        attributes = read_attributes(repository, [blob.path])[blob.path]
        return _Prepared(prepare(repository, blob, data, attributes, earlier), stamps)
    except HostlibError as error:
        return _Prepared(error, stamps, time.monotonic() + _RETRY_SECONDS)


def _rule_files(repository: Repository, blob: Blob) -> list[Path]:
    """The files, there or not, that have a say in how git converts a path."""
    git = repository.at_top()
    origins = fields(git.run("config", "-z", "--list", "--show-origin", "--name-only"))[::2]
    own = git.run("rev-parse", "--absolute-git-dir").removesuffix(b"\n")
    user = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git")
    names: list[bytes | Path] = [
        *(origin.removeprefix(b"file:") for origin in origins if origin.startswith(b"file:")),
        *attribute_files([blob.path]),
        *(own + b"/index", own + b"/config.worktree"),
        repository.common_folder / "info/attributes",
    ]
    in_home = (
        *(os.environ.get("GIT_CONFIG_GLOBAL", "~/.gitconfig"), user / "config"),
        repository.config.get("core.attributesfile", user / "attributes"),
    )
    names += [Path(os.path.expanduser(name)) for name in in_home]
    return [repository.top / os.fsdecode(name) for name in names]


def _stamp(path: Path) -> _Stamp:
    try:
        found = path.stat()
    except OSError:
        return ()
    # GIT_CONFIG_GLOBAL is often /dev/null, whose times say nothing.
    return (found.st_ino, found.st_size, found.st_ctime_ns if found.st_size else 0)


class _BlobReader:
    """A `git cat-file` that keeps running. It ends when we do."""

    def __init__(self, folder: Path) -> None:
        Repository(folder)  # This is what says that there is none.
        try:
            self._git = subprocess.Popen(
                ["git", "cat-file", "--batch"],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except OSError as error:
            raise HostlibError("backend_error", f"cannot run git: {error.strerror}") from None

    @property
    def is_running(self) -> bool:
        return self._git.poll() is None

    def read(self, name: str) -> tuple[str, bytes] | None:
        """An object's hash and content."""
        assert self._git.stdin and self._git.stdout
        try:
            self._git.stdin.write(os.fsencode(name) + b"\n")
            self._git.stdin.flush()
            if not (header := self._git.stdout.readline().split()):
                raise OSError(f"it refused '{path_label(name)}'")
            if not header[-1].isdigit():
                return None
            check_size(size := int(header[-1]), f"'{path_label(name)}'")
            return header[0].decode(), self._git.stdout.read(size + 1)[:-1]
        except OSError as error:
            self.stop()
            raise HostlibError("backend_error", f"cannot read from git: {error}") from None
        except HostlibError:
            self.stop()
            raise

    def stop(self) -> None:
        with suppress(OSError), self._git:
            self._git.kill()
