"""Reads `difft --display json`."""

import json
from itertools import pairwise
from typing import NamedTuple

from benches.cost import ByteRange, Json
from benches.inputs import Pair
from benches.peers.answers import Answer, Outcome, differing, merged_marks, row_starts


class _Piece(NamedTuple):
    start: int
    end: int
    content: str
    highlight: str


def read(pair: Pair, output: bytes) -> Answer:
    report = json.loads(output)
    changed = report["status"] != "unchanged"
    if report["language"] in ("Text", "Binary"):
        return Answer(Outcome.NO_LANGUAGE, changed)
    if report["language"].startswith("Text ("):
        return Answer(Outcome.BY_LINE, changed)
    return Answer(Outcome.SYNTACTIC, changed, merged_marks(pair, *marked_ranges(pair, report)))


def marked_ranges(pair: Pair, report: Json) -> tuple[list[ByteRange], list[ByteRange]]:
    """An edited comment or string is listed whole, but a word at a time.

    The terminal underlines only the words that differ, so only those are counted.
    """
    old_rows, new_rows = row_starts(pair.before), row_starts(pair.after)
    before, after = [], []
    for chunk in report.get("chunks", ()):
        old, new = _pieces(chunk, "lhs", old_rows), _pieces(chunk, "rhs", new_rows)
        old_words, new_words = _words(old), _words(new)
        gone, added = differing([w.content for w in old_words], [w.content for w in new_words])
        before += [*old.difference(old_words), *(old_words[index] for index in gone)]
        after += [*new.difference(new_words), *(new_words[index] for index in added)]
    return [(p.start, p.end) for p in before], [(p.start, p.end) for p in after]


def _pieces(chunk: list[Json], side: str, rows: list[int]) -> set[_Piece]:
    pieces = set()
    for line in (both[side] for both in chunk if side in both):
        row = rows[line["line_number"]]
        pieces |= {
            _Piece(row + each["start"], row + each["end"], each["content"], each["highlight"])
            for each in line["changes"]
        }
    return pieces


def _words(pieces: set[_Piece]) -> list[_Piece]:
    """The pieces that a comment or a string was split into, known by their touching each other."""
    prose = sorted(piece for piece in pieces if piece.highlight in ("comment", "string"))
    touching = {piece for two in pairwise(prose) if two[0].end == two[1].start for piece in two}
    return sorted(piece for piece in touching if piece.content.strip())
