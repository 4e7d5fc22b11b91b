"""An automatic merge of trees. Whatever a real merge has besides was done by hand.

`git merge-tree` is not used: it would run the repository's merge drivers, and leave conflict
markers that no parser reads.
"""

from collections.abc import Iterator, Sequence
from typing import Final, TypeVar

from hostlib.errors import HostlibError
from hostlib.records import NamedTuple
from hostlib.sources.entry import EXECUTABLE, REGULAR
from hostlib.sources.git import listing
from hostlib.sources.git.line_merge import MergedText, merge_text
from hostlib.sources.git.listing import Blob, BlobPair
from hostlib.sources.git.patch import renames_among
from hostlib.sources.git.scratch import Scratch

T = TypeVar("T")

_FILE_MODES: Final = (REGULAR, EXECUTABLE)


class PathConflict(NamedTuple):
    """A path that could not be merged."""

    #: The blobs that may serve as its before side, best first. None stands for no file.
    choices: tuple[Blob | None, ...]
    cause: str
    text: MergedText | None = None


class Merge(NamedTuple):
    #: The hash of the merged tree, without the paths that are in `conflicts`.
    tree: str
    conflicts: dict[bytes, PathConflict]


class _ThreeWayFile(NamedTuple):
    """One file, which may have another path on each side."""

    ancestor: Blob | None
    ours: Blob | None
    theirs: Blob | None


def merge_commits(scratch: Scratch, commits: Sequence[str], *, marked: bool = False) -> Merge:
    """Merge the commits one after another, as git does. `marked` is as in `_merge_trees`."""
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
    """Merge into the earlier head the changes that the branch has since taken in from the base."""
    old, new = (merge_base_tree(scratch, base, each) for each in (earlier, head))
    return _merge_trees(scratch, old, earlier, new, marked=False)


def merge_base_tree(scratch: Scratch, commit: str, *others: str) -> str:
    """Return the merge base's tree. As in git, several bases are merged, the oldest first."""
    repository = scratch.repository
    bases = repository.attempt("merge-base", "--all", commit, *others).stdout.decode().split()
    if not bases and repository.run("rev-parse", "--is-shallow-repository") == b"true\n":
        raise HostlibError("not_found", "the merge base is not in this shallow clone")
    return merge_commits(scratch, bases[::-1] or [repository.empty_tree], marked=True).tree


def _merge_trees(scratch: Scratch, ancestor: str, ours: str, theirs: str, *, marked: bool) -> Merge:
    """Merge three trees. With `marked`, conflicts stay in the tree, with markers in their text."""
    their_changes = listing.between_commits(scratch.git, ancestor, theirs, ())
    if not their_changes:
        return Merge(ours, {})
    our_changes = listing.between_commits(scratch.git, ancestor, ours, ())
    merger = _TreeMerger(scratch, listing.whole_tree(scratch.git, ours))
    merger.merge(list(_files_they_changed(scratch, our_changes, their_changes)))
    if marked:
        return Merge(scratch.tree_of(merger.blobs.values()), {})
    clean = (blob for path, blob in merger.blobs.items() if path not in merger.conflicts)
    return Merge(scratch.tree_of(clean), merger.conflicts)


def _files_they_changed(
    scratch: Scratch, ours: list[BlobPair], theirs: list[BlobPair]
) -> Iterator[_ThreeWayFile]:
    our_renamed = _with_renames(scratch, ours, theirs)
    our_versions = {before.path: after for before, after in our_renamed if before}
    for before, after in _with_renames(scratch, theirs, ours):
        yield _ThreeWayFile(before, before and our_versions.get(before.path, before), after)


def _with_renames(
    scratch: Scratch, changes: list[BlobPair], others: list[BlobPair]
) -> list[BlobPair]:
    """Join each rename's two pairs, but only if the other side changed a file that is gone here."""
    gone = {pair.path for pair in changes if not pair.after}
    if gone.isdisjoint(pair.path for pair in others) or all(pair.before for pair in changes):
        return changes
    return renames_among(scratch, changes)


