"""`memory.diff`: two bodies compared in the language that they are written in."""

from typing import Annotated, Any

from pydantic import Field

from hostlib.diff.engine import give_up
from hostlib.diff.inputs import Side
from hostlib.diff.options import Options
from hostlib.diff.result import Change, LineDiff, StructuralDiff
from hostlib.errors import Fallback, raised_by
from hostlib.memory.bodies.commas import shifted_commas
from hostlib.memory.bodies.counting import count_characters
from hostlib.memory.bodies.language import has_unseen_indent, likely_language
from hostlib.structural import diff_text
from hostlib.syntax.source import to_bytes
from hostlib.validation import Request, Shape, validate

BodyLanguage = Annotated[
    str | None,
    Field(description="That of the bodies. By default JSON or YAML if plainly so, else Markdown."),
]


class DiffRequest(Request):
    """Compare two bodies of a memory."""

    before: str
    after: str
    language: BodyLanguage = None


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
    language: str | None = None
    """What the bodies were read as."""


def memory_diff(before: str, after: str, *, language: str | None = None) -> BodyDiff:
    """Say what changed between two bodies, and count the code points added and removed.

    With no `language`, bodies that are plainly JSON or YAML are read as that, others as Markdown.
    """
    with raised_by("memory.diff"):
        request = validate(DiffRequest, {"before": before, "after": after, "language": language})
        return compare_bodies(request.before, request.after, request.language)


def answer_diff(request: DiffRequest) -> dict[str, Any]:
    return compare_bodies(request.before, request.after, request.language).to_dict()


def diff_documents(before: str, after: str, language: str | None) -> StructuralDiff:
    chosen = language or likely_language(before, after)
    diff = diff_text(before, after, language=chosen, on_parse_error="tolerate")
    if not language and chosen == "markdown" and has_unseen_indent(before, after, diff):
        sides = Side("before", to_bytes(before), True), Side("after", to_bytes(after), True)
        reason = Fallback(
            "unsupported_language", "the indentation changed in text that is not prose"
        )
        return give_up(*sides, Options(), reason)
    return diff


def compare_bodies(before: str, after: str, language: str | None) -> BodyDiff:
    diff = diff_documents(before, after, language)
    added, removed = count_characters(before, after, diff.changes)
    commas = shifted_commas(before, after, diff)
    return BodyDiff(
        changes=[change for change in diff.changes if change not in commas],
        added_chars=added,
        removed_chars=removed,
        fallback_reason=diff.fallback_reason,
        line_diff=diff.line_diff,
        language=diff.language,
    )


def count_edit(before: str, after: str, language: str | None) -> tuple[int, int]:
    """Only the two counts. A first version or a rename needs no parse for them."""
    can_move = before and after and before != after
    changes = diff_documents(before, after, language).changes if can_move else ()
    return count_characters(before, after, changes)
