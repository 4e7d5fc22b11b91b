"""How many code points an edit really added and removed, once its moves are paired."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress
from typing import Final, Literal

from hostlib.diff.edits.kept import kept_ranges
from hostlib.diff.result import Change, Span
from hostlib.diff.sequence import Block, matching_blocks
from hostlib.syntax.source import to_bytes

# Up to here the alignment is exact. Past it, cutting at kept lines first is several times as fast.
_WHOLE_CELLS: Final = 6000 * 6000
# Blank lines and short ones recur, and a cut at the wrong one would inflate the counts.
_MIN_CUT_CHARS: Final = 200
_SEPARATORS: Final = " \t\r\n,"


def count_characters(before: str, after: str, changes: Sequence[Change]) -> tuple[int, int]:
    """Added and removed. Both come from one count of what was kept, so they always balance."""
    moves = [change for change in changes if change.kind == "move"]
    olds, news = _pieces(before, moves, "before"), _pieces(after, moves, "after")
    kept = 0
    freed: Counter[str] = Counter()
    needed: Counter[str] = Counter()
    for owner in olds.keys() | news.keys():
        old, new = olds.get(owner, []), news.get(owner, [])
        blocks = list(_common_runs("".join(old), "".join(new)))
        kept += sum(size for _, _, size in blocks)
        freed += _loose_separators(old, [(i, size) for i, _, size in blocks])
        needed += _loose_separators(new, [(j, size) for _, j, size in blocks])
    # The blank line beside a moved paragraph, or the comma beside an entry, travels with it.
    kept += (freed & needed).total()
    return len(after) - kept, len(before) - kept


def _pieces(
    body: str, moves: list[Change], side: Literal["before", "after"]
) -> dict[int, list[str]]:
    """The text of each move, and of the rest, cut wherever a move was taken out."""
    data = to_bytes(body)

    def boundary(offset: int) -> int:
        # A body with half a surrogate pair is not read as UTF-8, so a span may split a character.
        while offset < len(data) and data[offset] & 0xC0 == 0x80:
            offset += 1
        return offset

    spans: list[Span] = [getattr(move, side) for move in moves]
    ranges = [("move", (boundary(span.start_byte), boundary(span.end_byte))) for span in spans]
    return {
        owner: [data[start:end].decode(errors="surrogatepass") for start, end in found]
        for owner, found in kept_ranges(len(data), ranges).items()
    }


def _common_runs(old: str, new: str) -> Iterator[Block]:
    if old == new:
        yield 0, 0, len(old)
        return
    cuts = _kept_passages(old, new) if len(old) * len(new) > _WHOLE_CELLS else []
    i = j = 0
    for cut in [*cuts, (len(old), len(new), 0)]:
        for gap_i, gap_j, size in matching_blocks(old[i : cut[0]], new[j : cut[1]]):
            yield i + gap_i, j + gap_j, size
        yield cut
        i, j = cut[0] + cut[2], cut[1] + cut[2]


def _kept_passages(old: str, new: str) -> list[Block]:
    """The long runs of equal lines, measured in characters."""
    lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    old_at, new_at = (list(accumulate(map(len, side), initial=0)) for side in lines)
    runs = (
        (old_at[i], new_at[j], old_at[i + n] - old_at[i]) for i, j, n in matching_blocks(*lines)
    )
    return [run for run in runs if run[2] >= _MIN_CUT_CHARS]


def _loose_separators(pieces: list[str], matched: list[tuple[int, int]]) -> Counter[str]:
    """The separators that touch a place where a move was taken out, and that found no partner."""
    if len(pieces) < 2:
        return Counter()
    text = "".join(pieces)
    is_loose = bytearray(len(text))
    at = 0
    for index, piece in enumerate(pieces):
        head = len(piece) - len(piece.lstrip(_SEPARATORS)) if index else 0
        tail = len(piece) - len(piece.rstrip(_SEPARATORS)) if index + 1 < len(pieces) else 0
        is_loose[at : at + head] = b"\1" * head
        at += len(piece)
        is_loose[at - tail : at] = b"\1" * tail
    for start, size in matched:
        is_loose[start : start + size] = bytes(size)
    return Counter(compress(text, is_loose))
