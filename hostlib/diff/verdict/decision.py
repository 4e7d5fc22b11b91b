"""The verdict. A file is approved only if each difference is proven to be layout or prose."""

from collections.abc import Iterator, Sequence
from typing import Final

from hostlib.diff.align.alignment import OUTSIDE_MOVES, Alignment
from hostlib.diff.edit import Edit, Marked, Place
from hostlib.diff.edits import broken
from hostlib.diff.options import Budget
from hostlib.diff.result import Classification, SyntaxProblem
from hostlib.diff.verdict.doubts import Doubt, objection_to, whitespace_edits
from hostlib.diff.verdict.opinions import lexers_opinion, second_opinion
from hostlib.diff.verdict.saving import Saving
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.diff.verdict.walk import GapPair, differing_gaps
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.spacing import has_same_characters

# A move this short comes from a changed space, as the `-1` does when `f - 1` becomes `f -1`.
_FEW_TOKENS_BYTES: Final = 16
# When the language's own parser objects, it does not say where. So the changed gaps are marked, up
# to this many.
_MAX_MARKED_GAPS: Final = 100


class Verdict(NamedTuple):
    classification: Classification
    #: Why a difference that looks harmless is a change.
    reason: str | None
    #: The matcher's edits, and one for each such difference. Empty only if nothing needs reading.
    edits: list[Edit]


class Outcome(NamedTuple):
    """All that comparing two files, or two blocks, has found."""

    trees: tuple[SyntaxTree, SyntaxTree]
    verdict: Verdict
    errors: tuple[SyntaxProblem, ...]
    remark: str | None


class JudgedBlock(NamedTuple):
    """Two blocks that were compared in their own language. The edits are in outer offsets."""

    #: An edit over both, which keeps the outer language's rules out of them.
    cover: Edit
    verdict: Verdict
    errors: tuple[SyntaxProblem, ...]


def decide(
    old: SyntaxTree,
    new: SyntaxTree,
    edits: list[Edit],
    budget: Budget,
    blocks: Sequence[JudgedBlock] = (),
) -> Verdict:
    """Judge what the matcher's edits and the blocks leave unmarked, and the comments among them."""
    if old.source.data == new.source.data:
        return Verdict("unchanged", None, [])
    found = _Differences(old, new, edits, blocks, budget)

    # Code changed, or no rule allows the change to a gap or to how the file is saved.
    if not found.is_code_kept or found.reasons:
        return found.changed("; ".join(found.reasons) or None, found.pairs)

    # The grammar could not read what changed.
    if broken.differ_where_broken(old, new):
        # One mark is enough: free-form code that does not parse has usually just been respaced.
        failed = [pair for pair in found.pairs if new.has_failed(*pair.ranges[1])]
        reason = "something changed in code that does not parse"
        return found.changed(reason, (failed or found.pairs)[:1])

    # The rules allow each change, but they may not apply, or another reader may object.
    if objection := (
        why_unvouched(old, new)
        or _unread_comment(edits, found.pairs)
        or lexers_opinion(*found.sides, has_same_comments=not edits)
        or second_opinion(old, new, found.covers, budget.deadline)
    ):
        return found.changed(objection, found.pairs[:_MAX_MARKED_GAPS])

    return Verdict("comments_only" if found.edits else "formatting_only", None, found.edits)


class _Differences:
    """All that differs between two sides, and what the rules say against each difference."""

    def __init__(
        self,
        old: SyntaxTree,
        new: SyntaxTree,
        edits: list[Edit],
        blocks: Sequence[JudgedBlock],
        budget: Budget,
    ) -> None:
        self.sides = Surroundings(old), Surroundings(new)
        self.is_code_kept = may_be_approved(edits, blocks)
        self.covers = [block.cover for block in blocks]
        unvouched = why_unvouched(old, new)
        # With the code kept, each comment is judged as a part of its gap, and not passed over.
        judged, skipped = (edits, []) if self.is_code_kept and not unvouched else ([], edits)
        #: The gaps that differ.
        self.pairs = list(_pairs(self.sides, (old.root, new.root), skipped + self.covers, budget))
        gap_doubts = list(_gap_doubts(self.pairs, Marked(edit.ranges for edit in judged), budget))

        #: The matcher's edits, the blocks', and one for each doubt.
        self.edits = edits + [edit for doubt in gap_doubts for edit in doubt.edits]
        self.edits += [edit for block in blocks for edit in block.verdict.edits]
        file_doubts = list(Saving(self.sides, self.edits, bool(unvouched)).doubts())
        self.edits += [edit for doubt in file_doubts for edit in doubt.edits]

        in_text = [doubt.reason for doubt in gap_doubts[:1]]
        in_text += [block.verdict.reason for block in blocks if block.verdict.reason][:1]
        if edits and not (self.is_code_kept or in_text) and has_same_characters(old.text, new.text):
            in_text.append(unvouched or _why_whitespace_counts(edits[0], self.sides[1]))
        #: Each doubt about how the file is saved, and the first about a gap and about a block.
        self.reasons = [doubt.reason for doubt in file_doubts] + in_text

    def changed(self, reason: str | None, suspects: list[GapPair]) -> Verdict:
        """The `suspects` are marked if nothing else is."""
        return Verdict("changed", reason, self.edits or _marks(suspects, self.sides))


