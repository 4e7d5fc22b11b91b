"""Aligning two sequences of anything hashable, in near-linear time."""

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Final

from rapidfuzz.distance import LCSseq, Postfix, Prefix

#: A run of equal items: where it starts on each side, and its length.
EqualRun = tuple[int, int, int]
Indexes = tuple[int, int]
#: A possible pair: its index on each side, and its weight.
WeightedPair = tuple[int, int, float]

#: This is added to a pair's weight for each byte. It only decides between chains of equal weight.
TIE_BREAK: Final = 1e-9

# An exact alignment takes n * m / 8 bytes, so past this it is done a window at a time.
_EXACT_CELLS: Final = 6000 * 6000
_WINDOW: Final = 2000
# Runs this long are unique even among a few distinct lines, which single items are not.
_ANCHOR_RUN: Final = 8
_MAX_ANCHORED_ITEMS: Final = 1_000_000
# Past this many runs nobody reads the result, and the rest counts as changed.
_MAX_BLOCKS: Final = 250_000
# How far a gap may slide. In a long run of equal items it would otherwise be tried at each one.
_MAX_SLIDE: Final = 20
_FIRST_CHUNK_BYTES: Final = 256


def matching_blocks(before: Sequence[Hashable], after: Sequence[Hashable]) -> list[EqualRun]:
    """The runs of a longest common subsequence, or of a long one if both sides are large."""
    if not before or not after:
        return []
    if len(before) == len(after) == 1:
        return [(0, 0, 1)] if before[0] == after[0] else []
    if len(before) * len(after) <= _EXACT_CELLS:
        # rapidfuzz compares hashes, so what it finds is checked.
        found = _exact(before, after)
        if all(before[i : i + size] == after[j : j + size] for i, j, size in found):
            return found
    numbers: dict[Hashable, int] = {}
    old = [numbers.setdefault(item, len(numbers)) for item in before]
    new = [numbers.setdefault(item, len(numbers)) for item in after]
    head = int(Prefix.similarity(old, new))
    old, new = old[head:], new[head:]
    tail = int(Postfix.similarity(old, new))
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    middle = _windowed(old, new)
    if len(old) + len(new) <= _MAX_ANCHORED_ITEMS:
        middle = max(middle, _long(old, new), key=_size)
    ends = (len(before) - tail, len(after) - tail, tail)
    return joined([(0, 0, head), *_shifted(middle, head, head), ends])


def common_ends(before: bytes, after: bytes) -> tuple[int, int]:
    """How many bytes are equal at the start, and how many of the rest at the end."""
    head = int(Prefix.similarity(before, after))
    return head, min(int(Postfix.similarity(before, after)), len(before) - head, len(after) - head)


def common_length(before: bytes, old_at: int, after: bytes, new_at: int, most: int) -> int:
    """How many bytes, up to `most`, are equal from two offsets on.

    The chunks that are compared grow, so a large `most` costs nothing if the texts soon differ.
    """
    common = 0
    while common < most:
        size = min(most - common, _FIRST_CHUNK_BYTES + 4 * common)
        one = before[old_at + common : old_at + common + size]
        other = after[new_at + common : new_at + common + size]
        if one != other:
            return common + int(Prefix.similarity(one, other))
        common += size
    return common


def matching_pairs(before: Sequence[Hashable], after: Sequence[Hashable]) -> list[Indexes]:
    return [(i + k, j + k) for i, j, size in matching_blocks(before, after) for k in range(size)]


def pair_by_key(before: Iterable[Hashable], after: Iterable[Hashable]) -> list[Indexes]:
    """Pair equal keys whatever their order (repeats in turn), listed in the after side's order."""
    waiting: dict[Hashable, deque[int]] = {}
    for i, key in enumerate(before):
        waiting.setdefault(key, deque()).append(i)
    return [(waiting[key].popleft(), j) for j, key in enumerate(after) if waiting.get(key)]


def gaps_between(
    pairs: Iterable[Indexes], before_size: int, after_size: int
) -> Iterator[tuple[range, range]]:
    """What lies before each pair, and after the last: one more gap than there are pairs."""
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *pairs, (before_size, after_size)]):
        yield range(i + 1, next_i), range(j + 1, next_j)


def gaps_around(
    blocks: Iterable[EqualRun], before_size: int, after_size: int
) -> Iterator[tuple[range, range, int]]:
    """Yield the two ranges before each run, and the run's length. The last gap has length 0."""
    i = j = 0
    for next_i, next_j, size in [*blocks, (before_size, after_size, 0)]:
        yield range(i, next_i), range(j, next_j), size
        i, j = next_i + size, next_j + size


