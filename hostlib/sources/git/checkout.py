"""Converting a blob as a checkout would, without downloading anything from LFS."""

import os
from typing import Final

from hostlib.errors import HostlibError
from hostlib.lazy import regex
from hostlib.sources.git.attributes import Attributes
from hostlib.sources.git.filters import filters_required, why_not_converted
from hostlib.sources.git.listing import Blob
from hostlib.sources.git.repository import Repository

_LFS_POINTER: Final = regex(
    rb"version https?://(?:git-lfs\.github\.com/spec|hawser\.github\.com/spec|git-media\.io)/.*\n"
    rb"(?:ext-.*\n)*oid sha256:(?P<hash>[0-9a-f]{64})\r?\nsize (?P<size>[0-9]{1,20})"
)


def is_lfs_pointer(data: bytes) -> bool:
    return bool(_LFS_POINTER.match(data))


def checked_out(repository: Repository, blob: Blob, data: bytes, attributes: Attributes) -> bytes:
    """Return the bytes that a checkout would write for a blob whose content is `data`."""
    if not attributes.may_differ_in_checkout:
        return data
    is_local = _is_in_lfs_store(repository, data)
    git = repository.at_top(
        *filters_required(repository, "smudge"),
        f"core.hooksPath={os.devnull}",  # git-lfs would install its hooks.
        GIT_LFS_SKIP_SMUDGE="0" if is_local else "1",
    )
    done = git.attempt("cat-file", "--filters", f"--path={os.fsdecode(blob.path)}", blob.hash)
    if done.returncode:
        raise HostlibError("backend_error", why_not_converted(done.stderr, attributes.filter))
    if attributes.filter and is_lfs_pointer(done.stdout):
        raise HostlibError(
            "not_found", f"the LFS content of '{blob.label}' is not here: run `git lfs fetch`"
        )
    return done.stdout


def _is_in_lfs_store(repository: Repository, data: bytes) -> bool:
    """True if `data` is an LFS pointer whose file is already downloaded.

    This looks in the store itself, since git-lfs cannot be told to smudge only what it has.
    """
    if not (pointer := _LFS_POINTER.match(data)):
        return False
    name = pointer["hash"].decode()
    store = repository.common_folder / (repository.config.get("lfs.storage") or "lfs")
    file = store / "objects" / name[:2] / name[2:4] / name
    try:
        return file.stat().st_size == int(pointer["size"])
    except OSError:
        return False
