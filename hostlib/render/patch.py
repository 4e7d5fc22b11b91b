"""A review as a patch: the whole change, or the kinds of it that were chosen."""

from typing import Final

from hostlib.apply.part import Renamed, with_edits, with_rows
from hostlib.diff.align.lines import LineAlignment
from hostlib.errors import Fallback, HostlibError
from hostlib.review.results.review import Choice, FileReview, Review
from hostlib.sources.entry import Version
from hostlib.sources.patch.writing import file_patch
from hostlib.structural import guarded

_SHA_256_CHARS: Final = 64


def patch_of(review: Review, context: int) -> bytes:
    """Raises `conflict` if what was chosen cannot be had exactly."""
    algorithm = "sha256" if len(review.base or "") == _SHA_256_CHARS else "sha1"
    renames = _chosen_renames(review)
    parts = []
    for file in review.files:
        try:
            parts.append(_patch_of_file(review, file, renames, context, algorithm))
        except (HostlibError, Fallback) as error:
            why = error.cause if isinstance(error, HostlibError) else error
            advice = "--exclude leaves the file out"
            raise HostlibError(
                "conflict", f"cannot write the patch of '{file.path}': {why} ({advice})"
            ) from None
    return b"".join(parts)


def _chosen_renames(review: Review) -> list[Renamed]:
    if review.choice == Choice():
        return []
    notes = (note for file in review.files for note in file.notes if note.rename is not None)
    chosen = {note.rename for note in notes if review.keeps(note.group, note.aspect)}
    return [
        Renamed(rename.old_name, rename.new_name, rename.old_addresses)
        for index, rename in enumerate(review.renames)
        if index in chosen
    ]


def _patch_of_file(
    review: Review, file: FileReview, renames: list[Renamed], context: int, algorithm: str
) -> bytes:
    entry = file.entry
    assert entry
    before, after = entry.before, entry.after
    if file.conflict or entry.is_unmerged or file.kind == "unreadable":
        if not review.keeps(None):
            return b""
        raise HostlibError("conflict", file.remark or "it was not read")
    if review.choice != Choice():
        after = _part(review, file, renames)
    if any(version.is_partial for version in entry.versions):
        if after not in (before, entry.after):
            raise HostlibError(
                "conflict", "only its hunks were seen, so it can only be taken whole"
            )
        return entry.patch if after == entry.after else b""
    if before and after and entry.is_one_path:
        after = after._replace(path=before.path, raw_path=before.raw_path)
    return file_patch(before, after, context, algorithm) if before or after else b""


def _part(review: Review, file: FileReview, renames: list[Renamed]) -> Version | None:
    """The file with what was chosen. Its path and its mode are of no kind."""
    assert file.entry
    before, after = file.entry.before, file.entry.after
    data = _content(review, file, renames)
    if before and after:
        is_named_anew = any(
            before.path.replace(each.old_name, each.new_name) == after.path for each in renames
        )
        if review.keeps(None):
            return after._replace(data=data)
        return (after._replace(mode=before.mode) if is_named_anew else before)._replace(data=data)
    if data == file.after and (data != file.before or review.keeps(None)):
        return after
    return before if data == file.before else file.entry.versions[0]._replace(data=data)


def _content(review: Review, file: FileReview, renames: list[Renamed]) -> bytes:
    diff, alignment = file.structural_diff, file.alignment
    if not (diff and alignment):
        return file.after if review.keeps(None) else file.before
    if isinstance(alignment, LineAlignment):
        left_out = review.left_out_rows(file)
        if review.keeps(None) and not any(left_out):
            return file.after
        has_chosen = any(review.keeps(group) for rows in file.row_groups for group in rows.values())
        return with_rows(alignment, left_out) if has_chosen or review.keeps(None) else file.before
    chosen = {n for n, note in enumerate(file.notes) if review.keeps(note.group, note.aspect)}
    is_all, is_one_sided = len(chosen) == len(file.notes), not (file.before and file.after)
    with_layout = review.choice.keeps({"formatting"})
    # Where nothing vouches for layout, each difference in it is an edit.
    is_doubted = any(source.unvouched for source in alignment.sources)
    if is_all and (with_layout or (chosen and (is_one_sided or is_doubted))):
        return file.after
    renames = [each for each in renames if each.old_name.encode() in file.before]
    if not chosen and (is_doubted or not (renames or (with_layout and not is_one_sided))):
        return file.before
    with_layout &= not is_one_sided
    return guarded(with_edits, alignment.sources, diff, chosen, renames, with_layout, seconds=0)
