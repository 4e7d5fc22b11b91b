"""One diff from start to finish: a structural attempt, or else the line fallback."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Final

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.attempt import Attempt
from hostlib.diff.edits.derive import in_reading_order
from hostlib.diff.inputs import DiffSide, Inputs
from hostlib.diff.options import Options
from hostlib.diff.reparsing import IncrementalParser
from hostlib.diff.responses import line_response, structural_response
from hostlib.diff.result import StructuralDiff, SyntaxProblem
from hostlib.errors import Fallback
from hostlib.records import NamedTuple
from hostlib.syntax.node import SyntaxTree

# Building the response cannot be interrupted, so this much time is reserved for it.
_SECONDS_PER_CHANGE: Final = 1e-5


class Comparison(NamedTuple):
    """The response and the alignment of a diff. A structural diff has its trees too."""

    diff: StructuralDiff
    alignment: Alignment
    trees: tuple[SyntaxTree, SyntaxTree] | None = None
    #: Callers use this to parse the blocks that the diff did not need.
    attempt: Attempt | None = None


_PARSER: Final = IncrementalParser()


def diff(
    before: DiffSide, after: DiffSide, options: Options, parser: IncrementalParser = _PARSER
) -> StructuralDiff:
    with comparing(before, after, options, parser) as comparison:
        return comparison.diff


@contextmanager
def comparing(
    before: DiffSide, after: DiffSide, options: Options, parser: IncrementalParser = _PARSER
) -> Iterator[Comparison]:
    """Compare two sides. The trees and the edits' nodes are valid only inside the `with`."""
    inputs = Inputs(before, after, options)
    with closing(Attempt(options)) as attempt:
        try:
            comparison = _compare(inputs, attempt, parser)
        except Fallback as stop:
            reason = Fallback(stop.code, stop.detail)  # A traceback would keep the trees alive.
        else:
            yield comparison
            return
    yield _by_line(inputs, reason, attempt.errors)


def give_up(before: DiffSide, after: DiffSide, options: Options, reason: Fallback) -> Comparison:
    """Make a line diff with no structural attempt, as when a worker has died."""
    return _by_line(Inputs(before, after, options), reason, ())


def _by_line(inputs: Inputs, reason: Fallback, errors: tuple[SyntaxProblem, ...]) -> Comparison:
    alignment = LineAlignment(inputs.old, inputs.new)
    return Comparison(line_response(inputs, alignment, reason, errors), alignment)


def _compare(inputs: Inputs, attempt: Attempt, parser: IncrementalParser) -> Comparison:
    outcome = attempt.compare(inputs.old, inputs.new, inputs.profile(), parser)
    edits = in_reading_order(outcome.verdict.edits)
    attempt.deadline.check(len(edits) * _SECONDS_PER_CHANGE)
    alignment = Alignment(inputs.old, inputs.new, edits)
    response = structural_response(inputs, alignment, outcome)
    return Comparison(response, alignment, outcome.trees, attempt)
