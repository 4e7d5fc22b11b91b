"""Showing a person what a `diff.NAME.textconv` command makes of a file.

Such a command can hide anything. So it runs only once a review is complete, and changes no verdict.
"""

from collections.abc import Sequence

from hostlib.diff.options import Options
from hostlib.errors import HostlibError
from hostlib.records import replace
from hostlib.review.assembly import review_entries
from hostlib.review.results.review import FileReview, Review
from hostlib.review.runner import Runner
from hostlib.sources.entry import Entry
from hostlib.sources.git.repository import Repository
from hostlib.sources.git.textconv import Original, Originals, converted


def for_display(
    review: Review,
    repository: Repository,
    originals: Originals,
    options: Options,
    runner: Runner,
) -> Review:
    """The review with converted text in place of the files' own, and the same classifications."""
    files = list(review.files)
    entries: dict[int, Entry] = {}
    for number, file in enumerate(files):
        sides = originals.get((file.path, file.status == "deleted"), ())
        is_shown = file.kind == "binary" or file.structural_diff is not None
        if is_shown and file.before != file.after and any(s.attributes.textconv for s in sides):
            try:
                entries[number] = _converted_entry(repository, file, sides)
            except HostlibError as error:
                files[number] = _remarked(file, f"textconv failed: {error.cause}")
    if entries:
        as_text = review_entries(list(entries.values()), options, runner, generated=True)
        # Both reviews have their files in the order of the paths.
        for number, shown in zip(entries, as_text.files, strict=True):
            files[number] = _shown_as(files[number], shown)
    # A move's spans index the unconverted bytes, so the moves of converted files are dropped.
    replaced = {
        path
        for number in entries
        if files[number].structural_diff is not review.files[number].structural_diff
        for path in (files[number].path, files[number].old_path)
    }
    moves = (m for m in review.cross_file_moves if not {m.before.path, m.after.path} & replaced)
    return replace(review, files=tuple(files), cross_file_moves=tuple(moves))


def _converted_entry(repository: Repository, file: FileReview, sides: Sequence[Original]) -> Entry:
    before = converted(repository, sides[0], file.before) if file.old_mode else None
    after = converted(repository, sides[-1], file.after) if file.new_mode else None
    return Entry(before, after)


def _shown_as(file: FileReview, converted: FileReview) -> FileReview:
    """Put the converted text and its diff in a file's review, unless that hides the change."""
    diff = converted.structural_diff
    if diff is None:
        return _remarked(file, "textconv gave no text")
    if diff.identical or (diff.formatting_only and file.structural_diff):
        return _remarked(file, "textconv would hide this change")
    remark = "shown through textconv" + (", which hides the change" if diff.formatting_only else "")
    return replace(
        _remarked(file, remark),
        structural_diff=diff,
        errors_tolerated=diff.errors_tolerated,
        notes=tuple(
            replace(n, rename=None, moved_across_files=False, group=None) for n in converted.notes
        ),
        explained_by=(),
        row_groups=({}, {}),
        before=converted.before,
        after=converted.after,
        alignment=converted.alignment,
    )


def _remarked(file: FileReview, remark: str) -> FileReview:
    return replace(file, remark=f"{file.remark}; {remark}" if file.remark else remark)
