"""Work-tree files as `git add` would store them: filtered, in UTF-8, with LF and a bare `$Id$`.

`git hash-object` would be simpler, but it does not look at the index, and under `text=auto` git
leaves CRLF alone in a file that has it there.
"""

import os
from collections.abc import Mapping, Sequence

from hostlib.errors import HostlibError
from hostlib.files import MAX_FILE_BYTES
from hostlib.sources.git import filters
from hostlib.sources.git.attributes import Attributes
from hostlib.sources.git.listing import Blob, in_index
from hostlib.sources.git.repository import TOO_LARGE, cause_in, terminated
from hostlib.sources.git.scratch import Scratch


class WorkTree:
    def __init__(
        self, scratch: Scratch, indexed: Sequence[Blob], attributes: Mapping[bytes, Attributes]
    ) -> None:
        """`indexed` are the index's entries for the files, and for their `.gitattributes`."""
        self._scratch, self._indexed, self._attributes = scratch, indexed, attributes
        self._repository = scratch.repository

    def store(self, files: Sequence[Blob]) -> dict[bytes, Blob]:
        """Store the files in the scratch folder. Return each with its hash, or with a problem."""
        strict = filters.filters_required(self._repository, "clean")
        # Hash first, and write only the missing objects. If git wrote one that the repository has,
        # it would update that file's timestamp.
        found = self._add(files, strict, "--info-only")
        missing = self._scratch.git.missing({b.hash for b in found.values() if b.is_stored})
        unwritten = []
        for blob in [blob for blob in found.values() if blob.hash in missing and blob.is_stored]:
            if self._is_too_large(blob):
                found[blob.path] = blob._replace(problem=TOO_LARGE)
            else:
                unwritten.append(blob._replace(hash=""))
        found |= self._add(unwritten, strict)
        return found | self._unfiltered([blob for blob in found.values() if not blob.hash])

    def _unfiltered(self, failed: list[Blob]) -> dict[bytes, Blob]:
        """Hash the files whose optional filter failed without it, as git does. Problems stay."""
        optional = [
            blob
            for blob in failed
            if (name := self._attributes[blob.path].filter)
            and not self._repository.is_on(f"filter.{name}.required")
        ]
        found = self._add(optional, filters.filters_off(self._repository), "--info-only")
        return {blob.path: found[blob.path]._replace(problem=blob.problem) for blob in optional}

    def _is_too_large(self, blob: Blob) -> bool:
        if self._attributes[blob.path].filter:  # A filter such as LFS may store only a pointer.
            return False
        try:
            return os.lstat(self._repository.top / os.fsdecode(blob.path)).st_size > MAX_FILE_BYTES
        except OSError:
            return False

    def _add(self, files: Sequence[Blob], settings: list[str], *options: str) -> dict[bytes, Blob]:
        """Add the files to a scratch index with one git process, and return their blobs.

        git exits at the first file that it cannot convert. That file gets a problem, and git is
        started again for the others.
        """
        found = {b.path: b._replace(problem="git does not take this path") for b in files}
        pending = list(found)
        if not pending:
            return found
        git = self._scratch.with_index(self._indexed).configured(*settings)
        command = ("update-index", "--add", "--replace", "--verbose", *options, "-z", "--stdin")
        while pending:
            done = git.attempt(*command, stdin=terminated(pending))
            if not done.returncode:
                return found | {blob.path: blob for blob in in_index(git, set(pending))}
            at = _count_added(done.stdout, pending)
            if at == len(pending):
                raise HostlibError("backend_error", f"git: {cause_in(done.stderr)}")
            name, failed = self._attributes[pending[at]].filter, {pending[at]}
            if name and filters.is_not_installed(done.stderr):
                failed = {path for path in pending[at:] if self._attributes[path].filter == name}
            problem = filters.why_not_converted(done.stderr, name)
            found |= {path: found[path]._replace(problem=problem) for path in failed}
            # The files that passed go last, so that none is converted more than twice.
            pending = [path for path in (*pending[at:], *pending[:at]) if path not in failed]
        return found


def _count_added(report: bytes, paths: list[bytes]) -> int:
    """Return how many of the paths `git update-index --verbose` reported before it stopped."""
    at = 0
    for number, path in enumerate(paths):
        if not report.startswith(line := b"add '" + path + b"'\n", at):
            return number
        at += len(line)
    return len(paths)
