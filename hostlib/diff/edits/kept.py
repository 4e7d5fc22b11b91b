"""The text that a diff claims is unchanged."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Final

from hostlib.diff.edits.edit import Range

OUTSIDE_MOVES: Final = -1


def kept_ranges(
    size: int, spans: Sequence[tuple[str, Range | None]], at: int = 0
) -> dict[int, list[Range]]:
    """The unmarked ranges from `at` to `size`, given each change's kind and range on one side.

    They are listed under the index of the innermost move that holds them, or `OUTSIDE_MOVES`.
    Under each index the two sides' ranges hold the same text, layout aside.
    """
    ordered = sorted(
        (span[0], -span[1], kind != "move", index)
        for index, (kind, span) in enumerate(spans)
        if span and span[0] < span[1]
    )
    kept: dict[int, list[Range]] = defaultdict(list)
    stack = [(size, OUTSIDE_MOVES)]
    for start, negative_end, _, index in [*ordered, (size, -size, True, OUTSIDE_MOVES)]:
        while len(stack) > 1 and stack[-1][0] <= start:
            end, owner = stack.pop()
            if spans[owner][0] == "move":
                kept[owner].append((at, end))
            at = end
        kept[stack[-1][1]].append((at, start))
        stack.append((-negative_end, index))
        at = start
    return kept
