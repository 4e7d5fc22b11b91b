"""Cutting two texts into segments, given where their edits lie.

Outside the edits both sides have the same characters in the same order, whitespace aside. So one
pass over both finds what is which, and no second diff is needed.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Final, Literal

from hostlib.diff.result import ChangeKind
from hostlib.diff.sequence import common_length, gaps_between, matching_pairs
from hostlib.records import NamedTuple
from hostlib.syntax.source import Range
from hostlib.syntax.spacing import BLANK, BLANK_RUN

#: "same" is equal bytes, and "layout" is equal text that is spaced or wrapped differently. Both
#: start and end with a visible character. "blank" is the whitespace around those and the edits.
SegmentKind = Literal["same", "layout", "blank"] | ChangeKind

KEPT: Final = ("same", "layout")


class Segment(NamedTuple):
    """A range of each side. One of them is empty where only the other side has the text.

    An edit whose two ends lie apart has a segment at each: two "move" segments for a move, and a
    "delete" and an "insert" for a replace.
    """

    kind: SegmentKind
    before: Range
    after: Range
    #: An index into the alignment's edits. A "replace" has none only if the edits are not those
    #: of these two texts, and so leave a difference unmarked.
    edit: int | None = None

    @property
    def ranges(self) -> tuple[Range, Range]:
        return self.before, self.after

    def has(self, side: int) -> bool:
        start, end = self.ranges[side]
        return start < end


class Cut(NamedTuple):
    """What an edit cuts out of one side's kept text."""

    start: int
    end: int
    edit: int
    is_move: bool


class _KeptText:
    """A cursor over a range of one side, which skips whitespace and the cuts."""

    def __init__(self, text: bytes, extent: Range, cuts: Sequence[Cut]) -> None:
        self.text, (self.at, self.end) = text, extent
        self._cuts = list(reversed(cuts))

    @property
    def limit(self) -> int:
        """The start of the next cut, or else the end of the range."""
        return self._cuts[-1].start if self._cuts else self.end

    @property
    def next_byte(self) -> bytes:
        return self.text[self.at : min(self.at + 1, self.end)]

    def skip_to_kept(self) -> list[Cut]:
        """Go on to the next kept character, and give the cuts that were passed."""
        passed: list[Cut] = []
        while True:
            if blanks := BLANK_RUN.match(self.text, self.at, self.limit):
                self.at = blanks.end()
            if not self._cuts or self.at < self.limit:
                return passed
            passed.append(self._cuts.pop())
            self.at = passed[-1].end

    def without_last_blanks(self, length: int) -> int:
        """How much of the next `length` bytes is left without the whitespace at their end."""
        end = self.at + length
        while end > self.at and (
            self.text[end - 1] in BLANK or self.text.startswith(b"\\\n", end - 1, self.limit)
        ):
            end -= 1
        return end - self.at


def segments_of(
    texts: Sequence[bytes], extents: Sequence[Range], cuts: Sequence[Sequence[Cut]]
) -> list[Segment]:
    """The segments of two ranges. Each argument has an item for each side."""
    segments: list[Segment] = []
    for segment in _walk(*map(_KeptText, texts, extents, cuts)):
        if segment.kind == "same" and _joins_line(segments, texts):
            first = segments[-2]
            del segments[-2:]
            segments += _joined(first, segment, texts[0])
        else:
            segments.append(segment)
    return segments


def _walk(old: _KeptText, new: _KeptText) -> Iterator[Segment]:
    while True:
        starts = old.at, new.at
        olds, news = old.skip_to_kept(), new.skip_to_kept()
        # A backslash may continue a line on one side, and stand by itself on the other.
        while (old.next_byte == b"\\") != (new.next_byte == b"\\"):
            reader, passed = (old, olds) if old.next_byte == b"\\" else (new, news)
            reader.at += 1
            passed += reader.skip_to_kept()
        yield from _between_kept(starts, (old.at, new.at), olds, news)
        if old.at == old.end and new.at == new.end:
            return
        kind: SegmentKind = "same"
        most = min(old.limit - old.at, new.limit - new.at)
        length = common_length(old.text, old.at, new.text, new.at, most)
        old_size = new_size = min(old.without_last_blanks(length), new.without_last_blanks(length))
        if not old_size:
            kind, old_size, new_size = "replace", len(old.next_byte), len(new.next_byte)
        yield Segment(kind, (old.at, old.at + old_size), (new.at, new.at + new_size))
        old.at, new.at = old.at + old_size, new.at + new_size


def _between_kept(
    starts: tuple[int, int], ends: tuple[int, int], olds: list[Cut], news: list[Cut]
) -> Iterator[Segment]:
    """Yield the segments between two kept characters, with deletes before inserts."""
    old_at, new_at = starts
    for old, new in _in_order(olds, news):
        before = (old.start, old.end) if old else (old_at, old_at)
        after = (new.start, new.end) if new else (new_at, new_at)
        if (old_at, new_at) != (before[0], after[0]):
            yield Segment("blank", (old_at, before[0]), (new_at, after[0]))
        cut = old or new
        assert cut
        kind: ChangeKind = "replace" if old and new else "delete" if old else "insert"
        yield Segment("move" if cut.is_move else kind, before, after, cut.edit)
        old_at, new_at = before[1], after[1]
    if (old_at, new_at) != ends:
        yield Segment("blank", (old_at, ends[0]), (new_at, ends[1]))


def _in_order(olds: list[Cut], news: list[Cut]) -> Iterator[tuple[Cut | None, Cut | None]]:
    """Yield the cuts of both sides, with an edit's two ends together where the order allows."""
    same_edits = matching_pairs([cut.edit for cut in olds], [cut.edit for cut in news])
    for gone, added in gaps_between(same_edits, len(olds), len(news)):
        yield from ((olds[i], None) for i in gone)
        yield from ((None, news[j]) for j in added)
        if gone.stop < len(olds):
            yield olds[gone.stop], news[added.stop]


def _joins_line(segments: list[Segment], texts: Sequence[bytes]) -> bool:
    """True if the segments end in kept text and a blank that lacks a line break on some side."""
    if len(segments) < 2 or segments[-1].kind != "blank" or segments[-2].kind not in KEPT:
        return False
    sides = zip(texts, segments[-1].ranges, strict=True)
    return any(text.find(b"\n", *blank) < 0 for text, blank in sides)


def _joined(left: Segment, right: Segment, old_text: bytes) -> list[Segment]:
    """Make one segment of a line that was respaced. The equal lines around it stay apart."""
    above = _cut_at_line(left, old_text, old_text.rfind)
    below = _cut_at_line(right, old_text, old_text.find)
    first, last = above.pop(), below.pop(0)
    line = Segment("layout", (first.before[0], last.before[1]), (first.after[0], last.after[1]))
    return [*above, line, *below]


def _cut_at_line(
    segment: Segment, old_text: bytes, find: Callable[[bytes, int, int], int]
) -> list[Segment]:
    if segment.kind != "same" or (line_break := find(b"\n", *segment.before)) < 0:
        return [segment]
    (start, end), shift = segment.before, segment.after[0] - segment.before[0]
    blanks = BLANK_RUN.match(old_text, line_break, end)
    assert blanks
    first = line_break
    while first > start + 1 and old_text[first - 1] in BLANK:
        first -= 1
    parts: list[tuple[SegmentKind, int, int]] = [
        ("same", start, first),
        ("blank", first, blanks.end()),
        ("same", blanks.end(), end),
    ]
    return [Segment(kind, (a, b), (a + shift, b + shift)) for kind, a, b in parts]
