"""The verdict. A file is approved only if each difference is proven to be layout or prose."""

from collections.abc import Iterator, Sequence
from typing import Final

from hostlib.diff.align.alignment import OUTSIDE_MOVES, Alignment
from hostlib.diff.edit import Edit, Marked, OffsetPair
from hostlib.diff.edits import broken
from hostlib.diff.options import MatchBudget
from hostlib.diff.result import Classification, SyntaxProblem
from hostlib.diff.verdict.doubts import Doubt, objection_to, whitespace_edits
from hostlib.diff.verdict.opinions import real_parser_objection, second_lexer_objection
from hostlib.diff.verdict.saved_as import SavedAsChecker
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.diff.verdict.walk import GapPair, differing_gaps
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.spacing import has_same_characters

# A move this short comes from a changed space, as the `-1` does when `f - 1` becomes `f -1`.
_FEW_TOKENS_BYTES: Final = 16
# When the real parser or the second lexer objects, it does not say where. So the changed gaps are
# marked, up to this many.
_MAX_MARKED_GAPS: Final = 100


class Verdict(NamedTuple):
    classification: Classification
    #: Why a difference that looks harmless is a change.
    reason: str | None
    #: The matcher's edits, and edits that mark such differences. It is empty only if the file is
    #: unchanged or `formatting_only`.
    edits: list[Edit]


class JudgedTrees(NamedTuple):
    """The trees of two files or blocks, with the verdict on them and their syntax errors."""

    trees: tuple[SyntaxTree, SyntaxTree]
    verdict: Verdict
    errors: tuple[SyntaxProblem, ...]
    remark: str | None


class JudgedBlock(NamedTuple):
    """Two blocks that were compared in their own language. The edits are in outer offsets."""

    #: An edit that spans both blocks, so that the outer language's rules skip them.
    cover: Edit
    verdict: Verdict
    errors: tuple[SyntaxProblem, ...]


def decide(
    old: SyntaxTree,
    new: SyntaxTree,
    edits: list[Edit],
    budget: MatchBudget,
    blocks: Sequence[JudgedBlock] = (),
) -> Verdict:
    """Give the verdict on two trees, from the matcher's edits and the verdicts on their blocks.

    The numbers are those of the list in docs/verdicts.md, "What is approved".
    """
    if old.source.data == new.source.data:
        return Verdict("unchanged", None, [])
    found = _Findings(old, new, edits, blocks, budget)

    # 1. No token but a comment differs, and no code has another parent.
    # 8. Each script, style or cell that differs is approved. The caller has judged those already.
    if not may_be_approved(edits, blocks):
        return found.changed()

    # 2. Each gap between two tokens changed only in ways that a rule of the profile calls safe.
    if found.never_approve_reason or found.gap_doubts:
        return found.changed(found.never_approve_reason)

    # 3. What changed in comments is prose. Step 2 searched the comments of each changed gap for
    #    directives, so it remains to check that no comment changed outside those gaps.
    if not _all_lie_in_gaps(edits, found.gaps):
        return found.changed("a comment changed where it cannot be told from code")

    # 4. Line ends, the BOM and the final newline are the same, or a rule allows the change.
    if found.saving_doubts:
        return found.changed()

    # 5. No other reader can tell. This needs no check of its own: the signs of such a reader are
    #    among the unsafe rules, which steps 2 and 4 applied.

    # 6. If there is a syntax error, nothing differs in the code that does not parse, and a second
    #    lexer agrees.
    if broken.differ_where_broken(old, new):
        # One mark is enough: free-form code that does not parse has usually just been respaced.
        in_broken_code = [pair for pair in found.gaps if new.has_failed(*pair.ranges[1])]
        reason = "something changed in code that does not parse"
        return found.changed(reason, suspects=(in_broken_code or found.gaps)[:1])
    if objection := second_lexer_objection(*found.sides, has_same_comments=not edits):
        return found.changed(objection, suspects=found.gaps[:_MAX_MARKED_GAPS])

    # 7. The real parser agrees.
    if objection := real_parser_objection(old, new, found.covers, budget.deadline):
        return found.changed(objection, suspects=found.gaps[:_MAX_MARKED_GAPS])

    return Verdict("comments_only" if found.edits else "formatting_only", None, found.edits)


