"""Statements that went from one block of a file to another, as when a cell is split in two."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from operator import itemgetter

from hostlib.diff.blocks.comparing import outward
from hostlib.diff.blocks.contents import top_statements, unpaired_blocks, whole_nodes
from hostlib.diff.blocks.engine import Engine
from hostlib.diff.blocks.escapes import escape_edits
from hostlib.diff.edit import Edit, Range, kind_of
from hostlib.diff.matching.recognition import COMMON_COUNT, Distance
from hostlib.diff.matching.similarity import likeness
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.spacing import BLANK, is_blank

_Run = list[tuple[Node, Node]]


def with_moves_between_blocks(
    edits: list[Edit], trees: tuple[SyntaxTree, SyntaxTree], engine: Engine
) -> list[Edit]:
    gone, new = ([edit for edit in edits if edit.kind == kind] for kind in ("delete", "insert"))
    if not (gone and new):
        return edits
    blocks = [list(unpaired_blocks(*side)) for side in zip(trees, (gone, new), strict=True)]
    sides = list(_inner_statements(gone, 0)), list(_inner_statements(new, 1))
    languages = [
        {node.tree.profile.name for node in nodes} | {block.language for block in whole}
        for nodes, whole in zip(sides, blocks, strict=True)
    ]
    for nodes, whole in zip(sides, blocks, strict=True):
        for block in whole:
            is_wanted = all(block.language in side for side in languages)
            if is_wanted and (tree := engine.block_tree(block)):
                nodes += top_statements(tree)
    moves = [_move(run, trees, engine) for run in _runs(*sides)]
    if not moves:
        return edits
    for side, tree in enumerate(trees):
        taken = sorted(filter(None, (move.ranges[side] for move, *_ in moves)))
        edits = [part for edit in edits for part in _without(edit, side, taken, tree.text)]
    return edits + [edit for move in moves for edit in move]


def _inner_statements(edits: list[Edit], side: int) -> Iterator[Node]:
    for edit in sorted(edits, key=lambda edit: edit.place[side]):
        if edit.inside and not edit.inside.edit.inside:
            nodes = whole_nodes(edit.inside.trees[side], edit.inside.edit)
            yield from (node for node in nodes if node.is_statement)


def _label(node: Node) -> Hashable:
    name = node.name if node.is_definition else None
    return node.tree.profile.name, node.kind, name or node.key


def _runs(olds: list[Node], news: list[Node]) -> Iterator[_Run]:
    """Neighbours that are still neighbours, if there is enough of them to be recognised."""
    places = defaultdict(list)
    for j, node in enumerate(news):
        places[_label(node)].append(j)
    taken: set[int] = set()

    def run_from(i: int, j: int) -> _Run:
        run: _Run = []
        while i < len(olds) and j < len(news) and j not in taken and _are_one(olds[i], news[j]):
            if run and not (_adjoins(olds[i - 1], olds[i]) and _adjoins(news[j - 1], news[j])):
                break
            run.append((olds[i], news[j]))
            i, j = i + 1, j + 1
        return run

    i = 0
    while i < len(olds):
        starts = places[_label(olds[i])]
        offers = [(run_from(i, j), j) for j in starts] if len(starts) <= COMMON_COUNT else []
        run, j = max(offers, key=lambda offer: len(offer[0]), default=([], 0))
        if sum(len(old.key) for old, _ in run) >= Distance.FAR.value.statement_bytes:
            taken.update(range(j, j + len(run)))
            i += len(run)
            yield run
        else:
            i += 1


def _are_one(old: Node, new: Node) -> bool:
    is_alike = _label(old) == _label(new)
    return is_alike and likeness(old, new) >= Distance.FAR.value.namesake_likeness


def _adjoins(first: Node, second: Node) -> bool:
    return (
        first.tree is second.tree
        and first.end <= second.start
        and is_blank(first.tree.text, first.end, second.start)
    )


def _move(run: _Run, files: tuple[SyntaxTree, SyntaxTree], engine: Engine) -> list[Edit]:
    """The move, and then the edits inside it."""
    olds, news = ([pair[side] for pair in run] for side in (0, 1))
    edits = [Edit.move(kind_of(olds), olds, news)]
    for old, new in run:
        if old.text != new.text and not (old.style or new.style):
            edits += engine.edits_between(old, new)
    move, *inside = filter(None, (outward(edit, olds[0].tree, news[0].tree) for edit in edits))
    if files[0].profile.is_notebook:
        inside += list(escape_edits(files[0].source, files[1].source, move, inside))
    return [move, *inside]


def _without(edit: Edit, side: int, taken: list[Range], text: bytes) -> Iterator[Edit]:
    """What is left of a delete (side 0) or an insert (side 1) around the ranges that moved."""
    own = edit.ranges[side]
    if own is None or edit.ranges[1 - side]:
        yield edit
        return
    # A move may reach over several of the edits that it takes the place of.
    first = bisect_right(taken, own[0], key=itemgetter(1))
    holes = taken[first : bisect_left(taken, own[1], key=itemgetter(0))]
    if not holes:
        yield edit
        return
    edges = [own[0], *(edge for hole in holes for edge in hole), own[1]]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if part := text[start:end].strip(BLANK):
            start = text.index(part, start)
            place = start, start + len(part)
            before, after = (None, place) if side else (place, None)
            yield Edit.between(edit.node_kind, before, after, edit.place)