def differing_ranges(
    before: Sequence[Hashable], after: Sequence[Hashable]
) -> list[tuple[range, range]]:
    """The ranges of removed items, each with the range that was added in its place."""
    gaps = gaps_around(matching_blocks(before, after), len(before), len(after))
    return [(gone, added) for gone, added, _ in gaps if gone or added]


def runs_of(pairs: list[Indexes]) -> list[list[Indexes]]:
    """Pairs grouped into runs of neighbours."""
    runs: list[list[Indexes]] = []
    for i, j in pairs:
        if not runs or runs[-1][-1] != (i - 1, j - 1):
            runs.append([])
        runs[-1].append((i, j))
    return runs


def skips_around(runs: list[list[Indexes]], before_size: int, after_size: int) -> list[Indexes]:
    """How many items each side leaves out before each run, and after the last."""
    ends = [(-1, -1), *(run[-1] for run in runs)]
    starts = [*(run[0] for run in runs), (before_size, after_size)]
    return [(i - end[0] - 1, j - end[1] - 1) for end, (i, j) in zip(ends, starts, strict=True)]


def readable_pairs(
    before: Sequence[Hashable],
    after: Sequence[Hashable],
    old_starts_line: Callable[[int], bool],
    new_starts_line: Callable[[int], bool],
) -> list[Indexes]:
    """Of the longest common subsequences, one whose gaps are few and, if they can be, whole lines.

    Each function says whether the item at an index, or the end of the sequence, starts a line.
    """
    pairs = with_runs_joined(matching_pairs(before, after), before, after)
    for index, (gone, added) in enumerate(list(gaps_between(pairs, len(before), len(after)))):
        if bool(gone) != bool(added):
            side = (before, gone, old_starts_line) if gone else (after, added, new_starts_line)
            _slide_to_lines(pairs, index, len(gone), len(added), *side)
    return pairs


def _slide_to_lines(
    pairs: list[Indexes],
    index: int,
    old_size: int,
    new_size: int,
    items: Sequence[Hashable],
    gap: range,
    starts_line: Callable[[int], bool],
) -> None:
    """Shift the gap before `pairs[index]` over equal items, if that makes it whole lines."""
    side = 0 if old_size else 1
    for step in (-1, 1):
        start, stop = gap.start, gap.stop
        passed: list[int] = []
        while not (starts_line(start) and starts_line(stop)) and len(passed) < _MAX_SLIDE:
            at = index + len(passed) if step > 0 else index - len(passed) - 1
            inner, outer = (start, stop) if step > 0 else (stop - 1, start - 1)
            if not (
                0 <= at < len(pairs) and pairs[at][side] == outer and items[inner] == items[outer]
            ):
                break
            passed.append(at)
            start, stop = start + step, stop + step
        if starts_line(start) and starts_line(stop):
            for at in passed:
                pairs[at] = pairs[at][0] - step * old_size, pairs[at][1] - step * new_size
            return


def with_runs_joined(
    pairs: list[Indexes], before: Sequence[Hashable], after: Sequence[Hashable]
) -> list[Indexes]:
    """Re-pair each isolated item with an equal one that touches the next or the previous run.

    A common subsequence takes the first `the` that it meets, not the one in the kept phrase. The
    number of pairs does not change.
    """
    pairs = [(-1, -1), *pairs, (len(before), len(after))]
    for step, order in ((1, range(len(pairs) - 2, 0, -1)), (-1, range(1, len(pairs) - 1))):
        for index in order:
            i, j = pairs[index + step][0] - step, pairs[index + step][1] - step
            own_i, own_j = pairs[index]
            is_isolated = pairs[index - step] != (own_i - step, own_j - step)
            if is_isolated and before[i] == after[j]:
                pairs[index] = (i, j)
    return pairs[1:-1]


def heaviest_chain(links: list[WeightedPair]) -> list[Indexes]:
    """Choose the pairs that keep their order on both sides and weigh the most together."""
    links = sorted(links, key=lambda link: (link[0], -link[1]))
    if all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(links)):
        return [link[:2] for link in links]
    # A Fenwick tree over the after side: the best chain that ends before each position.
    best = [(0.0, -1)] * (max(link[1] for link in links) + 2)
    previous: list[int] = []
    for index, (_, j, weight) in enumerate(links):
        chain, at = (0.0, -1), j
        while at:
            chain = max(chain, best[at])
            at &= at - 1
        previous.append(chain[1])
        chain, at = (chain[0] + weight, index), j + 1
        while at < len(best):
            best[at] = max(best[at], chain)
            at += at & -at
    return _traced(links, previous, max(best)[1])


