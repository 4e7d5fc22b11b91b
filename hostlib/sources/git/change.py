"""The entries of a change in git, with the two sides that git itself compares."""

from collections.abc import Mapping, Sequence

from hostlib.errors import HostlibError
from hostlib.records import NamedTuple
from hostlib.sources.after_side import AfterSide, Changed
from hostlib.sources.entry import DIRTY, SUBMODULE, Entry, Version
from hostlib.sources.git import listing, ranges
from hostlib.sources.git.attributes import Attributes, granted, read_attributes, with_attributes
from hostlib.sources.git.conflicts import unmerged_entries
from hostlib.sources.git.filters import filters_off
from hostlib.sources.git.grep import GitFiles
from hostlib.sources.git.listing import Blob, Pair
from hostlib.sources.git.merge import Merge, carried_over, merge_commits
from hostlib.sources.git.patch import Patch, renames_and_patch
from hostlib.sources.git.repository import Repository
from hostlib.sources.git.resolutions import PARENT_SIDES, SINCE_SIDES, Resolutions
from hostlib.sources.git.scratch import Scratch, scratch_for
from hostlib.sources.git.textconv import Original, Originals
from hostlib.sources.git.work_tree import WorkTree


class Selection(NamedTuple):
    """Which change, in a caller's words."""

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
    #: The commit that the before sides are made from, if they are merged.
    since: str | None = None
    #: How the conflicts of that merge were resolved, by path.
    resolved: Mapping[str, str] = {}
    is_from_patch: bool = False
    after_side: AfterSide | None = None


class _Listing(NamedTuple):
    """The paths that may differ."""

    tracked: list[Pair]
    untracked: list[Pair]
    unmerged: list[Blob]


def read_change(repository: Repository, selection: Selection) -> GitChange:
    """Everything is read now. Only a file that has to be merged costs processes of its own."""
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
        change = _by_hand(scratch, merge, SINCE_SIDES, head, selection)
        patch = _forges_patch(scratch, fork, head, selection)
    return change._replace(base=fork, since=since, patch=patch)


def read_commit(
    repository: Repository, revision: str, paths: Sequence[str], *, with_patch: bool = False
) -> GitChange:
    """What a commit changed. For a merge, that is what git would not have done by itself."""
    head, parents = ranges.commit_and_parents(repository, revision)
    base = parents[0] if parents else repository.empty_tree
    selection = Selection(paths=paths, with_patch=with_patch)
    with scratch_for(repository) as scratch:
        if len(parents) < 2:
            return _read(scratch, base, head, selection)
        if _is_stash(repository, parents):
            return _read_stash(scratch, head, parents, selection)
        change = _by_hand(scratch, merge_commits(scratch, parents), PARENT_SIDES, head, selection)
        patch = _forges_patch(scratch, base, head, selection)
    return change._replace(base=base, since=base, patch=patch)


def _forges_patch(
    scratch: Scratch, base: str, head: str | None, selection: Selection
) -> Patch | None:
    """A forge shows the whole change from `base`, and not only what was done by hand."""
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
    """All that the stash holds, whether it was staged, unstaged or untracked."""
    tree = stash
    if untracked := parents[2:]:
        commits = (*untracked, stash)
        tree = scratch.tree_of(b for each in commits for b in listing.whole_tree(scratch.git, each))
    change = _read(scratch, parents[0], tree, selection)
    files = Changed(GitFiles(scratch.repository, stash), change.entries)  # `tree` will be gone.
    return change._replace(head=stash, after_side=files)


def _by_hand(
    scratch: Scratch, merge: Merge, names: tuple[str, str], head: str | None, selection: Selection
) -> GitChange:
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
        tracked += resolutions.dropped(known, selection.paths)
    if not (tracked or untracked):
        return GitChange(base, head, conflicts, Patch(b""), {}, after_side=files)
    reader = _Reader(scratch, base, head, selection, tracked + untracked)
    tracked, added = reader.differing(tracked), reader.differing(untracked)
    if resolutions:
        tracked = reader.differing([resolutions.settled(p, reader.data(p.after)) for p in tracked])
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
    # git filters a file whose time is too recent to go by, and one failure would end the listing.
    unfiltered = repository.configured(*filters_off(repository))
    conflicted = {blob.path for blob in unmerged}
    pairs = listing.against_work_tree(unfiltered, base, paths)
    return _Listing(
        [pair for pair in pairs if pair.path not in conflicted],
        listing.untracked(repository, paths) if selection.untracked else [],
        unmerged,
    )


class _Reader:
    """The contents and the attributes of some pairs."""

    def __init__(
        self, scratch: Scratch, base: str, head: str | None, selection: Selection, pairs: list[Pair]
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
        self._contents: dict[str, bytes | str] = {}
        self._contents |= scratch.fetch({blob.hash for blob in needed if blob.is_stored})
        #: The new side's `.gitattributes` files.
        self.attribute_files = self._present(new_files)
        old = new = self._read_attributes(paths, old_files, True)
        is_stored = bool(head or selection.staged)
        if not is_stored or new_files != old_files:
            new = self._read_attributes(paths, new_files, is_stored)
        self._attributes = old, {path: granted(old[path], new[path]) for path in paths}
        work_tree = WorkTree(scratch, self._present(indexed), new)
        self._on_disk = work_tree.store(on_disk)

    def _present(self, blobs: list[Blob]) -> list[Blob]:
        """git would try again to fetch each of the others."""
        return [blob for blob in blobs if not isinstance(self._contents.get(blob.hash), str)]

    def _read_attributes(
        self, paths: set[bytes], files: list[Blob], index_only: bool
    ) -> Mapping[bytes, Attributes]:
        source = self._scratch.with_index(self._present(files))
        return read_attributes(
            self._scratch.repository, paths, source=source, index_only=index_only
        )

    def differing(self, listed: list[Pair]) -> list[Pair]:
        """The pairs that do differ, read. Each blob then has a content or a problem."""
        pairs = []
        for before, after in listed:
            if after and after.is_on_disk:
                after = self._on_disk[after.path]._replace(is_dirty=after.is_dirty)
            if not (before and after and before.is_same_as(after)):
                pairs.append(Pair(before, after))
        hashes = {blob.hash for pair in pairs for blob in pair.blobs if blob.is_stored}
        self._contents |= self._scratch.git.blobs(hashes - self._contents.keys())
        return [Pair(*map(self._with_problem, pair)) for pair in pairs]

    def _with_problem(self, blob: Blob | None) -> Blob | None:
        if blob and blob.is_stored and isinstance(problem := self._contents[blob.hash], str):
            return blob._replace(problem=problem)
        return blob

    def entry(self, pair: Pair) -> Entry:
        before, after = map(self._version, pair, self._attributes)
        return Entry(before, after)

    def _version(self, blob: Blob | None, by_path: Mapping[bytes, Attributes]) -> Version | None:
        if blob is None:
            return None
        attributes = by_path[blob.path]
        is_utf8 = bool(attributes.encoding)
        version = Version(blob.label, self.data(blob), blob.mode, blob.problem, is_utf8)
        return with_attributes(version._replace(raw_path=blob.path), attributes)

    def data(self, blob: Blob | None) -> bytes:
        if blob is None or blob.problem:
            return b""
        if blob.mode == SUBMODULE:
            return blob.hash.encode() + (DIRTY if blob.is_dirty else b"")
        data = self._contents[blob.hash]
        assert isinstance(data, bytes)
        return data

    def originals(self, pair: Pair) -> list[Original]:
        return [
            Original(blob, self._attributes[1][blob.path], blob == self._on_disk.get(blob.path))
            for blob in pair.blobs
        ]
