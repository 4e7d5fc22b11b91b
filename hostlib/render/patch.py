"""A review as a patch: the whole change, or the kinds of it that were chosen."""

from typing import Final

from hostlib.errors import Fallback, HostlibError
from hostlib.review.results.review import Choice, FileReview, Review
from hostlib.review.splitting import Splitter
from hostlib.sources.entry import Version
from hostlib.sources.patch.writing import file_patch

_SHA_256_CHARS: Final = 64


def patch_of(review: Review, context: int) -> bytes:
    """Return the patch. Raises `conflict` if the chosen changes cannot be written exactly."""
    algorithm = "sha256" if len(review.base or "") == _SHA_256_CHARS else "sha1"
    splitter, parts = Splitter(review), []
    for number, file in enumerate(review.files):
        assert file.entry
        try:
            after = file.entry.after if review.choice == Choice() else splitter.after_side(number)
            if review.keeps(None) or after != file.entry.before:
                parts.append(_patch_of_file(file, after, context, algorithm))
        except (HostlibError, Fallback) as error:
            why = error.cause if isinstance(error, HostlibError) else error
            advice = "--exclude leaves the file out"
            raise HostlibError(
                "conflict", f"cannot write the patch of '{file.path}': {why} ({advice})"
            ) from None
    return b"".join(parts)


def _patch_of_file(file: FileReview, after: Version | None, context: int, algorithm: str) -> bytes:
    entry = file.entry
    assert entry
    before = entry.before
    if file.conflict or entry.is_unmerged or file.kind == "unreadable":
        raise HostlibError("conflict", file.remark or "it was not read")
    if any(version.is_partial for version in entry.versions):
        if after not in (before, entry.after):
            raise HostlibError("conflict", "only its hunks were seen, so it must be taken whole")
        return entry.patch if after == entry.after else b""
    if before and after and entry.is_one_path:
        after = after._replace(path=before.path, raw_path=before.raw_path)
    return file_patch(before, after, context, algorithm) if before or after else b""
