"""Reading a whole patch as a `GitChange`, so that it is reviewed as a change in git is."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from hostlib.errors import HostlibError
from hostlib.files import path_label
from hostlib.sources.after_side import AfterSide, OverlaidFiles, given_files
from hostlib.sources.entry import Entry
from hostlib.sources.git import ranges
from hostlib.sources.git.change import GitChange, Selection
from hostlib.sources.git.grep import GitFiles
from hostlib.sources.git.patch import Patch
from hostlib.sources.git.repository import Repository
from hostlib.sources.patch.entries import patch_entries
from hostlib.sources.patch.stream import commit_named_in, patches_in
from hostlib.syntax.source import Source


def read_patch(data: bytes, repository: Repository | None, selection: Selection) -> GitChange:
    if selection.head or selection.staged or selection.untracked or selection.since is not None:
        raise HostlibError(
            "invalid_parameter", "a patch is the after side, so only a base can be given with it"
        )
    base = None
    if selection.base is not None:
        if repository is None:
            raise HostlibError("invalid_parameter", "a base can be named only in a git repository")
        base = ranges.resolve(repository, selection.base, None, staged=False)[0]
    data = Source(data, is_text=True).utf8  # A Windows shell saves it with a BOM, or as UTF-16.
    patches = patches_in(data)
    entries = patch_entries(patches, repository, base, commit=commit_named_in(data[:200]))
    # A forge shows a series of commits as one diff, so their patches cannot anchor comments.
    shown = Patch(b"".join(file.text for file in patches[0])) if len(patches) == 1 else None
    files: AfterSide = given_files(entries)
    # A repository that has none of the patch's old files is some other project's. A patch that
    # only adds files cannot show that, so it takes a named base to tie it to the repository.
    is_found = [not entry.before.unverified_reason for entry in entries if entry.before]
    if repository and (any(is_found) if is_found else base):
        files = OverlaidFiles(
            GitFiles(repository, base or ("HEAD" if repository.is_bare else None)), entries
        )
    chosen = _under(entries, selection.paths)
    return GitChange(
        base,
        head=None,
        entries=chosen,
        patch=shown,
        originals={},
        is_from_patch=True,
        after_side=files,
    )


def _under(entries: list[Entry], paths: Sequence[str]) -> list[Entry]:
    """Keep the entries that match `paths`. git is not asked, as there may be no repository."""
    if magic := next((path for path in paths if path.startswith(":")), None):
        cause = f"'{path_label(magic)}': with a patch, a path is a file, a folder or a pattern"
        raise HostlibError("invalid_parameter", cause)
    wanted = [os.path.normpath(path_label(path)) for path in paths]
    if not wanted or "." in wanted:
        return entries
    return [
        entry
        for entry in entries
        if any(
            f"{version.path}/".startswith(f"{path}/") or fnmatchcase(version.path, path)
            for version in entry.versions
            for path in wanted
        )
    ]
