"""Making entries from a patch: whole files where the base is found, and else just the hunks."""

import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Final

from hostlib.errors import HostlibError
from hostlib.files import path_label
from hostlib.sources.entry import ONLY_HUNKS, REGULAR, SUBMODULE, SYMLINK, Entry, Version
from hostlib.sources.git.attributes import Attributes
from hostlib.sources.git.conflicts import sides_in_index, sides_of_merge
from hostlib.sources.git.repository import Repository
from hostlib.sources.git.scratch import Scratch, scratch_for
from hostlib.sources.patch.applying import applied
from hostlib.sources.patch.bases import Applied, Bases
from hostlib.sources.patch.model import FilePatch
from hostlib.syntax.source import HunkPlace

_OTHER_BASE: Final = "the patch's base is not known to be this file's"

# A blank line stands in for each line between hunks. So that a short patch cannot ask for a huge
# file, their number is limited to a fixed allowance plus some for each byte of the patch.
_FREE_BLANK_LINES: Final = 1_000_000
_BLANK_LINES_PER_BYTE: Final = 20


def patch_entries(
    patches: Sequence[Sequence[FilePatch]],
    repository: Repository | None,
    base: str | None = None,
    *,
    is_paged: bool = False,
    commit: str | None = None,
) -> list[Entry]:
    """Return the combined effect of a series of patches. `base` is a commit that the caller names.

    `is_paged` means that git has just printed the patch for the pager, perhaps for an old `commit`.
    Its before side is then also trusted if the result is a blob of the repository, or the file in
    the work tree.
    """
    files = [file for patch in patches for file in patch]
    _check_line_numbers(files)
    with scratch_for(repository) if repository else nullcontext() as scratch:
        reader = _EntryBuilder(scratch, files, base, is_paged=is_paged)
        for patch in patches:
            for run in _runs_without_repeats(patch):
                reader.add(run)
        entries = reader.entries()
        conflicts = {file.path: file for file in files if file.merged_hashes is not None}
        sides = _conflict_sides(scratch, conflicts, commit) if conflicts else {}
    return [
        entry._replace(is_unmerged=not commit, sides=sides[path]) if path in sides else entry
        for path, entry in entries
    ]


def _check_line_numbers(files: Sequence[FilePatch]) -> None:
    rows = sum(max(side.stop for side in file.hunks[-1].rows) for file in files if file.hunks)
    if rows > _FREE_BLANK_LINES + _BLANK_LINES_PER_BYTE * sum(len(file.text) for file in files):
        cause = f"the patch's line numbers are too large: they add up to {rows:,}"
        raise HostlibError("invalid_parameter", cause)


def _runs_without_repeats(patch: Sequence[FilePatch]) -> Iterator[list[FilePatch]]:
    """Split a patch wherever a path comes again, since another commit must start there.

    The files of one run are applied together, so that two of them can swap their names.
    """
    run: dict[bytes, FilePatch] = {}
    for file in patch:
        if file.path in run:
            yield list(run.values())
            run = {}
        run[file.path] = file
    yield list(run.values())


def _conflict_sides(
    scratch: Scratch | None, files: dict[bytes, FilePatch], commit: str | None
) -> dict[bytes, tuple[Entry, Entry]]:
    found = {}
    if scratch:
        found = sides_of_merge(scratch, commit, files) if commit else sides_in_index(scratch, files)
    for path, file in files.items():
        hashes = found[path].hashes if path in found else ()
        named = zip(hashes, file.merged_hashes or (), strict=False)
        if not hashes or not all(full.startswith(short) for full, short in named):
            cause = f"'{_label(path)}' has a conflict, and its sides are not in this repository"
            raise HostlibError("not_found", cause)
    return {
        path: _near_hunks(found[path].entries, file) if commit else found[path].entries
        for path, file in files.items()
    }


def _near_hunks(sides: tuple[Entry, Entry], file: FilePatch) -> tuple[Entry, Entry]:
    """Limit each side to the rows of the combined diff, which are all that git shows of a merge."""
    ours = sides[0]._replace(focus=[hunk.rows[0] for hunk in file.hunks])
    return ours, sides[1]._replace(focus=[hunk.merged_rows for hunk in file.hunks])


