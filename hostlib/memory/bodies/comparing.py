"""`memory.diff`: two bodies compared as Markdown documents."""

from typing import Any

from hostlib.diff.result import Change, LineDiff, StructuralDiff
from hostlib.errors import raised_by
from hostlib.memory.bodies.counting import count_characters
from hostlib.structural import diff_text
from hostlib.validation import Request, Shape, validate


class DiffRequest(Request):
    """Compare two bodies of a memory."""

    before: str
    after: str


class BodyDiff(Shape):
    """What changed between two bodies."""

    changes: list[Change]
    """As in `ast.diff_text`. Layout alone gives none, but still counts below."""
    added_chars: int
    """Code points. Moved text is neither added nor removed."""
    removed_chars: int
    fallback_reason: str | None
    """Why the bodies were compared by line, if they were. No move is found then."""
    line_diff: LineDiff | None


def memory_diff(before: str, after: str) -> BodyDiff:
    """Say what changed between two bodies, and count the code points added and removed."""
    with raised_by("memory.diff"):
        request = validate(DiffRequest, {"before": before, "after": after})
        return compare_bodies(request.before, request.after)


def answer_diff(request: DiffRequest) -> dict[str, Any]:
    return compare_bodies(request.before, request.after).to_dict()


def diff_documents(before: str, after: str) -> StructuralDiff:
    return diff_text(before, after, language="markdown", on_parse_error="tolerate")


def compare_bodies(before: str, after: str) -> BodyDiff:
    diff = diff_documents(before, after)
    added, removed = count_characters(before, after, diff.changes)
    return BodyDiff(
        changes=list(diff.changes),
        added_chars=added,
        removed_chars=removed,
        fallback_reason=diff.fallback_reason,
        line_diff=diff.line_diff,
    )


def count_edit(before: str, after: str) -> tuple[int, int]:
    """Only the two counts. A first version or a rename needs no parse for them."""
    can_move = before and after and before != after
    return count_characters(
        before, after, diff_documents(before, after).changes if can_move else ()
    )
