"""What a merge gives with nobody's help. Whatever differs from that was done by hand.

`git merge-tree` would run the repository's merge drivers, and leave markers that no parser reads.
"""

from collections.abc import Iterator, Sequence
from typing import Final, TypeVar

from hostlib.errors import HostlibError
from hostlib.records import NamedTuple
from hostlib.sources.entry import EXECUTABLE, REGULAR
from hostlib.sources.git import listing
from hostlib.sources.git.line_merge import MergedText, merge_text
from hostlib.sources.git.listing import Blob, Pair
from hostlib.sources.git.patch import renames_among
from hostlib.sources.git.scratch import Scratch

T = TypeVar("T")

_FILE_MODES: Final = (REGULAR, EXECUTABLE)


class Conflict(NamedTuple):
    """What a path could hold. None is for no file."""

    choices: tuple[Blob | None, ...]
    cause: str
    text: MergedText | None = None


class Merge(NamedTuple):
    #: It lacks the paths that have a conflict.
    tree: str
    conflicts: dict[bytes, Conflict]


class _File(NamedTuple):
    """One file, which may have another path on each side."""

    ancestor: Blob | None
    ours: Blob | None
    theirs: Blob | None


def merge_commits(scratch: Scratch, commits: Sequence[str], *, marked: bool = False) -> Merge:
    """One after another, as in git."""
    merge = Merge(commits[0], {})
    for number, commit in enumerate(commits[1:], 1):
        if merge.conflicts:
            raise HostlibError(
                "invalid_parameter",
                "the parents of this octopus merge conflict, so what was done by hand is not known:"
                " compare it with one parent, as in `hostlib review REV^-1`",
            )
        ancestor = merge_base_tree(scratch, commit, *commits[:number])
        merge = _merge_trees(scratch, ancestor, merge.tree, commit, marked=marked)
    return merge


def carried_over(scratch: Scratch, base: str, earlier: str, head: str) -> Merge:
    """The earlier head, with the changes that the branch has since taken in from the base."""
    old, new = (merge_base_tree(scratch, base, each) for each in (earlier, head))
    return _merge_trees(scratch, old, earlier, new, marked=False)


def merge_base_tree(scratch: Scratch, commit: str, *others: str) -> str:
    """The merge base. As in git, several are merged with each other, the oldest first."""
    repository = scratch.repository
    bases = repository.attempt("merge-base", "--all", commit, *others).stdout.decode().split()
    if not bases and repository.run("rev-parse", "--is-shallow-repository") == b"true\n":
        raise HostlibError("not_found", "the merge base is not in this shallow clone")
    return merge_commits(scratch, bases[::-1] or [repository.empty_tree], marked=True).tree


def _merge_trees(scratch: Scratch, ancestor: str, ours: str, theirs: str, *, marked: bool) -> Merge:
    """With `marked`, a conflict is left in the tree, where text has git's markers."""
    their_changes = listing.between_commits(scratch.git, ancestor, theirs, ())
    if not their_changes:
        return Merge(ours, {})
    our_changes = listing.between_commits(scratch.git, ancestor, ours, ())
    merger = _Merger(scratch, listing.whole_tree(scratch.git, ours))
    merger.merge(list(_files(scratch, our_changes, their_changes)))
    if marked:
        return Merge(scratch.tree_of(merger.blobs.values()), {})
    clean = (blob for path, blob in merger.blobs.items() if path not in merger.conflicts)
    return Merge(scratch.tree_of(clean), merger.conflicts)


def _files(scratch: Scratch, ours: list[Pair], theirs: list[Pair]) -> Iterator[_File]:
    """Each file that they changed."""
    our_renamed = _followed(scratch, ours, theirs)
    our_versions = {before.path: after for before, after in our_renamed if before}
    for before, after in _followed(scratch, theirs, ours):
        yield _File(before, before and our_versions.get(before.path, before), after)


