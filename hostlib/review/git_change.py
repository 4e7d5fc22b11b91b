"""The entries of a change in git. Revisions reach it as hashes, and paths after `--`."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Final, NamedTuple

from hostlib.errors import HostlibError
from hostlib.files import path_label
from hostlib.review.entry import SUBMODULE, Entry, Version, read_version
from hostlib.review.git import Repository

# Whatever the user's settings, a diff is git's default one, which is what forges show.
_DIFF: Final = (
    *("diff", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative"),
    *("--ignore-submodules=dirty", "--submodule=short", "--diff-algorithm=myers"),
    *("--inter-hunk-context=0", "--src-prefix=a/", "--dst-prefix=b/"),
)
_ATTRIBUTES: Final = ("linguist-generated", "linguist-language", "diff")
_ABSENT_MODE: Final = "000000"


class _Blob(NamedTuple):
    path: bytes
    mode: str
    #: All zeros if the content is in the work tree.
    hash: str


class GitChange:
    """What differs between a commit and another, the index or the work tree."""

    def __init__(
        self,
        repository: Repository,
        base: str | None,
        head: str | None,
        *,
        staged: bool,
        paths: Sequence[str],
    ) -> None:
        self._repository, self._staged, self._paths = repository, staged, list(paths)
        self._unreadable: list[bytes] = []
        dots = next((dots for dots in ("...", "..") if dots in (base or "")), None)
        if dots and head is not None:
            raise HostlibError(
                "invalid_parameter", f"a range such as A{dots}B takes no second revision"
            )
        if base and dots:
            base, head = (part or "HEAD" for part in base.split(dots, 1))
        if staged and head is not None:
            raise HostlibError(
                "invalid_parameter", "`staged` compares with the index, not with a second revision"
            )
        self.base = repository.commit_or_nothing("HEAD" if base is None else base)
        self.head = None if head is None else repository.commit(head)
        if self.head and dots == "...":
            self.base = repository.merge_base(self.base, self.head)

    def patch(self) -> bytes:
        """git's line diff, without the files of which `entries` found that git cannot read them."""
        skipped = [f":(top,literal,exclude){os.fsdecode(path)}" for path in self._unreadable]
        return self._diff("--unified=3", paths=[*(self._paths or [":/"]), *skipped])

    def entries(self, *, untracked: bool) -> list[Entry]:
        listing = ("--raw", "-z", "--no-abbrev")
        try:
            found = self._diff(*listing, paths=self._paths)
        except HostlibError:  # Looking for renames reads files, and one may be missing.
            found = self._diff(*listing, "--no-renames", paths=self._paths)
        fields = iter(found.split(b"\0")[:-1])
        rows: list[tuple[_Blob, _Blob, str]] = []
        for field in fields:
            old_mode, new_mode, old_hash, new_hash, status = field[1:].decode().split()
            old_path = next(fields)
            new_path = next(fields) if status[0] in "RC" else old_path
            rows.append(
                (_Blob(old_path, old_mode, old_hash), _Blob(new_path, new_mode, new_hash), status)
            )
        if untracked and not (self.head or self._staged):
            others = self._repository.run(
                "ls-files",
                "-z",
                "--others",
                "--exclude-standard",
                "--full-name",
                "--",
                *(self._paths or [":/"]),
            )
            rows += [
                (_Blob(p, _ABSENT_MODE, "0"), _Blob(p, "", "0"), "A")
                for p in others.split(b"\0")[:-1]
            ]
        stored = {
            blob.hash
            for row in rows
            for blob in row[:2]
            if blob.hash.strip("0") and blob.mode != SUBMODULE
        }
        contents = self._repository.blobs(sorted(stored))
        self._unreadable = [
            b.path for row in rows for b in row[:2] if isinstance(contents.get(b.hash), str)
        ]
        attributes = self._attributes([new.path for _, new, _ in rows])
        return [self._entry(*row, contents, attributes.get(row[1].path, {})) for row in rows]

    def _diff(self, *options: str, paths: Sequence[str]) -> bytes:
        sides = ["--cached", self.base] if self._staged else filter(None, (self.base, self.head))
        return self._repository.run(*_DIFF, *options, *sides, "--", *paths)

    def _entry(
        self,
        old: _Blob,
        new: _Blob,
        status: str,
        contents: Mapping[str, bytes | str],
        attributes: Mapping[str, str],
    ) -> Entry:
        if status == "U":
            return Entry(None, Version(path_label(os.fsdecode(new.path)), b""), is_unmerged=True)
        generated = attributes.get("linguist-generated")
        return Entry(
            self._version(old, contents),
            self._version(new, contents),
            language=attributes.get("linguist-language"),
            is_generated=None if generated is None else generated in ("set", "true"),
            is_binary=attributes.get("diff") == "unset",
        )

    def _version(self, blob: _Blob, contents: Mapping[str, bytes | str]) -> Version | None:
        if blob.mode == _ABSENT_MODE:
            return None
        label, on_disk = (
            path_label(os.fsdecode(blob.path)),
            self._repository.top / os.fsdecode(blob.path),
        )
        if blob.mode == SUBMODULE:
            return Version(
                label,
                (blob.hash if blob.hash.strip("0") else _checked_out(on_disk)).encode(),
                SUBMODULE,
            )
        if blob.hash not in contents:
            version = read_version(on_disk, label)
            return version._replace(mode=blob.mode or version.mode)
        content = contents[blob.hash]
        return (
            Version(label, b"", blob.mode, content)
            if isinstance(content, str)
            else Version(label, content, blob.mode)
        )

    def _attributes(self, paths: list[bytes]) -> dict[bytes, dict[str, str]]:
        """The attributes that are set on each path, in the new side's own `.gitattributes`."""
        if not paths:
            return {}
        command = [
            "-C",
            str(self._repository.top.absolute()),
            "check-attr",
            "-z",
            "--stdin",
            *_ATTRIBUTES,
        ]
        with tempfile.TemporaryDirectory() as scratch:
            # Older gits read a commit's attributes only through an index.
            env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")} if self.head else {}
            if self.head:
                self._repository.run("-c", "core.splitIndex=false", "read-tree", self.head, env=env)
            if self.head or self._staged:
                command.append("--cached")
            fields = self._repository.run(*command, stdin=b"\0".join([*paths, b""]), env=env).split(
                b"\0"
            )
        found: dict[bytes, dict[str, str]] = {}
        for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
            if value != b"unspecified":
                found.setdefault(path, {})[name.decode()] = value.decode(errors="replace")
        return found


def _checked_out(submodule: Path) -> str:
    try:
        return Repository(submodule).commit("HEAD")
    except HostlibError:
        return "an unknown commit"
