"""Converting between edits, in the parsed text's offsets, and changes, in the caller's bytes."""

from collections.abc import Sequence
from typing import Final

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.edit import Edit, OffsetPair, Range
from hostlib.diff.result import Change, Span, StructuralDiff
from hostlib.syntax.source import BytePosition, Source, to_bytes

_MAX_TEXT_BYTES: Final = 200


def to_changes(alignment: Alignment, paths: tuple[str, str]) -> tuple[Change, ...]:
    edits, (before, after) = alignment.edits, alignment.sources
    olds = to_spans([edit.before for edit in edits], paths[0], before)
    news = to_spans([edit.after for edit in edits], paths[1], after)
    return tuple(
        Change(
            kind=edit.kind,
            node_kind=edit.node_kind,
            before=old,
            after=new,
            before_text=_excerpt(before, old),
            after_text=_excerpt(after, new),
        )
        for edit, old, new in zip(edits, olds, news, strict=True)
    )


def to_spans(ranges: list[Range | None], path: str, source: Source) -> list[Span | None]:
    at = source.locate(offset for found in ranges if found for offset in found)
    return [_span(path, at[found[0]], at[found[1]]) if found else None for found in ranges]


def _span(path: str, start: BytePosition, end: BytePosition) -> Span:
    return Span(
        path=path,
        start_byte=start.byte,
        end_byte=end.byte,
        start_row=start.row,
        start_col=start.col,
        end_row=end.row,
        end_col=end.col,
    )


def alignment_of(before: str | bytes, after: str | bytes, diff: StructuralDiff) -> Alignment:
    """Rebuild the alignment from the two texts and their response."""
    old, new = map(Source, map(to_bytes, (before, after)), diff.encodings)
    return LineAlignment(old, new) if diff.mode == "line" else from_changes(old, new, diff.changes)


def from_changes(old: Source, new: Source, changes: Sequence[Change]) -> Alignment:
    befores = to_ranges([change.before for change in changes], old)
    afters = to_ranges([change.after for change in changes], new)
    edits = [
        Edit(change.kind, change.node_kind, before, after, OffsetPair(0, 0))
        for change, before, after in zip(changes, befores, afters, strict=True)
    ]
    return Alignment(old, new, edits)


def to_ranges(spans: Sequence[Span | None], source: Source) -> list[Range | None]:
    ends = {
        span: (
            BytePosition(span.start_byte, span.start_row, span.start_col),
            BytePosition(span.end_byte, span.end_row, span.end_col),
        )
        for span in filter(None, spans)
    }
    offsets = source.offsets_of(end for pair in ends.values() for end in pair)
    return [(offsets[ends[each][0]], offsets[ends[each][1]]) if each else None for each in spans]


def _excerpt(source: Source, span: Span | None) -> str | None:
    if span is None:
        return None
    # Enough bytes, in any encoding, to tell whether the text must be cut.
    end = min(span.end_byte, span.start_byte + 4 * _MAX_TEXT_BYTES + 8)
    text = source.shown(span.start_byte, end)
    encoded = text.encode()
    if len(encoded) <= _MAX_TEXT_BYTES:
        return text
    return encoded[:_MAX_TEXT_BYTES].decode(errors="ignore") + "..."
