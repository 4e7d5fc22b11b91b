"""What a tool said of a pair, in terms that every tool's output can be put in."""

from collections.abc import Hashable, Iterable, Sequence
from enum import Enum
from itertools import accumulate
from typing import Final, NamedTuple

from rapidfuzz.distance import LCSseq

from benches.cost import TOKEN, ByteRange, Json, Marks, count_tokens, response_marks
from benches.inputs import Pair


class Outcome(Enum):
    SYNTACTIC = "By syntax"
    #: It has the language, but met a syntax error or a limit.
    BY_LINE = "By line"
    NO_LANGUAGE = "No language"
    FAILED = "Failed"


class Answer(NamedTuple):
    outcome: Outcome
    #: False if the tool tells its user that nothing of substance changed.
    changed: bool = True
    marks: Marks = Marks(0, 0)


FAILED: Final = Answer(Outcome.FAILED)


def hostlib_answer(pair: Pair, response: Json) -> Answer:
    if response["mode"] == "structural":
        return Answer(Outcome.SYNTACTIC, response["changed"], response_marks(pair, response))
    unknown = response["fallback_reason"].startswith("unsupported_language")
    return Answer(Outcome.NO_LANGUAGE if unknown else Outcome.BY_LINE, response["changed"])


def row_starts(source: bytes) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]


def differing(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[list[int], list[int]]:
    """The indexes, on each side, of what a longest common subsequence leaves out."""
    edits = list(LCSseq.editops(old, new))
    return (
        [edit.src_pos for edit in edits if edit.tag == "delete"],
        [edit.dest_pos for edit in edits if edit.tag == "insert"],
    )


def merged_marks(
    pair: Pair, before: Iterable[ByteRange], after: Iterable[ByteRange], moves: int = 0
) -> Marks:
    """The marks of a tool that reports tokens or nodes one by one, counted in its favour.

    Ranges with only whitespace between them are one change, and as many as can be are taken to
    replace one on the other side.
    """
    old, new = _merged(pair.before, before), _merged(pair.after, after)
    tokens = count_tokens(pair.before, old) + count_tokens(pair.after, new)
    return Marks(tokens, max(len(old), len(new)), moves)


def _merged(source: bytes, ranges: Iterable[ByteRange]) -> list[ByteRange]:
    runs: list[ByteRange] = []
    for start, end in sorted(ranges):
        if runs and not TOKEN.search(source, runs[-1][1], start):
            runs[-1] = runs[-1][0], max(runs[-1][1], end)
        elif TOKEN.search(source, start, end):
            runs.append((start, end))
    return runs
