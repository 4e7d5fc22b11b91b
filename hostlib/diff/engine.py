"""One diff from start to finish: a structural attempt, or else the line fallback."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Final, NamedTuple

from hostlib.diff.attempt import Attempt
from hostlib.diff.edits.derive import in_reading_order
from hostlib.diff.edits.edit import Edit
from hostlib.diff.inputs import Inputs, Side
from hostlib.diff.options import Options
from hostlib.diff.reparsing import Parser
from hostlib.diff.responses import line_response, structural_response
from hostlib.diff.result import StructuralDiff
from hostlib.errors import Fallback
from hostlib.syntax.node import SyntaxTree

# Writing the response cannot be interrupted, so its time must be left.
_SECONDS_PER_CHANGE: Final = 1e-5


class Comparison(NamedTuple):
    """A response, and for a structural one what it was made from: an edit for each change."""

    diff: StructuralDiff
    trees: tuple[SyntaxTree, SyntaxTree] | None = None
    edits: tuple[Edit, ...] = ()
    #: It can parse the blocks that the diff had no need to.
    attempt: Attempt | None = None


_PARSER: Final = Parser()


def diff(before: Side, after: Side, options: Options, parser: Parser = _PARSER) -> StructuralDiff:
    with comparing(before, after, options, parser) as comparison:
        return comparison.diff


@contextmanager
def comparing(
    before: Side, after: Side, options: Options, parser: Parser = _PARSER
) -> Iterator[Comparison]:
    """Compare two sides. The trees and the edits are good only inside the block."""
    inputs = Inputs(before, after, options)
    with closing(Attempt(options)) as attempt:
        try:
            comparison = _compare(inputs, attempt, parser)
        except Fallback as stop:
            reason = Fallback(stop.code, stop.detail)  # Its traceback would keep the trees alive.
        else:
            yield comparison
            return
    yield Comparison(line_response(inputs, reason, attempt.errors))


def give_up(before: Side, after: Side, options: Options, reason: Fallback) -> StructuralDiff:
    """The line diff for an attempt whose worker was lost."""
    return line_response(Inputs(before, after, options), reason)


def _compare(inputs: Inputs, attempt: Attempt, parser: Parser) -> Comparison:
    outcome = attempt.compare(inputs.old, inputs.new, inputs.profile(), parser)
    edits = in_reading_order(outcome.verdict.edits)
    attempt.deadline.check(len(edits) * _SECONDS_PER_CHANGE)
    return Comparison(
        structural_response(inputs, outcome, edits), outcome.trees, tuple(edits), attempt
    )
