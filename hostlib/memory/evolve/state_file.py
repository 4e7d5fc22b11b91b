"""Keeping the planner's state in a file, so that no acknowledged write is ever lost."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from hostlib.errors import HostlibError, raised_by
from hostlib.files import StrPath, check_size, parse_json, path_label, read_file
from hostlib.memory.evolve.applying import Evolution
from hostlib.memory.evolve.batch import Batch, checked_writes, numbered, write_options
from hostlib.memory.evolve.facts import Facts
from hostlib.memory.evolve.locking import LOCK_SECONDS, locked
from hostlib.memory.evolve.request import AnyRequest
from hostlib.memory.evolve.response import AppliedWrite, Effect
from hostlib.memory.evolve.state import STATE_SCHEMA, EvolveState, StateSchema
from hostlib.saving import replace_file
from hostlib.scope import confined, real_path
from hostlib.validation import validate


def evolve_file(
    path: StrPath,
    request: AnyRequest,
    speaker: str | None = None,
    *,
    tenant_id: str | None = None,
    exact: bool = True,
    redact: bool = True,
    allow_other_slot: bool = False,
    language: str | None = None,
    create: bool = False,
    dry_run: bool = False,
    lock_seconds: float = LOCK_SECONDS,
) -> Evolution:
    """`memory_evolve` on the state in a file. When this returns, the write is on disk.

    A missing file is an error unless `create` is set. `dry_run` writes nothing, not even a lock.
    """
    with raised_by("memory.evolve"):
        batch = Batch(checked_writes({"": request}, **write_options(locals())), tenant_id)
        effects, state = write_to_file(path, batch, create, dry_run, lock_seconds)
        return Evolution(**vars(batch.explained(effects)[0]), state=state)


def evolve_file_batch(
    path: StrPath,
    requests: Iterable[AnyRequest],
    speaker: str | None = None,
    *,
    tenant_id: str | None = None,
    exact: bool = True,
    redact: bool = True,
    allow_other_slot: bool = False,
    language: str | None = None,
    create: bool = False,
    dry_run: bool = False,
    lock_seconds: float = LOCK_SECONDS,
) -> list[AppliedWrite]:
    """`evolve_file` for many writes, in order: all of them are saved, or none.

    Each is a request, or `{"request": ..., "speaker": ...}`.
    """
    with raised_by("memory.evolve"):
        batch = Batch(checked_writes(numbered(requests), **write_options(locals())), tenant_id)
        return batch.explained(write_to_file(path, batch, create, dry_run, lock_seconds)[0])


def write_to_file(
    path: StrPath, batch: Batch, create: bool, dry_run: bool, lock_seconds: float
) -> tuple[list[Effect], EvolveState]:
    """Apply a batch to a state file under its lock. Returns the effects and the next state."""
    # The file is checked before it is locked, so that no lock file is left beside a foreign one.
    data = _read(path, create=create, hint="; to start a new one, pass --create")
    state = _parse(path, data)
    if dry_run:
        facts = Facts(state, batch.tenant_id)
        return batch.apply(facts), facts.state()
    # Symbolic links are resolved, so that all writers share one lock, and a link is not replaced.
    file = Path(real_path(path))
    with locked(file, lock_seconds):
        if (latest := _read(path, create=create)) != data:
            state = _parse(path, latest)
        facts = Facts(state, batch.tenant_id)
        effects = batch.apply(facts)
        # A file of an older version is saved even after a noop, to drop its hashes.
        if not state or (state.format, state.memory_version) != (STATE_SCHEMA, facts.version):
            _save(file, facts.state())
    return effects, facts.state()


def read_state(path: StrPath) -> EvolveState | None:
    """Read a state file, or None if it holds `null`. No lock is needed: writes are atomic."""
    return _parse(path, _read(path, create=False))


def _read(path: StrPath, *, create: bool, hint: str = "") -> bytes | None:
    if isinstance(path, str | os.PathLike) and os.fspath(path):
        # This check comes first, so that a server does not reveal which files exist outside its
        # root.
        file = confined(path, f"state file '{path_label(path)}'")
        if os.path.exists(file) and not os.path.isfile(file):
            raise _unusable(path, "is not a regular file")
        if not os.path.exists(file):
            if create:
                return None
            raise _unusable(path, f"does not exist{hint}")
    return read_file(path, "state file")


def _parse(path: StrPath, data: bytes | None) -> EvolveState | None:
    if data is None:
        return None
    try:
        value = parse_json(data, "it")
        if value is None:
            return None
        schema = value.get("schema") if isinstance(value, dict) else None
        if schema in get_args(StateSchema):
            return validate(EvolveState, value)
    except HostlibError as error:
        raise _unusable(path, f"is corrupt: {error.cause}") from None
    if isinstance(schema, str) and schema.startswith(STATE_SCHEMA.rpartition(".")[0]):
        raise _unusable(
            path, f"has another format version: this release reads up to {STATE_SCHEMA}"
        )
    raise _unusable(path, f"is not one of hostlib's: its 'schema' is not {STATE_SCHEMA}")


def _save(file: Path, state: EvolveState) -> None:
    text = json.dumps(state.to_dict(), ensure_ascii=False, indent=1) + "\n"
    data = text.encode(errors="backslashreplace")
    check_size(len(data), "the next state")  # A larger file could not be read back.
    # A fixed name is safe under the lock, and lets the next writer clear up after a killed one.
    draft = file.with_name(f".{file.name}.hostlib-tmp")
    try:
        replace_file(file, data, draft=draft, new_mode=0o600)
    except OSError as error:
        raise _unusable(file, f"cannot be written: {error.strerror}") from None


def _unusable(path: StrPath, cause: str) -> HostlibError:
    return HostlibError("backend_error", f"state file '{path_label(path)}' {cause}")
