"""When JSON's keys change places, so do its commas. In valid JSON they say nothing more."""

import re
from bisect import bisect_right
from typing import Final

from hostlib.diff.result import Change, StructuralDiff

_FENCE: Final = re.compile(r"[\s>]*(?:```+|~~~+)\s*(\w*)")


def shifted_commas(before: str, after: str, diff: StructuralDiff) -> set[Change]:
    """The commas that were deleted in one place and inserted in another, around a move."""
    if not diff.summary.moves or diff.errors_tolerated or diff.language not in ("json", "markdown"):
        return set()
    commas = [change for change in diff.changes if change.node_kind == ","]
    deleted = [change for change in commas if change.kind == "delete"]
    inserted = [change for change in commas if change.kind == "insert"]
    if diff.language == "markdown":
        deleted, inserted = _in_json_fences(deleted, before), _in_json_fences(inserted, after)
    return {*deleted, *inserted} if len(deleted) == len(inserted) else set()


def _in_json_fences(changes: list[Change], body: str) -> list[Change]:
    lines = enumerate(body.split("\n"))
    fences = {row: found[1].lower() for row, line in lines if (found := _FENCE.match(line))}
    rows, languages = list(fences), ["", *fences.values()]
    return [
        change
        for change in changes
        if (span := change.before or change.after)
        and languages[bisect_right(rows, span.start_row)] == "json"
    ]
