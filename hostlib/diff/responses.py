"""Building a `StructuralDiff`, from a verdict or from a line diff."""

from collections import Counter

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.lines import LineAlignment
from hostlib.diff.inputs import Inputs
from hostlib.diff.result import StructuralDiff, Summary, SyntaxProblem
from hostlib.diff.spans import to_changes
from hostlib.diff.verdict.decision import JudgedTrees
from hostlib.errors import Fallback
from hostlib.syntax import languages
from hostlib.syntax.source import Source


def structural_response(
    inputs: Inputs, alignment: Alignment, outcome: JudgedTrees
) -> StructuralDiff:
    (old, new), verdict, errors, remark = outcome
    edits = alignment.edits
    kinds = Counter(edit.kind for edit in edits)
    paths = inputs.before.path, inputs.after.path
    return StructuralDiff(
        result="ok",
        mode="structural",
        changed=bool(edits),
        path_a=paths[0],
        path_b=paths[1],
        language=old.profile.reported_as,
        profile=old.profile.name,
        fallback_reason=None,
        changes=to_changes(alignment, paths),
        line_diff=None,
        summary=Summary(
            change_count=len(edits),
            insertions=kinds["insert"],
            deletions=kinds["delete"],
            replacements=kinds["replace"],
            moves=kinds["move"],
            line_insertions=0,
            line_deletions=0,
            nodes_before=old.node_count,
            nodes_after=new.node_count,
        ),
        limits=inputs.options.limits,
        classification=verdict.classification,
        reason=verdict.reason,
        remark=_remark(old.source, new.source) or remark,
        syntax_errors=errors,
        encodings=(old.source.encoding, new.source.encoding),
    )


def line_response(
    inputs: Inputs, alignment: LineAlignment, reason: Fallback, errors: tuple[SyntaxProblem, ...]
) -> StructuralDiff:
    """The response when a structural attempt has stopped.

    If the input fails a check that comes before parsing, that failure replaces `reason`.
    """
    from hostlib.diff.patch import line_diff  # Most diffs never need difflib.

    before, after, old, new = inputs.before, inputs.after, inputs.old, inputs.new
    try:
        language: str | None = inputs.profile(may_parse=False).reported_as
    except Fallback as stop:
        reason, language = stop.with_traceback(None), None  # A traceback would keep both texts.
    if reason.code == "byte_limit_exceeded":
        language = languages.canonical_name(inputs.options.language)
    elif reason.code == "unsupported_language":
        language = None
    path = before.path if before.path == after.path else f"{before.path}..{after.path}"
    lines = line_diff(alignment, path)
    return StructuralDiff(
        result="fallback",
        mode="line",
        changed=before.data != after.data,
        path_a=before.path,
        path_b=after.path,
        language=language,
        fallback_reason=str(reason),
        fallback_code=reason.code,
        changes=(),
        line_diff=lines,
        summary=Summary(
            change_count=0,
            insertions=0,
            deletions=0,
            replacements=0,
            moves=0,
            line_insertions=lines.lines_added,
            line_deletions=lines.lines_removed,
            nodes_before=0,
            nodes_after=0,
        ),
        limits=inputs.options.limits,
        classification="unchanged" if before.data == after.data else "changed",
        encodings=(old.encoding, new.encoding),
        remark=None if reason.code == "binary_input" else _remark(old, new),
        syntax_errors=errors,
    )


def _remark(*sources: Source) -> str | None:
    if failed := [source.encoding for source in sources if not source.is_decoded]:
        return f"not valid {failed[0]}, so compared as bytes: pass --encoding"
    if any(b"\n" not in source.utf8 and source.utf8.count(b"\r") > 1 for source in sources):
        return "lines end in a lone CR, so the file is read as one line"
    return None
