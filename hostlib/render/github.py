"""A review as the body of GitHub's "create a review" request."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Final, NamedTuple

from hostlib.render.findings import Finding, findings, on_after_side
from hostlib.render.markdown import code, fitted
from hostlib.render.text import count, visible
from hostlib.render.unseen.choosing import HEADINGS, unseen
from hostlib.review.results.anchors import Anchor
from hostlib.review.results.hunks import ForgeDiff
from hostlib.review.results.review import FileReview, Review

# More than this trip GitHub's limit on abuse.
_MAX_COMMENTS: Final = 30
# Nobody reads more, and GitHub may time out on a review that has many.
_MAX_OF_ALL_COMMENTS: Final = 100
_MAX_SENTENCES: Final = 12
# Findings of one kind share a comment if at most this many lines part them.
_NEARBY_LINES: Final = 3
_MOST_TELLING: Final = ("move", "rename")


class _Comment(NamedTuple):
    #: The most telling is 0.
    rank: int
    path: str
    #: None if it has no place in the forge's diff.
    anchor: Anchor | None
    text: str
    findings: list[Finding]


def github_review(
    review: Review, patch: bytes | None, all_comments: bool = False
) -> dict[str, Any]:
    """Comments on what the forge's own diff cannot show, or with `all_comments` on each change."""
    diff = ForgeDiff(review, patch)
    comments = [
        _comment(file.path, anchor, own, all_comments)
        for file, found in (_every_finding(review) if all_comments else unseen(review))
        for anchor, own in _grouped(diff, file, found, all_comments)
    ]
    posted: list[dict[str, Any]] = []
    rest = []
    for each in sorted(comments if all_comments else _rarest_first(comments), key=lambda c: c.rank):
        if each.anchor and len(posted) < (_MAX_OF_ALL_COMMENTS if all_comments else _MAX_COMMENTS):
            posted.append(each.anchor.comment(each.text))
        else:
            rest.append(each)
    body = fitted(review, (f"\n\n{code(visible(each.path))}: {each.text}" for each in rest))
    if size := sum(len(each.findings) for each in rest):
        body += f"\nOver the limit of comments, or outside the diff: {count(size, 'finding')}.\n"
    return {
        **({"commit_id": review.head} if review.head else {}),
        "event": "COMMENT",
        "body": body,
        "comments": sorted(posted, key=lambda comment: (comment["path"], comment["line"])),
    }


def _rarest_first(comments: list[_Comment]) -> list[_Comment]:
    """An edit that is made just once is the likeliest to be no part of the routine."""
    uses = Counter(finding.sentence for comment in comments for finding in comment.findings)
    return sorted(comments, key=lambda comment: min(uses[f.sentence] for f in comment.findings))


def _comment(path: str, anchor: Anchor | None, own: list[Finding], is_of_all: bool) -> _Comment:
    first = own[0]
    if is_of_all:
        rank = int(not any(finding.kind in _MOST_TELLING for finding in own))
        heading = f"In {code(visible(first.definition))}:" if anchor and first.definition else ""
    else:
        rank, heading = list(HEADINGS).index(first.kind), f"**{HEADINGS[first.kind]}**"
    gap = "\n\n" if heading or not anchor else ""
    return _Comment(rank, path, anchor, heading + gap + _list(own), own)


def _every_finding(review: Review) -> Iterator[tuple[FileReview, list[Finding]]]:
    for file in review.files:
        if (view := review.view(file, as_cells=True)) is not None:
            found = findings(review, file, view)
            # That all of it is new, or gone, goes without saying.
            if file.status in ("added", "deleted"):
                found = [finding for finding in found if finding.kind == "move"]
            yield file, on_after_side(found, view) if review.since else found


def _grouped(
    diff: ForgeDiff, file: FileReview, found: list[Finding], by_definition: bool
) -> Iterator[tuple[Anchor | None, list[Finding]]]:
    """Within a hunk and a side: one for each definition, or else for nearby findings of a kind."""
    groups: list[tuple[list[int], list[Finding]]] = []
    latest: dict[object, tuple[list[int], list[Finding]]] = {}
    for finding in found if by_definition else sorted(found, key=lambda each: each.rows.start):
        hunk, rows = _clipped(diff, file, finding)
        topic = finding.definition if by_definition else finding.kind
        key = (hunk, finding.side, topic) if rows or not by_definition else None
        group = latest.get(key)
        if not group or not (by_definition or _may_join(group[1][-1], finding)):
            groups.append(group := ([], []))
            latest[key] = group
        group[0].extend(rows)
        group[1].append(finding)
    for rows, own in groups:
        side = own[0].side
        lines = (min(rows) + 1, max(rows) + 1) if rows else None
        yield lines and Anchor(diff.of(file, side).path, "RIGHT" if side else "LEFT", *lines), own


def _may_join(last: Finding, finding: Finding) -> bool:
    is_near = finding.rows.start - last.rows.stop <= _NEARBY_LINES
    return finding.kind == "whitespace" or (is_near and finding.kind != "edited move")


def _clipped(diff: ForgeDiff, file: FileReview, finding: Finding) -> tuple[object, list[int]]:
    """The hunk that a finding touches, and its rows there.

    A move may touch none: git can show its neighbour as having moved instead. On the left,
    GitHub takes only removed lines.
    """
    side, rows = finding.side, finding.rows
    if hunk := diff.of(file, side).hunk_at(rows):
        if changed := hunk.changed_in(side, rows):
            return hunk.rows, changed
        if side and finding.kind != "move":
            shown = hunk.rows[side]
            return hunk.rows, [max(shown.start, rows.start), min(shown.stop, rows.stop) - 1]
    return None, []


def _list(found: list[Finding]) -> str:
    lines = [f"- Line {each.rows.start + 1}: {each.sentence}" for each in found[:_MAX_SENTENCES]]
    if len(found) > _MAX_SENTENCES:
        lines.append(f"- And {count(len(found) - _MAX_SENTENCES, 'more change')}.")
    return "\n".join(lines)
