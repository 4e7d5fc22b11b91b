"""Which moves a reader is told of. A label is worth its line only if it spares reading.

The matcher rightly says that `grams / 1000` moved, but this is easier to read as one line that
came and one that was edited:

    + weight = grams / 1000
    - return lookup(grams / 1000)
    + return lookup(weight)
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Final, Literal

from hostlib.diff.align.alignment import OUTSIDE_MOVES
from hostlib.diff.align.rows import Passage
from hostlib.diff.align.segments import KEPT
from hostlib.diff.result import Span
from hostlib.lazy import regex
from hostlib.syntax.spacing import without_layout
from hostlib.view.aligned import AlignedView

#: "in place" is a move that passed no other text, as when its wrapper changed. It has no mark.
#: "spelled out" is shown as text that went from one place and came to another.
MoveForm = Literal["labelled", "in place", "spelled out"]

# A part of a statement is followed to its new place only if it has this many lines.
_LONG_PART_LINES: Final = 5
# A shorter move in the midst of a rewrite is read with the rest of it.
_SHORT_MOVE_LINES: Final = 3
# A move that keeps less than this share of its text gets no label. Jumping to its other end would
# cost the reader more than the label saves.
_MIN_KEPT_SHARE: Final = 0.6
_MIN_KEPT_OF_SHORT: Final = 0.8
_WORD: Final = regex(r"\w")
# A move is still of whole lines if it leaves no more than a bullet or a comma on them.
_NO_WORDS: Final = regex(r"\W*")


def move_forms(view: AlignedView, kept: Sequence[Passage]) -> dict[int, MoveForm]:
    """Choose how each move is shown, by its index among the view's changes.

    `kept` are the passages that stay in place. A move gets a label only if it passes one of them,
    or lies in another move.
    """
    alignment, forms = view.alignment, dict[int, MoveForm]()
    starts = [each.before.start for each in kept], [each.after.start for each in kept]
    # An outer move comes first, since the form of those in it depends on its own.
    for move in sorted(alignment.moves, key=lambda each: -len(alignment.texts(each)[1])):
        outer = forms.get(alignment.owners.get(move, OUTSIDE_MOVES))
        rows = alignment.rows(move, 0), alignment.rows(move, 1)
        old_place, new_place = map(bisect_left, starts, (own.start for own in rows))
        if move in alignment.level:
            forms[move] = "spelled out" if outer == "spelled out" else "in place"
        elif all(rows) and (old_place != new_place or outer) and _spares_reading(view, move):
            forms[move] = "labelled"
        else:
            forms[move] = "spelled out"
    between_files = edits_in_moves_between_files(view)
    inner = (index for edits in between_files.values() for index in edits)
    forms |= {index: "spelled out" for index in inner if view.changes[index].kind == "move"}
    return forms | dict.fromkeys(between_files, "labelled")


def edits_in_moves_between_files(view: AlignedView) -> dict[int, list[int]]:
    """Map each move between files to the edits inside it, which follow it in the view's changes."""
    found: dict[int, list[int]] = {}
    outer: Span | None = None
    for index in range(len(view.alignment.edits), len(view.changes)):
        change = view.changes[index]
        if change.kind == "move" and not _lies_in(change.after, outer):
            found[index], outer = [], change.after
        elif found:
            found[next(reversed(found))].append(index)
    return found


def _lies_in(span: Span | None, outer: Span | None) -> bool:
    return bool(
        span
        and outer
        and span.path == outer.path
        and outer.start_byte <= span.start_byte <= span.end_byte <= outer.end_byte
    )


def _spares_reading(view: AlignedView, move: int) -> bool:
    alignment, sides = view.alignment, (0, 1)
    line_count = len(alignment.rows(move, 1))
    if line_count < _LONG_PART_LINES and not all(_is_whole_lines(view, move, s) for s in sides):
        return False
    if line_count < _SHORT_MOVE_LINES and any(_is_amid_edits(view, move, s) for s in sides):
        return False
    kept = sum(
        len(without_layout(alignment.sources[1].text[slice(*segment.after)]))
        for segment in alignment.segments(move)
        if segment.kind in (*KEPT, "move")
    )
    share = _MIN_KEPT_OF_SHORT if line_count < _SHORT_MOVE_LINES else _MIN_KEPT_SHARE
    return kept >= share * len(without_layout(alignment.texts(move)[1]))


def _is_amid_edits(view: AlignedView, move: int, side: int) -> bool:
    """True if the nearest lines above and below an end of a move have edits."""
    rows, lines = view.alignment.rows(move, side), view.lines(side)
    around = range(rows.start - 1, -1, -1), range(rows.stop, len(lines))
    nearest = (next((row for row in own if lines[row].strip()), -1) for own in around)
    layers = view.sides[side].layers
    return all(any(mark.kind != "move" for mark in layers.get(row, ())) for row in nearest)


def _is_whole_lines(view: AlignedView, move: int, side: int) -> bool:
    extent, lines = view.extent(view.changes[move], side), view.lines(side)
    assert extent
    (first, start), (last, end) = extent
    return bool(
        any(map(_WORD.search, lines[first : last + 1]))
        and _NO_WORDS.fullmatch(lines[first], 0, start)
        and (not end or _NO_WORDS.fullmatch(lines[last], end))
    )
