"""The engine's form of a change, with its nodes and its offsets in the parsed text."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Final, Literal

from hostlib.diff.result import ASPECTS, Aspect, ChangeKind
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.source import Range as Range


class OffsetPair(NamedTuple):
    """An offset into each text."""

    before: int
    after: int


#: The `node_kind` of an edit to the quotes, commas and escapes that a cell's source is written in.
ESCAPE: Final = "escape_sequence"

#: The ways of saving a file that are cleaned away before parsing.
SavedAs = Literal["encoding", "line ends", "final newline"]


class Label(NamedTuple):
    """What an edit is known to be about, if that is not the code itself."""

    kind: Aspect | SavedAs
    #: For style, the summary of its group: "Quote style".
    rule: str = ""


class Edit(NamedTuple):
    kind: ChangeKind
    node_kind: str
    before: Range | None
    after: Range | None
    #: Where the edit starts. For an insert, `before` is where the text goes. For a delete, `after`
    #: is where the text would have stood.
    place: OffsetPair
    #: The nodes that the edit covers, or the token that it is a part of.
    nodes: Sequence[Node] = ()
    #: True for a replace of two whole tokens that may hold another language, such as two scripts.
    #: `blocks/` swaps it for the edits inside them.
    may_hold_code: bool = False
    #: For an edit made inside a block: the same edit in the offsets and nodes of the block.
    inside: "Inside | None" = None
    label: Label | None = None

    @property
    def aspect(self) -> Aspect | None:
        return next((each for each in ASPECTS if self.label and each == self.label.kind), None)

    @property
    def ranges(self) -> tuple[Range | None, Range | None]:
        return self.before, self.after

    @classmethod
    def between(
        cls,
        node_kind: str,
        before: Range | None,
        after: Range | None,
        place: OffsetPair,
        *nodes: Node,
    ) -> "Edit":
        """Make an insert, a delete or a replace. `place` is used for a side with no range."""
        kind: ChangeKind = "replace" if before and after else "delete" if before else "insert"
        place = OffsetPair(
            before[0] if before else place.before, after[0] if after else place.after
        )
        return cls(kind, node_kind, before, after, place, nodes)

    @classmethod
    def move(cls, node_kind: str, before: Sequence[Node], after: Sequence[Node]) -> "Edit":
        old, new = range_of(before), range_of(after)
        return cls("move", node_kind, old, new, OffsetPair(old[0], new[0]), (*before, *after))


class Inside(NamedTuple):
    """An edit in the offsets of a file or a block, with that one's two trees."""

    edit: Edit
    before: SyntaxTree
    after: SyntaxTree

    @property
    def trees(self) -> tuple[SyntaxTree, SyntaxTree]:
        return self.before, self.after


def levels_of(edit: Edit, trees: tuple[SyntaxTree, SyntaxTree]) -> Iterator[Inside]:
    """Yield an edit in the file's offsets, and then in those of each block that it lies in."""
    level: Inside | None = Inside(edit, *trees)
    while level:
        yield level
        level = level.edit.inside


def _visible(nodes: Sequence[Node]) -> Sequence[Node]:
    """Drop the whitespace tokens, unless nothing else is left.

    A blank that the grammar names, such as a table's field, is kept.
    """
    return [
        node
        for node in nodes
        if not (node.style and node.key.isspace()) or (node.raw and node.raw.is_named)
    ] or nodes


def range_of(nodes: Sequence[Node]) -> Range:
    """The range of neighbouring nodes, without whitespace at its edges unless that is all."""
    visible = _visible(nodes)
    return visible[0].visible_range()[0], visible[-1].visible_range()[1]


def kind_of(nodes: Sequence[Node]) -> str:
    """A node's kind, or for several neighbours their parent's."""
    visible = _visible(nodes)
    holder = visible[0]
    while holder.end < visible[-1].end and holder.parent:
        holder = holder.parent
    return holder.kind


class Marked:
    """A set of ranges on each side, which can be tested quickly for overlap."""

    def __init__(self, places: Iterable[tuple[Range | None, Range | None]]) -> None:
        pairs = list(places)
        self._sides = [sorted(filter(None, (pair[side] for pair in pairs))) for side in (0, 1)]
        # A move may hold later ranges, so each start is kept with the furthest end so far.
        self._reaches = [list(accumulate((end for _, end in side), max)) for side in self._sides]

    def overlap(self, before: Range | None, after: Range | None) -> bool:
        for place, ranges, reaches in zip((before, after), self._sides, self._reaches, strict=True):
            if (
                place
                and (index := bisect_left(ranges, (place[1],)))
                and reaches[index - 1] > place[0]
            ):
                return True
        return False
