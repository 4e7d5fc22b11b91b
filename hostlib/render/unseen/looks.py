"""How a change looks in a line diff: as whitespace, as a line that moved, or as an edit in place."""

from collections.abc import Iterator
from typing import Literal

from hostlib.diff.result import Change
from hostlib.view import AlignedView, Line, Row

#: "reindented" is code that its margin alone took into another block. "in place" is a move that
#: stays beside its old lines, as when a block is put around it. "reordered" is whole lines that
#: moved, with no edit next to them.
Look = Literal["whitespace", "reindented", "in place", "reordered"]


def looks(view: AlignedView) -> dict[int, Look]:
    """By a change's index, for those that have one of these looks on their first line."""
    found: dict[int, Look | None] = {}
    for run in view.hunks(0, layout=True):
        for index, look in _in_run(view, [view[each] for each in run]):
            found.setdefault(index, look)
    return {index: look for index, look in found.items() if look}


def _in_run(view: AlignedView, rows: list[Row]) -> Iterator[tuple[int, Look | None]]:
    only_blanks = _ink(*(row.before for row in rows)) == _ink(*(row.after for row in rows))
    only_moves = all(row.kind != "changed" for row in rows)
    #: The least margin of the lines that came or went so far: one may open a block.
    opener = float("inf")
    for row in rows:
        old, new = row.before, row.after
        is_respaced = only_blanks or _ink(old) == _ink(new)
        old_marks = {mark.change for mark in old.marks} if old else set()
        for line in filter(None, (new, old)):
            for mark in line.marks:
                if mark.change is None:
                    continue
                look: Look | None = None
                if mark.kind != "move":
                    is_blank = is_respaced and _is_blank(view.as_shown(view.changes[mark.change]))
                    look = "whitespace" if is_blank else None
                elif line is not new:
                    continue
                elif old and mark.change in old_marks:
                    margins = _margin(old), _margin(line)
                    is_shifted = mark.start <= margins[1] != margins[0] and opener >= max(margins)
                    look = "reindented" if is_shifted else "whitespace" if only_blanks else "in place"
                elif only_moves:
                    look = "reordered"
                yield mark.change, look
        if row.kind == "changed" and not (old and new) and _ink(old, new):
            opener = min(opener, *(_margin(line) for line in (old, new) if line))


def _ink(*lines: Line | None) -> str:
    """The text without its whitespace."""
    return "".join(word for line in lines if line for word in line.text.split())


def _margin(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())


def _is_blank(change: Change | None) -> bool:
    """True if its two texts differ in nothing but whitespace and a BOM."""
    if change is None:
        return False
    old, new = (
        "".join((text or "").replace("\ufeff", "").split())
        for text in (change.before_text, change.after_text)
    )
    return old.removesuffix("...") == new.removesuffix("...")
