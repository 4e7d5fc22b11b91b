"""Running git in a repository, and reading its settings, revisions and blobs.

A caller's revision reaches git only behind `--end-of-options`, so it is never taken for an option.
"""

import copy
import os
import signal
import subprocess
import threading
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Final, Self

from hostlib.errors import Cancelled, ErrorKind, HostlibError
from hostlib.files import MAX_FILE_BYTES, StrPath, path_label
from hostlib.lazy import cached_property, regex
from hostlib.scope import confined, current, real_path

NOT_HERE: Final = "its content is not in the repository"
TOO_LARGE: Final = f"it is over {MAX_FILE_BYTES >> 20} MiB"

_CANCEL_POLL_SECONDS: Final = 0.05
_SETTINGS: Final = ("core.fsmonitor=false", "diff.suppressBlankEmpty=false", "core.safecrlf=false")
_PROMISOR_KEY: Final = regex(r"extensions\.partialclone|remote\..+\.promisor")
# Each would change what a pathspec or a patch means.
_IGNORED_VARIABLES: Final = (
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_DIFF_OPTS",
)


class Repository:
    """Runs git in the folder that the caller named, so that pathspecs are relative to it."""

    def __init__(self, folder: StrPath) -> None:
        name = f"'{path_label(folder)}'"
        if "\0" in name or not os.path.isdir(confined(folder, name)):
            raise HostlibError("invalid_parameter", f"{name} is not a directory")
        self._name, self._folder = name, real_path(folder)
        self._settings: tuple[str, ...] = _SETTINGS
        self.env = {key: text for key, text in os.environ.items() if key not in _IGNORED_VARIABLES}
        # Some of git's messages are parsed, so they must be in English. Setting LC_ALL would also
        # change how the user's filters behave.
        self.env |= {"GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en"}
        for key in self.env.keys() & {"GIT_DIR", "GIT_WORK_TREE"}:
            self.env[key] = os.path.join(self._folder, self.env[key])
        found = self.run(
            "rev-parse", "--is-bare-repository", "--git-common-dir", failure="invalid_parameter"
        )
        is_bare, _, git_folder = found.removesuffix(b"\n").partition(b"\n")
        self.is_bare = is_bare == b"true"
        top = b"" if self.is_bare else self.run("rev-parse", "--show-toplevel")
        self.top = Path(os.fsdecode(top.removesuffix(b"\n")) or self._folder)
        #: The git folder that linked work trees share, with the objects, refs and settings.
        self.common_folder = Path(self._folder, os.fsdecode(git_folder))
        confined(self.top, f"the repository of {name}")
        confined(self.common_folder, f"the repository of {name}", is_git_folder=True)

    def at_top(self, *settings: str, **env: str) -> Self:
        """Like `configured`, but the copy runs git in the top folder of the repository."""
        other = self.configured(*settings, **env)
        other._folder = os.fspath(self.top)
        return other

    def configured(self, *settings: str, **env: str) -> Self:
        """Return a copy that runs git with more `key=value` settings and environment variables."""
        other = copy.copy(self)
        # The copies share one reading, made without their extra settings.
        other.config = self.config
        other._settings, other.env = (*self._settings, *settings), self.env | env
        return other

    def attempt(self, *args: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Run git and return the finished process, whatever its exit status."""
        settings = (word for setting in self._settings for word in ("-c", setting))
        command = ["git", *settings, *args]
        try:
            if within := current.get():
                return self._run_cancellably(command, stdin, within.cancelled)
            return subprocess.run(
                command,
                cwd=self._folder,
                input=stdin,
                capture_output=True,
                env=self.env,
                check=False,
            )
        except OSError as error:
            raise HostlibError("backend_error", f"cannot run git: {error.strerror}") from None
        except ValueError as error:
            raise HostlibError(
                "invalid_parameter", f"git cannot take an argument: {error}"
            ) from None

    def _run_cancellably(
        self, command: list[str], stdin: bytes, cancelled: threading.Event
    ) -> subprocess.CompletedProcess[bytes]:
        """Run git for a server. A cancel ends it, with any filter or fetch that it has started."""
        if cancelled.is_set():
            raise Cancelled
        is_done = threading.Event()
        with subprocess.Popen(
            command,
            cwd=self._folder,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as git:

            def watch() -> None:
                while not is_done.wait(_CANCEL_POLL_SECONDS):
                    if cancelled.is_set():
                        with suppress(OSError):
                            if os.name == "posix":
                                os.killpg(git.pid, signal.SIGTERM)
                            else:
                                git.kill()

            threading.Thread(target=watch, daemon=True).start()
            try:
                stdout, stderr = git.communicate(stdin)
            finally:
                is_done.set()
        if cancelled.is_set():
            raise Cancelled
        return subprocess.CompletedProcess(command, git.returncode, stdout, stderr)

    def run(self, *args: str, stdin: bytes = b"", failure: ErrorKind = "backend_error") -> bytes:
        """Run git and return its output. If it fails, raise an error of the kind `failure`."""
        return self.run_process(*args, stdin=stdin, failure=failure).stdout

    def run_process(
        self, *args: str, stdin: bytes = b"", failure: ErrorKind = "backend_error"
    ) -> subprocess.CompletedProcess[bytes]:
        """Like `run`, but return the finished process, so that git's warnings can be read."""
        done = self.attempt(*args, stdin=stdin)
        if done.returncode:
            cause = cause_in(done.stderr) or f"{args[0]} failed"
            raise HostlibError(failure, f"git, in {self._name}: {cause}")
        return done

    @cached_property
    def config(self) -> Mapping[str, str]:
        """The settings as they were when first asked for. A key with no value is "true"."""
        rows = (
            os.fsdecode(row).partition("\n") for row in fields(self.run("config", "-z", "--list"))
        )
        return {key: value if has_value else "true" for key, has_value, value in rows}

    def is_on(self, key: str) -> bool:
        value = self.config.get(key, "").lower()
        return value in ("true", "yes", "on") or (value.isdecimal() and int(value) != 0)

    @cached_property
    def empty_tree(self) -> str:
        return self.run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def commit(self, revision: str) -> str:
        """Return the hash of the commit that a revision names. A tree is accepted too."""
        # In `HEAD:src` or `:/text`, the suffix would become part of the path or the pattern.
        if ":" not in revision and (found := self._resolved(revision + "^{commit}")):
            return found
        found = self._resolved(revision)
        found = found and (self._resolved(found + "^{commit}") or self._resolved(found + "^{tree}"))
        if not found:
            raise HostlibError("not_found", f"unknown revision '{path_label(revision)}'")
        return found

    def commit_or_nothing(self, revision: str) -> str:
        """Like `commit`, but before the first commit `HEAD` gives the empty tree."""
        try:
            return self.commit(revision)
        except HostlibError:
            if revision != "HEAD" or self._resolved("HEAD"):
                raise
        return self.empty_tree

    def description(self, commit: str) -> list[str]:
        """Return a commit's abbreviated parents, its author, its date and its message."""
        options = ("--encoding=UTF-8", "--format=%p%n%an <%ae>%n%ai%n%B")
        text = self.run("rev-list", "--max-count=1", *options, commit, "--")
        return text.decode(errors="backslashreplace").split("\n", 4)[1:]

    def subjects(self, base: str, head: str, most: int) -> list[tuple[str, str]]:
        """The id and the subject of the newest commits that `head` has and `base` lacks."""
        options = (f"--max-count={most}", "--encoding=UTF-8", "--format=%H %s")
        text = self.run("rev-list", *options, head, f"^{base}", "--")
        # Each of these lines follows one of git's own, which only names the commit.
        lines = text.decode(errors="backslashreplace").split("\n")[1::2]
        return [(commit, subject) for commit, _, subject in (row.partition(" ") for row in lines)]

    def _resolved(self, revision: str) -> str | None:
        try:
            found = self.run("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
        except HostlibError:
            return None
        return found.decode().strip() if found.strip().isalnum() else None

    @property
    def is_partial_clone(self) -> bool:
        return any(map(_PROMISOR_KEY.fullmatch, self.config))

    def missing(self, hashes: Collection[str]) -> set[str]:
        """Return the hashes of the objects that the repository lacks, without fetching any."""
        if not hashes:
            return set()
        # `cat-file` would fetch them one at a time. `rev-list` does not, but dies at a corrupt one.
        listing = (
            ("rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin")
            if self.is_partial_clone
            else ("cat-file", "--batch-check=%(objectname)")
        )
        rows = self.run(*listing, stdin=_lines(hashes)).decode().splitlines()
        return set(hashes) - {row.strip() for row in rows}

    def blobs(self, hashes: Collection[str]) -> dict[str, bytes | str]:
        """Return each object's content by its hash, or a `str` that says why it cannot be read."""
        found: dict[str, bytes | str] = {}
        if not hashes:
            return found
        sizes = {}
        rows = self.run("cat-file", "--batch-check", stdin=_lines(hashes)).decode().splitlines()
        for name, *details in map(str.split, rows):
            if len(details) != 2:
                found[name] = NOT_HERE
            elif int(details[1]) > MAX_FILE_BYTES:
                found[name] = TOO_LARGE
            else:
                sizes[name] = int(details[1])
        output, at = self.run("cat-file", "--batch", stdin=_lines(sizes)), 0
        for name, size in sizes.items():
            at = output.index(b"\n", at) + 1
            found[name], at = output[at : at + size], at + size + 1
        return found


def repository_at(folder: StrPath) -> Repository | None:
    """Return the folder's repository, or None if it is in none that may be read.

    It still raises if the folder does not exist, or is outside a server's root.
    """
    try:
        return Repository(folder)
    except HostlibError:
        if "\0" in os.fspath(folder) or not os.path.isdir(confined(folder, "the repository")):
            raise
        return None


def cause_in(stderr: bytes) -> str:
    """Return git's `fatal:` line without that prefix, or else its first line."""
    lines = stderr.decode(errors="replace").splitlines() or [""]
    cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
    return cause.removeprefix("fatal: ")


def fields(output: bytes) -> list[bytes]:
    """Split what git printed under `-z`."""
    return output.split(b"\0")[:-1]


def terminated(items: Iterable[bytes]) -> bytes:
    """Join items into the input that git reads under `-z`."""
    return b"".join(item + b"\0" for item in items)


def _lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()
