"""A temporary place for git's indexes and objects, so that the repository is only read."""

import os
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Final

from hostlib.errors import HostlibError
from hostlib.files import MAX_FILE_BYTES
from hostlib.lazy import cached_property
from hostlib.signals import postponed
from hostlib.sources.entry import REGULAR
from hostlib.sources.git.listing import Blob
from hostlib.sources.git.repository import NOT_HERE, Repository, cause_in, terminated

_ALTERNATES: Final = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
_SETTINGS: Final = (
    # A scratch index is one plain file. It takes any path, and trusts no file to be unchanged.
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "index.sparse=false",
    "core.protectNTFS=false",
    "core.protectHFS=false",
    "core.ignoreStat=false",
    # The objects are temporary, so they are written as fast as possible.
    "core.looseCompression=0",
    "core.fsync=none",
    # git calls a larger file binary, and a patch would then have no line to put a comment on.
    f"core.bigFileThreshold={MAX_FILE_BYTES}",
)
_NO_HOUSEKEEPING: Final = ("gc.auto=0", "maintenance.auto=false")
# `git merge-file` exits with the number of conflicts, up to this, or else it has failed.
_MAX_CONFLICT_STATUS: Final = 127


class Scratch:
    def __init__(self, repository: Repository, folder: Path) -> None:
        self.repository, self._folder, self._numbers = repository, folder, count()
        self._objects = folder / "objects"
        self._objects.mkdir()
        self._own_objects = repository.top / repository.env.get(
            "GIT_OBJECT_DIRECTORY", repository.common_folder / "objects"
        )
        #: Runs at the top. It reads the repository's objects too, but writes only scratch ones.
        self.git = repository.at_top(
            *_SETTINGS,
            *_NO_HOUSEKEEPING,
            # git-lfs keeps a copy of each file that it cleans, and installs its hooks.
            f"lfs.storage={folder / 'lfs'}",
            f"core.hooksPath={folder / 'hooks'}",
            GIT_OBJECT_DIRECTORY=str(self._objects),
            **self._also_reading(self._own_objects),
        )
        #: Runs in the caller's folder, as `repository` does, and can also read scratch objects.
        self.reading = repository.configured(*_NO_HOUSEKEEPING, **self._also_reading(self._objects))

    def _also_reading(self, objects: Path) -> dict[str, str]:
        quoted = '"' + str(objects).replace("\\", "\\\\").replace('"', '\\"') + '"'
        others = self.repository.env.get(_ALTERNATES)
        return {_ALTERNATES: quoted + os.pathsep + others if others else quoted}

    def with_index(self, blobs: Iterable[Blob]) -> Repository:
        """Return a copy of `self.git` with a new index that holds just these blobs."""
        git = self.git.at_top(GIT_INDEX_FILE=str(self._folder / f"index{next(self._numbers)}"))
        rows = terminated(f"{blob.mode} {blob.hash}\t".encode() + blob.path for blob in blobs)
        if rows:
            git.run("update-index", "-z", "--index-info", stdin=rows)
        return git

    def tree_of(self, blobs: Iterable[Blob]) -> str:
        # git must not see the repository's objects here: if it found the same tree there, it would
        # update that file's timestamp.
        alone = self.with_index(blobs).at_top(**{_ALTERNATES: ""})
        return alone.run("write-tree", "--missing-ok").decode().strip()

    def blob_of(self, data: bytes) -> str:
        alone = self.git.at_top(**{_ALTERNATES: ""})
        return alone.run("hash-object", "-w", "--stdin", stdin=data).decode().strip()

    def merge_file(self, texts: Iterable[bytes], *options: str) -> bytes | None:
        """Merge the ancestor's text, ours and theirs. Return None if one of them is binary."""
        ancestor, ours, theirs = map(self._file_of, texts)
        done = self.git.configured("merge.conflictStyle=merge").attempt(
            "merge-file", "-p", *self._merge_algorithm, *options, ours, ancestor, theirs
        )
        return done.stdout if 0 <= done.returncode <= _MAX_CONFLICT_STATUS else None

    @cached_property
    def _merge_algorithm(self) -> list[str]:
        """The option for `git merge`'s algorithm, if `merge-file` has it. git 2.39 does not."""
        usage = self.git.attempt("merge-file", "-h")
        option = "--diff-algorithm"
        return [option, "histogram"] if option.encode() in usage.stdout + usage.stderr else []

    def _file_of(self, data: bytes) -> str:
        file = self._folder / f"file{next(self._numbers)}"
        try:
            file.write_bytes(data)
        except OSError as error:
            raise HostlibError("backend_error", f"cannot write a temporary file: {error}") from None
        return str(file)

    def fetch(self, hashes: Collection[str]) -> dict[str, str]:
        """Fetch the blobs that a partial clone lacks, in one go. Return why any is missing."""
        missing = self.git.missing(hashes)
        if not (missing and self.repository.is_partial_clone):
            return dict.fromkeys(missing, NOT_HERE)
        tree = self.tree_of(Blob(name.encode(), REGULAR, name) for name in sorted(missing))
        # What is fetched is kept for the next time, if the repository can be written.
        git = self.reading if os.access(self._own_objects, os.W_OK) else self.git
        # git fetches all that a diff needs before it filters the diff, here down to nothing.
        done = git.attempt(
            "diff-tree", "--shortstat", "--diff-filter=D", self.repository.empty_tree, tree
        )
        problem = NOT_HERE
        if done.stderr:
            problem += f", and was not fetched: {cause_in(done.stderr)}"
        return dict.fromkeys(self.git.missing(missing), problem)


@contextmanager
def scratch_for(repository: Repository) -> Iterator[Scratch]:
    with temporary_folder() as folder:
        yield Scratch(repository, folder)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    folder = None
    try:
        with postponed():
            folder = _new_folder()
        yield Path(folder.name).absolute()
    finally:
        with postponed():
            if folder:
                folder.cleanup()


def _new_folder() -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(prefix="hostlib-", ignore_cleanup_errors=True)
    except OSError as error:
        raise HostlibError("backend_error", f"cannot make a temporary folder: {error}") from None
