"""The response of `review.diff`, as typed values."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

from hostlib.diff.result import (
    TYPED_ONLY,
    Change,
    Classification,
    Span,
    StructuralDiff,
    SyntaxProblem,
)
from hostlib.view import AlignedView

Status = Literal["added", "deleted", "modified", "renamed", "unmerged"]
FileKind = Literal["text", "binary", "generated", "symlink", "submodule", "unreadable"]


@dataclass(frozen=True)
class FileChange:
    """A file to review. A side that does not exist is None."""

    path: str
    before: str | bytes | None = None
    after: str | bytes | None = None
    #: The path before a rename.
    old_path: str | None = None
    language: str | None = None


@dataclass(frozen=True)
class ChangeNote:
    """What the review knows of the change at the same index of a file's `structural_diff`."""

    #: The innermost definition that holds the change, or that it is, as in `Cart.total`.
    definition: str | None
    #: An index into `renames`, if the change is one use of a new name.
    rename: int | None = None
    #: True if the change is wholly explained by `cross_file_moves`.
    moved_across_files: bool = False


@dataclass(frozen=True)
class FileReview:
    """One changed path."""

    path: str
    old_path: str | None
    status: Status
    kind: FileKind
    #: "changed" unless it is known to be less. It speaks of content and mode, not of the path.
    classification: Classification
    old_mode: str | None
    new_mode: str | None
    #: A side has syntax errors, and was compared all the same.
    errors_tolerated: bool
    #: For a person: a link's targets, a submodule's commits, why a file was not read.
    remark: str | None
    structural_diff: StructuralDiff | None
    notes: tuple[ChangeNote, ...]
    before: bytes = field(default=b"", repr=False, metadata=TYPED_ONLY)
    after: bytes = field(default=b"", repr=False, metadata=TYPED_ONLY)
    #: Why a difference that looks harmless is a change: "line ends became CRLF in a script".
    reason: str | None = None
    syntax_errors: tuple[SyntaxProblem, ...] = ()


@dataclass(frozen=True)
class CrossFileMove:
    """A node that left one file for another, where it also counts as a delete and an insert."""

    node_kind: str
    name: str | None
    before: Span
    after: Span
    #: The edits made inside it.
    changes: tuple[Change, ...]


@dataclass(frozen=True)
class Rename:
    """A name that was changed where it is defined or bound, with that place."""

    old_name: str
    new_name: str
    count: int
    span: Span


@dataclass(frozen=True)
class Review:
    """Every changed file, in the order of their paths."""

    #: The commits compared, where there are such.
    base: str | None
    head: str | None
    #: The strongest class of any file. A file that is renamed makes it "changed".
    classification: Classification
    files: tuple[FileReview, ...]
    cross_file_moves: tuple[CrossFileMove, ...]
    renames: tuple[Rename, ...]
    #: Gives git's own line diff of the change, if it came from a repository.
    git_patch: Callable[[], bytes] | None = field(
        default=None, repr=False, compare=False, metadata=TYPED_ONLY
    )

    def view(self, file: FileReview, *, as_cells: bool = False) -> AlignedView | None:
        """The aligned view of one of the files, with what moved in or out of it shown as moves.

        With `as_cells`, a notebook's lines are those of its cells, and not of its JSON.
        """
        if (diff := file.structural_diff) is None:
            return None
        elsewhere = []
        for move in self.cross_file_moves:
            if move.before.path == diff.path_a or move.after.path == diff.path_b:
                elsewhere += [
                    Change("move", move.node_kind, move.before, move.after, None, None),
                    *move.changes,
                ]
        if as_cells and diff.language == "ipynb":
            from hostlib.view.notebook import notebook_view  # Most reviews have no notebook.

            if cells := notebook_view(file.before, file.after, diff, elsewhere):
                return cells
        return AlignedView(file.before, file.after, diff, elsewhere)

    def to_dict(self) -> dict[str, Any]:
        """The wire response."""
        response: dict[str, Any] = _plain(self)
        return response


def _plain(value: object) -> Any:
    if isinstance(value, StructuralDiff):
        return value.to_dict()
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if is_dataclass(value):
        return {
            f.name: _plain(getattr(value, f.name))
            for f in fields(value)
            if f.metadata != TYPED_ONLY
        }
    return value
