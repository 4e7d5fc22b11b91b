"""The response of `ast.structural_diff`, as typed values."""

from typing import Any, Final, Literal, get_args

from hostlib.records import field, field_options, record

ChangeKind = Literal["insert", "delete", "replace", "move"]
Classification = Literal["unchanged", "formatting_only", "comments_only", "changed"]
#: What a change touches if it keeps what the code does. `order` is that of a data file's keys.
Aspect = Literal["comments", "style", "order"]
ASPECTS: Final[tuple[Aspect, ...]] = get_args(Aspect)

#: Marks a field that only the typed result has: the wire's schema is closed.
TYPED_ONLY: Final = {"typed_only": True}
#: Marks a field that the wire has only if the request asks for it.
ON_REQUEST: Final = {"on_request": True}


@record
class Span:
    """A range of the caller's own bytes. All counts are from 0, in bytes, with the end left out."""

    path: str
    start_byte: int
    end_byte: int
    start_row: int
    start_col: int
    end_row: int
    end_col: int

    @property
    def last_row(self) -> int:
        """The last row that the span touches. An end at column 0 does not touch its row."""
        if self.end_col == 0 and self.end_row > self.start_row:
            return self.end_row - 1
        return self.end_row


@record
class Change:
    """One thing that the author did. Only a move may hold other changes."""

    kind: ChangeKind
    node_kind: str
    before: Span | None
    after: Span | None
    before_text: str | None
    after_text: str | None


@record
class LineDiff:
    """A unified diff, given when a structural one cannot be."""

    path: str
    diff: str
    lines_added: int
    lines_removed: int


@record
class Summary:
    """Counts of changes, of lines (in a line diff only) and of nodes (in a structural one)."""

    change_count: int
    insertions: int
    deletions: int
    replacements: int
    moves: int
    line_insertions: int
    line_deletions: int
    nodes_before: int
    nodes_after: int


@record
class Limits:
    """The limits that were in force; 0 means none."""

    max_bytes: int
    max_nodes: int
    max_graph_edges: int


@record
class SyntaxProblem:
    """A place that the grammar could not parse."""

    side: Literal["before", "after"]
    #: Counted from 1.
    line: int
    #: True if the before side has no error at the matching place.
    introduced: bool
    #: True if only this side has the error, and it is surely one: the language's own parser says
    #: so, or a bracket or a string is left open. An unconfirmed error may be valid code that the
    #: grammar does not know.
    confirmed: bool = False


@record
class StructuralDiff:
    """What changed between two files: nodes if `mode` is "structural", else lines."""

    result: Literal["ok", "fallback"]
    mode: Literal["structural", "line"]
    changed: bool
    path_a: str
    path_b: str
    language: str | None
    fallback_reason: str | None
    changes: tuple[Change, ...]
    line_diff: LineDiff | None
    summary: Summary
    limits: Limits
    #: The verdict, in the words that a review uses.
    classification: Classification = field(default="changed", metadata=TYPED_ONLY)
    #: What the before and the after side were read as, by Python's names.
    encodings: tuple[str, str] = field(default=("utf-8", "utf-8"), metadata=TYPED_ONLY)
    #: Why a difference that looks harmless is a change.
    reason: str | None = field(default=None, metadata=TYPED_ONLY)
    #: For a person: what is amiss with how a side was saved, such as bytes that do not decode.
    remark: str | None = field(default=None, metadata=TYPED_ONLY)
    syntax_errors: tuple[SyntaxProblem, ...] = field(default=(), metadata=TYPED_ONLY)
    #: The profile that parsed the sides. A dialect such as `jsonc` has its own profile, but shares
    #: a `language`.
    profile: str | None = field(default=None, compare=False, metadata=TYPED_ONLY)
    #: `fallback_reason` without its details.
    fallback_code: str | None = field(default=None, metadata=TYPED_ONLY)

    @property
    def identical(self) -> bool:
        """True if the two sides have the same bytes."""
        return self.classification == "unchanged"

    @property
    def formatting_only(self) -> bool:
        """True if the bytes differ, and each difference is proven to be layout."""
        return self.classification == "formatting_only"

    @property
    def comments_only(self) -> bool:
        """True if prose in comments changed, and every other difference is proven to be layout."""
        return self.classification == "comments_only"

    @property
    def errors_tolerated(self) -> bool:
        """True if a side has syntax errors, and was compared by syntax all the same."""
        return self.mode == "structural" and bool(self.syntax_errors)

    def to_dict(self) -> dict[str, Any]:
        """The wire response. (`dataclasses.asdict` would cost as much as the diff.)"""
        response = {name: getattr(self, name) for name in wire_fields(self)}
        response["changes"] = [
            {**vars(change), "before": _flat(change.before), "after": _flat(change.after)}
            for change in self.changes
        ]
        for key in ("line_diff", "summary", "limits"):
            response[key] = _flat(response[key])
        return response


def wire_fields(result: object) -> list[str]:
    """The names of the fields that a result sends as JSON. Empty for any other value."""
    options = field_options(result)
    return [name for name in options if options[name].get("metadata") != TYPED_ONLY]


def _flat(value: object) -> dict[str, Any] | None:
    return None if value is None else dict(vars(value))
