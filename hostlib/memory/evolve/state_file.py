"""Keeping the planner's state in a file, so that no acknowledged write is ever lost."""

import errno
import json
import os
import stat
from contextlib import suppress
from pathlib import Path

from hostlib.errors import HostlibError, raised_by
from hostlib.files import StrPath, check_size, parse_json, path_label, read_file
from hostlib.memory.evolve.applying import AnyRequest, Evolution, checked_params, evolve
from hostlib.memory.evolve.locking import LOCK_SECONDS, locked
from hostlib.memory.evolve.state import STATE_SCHEMA, EvolveState
from hostlib.validation import validate


def evolve_file(
    path: StrPath,
    request: AnyRequest,
    speaker: str | None = None,
    *,
    create: bool = False,
    dry_run: bool = False,
    lock_seconds: float = LOCK_SECONDS,
) -> Evolution:
    """Apply one write to the state in a file. When this returns, the write is on disk.

    A missing file is an error unless `create` is set. `dry_run` writes nothing, not even a lock.
    """
    with raised_by("memory.evolve"):
        params = checked_params(request, speaker)
        # Before the lock, so that nothing is left beside a file that is not ours.
        data = _read(path, create)
        state = _parse(path, data)
        if dry_run:
            return evolve(params.model_copy(update={"state": state}))
        # Through any link: all writers share one lock, and the link stays a link.
        file = Path(os.path.realpath(path))
        with locked(file, lock_seconds):
            if (latest := _read(path, create)) != data:
                state = _parse(path, latest)
            evolution = evolve(params.model_copy(update={"state": state}))
            if evolution.state != state:
                _save(file, evolution.state)
        return evolution


def _read(path: StrPath, create: bool) -> bytes | None:
    if isinstance(path, str | os.PathLike) and os.fspath(path) and not os.path.isfile(path):
        if os.path.exists(path):
            raise _unusable(path, "is not a regular file")
        if create:
            return None
        raise _unusable(path, "does not exist; to start a new one, pass --create")
    return read_file(path, "state file")


def _parse(path: StrPath, data: bytes | None) -> EvolveState | None:
    if data is None:
        return None
    try:
        value = parse_json(data, "it")
        if value is None:
            return None
        schema = value.get("schema") if isinstance(value, dict) else None
        if schema == STATE_SCHEMA:
            return validate(EvolveState, value)
    except HostlibError as error:
        raise _unusable(path, f"is corrupt: {error.cause}") from None
    if isinstance(schema, str) and schema.startswith(STATE_SCHEMA.removesuffix("1")):
        raise _unusable(path, f"has another format version: this release reads {STATE_SCHEMA}")
    raise _unusable(path, f"is not one of hostlib's: its 'schema' is not {STATE_SCHEMA}")


def _save(file: Path, state: EvolveState) -> None:
    text = json.dumps(state.to_dict(), ensure_ascii=False, indent=1) + "\n"
    data = text.encode(errors="backslashreplace")
    check_size(len(data), "the next state")  # It could not be read again.
    try:
        _replace(file, data)
    except OSError as error:
        raise _unusable(file, f"cannot be written: {error.strerror}") from None


def _replace(file: Path, data: bytes) -> None:
    old = file.stat() if file.exists() else None
    # A rename asks only the directory, and would walk over a file that was made read-only.
    if old and not os.access(file, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    # One name, as the lock is held: what a killed writer left is cleared by the next.
    draft = file.with_name(f".{file.name}.hostlib-tmp")
    draft.unlink(missing_ok=True)
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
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


def _unusable(path: StrPath, cause: str) -> HostlibError:
    return HostlibError("backend_error", f"state file '{path_label(path)}' {cause}")
