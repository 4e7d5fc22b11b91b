"""A review as reviewdog's diagnostics, one JSON object a line."""

import posixpath
from collections.abc import Iterator
from typing import Any

from hostlib.render.findings import Finding, findings, on_after_side
from hostlib.render.markdown import code, summary_of
from hostlib.render.summary import extent, left_out, shown_groups
from hostlib.render.text import facts, visible
from hostlib.review.results.review import FileReview, Review
from hostlib.syntax.source import UTF_8


def diagnostics(review: Review, expand: bool = False, folder: str = "") -> Iterator[dict[str, Any]]:
    """Messages are Markdown, since reviewdog posts them as such. `expand` undoes the groups.

    reviewdog reads paths from where it runs: that is `folder`, from the repository's root.
    """
    for found in _from_the_root(review, expand):
        if folder and (path := found["location"].get("path")):
            found["location"]["path"] = posixpath.relpath(f"/{path}", f"/{folder}")
        yield found


def _from_the_root(review: Review, expand: bool) -> Iterator[dict[str, Any]]:
    for file in review.files:
        yield from _of_file(review, file, expand)
    if not expand:
        yield from _of_groups(review)
    if sentence := left_out(review):
        yield _diagnostic(
            "left_out", sentence, {"path": review.files[0].path} if review.files else {}
        )


def _of_file(review: Review, file: FileReview, expand: bool) -> Iterator[dict[str, Any]]:
    view = review.view(file, as_cells=True, folded=not expand)
    is_there = view is not None and file.status != "deleted"
    found = findings(review, file, view, each_use=expand) if view and is_there else []
    if view is None or not found:
        is_told_elsewhere = (
            file.status == "modified"
            and file.old_mode == file.new_mode
            and (any(file.grouped_rows) or (view and not all(map(view.is_marked, view.changes))))
        )
        is_renamed_in = any(note.rename is not None for note in file.notes)
        if file.classification == "changed" and not (is_told_elsewhere or is_renamed_in):
            told = ", ".join(code(visible(fact.text)) for fact in facts(file))
            yield _diagnostic("file", f"This file: {told}.", {"path": file.path})
        return
    if file.reason:
        told = f"This file needs reading: {code(visible(file.reason))}."
        yield _diagnostic("file", told, {"path": file.path})
    is_utf8 = view.diff.encodings[1] == UTF_8
    # The format has no old side.
    for finding, placed in zip(found, on_after_side(found, view), strict=True):
        where = f" (In {code(visible(finding.definition))}.)" if finding.definition else ""
        lines = _range(finding, has_columns=is_utf8) if finding.side else _line(placed.rows.stop)
        yield _diagnostic(
            finding.kind, finding.sentence + where, {"path": file.path, "range": lines}
        )


def _of_groups(review: Review) -> Iterator[dict[str, Any]]:
    """Each on a line that it changed, since reviewdog keeps no other by default."""
    places: dict[int, dict[str, Any]] = {}
    for file in review.files:
        changes = file.structural_diff.changes if file.structural_diff else ()
        for change, note in zip(changes, file.notes, strict=True):
            if note.group is not None and note.group not in places and change.after:
                places[note.group] = {"path": file.path, "range": _line(change.after.start_row + 1)}
    shown = set(shown_groups(review))
    for index, group in enumerate(review.groups):
        if group in shown and group.kind != "rename":  # That is told where it is defined.
            place: dict[str, Any] = {"path": group.paths[0]}
            if (example := group.example) and example.after is not None:
                place = {"path": example.path, "range": _line(example.line)}
            size = f" ({told})" if (told := extent(group)) else ""
            yield _diagnostic(group.kind, f"{summary_of(group)}{size}.", places.get(index, place))


def _diagnostic(kind: str, message: str, location: dict[str, Any]) -> dict[str, Any]:
    return {
        "message": message,
        "location": location,
        "severity": "INFO",
        "source": {"name": "hostlib"},
        "code": {"value": kind},
    }


def _line(number: int) -> dict[str, Any]:
    return {"start": {"line": number}}


def _range(finding: Finding, *, has_columns: bool) -> dict[str, Any]:
    span = finding.span
    if span is None or not has_columns or span.last_row != span.end_row:
        return {"start": {"line": finding.rows.start + 1}, "end": {"line": finding.rows.stop}}
    return {
        "start": {"line": span.start_row + 1, "column": span.start_col + 1},
        "end": {"line": span.end_row + 1, "column": span.end_col + 1},
    }
