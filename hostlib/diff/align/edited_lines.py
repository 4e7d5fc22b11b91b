"""Pairing the removed lines of a line diff with the added lines that are edits of them."""

from typing import Final

from rapidfuzz import fuzz, process

from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.sequence import Indexes, heaviest_chain

#: Words take ten times as long to mark as lines, and past this many nobody reads them.
MAX_EDITED_LINES: Final = 20_000
# The score out of 100 that two lines must exceed. Two unrelated lines score about 40.
_MIN_LIKENESS: Final = 50
# A line is compared with only this many lines near its place, so that the time is linear.
_NEIGHBOURS: Final = 100
_BEST_NEIGHBOURS: Final = 3
# In a longer block, a sample of the lines is enough to tell that none has shifted.
_LONG_BLOCK_LINES: Final = 1000
_SAMPLED_EVERY: Final = 20
# Likeness takes quadratic time, so a long line is judged by its two ends.
_END_CHARS: Final = 100


def edited_rows(alignment: LineAlignment) -> dict[int, int]:
    """Map each old row that was edited to the new row that it became."""
    olds, news = (source.lines for source in alignment.sources)
    found: dict[int, int] = {}
    for gone, added in alignment.differing_rows():
        if first := gone[: MAX_EDITED_LINES - len(found)]:
            # If the limit cuts the old lines short, the new ones are cut in proportion.
            facing = added[: len(added) * len(first) // len(gone)]
            alike = alike_lines(olds[first.start : first.stop], news[facing.start : facing.stop])
            found |= {gone[i]: added[j] for i, j in alike}
    return found


def alike_lines(olds: list[str], news: list[str]) -> list[Indexes]:
    if not olds or not news:
        return []
    olds, news = list(map(_sample, olds)), list(map(_sample, news))
    if len(olds) == len(news) > _LONG_BLOCK_LINES:
        sampled = range(0, len(olds), _SAMPLED_EVERY)
        if all(_is_best_in_place(i, olds, news) for i in sampled):  # A column changed in a table.
            return [
                (i, i) for i, old in enumerate(olds) if fuzz.ratio(old, news[i]) > _MIN_LIKENESS
            ]
    return heaviest_chain(
        [
            (i, j, score - _MIN_LIKENESS)
            for i in range(len(olds))
            for j, score in _scores(i, olds, news).items()
            if score > _MIN_LIKENESS
        ]
    )


def _scores(i: int, olds: list[str], news: list[str]) -> dict[int, float]:
    """How alike an old line is to the new one that faces it, and to the best few nearby."""
    facing = i * len(news) // len(olds)
    reach = _NEIGHBOURS * max(len(news) // len(olds), 1) // 2
    start = max(facing - reach, 0)
    near = news[start : facing + reach]
    best = process.extract(olds[i], near, scorer=fuzz.ratio, limit=_BEST_NEIGHBOURS)
    # If many lines score the same, the best few may leave out the one in the same place.
    return {facing: fuzz.ratio(olds[i], news[facing])} | {start + j: s for _, s, j in best}


def _is_best_in_place(i: int, olds: list[str], news: list[str]) -> bool:
    scores = _scores(i, olds, news)
    return scores[i] == max(scores.values()) > _MIN_LIKENESS


def _sample(line: str) -> str:
    line = line.strip()
    return line if len(line) <= 2 * _END_CHARS else line[:_END_CHARS] + line[-_END_CHARS:]
