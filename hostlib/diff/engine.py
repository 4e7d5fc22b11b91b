"""One diff from start to finish: parse, match, derive the edits, judge; or else fall back."""

import gc
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Final, NamedTuple

from hostlib.diff.edits.derive import edits_of, in_reading_order
from hostlib.diff.edits.edit import Edit
from hostlib.diff.edits.unfinished import unfinished_edits
from hostlib.diff.inputs import Inputs, Side
from hostlib.diff.matching.passes import match
from hostlib.diff.options import Budget, Options
from hostlib.diff.reparsing import Parser
from hostlib.diff.responses import line_response, structural_response
from hostlib.diff.result import StructuralDiff, SyntaxProblem
from hostlib.diff.syntax_errors import syntax_errors
from hostlib.diff.verdict.decision import decide, may_be_approved, unproven_edits
from hostlib.errors import Fallback
from hostlib.syntax.node import Node
from hostlib.syntax.parsing import Deadline, Parsed, parse
from hostlib.syntax.spacing import has_same_characters
from hostlib.syntax.tree import SyntaxTree

# Writing the response cannot be interrupted, so its time must be left.
_SECONDS_PER_CHANGE: Final = 1e-5


class Comparison(NamedTuple):
    """A response, and for a structural one what it was made from: an edit for each change."""

    diff: StructuralDiff
    trees: tuple[SyntaxTree, SyntaxTree] | None = None
    edits: tuple[Edit, ...] = ()


_PARSER: Final = Parser()


def diff(before: Side, after: Side, options: Options, parser: Parser = _PARSER) -> StructuralDiff:
    with collector_paused():
        with comparing(before, after, options, parser) as comparison:
            result = comparison.diff
        del comparison
    return result


@contextmanager
def collector_paused() -> Iterator[None]:
    """A diff makes many nodes and frees them all itself: to collect meanwhile is pure cost."""
    if not gc.isenabled():  # The caller's choice, or another thread's pause: not ours to end.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def comparing(
    before: Side, after: Side, options: Options, parser: Parser = _PARSER
) -> Iterator[Comparison]:
    """Compare two sides. The trees and the edits are good only inside the block."""
    inputs = Inputs(before, after, options)
    with closing(_Attempt(inputs, parser)) as attempt:
        try:
            comparison = attempt.compare()
        except Fallback as stop:
            reason = Fallback(stop.code, stop.detail)  # Its traceback would keep the trees alive.
        else:
            yield comparison
            return
    yield Comparison(line_response(inputs, reason, attempt.errors))


def give_up(before: Side, after: Side, options: Options, reason: Fallback) -> StructuralDiff:
    """The line diff for an attempt whose worker was lost."""
    return line_response(Inputs(before, after, options), reason)


def edits_between(before: Node, after: Node, budget: Budget) -> list[Edit]:
    """The edits inside two containers of one kind, from different files, in reading order."""
    edits = edits_of(match(before, after, budget))
    return in_reading_order(edits + unproven_edits(before, after, edits, budget))


class _Attempt:
    """One try at a structural diff. Any step may raise `Fallback`."""

    def __init__(self, inputs: Inputs, parser: Parser) -> None:
        self._inputs, self._parser = inputs, parser
        self._deadline = Deadline(inputs.options.max_seconds)
        self._trees: list[SyntaxTree] = []
        self.errors: tuple[SyntaxProblem, ...] = ()

    def close(self) -> None:
        for tree in self._trees:
            tree.close()

    def compare(self) -> Comparison:
        inputs, deadline = self._inputs, self._deadline
        profile, old_text, text = inputs.profile(), inputs.old.text, inputs.new.text
        parsed = self._parser.fresh(old_text, profile, deadline)
        old = SyntaxTree(inputs.old, profile, parsed, deadline, exists=inputs.before.exists)
        self._trees.append(old)
        if text == old_text:
            return self._judged(old, self._new_tree(old, parsed), [], self._budget())
        # No approval rests on a tree that was built from another, and nor does a match of code
        # with errors. A change of whitespace alone would come to that, so it is not tried.
        if not has_same_characters(old_text, text) and (
            quick := self._parser.incremental(parsed, text, profile, deadline)
        ):
            new, budget = self._new_tree(old, quick), self._budget()
            edits = unfinished_edits(old, new) if new.has_error else _matched(old, new, budget)
            if not may_be_approved(edits):
                return self._judged(old, new, edits, budget)
        new, budget = self._new_tree(old, parse(text, profile, deadline)), self._budget()
        edits = unfinished_edits(old, new) or _matched(old, new, budget)
        return self._judged(old, new, edits, budget)

    def _budget(self) -> Budget:
        return Budget(self._inputs.options.max_graph_edges, self._deadline)

    def _new_tree(self, old: SyntaxTree, parsed: Parsed) -> SyntaxTree:
        """The after side, if both pass the checks that come after parsing."""
        inputs, options = self._inputs, self._inputs.options
        new = SyntaxTree(
            inputs.new, old.profile, parsed, self._deadline, exists=inputs.after.exists
        )
        self._trees.append(new)
        self.errors = syntax_errors(old, new)
        if self.errors and options.on_parse_error == "fallback":
            raise Fallback("parse_error")
        if 0 < options.max_nodes < (count := max(old.node_count, new.node_count)):
            detail = f"{count} nodes, over {options.max_nodes}; raise max_nodes"
            raise Fallback("node_limit_exceeded", detail)
        return new

    def _judged(
        self, old: SyntaxTree, new: SyntaxTree, edits: list[Edit], budget: Budget
    ) -> Comparison:
        verdict = decide(old, new, edits, budget)
        verdict = verdict._replace(edits=in_reading_order(verdict.edits))
        self._deadline.check(len(verdict.edits) * _SECONDS_PER_CHANGE)
        response = structural_response(self._inputs, (old, new), verdict, self.errors)
        return Comparison(response, (old, new), tuple(verdict.edits))


def _matched(old: SyntaxTree, new: SyntaxTree, budget: Budget) -> list[Edit]:
    return edits_of(match(old.root, new.root, budget))
