"""Reads `sem diff --format json`, which reports whole entities, such as functions."""

import json
from typing import Final

from benches.cost import ByteRange, Json
from benches.inputs import Pair
from benches.peers.answers import Answer, Outcome, differing, merged_marks, row_starts

_MOVES: Final = ("moved", "reordered")


def read(pair: Pair, output: bytes) -> Answer:
    changes = json.loads(output)["changes"]
    if any(change["entityType"] == "chunk" for change in changes):
        return Answer(Outcome.NO_LANGUAGE)
    moves = sum(change["changeType"] in _MOVES for change in changes)
    marks = merged_marks(pair, *marked_ranges(pair, changes), moves)
    return Answer(Outcome.SYNTACTIC, not all(map(_is_cosmetic, changes)), marks)


def marked_ranges(pair: Pair, changes: list[Json]) -> tuple[list[ByteRange], list[ByteRange]]:
    """Of each entity, only the lines that differ: what `sem diff --verbose` colours."""
    old_rows, new_rows = row_starts(pair.before), row_starts(pair.after)
    before, after = [], []
    for change in changes:
        row = change["startLine"] - 1
        old_row = (change["oldStartLine"] or change["startLine"]) - 1
        old, new = _lines(change["beforeContent"]), _lines(change["afterContent"])
        if change["changeType"] in _MOVES and not (old and new):
            continue
        gone, added = differing(old, new)
        before += [_find(pair.before, old[index], old_rows, old_row + index) for index in gone]
        after += [_find(pair.after, new[index], new_rows, row + index) for index in added]
    return before, after


def _lines(content: str | None) -> list[bytes]:
    """Text between entities may start with blank lines, which its line number skips."""
    return content.encode().lstrip().split(b"\n") if content else []


def _find(source: bytes, line: bytes, rows: list[int], row: int) -> ByteRange:
    """An entity may hold only a part of its first and last lines."""
    start = source.find(line, rows[min(row, len(rows) - 1)])
    return (start, start + len(line)) if start >= 0 else (0, 0)


def _is_cosmetic(change: Json) -> bool:
    """What `sem diff --no-cosmetics` hides."""
    return change["structuralChange"] is False and change["changeType"] not in (*_MOVES, "renamed")
