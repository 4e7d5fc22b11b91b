"""One try at a structural diff: parse, match, derive the edits, judge."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from hostlib.diff.edit import Edit
from hostlib.diff.edits.broken import unfinished_edits
from hostlib.diff.edits.by_line import plainer_edits
from hostlib.diff.edits.derive import edits_of
from hostlib.diff.matching.passes import match
from hostlib.diff.options import MatchBudget, Options
from hostlib.diff.reparsing import IncrementalParser
from hostlib.diff.result import SyntaxProblem
from hostlib.diff.syntax_errors import errors_to_report, syntax_errors
from hostlib.diff.verdict.decision import (
    JudgedBlock,
    JudgedTrees,
    Verdict,
    decide,
    may_be_approved,
    unproven_edits,
)
from hostlib.errors import Fallback
from hostlib.records import NamedTuple
from hostlib.syntax.guards import check_block
from hostlib.syntax.languages import resolve
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.parsing import Deadline, Parsed, parse, parser_input
from hostlib.syntax.profile import Profile
from hostlib.syntax.source import Source
from hostlib.syntax.spacing import has_same_characters
from hostlib.syntax.tree import LazyTree

if TYPE_CHECKING:
    from hostlib.syntax.block import Block

# If a block fails for one of these reasons, just that block is compared as text. Any other reason
# gives the whole file a line diff.
_BLOCK_ONLY_CODES: Final = (
    "parse_error",
    "depth_limit_exceeded",
    "unsupported_language",
    "time_limit_exceeded",
)
# The share of `max_seconds` that parsing one block may take. A fence may hold text on which its
# grammar is very slow.
_BLOCK_SHARE: Final = 0.25


class _PendingEdits(NamedTuple):
    """The edits and the compared blocks of a file, before the verdict on the whole file."""

    edits: list[Edit]
    blocks: list[JudgedBlock]
    remark: str | None = None


class Attempt:
    """Owns the trees of a file and of its blocks. Any step may raise `Fallback`."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._is_strict = options.on_parse_error == "fallback"
        self.deadline = Deadline(options.max_seconds)
        self.budget = MatchBudget(options.max_graph_edges, self.deadline)
        self._trees: list[LazyTree] = []
        #: The file's syntax errors, kept so that a line diff can still report them.
        self.errors: tuple[SyntaxProblem, ...] = ()

    def close(self) -> None:
        for tree in self._trees:
            tree.close()

    def compare(
        self, before: Source, after: Source, profile: Profile, parser: IncrementalParser
    ) -> JudgedTrees:
        """Parse, match and judge two files or two blocks."""
        if before.hunks:
            return self._compare_hunks(before, after, profile)
        deadline, text = self._deadline_for(before), after.text
        parsed = parser.fresh(before.text, profile, deadline)
        old = self.tree(before, profile, parsed)
        if text == old.text:
            new, errors = self._after_side(old, after, parsed)
            return self._judged(old, new, _PendingEdits([], []), errors)
        # An incremental parse is fast, but can differ from a fresh one, so its tree is used only if
        # the verdict is "changed". It is not even tried if only whitespace differs, since an
        # approval is then likely.
        if not has_same_characters(old.text, text) and (
            quick := parser.incremental(parsed, text, profile, deadline)
        ):
            new, errors = self._after_side(old, after, quick)
            if new.has_error:
                found = _PendingEdits(unfinished_edits(old, new), [])
            else:
                found = self._find(old, new)
            if not may_be_approved(found.edits, found.blocks):
                return self._judged(old, new, found, errors)
        fresh = parse(text, profile, deadline, parsed.is_masked)
        # Text that is masked on just one side would be cut into other tokens, and so differ.
        if fresh.is_masked and parser_input(old.text, profile, True) != parsed.text:
            old = self.tree(before, profile, parse(old.text, profile, deadline, True))
        new, errors = self._after_side(old, after, fresh)
        edits = unfinished_edits(old, new)
        found = _PendingEdits(edits, []) if edits else self._find(old, new)
        return self._judged(old, new, found, errors)

    def compare_blocks(self, before: Block, after: Block) -> JudgedTrees | None:
        """Compare two blocks as two small files. Return None if they must be compared as text."""
        try:
            return self.compare(before, after, _profile_for(before, after), IncrementalParser())
        except Fallback as stop:
            self._raise_if_file_wide(stop)
            return None

    def edits_between(self, before: Node, after: Node) -> list[Edit]:
        """The edits inside two containers of one kind, from different files or blocks."""
        edits, blocks, _ = self._with_blocks_compared(edits_of(match(before, after, self.budget)))
        edits += unproven_edits(
            before, after, edits + [block.cover for block in blocks], self.budget
        )
        return edits + [edit for block in blocks for edit in block.verdict.edits]

    def tree(self, source: Source, profile: Profile, parsed: Parsed | None = None) -> SyntaxTree:
        parsed = parsed or parse(source.text, profile, self._deadline_for(source))
        self._trees.append(tree := LazyTree(source, profile, parsed, self.deadline))
        return tree

    def block_tree(self, block: Block) -> SyntaxTree | None:
        """Parse a block. Return None if it has no language, or does not parse."""
        try:
            tree = self.tree(block, _profile_for(block)) if block.language else None
        except Fallback as stop:
            self._raise_if_file_wide(stop)
            return None
        return None if tree and tree.has_error else tree

    def empty_tree(self, block: Block) -> SyntaxTree:
        """A tree with no nodes, for a text that is compared word by word."""
        profile = resolve("json")
        return self.tree(block, profile, parse(b"\n", profile, self.deadline))

    def _deadline_for(self, source: Source) -> Deadline:
        return self.deadline.part(_BLOCK_SHARE) if source.depth else self.deadline

    def _raise_if_file_wide(self, stop: Fallback) -> None:
        """Raise a block's `Fallback` if it concerns the whole file, as a limit on nodes does."""
        self.deadline.check()
        if stop.code not in _BLOCK_ONLY_CODES:
            raise stop

    def _after_side(
        self, old: SyntaxTree, source: Source, parsed: Parsed
    ) -> tuple[SyntaxTree, tuple[SyntaxProblem, ...]]:
        """Return the after side's tree, and the syntax errors of both sides.

        Raises `Fallback` if those errors are not to be tolerated, or there are too many nodes.
        """
        options, new = self._options, self.tree(source, old.profile, parsed)
        errors, errors_differ = syntax_errors(old, new, self.deadline)
        if not source.depth:
            self.errors = errors
        if (errors and source.is_excerpt) or (errors_differ and self._is_strict):
            raise Fallback("parse_error")
        if 0 < options.max_nodes < (count := max(old.node_count, new.node_count)):
            detail = f"{count} nodes, over {options.max_nodes}; raise max_nodes"
            raise Fallback("node_limit_exceeded", detail)
        return new, errors

    def _find(self, old: SyntaxTree, new: SyntaxTree) -> _PendingEdits:
        if old.profile.is_notebook and (found := self._in_notebooks(old, new)):
            return found
        found = self._with_blocks_compared(edits_of(match(old.root, new.root, self.budget)))
        if old.profile.follows_lines and not may_be_approved(found.edits, found.blocks):
            inner = [edit for block in found.blocks for edit in block.verdict.edits]
            # If two keys of a fenced block were swapped, a diff by line would show changed values.
            has_moved_code = any(edit.kind == "move" for edit in inner)
            if not has_moved_code and (plainer := plainer_edits(old, new, found.edits + inner)):
                return _PendingEdits(plainer, [])
        return found

    # Most files hold no other language, so `blocks/` is imported only where it is needed.

    def _with_blocks_compared(self, edits: list[Edit]) -> _PendingEdits:
        if not any(edit.may_hold_code for edit in edits):
            return _PendingEdits(edits, [])
        from hostlib.diff.blocks.comparing import BlockComparer

        return _PendingEdits(*BlockComparer(self).compare_all(edits))

    def _compare_hunks(self, before: Source, after: Source, profile: Profile) -> JudgedTrees:
        """Compare a file that is known only from a patch's hunks.

        No syntax errors are reported, since a hunk seldom parses by itself.
        """
        from hostlib.diff.blocks.hunks import hunk_edits

        nothing = parse(b"\n", profile, self.deadline)
        trees = self.tree(before, profile, nothing), self.tree(after, profile, nothing)
        return JudgedTrees(trees, Verdict("changed", None, hunk_edits(trees, self)), (), None)

    def _in_notebooks(self, old: SyntaxTree, new: SyntaxTree) -> _PendingEdits | None:
        from hostlib.diff.blocks.comparing import BlockComparer
        from hostlib.diff.blocks.notebook import NotebookComparer
        from hostlib.syntax.notebook import notebook_in

        before, after = notebook_in(old), notebook_in(new)
        if not (before and after):
            return None
        found = NotebookComparer(before, after, BlockComparer(self), self.budget)
        remark = "the sources of its cells are the same" if found.has_same_sources else None
        return _PendingEdits(found.edits, found.blocks, remark)

    def _judged(
        self,
        old: SyntaxTree,
        new: SyntaxTree,
        found: _PendingEdits,
        errors: tuple[SyntaxProblem, ...],
    ) -> JudgedTrees:
        verdict = decide(old, new, found.edits, self.budget, found.blocks)
        # The wire response cannot say that errors were tolerated, and its callers approve a file
        # that has no changes. So such a file gets a line diff.
        if errors and self._is_strict and not verdict.edits:
            raise Fallback("parse_error")
        if len(verdict.edits) > 1 and (old.profile.hosts or old.profile.is_notebook):
            from hostlib.diff.blocks.moves import with_moves_between_blocks

            edits = with_moves_between_blocks(verdict.edits, (old, new), self)
            verdict = verdict._replace(edits=edits)
        if inner := [error for block in found.blocks for error in block.errors]:
            errors = errors_to_report([*errors, *inner])
        return JudgedTrees((old, new), verdict, errors, found.remark)


def _profile_for(*blocks: Block) -> Profile:
    profile = resolve(blocks[0].language)
    for block in blocks:
        check_block(block.text, profile)
    return profile