def _traced(
    links: Sequence[WeightedPair | Indexes], previous: list[int], last: int
) -> list[Indexes]:
    chain = []
    while last >= 0:
        chain.append((links[last][0], links[last][1]))
        last = previous[last]
    return chain[::-1]


def _longest_chain(pairs: list[Indexes]) -> list[Indexes]:
    """Patience sorting: `heaviest_chain` for equal weights, several times as fast."""
    tops: list[int] = []
    top_indexes, previous = [-1], []
    for index, (_, j) in enumerate(pairs):
        pile = bisect_left(tops, j)
        tops[pile : pile + 1], top_indexes[pile + 1 : pile + 2] = [j], [index]
        previous.append(top_indexes[pile])
    return _traced(pairs, previous, top_indexes[-1])


def _exact(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[EqualRun]:
    if not old or not new:
        return []
    return [(run.a, run.b, run.size) for run in LCSseq.editops(old, new).as_matching_blocks()[:-1]]


def _long(old: list[int], new: list[int]) -> list[EqualRun]:
    """Align only the items that both sides have, since the others can mislead a window."""
    shared = set(old).intersection(new)
    old_places, new_places = (
        [at for at, item in enumerate(side) if item in shared] for side in (old, new)
    )
    old, new = [old[at] for at in old_places], [new[at] for at in new_places]
    found = _windowed(old, new)
    if len(old) * len(new) > _EXACT_CELLS:
        # Windows lose their way after a long insertion, and anchors can be misled by a move.
        found = max(found, _anchored(old, new), key=_size)
    return [(old_places[i + k], new_places[j + k], 1) for i, j, size in found for k in range(size)]


def _windowed(old: list[int], new: list[int]) -> list[EqualRun]:
    """Align a window of each side, trust the first half of that, and go on from there."""
    blocks: list[EqualRun] = []
    i = j = 0
    while (len(old) - i) * (len(new) - j) > _EXACT_CELLS:
        if len(blocks) > _MAX_BLOCKS:
            return blocks
        # Windows of one size would force equal ends on sides of which one is the shorter.
        ratio = min(max((len(new) - j) / (len(old) - i), 0.5), 2)
        found = _exact(old[i : i + _WINDOW], new[j : j + round(_WINDOW * ratio)])
        trusted = [run for run in found if max(run[:2]) < _WINDOW // 2] or found[:1]
        blocks += _shifted(trusted, i, j)
        step_i, step_j, size = trusted[-1] if trusted else (_WINDOW, _WINDOW, 0)
        i, j = min(i + step_i + size, len(old)), min(j + step_j + size, len(new))
    return blocks + _shifted(_exact(old[i:], new[j:]), i, j)


def _anchored(old: list[int], new: list[int]) -> list[EqualRun]:
    """Cut both sides at runs that occur once on each, and align the gaps."""
    old_runs, new_runs = _unique_runs(old), _unique_runs(new)
    found = [(i, new_runs[run]) for run, i in old_runs.items() if run in new_runs]
    anchors = [(i, j) for i, j in _longest_chain(found) if old[i] == new[j]]
    if not anchors:
        return []
    blocks: list[EqualRun] = []
    for gap_old, gap_new in gaps_between(anchors, len(old), len(new)):
        if gap_old and gap_new:
            inside = _windowed(old[gap_old.start : gap_old.stop], new[gap_new.start : gap_new.stop])
            blocks += _shifted(inside, gap_old.start, gap_new.start)
        blocks.append((gap_old.stop, gap_new.stop, 1))
    return blocks[:-1]


def _unique_runs(items: list[int]) -> dict[int, int]:
    """Map the hash of each unique item, or else of the unique run that it starts, to its index."""
    counts = Counter(items)
    runs = zip(*(items[shift:] for shift in range(_ANCHOR_RUN)), strict=False)
    keys = [run[0] if counts[run[0]] == 1 else hash(run) for run in runs]
    counts = Counter(keys)
    return {key: index for index, key in enumerate(keys) if counts[key] == 1}


def _size(blocks: list[EqualRun]) -> int:
    return sum(size for _, _, size in blocks)


def _shifted(blocks: list[EqualRun], before_by: int, after_by: int) -> list[EqualRun]:
    return [(i + before_by, j + after_by, size) for i, j, size in blocks]


def joined(blocks: list[EqualRun]) -> list[EqualRun]:
    """Merge the runs that touch, and drop the empty ones."""
    merged: list[EqualRun] = []
    for i, j, size in blocks:
        if merged and (i - merged[-1][0] == j - merged[-1][1] == merged[-1][2]):
            merged[-1] = (*merged[-1][:2], merged[-1][2] + size)
        elif size:
            merged.append((i, j, size))
    return merged
