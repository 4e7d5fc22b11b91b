"""The edits of a file that is known only from a patch's hunks."""

from hostlib.diff.blocks.comparing import BlockComparer, BlockEngine
from hostlib.diff.blocks.moves import with_moves_between_blocks
from hostlib.diff.edit import Edit
from hostlib.diff.verdict.saved_as import SavedAsChecker
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.syntax.block import hunk_blocks
from hostlib.syntax.node import SyntaxTree


def hunk_edits(trees: tuple[SyntaxTree, SyntaxTree], engine: BlockEngine) -> list[Edit]:
    """Compare each hunk as a small file.

    A hunk may lie inside a string, so each difference in its whitespace is an edit too.
    """
    comparer, edits = BlockComparer(engine), list[Edit]()
    for old, new in zip(*(hunk_blocks(tree.source, tree.profile) for tree in trees), strict=True):
        if old.data != new.data:
            judged = comparer.as_code(old, new) or comparer.as_text(old, new, "hunk")
            edits += judged.verdict.edits
    edits = with_moves_between_blocks(edits, trees, engine)
    saving = SavedAsChecker(
        (Surroundings(trees[0]), Surroundings(trees[1])), edits, is_never_approved=True
    )
    return edits + [edit for doubt in saving.doubts() for edit in doubt.edits]
