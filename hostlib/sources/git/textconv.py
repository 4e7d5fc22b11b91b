"""Running a `diff.NAME.textconv` command on the two sides of a file."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from hostlib.errors import HostlibError
from hostlib.files import path_label, read_file
from hostlib.records import NamedTuple
from hostlib.sources.entry import Version
from hostlib.sources.git.attributes import Attributes
from hostlib.sources.git.checkout import checked_out
from hostlib.sources.git.listing import Blob
from hostlib.sources.git.repository import Repository
from hostlib.sources.git.scratch import temporary_folder


class Original(NamedTuple):
    """One side of a file, before textconv."""

    blob: Blob
    attributes: Attributes
    is_on_disk: bool
    #: The file that holds the content, if that is not the blob's own path.
    file: str | None = None


#: The key is a file's path and whether it was deleted, since after `git rm --cached` one path is
#: listed both as deleted and as untracked.
Originals = Mapping[tuple[str, bool], Sequence[Original]]


def converted(repository: Repository, side: Original, data: bytes) -> Version:
    blob, command = side.blob, side.attributes.textconv
    version = Version(blob.label, data, language=side.attributes.language)
    if not command:
        return version._replace(is_utf8=bool(side.attributes.encoding))
    # As in git, the command reads the form that a checkout has.
    if side.is_on_disk:
        data = read_file(repository.top / (side.file or os.fsdecode(blob.path)), "file")
    else:
        data = checked_out(repository, blob, data, side.attributes)
    with temporary_folder() as folder:
        copy = folder / Path(os.fsdecode(blob.path)).name
        return version._replace(data=_output_of(command, copy, data, repository.top))


def _output_of(command: str, file: Path, data: bytes, top: Path) -> bytes:
    """Write `data` to `file`, run the command on it, and return what it prints.

    git is not asked to: it converts only stored blobs, and may write a cache into the repository.
    """
    try:
        file.write_bytes(data)
        done = subprocess.run(
            ["sh", "-c", f'{command} "$@"', command, file],
            cwd=top,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise HostlibError("backend_error", str(error)) from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines()[-1:]
        cause = f"'{path_label(command)}' exited with {done.returncode}"
        raise HostlibError("backend_error", ": ".join([cause, *said]))
    return done.stdout
