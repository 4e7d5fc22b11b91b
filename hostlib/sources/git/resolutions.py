"""Choosing a before side for a path that had a conflict, so that its diff shows the resolution."""

from collections.abc import Sequence
from typing import Final

from hostlib.sources.entry import REGULAR
from hostlib.sources.git import listing
from hostlib.sources.git.line_merge import KeptSides
from hostlib.sources.git.listing import Blob, BlobPair
from hostlib.sources.git.merge import PathConflict
from hostlib.sources.git.scratch import Scratch

SINCE_SIDES: Final = ("the earlier head's side", "the base's side")
PARENT_SIDES: Final = ("the first parent's side", "the merged side")


class Resolutions:
    def __init__(
        self, scratch: Scratch, conflicts: dict[bytes, PathConflict], names: tuple[str, str]
    ) -> None:
        """`names` are what the remarks call our side and theirs."""
        self._scratch, self._conflicts, self._names = scratch, conflicts, names
        #: How each conflict was resolved, in words, by the label of its path.
        self.remarks: dict[str, str] = {}

    def deleted_conflicts(self, listed: set[bytes], paths: Sequence[str]) -> list[BlobPair]:
        """Return a pair for each conflict under the pathspecs that was resolved by deletion.

        git does not list such a path, since neither the merged tree nor the after side has it.
        """
        gone = self._conflicts.keys() - listed
        if gone and paths:
            empty = self._scratch.repository.empty_tree
            tree = self._scratch.tree_of(Blob(path, REGULAR, empty) for path in gone)
            fitting = listing.between_commits(self._scratch.reading, empty, tree, paths)
            gone = {pair.path for pair in fitting}
        return [BlobPair(Blob(path, REGULAR), None) for path in sorted(gone)]

    def with_before_side(self, pair: BlobPair, after: bytes) -> BlobPair:
        """If the path had a conflict, add a remark and give the pair a before side that differs."""
        if (conflict := self._conflicts.get(pair.path)) is None:
            return pair
        choices = [each and each._replace(path=pair.path) for each in conflict.choices]
        remark = f"conflict resolved by hand: {conflict.cause}"
        if conflict.text and choices[0]:
            text, outcomes = conflict.text.before(after)
            choices[0] = choices[0]._replace(hash=self._scratch.blob_of(text))
            number = f"{len(outcomes)} conflicts" if len(outcomes) > 1 else "conflict"
            ways = ", ".join(dict.fromkeys(map(self._describe, outcomes)))
            remark = f"{number} resolved by hand: {ways if pair.after else 'the file is gone'}"
        self.remarks[pair.blobs[-1].label] = remark
        # The resolution was to keep the file, so it shows as added.
        if pair.after and None in choices:
            return BlobPair(None, pair.after)
        return BlobPair(next(each for each in choices if each != pair.after), pair.after)

    def _describe(self, kept: KeptSides) -> str:
        if not any(kept):
            return "rewritten"
        if all(kept):
            return "kept both sides"
        our_name, their_name = self._names
        return f"kept {our_name if kept.ours else their_name}"
