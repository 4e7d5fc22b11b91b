"""One file's content at a revision, fast enough to ask for at every keystroke."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from hostlib.errors import HostlibError
from hostlib.files import check_size, path_label
from hostlib.review.git import Repository


class RevisionReader:
    """Keeps a `git cat-file` running for the repository last asked about. It ends when we do.

    git resolves the revision anew each time, so a commit shows at once. For one thread only.
    """

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._git: subprocess.Popen[bytes] | None = None

    def read(self, path: Path, revision: str) -> bytes:
        """The file as it was in a revision, or nothing if it was not there."""
        real = Path(os.path.realpath(path))
        if any(char in f"{revision}{real}" for char in "\n\0"):
            raise HostlibError("invalid_parameter", "a revision or a path holds a line break")
        try:
            folder = self._start(next(parent for parent in real.parents if parent.is_dir()))
            content = self._blob(f"{revision}:./{real.relative_to(folder).as_posix()}")
            if content is None and revision != "HEAD" and self._blob(revision) is None:
                raise HostlibError("not_found", f"unknown revision '{path_label(revision)}'")
        except OSError as error:
            self._stop()
            raise HostlibError("backend_error", f"cannot read from git: {error}") from None
        return content or b""

    def _start(self, folder: Path) -> Path:
        if folder != self._folder or self._git is None or self._git.poll() is not None:
            self._stop()
            Repository(folder)  # This is what says that there is none.
            self._git = subprocess.Popen(
                ["git", "cat-file", "--batch"],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            self._folder = folder
        return folder

    def _blob(self, name: str) -> bytes | None:
        assert self._git and self._git.stdin and self._git.stdout
        self._git.stdin.write(os.fsencode(name) + b"\n")
        self._git.stdin.flush()
        if not (header := self._git.stdout.readline().split()):
            raise OSError(f"it refused '{path_label(name)}'")
        if not header[-1].isdigit():
            return None
        try:
            check_size(size := int(header[-1]), f"'{path_label(name)}'")
        except HostlibError:
            self._stop()
            raise
        return self._git.stdout.read(size + 1)[:-1]

    def _stop(self) -> None:
        git, self._git = self._git, None
        if git:
            with suppress(OSError), git:
                git.kill()
