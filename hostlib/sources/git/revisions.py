"""One file's content at a revision, fast enough to ask for at every keystroke."""

import os
import time
from collections import OrderedDict
from functools import lru_cache
from pathlib import Path
from typing import Final

from hostlib.errors import HostlibError
from hostlib.files import path_label
from hostlib.records import NamedTuple
from hostlib.sources.entry import REGULAR
from hostlib.sources.git.attributes import read_attributes
from hostlib.sources.git.base import Base, prepare
from hostlib.sources.git.blob_reader import BlobReader, Stamp, stamp_of
from hostlib.sources.git.checkout import is_lfs_pointer
from hostlib.sources.git.listing import Blob, attribute_files
from hostlib.sources.git.repository import Repository, fields

#: As a revision, what is staged.
INDEX: Final = ":0"

# Each folder holds a process, and each base a file's content.
_REMEMBERED_FOLDERS: Final = 8
_REMEMBERED_BASES: Final = 16
# No stamp changes when a filter is installed or an LFS file is fetched, so a failure is tried again
# after this long.
_RETRY_SECONDS: Final = 5
# In a conflict the index has several versions of a file. Stage 2 is the current branch's.
_OUR_SIDE: Final = ":2"


class _Prepared(NamedTuple):
    base: Base | HostlibError
    #: The files that `base` depends on, with their stamps when it was made.
    stamps: dict[Path, Stamp]
    expiry: float = float("inf")

    @property
    def is_current(self) -> bool:
        return time.monotonic() < self.expiry and all(
            stamp_of(path) == stamp for path, stamp in self.stamps.items()
        )


class _Absence(NamedTuple):
    """Why a revision has nothing at a file's path."""

    is_ignored: bool = False
    #: If a rename to the path is staged, the old path, from the top of the repository.
    old_path: str | None = None


class RevisionReader:
    """Reads files at revisions, with a cache. It is for one thread only.

    No process is started while the blob, the index, the attributes and the settings stay the same.
    git resolves the revision anew each time, so a new commit shows at once.
    """

    def __init__(self) -> None:
        self._readers: OrderedDict[Path, BlobReader] = OrderedDict()
        self._bases: OrderedDict[tuple[Path, str], _Prepared] = OrderedDict()
        self._absence = lru_cache(_REMEMBERED_BASES)(_absence)

    def top_of(self, path: Path) -> Path:
        return self._reader(_folder_of(Path(os.path.realpath(path)))).top

    def state(self, top: Path, revision: str) -> tuple[str | None, Stamp]:
        """Return the hash that the revision names and the index's stamp, to watch for changes."""
        reader = self._reader(top)
        found = None if revision == INDEX else reader.read(revision)
        return found and found[0], stamp_of(reader.index)

    def read(self, path: Path, revision: str, buffer: bytes) -> Base:
        """Return the file as it was in a revision. Its data is empty if it was not there."""
        real = Path(os.path.realpath(path))
        folder = _folder_of(real)
        reader = self._reader(folder, for_index=revision == INDEX)
        place = f"./{real.relative_to(folder).as_posix()}"
        found = reader.read(f"{revision}:{place}")
        if found is None and revision == INDEX:
            found = reader.read(f"{_OUR_SIDE}:{place}")
        if found is None:
            commit, index = self.state(folder, revision)
            if commit is None and revision not in ("HEAD", INDEX):
                raise HostlibError("not_found", f"unknown revision '{path_label(revision)}'")
            ignore_files = [parent / ".gitignore" for parent in real.parents]
            absence = self._absence(folder, real, commit, index, *map(stamp_of, ignore_files))
            found = reader.read(f"{commit}:{absence.old_path}") if absence.old_path else None
            if found is None:
                return Base(b"", is_ignored=absence.is_ignored)
        name, data = found
        if is_lfs_pointer(data) and is_lfs_pointer(buffer):  # It was checked out unsmudged.
            return Base(data)
        prepared = self._bases.get((real, name))
        if prepared is None or not prepared.is_current:
            earlier = prepared.base if prepared and isinstance(prepared.base, Base) else None
            prepared = _prepare(folder, real, name, data, earlier)
        self._bases[real, name] = prepared
        self._bases.move_to_end((real, name))
        if len(self._bases) > _REMEMBERED_BASES:
            self._bases.popitem(last=False)
        if isinstance(prepared.base, HostlibError):
            raise prepared.base.with_traceback(None)
        return prepared.base

    def _reader(self, folder: Path, *, for_index: bool = False) -> BlobReader:
        reader = self._readers.pop(folder, None)
        if reader is None or not reader.is_running or (for_index and not reader.knows_index):
            if reader:
                reader.stop()
            reader = BlobReader(folder)
        self._readers[folder] = reader
        if len(self._readers) > _REMEMBERED_FOLDERS:
            self._readers.popitem(last=False)[1].stop()
        return reader


def _folder_of(file: Path) -> Path:
    return next(parent for parent in file.parents if os.path.isdir(parent))


def _absence(folder: Path, file: Path, commit: str | None, *_stamps: Stamp) -> _Absence:
    """Find out why the commit lacks the file. The stamps serve only as a key for the cache."""
    git = Repository(folder).at_top()
    if not file.is_relative_to(git.top):
        return _Absence()
    path = os.fsencode(file.relative_to(git.top).as_posix())
    if git.attempt("check-ignore", "--stdin", "-z", stdin=b"./" + path + b"\0").stdout:
        return _Absence(is_ignored=True)
    options = ("--cached", "--find-renames", "--diff-filter=R", "--name-status", "-z")
    renames = fields(git.attempt("diff-index", *options, commit).stdout) if commit else []
    old_path = dict(zip(renames[2::3], renames[1::3], strict=True)).get(path)
    return _Absence(old_path=os.fsdecode(old_path) if old_path else None)


def _prepare(folder: Path, file: Path, name: str, data: bytes, earlier: Base | None) -> _Prepared:
    repository = Repository(folder)
    if not file.is_relative_to(repository.top):
        return _Prepared(Base(data), {})
    blob = Blob(os.fsencode(file.relative_to(repository.top).as_posix()), REGULAR, name)
    stamps = {path: stamp_of(path) for path in _rule_files(repository, blob)}
    try:
        attributes = read_attributes(repository, [blob.path])[blob.path]
        return _Prepared(prepare(repository, blob, data, attributes, earlier), stamps)
    except HostlibError as error:
        return _Prepared(error, stamps, time.monotonic() + _RETRY_SECONDS)


def _rule_files(repository: Repository, blob: Blob) -> list[Path]:
    """Return the files that can affect how git converts a path, whether or not they exist."""
    git = repository.at_top()
    origins = fields(git.run("config", "-z", "--list", "--show-origin", "--name-only"))[::2]
    own = git.run("rev-parse", "--absolute-git-dir").removesuffix(b"\n")
    user = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git")
    names: list[bytes | Path] = [
        *(origin.removeprefix(b"file:") for origin in origins if origin.startswith(b"file:")),
        *attribute_files([blob.path]),
        own + b"/index",
        own + b"/config.worktree",
        repository.common_folder / "info/attributes",
    ]
    in_home = (
        os.environ.get("GIT_CONFIG_GLOBAL", "~/.gitconfig"),
        user / "config",
        repository.config.get("core.attributesfile", user / "attributes"),
    )
    names += [Path(os.path.expanduser(name)) for name in in_home]
    return [repository.top / os.fsdecode(name) for name in names]
