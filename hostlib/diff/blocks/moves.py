"""Statements that went from one block of a file to another, as when a cell is split in two."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import itemgetter

from hostlib.diff.blocks.comparing import BlockEngine, outward
from hostlib.diff.blocks.contents import top_statements, unpaired_blocks, whole_nodes
from hostlib.diff.blocks.escapes import escape_edits
from hostlib.diff.edit import Edit, Range, kind_of
from hostlib.diff.matching.candidates import content
from hostlib.diff.matching.recognition import Distance, far_offers, is_recognisable
from hostlib.diff.sequence import Indexes
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.spacing import BLANK, is_blank

_MovedRun = list[tuple[Node, Node]]


def with_moves_between_blocks(
    edits: list[Edit], trees: tuple[SyntaxTree, SyntaxTree], engine: BlockEngine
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


def _runs(olds: list[Node], news: list[Node]) -> Iterator[_MovedRun]:
    """The statements that moved, as runs of neighbours that are still neighbours."""
    pairs = dict(_pairs(olds, news))
    run: _MovedRun = []
    for i, j in sorted(pairs.items()):
        if run and not (pairs.get(i - 1) == j - 1 and _follow(olds, i, news, j)):
            yield run
            run = []
        run.append((olds[i], news[j]))
    if run:
        yield run


def _pairs(olds: list[Node], news: list[Node]) -> Iterator[Indexes]:
    """Yield the indexes of the statements that moved.

    A statement that is too short to be recognised by itself counts with its unchanged neighbours.
    """
    free = {node: index for side in (olds, news) for index, node in enumerate(side)}

    def are_twins(i: int, j: int) -> bool:
        return olds[i] in free and news[j] in free and content(olds[i]) == content(news[j])

    for offer in far_offers(olds, news, free.__contains__):
        old, new, _ = offer
        # The inside of a token cannot be matched.
        if old.tree.profile is not new.tree.profile or (
            (old.style or new.style) and old.key != new.key
        ):
            continue
        i, j, above, size = free[old], free[new], 0, 1
        while _follow(olds, i - above, news, j - above) and are_twins(i - above - 1, j - above - 1):
            above += 1
        while _follow(olds, i + size, news, j + size) and are_twins(i + size, j + size):
            size += 1
        run = [(i + step, j + step) for step in range(-above, size)]
        unchanged = sum(len(olds[i].key) for i, j in run if are_twins(i, j))
        if unchanged >= Distance.FAR.value.statement_bytes or is_recognisable(offer, Distance.FAR):
            for i, j in run:
                del free[olds[i]], free[news[j]]
            yield from run


def _follow(olds: list[Node], i: int, news: list[Node], j: int) -> bool:
    """True if a statement of each side comes straight after the one before it."""
    sides = (olds, i), (news, j)
    return all(0 < at < len(side) and _adjoins(side[at - 1], side[at]) for side, at in sides)


def _adjoins(first: Node, second: Node) -> bool:
    return (
        first.tree is second.tree
        and first.end <= second.start
        and is_blank(first.tree.text, first.end, second.start)
    )


def _move(run: _MovedRun, files: tuple[SyntaxTree, SyntaxTree], engine: BlockEngine) -> list[Edit]:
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
