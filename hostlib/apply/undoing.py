"""Undoes some edits of an alignment. Reverts, code actions and split patches all come here."""

from collections.abc import Collection, Sequence
from typing import Final

from hostlib.apply.checking import Checker, growing_sets
from hostlib.apply.drafting import Drafts, drafts
from hostlib.apply.notebook import notebook_drafts
from hostlib.apply.outline import LineOutline, code_rows
from hostlib.diff.engine import Comparison
from hostlib.diff.result import Change
from hostlib.diff.verdict.decision import why_never_approved
from hostlib.errors import HostlibError
from hostlib.syntax.cell_page import pages_of
from hostlib.syntax.node import SyntaxTree

_NAMED_CHANGES: Final = 5


class ConflictError(HostlibError):
    """Some edits cannot be undone correctly without others."""

    #: The indexes of the smallest set found that holds those edits and can be undone. It is empty
    #: if none was found.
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
        self._outlines = [LineOutline(), LineOutline()]
        if trees and _may_reindent(*trees):
            self._outlines = [LineOutline(code_rows(tree)) for tree in trees]

    def result(self, chosen: set[int]) -> bytes:
        texts = self._drafts(chosen)
        if not self._comparison.trees:
            return texts.tidy
        return Checker(self._comparison).best(texts, chosen)

    def partners(self, chosen: set[int]) -> set[int]:
        """Return the chosen edits with the others that they need, or nothing if no set works."""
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


def _may_reindent(old: SyntaxTree, new: SyntaxTree) -> bool:
    """False for prose, and for a file whose layout is never approved: its margins are content."""
    is_prose = new.profile.follows_lines and new.profile.columns_matter
    return not (is_prose or why_never_approved(old, new))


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
