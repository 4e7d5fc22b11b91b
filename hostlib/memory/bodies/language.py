"""Choosing a body's language when the caller names none: JSON if it parses, or else Markdown."""

import json
from collections.abc import Iterable

from hostlib.diff.result import Span, StructuralDiff
from hostlib.diff.sequence import matching_blocks
from hostlib.syntax.spacing import margin_of


def default_language(before: str, after: str) -> str:
    bodies = [body for side in (before, after) if (body := side.lstrip("\ufeff").strip())]
    # Only one side has to parse, so that an edit which broke some JSON is still shown as JSON.
    is_json = all(body.startswith(("{", "[")) for body in bodies) and any(map(_is_json, bodies))
    return "json" if is_json else "markdown"


def _is_json(body: str) -> bool:
    try:
        json.loads(body, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def has_unseen_indent(before: str, after: str, as_markdown: StructuralDiff) -> bool:
    """Whether some line's indentation changed, though the Markdown diff shows no change there.

    Markdown reads code or YAML outside a fence as a paragraph, and ignores its indentation. So a
    statement that was moved out of an `if` would pass for no change.
    """
    if as_markdown.mode == "line" or as_markdown.identical:
        return False
    old, new = before.split("\n"), after.split("\n")
    if as_markdown.formatting_only:
        # Lines may have been joined or split as well, so they cannot be paired.
        return _indented(old) != _indented(new)
    old_marked = _rows(change.before for change in as_markdown.changes)
    new_marked = _rows(change.after for change in as_markdown.changes)
    blocks = matching_blocks([line.strip() for line in old], [line.strip() for line in new])
    return any(
        old[i].strip() and margin_of(old[i]) != margin_of(new[j])
        for old_start, new_start, size in blocks
        for i, j in enumerate(range(new_start, new_start + size), old_start)
        if i not in old_marked and j not in new_marked
    )


def _rows(spans: Iterable[Span | None]) -> set[int]:
    return {row for span in spans if span for row in range(span.start_row, span.last_row + 1)}


def _indented(lines: list[str]) -> list[tuple[str, str]]:
    """The indentation and the first word of each indented line."""
    return [
        (margin_of(line), line.split()[0]) for line in lines if line.strip() and margin_of(line)
    ]
