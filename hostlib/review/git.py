"""Running git in a repository, and resolving revisions and blobs.

A caller's revision reaches git only behind `--end-of-options`, so it is never taken for an option.
"""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from hostlib.errors import ErrorKind, HostlibError
from hostlib.files import MAX_FILE_BYTES, StrPath, path_label
from hostlib.scope import confined


class Repository:
    def __init__(self, folder: StrPath) -> None:
        name = f"'{path_label(folder)}'"
        if "\0" in name or not os.path.isdir(confined(folder, name)):
            raise HostlibError("invalid_parameter", f"{name} is not a directory")
        self._folder = os.fspath(folder)
        found = self.run(
            "rev-parse", "--is-bare-repository", "--git-common-dir", failure="invalid_parameter"
        )
        is_bare, _, git_folder = found.removesuffix(b"\n").partition(b"\n")
        top = b"" if is_bare == b"true" else self.run("rev-parse", "--show-toplevel")
        self.top = Path(os.fsdecode(top.removesuffix(b"\n")) or self._folder)
        for part in (self.top, Path(self._folder, os.fsdecode(git_folder))):
            confined(part, f"the repository of {name}")

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        failure: ErrorKind = "backend_error",
    ) -> bytes:
        try:
            done = subprocess.run(
                ["git", "-c", "core.fsmonitor=false", "-c", "diff.suppressBlankEmpty=false", *args],
                cwd=self._folder,
                input=stdin,
                capture_output=True,
                env={**os.environ, "GIT_OPTIONAL_LOCKS": "0", "GIT_DIFF_OPTS": "", **(env or {})},
                check=False,
            )
        except OSError as error:
            raise HostlibError("backend_error", f"cannot run git: {error.strerror}") from None
        except ValueError as error:
            raise HostlibError(
                "invalid_parameter", f"git cannot take an argument: {error}"
            ) from None
        if done.returncode:
            lines = done.stderr.decode(errors="replace").splitlines() or [f"{args[0]} failed"]
            cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
            raise HostlibError(
                failure, f"git, in '{path_label(self._folder)}': {cause.removeprefix('fatal: ')}"
            )
        return done.stdout

    def commit(self, revision: str) -> str:
        """The hash of a commit (or of a tree, which has no history to compare from)."""
        found = self._resolved(revision)
        found = found and (self._resolved(found + "^{commit}") or self._resolved(found + "^{tree}"))
        if not found:
            raise HostlibError("not_found", f"unknown revision '{path_label(revision)}'")
        return found

    def commit_or_nothing(self, revision: str) -> str:
        """`commit`, but before the first commit HEAD is the empty tree."""
        if revision == "HEAD" and not self._resolved("HEAD"):
            return self.run("hash-object", "-t", "tree", "--stdin").decode().strip()
        return self.commit(revision)

    def _resolved(self, revision: str) -> str | None:
        try:
            found = self.run("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
        except HostlibError:
            return None
        return found.decode().strip() if found.strip().isalnum() else None

    def merge_base(self, one: str, other: str) -> str:
        try:
            return self.run("merge-base", one, other).decode().strip()
        except HostlibError:
            raise HostlibError(
                "not_found",
                f"{one[:12]} and {other[:12]} have no merge base; is the clone shallow?",
            ) from None

    def blobs(self, names: Sequence[str]) -> dict[str, bytes | str]:
        """For each object's hash its content, or the reason why that cannot be had."""
        found: dict[str, bytes | str] = {}
        sizes = {}
        for row in self.run("cat-file", "--batch-check", stdin=_lines(names)).decode().splitlines():
            name, *details = row.split()
            if len(details) != 2:
                found[name] = "its content is not in the repository"
            elif int(details[1]) > MAX_FILE_BYTES:
                found[name] = f"it is over {MAX_FILE_BYTES >> 20} MiB"
            else:
                sizes[name] = int(details[1])
        output, at = self.run("cat-file", "--batch", stdin=_lines(list(sizes))), 0
        for name, size in sizes.items():
            at = output.index(b"\n", at) + 1
            found[name], at = output[at : at + size], at + size + 1
        return found


def _lines(names: Sequence[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
