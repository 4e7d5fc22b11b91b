"""Asking git which paths there are, and which may differ. No blob is read, so none is fetched.

Only plumbing is used: unlike `git diff` it refreshes no index, and ignores `diff.orderFile`.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Final

from hostlib.files import path_label
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.sources.entry import DIRTY, REGULAR, SUBMODULE
from hostlib.sources.git.repository import Repository, fields

_RAW: Final = ("--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=untracked")
_ABSENT_MODE: Final = "000000"
_EXCLUDING: Final = regex(r":/?[!^]|:\([^)]*\bexclude\b")
_UNREADABLE_FOLDER: Final = regex(rb"(?m)^warning: could not open directory '(.+)': (.+)$")
# git tries each pathspec on each path, so for more than these it is faster to list everything.
_MAX_PATHSPECS: Final = 32


class Blob(NamedTuple):
    """One side of a file. Its path starts at the top of the repository."""

    path: bytes
    mode: str
    #: Empty while the content is only in the work tree.
    hash: str = ""
    #: Why the content cannot be read.
    problem: str | None = None
    #: True for a submodule with uncommitted edits.
    is_dirty: bool = False

    @property
    def label(self) -> str:
        return path_label(os.fsdecode(self.path))

    @property
    def is_stored(self) -> bool:
        """True if the hash names a readable blob of this repository. A submodule's does not."""
        return bool(self.hash) and self.mode != SUBMODULE and not self.problem

    @property
    def is_on_disk(self) -> bool:
        """True if the content has yet to be read from the work tree."""
        return not self.hash and not self.problem

    def is_same_as(self, other: "Blob") -> bool:
        return (self.mode, self.hash, self.is_dirty) == (other.mode, other.hash, other.is_dirty)


class BlobPair(NamedTuple):
    before: Blob | None
    after: Blob | None

    @property
    def blobs(self) -> list[Blob]:
        return [blob for blob in self if blob]

    @property
    def path(self) -> bytes:
        return self.blobs[-1].path


def between_commits(git: Repository, base: str, head: str, paths: Sequence[str]) -> list[BlobPair]:
    return _pairs(git.run("diff-tree", "-r", *_RAW, base, head, "--", *paths))


def against_index(git: Repository, base: str, paths: Sequence[str]) -> list[BlobPair]:
    options = ("--cached", "--ita-invisible-in-index")
    return _pairs(git.run("diff-index", *options, *_RAW, base, "--", *paths))


def against_work_tree(git: Repository, base: str, paths: Sequence[str]) -> list[BlobPair]:
    """List the files that may differ. One with only a new timestamp is listed too."""
    pairs = _pairs(git.run("diff-index", *_RAW, base, "--", *paths))
    return [BlobPair(pair.before, _as_on_disk(git, pair)) for pair in pairs]


def _as_on_disk(git: Repository, pair: BlobPair) -> Blob | None:
    """Return the after side, corrected for an unreadable folder or a dirty submodule."""
    if pair.after is None:
        # git lists a file as deleted if it may not look into the file's folder.
        try:
            os.lstat(git.top / os.fsdecode(pair.path))
        except PermissionError as error:
            return Blob(pair.path, pair.blobs[0].mode, problem=error.strerror)
        except OSError:
            pass
    elif pair.after.mode == SUBMODULE:
        options = ("--patch", "--submodule=short", "--ignore-submodules=untracked")
        patch = git.at_top().run("diff-files", *options, "--", *_pathspecs([pair.path]))
        return pair.after._replace(is_dirty=patch.endswith(DIRTY + b"\n"))
    return pair.after


def unmerged(git: Repository, base: str, paths: Sequence[str]) -> list[Blob]:
    output = git.run("diff-index", "--cached", "--diff-filter=U", *_RAW, base, "--", *paths)
    return [Blob(path, REGULAR) for path in fields(output)[1::2]]


