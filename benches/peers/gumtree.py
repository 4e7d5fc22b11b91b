"""Reads `gumtree textdiff -f JSON`."""

import json
import re
from bisect import bisect_right
from enum import IntEnum
from itertools import accumulate
from typing import Final, NamedTuple

from benches.cost import TOKEN, ByteRange, Json
from benches.inputs import Pair
from benches.peers.answers import Answer, Outcome, differing, merged_marks, row_starts

#: On standard error. The exit status is 0 all the same.
NO_LANGUAGE: Final = b"No generator found"


class _Claim(IntEnum):
    """What a node says of its text. Of two nodes with the same text, the higher claim holds."""

    #: An inner node came or went. Its children speak for themselves.
    EDITED_AROUND = 0
    MATCHED = 1
    EDITED = 2


class _Node(NamedTuple):
    start: int
    end: int
    claim: _Claim


def read(pair: Pair, output: bytes) -> Answer:
    report = json.loads(output)
    moves = sum(action["action"] == "move-tree" for action in report["actions"])
    marks = merged_marks(pair, *marked_ranges(pair, report), moves)
    return Answer(Outcome.SYNTACTIC, bool(report["actions"]), marks)


def marked_ranges(pair: Pair, report: Json) -> tuple[list[ByteRange], list[ByteRange]]:
    """Text is marked if the smallest node that holds it was inserted or deleted.

    Of an updated leaf, such as a long comment, only the tokens that differ are counted, since
    GumTree's HTML view picks those out.
    """
    old, new = _Side(pair.before), _Side(pair.after)
    partners = {match["src"]: match["dest"] for match in report["matches"]}
    for match in report["matches"]:
        old.add(match["src"], _Claim.MATCHED)
        new.add(match["dest"], _Claim.MATCHED)
    before, after = [], []
    for action in report["actions"]:
        (verb, _, extent), name = action["action"].partition("-"), action["tree"]
        if verb == "update":
            left, right = old.tokens(name), new.tokens(partners[name])
            gone, added = differing([each[0] for each in left], [each[0] for each in right])
            before += [left[index].span() for index in gone]
            after += [right[index].span() for index in added]
        elif verb != "move":
            is_whole = extent == "tree" or ": " in name
            side = new if verb == "insert" else old
            side.add(name, _Claim.EDITED if is_whole else _Claim.EDITED_AROUND)
    return before + old.edited_ranges(), after + new.edited_ranges()


class _Side:
    """A file, and the nodes that GumTree names in it."""

    def __init__(self, source: bytes) -> None:
        self._source = source
        self._nodes: list[_Node] = []
        self._row_bytes = row_starts(source)
        lines = source.decode(errors="replace").split("\n")
        self._row_units = [0, *accumulate(len(line.encode("utf-16-le")) // 2 + 1 for line in lines)]

    def add(self, name: str, claim: _Claim) -> None:
        self._nodes.append(_Node(*self._range_of(name), claim))

    def tokens(self, name: str) -> list[re.Match[bytes]]:
        return list(TOKEN.finditer(self._source, *self._range_of(name)))

    def edited_ranges(self) -> list[ByteRange]:
        edited = bytearray(len(self._source))
        largest_first = sorted(self._nodes, key=lambda node: (node.start - node.end, node.claim))
        for start, end, claim in largest_first:
            edited[start:end] = bytes([claim != _Claim.MATCHED]) * (end - start)
        return [run.span() for run in re.finditer(b"\1+", edited)]

    def _range_of(self, name: str) -> ByteRange:
        # `block [14,52]`, or with a label, as a leaf has: `identifier: x [92,93]`.
        start, end = name.rpartition("[")[2].removesuffix("]").split(",")
        return self._byte_at(int(start)), self._byte_at(int(end))

    def _byte_at(self, offset: int) -> int:
        """GumTree's offset is a column in bytes, plus the lines above it in UTF-16 units."""
        row = bisect_right(self._row_units, offset) - 1
        return min(self._row_bytes[row] + offset - self._row_units[row], len(self._source))
