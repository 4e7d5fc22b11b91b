"""The entries of a change in git, with the two sides that git itself compares."""

from collections.abc import Mapping, Sequence

from hostlib.errors import HostlibError
from hostlib.records import NamedTuple
from hostlib.sources.after_side import AfterSide, OverlaidFiles
from hostlib.sources.entry import DIRTY, SUBMODULE, Entry, Version
from hostlib.sources.git import listing, ranges
from hostlib.sources.git.attributes import (
    Attributes,
    read_attributes,
    trusted_attributes,
    with_attributes,
)
from hostlib.sources.git.conflicts import unmerged_entries
from hostlib.sources.git.filters import filters_off
from hostlib.sources.git.grep import GitFiles
from hostlib.sources.git.listing import Blob, BlobPair
from hostlib.sources.git.merge import Merge, carried_over, merge_commits
from hostlib.sources.git.patch import Patch, renames_and_patch
from hostlib.sources.git.repository import Repository
from hostlib.sources.git.resolutions import PARENT_SIDES, SINCE_SIDES, Resolutions
from hostlib.sources.git.scratch import Scratch, scratch_for
from hostlib.sources.git.textconv import Original, Originals
from hostlib.sources.git.work_tree import WorkTree


class Selection(NamedTuple):
    """The caller's choice of what to compare. The revisions are not yet resolved."""

    base: str | None = None
    head: str | None = None
    staged: bool = False
    untracked: bool = False
    paths: Sequence[str] = ()
    since: str | None = None
    #: git's own line diff is wanted too, to anchor comments in. It takes five more runs of git.
    with_patch: bool = False


class GitChange(NamedTuple):
    """What differs between a commit and another, the index or the work tree."""

    base: str | None
    head: str | None
    entries: list[Entry]
    patch: Patch | None
    #: Where textconv finds the two sides of each entry.
    originals: Originals
    #: If the before sides come from a merge that hostlib made, the commit that it started from.
    since: str | None = None
    #: For each path that had a conflict in that merge, a remark on how it was resolved.
    resolved: Mapping[str, str] = {}
    is_from_patch: bool = False
    after_side: AfterSide | None = None


class _Listing(NamedTuple):
    """The paths that may differ."""

    tracked: list[BlobPair]
    untracked: list[BlobPair]
    unmerged: list[Blob]


def read_change(repository: Repository, selection: Selection) -> GitChange:
    """Read all the files of a change, so that its entries need no more of git.

    The number of git processes does not grow with the files, except for those that must be merged.
    """
    since = selection.since
    if since is not None and selection.base is None:
        raise HostlibError(
            "missing_parameter", "`since` needs the branch's base, as in main...HEAD"
        )
    base, head = ranges.resolve(
        repository, selection.base, selection.head, staged=selection.staged, tips=since is not None
    )
    with scratch_for(repository) as scratch:
        if since is None:
            return _read(scratch, base, head, selection)
        tip = head or repository.commit("HEAD")
        since, fork = ranges.earlier_and_fork(repository, base, tip, since)
        merge = carried_over(scratch, base, since, tip)
        change = _read_against_merge(scratch, merge, SINCE_SIDES, head, selection)
        patch = _whole_patch(scratch, fork, head, selection)
    return change._replace(base=fork, since=since, patch=patch)


def read_commit(
    repository: Repository, revision: str, paths: Sequence[str], *, with_patch: bool = False
) -> GitChange:
    """Read what a commit changed. A merge is compared with an automatic merge of its parents."""
    head, parents = ranges.commit_and_parents(repository, revision)
    base = parents[0] if parents else repository.empty_tree
    selection = Selection(paths=paths, with_patch=with_patch)
    with scratch_for(repository) as scratch:
        if len(parents) < 2:
            return _read(scratch, base, head, selection)
        if _is_stash(repository, parents):
            return _read_stash(scratch, head, parents, selection)
        change = _read_against_merge(
            scratch, merge_commits(scratch, parents), PARENT_SIDES, head, selection
        )
        patch = _whole_patch(scratch, base, head, selection)
    return change._replace(base=base, since=base, patch=patch)