def untracked(git: Repository, paths: Sequence[str]) -> list[BlobPair]:
    # With no pathspec, `ls-files` lists only the current folder, whereas a diff lists everything.
    everywhere = [":/"] if all(map(_EXCLUDING.match, paths)) else []
    options = ("-z", "--others", "--exclude-standard", "--full-name")
    done = git.run_process("ls-files", *options, "--", *everywhere, *paths)
    found = [
        Blob(path.removesuffix(b"/"), SUBMODULE if path.endswith(b"/") else REGULAR)
        for path in fields(done.stdout)
    ]
    for folder, cause in _UNREADABLE_FOLDER.findall(done.stderr):
        found.append(Blob(folder, REGULAR, problem=cause.decode(errors="replace")))
    return [BlobPair(None, blob) for blob in found]


def in_work_tree(git: Repository, paths: Collection[bytes]) -> set[bytes]:
    """Return those of the paths that git tracks or would add, and so does not ignore."""
    options = ("-z", "--cached", "--others", "--exclude-standard")
    return set(fields(git.at_top().run("ls-files", *options, "--", *_pathspecs(paths)))) & {*paths}


def in_index(git: Repository, paths: Collection[bytes]) -> list[Blob]:
    """Return the index's blobs for the paths. For a conflict that is our side, as in git."""
    return [blob for stage, blob in _staged(git, paths, "--stage") if stage in (0, 2)]


def stages(git: Repository, paths: Collection[bytes]) -> dict[bytes, dict[int, Blob]]:
    """Return the blobs of each unmerged path, by stage: the base (1), ours (2) and theirs (3)."""
    found: dict[bytes, dict[int, Blob]] = {}
    for stage, blob in _staged(git, paths, "--unmerged"):
        found.setdefault(blob.path, {})[stage] = blob
    return found


def _staged(git: Repository, paths: Collection[bytes], option: str) -> Iterator[tuple[int, Blob]]:
    rows = fields(git.at_top().run("ls-files", "-z", option, "--", *_pathspecs(paths)))
    for details, _, path in (row.partition(b"\t") for row in rows):
        if path in paths:
            mode, name, stage = details.decode().split()
            yield int(stage), Blob(path, mode, name)


def in_commit(git: Repository, commit: str, paths: Collection[bytes]) -> list[Blob]:
    return [blob for blob in whole_tree(git, commit, *_pathspecs(paths)) if blob.path in paths]


def whole_tree(git: Repository, commit: str, *pathspecs: str) -> list[Blob]:
    rows = fields(git.at_top().run("ls-tree", "-z", "-r", commit, "--", *pathspecs))
    found = []
    for details, _, path in (row.partition(b"\t") for row in rows):
        mode, _kind, name = details.decode().split()
        found.append(Blob(path, mode, name))
    return found


def folders(paths: Iterable[bytes]) -> set[bytes]:
    """Return every folder above any of the paths."""
    found: set[bytes] = set()
    for path in paths:
        while (path := path.rpartition(b"/")[0]) and path not in found:
            found.add(path)
    return found


def attribute_files(paths: Iterable[bytes]) -> set[bytes]:
    """Return every path at which a `.gitattributes` could apply to one of the paths."""
    return {b".gitattributes", *(folder + b"/.gitattributes" for folder in folders(paths))}


def _pathspecs(paths: Collection[bytes]) -> list[str]:
    if len(paths) > _MAX_PATHSPECS:
        return []
    return [f":(literal){os.fsdecode(path)}" for path in paths]


def _pairs(output: bytes) -> list[BlobPair]:
    found, pairs = fields(output), []
    for details, path in zip(found[::2], found[1::2], strict=True):
        old_mode, new_mode, old_hash, new_hash, status = details[1:].decode().split()
        if status != "U":
            pairs.append(BlobPair(_blob(path, old_mode, old_hash), _blob(path, new_mode, new_hash)))
    return pairs


def _blob(path: bytes, mode: str, name: str) -> Blob | None:
    return None if mode == _ABSENT_MODE else Blob(path, mode, name if name.strip("0") else "")
