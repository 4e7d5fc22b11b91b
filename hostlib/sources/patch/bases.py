"""Finding the file that each patch applies to.

Only git reads the files, so a path in a patch cannot reach outside the repository.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Final

from hostlib.errors import HostlibError
from hostlib.lazy import cached_property, regex
from hostlib.records import NamedTuple
from hostlib.sources.entry import REGULAR, SYMLINK
from hostlib.sources.git import listing
from hostlib.sources.git.attributes import Attributes, read_attributes
from hostlib.sources.git.listing import Blob
from hostlib.sources.git.scratch import Scratch
from hostlib.sources.git.work_tree import WorkTree
from hostlib.sources.patch.applying import applied, may_apply_elsewhere
from hostlib.sources.patch.model import FilePatch

_UNSAFE_PATH: Final = regex(rb"(?i)(?:\A|/)(?:|\.|\.\.|\.git)(?:/|\Z)")


class Applied(NamedTuple):
    before: bytes
    after: bytes
    #: The mode of the before side in the repository, or "" if only the patch gives one.
    mode: str = ""
    #: True if the before side is known to be the file at this path. A patch can name any blob in
    #: its `index` line, and could so disguise what it changes.
    is_confirmed: bool = False


class Bases:
    """Looks for before sides in the caller's base, `HEAD`, the index and the work tree.

    Each of those is read once for all the files, and only when some file needs it.
    """

    def __init__(self, scratch: Scratch, files: Sequence[FilePatch], base: str | None) -> None:
        """`base` is a commit that the caller names."""
        self._scratch, self._git, self._files, self._base = scratch, scratch.git, files, base
        names = (name for file in files for name in (*file.paths, file.applied_path))
        self._paths = {name for name in names if name and not _UNSAFE_PATH.search(name)}
        self._attribute_places = listing.attribute_files(self._paths)
        self._contents: dict[str, bytes | str] = {}
        self._full_hashes = self._resolved({each for file in files for each in file.hashes if each})
        self._read(self._full_hashes.values())

    def stored(self, file: FilePatch) -> Applied | None:
        """Return the blobs of the `index` line, if the patch turns the first into the second."""
        before, after = (self._content_by_hash(file, side) for side in (0, 1))
        if before is None or after is None or self._result(file, before) != after:
            return None
        return Applied(before, after, is_confirmed=True)

    def applied(self, file: FilePatch) -> Applied | None:
        """Apply the patch to the first file that it fits, trying the path's own versions first."""
        if file.paths[0] is None:
            after = self._result(file, b"")
            return None if after is None else Applied(b"", after, is_confirmed=True)
        for blob, is_own in self._candidates(file):
            before = self._content(blob)
            if before is not None and (after := self._result(file, before)) is not None:
                is_confirmed = is_own and not self._is_ambiguous(file, before)
                return Applied(before, after, blob.mode, is_confirmed)
        return None

    def is_in_work_tree(self, file: FilePatch, data: bytes) -> bool:
        blob = self._on_disk.get(file.path)
        return blob is not None and self._content(blob) == data

    @cached_property
    def attributes(self) -> Mapping[bytes, Attributes]:
        """The base's attributes. They are ignored if the patch edits a `.gitattributes`."""
        if not self._attribute_places.isdisjoint(self._paths):
            return dict.fromkeys(self._paths, Attributes(is_generated=False))
        files = [blob for blob in self._committed if blob.path in self._attribute_places]
        missing = self._git.missing({blob.hash for blob in files})
        source = self._scratch.with_index(blob for blob in files if blob.hash not in missing)
        return read_attributes(
            self._scratch.repository, self._paths, source=source, index_only=True
        )

    def _candidates(self, file: FilePatch) -> Iterator[tuple[Blob, bool]]:
        """Yield each possible before side, and whether it can be confirmed.

        It can if it is a version of the path, and has the hash that the patch names, if any.
        """
        path, named = file.paths[0] or b"", file.hashes[0]
        is_link = file.modes[0] == SYMLINK
        for blob in self._versions(path, is_named=bool(named)):
            if blob.hash.startswith(named) and (
                not file.modes[0] or is_link == (blob.mode == SYMLINK)
            ):
                yield blob, True
        if named in self._full_hashes:
            yield Blob(path, "", self._full_hashes[named]), False
        if named and file.hunks and (on_disk := self._on_disk.get(path)):
            yield on_disk._replace(mode=""), False

    def _versions(self, path: bytes, *, is_named: bool) -> Iterator[Blob]:
        """Yield the path's blob from each place that has it, the caller's base first.

        The work tree is slow to read, so it comes last if the patch names a hash to look for.
        """
        if blob := self._in_base.get(path):
            yield blob
        if not is_named and (blob := self._on_disk.get(path)):
            yield blob
        if blob := self._in_head.get(path):
            yield blob
        if blob := self._in_index.get(path):
            yield blob
        if is_named and (blob := self._on_disk.get(path)):
            yield blob

    def _is_ambiguous(self, file: FilePatch, before: bytes) -> bool:
        """True if `git apply` might change another file, or other lines."""
        if file.paths[0] != file.path and not file.relation:
            return True
        other = file.applied_path
        is_other_file = other != file.paths[0] and any(self._versions(other, is_named=True))
        return is_other_file or may_apply_elsewhere(file, before)

    def _result(self, file: FilePatch, before: bytes) -> bytes | None:
        if not file.is_binary or file.binary_lines:
            return applied(file, before)
        after = self._content_by_hash(file, 1)
        if after is None and file.hashes[1] and (blob := self._on_disk.get(file.path)):
            return self._content(blob) if blob.hash.startswith(file.hashes[1]) else None
        return after

    def _content_by_hash(self, file: FilePatch, side: int) -> bytes | None:
        if file.paths[side] is None:
            return b""
        content = self._contents.get(self._full_hashes.get(file.hashes[side], ""))
        return content if isinstance(content, bytes) else None

    def _content(self, blob: Blob) -> bytes | None:
        if not blob.is_stored:
            return None
        self._read([blob.hash])
        content = self._contents[blob.hash]
        return content if isinstance(content, bytes) else None

    def _read(self, hashes: Iterable[str]) -> None:
        wanted = set(hashes) - self._contents.keys()
        if wanted and self._git.is_partial_clone:
            self._contents |= self._scratch.fetch(wanted)
        self._contents |= self._git.blobs(wanted - self._contents.keys())

    def _resolved(self, hashes: Collection[str]) -> dict[str, str]:
        """Expand each hash that names a blob here. A patch must not make a partial clone fetch."""
        if self._git.is_partial_clone:
            hashes = set(hashes) - self._git.missing([each for each in hashes if len(each) >= 40])
        asked = "".join(f"{each}^{{blob}}\n" for each in hashes).encode()
        rows = self._git.run("cat-file", "--batch-check=%(objectname)", stdin=asked).decode()
        found = zip(hashes, rows.splitlines(), strict=True)
        return {short: full for short, full in found if full.isalnum() and full.startswith(short)}

    @cached_property
    def _committed(self) -> list[Blob]:
        """The paths' blobs in the caller's base, or else in `HEAD`."""
        return self._in_commit(self._base or "HEAD")

    def _in_commit(self, revision: str) -> list[Blob]:
        with suppress(HostlibError):  # There is no `HEAD` before the first commit.
            return listing.in_commit(self._git, revision, self._paths | self._attribute_places)
        return []

    @cached_property
    def _in_base(self) -> dict[bytes, Blob]:
        return self._by_path(self._committed if self._base else [])

    @cached_property
    def _in_head(self) -> dict[bytes, Blob]:
        return self._by_path(self._in_commit("HEAD") if self._base else self._committed)

    @cached_property
    def _indexed(self) -> list[Blob]:
        return listing.in_index(self._git, self._paths | self._attribute_places)

    @cached_property
    def _in_index(self) -> dict[bytes, Blob]:
        return self._by_path(self._indexed)

    @cached_property
    def _on_disk(self) -> dict[bytes, Blob]:
        """The work tree's files, as git would store them.

        Ignored files are left out, so that a patch cannot make a review show `.env`.
        """
        repository = self._scratch.repository
        if repository.is_bare or not self._paths:
            return {}
        files = [Blob(path, REGULAR) for path in listing.in_work_tree(repository, self._paths)]
        attributes = read_attributes(repository, [blob.path for blob in files])
        stored = WorkTree(self._scratch, self._indexed, attributes).store(files)
        return self._by_path(stored.values())

    def _by_path(self, blobs: Iterable[Blob]) -> dict[bytes, Blob]:
        """Index the blobs by path, and read in one go those that a patch may apply to."""
        found = {blob.path: blob for blob in blobs if blob.is_stored}
        self._read(
            blob.hash
            for file in self._files
            if (blob := found.get(file.paths[0] or b"")) and blob.hash.startswith(file.hashes[0])
        )
        return found