def _followed(scratch: Scratch, changes: list[Pair], others: list[Pair]) -> list[Pair]:
    """With renames made one pair, if the other side changed a file that may have been renamed."""
    gone = {pair.path for pair in changes if not pair.after}
    if gone.isdisjoint(pair.path for pair in others) or all(pair.before for pair in changes):
        return changes
    return renames_among(scratch, changes)


class _Merger:
    """Brings their changes into our tree."""

    def __init__(self, scratch: Scratch, ours: list[Blob]) -> None:
        self._scratch = scratch
        self._contents: dict[str, bytes | str] = {}
        self.blobs = {blob.path: blob for blob in ours}
        self.conflicts: dict[bytes, Conflict] = {}

    def merge(self, files: list[_File]) -> None:
        for file in files:
            if file.ours:
                del self.blobs[file.ours.path]
        contested = [blob for file in files if file.ours != file.ancestor for blob in file]
        for file in files:
            if file.theirs and (twin := self.blobs.get(file.theirs.path)):
                contested += [twin, *file] if twin != file.theirs else []
        self._read(contested)
        for file in files:
            self._merge_file(file)
        for path in self.blobs.keys() & listing.folders(self.blobs):
            self.conflicts[path] = Conflict((self.blobs.pop(path), None), "a file and a folder")

    def _read(self, blobs: list[Blob | None]) -> None:
        hashes = {blob.hash for blob in blobs if blob and blob.is_stored} - self._contents.keys()
        missing = self._scratch.fetch(hashes)
        self._contents |= missing | self._scratch.git.blobs(hashes - missing.keys())

    def _merge_file(self, file: _File) -> None:
        ancestor, ours, theirs = file
        if ours in (ancestor, theirs):
            if theirs:
                self._put(theirs)
        elif ours and theirs:
            blob, conflict = self._merged(file)
            paths = _changed(ancestor and ancestor.path, ours.path, theirs.path)
            if len(paths) > 1:
                conflict = Conflict((blob, None), "renamed differently on each side")
            for path in paths:
                self._put(blob._replace(path=path), conflict)
        elif survivor := ours or theirs:
            self._put(survivor, Conflict((survivor, None), "deleted on one side"))

    def _put(self, blob: Blob, conflict: Conflict | None = None) -> None:
        if (twin := self.blobs.get(blob.path)) and twin != blob:  # Each side made this path.
            blob, clash = self._merged(_File(None, twin, blob))
            conflict = clash or conflict
        self.blobs[blob.path] = blob
        if conflict:
            self.conflicts[blob.path] = conflict

    def _merged(self, file: _File) -> tuple[Blob, Conflict | None]:
        ancestor, ours, theirs = file
        assert ours and theirs
        modes = _changed(ancestor and ancestor.mode, ours.mode, theirs.mode)
        hashes = _changed(ancestor and ancestor.hash, ours.hash, theirs.hash)
        if len(modes) == len(hashes) == 1:
            return Blob(ours.path, modes[0], hashes[0]), None
        if len(modes) == 1 and all(blob.mode in _FILE_MODES for blob in file if blob):
            self._read(list(file))
            versions = [self._contents[blob.hash] if blob else b"" for blob in file]
            if problem := next((each for each in versions if isinstance(each, str)), None):
                return ours, Conflict((theirs._replace(problem=problem),), "changed on both sides")
            if text := merge_text(self._scratch, [v for v in versions if isinstance(v, bytes)]):
                blob = Blob(ours.path, modes[0], self._scratch.blob_of(text.marked))
                return blob, Conflict((blob, theirs, ours), "", text) if text.conflicts else None
        return ours, Conflict((theirs, ours), "changed on both sides")


def _changed(ancestor: T | None, ours: T, theirs: T) -> list[T]:
    """The one value that the sides come to, or both if each changed it in its own way."""
    return [value for value in dict.fromkeys((ours, theirs)) if value != ancestor] or [ours]
