"""The edits inside code that moved between files."""

from collections import defaultdict
from contextlib import closing
from functools import cache

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.attempt import Attempt
from hostlib.diff.edit import Edit
from hostlib.diff.edits.derive import in_reading_order
from hostlib.diff.options import Options
from hostlib.diff.result import Change, Span
from hostlib.diff.spans import to_changes, to_spans
from hostlib.errors import Fallback
from hostlib.records import NamedTuple
from hostlib.review.analysis.move_candidates import MoveCandidate
from hostlib.review.analysis.moves import MoveEnd, MoveFile
from hostlib.review.results.review import CrossFileMove
from hostlib.review.runner import Runner
from hostlib.syntax.languages import resolve
from hostlib.syntax.node import Node
from hostlib.syntax.source import Source

_MoveEnds = tuple[MoveEnd, MoveEnd]


class _WorkerEnd(NamedTuple):
    """The parts of a `MoveEnd` that are sent to a worker."""

    path: str
    source: Source
    node: MoveCandidate


def with_edits(moves: list[_MoveEnds], options: Options, runner: Runner) -> list[CrossFileMove]:
    """Make the result for each move, with the edits inside the moved code.

    A move whose two ends cannot be compared is dropped, and so stays a delete and an insert.
    """
    changes: dict[_MoveEnds, tuple[Change, ...]] = {}
    # One task for the larger file of each move, so a module that is split is parsed just once.
    by_file: dict[MoveFile, list[_MoveEnds]] = defaultdict(list)
    for old, new in moves:
        if old.text == new.text:
            changes[old, new] = ()
        else:
            larger = max(old.file, new.file, key=lambda file: len(file.source.data))
            by_file[larger].append((old, new))
    tasks = [
        ([(_for_worker(a), _for_worker(b)) for a, b in each], options) for each in by_file.values()
    ]
    results = runner._replace(progress=None).map(_edits_inside, tasks, options.max_seconds)
    for edited, found in zip(by_file.values(), results, strict=True):
        if not isinstance(found, Fallback):
            changes.update(zip(edited, found, strict=True))
    spans = _spans([end for move in changes for end in move])
    return [
        CrossFileMove(
            node_kind=old.node.kind,
            name=new.node.name or new.node.key,
            before=spans[old],
            after=spans[new],
            changes=inside,
        )
        for (old, new), inside in changes.items()
    ]


def _for_worker(end: MoveEnd) -> _WorkerEnd:
    return _WorkerEnd(end.file.path, end.file.source, end.node)


def _spans(ends: list[MoveEnd]) -> dict[MoveEnd, Span]:
    """Find each end's span, a file at a time, since a look-up reads the file from its start."""
    by_file = defaultdict(list)
    for end in ends:
        by_file[end.file].append(end)
    spans: dict[MoveEnd, Span] = {}
    for file, own in by_file.items():
        found = to_spans([end.node.file_range for end in own], file.path, file.source)
        spans.update(zip(own, filter(None, found), strict=True))
    return spans


def _edits_inside(
    moves: list[tuple[_WorkerEnd, _WorkerEnd]], options: Options
) -> list[tuple[Change, ...]]:
    with closing(Attempt(options)) as attempt:

        @cache
        def root_of(source: Source, language: str) -> Node:
            return attempt.tree(source, resolve(language)).root

        def changes(old: _WorkerEnd, new: _WorkerEnd) -> tuple[Change, ...]:
            before, after = (
                _find(root_of(node.block or source, node.language), node)
                for _, source, node in (old, new)
            )
            edits = in_reading_order(attempt.edits_between(before, after))
            edits = [_in_files(edit, before.tree.source, after.tree.source) for edit in edits]
            return to_changes(Alignment(old.source, new.source, edits), (old.path, new.path))

        return [changes(*move) for move in moves]


def _in_files(edit: Edit, old: Source, new: Source) -> Edit:
    return edit._replace(
        before=edit.before and old.file_range(edit.before),
        after=edit.after and new.file_range(edit.after),
    )


def _find(node: Node, candidate: MoveCandidate) -> Node:
    while child := node.child_at(candidate.range[0]):
        node = child
        if (node.kind, node.visible_range()) == (candidate.kind, candidate.range):
            return node
    # The node was near a syntax error, from which this parse recovered in another way.
    raise Fallback("parse_error")
