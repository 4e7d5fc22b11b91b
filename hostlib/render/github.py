"""A review as the body of GitHub's "create a review" request."""

from collections.abc import Iterator
from typing import Any, Final

from hostlib.records import NamedTuple
from hostlib.render.comments import comments
from hostlib.render.findings import Finding, every_change
from hostlib.render.markdown import code, summary_with_details
from hostlib.render.text import count, visible
from hostlib.review.results.anchors import Anchor
from hostlib.review.results.hunks import ForgeDiff
from hostlib.review.results.review import FileReview, Review

# More comments than this trip GitHub's abuse limit.
_MAX_COMMENTS: Final = 30
# The limit with `all_comments`. Nobody reads more, and GitHub may time out on so many.
_MAX_OF_ALL_COMMENTS: Final = 100
_MAX_SENTENCES: Final = 12
_KINDS_POSTED_FIRST: Final = ("move", "rename")


class _ReviewComment(NamedTuple):
    path: str
    #: None if the comment has no place in the forge's diff.
    anchor: Anchor | None
    text: str
    #: The text to use in the review's body if the comment cannot be posted. It names the lines.
    text_in_body: str


def github_review(
    review: Review, patch: bytes | None, all_comments: bool = False
) -> dict[str, Any]:
    """Build the request. It comments on what GitHub hides, or with `all_comments` on everything."""
    diff = ForgeDiff(review, patch)
    limit = _MAX_OF_ALL_COMMENTS if all_comments else _MAX_COMMENTS
    posted: list[dict[str, Any]] = []
    cut = []
    chosen = _on_every_change(review, diff) if all_comments else _on_what_is_hidden(review, diff)
    for each in chosen:
        if each.anchor and len(posted) < limit:
            posted.append(each.anchor.comment(each.text))
        else:
            cut.append(f"\n\n{code(visible(each.path))}{each.text_in_body}")
    body = summary_with_details(review, cut)
    if cut:
        heading, _, rest = body.partition("\n\n")
        body = (
            f"{heading}\n\n**{count(len(cut), 'comment')} could not be posted**, being over the "
            f"limit of {limit} or outside the diff. See the end of this review.\n\n{rest}"
        )
    return {
        **({"commit_id": review.head} if review.head else {}),
        "event": "COMMENT",
        "body": body,
        "comments": sorted(posted, key=lambda comment: (comment["path"], comment["line"])),
    }


def _on_what_is_hidden(review: Review, diff: ForgeDiff) -> Iterator[_ReviewComment]:
    for file, finding in comments(review, diff, has_left_side=not review.since):
        anchor = _anchor(diff, file, finding.side, _clipped(diff, file, finding)[1])
        in_body = f", line {finding.rows.start + 1}: {finding.sentence}"
        yield _ReviewComment(file.path, anchor, finding.sentence, in_body)


def _on_every_change(review: Review, diff: ForgeDiff) -> Iterator[_ReviewComment]:
    """Yield one comment per definition, hunk and side. Moves and renames come first."""
    groups: dict[object, tuple[FileReview, list[int], list[Finding]]] = {}
    for file in review.files:
        if (view := review.view(file, as_cells=True)) is None:
            continue
        found = every_change(review, file, view, has_left_side=not review.since, each_use=False)
        # In an added or a deleted file, only the moves are worth a comment.
        if file.status in ("added", "deleted"):
            found = [finding for finding in found if finding.kind == "move"]
        for finding in found:
            hunk, rows = _clipped(diff, file, finding)
            key = (file.path, hunk, finding.side, finding.definition) if rows else file.path
            _, all_rows, own = groups.setdefault(key, (file, [], []))
            all_rows += rows
            own.append(finding)
    for file, rows, own in sorted(
        groups.values(),
        key=lambda group: not any(each.kind in _KINDS_POSTED_FIRST for each in group[2]),
    ):
        lines = [f"- Line {each.rows.start + 1}: {each.sentence}" for each in own[:_MAX_SENTENCES]]
        if len(own) > _MAX_SENTENCES:
            lines.append(f"- And {count(len(own) - _MAX_SENTENCES, 'more change')}.")
        listed = "\n".join(lines)
        heading = f"In {code(visible(name))}:\n\n" if (name := own[0].definition) else ""
        anchor = _anchor(diff, file, own[0].side, rows)
        yield _ReviewComment(file.path, anchor, heading + listed, f":\n\n{listed}")


def _anchor(diff: ForgeDiff, file: FileReview, side: int, rows: list[int]) -> Anchor | None:
    if not rows:
        return None
    return Anchor(
        diff.of(file, side).path, "RIGHT" if side else "LEFT", min(rows) + 1, max(rows) + 1
    )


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
