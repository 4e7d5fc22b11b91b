"""Reading cost: how much of a file a diff asks its reader to look at."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Any, Final, NamedTuple

from benches.git import git
from benches.inputs import Pair, on_disk

Json = dict[str, Any]
#: The first byte, and the one after the last.
ByteRange = tuple[int, int]

#: A word or one mark of punctuation, in any language.
TOKEN: Final = re.compile(rb"[\w\x80-\xff]+|[^\w\s]")
# Moved code is not read again, but the reader must find both of its ends.
MOVE_COST: Final = 5


class Marks(NamedTuple):
    """What a diff shows. Neither `tokens` nor `changes` counts a move."""

    tokens: int
    changes: int
    moves: int = 0

    @property
    def cost(self) -> int:
        return self.tokens + self.changes + MOVE_COST * self.moves


def byte_ranges(response: Json, side: str, *, moved: bool) -> list[ByteRange]:
    """Where a response's moves lie on one side, or else its other changes."""
    return [
        (change[side]["start_byte"], change[side]["end_byte"])
        for change in response["changes"]
        if change[side] and (change["kind"] == "move") == moved
    ]


def count_tokens(source: bytes, ranges: Iterable[ByteRange]) -> int:
    return sum(len(TOKEN.findall(source, start, end)) for start, end in ranges)


def response_marks(pair: Pair, response: Json) -> Marks:
    """The marks of an `ast.structural_diff` response."""
    tokens = count_tokens(pair.before, byte_ranges(response, "before", moved=False))
    tokens += count_tokens(pair.after, byte_ranges(response, "after", moved=False))
    moves = response["summary"]["moves"]
    return Marks(tokens, len(response["changes"]) - moves, moves)


def patch_marks(patch: bytes) -> Marks:
    """The marks of a unified diff of one file. Each run of changed lines is one change."""
    lines = patch.partition(b"\n@@")[2].splitlines()
    runs = groupby(lines, lambda line: line.startswith((b"+", b"-")))
    texts = [b"\n".join(line[1:] for line in run) for changed, run in runs if changed]
    return Marks(sum(len(TOKEN.findall(text)) for text in texts), len(texts))


def line_diff_tokens(pair: Pair) -> int:
    """The tokens on the lines that git marks."""
    return patch_marks(_git_diff(pair, "--histogram", "-U0")).tokens


def fewest_tokens(pair: Pair) -> int:
    """The fewest tokens that any diff without moves could mark."""
    one_to_a_line = (b"\n".join(TOKEN.findall(side)) + b"\n" for side in (pair.before, pair.after))
    counts = _git_diff(Pair("tokens", *one_to_a_line), "--minimal", "--numstat")
    return sum(int(count) for count in counts.split()[:2] if count.isdigit())


def _git_diff(pair: Pair, *options: str) -> bytes:
    with on_disk(pair) as paths:
        return git(".", "diff", "--no-index", "--no-ext-diff", *options, *map(str, paths))
