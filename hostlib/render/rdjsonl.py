"""A review as reviewdog's diagnostics, one JSON object a line."""

from collections.abc import Iterator
from typing import Any

from hostlib.render.findings import Finding, findings
from hostlib.render.markdown import code
from hostlib.render.text import facts, visible
from hostlib.review.result import Review
from hostlib.syntax.source import UTF_8
from hostlib.view import AlignedView


def diagnostics(review: Review, expand: bool = False) -> Iterator[dict[str, Any]]:
    """Messages are Markdown, since reviewdog posts them as such."""
    for file in review.files:
        view = review.view(file, as_cells=True)
        found = findings(review, file, view, code) if view and file.status != "deleted" else []
        if view is None or not found:
            if file.classification == "changed" and not any(
                note.rename is not None for note in file.notes
            ):
                told = ", ".join(code(visible(fact)) for fact in facts(file))
                yield _diagnostic("file", f"This file: {told}.", {"path": file.path})
            continue
        if file.reason:
            told = f"This file needs reading: {code(visible(file.reason))}."
            yield _diagnostic("file", told, {"path": file.path})
        is_utf8 = view.diff.encodings[1] == UTF_8
        survivors = _surviving_rows(view) if any(finding.side == 0 for finding in found) else {}
        for finding in found:
            where = f" (In {code(visible(finding.definition))}.)" if finding.definition else ""
            location = {"path": file.path, "range": _range(finding, survivors, has_columns=is_utf8)}
            yield _diagnostic(finding.kind, finding.sentence + where, location)


def _diagnostic(kind: str, message: str, location: dict[str, Any]) -> dict[str, Any]:
    return {
        "message": message,
        "location": location,
        "severity": "INFO",
        "source": {"name": "hostlib"},
        "code": {"value": kind},
    }


def _range(finding: Finding, survivors: dict[int, int], *, has_columns: bool) -> dict[str, Any]:
    """The format has no old side, so what is gone is shown on the nearest line that is left."""
    if finding.side == 0:
        return {"start": {"line": survivors.get(finding.rows.start, 0) + 1}}
    span = finding.span
    if span is None or not has_columns or span.last_row != span.end_row:
        return {"start": {"line": finding.rows.start + 1}, "end": {"line": finding.rows.stop}}
    return {
        "start": {"line": span.start_row + 1, "column": span.start_col + 1},
        "end": {"line": span.end_row + 1, "column": span.end_col + 1},
    }


def _surviving_rows(view: AlignedView) -> dict[int, int]:
    """For each old row, the new row beside it, or else the last one above it."""
    if not view.lines(1):
        return {}
    return {
        view.file_row(0, row.before.row): view.file_row(1, view.anchor(index))
        for index, row in enumerate(view)
        if row.before
    }
