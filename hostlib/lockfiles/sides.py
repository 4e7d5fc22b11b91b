"""The two sides of a lock file, cut into blocks that are parsed only when they matter."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate, repeat
from typing import Final

from hostlib.diff.sequence import EqualRun as EqualRows
from hostlib.diff.sequence import gaps_around, joined, matching_blocks
from hostlib.lazy import regex
from hostlib.lockfiles.model import LockBlock, LockEntry, LockFormat, Role, pattern
from hostlib.lockfiles.package import PackageChange
from hostlib.lockfiles.results import UnreadableError, clipped
from hostlib.syntax.source import Source

_CONFLICT: Final = regex(r"\n(?:<{7}|>{7})")


class LockSide:
    """One version of a lock file, cut into blocks. A block is parsed when it is first asked for."""

    def __init__(self, lock_format: LockFormat, source: Source, *, is_old: bool) -> None:
        self.lock_format, self._is_old = lock_format, is_old
        #: The label and the text of each block. A line outside the entries has no label.
        self.blocks: list[tuple[str | None, str]] = []
        self._head_indexes: list[int] = []
        #: The entries of each block that has been parsed, by the block's index.
        self.parsed: dict[int, list[LockEntry]] = {}
        with self._explaining_errors(None):
            text = source.text.decode()[:-1]
            if conflict := _CONFLICT.search(f"\n{text}"):
                raise UnreadableError(
                    "has a conflict marker", text.count("\n", 0, conflict.start()) + 1
                )
            if "\r" in text:  # Some tools end a line there, and so a comment.
                raise UnreadableError
            for head, label, blocks in lock_format.sections(text) if text else ():
                start = len(self.blocks)
                self.blocks += ((None, line) for line in (() if head is None else head.split("\n")))
                self.blocks += zip(repeat(label), blocks, strict=False)
                self._head_indexes += [start] * (len(self.blocks) - start)
            #: The first row of each block, and then the number of rows.
            self.starts = list(accumulate((t.count("\n") + 1 for _, t in self.blocks), initial=0))
            for row, (kind, line) in zip(self.starts, self.blocks, strict=False):
                if kind is None and pattern(lock_format.unknown_version).match(line):
                    version = clipped(line.strip(" ,"))
                    raise UnreadableError(f"names an unknown format ({version})", row + 1)

    def entries_at(self, index: int) -> list[LockEntry]:
        label, text = self.blocks[index]
        if label is None or index in self.parsed:
            return self.parsed.get(index, [])
        row, stop = self.starts[index : index + 2]
        with self._explaining_errors(row):
            block = LockBlock(
                label=label, text=text, row=row, head_row=self.starts[self._head_indexes[index]]
            )
            self.parsed[index] = entries = list(self.lock_format.entries(block))
            for entry in reversed(entries):
                entry.rows = range(entry.facts[0].rows[-1], stop)
                stop = entry.rows.start
                if not (entry.name or entry.is_project):
                    raise UnreadableError
        return entries

    def readable_entries(self) -> Iterator[LockEntry]:
        for index in range(len(self.blocks)):
            with suppress(UnreadableError):
                yield from self.entries_at(index)

    @contextmanager
    def _explaining_errors(self, row: int | None) -> Iterator[None]:
        """Turn any error from reading into an `UnreadableError` that says where it was."""
        try:
            yield
        except (ValueError, RecursionError) as error:
            cause = error if isinstance(error, UnreadableError) else UnreadableError()
            if cause.line:
                subject, line = f"line {cause.line}", cause.line
            elif row is not None:
                subject, line = f"the entry at line {row + 1}", row + 1
            else:
                subject, line = "the file", 1
            if self._is_old:
                subject, line = f"before the change, {subject}", 1
            raise UnreadableError(f"{subject} {cause}", line) from None


class LockSides:
    """Both versions of a lock file, and the runs of blocks in which they differ."""

    def __init__(self, lock_format: LockFormat, before: Source, after: Source) -> None:
        self.lock_format = lock_format
        new = LockSide(lock_format, after, is_old=False)
        self.both = LockSide(lock_format, before, is_old=True), new
        kept = matching_blocks(self.both[0].blocks, new.blocks)
        self._gaps = list(gaps_around(kept, len(self.both[0].blocks), len(new.blocks)))

    def packages(self) -> dict[str, PackageChange]:
        """Parse the packages that differ, and their dependants, requirements and parent folders."""
        old, new = self.both
        # The after side is parsed first, so that an error that both have gets its line there.
        differing = [e for _, added, _ in self._gaps for j in added for e in new.entries_at(j)]
        differing += [e for gone, _, _ in self._gaps for i in gone for e in old.entries_at(i)]
        changed = {entry.name for entry in differing}
        required = {f.part("name") for entry in differing for f in entry.having(Role.REQUIREMENT)}
        if self.lock_format.is_nested:
            required |= {entry.folder.rpartition("node_modules/")[2] for entry in differing}
        kept = [
            (gone.stop + step, added.stop + step, label, text)
            for gone, added, size in self._gaps
            for step, (label, text) in enumerate(old.blocks[gone.stop : gone.stop + size])
            if label is not None
        ]
        wanted, required_by = changed | required, pattern(self.lock_format.required).findall
        for i, j, label, text in kept:
            # A package may get another version, or lose its own, with no edit to its entry.
            is_wanted = not wanted.isdisjoint(self.lock_format.names(label, text))
            if is_wanted or (
                self.lock_format.required and not changed.isdisjoint(required_by(text))
            ):
                new.entries_at(j)
                old.entries_at(i)
        found: dict[str, tuple[list[LockEntry], list[LockEntry]]] = defaultdict(lambda: ([], []))
        for number, side in enumerate(self.both):
            for index in sorted(side.parsed):
                for entry in side.parsed[index]:
                    found[entry.name][number].append(entry)
        return {name: PackageChange(name, *found[name]) for name in sorted(found)}

    def equal_rows(
        self, lines: Sequence[list[bytes]], partners: Sequence[Mapping[int, Hashable]]
    ) -> list[EqualRows]:
        """Diff the lines, pairing two only if their rows have the same key in `partners`.

        A plain line diff would pair an added package's `"hasInstallScript": true` with that of a
        removed one, and so show neither.
        """
        found: list[EqualRows] = []
        old, new = (side.starts for side in self.both)
        for gone, added, size in self._gaps:
            rows = range(old[gone.start], old[gone.stop]), range(new[added.start], new[added.stop])
            olds, news = (
                list(zip(map(partner.get, own), text[own.start : own.stop], strict=False))
                for own, text, partner in zip(rows, lines, partners, strict=True)
            )
            found += (
                (rows[0].start + i, rows[1].start + j, n) for i, j, n in matching_blocks(olds, news)
            )
            found.append((rows[0].stop, rows[1].stop, old[gone.stop + size] - rows[0].stop))
        return joined(found)
