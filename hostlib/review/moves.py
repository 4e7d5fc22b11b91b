"""Code that moved between files: the engine's pool, over what every file left over."""

from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from typing import Final, NamedTuple

from hostlib.diff import engine
from hostlib.diff.edit import Range
from hostlib.diff.engine import Side
from hostlib.diff.options import Budget, Options
from hostlib.diff.result import Change
from hostlib.diff.similarity import WordIndex, kept_size, text_likeness
from hostlib.diff.spans import to_changes
from hostlib.review.analysis import Analysis, Loose
from hostlib.syntax.languages import resolve
from hostlib.syntax.node import Node, punctuation_of, split_words
from hostlib.syntax.parsing import Deadline, parse
from hostlib.syntax.source import Source
from hostlib.syntax.tree import SyntaxTree

_SAME_NAME_LIKENESS: Final = 0.6
_LIKENESS: Final = 0.8
_MIN_EDITED_WORDS: Final = 12
# A statement that is added or removed this often is boilerplate.
_STOCK_COUNT: Final = 3
_MAX_NAMESAKES: Final = 8


class File:
    """One side of a file, and the ranges of it that a move has been found for."""

    def __init__(self, number: int, side: Side, encoding: str, analysis: Analysis) -> None:
        self.number, self.side, self.analysis = number, side, analysis
        self._encoding = encoding
        self._taken: list[Range] = []

    @cached_property
    def source(self) -> Source:
        return Source(self.side.data, self._encoding)

    def is_free(self, place: Range) -> bool:
        index = bisect_left(self._taken, (place[1], 0))
        return index == 0 or self._taken[index - 1][1] <= place[0]

    def take(self, place: Range) -> None:
        insort(self._taken, place)


class End(NamedTuple):
    """Where a move may start or stop."""

    file: File
    node: Loose

    @property
    def text(self) -> bytes:
        return self.file.source.text[slice(*self.node.range)]

    @property
    def size(self) -> int:
        return self.node.range[1] - self.node.range[0]

    @property
    def sort(self) -> tuple[str, str]:
        return self.file.analysis.family, self.node.kind


def find_moves(files: Sequence[tuple[Side, Side, Analysis]]) -> list[tuple[End, End]]:
    """Pairs of a gone and a new node, best first, of which none overlaps another."""
    gone, new = [], []
    for number, (before, after, analysis) in enumerate(files):
        old_file, new_file = (
            File(number, side, encoding, analysis)
            for side, encoding in zip((before, after), analysis.diff.encodings, strict=True)
        )
        gone += [End(old_file, node) for node in analysis.gone]
        new += [End(new_file, node) for node in analysis.new]
    twins = list(_twins(gone, new))
    settled = {end for _, *ends in twins for end in ends}
    lookalikes = _lookalikes(*([end for end in side if end not in settled] for side in (gone, new)))
    moves = []
    for _, old, other in sorted([*twins, *lookalikes], key=lambda found: -found[0]):
        if old.file.number != other.file.number and all(
            end.file.is_free(end.node.range) for end in (old, other)
        ):
            old.file.take(old.node.range)
            other.file.take(other.node.range)
            moves.append((old, other))
    return moves


def _twins(gone: list[End], new: list[End]) -> Iterator[tuple[float, End, End]]:
    shelves = defaultdict(list)
    for end in gone:
        shelves[end.sort, end.node.fingerprint].append(end)
    arrivals = Counter((end.sort, end.node.fingerprint) for end in new)
    for end in new:
        label = end.sort, end.node.fingerprint
        olds = shelves.get(label, [])
        if end.node.name or max(len(olds), arrivals[label]) < _STOCK_COUNT:
            yield from ((min(old.size, end.size), old, end) for old in olds[:_MAX_NAMESAKES])


def _lookalikes(gone: list[End], new: list[End]) -> Iterator[tuple[float, End, End]]:
    """Edited definitions, and edited statements that are not a part of something larger."""
    indexes = defaultdict[tuple[str, str], WordIndex[End]](WordIndex)
    namesakes = defaultdict(list)
    for end in _outermost_or_named(gone):
        indexes[end.sort].add(split_words(end.text), end)
        namesakes[end.sort, end.node.name].append(end)
    for end in _outermost_or_named(new):
        if end.sort not in indexes:
            continue
        words, marks = split_words(end.text), punctuation_of(end.text)
        named = namesakes[end.sort, end.node.name][:_MAX_NAMESAKES] if end.node.name else []
        alike = indexes[end.sort].candidates(words) if len(words) >= _MIN_EDITED_WORDS else []
        for old in dict.fromkeys([*named, *alike]):
            if old.file.number == end.file.number or max(old.size, end.size) > 3 * min(
                old.size, end.size
            ):
                continue
            share = text_likeness(split_words(old.text), punctuation_of(old.text), words, marks)
            if share >= (_SAME_NAME_LIKENESS if old in named else _LIKENESS):
                yield (
                    kept_size(old.size, end.size, share, is_definition=bool(end.node.name)),
                    old,
                    end,
                )


def _outermost_or_named(ends: list[End]) -> Iterator[End]:
    outer = None
    for end in ends:
        is_inner = (
            outer
            and outer.file is end.file
            and outer.node.range[0] <= end.node.range[0] < outer.node.range[1]
        )
        outer = outer if is_inner else end
        if end.node.name or not is_inner:
            yield end


def edits_inside(
    before: tuple[Side, str],
    after: tuple[Side, str],
    nodes: list[tuple[Loose, Loose]],
    options: Options,
) -> list[tuple[Change, ...]]:
    """The changes inside each node that moved between two files, each given with its language."""
    deadline = Deadline(options.max_seconds)
    budget = Budget(options.max_graph_edges, deadline)
    with (
        closing(_tree(*before, options, deadline)) as old,
        closing(_tree(*after, options, deadline)) as new,
    ):
        return [
            to_changes(
                engine.edits_between(_node(old, one), _node(new, other), budget),
                (before[0].path, old.source),
                (after[0].path, new.source),
            )
            for one, other in nodes
        ]


def _tree(side: Side, language: str, options: Options, deadline: Deadline) -> SyntaxTree:
    source, profile = side.source(options), resolve(language)
    return SyntaxTree(source, profile, parse(source.text, profile, deadline), deadline)


def _node(tree: SyntaxTree, loose: Loose) -> Node:
    raw = tree.root.raw and tree.root.raw.descendant_for_byte_range(*loose.range)
    while raw and raw.type != loose.kind:
        raw = raw.parent
    assert raw is not None
    return tree.root.descendant(raw)
