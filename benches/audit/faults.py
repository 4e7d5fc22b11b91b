"""What is untrue in a response, judged from the two texts alone, without any parser."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Final

from jsonschema import Draft202012Validator

from benches.cost import Json
from benches.inputs import Pair

_SCHEMA: Final = Path(__file__).parents[2] / "schemas" / "ast.structural_diff.response.json"
_VALIDATOR: Final = Draft202012Validator(json.loads(_SCHEMA.read_bytes()))
# A continued line, whitespace, or a BOM.
_LAYOUT: Final = re.compile(rb"\\\r?\n|\s|\xef\xbb\xbf")
_COUNTED_AS: Final = {
    "insert": "insertions",
    "delete": "deletions",
    "replace": "replacements",
    "move": "moves",
}
# Stands where the index of a change would, for the text that lies in none.
_FILE: Final = -1


class _BadSpanError(Exception):
    """The spans are such that no text can be read off them."""


def faults(pair: Pair, response: Json) -> list[str]:
    if found := [f"schema: {error.message[:90]}" for error in _VALIDATOR.iter_errors(response)]:
        return found
    if response["mode"] == "line":
        return [] if response["changed"] == (pair.before != pair.after) else ["`changed` is wrong"]
    found, changes = list(_miscounts(response)), response["changes"]
    try:
        _check_positions(pair.before, changes, "before")
        _check_positions(pair.after, changes, "after")
        if _unmarked(pair.before, changes, "before") != _unmarked(pair.after, changes, "after"):
            found.append("missed change: the unmarked text differs")
    except _BadSpanError as error:
        found.append(str(error))
    return found


def _miscounts(response: Json) -> Iterator[str]:
    changes = response["changes"]
    kinds = Counter(change["kind"] for change in changes)
    counts = {"change_count": len(changes)} | {key: kinds[k] for k, key in _COUNTED_AS.items()}
    if any(response["summary"][key] != count for key, count in counts.items()):
        yield "summary disagrees with changes"
    if response["changed"] != bool(changes):
        yield "`changed` disagrees with changes"


def _check_positions(source: bytes, changes: list[Json], side: str) -> None:
    row_starts = [0, *(match.end() for match in re.finditer(b"\n", source))]
    for span in filter(None, (change[side] for change in changes)):
        for edge in ("start", "end"):
            row, column, byte = (span[f"{edge}_{unit}"] for unit in ("row", "col", "byte"))
            if row >= len(row_starts) or row_starts[row] + column != byte:
                raise _BadSpanError(f"{side} row and column disagree with byte {byte}")


def _unmarked(source: bytes, changes: list[Json], side: str) -> dict[int, bytes]:
    """The text, less layout, that each move and the rest of the file claim is unchanged."""
    texts: dict[int, list[bytes]] = {_FILE: []}
    enclosing, read_to = [(len(source), _FILE)], 0

    def give(owner: int, up_to: int) -> None:
        nonlocal read_to
        texts[owner].append(source[read_to:up_to])
        read_to = up_to

    for start, end, index in _outermost_first(changes, side):
        while len(enclosing) > 1 and enclosing[-1][0] <= start:
            closed_at, closed = enclosing.pop()
            give(closed, closed_at)
        owner_end, owner = enclosing[-1]
        if end > owner_end:
            raise _BadSpanError(f"{side} spans cross at byte {start}")
        if owner != _FILE and changes[owner]["kind"] != "move":
            raise _BadSpanError(f"a {side} span lies inside a {changes[owner]['kind']}")
        give(owner, start)
        texts[index] = []
        enclosing.append((end, index))
    for end, owner in reversed(enclosing):
        give(owner, end)
    return {
        owner: _LAYOUT.sub(b"", b"".join(parts))
        for owner, parts in texts.items()
        if owner == _FILE or changes[owner]["kind"] == "move"
    }


def _outermost_first(changes: list[Json], side: str) -> list[tuple[int, int, int]]:
    """The start, end and index of each change that covers some text. A move wins a tie."""
    spans = [
        (span["start_byte"], span["end_byte"], index)
        for index, change in enumerate(changes)
        if (span := change[side]) and span["end_byte"] > span["start_byte"]
    ]
    return sorted(spans, key=lambda each: (each[0], -each[1], changes[each[2]]["kind"] != "move"))
