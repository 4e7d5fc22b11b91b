"""Labelling the edits of a file that are cosmetic."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.edit import Edit, Inside, Label, levels_of
from hostlib.diff.verdict.cosmetic.comments import ProseFinder
from hostlib.diff.verdict.cosmetic.order import reordering_edits
from hostlib.diff.verdict.cosmetic.style import StyleFinder, may_be_style
from hostlib.diff.verdict.cosmetic.style_reader import StyleReader
from hostlib.diff.verdict.decision import is_comment_edit, why_never_approved
from hostlib.diff.verdict.doubts import unsafe_place
from hostlib.diff.verdict.gap import Gap
from hostlib.diff.verdict.opinions import forbids_comments
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.syntax.block import Block
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.parsing import Deadline

_Trees = tuple[SyntaxTree, SyntaxTree]


def label_cosmetic(alignment: Alignment, trees: _Trees, deadline: Deadline) -> None:
    """Label the edits that change only comments, style or order. The verdict does not need this."""
    surroundings = cache(Surroundings)
    # Each pair of blocks is judged as a file of its own. To the text around it, its edits are real.
    by_trees: dict[_Trees, dict[int, Edit]] = defaultdict(dict)
    levels_by_pair: dict[_Trees, list[Inside]] = {}
    for number, edit in enumerate(alignment.edits):
        levels = list(levels_of(edit, trees))
        levels_by_pair[levels[-1].trees] = levels
        for level in levels:
            by_trees[level.trees][number] = level.edit
    found: dict[int, Label] = {}
    for pair, levels in deadline.checking(levels_by_pair.items()):
        is_exact = any(
            _counts_every_byte(surroundings(outer), block)
            for level, inner in pairwise(levels)
            for outer, block in zip(level.trees, inner.trees, strict=True)
        )
        if not (is_exact or why_never_approved(*pair)):
            numbers, sides = list(by_trees[pair]), [surroundings(tree) for tree in pair]
            own = alignment
            if pair != trees:
                own = Alignment(pair[0].source, pair[1].source, list(by_trees[pair].values()))
            found |= {numbers[index]: label for index, label in _labels(sides, own, deadline)}
    alignment.label(found)


def _counts_every_byte(outer: Surroundings, inner: SyntaxTree) -> bool:
    """True if every byte of a block counts, as when a security policy has the hash of a script."""
    block = inner.source
    if not isinstance(block, Block) or block.outer is not outer.tree.source:
        return True
    return not outer.profile.is_notebook and bool(
        unsafe_place("width", Gap(outer, *block.place, []))
    )


def _labels(
    sides: list[Surroundings], alignment: Alignment, deadline: Deadline
) -> Iterator[tuple[int, Label]]:
    """Yield the index and label of each cosmetic edit. A later label replaces an earlier one."""
    old, new = sides[0].tree, sides[1].tree
    comments = {index for index, edit in enumerate(alignment.edits) if is_comment_edit(edit)}
    if comments and not forbids_comments(old):
        yield from ProseFinder(sides, alignment, deadline).labels(comments)
    # The unsafe rules search the whole file, so they are tried only if there are labels to refuse.
    if not (old.has_error or new.has_error):
        labels = list(_style_and_order(sides, alignment, deadline))
        if labels and not unsafe_place("style", *(Gap(side, 0, 0, []) for side in sides)):
            yield from labels


def _style_and_order(
    sides: list[Surroundings], alignment: Alignment, deadline: Deadline
) -> Iterator[tuple[int, Label]]:
    trees, edits, profile = (sides[0].tree, sides[1].tree), alignment.edits, sides[1].profile
    likely = {index for index, edit in enumerate(edits) if may_be_style(edit, trees)}
    if likely and (profile.style.spellings or profile.style.omissibles):
        readers = [StyleReader(side, profile.style) for side in sides]
        for index, rule in StyleFinder(readers, alignment).rules(likely, deadline).items():
            yield index, Label("style", rule)
    if profile.order.entries and any(edit.kind == "move" for edit in edits):
        for index in reordering_edits(alignment, profile.order, deadline):
            yield index, Label("order")