class _EntryBuilder:
    def __init__(
        self,
        scratch: Scratch | None,
        files: Sequence[FilePatch],
        base: str | None,
        *,
        is_paged: bool,
    ) -> None:
        self._bases = Bases(scratch, files, base) if scratch else None
        self._is_paged = is_paged
        #: By its path now, each file that the commits so far have changed and not deleted.
        self._present: dict[bytes, Entry] = {}
        self._deleted: dict[bytes, Entry] = {}

    def add(self, files: Sequence[FilePatch]) -> None:
        entries = [self._entry(file, self._present.get(file.paths[0] or b"")) for file in files]
        for file in files:
            if file.paths[0] and file.relation != "copy":
                self._present.pop(file.paths[0], None)
        for file, entry in zip(files, entries, strict=True):
            if file.path in self._present or (file.paths[0] and file.paths[0] in self._deleted):
                raise _not_in_order(file)
            if entry.after:
                self._present[file.path] = entry
            elif entry.before:
                self._deleted[entry.before.raw_path] = entry

    def entries(self) -> list[tuple[bytes, Entry]]:
        """Return each path's entry. A deletion and an addition of one path are joined.

        That is how git writes a file that became a link.
        """
        for path in self._deleted.keys() & self._present.keys():
            if self._present[path].before is None:
                before = self._deleted.pop(path).before
                self._present[path] = self._present[path]._replace(before=before)
        return [*self._present.items(), *self._deleted.items()]

    def _entry(self, file: FilePatch, earlier: Entry | None) -> Entry:
        if earlier:
            return self._continued(earlier, file)
        found = self._applied(file)
        before, after = (
            self._version(file, side, found) if path else None
            for side, path in enumerate(file.paths)
        )
        if file.relation == "copy" and before and after:
            after = after._replace(remark=f"copied from {before.path}")
            # A review of the commit shows a copy as an added file.
            if found and not self._is_paged:
                return Entry(None, after)
        return Entry(before, after, is_one_path=file.relation != "rename", patch=file.text)

    def _continued(self, earlier: Entry, file: FilePatch) -> Entry:
        """Apply a later commit's patch to a file that an earlier commit has changed."""
        version = earlier.after
        assert version
        has_text = not (version.is_partial or version.problem)
        has_change = bool(file.binary_lines) or not (file.is_binary or file.mention)
        data = applied(file, version.data) if has_text and has_change else None
        if data is None:
            raise _not_in_order(file)
        mode = file.modes[1] or version.mode
        after = version._replace(path=_label(file.path), raw_path=file.path, data=data, mode=mode)
        before = None if file.relation == "copy" else earlier.before
        return Entry(before, after if file.paths[1] else None)

    def _applied(self, file: FilePatch) -> Applied | None:
        """Return the file's two sides, or None if only its hunks are known."""
        if file.mention or file.merged_hashes is not None:
            return None
        if SUBMODULE in file.modes:
            old, new = (_text_in_hunks(file, side).strip().rpartition(b" ")[2] for side in (0, 1))
            return Applied(old, new, is_confirmed=True)
        if self._is_paged and not (file.hunks or file.is_binary):
            return Applied(b"", b"", is_confirmed=True)  # Only its name or its mode is new.
        if self._bases and (found := self._in_repository(self._bases, file)):
            return found
        if all(file.paths) and SYMLINK not in file.modes:
            return None
        before = _text_in_hunks(file, 0)
        has_content = not file.is_binary or (file.binary_lines and file.paths[0] is None)
        after = applied(file, before) if has_content else None
        return None if after is None else Applied(before, after, is_confirmed=file.paths[0] is None)

    def _in_repository(self, bases: Bases, file: FilePatch) -> Applied | None:
        if self._is_paged and (found := bases.stored(file)):
            return found
        found = bases.applied(file)
        if self._is_paged and found and not found.is_confirmed:
            return found._replace(is_confirmed=bases.is_in_work_tree(file, found.after))
        return found

    def _version(self, file: FilePatch, side: int, found: Applied | None) -> Version:
        path = file.paths[side] or b""
        version = Version(_label(path), b"", _modes(file, found)[side], raw_path=path)
        if file.merged_hashes is not None and not file.hunks:
            return version
        if file.mention:
            mention = file.mention.decode(errors="backslashreplace").replace("\n", ";")
            return version._replace(problem=f"the patch only says: {mention}")
        if found is None and file.is_binary:
            return version._replace(problem="it is binary, and the patch is not enough to read it")
        attributes = self._attributes(file, side)
        version = version._replace(
            language=attributes.language,
            is_utf8=bool(attributes.encoding),
            # What the patch shows as text is not hidden as binary.
            is_binary=attributes.is_binary and file.is_binary,
            is_generated=attributes.is_generated,
        )
        if found:
            version = version._replace(data=found.after if side else found.before)
        if found and found.is_confirmed:
            return version
        # A header that calls the file generated may be the patch's own invention.
        version = version._replace(is_generated=bool(attributes.is_generated))
        if found:
            return version._replace(unverified_reason=_OTHER_BASE if all(file.paths) else None)
        places = tuple(HunkPlace(hunk.rows[side], _label(hunk.heading)) for hunk in file.hunks)
        return version._replace(
            data=_with_blank_gaps(file, side), hunks=places, unverified_reason=ONLY_HUNKS
        )

    def _attributes(self, file: FilePatch, side: int) -> Attributes:
        known = self._bases.attributes if self._bases else {}
        old, new = (known.get(path or file.path, Attributes()) for path in file.paths)
        return new if side else old


def _modes(file: FilePatch, found: Applied | None) -> tuple[str, str]:
    """Return the old and the new mode.

    The repository's old mode wins if the patch claims no change of mode, which may be false.
    """
    old, new = file.modes
    if found and found.mode and (not new or old in ("", new)):
        old = found.mode
    return old or REGULAR, new or old or REGULAR


def _text_in_hunks(file: FilePatch, side: int) -> bytes:
    return b"".join(line for hunk in file.hunks for line in hunk.side(side))


def _with_blank_gaps(file: FilePatch, side: int) -> bytes:
    """Return one side's hunks, with blank lines between them so that each is on its true rows."""
    parts, row = [], 0
    for hunk in file.hunks:
        parts += [b"\n" * (hunk.rows[side].start - row), *hunk.side(side)]
        row = hunk.rows[side].stop
    return b"".join(parts)


def _label(name: bytes) -> str:
    return path_label(os.fsdecode(name))


def _not_in_order(file: FilePatch) -> HostlibError:
    return HostlibError(
        "invalid_parameter",
        f"the patch has '{_label(file.path)}' twice, and one does not follow from the other here:"
        " give one diff of the whole change, or review it in a repository that has its base",
    )
