"""The two sides that git compares, from what it hands to an external diff.

git hands over files as a checkout has them: smudged, re-encoded, with CRLF and `$Id: … $`.
"""

import os
from contextlib import suppress

from hostlib.errors import HostlibError
from hostlib.files import path_label, read_file
from hostlib.records import NamedTuple
from hostlib.sources.entry import EXECUTABLE, REGULAR, Entry, Version
from hostlib.sources.git.attributes import Attributes, read_attributes, with_attributes
from hostlib.sources.git.conflicts import unmerged_entries
from hostlib.sources.git.listing import Blob, attribute_files, in_index
from hostlib.sources.git.repository import Repository, repository_at
from hostlib.sources.git.scratch import scratch_for
from hostlib.sources.git.textconv import Original
from hostlib.sources.git.work_tree import WorkTree
from hostlib.syntax.choosing import detect


class ExternalSide(NamedTuple):
    """The arguments that git passes for one side. `file` is where its content can be read."""

    path: str
    file: str
    hash: str
    mode: str
    #: What `git diff --relative` cut from the start of the path.
    prefix: str = ""

    @property
    def label(self) -> str:
        return path_label(self.path)

    @property
    def blob(self) -> Blob:
        path = os.fsencode(self.prefix + self.path)
        return Blob(path, self.mode, self.hash if self.hash.strip("0") else "")


class ExternalDiff(NamedTuple):
    entry: Entry
    #: None outside a repository.
    repository: Repository | None
    originals: list[Original]


def read_external(
    before: ExternalSide | None, after: ExternalSide | None, *, has_two_paths: bool
) -> ExternalDiff:
    """Read the two sides, as git stores them if they belong to the current repository.

    An error would abort git's whole diff, so a side that cannot be read gets a `problem` instead.
    """
    sides = [side for side in (before, after) if side]
    sides = [side._replace(prefix=_relative_prefix(sides)) for side in sides]
    repository = repository_at(".")
    attributes = [_attributes_of(repository, side.blob) for side in sides]
    is_no_index = has_two_paths and not any(side.blob.hash for side in sides)
    versions = None
    if repository and not is_no_index:
        with suppress(HostlibError):
            versions = _as_stored(repository, sides, attributes)
    versions = list(map(with_attributes, versions or map(_as_given, sides), attributes))
    return ExternalDiff(
        Entry(versions[0] if before else None, versions[-1] if after else None),
        repository,
        [
            Original(side.blob, each, is_on_disk=True, file=side.file)
            for side, each in zip(sides, attributes, strict=True)
        ],
    )


def read_unmerged(path: str) -> Entry:
    with suppress(HostlibError), scratch_for(Repository(".")) as scratch:
        return unmerged_entries(scratch, [os.fsencode(path)])[0]
    return Entry(None, Version(path_label(path), b""), is_unmerged=True)


def _relative_prefix(sides: list[ExternalSide]) -> str:
    """Return the folder that `git diff --relative` cut from the paths, or "".

    git does not say that it was given the flag, but the path of the work tree's file shows it.
    """
    for side in sides:
        if not os.path.isabs(side.file) and f"/{side.file}".endswith(f"/{side.path}"):
            return side.file.removesuffix(side.path)
    prefix, path = os.environ.get("GIT_PREFIX", ""), sides[-1].path
    return prefix if os.path.lexists(prefix + path) and not os.path.lexists(path) else ""


def _attributes_of(repository: Repository | None, blob: Blob) -> Attributes:
    """Return the path's attributes, without the language if the file's name already gives one.

    git does not say which commit a side is from, so the change under review may have set them.
    """
    found = Attributes()
    if repository:
        with suppress(HostlibError):  # Under --no-index, a path may lie outside the repository.
            found = read_attributes(repository, [blob.path])[blob.path]
    return found._replace(language=None) if found.language and detect(blob.label, b"") else found


def _as_given(side: ExternalSide) -> Version:
    try:
        return Version(side.label, read_file(side.file, "file"), side.mode)
    except HostlibError as error:
        return Version(side.label, b"", side.mode, problem=error.cause)


def _as_stored(
    repository: Repository, sides: list[ExternalSide], attributes: list[Attributes]
) -> list[Version] | None:
    """Return the sides as git stores them, or None if they are not from this repository."""
    # A link's target and a submodule's commit are not converted.
    files = [side for side in sides if side.mode in (REGULAR, EXECUTABLE)]
    if any(not side.blob.hash and side.file != side.prefix + side.path for side in files):
        return None
    if repository.missing({side.hash for side in files if side.blob.hash}):
        return None
    with scratch_for(repository) as scratch:
        blobs = {side: side.blob for side in files}
        if on_disk := [side for side in files if not side.blob.hash]:
            paths = {side.blob.path for side in on_disk}
            indexed = in_index(repository, paths | attribute_files(paths))
            by_path = {side.blob.path: each for side, each in zip(sides, attributes, strict=True)}
            stored = WorkTree(scratch, indexed, by_path).store([side.blob for side in on_disk])
            blobs |= {side: stored[side.blob.path] for side in on_disk}
        contents = scratch.git.blobs({blob.hash for blob in blobs.values() if blob.is_stored})
    versions = []
    for side, each in zip(sides, attributes, strict=True):
        if not (blob := blobs.get(side)):
            versions.append(_as_given(side))
        elif isinstance(content := blob.problem or contents[blob.hash], str):
            versions.append(Version(side.label, b"", side.mode, problem=content))
        else:
            versions.append(Version(side.label, content, side.mode, is_utf8=bool(each.encoding)))
    return versions
