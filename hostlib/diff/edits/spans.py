"""From edits, in offsets of the parsed text, to changes in the caller's own bytes."""

from typing import Final

from hostlib.diff.edits.edit import Edit, Range
from hostlib.diff.result import Change, Span
from hostlib.syntax.source import Source

_MAX_TEXT_BYTES: Final = 200


def to_changes(
    edits: list[Edit], before: tuple[str, Source], after: tuple[str, Source]
) -> tuple[Change, ...]:
    """Edits as the caller sees them. Each side is a path and its source."""
    olds = to_spans([edit.before for edit in edits], *before)
    news = to_spans([edit.after for edit in edits], *after)
    return tuple(
        Change(
            edit.kind, edit.node_kind, old, new, _excerpt(before[1], old), _excerpt(after[1], new)
        )
        for edit, old, new in zip(edits, olds, news, strict=True)
    )


def to_spans(ranges: list[Range | None], path: str, source: Source) -> list[Span | None]:
    at = source.locate(offset for found in ranges if found for offset in found)
    ends = [found and (at[found[0]], at[found[1]]) for found in ranges]
    return [
        Span(path, e[0].byte, e[1].byte, e[0].row, e[0].col, e[1].row, e[1].col) if e else None
        for e in ends
    ]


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
