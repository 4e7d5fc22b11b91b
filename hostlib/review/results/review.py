"""The response of `review.diff`, as typed values."""

from collections.abc import Callable, Mapping, Set
from typing import Any, ClassVar, Literal

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.result import (
    TYPED_ONLY,
    Aspect,
    Change,
    Classification,
    Span,
    StructuralDiff,
    SyntaxProblem,
    wire_fields,
)
from hostlib.lazy import cached_property
from hostlib.lockfiles import LockWarning
from hostlib.records import NamedTuple, field, record
from hostlib.review.results.findings import InterfaceChange, LooseEnd, LooseEndSearch
from hostlib.sources.entry import Entry
from hostlib.view import AlignedView
from hostlib.view.notebook import NotebookView

Status = Literal["added", "deleted", "modified", "renamed", "unmerged"]
FileKind = Literal["text", "binary", "generated", "symlink", "submodule", "unreadable"]
GroupKind = Literal[
    "rename", "repeat", "style", "extract", "inline", "split", "merge", "dependency"
]
#: A kind of change that was ignored, "other" for what `only` left out, or why files were not read.
LeftOutReason = Literal[Aspect, GroupKind, "other", "excluded", "ignored"]


@record
class Enclosing:
    """The innermost definition that holds a change, or that the change is."""

    name: str
    #: What the language's profile calls it: "function", "class" and so on.
    kind: str
    #: The text before its body, on one line.
    signature: str
    #: "before" only for a deletion whose definition is gone, or that was made in moved code.
    side: Literal["before", "after"]
    span: Span


@record
class ChangeNote:
    """What the review knows of the change at the same index of a file's `structural_diff`."""

    #: The innermost definition that holds the change, or that it is, as in `Cart.total`.
    definition: str | None
    #: An index into `renames`, if the change is one use of a new name.
    rename: int | None = None
    #: True if the change is wholly explained by `cross_file_moves`.
    moved_across_files: bool = False
    #: An index into `groups`, if one explains the change.
    group: int | None = None
    aspect: Aspect | None = None
    enclosing: Enclosing | None = field(default=None, compare=False, metadata=TYPED_ONLY)


@record
class FileReview:
    """One changed path."""

    # The wire's schema is made from this class, and pydantic cannot describe an alignment.
    __pydantic_config__: ClassVar = {"arbitrary_types_allowed": True}

    path: str
    old_path: str | None
    status: Status
    kind: FileKind
    #: "changed" unless it is known to be less. It speaks of content and mode, not of the path.
    classification: Classification
    old_mode: str | None
    new_mode: str | None
    #: A side has syntax errors, and was compared all the same. This repeats the field of
    #: `structural_diff`, whose own JSON lacks it.
    errors_tolerated: bool
    #: A line for the reader: a link's targets, a submodule's commits, why a file was not read.
    remark: str | None
    structural_diff: StructuralDiff | None
    notes: tuple[ChangeNote, ...]
    before: bytes = field(default=b"", repr=False, metadata=TYPED_ONLY)
    after: bytes = field(default=b"", repr=False, metadata=TYPED_ONLY)
    #: Why a difference that looks harmless is a change: "line ends became CRLF in a script".
    reason: str | None = None
    syntax_errors: tuple[SyntaxProblem, ...] = ()
    #: The changes to a lock file that its new versions do not explain. `remark` has the first 20.
    lock_warnings: tuple[LockWarning, ...] = ()
    #: Indexes into `groups`, if together they explain every change to the content. Else empty.
    explained_by: tuple[int, ...] = ()
    #: In a line diff, which has no notes: for each side, the group that explains a row.
    row_groups: tuple[Mapping[int, int], Mapping[int, int]] = field(
        default=({}, {}), repr=False, hash=False, metadata=TYPED_ONLY
    )
    #: What `structural_diff` was made from, so that no view has to decode or align again.
    alignment: Alignment | None = field(
        default=None, repr=False, compare=False, metadata=TYPED_ONLY
    )
    #: For a file that had a conflict in a merge.
    conflict: "Conflict | None" = None
    #: Which side of a conflict this is, if it is one.
    side: Literal["ours", "theirs"] | None = field(default=None, metadata=TYPED_ONLY)
    #: The file as its source gave it.
    entry: Entry | None = field(default=None, repr=False, compare=False, metadata=TYPED_ONLY)

    @property
    def grouped_rows(self) -> tuple[frozenset[int], frozenset[int]]:
        return frozenset(self.row_groups[0]), frozenset(self.row_groups[1])


