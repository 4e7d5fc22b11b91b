"""How many code points an edit really added and removed, once its moves are paired."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, compress
from typing import Final

from hostlib.diff.align.alignment import OUTSIDE_MOVES, Alignment
from hostlib.diff.sequence import EqualRun, matching_blocks

# Texts whose lengths multiply to at most this are aligned whole, and exactly. Longer ones are first
# cut at runs of unchanged lines, which is several times as fast.
_WHOLE_CELLS: Final = 6000 * 6000
# Only a run of lines this long is cut at. Blank lines and short ones recur, and a cut at the wrong
# one would inflate the counts.
_MIN_CUT_CHARS: Final = 200
_SEPARATORS: Final = " \t\r\n,"


def count_characters(alignment: Alignment) -> tuple[int, int]:
    """Count the code points added and removed. Added minus removed is the change in length."""
    moves = Alignment(*alignment.sources, [alignment.edits[index] for index in alignment.moves])
    olds, news = _pieces(moves, 0), _pieces(moves, 1)
    kept = 0
    freed: Counter[str] = Counter()
    needed: Counter[str] = Counter()
    for old, new in zip(olds, news, strict=True):
        blocks = list(_common_runs("".join(old), "".join(new)))
        kept += sum(size for _, _, size in blocks)
        freed += _unmatched_separators(old, [(i, size) for i, _, size in blocks])
        needed += _unmatched_separators(new, [(j, size) for _, j, size in blocks])
    # The blank line beside a moved paragraph, or the comma beside an entry, travels with it.
    kept += (freed & needed).total()
    before, after = (sum(len(piece) for own in side for piece in own) for side in (olds, news))
    return after - kept, before - kept


def _pieces(moves: Alignment, side: int) -> list[list[str]]:
    """One side's text outside all moves, and then its text in each move.

    Each text is a list of pieces, cut wherever a move was taken out of it.
    """
    source = moves.sources[side]
    owned = [moves.kept(owner)[side] for owner in (OUTSIDE_MOVES, *moves.moves)]
    at = source.locate(edge for ranges in owned for place in ranges for edge in place)
    found = [[(at[start].byte, at[end].byte) for start, end in ranges] for ranges in owned]
    found[0][0] = 0, found[0][0][1]  # A BOM is a code point too.

    def boundary(offset: int) -> int:
        # A body with half a surrogate pair is not read as UTF-8, so a span may split a character.
        while offset < len(source.data) and source.data[offset] & 0xC0 == 0x80:
            offset += 1
        return offset

    return [
        [source.data[boundary(a) : boundary(b)].decode(errors="surrogatepass") for a, b in ranges]
        for ranges in found
    ]


def _common_runs(old: str, new: str) -> Iterator[EqualRun]:
    """Yield the runs of characters that two texts share, in order."""
    if old == new:
        yield 0, 0, len(old)
        return
    cuts = _long_equal_runs(old, new) if len(old) * len(new) > _WHOLE_CELLS else []
    i = j = 0
    for cut in [*cuts, (len(old), len(new), 0)]:
        for gap_i, gap_j, size in matching_blocks(old[i : cut[0]], new[j : cut[1]]):
            yield i + gap_i, j + gap_j, size
        yield cut
        i, j = cut[0] + cut[2], cut[1] + cut[2]


def _long_equal_runs(old: str, new: str) -> list[EqualRun]:
    """The long runs of equal lines, with their starts and lengths in characters."""
    lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    old_at, new_at = (list(accumulate(map(len, side), initial=0)) for side in lines)
    runs = (
        (old_at[i], new_at[j], old_at[i + n] - old_at[i]) for i, j, n in matching_blocks(*lines)
    )
    return [run for run in runs if run[2] >= _MIN_CUT_CHARS]


def _unmatched_separators(pieces: list[str], matched: list[tuple[int, int]]) -> Counter[str]:
    """Count the unmatched white space and commas next to where a move was taken out.

    `matched` has the start and length of each run that the other side shares.
    """
    if len(pieces) < 2:
        return Counter()
    text = "".join(pieces)
    is_unmatched = bytearray(len(text))
    at = 0
    for index, piece in enumerate(pieces):
        head = len(piece) - len(piece.lstrip(_SEPARATORS)) if index else 0
        tail = len(piece) - len(piece.rstrip(_SEPARATORS)) if index + 1 < len(pieces) else 0
        is_unmatched[at : at + head] = b"\1" * head
        at += len(piece)
        is_unmatched[at - tail : at] = b"\1" * tail
    for start, size in matched:
        is_unmatched[start : start + size] = bytes(size)
    return Counter(compress(text, is_unmatched))
