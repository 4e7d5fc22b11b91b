"""Edits planted in real files, so that the right answer is known."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Final

from tree_sitter import Node

from benches.audit.faults import faults
from benches.audit.running import Finding, bare_parser, diff_pair
from benches.inputs import Pair

_DEFINITIONS: Final = {
    "function_declaration",
    "function_definition",
    "function_item",
    "method",
    "method_declaration",
    "method_definition",
}
_MIN_SIBLINGS: Final = 5
# A definition must pass this many others, and twice its own length. Otherwise it would be as true
# to say that they moved and it stayed.
_MIN_PASSED: Final = 3
# With fewer names, one that is edited leaves too little to know the definition by.
_MIN_NAMES: Final = 6
_MIN_SHARE_OF_MOVES_RIGHT: Final = 0.97

# The next character after one of these is of the same sort, so the file usually still parses.
_MUTABLE: Final = re.compile(rb"[a-y1-8]")
_MUTATIONS_PER_FILE: Final = 3
_MAX_QUIET_CHANGES: Final = 3


def judge_moves(pairs: list[Pair], seed: int) -> Finding:
    rng, tried, right = Random(seed), 0, 0
    for name, text, root in _files_that_parse(pairs):
        if not (planted := _move_and_edit(text, root, rng)):
            continue
        row, edited = planted
        pair = Pair(name, text, edited)
        response = diff_pair(pair)
        if response["fallback_reason"] == "parse_error":
            continue
        tried += 1
        kinds = sorted(change["kind"] for change in response["changes"])
        if kinds == ["move", "replace"] and not faults(pair, response):
            right += 1
        else:
            print(f"{name}: row {row}: {dict(Counter(kinds))}")
    return Finding(
        tried > 0 and right >= _MIN_SHARE_OF_MOVES_RIGHT * tried,
        f"{right}/{tried} reported as one move and one replace",
    )


def judge_mutations(pairs: list[Pair], seed: int) -> Finding:
    rng, tried, wrong, noisy = Random(seed), 0, 0, 0
    for name, text, _ in _files_that_parse(pairs):
        places = [match.start() for match in _MUTABLE.finditer(text)]
        for at in rng.sample(places, min(_MUTATIONS_PER_FILE, len(places))):
            pair = Pair(name, text, text[:at] + bytes([text[at] + 1]) + text[at + 1 :])
            response = diff_pair(pair)
            if response["fallback_reason"] == "parse_error":
                continue
            tried += 1
            noisy += len(response["changes"]) > _MAX_QUIET_CHANGES
            if problems := faults(pair, response):
                wrong += 1
                print(f"{name}: {text[max(at - 25, 0) : at + 25]!r}: {problems[0]}")
    return Finding(
        tried > 0 and not wrong,
        f"{tried} one-character edits, {wrong} wrong, "
        f"{noisy} with over {_MAX_QUIET_CHANGES} changes",
    )


def _files_that_parse(pairs: list[Pair]) -> Iterator[tuple[str, bytes, Node]]:
    for name, _, text in pairs:
        root = bare_parser(Path(name).suffix).parse(text).root_node
        if not root.has_error:
            yield name, text, root


def _breadth_first(root: Node) -> list[Node]:
    nodes = [root]
    for node in nodes:
        nodes.extend(node.children)
    return nodes


def _move_and_edit(text: bytes, root: Node, rng: Random) -> tuple[int, bytes] | None:
    """Put a definition after its last sibling and change a name in it. Gives its old row too."""
    families = (
        [child for child in node.children if child.type in _DEFINITIONS]
        for node in _breadth_first(root)
    )
    if not (large := [family for family in families if len(family) >= _MIN_SIBLINGS]):
        return None
    siblings = rng.choice(large)
    moved = rng.choice(siblings[:-_MIN_PASSED])
    start, end, target = moved.start_byte, moved.end_byte, siblings[-1].end_byte
    names = [n for n in _breadth_first(moved) if n.type == "identifier" and n.start_byte > start]
    if len(names) < _MIN_NAMES or 2 * (end - start) > target - end:
        return None
    name_end = rng.choice(names).end_byte
    row, column = moved.start_point
    edited = b"\n\n" + b" " * column + text[start:name_end] + b"Zq" + text[name_end:end]
    return row, text[:start] + text[end:target] + edited + text[target:]
