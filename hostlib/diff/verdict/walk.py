"""Walking the kept text of both sides in step, to find the gaps that differ."""

from collections.abc import Iterator

from hostlib.diff.edit import Range
from hostlib.diff.sequence import common_length
from hostlib.diff.verdict.gap import Gap
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node
from hostlib.syntax.spacing import BLANK, BLANK_RUN


class GapPair(NamedTuple):
    before: Gap
    after: Gap
    #: True for gaps beside an edit. They hold only the margin of a kept line, or the end of one.
    is_partial: bool = False

    @property
    def ranges(self) -> tuple[Range, Range]:
        return (self.before.start, self.before.end), (self.after.start, self.after.end)


class _KeptReader:
    """Reads the kept ranges of one side as one text."""

    def __init__(self, side: Surroundings, ranges: list[Range], *, skips_comments: bool) -> None:
        self.side, self.text = side, side.text
        self._ranges = ranges[::-1]
        self.at, self.end = self._ranges.pop()
        self._skips_comments = skips_comments

    @property
    def is_at_edit(self) -> bool:
        return self.at >= self.end and (bool(self._ranges) or self.end < len(self.text))

    @property
    def is_done(self) -> bool:
        return self.at >= self.end and not self._ranges

    @property
    def next_byte(self) -> bytes:
        return self.text[self.at : min(self.at + 1, self.end)]

    def gap_start(self, offset: int, *, over_comments: bool) -> int:
        """Return where the gap that ends at an offset starts, going no further back than `at`."""
        text = self.text
        while offset > self.at:
            if text[offset - 1] in BLANK or text.startswith(b"\\\n", offset - 1, self.end):
                offset -= 1
            elif over_comments and (comment := self._comment_at(offset - 1)):
                offset = max(comment.start, self.at)
            else:
                break
        return offset

    def skip_blanks(self) -> Range:
        start = self.at
        if found := BLANK_RUN.match(self.text, start, max(start, self.end)):
            self.at = found.end()
        return start, self.at

    def read_gap(self) -> Gap:
        """Go on to the next code, or to an edit if that comes first."""
        start, comments = self.at, []
        while self.skip_blanks()[1] < self.end and (comment := self._comment_at(self.at)):
            comments.append(comment)
            self.at = comment.end
        return Gap(self.side, start, self.at, comments)

    def skip_edits(self, *, over_comments: bool) -> tuple[Range, Range]:
        """Go on to the next kept character. Returns the first blanks passed, and the last."""
        first = last = self.skip_blanks()
        while not self.is_done:
            if self.at >= self.end:
                start, self.end = self._ranges.pop()
                self.at = max(self.at, start)
            elif over_comments and (comment := self._comment_at(self.at)):
                self.at = comment.end
            else:
                break
            last = self.skip_blanks()
        return first, last

    def _comment_at(self, offset: int) -> Node | None:
        return self.side.comment_at(offset) if self._skips_comments else None


def differing_gaps(
    sides: tuple[Surroundings, Surroundings],
    kept: tuple[list[Range], list[Range]],
    *,
    with_comments: bool,
) -> Iterator[GapPair]:
    """Yield each pair of gaps whose texts differ, given ranges that hold the same code.

    With `with_comments`, a comment is a part of its gap. Otherwise it is read as code.
    """
    old, new = (
        _KeptReader(side, ranges, skips_comments=with_comments)
        for side, ranges in zip(sides, kept, strict=True)
    )
    follows_edit = old.at > 0 or new.at > 0
    while True:
        left = old.end - old.at, new.end - new.at
        common = common_length(old.text, old.at, new.text, new.at, min(left))
        # Comments are looked up only at a mismatch, and not at an edit, which keeps most diffs
        # cheap.
        is_last = old.end == len(old.text) and new.end == len(new.text)
        if is_last and left == (common, common):
            return
        is_mismatch = is_last or common < min(left)
        step = _back_to_code(old, new, common, over_comments=is_mismatch)
        old.at, new.at = starts = old.at + step, new.at + step
        follows_edit &= not step
        if is_mismatch and not follows_edit:
            gaps = old.read_gap(), new.read_gap()
            if _pass_lone_backslash(old, new):
                gaps = Gap(old.side, starts[0], old.at, []), Gap(new.side, starts[1], new.at, [])
            if not (old.is_at_edit or new.is_at_edit):
                if gaps[0].text != gaps[1].text:
                    yield GapPair(*gaps)
                if old.is_done or new.is_done:
                    return
                old.at, new.at = old.at + 1, new.at + 1
                continue
            old.at, new.at = starts
        yield from _line_edges(old, new, over_comments=is_mismatch)
        _pass_lone_backslash(old, new)
        if old.is_done or new.is_done:
            return
        # Step over one byte, so that the walk ends even if broken code was cut into other tokens.
        follows_edit = not is_mismatch and (old.at, new.at) != starts
        if not follows_edit:
            old.at, new.at = old.at + 1, new.at + 1


def _pass_lone_backslash(old: _KeptReader, new: _KeptReader) -> bool:
    """Catch up if one side has read as a continuation what is a plain backslash on the other."""
    behind = [reader for reader in (old, new) if reader.next_byte == b"\\"]
    if len(behind) != 1 or old.is_at_edit or new.is_at_edit:
        return False
    behind[0].at += 1
    behind[0].skip_blanks()
    return True


def _back_to_code(old: _KeptReader, new: _KeptReader, length: int, *, over_comments: bool) -> int:
    """Shorten a length of common text until it ends in code, and not in a gap, on both sides."""
    while True:
        shorter = min(
            old.gap_start(old.at + length, over_comments=over_comments) - old.at,
            new.gap_start(new.at + length, over_comments=over_comments) - new.at,
        )
        if shorter == length:
            return length
        length = shorter


def _line_edges(old: _KeptReader, new: _KeptReader, *, over_comments: bool) -> Iterator[GapPair]:
    """Skip some edits, and yield the line end before them and the margin after them if changed.

    Other blanks beside an edit came or went with it, but those two belong to the kept lines.
    """
    old_first, old_last = old.skip_edits(over_comments=over_comments)
    new_first, new_last = new.skip_edits(over_comments=over_comments)
    # A continuation that leads to an edit came, or went, with it.
    is_continued = any(
        first != last and reader.text.find(b"\\\n", *first) >= 0
        for reader, first, last in ((old, old_first, old_last), (new, new_first, new_last))
    )
    edges = []
    if not is_continued:
        edges.append((_line_end(old.text, *old_first), _line_end(new.text, *new_first)))
    if not (old.is_done or new.is_done):
        edges.append((_margin(old.text, *old_last), _margin(new.text, *new_last)))
    for before, after in edges:
        if before and after:
            gaps = Gap(old.side, *before, []), Gap(new.side, *after, [])
            if gaps[0].text != gaps[1].text:
                yield GapPair(*gaps, is_partial=True)


def _line_end(text: bytes, start: int, end: int) -> Range | None:
    found = text.find(b"\n", start, end)
    return (start, found + 1) if found >= 0 and start and text[start - 1] not in BLANK else None


def _margin(text: bytes, start: int, end: int) -> Range | None:
    found = text.rfind(b"\n", start, end)
    return (found, end) if found >= 0 else None
