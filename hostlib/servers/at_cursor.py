"""What an editor offers at the cursor: the old code, and edits that undo a change."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from hostlib.apply import revert_changes
from hostlib.diff.sequence import differing_ranges
from hostlib.errors import HostlibError
from hostlib.render.text import count
from hostlib.servers.buffer import BufferDiff, Job
from hostlib.servers.positions import Json
from hostlib.syntax.source import Source

#: A line and a character.
Position = tuple[int, int]


def old_code(job: Job, line: int) -> Json | None:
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


def reverts(job: Job, start: Position, end: Position) -> list[tuple[str, list[Json]]]:
    """The title and the edits of each way to undo what is at a range, the narrowest first."""
    found = BufferDiff(job)
    lines = range(start[0], end[0] + (end[1] > 0 or start[0] == end[0]))
    texts = []
    if found.diff.mode == "line":
        texts = [("Revert these lines", text) for text in _without_hunks(found, lines)]
    for indexes in dict.fromkeys(_choices(found, start, end, lines)):
        title = (
            found.changes[indexes[0]]["summary"]
            if len(indexes) == 1
            else count(len(indexes), "change")
        )
        changes = [found.diff.changes[index] for index in indexes]
        # What would need bytes that are no text cannot be written in a buffer.
        with suppress(HostlibError, UnicodeError):
            data = revert_changes(job.sides.before.data, job.sides.after.data, found.diff, changes)
            texts.append((f"Revert: {title}", Source(data).utf8.decode(errors="surrogatepass")))
    return [(title, edits) for title, text in texts if (edits := list(_edits_to(found, text)))]


def _choices(
    found: BufferDiff, start: Position, end: Position, lines: range
) -> Iterator[tuple[int, ...]]:
    """The edit under the cursor, the edits on its line, and then each move that holds it."""
    here = _on_lines(found, lines)
    moves = [index for index in here if found.diff.changes[index].kind == "move"]
    edits = [index for index in here if found.diff.changes[index].kind != "move"]
    if start != end:
        inside = [index for index in moves if found.changes[index]["anchor"] in lines]
        choices = [sorted(edits + inside) or moves]
    else:
        under = [index for index in edits if _holds(found.changes[index]["after"], start)]
        choices = [under[-1:], edits, *([index] for index in reversed(moves))]
    return (_with_partners(found, choice) for choice in choices if choice)


def _with_partners(found: BufferDiff, chosen: list[int]) -> tuple[int, ...]:
    """With the changes that close the brackets which these open, or open those which they close."""
    result, run, depths = set(chosen), [], [0, 0]
    sides = found.job.sides.before.data, found.job.sides.after.data
    for index, change in enumerate(found.diff.changes):
        own = [
            _depth(data[span.start_byte : span.end_byte]) if span and change.kind != "move" else 0
            for data, span in zip(sides, (change.before, change.after), strict=True)
        ]
        if own[0] != own[1]:
            run.append(index)
            depths = [depth + more for depth, more in zip(depths, own, strict=True)]
        if depths[0] == depths[1]:
            result.update(run if result.intersection(run) else ())
            run = []
    return tuple(sorted(result))


def _depth(text: bytes) -> int:
    return sum(map(text.count, (b"(", b"[", b"{"))) - sum(map(text.count, (b")", b"]", b"}")))


def _holds(place: Json | None, position: Position) -> bool:
    ends = [(end["line"], end["character"]) for end in (place or {}).values()]
    return bool(ends) and ends[0] <= position <= ends[1]


def _on_lines(found: BufferDiff, lines: range) -> list[int]:
    def last_line(change: Json) -> int:
        end = change["after"] and change["after"]["end"]
        last: int = max(change["anchor"], end["line"] - (end["character"] == 0) if end else 0)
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


def _without_hunks(found: BufferDiff, lines: range) -> Iterator[str]:
    """For a line diff: the buffer with the old lines of the hunks there, if there are any."""
    undone = {index for hunk in _hunks_on(found, lines) for index in hunk}
    old, new = (side.source(found.job.options) for side in found.job.sides[:2])
    if undone and old.is_decoded and not old.is_binary:
        view = found.view
        sides = ((0 if index in undone else 1, pair) for index, pair in enumerate(view.pairs))
        kept = [view.lines(side)[row] for side, pair in sides if (row := pair[side]) is not None]
        last = old if len(view) - 1 in undone else new
        yield "\n".join(kept) + "\n" * last.utf8.endswith(b"\n")


def _edits_to(found: BufferDiff, text: str) -> Iterator[Json]:
    """Of whole lines, so that the editor keeps its place in the others."""
    now = Source(found.job.sides.after.data).utf8.decode(errors="surrogatepass")
    olds, news = (
        [*(f"{line}\n" for line in each[:-1]), each[-1]]
        for each in (now.split("\n"), text.split("\n"))
    )
    for gone, added in differing_ranges(olds, news):
        start, end = (
            (row, 0) if row < len(olds) else (row - 1, len(olds[-1]))
            for row in (gone.start, gone.stop)
        )
        yield {
            "range": found.new.range(start, end),
            "newText": "".join(news[added.start : added.stop]),
        }
