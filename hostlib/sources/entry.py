"""One changed path with the contents of its two sides, before anything is compared."""

import os
import stat
from collections.abc import Iterable, Sequence
from typing import Final

from hostlib.diff.inputs import DiffSide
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
    #: The file mode, as git spells it.
    mode: str = REGULAR
    #: Why the data could not be read.
    problem: str | None = None
    #: The caller gave text, or git converted it, so no declared encoding applies.
    is_utf8: bool = False
    #: The language that the caller or git's attributes name. An unknown name is ignored.
    language: str | None = None
    #: Whether the file is generated. With None, its name and its header decide.
    is_generated: bool | None = None
    #: git's attributes say that the file is binary, whatever it holds.
    is_binary: bool = False
    #: The exact bytes of the path, since `path` may have escapes. If empty, `path` is exact.
    raw_path: bytes = b""
    #: Why the data may not be the real file's, as with a patch whose base is unknown. Such a file
    #: is never approved.
    unverified_reason: str | None = None
    #: Where the hunks lie, if only a patch's hunks are known of the file.
    hunks: Sequence[HunkPlace] = ()
    #: A note to show beside the file, such as "copied from a.py".
    remark: str | None = None

    @property
    def is_partial(self) -> bool:
        return self.unverified_reason == ONLY_HUNKS

    @property
    def side(self) -> DiffSide:
        """This version as the engine's input.

        It is marked as text, because a review sets binary files aside before it compares any.
        """
        side = DiffSide(self.path, self.data, self.is_utf8, is_text=True)
        return (
            side._replace(is_unverified=True, hunks=self.hunks) if self.unverified_reason else side
        )


class Entry(NamedTuple):
    """One changed path. `before` is None for an added file, and `after` for a deleted one."""

    before: Version | None
    after: Version | None
    is_unmerged: bool = False
    #: Different paths are not a rename here, as in `hostlib diff old.py new.py`.
    is_one_path: bool = False
    #: For a conflict, two entries: from the merge base to our side, and to theirs.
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
        """False for a file with a conflict, unless the hunks of a combined diff give its text."""
        has_conflict = self.is_unmerged or bool(self.sides)
        return not has_conflict or any(version.hunks for version in self.versions)

    @property
    def path(self) -> str:
        return self.versions[-1].path

    @property
    def language(self) -> str | None:
        """The language that was given for both sides, or None if they disagree."""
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
    """Read a path from disk. A link is not followed, and a pipe or a device is not opened."""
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
