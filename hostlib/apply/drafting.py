"""Builds the text with some edits undone, saved as the after side is. `checking` judges it."""

from collections.abc import Collection, Iterator, Sequence
from operator import is_not

from hostlib.apply.margins import Indenter
from hostlib.apply.merging import NEW, OLD, SegmentMerger
from hostlib.apply.outline import LineOutline
from hostlib.apply.writing import DraftLine, Writer
from hostlib.diff.align.alignment import Alignment
from hostlib.errors import HostlibError
from hostlib.records import NamedTuple
from hostlib.syntax.source import UTF_8, Source
from hostlib.syntax.spacing import BLANK_RUN


class Drafts(NamedTuple):
    """Three ways to lay out the result, the most wanted first."""

    #: This keeps as much of the after side's layout as it can.
    tidy: bytes
    #: This has the before side's wrapping around what is undone.
    rewrapped: bytes
    #: This also has the before side's margins and line ends there. In code that does not parse,
    #: those may be a part of the text.
    literal: bytes


def drafts(
    alignment: Alignment, outlines: Sequence[LineOutline], chosen: Collection[int]
) -> Drafts:
    saver = _Saver(alignment, chosen)
    # An edit to how the file is saved is marked at one place, but is about the whole file. `_Saver`
    # undoes it, so it must not cut the text into segments.
    edits = [
        edit._replace(before=None, after=None) if edit.label and not edit.aspect else edit
        for edit in alignment.edits
    ]
    if any(map(is_not, edits, alignment.edits)):
        alignment = Alignment(*alignment.sources, edits)
    for side, outline in enumerate(outlines):
        outline.fixed = set(_rows_with_edited_margin(alignment, side))
    merger = SegmentMerger(alignment, outlines)
    writer = Writer(alignment, [merger.portions(range(len(edits))), merger.portions(())])
    touched = [_touched_rows(alignment, chosen, side) for side in (OLD, NEW)]

    def indented(lines: Sequence[DraftLine]) -> bytes:
        indenter = Indenter(lines, outlines, touched)
        if indenter.mixes_blocks():
            raise HostlibError("conflict", "restored code would take in code that is new")
        return saver.saved(lines, indenter.texts())

    tidy, rewrapped = writer.layouts(merger.portions(chosen))
    return Drafts(
        tidy=indented(tidy),
        rewrapped=indented(rewrapped),
        literal=saver.saved(rewrapped, (line.text for line in rewrapped), is_literal=True),
    )


def _rows_with_edited_margin(alignment: Alignment, side: int) -> Iterator[int]:
    source = alignment.sources[side]
    for edit in alignment.edits:
        if place := edit.kind != "move" and edit.ranges[side]:
            for blank in (place[0], place[1] - 1):
                row = source.row_at(blank)
                if BLANK_RUN.fullmatch(source.text, source.line_starts[row], blank + 1):
                    yield row


def _touched_rows(alignment: Alignment, chosen: Collection[int], side: int) -> set[int]:
    """The rows that hold a part of some edits, or an end of some moves."""
    touched: set[int] = set()
    for index in chosen:
        rows = alignment.rows(index, side)
        touched.update([*rows[:1], *rows[-1:]] if alignment.edits[index].kind == "move" else rows)
    return touched


class _Saver:
    """Joins the result's lines, with the right line ends, final newline, encoding and BOM."""

    def __init__(self, alignment: Alignment, chosen: Collection[int]) -> None:
        self._sources = old, new = alignment.sources
        labels = {label.kind: index for index in chosen if (label := alignment.edits[index].label)}
        self._like = old if "encoding" in labels or not new.data else new
        self._has_old_last_line = "final newline" in labels
        self._usual_ends = _only_line_end(old), _only_line_end(new)
        #: The old line end that each new row gets back, if the change of line ends is undone. That
        #: is every row if the old text had one kind of line end, and else the marked row.
        self._old_ends: dict[int, bytes] = {}
        if (index := labels.get("line ends")) is not None:
            old_row, new_row = (alignment.rows(index, side).start for side in (OLD, NEW))
            rows = range(new.row_count) if self._usual_ends[OLD] else [new_row]
            self._old_ends = dict.fromkeys(rows, _line_end(old, old_row))
            self._usual_ends = self._usual_ends[OLD], self._usual_ends[OLD]

    def saved(
        self, lines: Sequence[DraftLine], texts: Iterator[bytes], *, is_literal: bool = False
    ) -> bytes:
        parts = [part for line in lines for part in (next(texts), self._end_of(line, is_literal))]
        if lines:
            side, row = lines[-1].end
            last = self._sources[OLD if self._has_old_last_line else side]
            if last.added_ending and (self._has_old_last_line or row + 1 >= last.row_count):
                parts[-2:] = [parts[-2].removesuffix(last.added_ending[:-1])]
        text, like = b"".join(parts), self._like
        if like.encoding != UTF_8:
            text = text.decode(errors="surrogatepass").encode(like.encoding, "surrogateescape")
        return like.data[: like.bom_bytes] + text

    def _end_of(self, line: DraftLine, is_literal: bool) -> bytes:
        side, row = line.end
        old, new = self._usual_ends
        if side == OLD and old and new and not is_literal:
            return new
        restored = self._old_ends.get(row) if side == NEW else None
        return restored or _line_end(self._sources[side], row) or new or old or b"\n"


def _line_end(source: Source, row: int) -> bytes:
    """Return a row's line end, which is empty for a last line that has none."""
    ending = source.line_end(row) if row < source.row_count else ""
    return ending.encode() if ending.endswith("\n") else b""


def _only_line_end(source: Source) -> bytes | None:
    """Return the line end that a text uses throughout, or None if it has none or both kinds."""
    crlfs, all_ends = source.utf8.count(b"\r\n"), source.utf8.count(b"\n")
    if not all_ends or 0 < crlfs < all_ends:
        return None
    return b"\r\n" if crlfs else b"\n"
