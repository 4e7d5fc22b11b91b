"""What an editor offers at the cursor: the old code, and edits that undo a change."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Final

from hostlib.apply.undoing import ConflictError, undone
from hostlib.diff import engine
from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.sequence import differing_ranges
from hostlib.lazy import regex
from hostlib.render.text import count
from hostlib.servers.buffer import BufferDiff, Job
from hostlib.servers.positions import JsonObject
from hostlib.syntax.source import Source

#: A line and a character.
CursorPosition = tuple[int, int]

# To LSP a lone CR ends a line too.
_AFTER_LINE_END: Final = regex(r"(?<=\n)|(?<=\r)(?!\n)")


def old_code(job: Job, line: int) -> JsonObject | None:
    """The old lines of the move, or else of the run of edits, that a line of the buffer is in."""
    found = BufferDiff(job)
    here = _on_lines(found, range(line, line + 1))
    moves = [
        span for i in here if (c := found.diff.changes[i]).kind == "move" and (span := c.before)
    ]
    rows: Sequence[int]
    if moves:
        span = min(moves, key=lambda each: each.end_byte - each.start_byte)
        rows = range(span.start_row, span.last_row + 1)
    elif hunks := _hunks_on(found, range(line, line + 1)):
        pairs = (found.view.pairs[index] for hunk in hunks for index in hunk)
        rows = [old for old, _ in pairs if old is not None]
    else:
        return None
    return {
        "language": found.diff.language,
        "summaries": [found.changes[index]["summary"] for index in here],
        "firstLine": rows[0] if rows else None,
        "lines": [each.removesuffix("\r") for each in _lines(found.view.lines(0), rows)],
    }


def reverts(
    job: Job, start: CursorPosition, end: CursorPosition
) -> list[tuple[str, list[JsonObject]]]:
    """The title and the edits of each way to undo what is at a range, the narrowest first."""
    # A selection that ends at the start of a later line does not include that line.
    includes_end_line = end[1] > 0 or start[0] == end[0]
    lines = range(start[0], end[0] + 1 if includes_end_line else end[0])
    with engine.comparing(job.sides.before, job.sides.after, job.options) as comparison:
        found = BufferDiff(job, comparison)
        results = dict(
            filter(None, (_undo(comparison, each) for each in _choices(found, start, end, lines)))
        )
    offers = (
        (_title(found, chosen), list(_edits_to(found, text))) for chosen, text in results.items()
    )
    return [(title, edits) for title, edits in offers if edits]


def _undo(
    comparison: engine.Comparison, chosen: Collection[int]
) -> tuple[frozenset[int], str] | None:
    """Undo the chosen edits and any others that they need. Return all of those, and the text.

    Returns None if they cannot be undone, or if a buffer cannot hold the result.
    """
    try:
        text = Source(undone(comparison, chosen)).utf8.decode(errors="surrogatepass")
    except ConflictError as conflict:
        return _undo(comparison, conflict.together) if conflict.together else None
    except UnicodeError:
        return None
    return frozenset(chosen), text


def _title(found: BufferDiff, chosen: Collection[int]) -> str:
    if found.diff.mode == "line":
        return "Revert these lines"
    what = (
        found.changes[min(chosen)]["summary"] if len(chosen) == 1 else count(len(chosen), "change")
    )
    return f"Revert: {what}"


def _choices(
    found: BufferDiff, start: CursorPosition, end: CursorPosition, lines: range
) -> Iterable[tuple[int, ...]]:
    """Return the sets of changes to offer: under the cursor, on its line, then each move around."""
    if isinstance(alignment := found.view.alignment, LineAlignment):
        runs = [_buffer_lines(found, rows) for _, rows in alignment.differing_rows()]
        here = [
            n for n, run in enumerate(runs) if run.start < lines.stop and lines.start < run.stop
        ]
        return [tuple(here)] if here and not alignment.sources[0].is_binary else []
    here = _on_lines(found, lines)
    moves = [index for index in here if found.diff.changes[index].kind == "move"]
    edits = [index for index in here if found.diff.changes[index].kind != "move"]
    if start != end:
        inside = [index for index in moves if found.changes[index]["anchor"] in lines]
        choices = [sorted(edits + inside) or moves]
    else:
        under = [index for index in edits if _holds(found.changes[index]["after"], start)]
        choices = [under[-1:], edits, *([index] for index in reversed(moves))]
    return dict.fromkeys(tuple(choice) for choice in choices if choice)


def _buffer_lines(found: BufferDiff, rows: range) -> range:
    """The editor's lines for some new rows. What was only deleted is shown on the line above."""
    shown = rows or range(max(rows.start - 1, 0), max(rows.start, 1))
    first, stop = (found.new.at(row, 0)["line"] for row in (shown.start, shown.stop))
    return range(first, stop)


def _holds(place: JsonObject | None, position: CursorPosition) -> bool:
    ends = [(end["line"], end["character"]) for end in (place or {}).values()]
    return bool(ends) and ends[0] <= position <= ends[1]


def _on_lines(found: BufferDiff, lines: range) -> list[int]:
    def last_line(change: JsonObject) -> int:
        last: int = change["anchor"]
        if change["after"]:
            end = change["after"]["end"]
            last = max(last, end["line"] if end["character"] else end["line"] - 1)
        return last

    return [
        index
        for index, change in enumerate(found.changes)
        if change["anchor"] < lines.stop and last_line(change) >= lines.start
    ]


def _hunks_on(found: BufferDiff, lines: range) -> list[range]:
    return [
        hunk
        for hunk in found.view.hunks(0)
        if found.anchor(hunk[0]) < lines.stop and found.anchor(hunk[-1]) >= lines.start
    ]


def _lines(lines: list[str], rows: Sequence[int]) -> list[str]:
    return lines[rows[0] : rows[-1] + 1] if rows else []


def _edits_to(found: BufferDiff, text: str) -> Iterator[JsonObject]:
    """Yield LSP edits that make the buffer `text`. Only lines that differ are replaced."""
    now = found.view.alignment.sources[1].utf8.decode(errors="surrogatepass")
    olds, news = _AFTER_LINE_END.split(now), _AFTER_LINE_END.split(text)

    def start_of(line: int) -> JsonObject:
        if not line:
            return found.new.at(0, 0)
        if line < len(olds):
            return {"line": line, "character": 0}
        return found.new.at(now.count("\n"), len(now)) if olds[-1] else start_of(line - 1)

    for gone, added in differing_ranges(olds, news):
        yield {
            "range": {"start": start_of(gone.start), "end": start_of(gone.stop)},
            "newText": "".join(news[added.start : added.stop]),
        }