def _whole_patch(
    scratch: Scratch, base: str, head: str | None, selection: Selection
) -> Patch | None:
    """Return git's patch from `base`, if it is wanted.

    Comments are anchored in what a forge shows, which is the whole change and not only the edits
    made by hand.
    """
    return _read(scratch, base, head, selection).patch if selection.with_patch else None


def _is_stash(repository: Repository, parents: list[str]) -> bool:
    """git stores a stash as a merge of `HEAD`, the index and any untracked files."""
    subjects = tuple(repository.description(parent)[-1] for parent in parents[1:])
    starts = ("index on ", "untracked files on ")
    if len(subjects) > len(starts) or not all(map(str.startswith, subjects, starts)):
        return False
    return ranges.commit_and_parents(repository, parents[1])[1] == parents[:1]


def _read_stash(
    scratch: Scratch, stash: str, parents: list[str], selection: Selection
) -> GitChange:
    """Read all that a stash holds, whether it was staged, unstaged or untracked."""
    tree = stash
    if untracked := parents[2:]:
        commits = (*untracked, stash)
        tree = scratch.tree_of(b for each in commits for b in listing.whole_tree(scratch.git, each))
    change = _read(scratch, parents[0], tree, selection)
    # `tree` is deleted with the scratch folder, so later searches go through the stash commit.
    files = OverlaidFiles(GitFiles(scratch.repository, stash), change.entries)
    return change._replace(head=stash, after_side=files)


def _read_against_merge(
    scratch: Scratch, merge: Merge, names: tuple[str, str], head: str | None, selection: Selection
) -> GitChange:
    """Read how `head` differs from an automatic merge. `names` are for our side and theirs."""
    resolutions = Resolutions(scratch, merge.conflicts, names)
    change = _read(scratch, merge.tree, head, selection._replace(with_patch=False), resolutions)
    return change._replace(resolved=resolutions.remarks)


def _read(
    scratch: Scratch,
    base: str,
    head: str | None,
    selection: Selection,
    resolutions: Resolutions | None = None,
) -> GitChange:
    tracked, untracked, unmerged = _list(scratch.reading, base, head, selection)
    conflicts = unmerged_entries(scratch, [blob.path for blob in unmerged])
    files = GitFiles(scratch.repository, head, staged=selection.staged)
    if resolutions:
        known = {pair.path for pair in tracked} | {blob.path for blob in unmerged}
        tracked += resolutions.deleted_conflicts(known, selection.paths)
    if not (tracked or untracked):
        return GitChange(base, head, conflicts, patch=Patch(b""), originals={}, after_side=files)
    reader = _PairReader(scratch, base, head, selection, tracked + untracked)
    tracked, added = reader.differing(tracked), reader.differing(untracked)
    if resolutions:
        tracked = reader.differing(
            [resolutions.with_before_side(p, reader.data(p.after)) for p in tracked]
        )
    tracked, patch = renames_and_patch(
        scratch, tracked, reader.attribute_files, with_patch=selection.with_patch
    )
    pairs = tracked + added
    entries = [reader.entry(pair) for pair in pairs]
    originals = {
        (pair.blobs[-1].label, pair.after is None): reader.originals(pair) for pair in pairs
    }
    return GitChange(base, head, entries + conflicts, patch, originals, after_side=files)


def _list(repository: Repository, base: str, head: str | None, selection: Selection) -> _Listing:
    paths = selection.paths
    if head:
        return _Listing(listing.between_commits(repository, base, head, paths), [], [])
    unmerged = listing.unmerged(repository, base, paths)
    if selection.staged:
        return _Listing(listing.against_index(repository, base, paths), [], unmerged)
    # git runs the clean filter on a file whose timestamp is too recent to trust. One failing filter
    # would end the whole listing, so the filters are off.
    unfiltered = repository.configured(*filters_off(repository))
    conflicted = {blob.path for blob in unmerged}
    pairs = listing.against_work_tree(unfiltered, base, paths)
    return _Listing(
        [pair for pair in pairs if pair.path not in conflicted],
        listing.untracked(repository, paths) if selection.untracked else [],
        unmerged,
    )


