"""How a change looks in a line diff: as whitespace, as moved lines, or as an edit in place."""

from collections.abc import Iterator
from math import inf
from typing import Literal

from hostlib.syntax.spacing import margin_of
from hostlib.view.aligned import AlignedView, Row
from hostlib.view.painting import Line

#: "reindented" is a line that changed blocks although no block was opened or closed above it.
#: "in place" is a move that stays among its old lines, as when a block is put around it.
#: "reordered" is whole lines that moved, with no edit next to them.
Look = Literal["whitespace", "reindented", "in place", "reordered"]


def looks(view: AlignedView) -> dict[int, Look | None]:
    """By a change's index. Its first line decides."""
    found: dict[int, Look | None] = {}
    for run in view.hunks(0, layout=True):
        rows = [view[index] for index in run]
        only_blanks = _ink(*(row.before for row in rows)) == _ink(*(row.after for row in rows))
        for index, look in (*_of_edits(view, rows, only_blanks), *_of_moves(rows, only_blanks)):
            found.setdefault(index, look)
    return found


def _of_edits(
    view: AlignedView, rows: list[Row], only_blanks: bool
) -> Iterator[tuple[int, Look | None]]:
    """Beside other edits, whitespace is just a text that was wrapped anew."""
    alignment = view.alignment
    for row in rows:
        is_respaced = only_blanks or _ink(row.before) == _ink(row.after)
        for index in {*_marked(row.before), *_marked(row.after)}:
            if index < len(alignment.edits) and alignment.edits[index].kind != "move":
                yield index, "whitespace" if is_respaced and alignment.is_blank(index) else None


def _of_moves(rows: list[Row], only_blanks: bool) -> Iterator[tuple[int, Look | None]]:
    gone = {index for row in rows for index in _marked(row.before)}
    only_moves = all(row.kind != "changed" for row in rows)
    # The least margin of the lines that came or went so far: one of them may open a block.
    opener = inf
    for row in rows:
        old, new = row.before, row.after
        if (
            old
            and new
            and opener >= max(_margin(old), _margin(new)) > min(map(_margin, (old, new)))
        ):
            yield from ((index, "reindented") for index in _moved_first(old) & _moved_first(new))
        for mark in new.marks if new else ():
            if mark.kind == "move" and mark.change is not None:
                if mark.change in gone:
                    yield mark.change, "whitespace" if only_blanks else "in place"
                else:
                    yield mark.change, "reordered" if only_moves else None
        if row.kind == "changed" and not (old and new) and (line := old or new) and _ink(line):
            opener = min(opener, _margin(line))


def _marked(line: Line | None) -> list[int]:
    return [mark.change for mark in line.marks if mark.change is not None] if line else []


def _moved_first(line: Line) -> set[int]:
    """The move that a line starts with, if any. An edit inside it may come first."""
    moves = [m.change for m in line.marks if m.kind == "move" and m.change is not None]
    first = line.marks[0] if moves else None
    is_first = first and first.kind in ("move", "replace") and first.start <= _margin(line)
    return set(moves[:1]) if is_first else set()


def _ink(*lines: Line | None) -> str:
    """The text without its whitespace."""
    return "".join(word for line in lines if line for word in line.text.split())


def _margin(line: Line) -> int:
    return len(margin_of(line.text))