def may_be_approved(edits: list[Edit], blocks: Sequence[JudgedBlock]) -> bool:
    """True if the matcher found no change but to comments, and each block is approved."""
    return all(map(is_comment_edit, edits)) and all(
        block.verdict.classification != "changed" for block in blocks
    )


def unproven_edits(before: Node, after: Node, edits: list[Edit], budget: Budget) -> list[Edit]:
    """Edits for the whitespace that is not proven to be layout, in two nodes of different files."""
    sides = Surroundings(before.tree), Surroundings(after.tree)
    pairs = list(_pairs(sides, (before, after), edits, budget))
    return [edit for doubt in _gap_doubts(pairs, Marked([]), budget) for edit in doubt.edits]


def why_unvouched(old: SyntaxTree, new: SyntaxTree) -> str | None:
    profile = new.profile
    if profile.layout == "unknown" or not profile.safe:
        lack = "no profile" if profile.layout == "unknown" else "no safe rule"
        return f"{profile.name} has {lack}, so nothing vouches for its whitespace or comments"
    if not (old.source.is_decoded and new.source.is_decoded):
        return "nothing vouches for the whitespace or comments of a file that does not decode"
    return old.source.unvouched or new.source.unvouched


def is_comment_edit(edit: Edit) -> bool:
    # A half-typed line is compared word by word, as a comment is, and has no parent.
    return bool(edit.nodes) and all(node.is_comment and node.parent for node in edit.nodes)


def _pairs(
    sides: tuple[Surroundings, Surroundings],
    nodes: tuple[Node, Node],
    edits: list[Edit],
    budget: Budget,
) -> Iterator[GapPair]:
    """The gaps that differ outside some edits: inside each move, and outside all moves."""
    old, new = nodes
    if not (old.tree.source.utf8 and new.tree.source.utf8) and edits:
        return
    extents = (old.start, old.end), (new.start, new.end)
    alignment = Alignment(old.tree.source, new.tree.source, edits, extents)
    with_comments = not why_unvouched(old.tree, new.tree)
    for owner in (OUTSIDE_MOVES, *alignment.moves):
        if owner != OUTSIDE_MOVES and _is_regrouped(edits[owner], old.tree, new.tree):
            continue
        for pair in differing_gaps(sides, alignment.kept(owner), with_comments=with_comments):
            budget.spend(0)
            yield pair


def _is_regrouped(move: Edit, old: SyntaxTree, new: SyntaxTree) -> bool:
    """True for a few tokens, such as the `-1` of `f -1`, whose move already shows their spacing."""
    assert move.before and move.after
    texts = old.text[slice(*move.before)], new.text[slice(*move.after)]
    return all(len(text) <= _FEW_TOKENS_BYTES and b"\n" not in text for text in texts)


def _gap_doubts(pairs: list[GapPair], marked: Marked, budget: Budget) -> Iterator[Doubt]:
    """A gap in which a comment is `marked` gets no more marks."""
    for pair in pairs:
        budget.spend(0)
        old, new, _ = pair
        if reason := why_unvouched(old.side.tree, new.side.tree) or objection_to(pair):
            is_marked = marked.overlap(*pair.ranges)
            yield Doubt(reason, [] if is_marked else whitespace_edits(pair))


def _unread_comment(edits: list[Edit], pairs: list[GapPair]) -> str | None:
    """Refuse a comment's edit that lies in no judged gap: it was not searched for directives."""
    judged = Marked(pair.ranges for pair in pairs)
    is_read = all(judged.overlap(*edit.ranges) for edit in edits)
    return None if is_read else "a comment changed where it cannot be told from code"


def _why_whitespace_counts(edit: Edit, after: Surroundings) -> str:
    """The matcher found edits, although no character but whitespace differs."""
    if after.tree.has_failed(edit.place.after, edit.place.after):
        what = "whitespace changed in code that does not parse"
    elif edit.kind != "move" and any(node.is_text for node in edit.nodes):
        what = "whitespace changed inside a string or other text"
    else:
        what = "whitespace changed how the code is read"
    return f"{what} (line {after.line_number(min(edit.place.after, len(after.text) - 1))})"


def _marks(pairs: list[GapPair], sides: tuple[Surroundings, Surroundings]) -> list[Edit]:
    """Edits for a doubt that has no one place. The wire says `changed` only if there is one."""
    edits = [edit for pair in pairs for edit in whitespace_edits(pair)]
    saving = Saving(sides, [], unvouched=True)
    edits = edits or [edit for doubt in saving.doubts() for edit in doubt.edits]
    before, after = ((0, len(side.text)) for side in sides)
    return edits or [Edit.between(sides[1].tree.root.kind, before, after, Place(0, 0))]
