"""The engine's result: two texts, their edits, and the segments that those cut them into."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Final

from hostlib.diff.align.segments import KEPT, Cut, Segment, segments_of
from hostlib.diff.edit import Edit, Label
from hostlib.lazy import cached_property
from hostlib.records import NamedTuple
from hostlib.syntax.cell_page import Pages
from hostlib.syntax.source import Range, Source
from hostlib.syntax.spacing import BLANK, without_layout

#: An edit's owner is the index of the move that holds it, or this value if no move does.
OUTSIDE_MOVES: Final = -1


class EditSlot(NamedTuple):
    """All that lies between two neighbouring kept characters, on each side.

    The slot is the same whether the matcher made a replace of it, or a delete and an insert.
    """

    ranges: tuple[Range, Range]
    #: The indexes of the slot's edits. An edit inside a move is in one of that move's slots.
    edits: list[int]


class Alignment:
    """On each side, the ranges of `segments()` concatenate to the source's text.

    The ranges of `segments(move)` concatenate to the two ends of that move. Segments are made when
    they are first asked for, so a caller who wants only the edits does not pay for them.
    """

    def __init__(
        self, old: Source, new: Source, edits: Sequence[Edit], extents: Sequence[Range] = ()
    ) -> None:
        """`extents` limits the alignment to one range of each side."""
        self.sources, self._edits, self._extents = (old, new), edits, extents
        #: For a notebook that is to be read by cell, each side as its cells' sources.
        self.pages: Pages | None = None
        #: For a lock file, by side and row, the package that a line is about.
        self.headings: Sequence[dict[int, str]] = {}, {}
        #: By side and row, the syntax colours of some lines near the edits.
        self.colors: Sequence[dict[int, str]] = {}, {}
        self._segments: dict[int, list[Segment]] = {}
        self._kept_counts: dict[int, tuple[list[Segment], list[int]]] = {}

    @property
    def edits(self) -> Sequence[Edit]:
        """The edits, in reading order for a whole file. The response has a change for each."""
        return self._edits

    def label(self, labels: Mapping[int, Label]) -> None:
        """Give labels to some edits, by their indexes."""
        self._edits = [
            edit._replace(label=labels[index]) if index in labels else edit
            for index, edit in enumerate(self._edits)
        ]

    def segments(self, owner: int = OUTSIDE_MOVES) -> list[Segment]:
        if owner not in self._segments:
            self._segments[owner] = self._segmented(owner)
        return self._segments[owner]

    def in_place(self, owner: int = OUTSIDE_MOVES) -> Iterator[Segment]:
        """Yield the segments. A move that passed no other text is followed by its own segments."""
        waiting = [iter(self.segments(owner))]
        while waiting:
            if (segment := next(waiting[-1], None)) is None:
                waiting.pop()
                continue
            yield segment
            if segment.kind == "move" and segment.has(0) and segment.has(1):
                assert segment.edit is not None
                waiting.append(iter(self.segments(segment.edit)))

    @cached_property
    def moves(self) -> list[int]:
        return [index for index, edit in enumerate(self.edits) if edit.kind == "move"]

    @cached_property
    def level(self) -> set[int]:
        """The indexes of the replaces and moves whose two ends stand side by side."""
        return {
            segment.edit
            for owner in (OUTSIDE_MOVES, *self.moves)
            for segment in self.segments(owner)
            if segment.edit is not None and segment.has(0) and segment.has(1)
        }

    @cached_property
    def owners(self) -> dict[int, int]:
        """For each edit, the innermost move that holds it, by the after side if it has one."""
        return {
            cut.edit: owner for side in self._cuts for owner, cuts in side.items() for cut in cuts
        }

    def inside(self, move: int) -> set[int]:
        """The indexes of the edits in a move, at any depth."""
        found, waiting = {move}, [move]
        while waiting:
            owner = waiting.pop()
            own = {cut.edit for side in self._cuts for cut in side.get(owner, ())}
            waiting += own - found
            found |= own
        return found - {move}

    def kept(self, owner: int = OUTSIDE_MOVES) -> tuple[list[Range], list[Range]]:
        """The ranges of each side that lie between an owner's edits. Some may be empty."""
        sides = []
        for (start, end), cuts in zip(self.extents(owner), self._cuts, strict=True):
            own = (cut for cut in cuts.get(owner, ()) if cut.start < cut.end)
            edges = [start, *(edge for cut in own for edge in cut[:2]), end]
            sides.append(list(zip(edges[::2], edges[1::2], strict=True)))
        return sides[0], sides[1]

    def slots(self, owner: int = OUTSIDE_MOVES) -> list[EditSlot]:
        """The slots that hold an edit. There are none if the two sides keep different text."""
        slots = []
        for is_kept, run in groupby(self.segments(owner), lambda segment: segment.kind in KEPT):
            own = [] if is_kept else list(run)
            edits = dict.fromkeys(each.edit for each in own if each.kind != "blank")
            if None in edits:
                return []
            if edits:
                first, last = own[0], own[-1]
                ranges = (first.before[0], last.before[1]), (first.after[0], last.after[1])
                slots.append(EditSlot(ranges, [index for index in edits if index is not None]))
        return slots

    def are_counterparts(self, owner: int, before: Range, after: Range) -> bool:
        """True if two ranges hold the same part, not empty, of an owner's kept text."""
        old, new = (
            [self._kept_before(owner, side, edge) for edge in place]
            for side, place in enumerate((before, after))
        )
        return old == new and old[0] < old[1]

    def counterpart(self, offset: int) -> Range | None:
        """The after side's range for a byte of the before side: itself, or what replaced it."""
        owner = OUTSIDE_MOVES
        while True:
            segments = self.segments(owner)
            index = bisect_right(segments, offset, key=lambda segment: segment.before[1])
            kind, before, after, edit = segments[min(index, len(segments) - 1)]
            if edit is None:
                break
            if kind != "move":
                return self.edits[edit].after
            owner = edit
        if kind == "same":
            return offset - before[0] + after[0], offset - before[0] + after[0] + 1
        return after if kind == "layout" else None

    def texts(self, index: int) -> tuple[bytes, bytes]:
        """An edit's full text on each side, which is empty where it has no range."""
        old, new = (
            source.text[max(place[0], 0) : place[1]] if place else b""
            for source, place in zip(self.sources, self.edits[index].ranges, strict=True)
        )
        return old, new

    def is_blank(self, index: int) -> bool:
        """True if an edit's two texts differ in nothing but whitespace."""
        old, new = self.texts(index)
        return old.translate(None, BLANK) == new.translate(None, BLANK)

    def rows(self, index: int, side: int) -> range:
        """The rows that an edit has a part of, on one side."""
        place = self.edits[index].ranges[side]
        return self.sources[side].rows_in(place) if place else range(0)

    def edits_by_row(self, side: int) -> dict[int | None, list[int]]:
        """The edits that have a part of each row, on one side."""
        found: dict[int | None, list[int]] = defaultdict(list)
        for index in range(len(self.edits)):
            for row in self.rows(index, side):
                found[row].append(index)
        return found

    def extents(self, owner: int = OUTSIDE_MOVES) -> Sequence[Range]:
        if owner == OUTSIDE_MOVES:
            return self._extents or [(0, len(source.text)) for source in self.sources]
        return [place or (0, 0) for place in self.edits[owner].ranges]

    def __getstate__(self) -> dict[str, object]:
        """Pickle the edits without their nodes, which cannot leave a worker."""
        edits = [edit._replace(nodes=(), inside=None) for edit in self._edits]
        return {**vars(self), "_edits": edits}

    def _segmented(self, owner: int) -> list[Segment]:
        return segments_of(
            [source.text for source in self.sources],
            self.extents(owner),
            [side.get(owner, ()) for side in self._cuts],
        )

    @cached_property
    def _cuts(self) -> list[dict[int, list[Cut]]]:
        return [self._cuts_on(side) for side in (0, 1)]

    def _cuts_on(self, side: int) -> dict[int, list[Cut]]:
        """Map each owner to its cuts, in order, clipped to lie in the owner and not overlap."""
        ordered = sorted(
            (place[0], -place[1], edit.kind != "move", index)
            for index, edit in enumerate(self.edits)
            if (place := edit.ranges[side])
        )
        cuts: dict[int, list[Cut]] = defaultdict(list)
        open_owners = [(OUTSIDE_MOVES, self.extents()[side])]
        for start, negative_end, is_plain, index in ordered:
            while len(open_owners) > 1 and open_owners[-1][1][1] <= start:
                open_owners.pop()
            owner, (first, last) = open_owners[-1]
            first = min(max(start, cuts[owner][-1].end if cuts[owner] else first), last)
            cuts[owner].append(
                Cut(first, max(first, min(-negative_end, last)), index, not is_plain)
            )
            if not is_plain:
                open_owners.append((index, (start, -negative_end)))
        return cuts

    def _kept_before(self, owner: int, side: int, offset: int) -> int:
        """How many of an owner's kept characters come before an offset."""
        if owner not in self._kept_counts:
            kept = [segment for segment in self.segments(owner) if segment.kind in KEPT]
            counts = [0]
            for segment in kept:
                counts.append(
                    counts[-1] + len(without_layout(self.sources[0].text[slice(*segment.before)]))
                )
            self._kept_counts[owner] = kept, counts
        kept, counts = self._kept_counts[owner]
        index = bisect_right(kept, offset, key=lambda segment: segment.ranges[side][0]) - 1
        if index < 0:
            return 0
        start, end = kept[index].ranges[side]
        return counts[index] + len(
            without_layout(self.sources[side].text[start : min(offset, end)])
        )
