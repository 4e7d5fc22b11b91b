"""Replacing a file so that a kill, a full disk or a power cut leaves the old one or the new."""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path


def replace_file(file: Path, data: bytes, *, draft: Path, new_mode: int) -> None:
    """Write `data` to `draft`, a path in the same directory, and rename that over `file`.

    An existing file keeps its permissions. A new one gets `new_mode`.
    """
    old = file.stat() if file.exists() else None
    # A rename needs only permission on the directory, so it would replace a read-only file.
    if old and not os.access(file, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    mode = 0o600 if old else new_mode
    draft.unlink(missing_ok=True)
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(data)
            stream.flush()
            if old:
                _copy_access(old, draft)
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    _sync_directory(file.parent)


def _copy_access(old: os.stat_result, draft: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # Only root may give a file away.
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    draft.chmod(stat.S_IMODE(old.st_mode))


def _sync_directory(directory: Path) -> None:
    """Make the rename outlast a power cut, where the system allows a directory to be synced."""
    with suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