@record
class Conflict:
    """What each side of a merge did to the base."""

    #: None if neither the base nor that side has the file.
    ours: FileReview | None
    theirs: FileReview | None
    #: The definitions that both sides changed.
    both_changed: tuple[str, ...]


@record
class CrossFileMove:
    """A node that left one file for another, where it also counts as a delete and an insert."""

    node_kind: str
    name: str | None
    before: Span
    after: Span
    #: The edits made inside it.
    changes: tuple[Change, ...]
    #: An index into `groups`, if it is a part of a split, a merge or an extraction.
    group: int | None = None

    def as_change(self) -> Change:
        """The move as a `Change` of kind "move", with no texts."""
        return Change(
            kind="move",
            node_kind=self.node_kind,
            before=self.before,
            after=self.after,
            before_text=None,
            after_text=None,
        )


@record
class Rename:
    """A name that was changed where it is defined or bound, with that place."""

    old_name: str
    new_name: str
    count: int
    span: Span
    #: What a use of the old name refers to, each with its family of languages.
    old_addresses: frozenset[tuple[str, tuple[str, ...]]] = field(
        default=frozenset(), repr=False, compare=False, metadata=TYPED_ONLY
    )


@record
class Example:
    """One place of a group: its lines before and after. A side that has none is None."""

    path: str
    #: Counted from 1, on the after side if there is one.
    line: int
    before: str | None
    after: str | None


class Quote(NamedTuple):
    """Text from a reviewed file inside one of our sentences. A format must escape it."""

    text: str
    #: The quotation mark to put around it in plain text.
    mark: str = "`"


#: A sentence, in pieces.
Phrase = tuple[str | Quote, ...]


@record
class Group:
    """One thing that was done, which explains many changes."""

    kind: GroupKind
    #: One line. It quotes the files, so it is a stranger's text.
    summary: str
    #: The changes that it explains. In a file that is compared by line, the lines.
    count: int
    paths: tuple[str, ...]
    #: One of its places, or None where the summary says it all.
    example: Example | None
    #: The summary in pieces, so that a format can tell our words from a file's.
    phrase: Phrase = field(default=(), repr=False, compare=False, metadata=TYPED_ONLY)
    #: Changes that it does not explain, but that a patch of it needs, such as an extracted
    #: function's head and its call. Each is a file's index and a change's index in that file.
    companions: frozenset[tuple[int, int]] = field(
        default=frozenset(), repr=False, compare=False, metadata=TYPED_ONLY
    )


@record
class LeftOut:
    """What the caller asked not to see."""

    reason: LeftOutReason
    #: The number of files for "excluded" and "ignored", and else of changes.
    count: int


class Choice(NamedTuple):
    """The kinds of change that the caller asked for."""

    only: frozenset[str] | None = None
    ignored: frozenset[str] = frozenset()

    def keeps(self, kinds: Set[str]) -> bool:
        """Whether a change that is of these kinds is shown, or written in a patch."""
        is_wanted = self.only is None or not self.only.isdisjoint(kinds)
        return is_wanted and self.ignored.isdisjoint(kinds)


class Commit(NamedTuple):
    id: str
    subject: str


