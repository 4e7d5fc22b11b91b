"""A line diff as an alignment: each run of lines that differ is one edit."""

from collections.abc import Iterator

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.segments import Segment
from hostlib.diff.edit import Edit, OffsetPair
from hostlib.diff.sequence import EqualRun, gaps_around, matching_blocks
from hostlib.lazy import cached_property
from hostlib.syntax.source import Range, Source


class LineAlignment(Alignment):
    """An alignment whose segments are whole lines, in which every space counts."""

    def __init__(self, old: Source, new: Source) -> None:
        super().__init__(old, new, ())

    @cached_property
    def equal_rows(self) -> list[EqualRun]:
        """The runs of lines that are equal, but maybe for how they end."""
        old, new = (source.own_lines() for source in self.sources)
        if not self.sources[0].hunks:
            return matching_blocks(old, new)
        blocks, i, j = list[EqualRun](), 0, 0
        for olds, news in self.hunk_rows():
            blocks.append((i, j, min(olds.start - i, news.start - j)))
            own = matching_blocks(old[olds.start : olds.stop], new[news.start : news.stop])
            blocks += [(olds.start + a, news.start + b, size) for a, b, size in own]
            i, j = olds.stop, news.stop
        return [block for block in blocks if block[2]]

    def hunk_rows(self) -> list[tuple[range, range]]:
        """The old and the new rows of each hunk, for sides that are known only from a patch."""
        old, new = self.sources
        return [(one.rows, other.rows) for one, other in zip(old.hunks, new.hunks, strict=True)]

    def differing_rows(self) -> Iterator[tuple[range, range]]:
        """The rows of each edit."""
        old, new = self.sources
        return (
            (gone, added)
            for gone, added, _ in self._gaps()
            if any(map(old.is_known, gone)) or any(map(new.is_known, added))
        )

    @cached_property
    def edits(self) -> list[Edit]:
        """The edits are made on first use, since most callers need only the rows."""
        return [
            Edit.between(
                "lines",
                segment.before if segment.has(0) else None,
                segment.after if segment.has(1) else None,
                OffsetPair(segment.before[0], segment.after[0]),
            )
            for segment in self.segments()
            if segment.edit is not None
        ]

    def _segmented(self, owner: int) -> list[Segment]:
        segments, count = [], 0
        for gone, added, size in self._gaps():
            if gone or added:
                ranges = self._ranges(gone, added)
                if gone and added:
                    segments.append(Segment("replace", *ranges, count))
                else:
                    segments.append(Segment("delete" if gone else "insert", *ranges, count))
                count += 1
            if size:
                rows = (range(side.stop, side.stop + size) for side in (gone, added))
                segments.append(Segment("same", *self._ranges(*rows)))
        # No row holds the text of a binary file, nor the line break that stands for an empty one.
        old, new = self.sources
        ends = [source.line_starts[source.row_count] for source in self.sources]
        rest = Segment("blank", (ends[0], len(old.text)), (ends[1], len(new.text)))
        if old.is_binary and old.data == new.data:
            rest = rest._replace(kind="same")
        elif old.is_binary or new.is_binary:
            rest = rest._replace(kind="replace", edit=count)
        return [*segments, rest] if rest.has(0) or rest.has(1) else segments

    def _gaps(self) -> Iterator[tuple[range, range, int]]:
        return gaps_around(self.equal_rows, *(source.row_count for source in self.sources))

    def _ranges(self, olds: range, news: range) -> tuple[Range, Range]:
        old, new = (source.line_starts for source in self.sources)
        return (old[olds.start], old[olds.stop]), (new[news.start], new[news.stop])
