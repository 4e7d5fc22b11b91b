"""Marking the JSON in which a cell's source is written: its escapes, quotes and commas.

A cell is compared as decoded text, so these edits mark what differs only in the file's own bytes.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import Final

from hostlib.diff.align.alignment import OUTSIDE_MOVES, Alignment
from hostlib.diff.edit import ESCAPE, Edit, OffsetPair, Range
from hostlib.diff.sequence import gaps_between, matching_pairs
from hostlib.lazy import regex
from hostlib.syntax.source import Source
from hostlib.syntax.spacing import BLANK

# The `", "` between two strings is one unit, so that its comma is not taken for one in the code.
_UNIT: Final = regex(rb'\\u[0-9a-fA-F]{4}|\\.|"\s*,\s*"|[\w\x80-\xff]+|\S')
_BLANK_LINES: Final = regex(rb'(?: *+(?:\\[nrt]|"\s*,\s*"))++ *')


def escape_edits(old: Source, new: Source, whole: Edit, edits: list[Edit]) -> Iterator[Edit]:
    """Yield edits for what still differs in the two ranges of `whole`, outside `edits`."""
    assert whole.before and whole.after
    texts = old.text, new.text
    separators = list(_line_separators(texts, edits))
    yield from separators
    alignment = Alignment(old, new, edits + separators, (whole.before, whole.after))
    for owner in (OUTSIDE_MOVES, *alignment.moves):
        yield from _differences(texts, alignment.kept(owner))


def _line_separators(texts: tuple[bytes, bytes], edits: list[Edit]) -> Iterator[Edit]:
    """Mark the `", "` between two lines that are both deleted, or both inserted.

    The lines then form one range, which may later be found to have moved to another cell.
    """
    for side, kind in enumerate(("delete", "insert")):
        own = [edit for edit in edits if edit.kind == kind]
        edges = sorted(
            edge for edit in edits if edit.kind == "move" for edge in edit.ranges[side] or ()
        )
        for first, second in pairwise(sorted(own, key=lambda edit: edit.place[side])):
            (_, start), (end, _) = first.ranges[side] or (0, 0), second.ranges[side] or (0, 0)
            is_in_one_move = bisect_right(edges, end) == bisect_left(edges, start)
            if is_in_one_move and _BLANK_LINES.fullmatch(texts[side], start, end):
                before, after = (None, (start, end)) if side else ((start, end), None)
                yield Edit.between(ESCAPE, before, after, first.place)


def _differences(
    texts: tuple[bytes, bytes], kept: tuple[list[Range], list[Range]]
) -> Iterator[Edit]:
    sides = list(zip(texts, kept, strict=True))
    squeezed = {
        b"".join(text[start:end] for start, end in ranges).translate(None, BLANK)
        for text, ranges in sides
    }
    if len(squeezed) == 1:
        return
    olds, news = (
        [unit for start, end in ranges for unit in _UNIT.finditer(text, start, end)]
        for text, ranges in sides
    )
    labels = [[unit[0].translate(None, BLANK) for unit in units] for units in (olds, news)]
    for gone, added in gaps_between(matching_pairs(*labels), len(olds), len(news)):
        place = OffsetPair(
            olds[gone.start - 1].end() if gone.start else kept[0][0][0],
            news[added.start - 1].end() if added.start else kept[1][0][0],
        )
        befores, afters = (
            _ranges(olds[gone.start : gone.stop]),
            _ranges(news[added.start : added.stop]),
        )
        if len(befores) == len(afters) == 1:
            yield Edit.between(ESCAPE, befores[0], afters[0], place)
        else:
            yield from (Edit.between(ESCAPE, before, None, place) for before in befores)
            yield from (Edit.between(ESCAPE, None, after, place) for after in afters)


def _ranges(units: list[re.Match[bytes]]) -> list[Range]:
    """Merge units into ranges. Two with an edit between them differ in `pos`, and stay apart."""
    ranges: dict[int, Range] = {}
    for unit in units:
        ranges[unit.pos] = ranges.get(unit.pos, unit.span())[0], unit.end()
    return list(ranges.values())
