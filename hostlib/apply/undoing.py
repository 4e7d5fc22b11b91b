"""The one function that applies some of an alignment's edits. Every kind of undo calls it."""

from collections.abc import Collection, Sequence
from typing import Final

from hostlib.apply.checking import Checker, growing_sets
from hostlib.apply.drafting import Drafts, drafts
from hostlib.apply.notebook import notebook_drafts
from hostlib.apply.outline import Outline, code_rows
from hostlib.diff.engine import Comparison
from hostlib.diff.result import Change
from hostlib.diff.verdict.decision import why_unvouched
from hostlib.errors import HostlibError
from hostlib.syntax.cell_page import pages_of
from hostlib.syntax.node import SyntaxTree

_NAMED_CHANGES: Final = 5


class ConflictError(HostlibError):
    """Some edits cannot be undone rightly by themselves."""

    #: The indexes of the fewest edits that were found to work together with them, if any were.
    together: Collection[int] = ()


def undone(comparison: Comparison, chosen: Collection[int]) -> bytes:
    """The after side's bytes with some edits undone. Call it while the comparison's trees live."""
    undoer = _Undoer(comparison)
    try:
        return undoer.result(set(chosen))
    except HostlibError as error:
        if error.kind != "conflict":
            raise
        together = undoer.partners(set(chosen))
        advice = _advice([comparison.diff.changes[index] for index in sorted(together)])
        conflict = ConflictError("conflict", f"{error.cause}; {advice}")
        conflict.together = together
        raise conflict from None


class _Undoer:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, trees = comparison, comparison.trees
        self._pages = trees and pages_of(trees)
        self._outlines = [Outline(), Outline()]
        if trees and _has_free_margins(*trees):
            self._outlines = [Outline(code_rows(tree)) for tree in trees]

    def result(self, chosen: set[int]) -> bytes:
        texts = self._drafts(chosen)
        return (
            Checker(self._comparison).best(texts, chosen) if self._comparison.trees else texts.tidy
        )

    def partners(self, chosen: set[int]) -> set[int]:
        """The chosen edits and those that they need. Empty if no such set is found."""
        sets = growing_sets(self._comparison.alignment, chosen)
        return next(filter(self._works, sets), set())

    def _works(self, chosen: set[int]) -> bool:
        try:
            self.result(chosen)
        except HostlibError:
            return False
        return True

    def _drafts(self, chosen: set[int]) -> Drafts:
        _, alignment, trees, attempt = self._comparison
        if self._pages and trees and attempt:
            return notebook_drafts(alignment, self._outlines, self._pages, attempt, chosen)
        return drafts(alignment, self._outlines, chosen)


def _has_free_margins(old: SyntaxTree, new: SyntaxTree) -> bool:
    """In prose, and where nothing vouches for layout, a margin is a part of its line's text."""
    is_prose = new.profile.follows_lines and new.profile.columns_matter
    return not (is_prose or why_unvouched(old, new))


def _advice(together: Sequence[Change]) -> str:
    if not together:
        return "it must be undone by hand"
    names = [
        f"the {change.kind} at {'line' if change.after else 'old line'} {span.start_row + 1}, "
        f"column {span.start_col + 1}"
        for change in together[:_NAMED_CHANGES]
        if (span := change.after or change.before)
    ]
    more = f"; and {len(together) - len(names):,} more" if len(together) > len(names) else ""
    return f"these must go together: {'; '.join(names)}{more}"
