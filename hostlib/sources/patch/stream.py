"""Finding the patches in a stream, such as what `git log -p` prints, as soon as each is whole."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Final

from hostlib.files import check_size
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.sources.patch.cursor import LineCursor, Read
from hostlib.sources.patch.model import FilePatch, PatchError

_COLORS: Final = rb"(?:\x1b\[[0-9;:]*m)*"
_MAY_START_PATCH: Final = regex(
    rb"(?m)^" + _COLORS + rb"(?:diff -|--- |@@ -|\*{15}\r?$|Index: |GIT binary patch"
    rb"|Binary files |Only in |Submodule |\* Unmerged path )"
)
_STARTS_COMMIT: Final = regex(rb"(?m)^" + _COLORS + rb"(?:commit |From )?([0-9a-f]{7,64})\b")
_CHUNK_BYTES: Final = 1 << 16


class StreamPart(NamedTuple):
    """A patch, or the text between patches. The parts' `data` add up to the whole stream."""

    data: bytes
    #: The parsed files. Empty unless the part is a valid patch.
    files: Sequence[FilePatch] = ()
    #: Why the part could not be parsed, if it starts as a patch does.
    error: PatchError | None = None


def parts_of(read: Read) -> Iterator[StreamPart]:
    """Yield each run of file patches, and the text between the runs.

    If one file of a commit cannot be parsed then none is, since a word diff or a patch that was cut
    short has some files that look whole.
    """
    cursor, wanted = LineCursor(read), _MAY_START_PATCH
    while True:
        is_found = cursor.take_until(wanted)
        if text := cursor.release():
            yield StreamPart(text)
        elif not is_found:
            return
        elif wanted is _STARTS_COMMIT:
            wanted = _MAY_START_PATCH
        else:
            from hostlib.sources.patch.parsing import read_files  # Most text has no patch.

            try:
                files = read_files(cursor)
            except PatchError as error:
                wanted = _STARTS_COMMIT
                yield StreamPart(cursor.release(), error=error)
            else:
                yield StreamPart(cursor.release(), files)


def patches_in(data: bytes) -> list[Sequence[FilePatch]]:
    """Return the file patches of each commit in a text. Raises `PatchError` if any is invalid."""
    check_size(len(data), "the patch")
    stream, patches, line_count = BytesIO(data), [], 0
    for part in parts_of(lambda _: stream.read(_CHUNK_BYTES)):
        line_count += part.data.count(b"\n")
        if part.error:
            part.error.cause += f" (near line {line_count + 1:,})"
            raise part.error
        if part.files:
            patches.append(part.files)
    if not any(map(holds_a_diff, patches)) and data.strip():
        raise PatchError("it names no file")
    return patches


def commit_named_in(text: bytes) -> str | None:
    """Return the hash in the last line that looks like a commit's header, if there is one."""
    found = _STARTS_COMMIT.findall(text)
    return found[-1].decode() if found else None


def holds_a_diff(files: Sequence[FilePatch]) -> bool:
    """False if there are only lines such as `Only in docs: a.md`, which may just be prose."""
    return any(not file.mention or file.merged_hashes is not None for file in files)
