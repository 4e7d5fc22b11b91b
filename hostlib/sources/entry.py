"""A changed path as its source tells of it, before anything is compared."""

import os
import stat
from collections.abc import Iterable, Sequence
from typing import Final

from hostlib.diff.inputs import Side
from hostlib.errors import HostlibError
from hostlib.files import StrPath, path_label, read_file
from hostlib.records import NamedTuple, record
from hostlib.structural import content_bytes
from hostlib.syntax.source import HunkPlace

REGULAR: Final = "100644"
EXECUTABLE: Final = "100755"
SYMLINK: Final = "120000"
SUBMODULE: Final = "160000"
#: What git puts after the commit of a submodule whose files were edited.
DIRTY: Final = b"-dirty"
ONLY_HUNKS: Final = "only the patch's hunks were seen"


@record
class FileChange:
    """A file to review. A side that does not exist is None."""

    path: str
    before: str | bytes | None = None
    after: str | bytes | None = None
    #: The path before a rename.
    old_path: str | None = None
    language: str | None = None


class Version(NamedTuple):
    """One side of a path. A link's data is its target, and a submodule's is its commit."""

    path: str
    data: bytes
    #: As git spells it.
    mode: str = REGULAR
    #: Why the data could not be had.
    problem: str | None = None
    #: The caller gave text, or git converted it, so no declared encoding applies.
    is_utf8: bool = False
    #: What the caller or git's attributes call it. A spelling that we lack is passed over.
    language: str | None = None
    #: None leaves it to the file's own name and header to say.
    is_generated: bool | None = None
    #: git's attributes call it binary, whatever it holds.
    is_binary: bool = False
    #: The path's own bytes, for which `path` may only be a label. Empty if they are the label's.
    raw_path: bytes = b""
    #: Why the data may not be the file's own. Such a file is never approved.
    doubt: str | None = None
    #: If a patch is all that there is of the file, where its hunks lie.
    hunks: Sequence[HunkPlace] = ()
    #: For a person.
    remark: str | None = None

    @property
    def is_partial(self) -> bool:
        return self.doubt == ONLY_HUNKS

    @property
    def side(self) -> Side:
        """A review has sorted out the binary files before it compares any."""
        side = Side(self.path, self.data, self.is_utf8, is_text=True)
        return side._replace(is_doubted=True, hunks=self.hunks) if self.doubt else side


class Entry(NamedTuple):
    before: Version | None
    after: Version | None
    is_unmerged: bool = False
    #: The two paths are two copies of one file, and not a rename.
    is_one_path: bool = False
    #: For a conflict, what our side and theirs each did to the base.
    sides: Sequence["Entry"] = ()
    #: If there are any, a reader is shown only the changes at these rows of the after side.
    focus: Sequence[range] = ()
    #: The file's part of the patch that it came from.
    patch: bytes = b""

    @property
    def versions(self) -> list[Version]:
        return [version for version in (self.before, self.after) if version]

    @property
    def has_text(self) -> bool:
        """Of an unmerged file, only a combined diff tells what the work tree has."""
        has_conflict = self.is_unmerged or bool(self.sides)
        return not has_conflict or any(version.hunks for version in self.versions)

    @property
    def path(self) -> str:
        return self.versions[-1].path

    @property
    def language(self) -> str | None:
        """The one that is given for both sides."""
        first, last = self.versions[0].language, self.versions[-1].language
        return first if first == last else None


def from_memory(files: Iterable[FileChange]) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for index, file in enumerate(files):
        name = f"files.{index}"
        if not isinstance(file, FileChange) or not isinstance(file.path, str) or not file.path:
            raise HostlibError("invalid_parameter", f"{name} must be a FileChange with a path")
        if file.before is None and file.after is None:
            raise HostlibError("invalid_parameter", f"{name} has neither `before` nor `after`")
        if file.path in entries:
            raise HostlibError(
                "invalid_parameter", f"{name} repeats the path '{path_label(file.path)}'"
            )
        before, after = (
            None
            if content is None
            else Version(
                path_label(path),
                content_bytes(content, name),
                is_utf8=isinstance(content, str),
                language=file.language,
            )
            for path, content in (
                (file.old_path or file.path, file.before),
                (file.path, file.after),
            )
        )
        entries[file.path] = Entry(before, after)
    return list(entries.values())


def read_version(path: StrPath, label: str) -> Version:
    """A path on disk as it is: a link is not followed, and a pipe or a device is not opened."""
    try:
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            return Version(label, os.fsencode(os.readlink(path)), SYMLINK)
        if not stat.S_ISREG(mode):
            return Version(label, b"", problem="not a regular file")
        return Version(
            label, read_file(path, "file"), EXECUTABLE if mode & stat.S_IXUSR else REGULAR
        )
    except OSError as error:
        return Version(label, b"", problem=error.strerror)
    except HostlibError as error:
        return Version(label, b"", problem=error.cause)
