"""The edits inside code that moved between files."""

from collections import defaultdict
from contextlib import ExitStack, closing
from typing import NamedTuple

from hostlib.diff import engine
from hostlib.diff.edits.spans import to_changes, to_spans
from hostlib.diff.inputs import Side
from hostlib.diff.options import Budget, Options
from hostlib.diff.result import Change, Span
from hostlib.errors import Fallback
from hostlib.review.analysis import Loose
from hostlib.review.moves import End, File
from hostlib.review.result import CrossFileMove
from hostlib.review.runner import Runner
from hostlib.syntax.languages import resolve
from hostlib.syntax.node import Node
from hostlib.syntax.parsing import Deadline, parse
from hostlib.syntax.tree import SyntaxTree

_Move = tuple[End, End]


class _Address(NamedTuple):
    """An `End` as a worker needs it."""

    side: Side
    language: str | None
    node: Loose


def with_edits(moves: list[_Move], options: Options, runner: Runner) -> list[CrossFileMove]:
    """Moves with their edits. One whose edits cannot be had stays a delete and an insert."""
    changes: dict[_Move, tuple[Change, ...]] = {}
    # One task for the larger file of each move, so a module that is split is parsed just once.
    by_file: dict[File, list[_Move]] = defaultdict(list)
    for old, new in moves:
        if old.text == new.text:
            changes[old, new] = ()
        else:
            by_file[max(old.file, new.file, key=lambda file: len(file.side.data))].append(
                (old, new)
            )
    tasks = [([(_address(a), _address(b)) for a, b in each], options) for each in by_file.values()]
    results = runner._replace(progress=None).map(_edits_inside, tasks, options.max_seconds)
    for edited, found in zip(by_file.values(), results, strict=True):
        if not isinstance(found, Fallback):
            changes.update(zip(edited, found, strict=True))
    spans = _spans([end for move in changes for end in move])
    return [
        CrossFileMove(old.node.kind, new.node.name, spans[old], spans[new], inside)
        for (old, new), inside in changes.items()
    ]


def _address(end: End) -> _Address:
    return _Address(end.file.side, end.file.analysis.diff.language, end.node)


def _spans(ends: list[End]) -> dict[End, Span]:
    """Found a file at a time, since each look-up reads the file from its start."""
    by_file = defaultdict(list)
    for end in ends:
        by_file[end.file].append(end)
    spans: dict[End, Span] = {}
    for file, own in by_file.items():
        found = to_spans([end.node.range for end in own], file.side.path, file.source)
        spans.update(zip(own, filter(None, found), strict=True))
    return spans


def _edits_inside(
    moves: list[tuple[_Address, _Address]], options: Options
) -> list[tuple[Change, ...]]:
    deadline = Deadline(options.max_seconds)
    budget = Budget(options.max_graph_edges, deadline)
    trees: dict[Side, SyntaxTree] = {}
    with ExitStack() as open_trees:

        def node_at(address: _Address) -> Node:
            if address.side not in trees:
                source, profile = address.side.source(options), resolve(address.language)
                tree = SyntaxTree(source, profile, parse(source.text, profile, deadline), deadline)
                trees[address.side] = open_trees.enter_context(closing(tree))
            return _find(trees[address.side].root, address.node)

        return [
            to_changes(
                engine.edits_between(node_at(old), node_at(new), budget),
                (old.side.path, trees[old.side].source),
                (new.side.path, trees[new.side].source),
            )
            for old, new in moves
        ]


def _find(node: Node, loose: Loose) -> Node:
    while child := node.child_at(loose.range[0]):
        node = child
        if (node.kind, node.visible_range()) == (loose.kind, loose.range):
            return node
    raise Fallback("parse_error")  # It is in a region that the parser now recovers from otherwise.
