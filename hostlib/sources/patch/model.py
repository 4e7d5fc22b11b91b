"""What a patch says."""

from collections.abc import Sequence
from typing import Literal

from hostlib.errors import HostlibError
from hostlib.records import NamedTuple


class PatchError(HostlibError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            "invalid_parameter", f"the patch is cut short, or is no unified diff: {cause}"
        )


class Hunk(NamedTuple):
    #: The rows, from 0, that it has on the before and on the after side.
    rows: tuple[range, range]
    #: Each starts with its sign, and ends as it does in the file.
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
    """Each pair is of the before and the after side."""

    #: Without their prefixes. A side that does not exist has None.
    paths: tuple[bytes | None, bytes | None]
    #: The path that a plain `git apply` would change. With an unusual prefix it is another one.
    applied_path: bytes = b""
    #: What two different paths mean. None if they are only two names, as in `diff -u a.orig a`.
    relation: Literal["rename", "copy"] | None = None
    #: Empty where the patch states none. That of the `index` line counts as the before side's.
    modes: tuple[str, str] = ("", "")
    #: The blobs of the `index` line, which are usually abbreviated. Empty where there is none.
    hashes: tuple[str, str] = ("", "")
    #: In a combined diff, these lead from the first parent to the result.
    hunks: Sequence[Hunk] = ()
    is_binary: bool = False
    #: The lines of a `GIT binary patch` that lead to the after side.
    binary_lines: Sequence[bytes] = ()
    #: For a conflict, the blobs of the sides, if the patch is a combined diff and so names them.
    merged_hashes: Sequence[str] | None = None
    #: A line such as `Only in docs: a.md`, which tells of a change and does not hold it.
    mention: bytes = b""
    #: All of its lines, without colours.
    text: bytes = b""

    @property
    def path(self) -> bytes:
        return self.paths[1] or self.paths[0] or b""
