"""The differences that no line of a line diff can show: line ends, a BOM and the encoding."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Final

from hostlib.view.painting import PaintedSide

_ENDS: Final = {"\r\n": "CRLF", "\n": "LF", "\r": "CR", "": "nothing"}
_LISTED_LINES: Final = 5


@dataclass(frozen=True)
class Notice:
    """A difference that is told in words, and the after side's first row that has it."""

    text: str
    row: int


def notices(
    old: PaintedSide, new: PaintedSide, pairs: Iterable[tuple[int | None, int | None]]
) -> Iterator[Notice]:
    if bool(old.lines) != bool(new.lines):  # All of the file came or went.
        return
    before, after = old.source, new.source
    if before.encoding != after.encoding:
        yield Notice(f"The encoding changed from {before.encoding} to {after.encoding}.", 0)
    elif before.bom_bytes != after.bom_bytes:
        yield Notice(f"A BOM was {'added' if after.bom_bytes else 'removed'}.", 0)
    if "\r" in old.text or "\r" in new.text:
        yield from _line_ends(old, new, pairs)
    if old.text.endswith("\n") != (is_ended := new.text.endswith("\n")):
        text = f"The final newline was {'added' if is_ended else 'removed'}."
        yield Notice(text, len(new.lines) - 1)


def _line_ends(
    old: PaintedSide, new: PaintedSide, pairs: Iterable[tuple[int | None, int | None]]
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
            where = "" if len(rows_by_ends) == 1 else f" on {_listed(rows)}"
            yield Notice(f"Line ends changed from {before} to {after}{where}.", rows[0])


def _listed(rows: list[int]) -> str:
    numbers = ", ".join(str(row + 1) for row in rows[:_LISTED_LINES])
    more = f" and {len(rows) - _LISTED_LINES:,} more" if len(rows) > _LISTED_LINES else ""
    return f"line{'s' * (len(rows) > 1)} {numbers}{more}"
