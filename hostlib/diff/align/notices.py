"""The differences that no line of a line diff can show: line ends, a BOM and the encoding."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Final

from hostlib.records import record
from hostlib.syntax.source import Source

_ENDS: Final = {"\r\n": "CRLF", "\n": "LF", "\r": "CR", "": "nothing"}
_LISTED: Final = 5


@record
class Notice:
    """A sentence that describes a difference, and the after side's first row that has it."""

    text: str
    row: int


def notices(
    old: Source, new: Source, pairs: Iterable[tuple[int | None, int | None]]
) -> Iterator[Notice]:
    if bool(old.lines) != bool(new.lines):  # All of the file came or went.
        return
    if old.encoding != new.encoding:
        yield Notice(f"The encoding changed from {old.encoding} to {new.encoding}.", 0)
    elif old.bom_bytes != new.bom_bytes:
        yield Notice(f"A BOM was {'added' if new.bom_bytes else 'removed'}.", 0)
    if b"\r" in old.utf8 or b"\r" in new.utf8:
        yield from _line_ends(old, new, pairs)
    if old.lines and bool(old.added_ending) != bool(new.added_ending):
        text = f"The final newline was {'removed' if new.added_ending else 'added'}."
        yield Notice(text, len(new.lines) - 1)


def _line_ends(
    old: Source, new: Source, pairs: Iterable[tuple[int | None, int | None]]
) -> Iterator[Notice]:
    rows_by_ends: dict[tuple[str, str], list[int]] = defaultdict(list)
    for i, j in pairs:
        if i is not None and j is not None:
            before, after = old.line_end(i), new.line_end(j)
            if before.endswith("\n") == after.endswith("\n"):
                rows_by_ends[_ENDS[before], _ENDS[after]].append(j)
    rows_by_ends.pop((_ENDS[""], _ENDS[""]), None)
    for (before, after), rows in rows_by_ends.items():
        if before != after:
            lines = listed("line", [row + 1 for row in rows])
            where = "" if len(rows_by_ends) == 1 else f" on {lines}"
            yield Notice(f"Line ends changed from {before} to {after}{where}.", rows[0])


def listed(noun: str, numbers: list[int]) -> str:
    """Write numbers after a noun, as in "lines 1, 2, 3, 4, 5 and 7 more"."""
    first = ", ".join(map(str, numbers[:_LISTED]))
    more = f" and {len(numbers) - _LISTED:,} more" if len(numbers) > _LISTED else ""
    plural = "s" if len(numbers) > 1 else ""
    return f"{noun}{plural} {first}{more}"
