"""Reading objects by name from one git process, and noticing that a file has changed."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from hostlib.errors import HostlibError
from hostlib.files import check_size, path_label
from hostlib.sources.git.repository import Repository

Stamp = tuple[int, ...]


def stamp_of(path: Path) -> Stamp:
    """Return a value that changes when the file does. It is empty if there is no such file."""
    try:
        found = path.stat()
    except OSError:
        return ()
    # GIT_CONFIG_GLOBAL is often /dev/null, whose times say nothing.
    return (found.st_ino, found.st_size, found.st_ctime_ns if found.st_size else 0)


class BlobReader:
    """A `git cat-file --batch` process that stays running until `stop`, or until hostlib exits."""

    def __init__(self, folder: Path) -> None:
        repository = Repository(folder)  # This raises if the folder is in no repository.
        index = repository.run("rev-parse", "--git-path", "index").removesuffix(b"\n")
        self.top, self.index = repository.top, folder / os.fsdecode(index)
        self._index_stamp = stamp_of(self.index)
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

    @property
    def knows_index(self) -> bool:
        """False once the index has changed: the process reads it only once, and must restart."""
        return stamp_of(self.index) == self._index_stamp

    def read(self, name: str) -> tuple[str, bytes] | None:
        """Return an object's hash and content, or None if there is no such object."""
        if any(char in name for char in "\n\0"):
            raise HostlibError("invalid_parameter", "a revision or a path holds a line break")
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
