"""`memory.diff`: two bodies compared in the language that they are written in."""

from collections.abc import Collection
from typing import Annotated, Any

from pydantic import Field

from hostlib.diff import engine
from hostlib.diff.align.alignment import Alignment
from hostlib.diff.inputs import DiffSide
from hostlib.diff.options import Options
from hostlib.diff.result import Change, LineDiff, StructuralDiff
from hostlib.diff.verdict.cosmetic.order import shifted_commas
from hostlib.errors import Fallback, raised_by
from hostlib.memory.bodies.counting import count_characters
from hostlib.memory.bodies.language import default_language, has_unseen_indent
from hostlib.records import NamedTuple
from hostlib.structural import content_bytes, guarded
from hostlib.validation import Request, WireModel, validate

BodyLanguage = Annotated[
    str | None,
    Field(description="That of the bodies. By default JSON if they are that, else Markdown."),
]


class BodyDiffRequest(Request):
    """Compare two bodies of a memory."""

    before: str
    after: str
    language: BodyLanguage = None


class BodyDiff(WireModel):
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

    With no `language`, bodies that are JSON are read as that, and others as Markdown.
    """
    with raised_by("memory.diff"):
        request = validate(
            BodyDiffRequest, {"before": before, "after": after, "language": language}
        )
        return compare_bodies(request.before, request.after, request.language)


def answer_diff(request: BodyDiffRequest) -> dict[str, Any]:
    return compare_bodies(request.before, request.after, request.language).to_dict()


class ComparedBodies(NamedTuple):
    diff: StructuralDiff
    alignment: Alignment
    #: The changes that only shift a comma because JSON keys were reordered.
    commas: Collection[Change] = ()


def align_bodies(before: str, after: str, language: str | None) -> ComparedBodies:
    """Diff two bodies, and return the alignment too. With no `language`, one is chosen."""
    chosen = language or default_language(before, after)
    options = Options(chosen, on_parse_error="tolerate").checked()
    old, new = (
        DiffSide(name, content_bytes(body, name), is_utf8=True, is_file=False)
        for name, body in (("before", before), ("after", after))
    )
    try:
        compared = guarded(_compared, old, new, options, seconds=options.max_seconds)
    except Fallback as lost:
        return _compared_by_line(old, new, options, lost)
    if not language and chosen == "markdown" and has_unseen_indent(before, after, compared.diff):
        reason = Fallback(
            "unsupported_language", "the indentation changed, and no language is named"
        )
        return _compared_by_line(old, new, Options(), reason)
    return compared


def _compared(before: DiffSide, after: DiffSide, options: Options) -> ComparedBodies:
    with engine.comparing(before, after, options) as (diff, alignment, trees, _):
        commas = shifted_commas(alignment, trees) if trees else ()
        return ComparedBodies(diff, alignment, {diff.changes[index] for index in commas})


def _compared_by_line(
    before: DiffSide, after: DiffSide, options: Options, reason: Fallback
) -> ComparedBodies:
    comparison = engine.give_up(before, after, options, reason)
    return ComparedBodies(comparison.diff, comparison.alignment)


def compare_bodies(before: str, after: str, language: str | None) -> BodyDiff:
    diff, alignment, commas = align_bodies(before, after, language)
    added, removed = count_characters(alignment)
    return BodyDiff(
        changes=[change for change in diff.changes if change not in commas],
        added_chars=added,
        removed_chars=removed,
        fallback_reason=diff.fallback_reason,
        line_diff=diff.line_diff,
        language=diff.language,
    )


def count_edit(before: str, after: str, language: str | None) -> tuple[int, int]:
    """Count the code points added and removed. Empty or equal bodies need no parse."""
    if before and after and before != after:
        return count_characters(align_bodies(before, after, language).alignment)
    return (0, 0) if before == after else (len(after), len(before))