class _Findings:
    """All that differs between two sides, and what the profile's rules have against it.

    Everything is found before `decide` takes its first step, since a file that fails one step must
    still show each difference that fails another.
    """

    def __init__(
        self,
        old: SyntaxTree,
        new: SyntaxTree,
        edits: list[Edit],
        blocks: Sequence[JudgedBlock],
        budget: MatchBudget,
    ) -> None:
        self._matcher_edits, self._blocks = edits, blocks
        self.sides = Surroundings(old), Surroundings(new)
        self.covers = [block.cover for block in blocks]
        self.never_approve_reason = why_never_approved(old, new)

        # The search for changed gaps skips over edits. But if the file may yet be approved, its
        # edits are all to comments, and those must be judged as parts of their gaps.
        if may_be_approved(edits, blocks) and not self.never_approve_reason:
            skipped, comment_edits = self.covers, edits
        else:
            skipped, comment_edits = edits + self.covers, []
        #: The gaps that differ between the two sides.
        self.gaps = list(_changed_gaps(self.sides, (old.root, new.root), skipped, budget))
        self.gap_doubts = list(_gap_doubts(self.gaps, comment_edits, budget))

        #: The matcher's edits, those inside the blocks, and those that mark the doubts.
        self.edits = edits + [edit for doubt in self.gap_doubts for edit in doubt.edits]
        self.edits += [edit for block in blocks for edit in block.verdict.edits]
        saving = SavedAsChecker(self.sides, self.edits, bool(self.never_approve_reason))
        self.saving_doubts = list(saving.doubts())
        self.edits += [edit for doubt in self.saving_doubts for edit in doubt.edits]

    def changed(self, reason: str | None = None, suspects: list[GapPair] | None = None) -> Verdict:
        """Return the verdict "changed", with at least one edit.

        `reason` is given if the findings have no reasons of their own. If they have no edits, the
        `suspects` are marked, which by default are all the changed gaps.
        """
        edits = self.edits or _fallback_marks(suspects or self.gaps, self.sides)
        return Verdict("changed", "; ".join(self._reasons()) or reason, edits)

    def _reasons(self) -> list[str]:
        """Return every reason about how the file is saved, and the first of a gap and a block."""
        in_text = [doubt.reason for doubt in self.gap_doubts[:1]]
        in_text += [block.verdict.reason for block in self._blocks if block.verdict.reason][:1]
        if not in_text and self._has_whitespace_changed_code():
            first = self._matcher_edits[0]
            in_text = [self.never_approve_reason or _why_whitespace_counts(first, self.sides[1])]
        return [doubt.reason for doubt in self.saving_doubts] + in_text

    def _has_whitespace_changed_code(self) -> bool:
        """True if the matcher found code changed, although the texts differ only in whitespace."""
        edits, (old, new) = self._matcher_edits, self.sides
        if not edits or may_be_approved(edits, self._blocks):
            return False
        return has_same_characters(old.text, new.text)


def may_be_approved(edits: list[Edit], blocks: Sequence[JudgedBlock]) -> bool:
    """True if the matcher found no change but to comments, and each block is approved."""
    return all(map(is_comment_edit, edits)) and all(
        block.verdict.classification != "changed" for block in blocks
    )


def unproven_edits(before: Node, after: Node, edits: list[Edit], budget: MatchBudget) -> list[Edit]:
    """Return edits for the whitespace that no rule calls layout, in nodes of different files."""
    sides = Surroundings(before.tree), Surroundings(after.tree)
    gaps = list(_changed_gaps(sides, (before, after), edits, budget))
    return [edit for doubt in _gap_doubts(gaps, [], budget) for edit in doubt.edits]


