"""The before side of a path that had a conflict: one that shows how the conflict was resolved."""

from collections.abc import Sequence
from typing import Final

from hostlib.sources.entry import REGULAR
from hostlib.sources.git import listing
from hostlib.sources.git.line_merge import Kept
from hostlib.sources.git.listing import Blob, Pair
from hostlib.sources.git.merge import Conflict
from hostlib.sources.git.scratch import Scratch

SINCE_SIDES: Final = ("the earlier head's side", "the base's side")
PARENT_SIDES: Final = ("the first parent's side", "the merged side")


class Resolutions:
    def __init__(
        self, scratch: Scratch, conflicts: dict[bytes, Conflict], names: tuple[str, str]
    ) -> None:
        """`names` are those of our side and theirs."""
        self._scratch, self._conflicts, self._names = scratch, conflicts, names
        #: For a person, by the label of each path.
        self.remarks: dict[str, str] = {}

    def dropped(self, listed: set[bytes], paths: Sequence[str]) -> list[Pair]:
        """A pair for each conflict under the pathspecs that git did not list: its file is gone."""
        gone = self._conflicts.keys() - listed
        if gone and paths:
            empty = self._scratch.repository.empty_tree
            tree = self._scratch.tree_of(Blob(path, REGULAR, empty) for path in gone)
            fitting = listing.between_commits(self._scratch.reading, empty, tree, paths)
            gone = {pair.path for pair in fitting}
        return [Pair(Blob(path, REGULAR), None) for path in sorted(gone)]

    def settled(self, pair: Pair, after: bytes) -> Pair:
        """The pair with its before side, which differs from its after side."""
        if (conflict := self._conflicts.get(pair.path)) is None:
            return pair
        choices = [each and each._replace(path=pair.path) for each in conflict.choices]
        remark = f"conflict resolved by hand: {conflict.cause}"
        if conflict.text and choices[0]:
            text, outcomes = conflict.text.before(after)
            choices[0] = choices[0]._replace(hash=self._scratch.blob_of(text))
            number = f"{len(outcomes)} conflicts" if len(outcomes) > 1 else "conflict"
            ways = ", ".join(dict.fromkeys(map(self._way, outcomes)))
            remark = f"{number} resolved by hand: {ways if pair.after else 'the file is gone'}"
        self.remarks[pair.blobs[-1].label] = remark
        if pair.after and None in choices:  # That the file is there at all is the resolution.
            return Pair(None, pair.after)
        return Pair(next(each for each in choices if each != pair.after), pair.after)

    def _way(self, kept: Kept) -> str:
        if not any(kept):
            return "rewritten"
        return f"kept {'both sides' if all(kept) else self._names[kept[1]]}"
