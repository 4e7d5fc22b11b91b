"""Comparing two blocks as two small files, and giving the answer in the outer file's offsets."""

from typing import Final, Protocol

from hostlib.diff.edit import Edit, Inside, OffsetPair
from hostlib.diff.edits.narrowing import text_edits, word_edits
from hostlib.diff.verdict.decision import JudgedBlock, JudgedTrees, Verdict
from hostlib.diff.verdict.doubts import unsafe_place
from hostlib.diff.verdict.gap import Gap
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.syntax.block import Block, block_of
from hostlib.syntax.node import Node, SyntaxTree

#: The deepest nesting that is compared as code: a script in a fenced block of HTML in a cell.
MAX_DEPTH: Final = 3


class BlockEngine(Protocol):
    """What this folder needs of `attempt.Attempt`, which imports it and so cannot be imported."""

    def compare_blocks(self, before: Block, after: Block) -> JudgedTrees | None: ...

    def edits_between(self, before: Node, after: Node) -> list[Edit]: ...

    def block_tree(self, block: Block) -> SyntaxTree | None: ...

    def empty_tree(self, block: Block) -> SyntaxTree: ...


class BlockComparer:
    def __init__(self, engine: BlockEngine) -> None:
        self._engine = engine
        self._sides: dict[SyntaxTree, Surroundings] = {}

    def compare_all(self, edits: list[Edit]) -> tuple[list[Edit], list[JudgedBlock]]:
        """Compare the blocks in each edit that `may_hold_code`.

        Return the edits that remain in the outer language, and the blocks that were compared.
        """
        own, blocks = [], []
        for edit in edits:
            if not edit.may_hold_code:
                own.append(edit)
            elif judged := self._of_tokens(*edit.nodes):
                blocks.append(judged)
            else:
                own += text_edits(*edit.nodes)
        return own, blocks

    def _of_tokens(self, before: Node, after: Node) -> JudgedBlock | None:
        old, new = block_of(before), block_of(after)
        if not (old and new) or old.frame != new.frame or old.data == new.data:
            return None
        judged = self.as_code(old, new)
        # The outer language's rules search the whole file, so they are tried only if the block
        # would otherwise be approved.
        is_approved = judged and judged.verdict.classification != "changed"
        if is_approved and (reason := self._unsafe_reason(before) or self._unsafe_reason(after)):
            new.never_approve_reason = reason
            return self.as_code(old, new)
        return judged

    def _unsafe_reason(self, token: Node) -> str | None:
        """Why the outer language forbids approving a change inside this token, if it does."""
        if token.tree not in self._sides:
            self._sides[token.tree] = Surroundings(token.tree)
        place = unsafe_place("width", Gap(self._sides[token.tree], token.start, token.end, []))
        return place and f"whitespace and comments count {place}"

    def as_code(self, old: Block, new: Block) -> JudgedBlock | None:
        """Compare two blocks by syntax. Return None if they must be compared as text instead."""
        if not old.language or old.language != new.language or old.depth > MAX_DEPTH:
            return None
        if not (outcome := self._engine.compare_blocks(old, new)):
            return None
        edits = outcome.verdict.edits
        for edit in edits:
            sides = zip((old, new), edit.ranges, strict=True)
            if not all(block.is_written(place) for block, place in sides if place):
                return None
        outer = [found for edit in edits if (found := outward(edit, *outcome.trees))]
        if edits and not outer:
            return None
        return JudgedBlock(
            cover_of(old, new), outcome.verdict._replace(edits=outer), outcome.errors
        )

    def as_text(self, old: Block, new: Block, kind: str) -> JudgedBlock:
        trees = [self._engine.empty_tree(block) for block in (old, new)]
        before, after = (
            Node(tree, None, None, kind, 0, len(tree.source.data), "verbatim") for tree in trees
        )
        whole = [(0, token.end) if token.end else None for token in (before, after)]
        edits = word_edits(before, after) or [
            Edit.between(kind, whole[0], whole[1], OffsetPair(0, 0))
        ]
        outer = [outward(edit._replace(nodes=()), *trees) for edit in edits]
        return JudgedBlock(
            cover_of(old, new), Verdict("changed", None, list(filter(None, outer))), ()
        )


def cover_of(old: Block, new: Block) -> Edit:
    return Edit.between("", old.place, new.place, OffsetPair(0, 0))


def outward(edit: Edit, old: SyntaxTree, new: SyntaxTree) -> Edit | None:
    """Map an edit of two blocks to the outer texts' offsets. None if it is empty there."""
    blocks = old.source, new.source
    assert isinstance(blocks[0], Block) and isinstance(blocks[1], Block)
    before, after = (
        found if place and (found := block.outer_range(place))[0] < found[1] else None
        for block, place in ((blocks[0], edit.before), (blocks[1], edit.after))
    )
    if not (before or after):
        return None
    place = OffsetPair(
        blocks[0].outer_offset(edit.place.before), blocks[1].outer_offset(edit.place.after)
    )
    outer = Edit.between(edit.node_kind, before, after, place)
    kind = "move" if edit.kind == "move" else outer.kind
    return outer._replace(kind=kind, inside=Inside(edit, old, new))