def why_never_approved(old: SyntaxTree, new: SyntaxTree) -> str | None:
    """Say why no change to these texts can be approved, or return None if the rules apply."""
    profile = new.profile
    if profile.layout == "unknown" or not profile.safe:
        lack = "no profile" if profile.layout == "unknown" else "no safe rule"
        return f"{profile.name} has {lack}, so nothing vouches for its whitespace or comments"
    if not (old.source.is_decoded and new.source.is_decoded):
        return "nothing vouches for the whitespace or comments of a file that does not decode"
    return old.source.never_approve_reason or new.source.never_approve_reason


def is_comment_edit(edit: Edit) -> bool:
    # The node of a half-typed line also counts as a comment, so that it is compared word by word.
    # Unlike a real comment, it has no parent.
    return bool(edit.nodes) and all(node.is_comment and node.parent for node in edit.nodes)


def _changed_gaps(
    sides: tuple[Surroundings, Surroundings],
    nodes: tuple[Node, Node],
    skipped: list[Edit],
    budget: MatchBudget,
) -> Iterator[GapPair]:
    """Yield the gaps that differ in two nodes, outside the `skipped` edits but inside moves."""
    old, new = nodes
    if not (old.tree.source.utf8 and new.tree.source.utf8) and skipped:
        return
    extents = (old.start, old.end), (new.start, new.end)
    alignment = Alignment(old.tree.source, new.tree.source, skipped, extents)
    with_comments = not why_never_approved(old.tree, new.tree)
    for owner in (OUTSIDE_MOVES, *alignment.moves):
        if owner != OUTSIDE_MOVES and _is_tiny_move(skipped[owner], old.tree, new.tree):
            continue
        for pair in differing_gaps(sides, alignment.kept(owner), with_comments=with_comments):
            budget.spend(0)
            yield pair


def _is_tiny_move(move: Edit, old: SyntaxTree, new: SyntaxTree) -> bool:
    """True for a move of a few tokens on one line. Its own mark already shows their spacing."""
    assert move.before and move.after
    texts = old.text[slice(*move.before)], new.text[slice(*move.after)]
    return all(len(text) <= _FEW_TOKENS_BYTES and b"\n" not in text for text in texts)


def _gap_doubts(
    gaps: list[GapPair], comment_edits: list[Edit], budget: MatchBudget
) -> Iterator[Doubt]:
    """Yield a doubt for each gap whose change is not proven to be layout or prose.

    A gap that one of the `comment_edits` already marks gets no edits of its own.
    """
    marked = Marked(edit.ranges for edit in comment_edits)
    for pair in gaps:
        budget.spend(0)
        old, new, _ = pair
        if reason := why_never_approved(old.side.tree, new.side.tree) or objection_to(pair):
            is_marked = marked.overlap(*pair.ranges)
            yield Doubt(reason, [] if is_marked else whitespace_edits(pair))


def _all_lie_in_gaps(edits: list[Edit], gaps: list[GapPair]) -> bool:
    judged = Marked(pair.ranges for pair in gaps)
    return all(judged.overlap(*edit.ranges) for edit in edits)


def _why_whitespace_counts(edit: Edit, after: Surroundings) -> str:
    """Say why the matcher found an edit in texts that differ only in whitespace."""
    if after.tree.has_failed(edit.place.after, edit.place.after):
        what = "whitespace changed in code that does not parse"
    elif edit.kind != "move" and any(node.is_text for node in edit.nodes):
        what = "whitespace changed inside a string or other text"
    else:
        what = "whitespace changed how the code is read"
    return f"{what} (line {after.line_number(min(edit.place.after, len(after.text) - 1))})"


def _fallback_marks(pairs: list[GapPair], sides: tuple[Surroundings, Surroundings]) -> list[Edit]:
    """Return edits for a changed file that has none, since the wire says `changed` only with one.

    They mark the whitespace of the gaps, or else how the file is saved, or else the whole file.
    """
    edits = [edit for pair in pairs for edit in whitespace_edits(pair)]
    saving = SavedAsChecker(sides, [], is_never_approved=True)
    edits = edits or [edit for doubt in saving.doubts() for edit in doubt.edits]
    before, after = ((0, len(side.text)) for side in sides)
    return edits or [Edit.between(sides[1].tree.root.kind, before, after, OffsetPair(0, 0))]
