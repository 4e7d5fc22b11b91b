"""Showing a person what a `diff.NAME.textconv` command makes of a file.

Such a command can hide anything. So it runs only once a review is complete, and changes no verdict.
"""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hostlib.diff.options import Options
from hostlib.errors import HostlibError
from hostlib.files import path_label, read_file
from hostlib.review.assembly import review_entries
from hostlib.review.entry import Entry, Version
from hostlib.review.git.attributes import Attributes
from hostlib.review.git.checkout import checked_out
from hostlib.review.git.listing import Blob
from hostlib.review.git.repository import Repository
from hostlib.review.git.scratch import temporary_folder
from hostlib.review.result import FileReview, Review
from hostlib.review.runner import Runner


class Original(NamedTuple):
    """One side of a file, before textconv."""

    blob: Blob
    attributes: Attributes
    is_on_disk: bool
    #: Where it is on disk, if not at its own path.
    file: str | None = None


#: By a file's path and whether it was deleted: after `git rm --cached` a path is listed twice.
Originals = Mapping[tuple[str, bool], Sequence[Original]]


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
        converted = review_entries(list(entries.values()), options, runner, generated=True)
        # Both reviews have their files in the order of the paths.
        for number, shown in zip(entries, converted.files, strict=True):
            files[number] = _shown_as(files[number], shown)
    # A move's spans index the files' own bytes.
    replaced = {
        path
        for number in entries
        if files[number].structural_diff is not review.files[number].structural_diff
        for path in (files[number].path, files[number].old_path)
    }
    moves = (m for m in review.cross_file_moves if not {m.before.path, m.after.path} & replaced)
    return replace(review, files=tuple(files), cross_file_moves=tuple(moves))


def _converted_entry(repository: Repository, file: FileReview, sides: Sequence[Original]) -> Entry:
    before = _converted(repository, sides[0], file.before) if file.old_mode else None
    after = _converted(repository, sides[-1], file.after) if file.new_mode else None
    return Entry(before, after, sides[-1].attributes.language)


def _converted(repository: Repository, side: Original, data: bytes) -> Version:
    blob, command = side.blob, side.attributes.textconv
    if not command:
        return Version(blob.label, data, is_utf8=bool(side.attributes.encoding))
    # As in git, the command reads the form that a checkout has.
    if side.is_on_disk:
        data = read_file(repository.top / (side.file or os.fsdecode(blob.path)), "file")
    else:
        data = checked_out(repository, blob, data, side.attributes)
    with temporary_folder() as folder:
        copy = folder / Path(os.fsdecode(blob.path)).name
        return Version(blob.label, _output_of(command, copy, data, repository.top))


def _output_of(command: str, file: Path, data: bytes, top: Path) -> bytes:
    """git would run it only on a stored blob, and could write its cache to the repository."""
    try:
        file.write_bytes(data)
        done = subprocess.run(
            ["sh", "-c", f'{command} "$@"', command, file],
            cwd=top,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise HostlibError("backend_error", str(error)) from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines()[-1:]
        cause = f"'{path_label(command)}' exited with {done.returncode}"
        raise HostlibError("backend_error", ": ".join([cause, *said]))
    return done.stdout


def _shown_as(file: FileReview, converted: FileReview) -> FileReview:
    """Where the converted text hides the change, the file's own diff stays."""
    diff = converted.structural_diff
    if diff is None:
        return _remarked(file, "textconv gave no text")
    if diff.identical or (diff.formatting_only and file.structural_diff):
        return _remarked(file, "textconv would hide this change")
    remark = "shown through textconv" + (", which hides the change" if diff.formatting_only else "")
    return replace(
        _remarked(file, remark),
        structural_diff=diff,
        errors_tolerated=converted.errors_tolerated,
        notes=tuple(
            replace(n, rename=None, moved_across_files=False, group=None) for n in converted.notes
        ),
        explained_by=(),
        grouped_rows=(frozenset(), frozenset()),
        before=converted.before,
        after=converted.after,
    )


def _remarked(file: FileReview, remark: str) -> FileReview:
    return replace(file, remark=f"{file.remark}; {remark}" if file.remark else remark)
