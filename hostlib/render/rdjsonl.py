"""A review as reviewdog's diagnostics, one JSON object a line."""

import posixpath
from collections.abc import Iterator
from typing import Any

from hostlib.render.comments import comments
from hostlib.render.findings import Finding, every_change
from hostlib.render.importance import warnings_of
from hostlib.render.markdown import code, escaped_sentence
from hostlib.render.summary import left_out
from hostlib.render.text import facts, visible
from hostlib.review.results.hunks import ForgeDiff
from hostlib.review.results.review import FileReview, Review
from hostlib.syntax.source import UTF_8


def diagnostics(review: Review, expand: bool = False, folder: str = "") -> Iterator[dict[str, Any]]:
    """Yield a diagnostic for what a line diff hides, or with `expand` for every change.

    Messages are Markdown. Paths are made relative to `folder`, the folder of the repository in
    which reviewdog runs.
    """
    for found in _from_the_root(review, expand):
        if folder and (path := found["location"].get("path")):
            found["location"]["path"] = posixpath.relpath(f"/{path}", f"/{folder}")
        yield found


def _from_the_root(review: Review, expand: bool) -> Iterator[dict[str, Any]]:
    for each in review.loose_ends:
        place = {"path": each.path, "range": _line(each.line)}
        yield _diagnostic("loose_end", escaped_sentence(each.message), place, "WARNING")
    if review.loose_end_search.extent == "cut_short":
        yield _diagnostic(
            "loose_end", escaped_sentence(review.loose_end_search.remark or ""), _any_file(review)
        )
    if expand:
        for file in review.files:
            yield from _expanded_file(review, file)
    else:
        changed = {file.path for file in review.files}
        for file, finding in comments(review, ForgeDiff(review, None), has_left_side=False):
            place = {"path": file.path, "range": _line(finding.rows.stop)}
            # reviewdog drops what is in an unchanged file, so its cause gets a diagnostic too.
            if finding.kind != "loose_end" or any(e.path not in changed for e in review.loose_ends):
                yield _diagnostic(finding.kind, finding.sentence, place)
    if sentence := left_out(review):
        yield _diagnostic("left_out", sentence, _any_file(review))


def _any_file(review: Review) -> dict[str, Any]:
    """Pick a location for a remark on the whole review. reviewdog drops any on a deleted file."""
    files = sorted(review.files, key=lambda file: file.status == "deleted")
    return {"path": files[0].path} if files else {}


def _expanded_file(review: Review, file: FileReview) -> Iterator[dict[str, Any]]:
    for warning in warnings_of(file) if file.status != "deleted" else ():
        message = f"This file needs reading: {code(visible(warning))}."
        yield _diagnostic("file", message, {"path": file.path})
    view = review.view(file, as_cells=True)
    found = []
    if view and file.status != "deleted":
        found = every_change(review, file, view, has_left_side=False, each_use=True)
    if view is None or not found:
        is_left_out = (
            file.status == "modified"
            and file.old_mode == file.new_mode
            and view
            and not all(map(view.is_marked, view.changes))
        )
        if file.classification == "changed" and not is_left_out:
            message = ", ".join(code(visible(fact.text)) for fact in facts(file))
            yield _diagnostic("file", f"This file: {message}.", {"path": file.path})
        return
    is_utf8 = view.diff.encodings[1] == UTF_8
    for finding in found:
        where = f" (In {code(visible(finding.definition))}.)" if finding.definition else ""
        lines = _range(finding, has_columns=is_utf8)
        yield _diagnostic(
            finding.kind, finding.sentence + where, {"path": file.path, "range": lines}
        )


def _diagnostic(
    kind: str, message: str, location: dict[str, Any], severity: str = "INFO"
) -> dict[str, Any]:
    return {
        "message": message,
        "location": location,
        "severity": severity,
        "source": {"name": "hostlib"},
        "code": {"value": kind},
    }


def _line(number: int) -> dict[str, Any]:
    return {"start": {"line": number}}


def _range(finding: Finding, *, has_columns: bool) -> dict[str, Any]:
    if finding.is_displaced:
        return _line(finding.rows.stop)
    span = finding.span
    if span is None or not has_columns or span.last_row != span.end_row:
        return {"start": {"line": finding.rows.start + 1}, "end": {"line": finding.rows.stop}}
    return {
        "start": {"line": span.start_row + 1, "column": span.start_col + 1},
        "end": {"line": span.end_row + 1, "column": span.end_col + 1},
    }
