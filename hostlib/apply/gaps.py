"""The layout between the pieces of the result."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Final, NamedTuple

from hostlib.apply.merging import Chosen
from hostlib.apply.pieces import CutSide

_WORD: Final = re.compile(r"\w+")
_TWO_WORDS: Final = re.compile(r"\w\w")


class Gap(NamedTuple):
    """What parts two pieces on each side where they are neighbours, and what is to part them."""

    old: str | None
    new: str | None
    chosen: str
    is_restored: bool = False


def gaps_among(old: CutSide, new: CutSide, pieces: Sequence[Chosen]) -> list[Gap]:
    """The gap between each two pieces: the after side's, if they are neighbours there."""
    gaps = []
    for left, right in pairwise(pieces):
        before, after = _own_gap(old, left.old, right.old), _own_gap(new, left.new, right.new)
        if after is not None:
            gaps.append(Gap(before, after, after))
        else:
            chosen = _made_up(old, new, left, right) if before is None else before
            gaps.append(Gap(before, after, chosen, True))
    return gaps


def with_old_wrapping(
    old: CutSide, new: CutSide, gaps: Sequence[Gap], pieces: Sequence[Chosen]
) -> list[Gap]:
    """The gaps, but with the before side's in each run of lines that a revert touches."""
    cuts = [
        index
        for index, gap in enumerate(gaps)
        if all("\n" in each for each in (gap.old, gap.new, gap.chosen) if each is not None)
    ]
    result = list(gaps)
    for cut, next_cut in pairwise([-1, *cuts, len(gaps)]):
        if any(
            _may_need_wrapping(old, new, each) for each in pieces[cut + 1 : next_cut + 1]
        ) or any(gap.is_restored for gap in gaps[cut + 1 : next_cut + 1]):
            result[cut + 1 : next_cut] = [
                gap
                if gap.old in (None, gap.chosen)
                else gap._replace(chosen=gap.old or "", is_restored=True)
                for gap in gaps[cut + 1 : next_cut]
            ]
    return result


def _may_need_wrapping(old: CutSide, new: CutSide, piece: Chosen) -> bool:
    """True for a restored piece, unless it is one word in place of another."""
    if not piece.is_restored or piece.old is None or piece.new is None:
        return piece.is_restored
    return not _WORD.fullmatch(old.text_of(piece.old) + new.text_of(piece.new))


def _own_gap(side: CutSide, left: int | None, right: int | None) -> str | None:
    return side.gap_before(right) if left is not None and right == left + 1 else None


def _made_up(old: CutSide, new: CutSide, left: Chosen, right: Chosen) -> str:
    """For pieces that are neighbours on neither side: the gap after one, or before the other."""
    (left_side, left_index), (right_side, right_index) = (
        (old, each.old or 0) if each.new is None else (new, each.new) for each in (left, right)
    )
    trailing, leading = left_side.gap_before(left_index + 1), right_side.gap_before(right_index)
    if left_side.pieces[left_index].role == "open":
        return trailing
    if right_side.pieces[right_index].role == "close":
        return leading
    if "\n" in trailing + leading:
        return max(leading, trailing, key=lambda gap: gap.count("\n"))
    end, start = left_side.pieces[left_index].end, right_side.pieces[right_index].start
    meeting = left_side.text[end - 1 : end] + right_side.text[start : start + 1]
    return min(leading, trailing, key=len) or " " * bool(_TWO_WORDS.match(meeting))
