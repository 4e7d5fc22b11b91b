"""git's own line diff of some pairs of blobs, and the renames that it finds among them."""

from collections.abc import Sequence
from typing import Final

from hostlib.records import field, record
from hostlib.sources.git.listing import Blob, BlobPair
from hostlib.sources.git.repository import fields
from hostlib.sources.git.scratch import Scratch

# Whatever the user's settings, a diff is git's default one, which is what forges show.
_PATCH: Final = (
    "--find-renames",
    "--patch",
    "--unified=3",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--diff-algorithm=myers",
    "--indent-heuristic",
    "--submodule=short",
)
# The options with which `git merge` looks for renames.
_MERGE: Final = ("--find-renames", "--no-rename-empty", "-l7000")


@record
class Patch:
    """The value of `Review.git_patch`. Unlike a closure, it can be compared and pickled."""

    text: bytes = field(repr=False)

    def __call__(self) -> bytes:
        return self.text


def renames_and_patch(
    scratch: Scratch,
    pairs: Sequence[BlobPair],
    attribute_files: Sequence[Blob],
    *,
    with_patch: bool,
) -> tuple[list[BlobPair], Patch | None]:
    """Join each rename's two pairs into one, and make git's patch of the readable files."""
    readable = [pair for pair in pairs if not any(blob.problem for blob in pair.blobs)]
    if with_patch:
        renames, text = _diff(scratch, readable, attribute_files, *_PATCH)
    else:
        renames, text = _diff(scratch, _renamable(readable), attribute_files, "--find-renames")
    # An exact rename is found by its hash, so it can be found for an unreadable file too.
    unread = [pair for pair in pairs if not all(pair) and pair.blobs[0].problem]
    hashed = [pair for pair in unread if pair.blobs[0].hash]
    renames |= _diff(scratch, _renamable(hashed), (), "--find-renames=100%")[0]
    return _joined(pairs, renames), Patch(text) if with_patch else None


def _renamable(pairs: Sequence[BlobPair]) -> list[BlobPair]:
    """Return the added and the deleted files, or nothing unless there are both."""
    added = [pair for pair in pairs if pair.before is None]
    deleted = [pair for pair in pairs if pair.after is None]
    return added + deleted if added and deleted else []


def renames_among(scratch: Scratch, pairs: Sequence[BlobPair]) -> list[BlobPair]:
    """Join each rename's two pairs into one. Only added and deleted files are fetched."""
    lone = [pair for pair in pairs if not all(pair)]
    missing = scratch.fetch({pair.blobs[0].hash for pair in lone if pair.blobs[0].is_stored})
    present = [pair for pair in lone if pair.blobs[0].hash not in missing]
    return _joined(pairs, _diff(scratch, present, (), *_MERGE)[0])


def _joined(pairs: Sequence[BlobPair], renames: dict[bytes, bytes]) -> list[BlobPair]:
    befores = {pair.before.path: pair.before for pair in pairs if pair.before}
    sources = set(renames.values())
    return [
        BlobPair(befores[renames[pair.path]], pair.after) if pair.path in renames else pair
        for pair in pairs
        if pair.after or pair.path not in sources
    ]


def _diff(
    scratch: Scratch, pairs: Sequence[BlobPair], attribute_files: Sequence[Blob], *options: str
) -> tuple[dict[bytes, bytes], bytes]:
    """Run `git diff-tree`. Return each renamed file's old path by its new one, and the patch."""
    if not pairs:
        return {}, b""
    trees = [scratch.tree_of(filter(None, side)) for side in zip(*pairs, strict=True)]
    output = scratch.with_index(attribute_files).run(
        "diff-tree", "-r", "--raw", "-z", "--ignore-submodules=none", *options, *trees
    )
    listing, has_patch, text = output.partition(b"\0\0")
    rest, renames = iter(fields(listing + has_patch[:1])), {}
    for details in rest:
        path = next(rest)
        if details.split()[-1].startswith(b"R"):
            renames[next(rest)] = path
    return renames, text
