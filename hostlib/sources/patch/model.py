"""The parsed form of a patch."""

from collections.abc import Sequence
from typing import Literal

from hostlib.errors import HostlibError
from hostlib.records import NamedTuple


class PatchError(HostlibError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            "invalid_parameter", f"the patch is cut short, or is no unified diff: {cause}"
        )


class PatchHunk(NamedTuple):
    #: The rows, from 0, that the hunk covers on the before and on the after side.
    rows: tuple[range, range]
    #: Each line starts with its sign, and has the line end that it has in the file.
    lines: Sequence[bytes]
    #: What follows the `@@`: usually the line that starts the definition around it.
    heading: bytes = b""
    #: In a combined diff, the rows that it has in the second parent.
    merged_rows: range = range(0)

    def side(self, number: int) -> list[bytes]:
        """The lines of the before (0) or the after (1) side."""
        other_sign = b"-" if number else b"+"
        return [line[1:] for line in self.lines if not line.startswith(other_sign)]


class FilePatch(NamedTuple):
    """One file's part of a patch. Each pair has the before side first, then the after side."""

    #: The paths, without prefixes such as `a/`. A side that does not exist has None.
    paths: tuple[bytes | None, bytes | None]
    #: The path that a plain `git apply` would change. With an unusual prefix it is another one.
    applied_path: bytes = b""
    #: What two different paths mean. None if they are only two names, as in `diff -u a.orig a`.
    relation: Literal["rename", "copy"] | None = None
    #: A mode is "" if the patch states none. The one on the `index` line counts as the old mode.
    modes: tuple[str, str] = ("", "")
    #: The hashes on the `index` line, which are usually abbreviated, or "" where there is none.
    hashes: tuple[str, str] = ("", "")
    #: In a combined diff, these lead from the first parent to the result.
    hunks: Sequence[PatchHunk] = ()
    is_binary: bool = False
    #: The lines of a `GIT binary patch` that lead to the after side.
    binary_lines: Sequence[bytes] = ()
    #: The parents' hashes in a combined diff. Empty for `* Unmerged path`, and None for no
    #: conflict.
    merged_hashes: Sequence[str] | None = None
    #: A line such as `Only in docs: a.md`, which reports a change without its content.
    mention: bytes = b""
    #: All the lines of this file's patch, without colours.
    text: bytes = b""

    @property
    def path(self) -> bytes:
        return self.paths[1] or self.paths[0] or b""
