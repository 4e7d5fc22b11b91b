"""A review as the body of GitHub's "create a review" request."""

from collections.abc import Iterator
from typing import Any, Final

from hostlib.render.findings import Finding, findings
from hostlib.render.markdown import code, fitted
from hostlib.render.text import count, visible
from hostlib.review.hunks import Hunk, line_hunks
from hostlib.review.result import Review

# Nobody reads more, and GitHub may time out on a review that has many. The rest go in the body.
_MAX_COMMENTS: Final = 100
_MAX_SENTENCES: Final = 12
_MOST_TELLING: Final = ("move", "rename")


def github_review(
    review: Review, patch: bytes | None, all_comments: bool = False
) -> dict[str, Any]:
    hunks = line_hunks(review, patch)
    comments: list[tuple[bool, dict[str, Any], list[Finding]]] = []
    unanchored: list[tuple[str, list[Finding]]] = []
    for file in review.files:
        view = review.view(file, as_cells=True)
        found = findings(review, file, view, code) if view else []
        if file.status in (
            "added",
            "deleted",
        ):  # That all of it is new, or gone, goes without saying.
            found = [finding for finding in found if finding.kind == "move"]
        # GitHub has no way to spell a name that is not UTF-8.
        own_hunks = [] if "\\x" in file.path else hunks.get(file.path, [])
        for rows, group in _grouped(found, own_hunks):
            if rows is None:
                unanchored.append((file.path, group))
            else:
                is_routine = not any(finding.kind in _MOST_TELLING for finding in group)
                comments.append((is_routine, _comment(file.path, rows, group), group))
    comments.sort(key=lambda each: each[0])
    unanchored += [(comment["path"], group) for _, comment, group in comments[_MAX_COMMENTS:]]
    posted = [comment for _, comment, _ in comments[:_MAX_COMMENTS]]
    return {
        **({"commit_id": review.head} if review.head else {}),
        "event": "COMMENT",
        "body": fitted(
            review,
            (f"\n\nIn {code(visible(path))}:\n\n{_body(group)}" for path, group in unanchored),
        ),
        "comments": sorted(posted, key=lambda comment: (comment["path"], comment["line"])),
    }


def _grouped(
    found: list[Finding], hunks: list[Hunk]
) -> Iterator[tuple[range | None, list[Finding]]]:
    """One group for each definition, hunk and side, with the rows to anchor it on, if any."""
    groups: dict[object, tuple[list[int], list[Finding]]] = {}
    for finding in found:
        number, rows = _clipped(finding, hunks)
        key = (number, finding.side, finding.definition) if rows else None
        group = groups.setdefault(key, ([], []))
        group[0].extend(rows)
        group[1].append(finding)
    for rows, group_findings in groups.values():
        yield range(min(rows), max(rows) + 1) if rows else None, group_findings


def _clipped(finding: Finding, hunks: list[Hunk]) -> tuple[int, list[int]]:
    """The first hunk that a finding touches, and its rows there.

    A move may touch none: git can show its neighbour as having moved instead. On the left,
    GitHub takes only removed lines.
    """
    for number, hunk in enumerate(hunks):
        shown = hunk.rows[finding.side]
        rows = range(max(shown.start, finding.rows.start), min(shown.stop, finding.rows.stop))
        changed = [row for row in rows if row in hunk.changed[finding.side]]
        if changed or (rows and finding.side and finding.kind != "move"):
            return number, changed or list(rows)
    return -1, []


def _comment(path: str, rows: range, group: list[Finding]) -> dict[str, Any]:
    side = "RIGHT" if group[0].side else "LEFT"
    start = {"start_line": rows.start + 1, "start_side": side} if len(rows) > 1 else {}
    where = f"In {code(visible(name))}:\n\n" if (name := group[0].definition) else ""
    return {"path": path, "body": where + _body(group), **start, "line": rows.stop, "side": side}


def _body(group: list[Finding]) -> str:
    lines = [
        f"- Line {finding.rows.start + 1}: {finding.sentence}" for finding in group[:_MAX_SENTENCES]
    ]
    if len(group) > _MAX_SENTENCES:
        lines.append(f"- And {count(len(group) - _MAX_SENTENCES, 'more change')}.")
    return "\n".join(lines)
