"""The review of a change that was read from git, with what only git knows of it."""

from collections.abc import Mapping
from typing import Final

from hostlib.diff.options import Options
from hostlib.records import replace
from hostlib.review.excluding import review_remaining
from hostlib.review.results.review import Commit, FileReview, Review
from hostlib.review.runner import Runner
from hostlib.review.textconv import for_display
from hostlib.sources.git.change import GitChange
from hostlib.sources.git.repository import Repository
from hostlib.sources.patterns import PathPatterns

# A page lists the subjects of at most this many commits.
_MAX_COMMITS: Final = 250


def review_change(
    repository: Repository | None,
    change: GitChange,
    excluded: PathPatterns,
    options: Options,
    runner: Runner,
    *,
    generated: bool,
    textconv: bool = False,
    with_commits: bool = True,
) -> Review:
    """Review a change from git or a patch, and add its commits and git's own line diff.

    With `textconv`, the result holds converted text, and is only fit for a person to look at.
    """
    review = review_remaining(
        change.entries, excluded, options, runner, generated=generated, after_side=change.after_side
    )
    files = tuple(_with_resolution(file, change.resolved) for file in review.files)
    start, head = change.since or change.base, change.head
    subjects = []
    if repository and start and head and with_commits:
        subjects = repository.subjects(start, head, _MAX_COMMITS)
    review = replace(
        review,
        commits=tuple(Commit(id=commit, subject=subject) for commit, subject in subjects),
        base=change.base,
        head=change.head,
        since=change.since,
        git_patch=change.patch,
        is_from_patch=change.is_from_patch,
        files=files,
        classification=review.classification if files == review.files else "changed",
    )
    if textconv and repository:
        return for_display(review, repository, change.originals, options, runner)
    return review


def _with_resolution(file: FileReview, resolved: Mapping[str, str]) -> FileReview:
    """Mark a file as "changed", with a remark, if it resolves a merge conflict.

    A conflict has no one true before side, so no resolution is approved.
    """
    remark = resolved.get(file.path) or resolved.get(file.old_path or "")
    if not remark:
        return file
    remarks = filter(None, (remark, file.remark))
    return replace(file, classification="changed", remark="; ".join(remarks))
