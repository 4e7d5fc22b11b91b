"""Syntax-aware diffs: which nodes were inserted, deleted, replaced or moved."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hostlib import memory as memory
    from hostlib import pack as pack
    from hostlib.api import call
    from hostlib.apply import revert_changes
    from hostlib.diff.result import (
        Change,
        Limits,
        LineDiff,
        Span,
        StructuralDiff,
        Summary,
        SyntaxProblem,
    )
    from hostlib.errors import HostlibError
    from hostlib.lockfiles import LockWarning
    from hostlib.memory import memory_diff, memory_evolve, memory_history
    from hostlib.pack import pack_diff, pack_seal
    from hostlib.render.formats import render_review
    from hostlib.review.analysis.enclosing import definition_text
    from hostlib.review.diffing import review_diff
    from hostlib.review.results.anchors import Anchor, Anchors
    from hostlib.review.results.findings import Cause, InterfaceChange, LooseEnd, LooseEndSearch
    from hostlib.review.results.review import (
        ChangeNote,
        Conflict,
        CrossFileMove,
        Enclosing,
        Example,
        FileReview,
        Group,
        LeftOut,
        Rename,
        Review,
    )
    from hostlib.review.results.symbols import ChangesetSummary, FileWarning, Symbol, SymbolChange
    from hostlib.review.symbols.changeset import changeset_summary
    from hostlib.review.symbols.signatures import SignatureChanges, signature_changes
    from hostlib.sources.entry import FileChange
    from hostlib.structural import diff_text, structural_diff
    from hostlib.view import AlignedView, Line, Mark, Notice, Row

__version__ = "0.1.0"

__all__ = [
    "AlignedView",
    "Anchor",
    "Anchors",
    "Cause",
    "Change",
    "ChangeNote",
    "ChangesetSummary",
    "Conflict",
    "CrossFileMove",
    "Enclosing",
    "Example",
    "FileChange",
    "FileReview",
    "FileWarning",
    "Group",
    "HostlibError",
    "InterfaceChange",
    "LeftOut",
    "Limits",
    "Line",
    "LineDiff",
    "LockWarning",
    "LooseEnd",
    "LooseEndSearch",
    "Mark",
    "Notice",
    "Rename",
    "Review",
    "Row",
    "SignatureChanges",
    "Span",
    "StructuralDiff",
    "Summary",
    "Symbol",
    "SymbolChange",
    "SyntaxProblem",
    "call",
    "changeset_summary",
    "definition_text",
    "diff_text",
    "memory_diff",
    "memory_evolve",
    "memory_history",
    "pack_diff",
    "pack_seal",
    "render_review",
    "revert_changes",
    "review_diff",
    "signature_changes",
    "structural_diff",
]

# Loaded on first use: importing pydantic alone would triple the start-up of `hostlib diff`.
_EXPORTS_BY_MODULE = {
    "api": ("call",),
    "apply": ("revert_changes",),
    "diff.result": (
        "Change",
        "Limits",
        "LineDiff",
        "Span",
        "StructuralDiff",
        "Summary",
        "SyntaxProblem",
    ),
    "errors": ("HostlibError",),
    "memory": ("memory_diff", "memory_evolve", "memory_history"),
    "pack": ("pack_diff", "pack_seal"),
    "render.formats": ("render_review",),
    "review.results.anchors": ("Anchor", "Anchors"),
    "review.results.findings": ("Cause", "InterfaceChange", "LooseEnd", "LooseEndSearch"),
    "review.symbols.changeset": ("changeset_summary",),
    "review.results.symbols": ("ChangesetSummary", "FileWarning", "Symbol", "SymbolChange"),
    "lockfiles": ("LockWarning",),
    "review.diffing": ("review_diff",),
    "review.analysis.enclosing": ("definition_text",),
    "review.results.review": (
        "ChangeNote",
        "Conflict",
        "CrossFileMove",
        "Enclosing",
        "Example",
        "FileReview",
        "Group",
        "LeftOut",
        "Rename",
        "Review",
    ),
    "review.symbols.signatures": ("SignatureChanges", "signature_changes"),
    "sources.entry": ("FileChange",),
    "structural": ("diff_text", "structural_diff"),
    "view": ("AlignedView", "Line", "Mark", "Notice", "Row"),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in ("memory", "pack"):
            return import_module(f"hostlib.{name}")
        for module, names in _EXPORTS_BY_MODULE.items():
            if name in names:
                globals()[name] = value = getattr(import_module(f"hostlib.{module}"), name)
                return value
        raise AttributeError(f"module 'hostlib' has no attribute '{name}'")

    def __dir__():
        return sorted({*globals(), *__all__})