class _TreeMerger:
    """Applies their changes to our tree. The result is in `blobs` and `conflicts`."""

    def __init__(self, scratch: Scratch, ours: list[Blob]) -> None:
        self._scratch = scratch
        self._contents: dict[str, bytes | str] = {}
        self.blobs = {blob.path: blob for blob in ours}
        self.conflicts: dict[bytes, PathConflict] = {}

    def merge(self, files: list[_ThreeWayFile]) -> None:
        for file in files:
            if file.ours:
                del self.blobs[file.ours.path]
        contested = [blob for file in files if file.ours != file.ancestor for blob in file]
        for file in files:
            existing = file.theirs and self.blobs.get(file.theirs.path)
            if existing and existing != file.theirs:
                contested += [existing, *file]
        self._read(contested)
        for file in files:
            self._merge_file(file)
        for path in self.blobs.keys() & listing.folders(self.blobs):
            self.conflicts[path] = PathConflict((self.blobs.pop(path), None), "a file and a folder")

    def _read(self, blobs: list[Blob | None]) -> None:
        hashes = {blob.hash for blob in blobs if blob and blob.is_stored} - self._contents.keys()
        missing = self._scratch.fetch(hashes)
        self._contents |= missing | self._scratch.git.blobs(hashes - missing.keys())

    def _merge_file(self, file: _ThreeWayFile) -> None:
        ancestor, ours, theirs = file
        if ours in (ancestor, theirs):
            if theirs:
                self._put(theirs)
        elif ours and theirs:
            blob, conflict = self._merged(file)
            paths = _merged_values(ancestor and ancestor.path, ours.path, theirs.path)
            if len(paths) > 1:
                conflict = PathConflict((blob, None), "renamed differently on each side")
            for path in paths:
                self._put(blob._replace(path=path), conflict)
        elif survivor := ours or theirs:
            self._put(survivor, PathConflict((survivor, None), "deleted on one side"))

    def _put(self, blob: Blob, conflict: PathConflict | None = None) -> None:
        # Both sides put a file at this path.
        if (existing := self.blobs.get(blob.path)) and existing != blob:
            blob, clash = self._merged(_ThreeWayFile(None, existing, blob))
            conflict = clash or conflict
        self.blobs[blob.path] = blob
        if conflict:
            self.conflicts[blob.path] = conflict

    def _merged(self, file: _ThreeWayFile) -> tuple[Blob, PathConflict | None]:
        ancestor, ours, theirs = file
        assert ours and theirs
        modes = _merged_values(ancestor and ancestor.mode, ours.mode, theirs.mode)
        hashes = _merged_values(ancestor and ancestor.hash, ours.hash, theirs.hash)
        if len(modes) == len(hashes) == 1:
            return Blob(ours.path, modes[0], hashes[0]), None
        if len(modes) == 1 and all(blob.mode in _FILE_MODES for blob in file if blob):
            self._read(list(file))
            versions = [self._contents[blob.hash] if blob else b"" for blob in file]
            if problem := next((each for each in versions if isinstance(each, str)), None):
                return ours, PathConflict(
                    (theirs._replace(problem=problem),), "changed on both sides"
                )
            if text := merge_text(self._scratch, [v for v in versions if isinstance(v, bytes)]):
                blob = Blob(ours.path, modes[0], self._scratch.blob_of(text.marked))
                return blob, PathConflict(
                    (blob, theirs, ours), "", text
                ) if text.conflicts else None
        return ours, PathConflict((theirs, ours), "changed on both sides")


def _merged_values(ancestor: T | None, ours: T, theirs: T) -> list[T]:
    """Return the one merged value, or both values if each side made a different change."""
    return [value for value in dict.fromkeys((ours, theirs)) if value != ancestor] or [ours]