@record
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
    groups: tuple[Group, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    #: The earlier head, or the first parent of a merge that is shown. The before sides are then
    #: its files with the other changes merged in, so their lines are those of no commit.
    since: str | None = None
    #: The newest of the commits that `head` has and `base` lacks, the newest first.
    commits: tuple[Commit, ...] = field(default=(), compare=False, metadata=TYPED_ONLY)
    loose_ends: tuple[LooseEnd, ...] = ()
    loose_end_search: LooseEndSearch = field(default=LooseEndSearch())
    #: What happened to the exported definitions. Those that break a caller come first.
    interface: tuple[InterfaceChange, ...] = ()
    choice: Choice = field(default=Choice(), repr=False, metadata=TYPED_ONLY)
    is_from_patch: bool = field(default=False, repr=False, compare=False, metadata=TYPED_ONLY)

    def kinds_of(self, group: int) -> set[str]:
        """The names by which a caller can choose the group at an index."""
        return {self.groups[group].kind, f"G{group + 1}"}

    def keeps(self, group: int | None, aspect: Aspect | None = None) -> bool:
        """Whether `only` and `ignore` keep a change of this group and aspect."""
        kinds = set() if group is None else self.kinds_of(group)
        return self.choice.keeps(kinds | {aspect} if aspect else kinds)

    def left_out_rows(self, file: FileReview) -> tuple[set[int], set[int]]:
        """In a line diff, the old and the new rows that `only` and `ignore` do not keep."""
        olds, news = set[int](), set[int]()
        if isinstance(file.alignment, LineAlignment) and self.choice != Choice():
            for rows in file.alignment.differing_rows():
                for found, own, groups in zip((olds, news), rows, file.row_groups, strict=True):
                    found.update(row for row in own if not self.keeps(groups.get(row)))
        return olds, news

    def view(
        self, file: FileReview, *, as_cells: bool = False, folded: bool = False
    ) -> AlignedView | None:
        """The aligned view of one of the files, with what moved in or out of it shown as moves.

        With `as_cells`, a notebook's lines are those of its cells, and not of its JSON.
        With `folded`, what a group explains has no mark. What was left out never has one.
        """
        if (diff := file.structural_diff) is None:
            return None
        own = zip(diff.changes, file.notes, strict=False)
        hidden = {
            change
            for change, note in own
            if not self.keeps(note.group, note.aspect) or (folded and self._is_folded(note.group))
        }
        ends = {end for change in hidden for end in ends_of(change)}
        elsewhere = []
        for move in self.moves_of(file):
            whole = move.as_change()
            elsewhere += [whole, *move.changes]
            # A move that is only a part of a change, such as a method in a new class, stays marked.
            is_unwanted = not self.keeps(move.group) or (folded and self._is_folded(move.group))
            if is_unwanted and not ends.isdisjoint(ends_of(whole)):
                hidden.add(whole)
                if not (self.keeps(None) or self.keeps(move.group)):
                    hidden.update(move.changes)
        shown: AlignedView
        if as_cells and (alignment := file.alignment) and alignment.pages:
            shown = NotebookView(alignment, diff, elsewhere)
        else:
            shown = AlignedView(file.before, file.after, diff, elsewhere, alignment=file.alignment)
        olds, news = self.left_out_rows(file)
        if folded:
            olds, news = olds | file.grouped_rows[0], news | file.grouped_rows[1]
        shown.unmark(hidden, (olds, news))
        return shown

    def moves_of(self, file: FileReview) -> list[CrossFileMove]:
        """The `cross_file_moves` that leave a file or arrive in it."""
        ends = () if file.side else ((0, file.old_path or file.path), (1, file.path))
        indexes = {index for end in ends for index in self._move_indexes.get(end, ())}
        return [self.cross_file_moves[index] for index in sorted(indexes)]

    @cached_property
    def _move_indexes(self) -> dict[tuple[int, str], list[int]]:
        """Indexes into `cross_file_moves`, by the side and the path of each end."""
        found: dict[tuple[int, str], list[int]] = {}
        for index, move in enumerate(self.cross_file_moves):
            for side, span in enumerate((move.before, move.after)):
                found.setdefault((side, span.path), []).append(index)
        return found

    def _is_folded(self, group: int | None) -> bool:
        """True if folding unmarks a group's changes. Extracted and inlined code stays marked."""
        return group is not None and self.groups[group].kind not in ("extract", "inline")

    def to_dict(self) -> dict[str, Any]:
        """The wire response. Loose ends come first, in case a reader sees only its start."""
        response: dict[str, Any] = _plain(self)
        return {"loose_ends": response["loose_ends"], **response}


def ends_of(change: Change) -> list[tuple[int, Span]]:
    """The spans that a change has, each with its side, 0 or 1."""
    return [(side, span) for side, span in enumerate((change.before, change.after)) if span]


def _plain(value: object) -> Any:
    if isinstance(value, StructuralDiff):
        return value.to_dict()
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if names := wire_fields(value):
        return {name: _plain(getattr(value, name)) for name in names}
    return value