class _PairReader:
    """Reads the contents and the attributes of listed pairs, and makes entries of them."""

    def __init__(
        self,
        scratch: Scratch,
        base: str,
        head: str | None,
        selection: Selection,
        pairs: list[BlobPair],
    ) -> None:
        self._scratch, repository = scratch, scratch.reading
        paths = {pair.path for pair in pairs}
        on_disk = [pair.after for pair in pairs if pair.after and pair.after.is_on_disk]
        places = listing.attribute_files(paths)
        old_files = listing.in_commit(repository, base, places)
        if not head:
            indexed = listing.in_index(repository, places | {blob.path for blob in on_disk})
        elif selection.paths or not paths.isdisjoint(places):
            indexed = listing.in_commit(repository, head, places)
        else:
            indexed = old_files
        new_files = [blob for blob in indexed if blob.path in places]
        needed = [*old_files, *new_files]
        if repository.is_partial_clone:
            needed += (blob for pair in pairs for blob in pair.blobs)
        #: By hash, a blob's content, or a `str` that says why it cannot be read.
        self._contents: dict[str, bytes | str] = {}
        self._contents |= scratch.fetch({blob.hash for blob in needed if blob.is_stored})
        #: The new side's `.gitattributes` files.
        self.attribute_files = self._available(new_files)
        old = new = self._read_attributes(paths, old_files, index_only=True)
        is_stored = bool(head or selection.staged)
        if not is_stored or new_files != old_files:
            new = self._read_attributes(paths, new_files, index_only=is_stored)
        self._old_attributes = old
        self._new_attributes = {path: trusted_attributes(old[path], new[path]) for path in paths}
        work_tree = WorkTree(scratch, self._available(indexed), new)
        self._on_disk = work_tree.store(on_disk)

    def _available(self, blobs: list[Blob]) -> list[Blob]:
        """Drop the blobs that could not be fetched, since git would try each of them again."""
        return [blob for blob in blobs if not isinstance(self._contents.get(blob.hash), str)]

    def _read_attributes(
        self, paths: set[bytes], files: list[Blob], *, index_only: bool
    ) -> Mapping[bytes, Attributes]:
        source = self._scratch.with_index(self._available(files))
        return read_attributes(
            self._scratch.repository, paths, source=source, index_only=index_only
        )

    def differing(self, listed: list[BlobPair]) -> list[BlobPair]:
        """Read the pairs, and return those that differ. An unreadable blob gets a problem."""
        pairs = []
        for before, after in listed:
            if after and after.is_on_disk:
                after = self._on_disk[after.path]._replace(is_dirty=after.is_dirty)
            if not (before and after and before.is_same_as(after)):
                pairs.append(BlobPair(before, after))
        hashes = {blob.hash for pair in pairs for blob in pair.blobs if blob.is_stored}
        self._contents |= self._scratch.git.blobs(hashes - self._contents.keys())
        return [BlobPair(*map(self._with_problem, pair)) for pair in pairs]

    def _with_problem(self, blob: Blob | None) -> Blob | None:
        if blob and blob.is_stored and isinstance(problem := self._contents[blob.hash], str):
            return blob._replace(problem=problem)
        return blob

    def entry(self, pair: BlobPair) -> Entry:
        before = self._version(pair.before, self._old_attributes)
        after = self._version(pair.after, self._new_attributes)
        return Entry(before, after)

    def _version(self, blob: Blob | None, by_path: Mapping[bytes, Attributes]) -> Version | None:
        if blob is None:
            return None
        attributes = by_path[blob.path]
        version = Version(
            blob.label,
            self.data(blob),
            mode=blob.mode,
            problem=blob.problem,
            is_utf8=bool(attributes.encoding),
            raw_path=blob.path,
        )
        return with_attributes(version, attributes)

    def data(self, blob: Blob | None) -> bytes:
        if blob is None or blob.problem:
            return b""
        if blob.mode == SUBMODULE:
            return blob.hash.encode() + (DIRTY if blob.is_dirty else b"")
        data = self._contents[blob.hash]
        assert isinstance(data, bytes)
        return data

    def originals(self, pair: BlobPair) -> list[Original]:
        return [
            Original(
                blob,
                self._new_attributes[blob.path],
                is_on_disk=blob == self._on_disk.get(blob.path),
            )
            for blob in pair.blobs
        ]
