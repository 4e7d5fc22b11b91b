"""What each side of a merge did to the base, for the files that had a conflict."""

from collections.abc import Collection, Mapping, Sequence

from hostlib.records import NamedTuple
from hostlib.sources.entry import SUBMODULE, Entry, Version
from hostlib.sources.git import listing
from hostlib.sources.git.listing import Blob
from hostlib.sources.git.merge import merge_base_tree
from hostlib.sources.git.patch import renames_among
from hostlib.sources.git.scratch import Scratch


class ConflictSides(NamedTuple):
    #: From the base to our side, and to theirs. An entry is empty if both its versions are missing.
    entries: tuple[Entry, Entry]
    #: The hashes of our blob and theirs, or "" for a side that has no such file.
    hashes: tuple[str, str]


def unmerged_entries(scratch: Scratch, paths: Collection[bytes]) -> list[Entry]:
    """Return an entry for each unmerged path, with what each side did to it.

    The file in the work tree is not compared: it has conflict markers, which no parser reads.
    """
    sides = sides_in_index(scratch, set(paths)) if paths else {}
    return [
        Entry(
            None,
            Version(Blob(path, "").label, b""),
            is_unmerged=True,
            sides=sides[path].entries if path in sides else (),
        )
        for path in paths
    ]


def sides_in_index(scratch: Scratch, paths: Collection[bytes]) -> dict[bytes, ConflictSides]:
    """Return the sides of each of the paths that is unmerged in the index."""
    stages = listing.stages(scratch.reading, paths)
    return _read(scratch, {path: [own.get(n) for n in (1, 2, 3)] for path, own in stages.items()})


def sides_of_merge(
    scratch: Scratch, commit: str, paths: Collection[bytes]
) -> dict[bytes, ConflictSides]:
    """Return the sides of each path in a merge commit, or nothing unless it has two parents."""
    parents = scratch.git.attempt("rev-parse", "--revs-only", f"{commit}^@").stdout.decode().split()
    if len(parents) != 2:
        return {}
    trees = merge_base_tree(scratch, *parents), *parents
    versions = [_blobs_across_renames(scratch, tree, commit, paths) for tree in trees]
    return _read(scratch, {path: [own.get(path) for own in versions] for path in paths})


def _blobs_across_renames(
    scratch: Scratch, tree: str, merge: str, paths: Collection[bytes]
) -> dict[bytes, Blob]:
    """Return the blob in `tree` for each of the merge's paths, following renames."""
    found = {blob.path: blob for blob in listing.in_commit(scratch.git, tree, paths)}
    if len(found) < len(paths):
        pairs = renames_among(scratch, listing.between_commits(scratch.git, tree, merge, ()))
        found |= {pair.path: pair.before for pair in pairs if pair.before and pair.path in paths}
    return found


def _read(
    scratch: Scratch, files: Mapping[bytes, Sequence[Blob | None]]
) -> dict[bytes, ConflictSides]:
    hashes = {blob.hash for own in files.values() for blob in own if blob and blob.is_stored}
    missing = scratch.fetch(hashes)
    contents = missing | scratch.git.blobs(hashes - missing.keys())

    def version(blob: Blob) -> Version:
        content = blob.hash.encode() if blob.mode == SUBMODULE else contents[blob.hash]
        if isinstance(content, str):
            return Version(blob.label, b"", blob.mode, problem=content)
        return Version(blob.label, content, blob.mode)

    found = {}
    for path, blobs in files.items():
        base, ours, theirs = (blob and version(blob._replace(path=path)) for blob in blobs)
        our_hash, their_hash = (blob.hash if blob else "" for blob in blobs[1:])
        found[path] = ConflictSides(
            (Entry(base, ours), Entry(base, theirs)), (our_hash, their_hash)
        )
    return found
