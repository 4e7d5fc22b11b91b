"""Searching a commit, the index or the work tree with one `git grep`."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from typing import Final

from hostlib.errors import HostlibError
from hostlib.files import path_label
from hostlib.sources.after_side import AfterSide, Search
from hostlib.sources.entry import SUBMODULE, Entry, Version, read_version
from hostlib.sources.git import listing
from hostlib.sources.git.repository import NOT_HERE, Repository, cause_in
from hostlib.sources.git.scratch import scratch_for

# PCRE refuses a much longer pattern.
_MAX_PATTERN_CHARS: Final = 24_000
_GREP: Final = (
    "grep",
    "-z",
    "-o",
    "-w",
    "-a",
    "--no-color",
    "--no-textconv",
    "--no-recurse-submodules",
)
_SETTINGS: Final = ("grep.lineNumber=false", "grep.column=false")
_NO_MATCH: Final = 1


class GitFiles(AfterSide):
    def __init__(self, repository: Repository, commit: str | None, *, staged: bool = False) -> None:
        """With neither `commit` nor `staged`, search the work tree, with its untracked files."""
        self._git = repository.at_top(*_SETTINGS, LC_ALL="C")
        self._commit, self._staged = commit, staged
        self._raw_paths: dict[str, bytes] = {}

    def search(self, words: Collection[str], globs: Collection[str]) -> Search:
        if not words:
            return Search()
        pattern, gap = "|".join(sorted(words, key=lambda word: (-len(word), word))), None
        if len(pattern) > _MAX_PATTERN_CHARS:
            pattern = pattern[:_MAX_PATTERN_CHARS].rpartition("|")[0]
            gap = f"{len(words):,} names are too many to seek"
        if self._commit and self._git.is_partial_clone:
            found = self._in_partial_clone(self._commit, pattern, globs)
        elif self._commit:
            found = self._grep(self._git, pattern, globs, self._commit)
        elif self._staged:
            found = self._grep(self._git, pattern, globs, "--cached")
        else:
            found = self._grep(self._git, pattern, globs, "--untracked")
        if not self._commit and self._git.is_on("core.sparsecheckout"):
            gap = "the checkout is sparse"
        return found._replace(gap=found.gap or gap)

    def read(self, paths: Sequence[str]) -> dict[str, Version]:
        raw = [self._raw_paths[path] for path in paths]
        if not (self._commit or self._staged):
            top = self._git.top
            return {
                p: read_version(top / os.fsdecode(r), p) for p, r in zip(paths, raw, strict=True)
            }
        if not paths:
            return {}
        if self._commit:
            blobs = listing.in_commit(self._git, self._commit, set(raw))
        else:
            blobs = listing.in_index(self._git, set(raw))
        contents = self._git.blobs({blob.hash for blob in blobs})
        found = {path: Version(path, b"", problem=NOT_HERE) for path in paths}
        for blob in blobs:
            if isinstance(content := contents[blob.hash], bytes):
                found[blob.label] = Version(blob.label, content)
        return found

    def _in_partial_clone(self, commit: str, pattern: str, globs: Collection[str]) -> Search:
        """Search an index of just the blobs that are here, or git would fetch all the others."""
        tree = listing.whole_tree(self._git, commit)
        blobs = [b for b in tree if b.is_stored and any(fnmatchcase(b.label, g) for g in globs)]
        missing = self._git.missing({blob.hash for blob in blobs})
        with scratch_for(self._git) as scratch:
            git = scratch.with_index(blob for blob in blobs if blob.hash not in missing)
            found = self._grep(git, pattern, globs, "--cached")
        gap = f"this partial clone lacks {len(missing):,} of the files" if missing else None
        return found._replace(gap=found.gap or gap)

    def _grep(self, git: Repository, pattern: str, globs: Collection[str], where: str) -> Search:
        # PCRE is many times as fast, but git may be built without it.
        for syntax in ("-P", "-E"):
            done = git.attempt(*_GREP, syntax, "-e", pattern, where, "--", *sorted(globs))
            if done.returncode <= _NO_MATCH:
                break
        found: dict[str, set[str]] = defaultdict(set)
        prefix = b"" if where.startswith("--") else f"{where}:".encode()
        for name, word in set(re.findall(rb"([^\0]*)\0(.*)\n", done.stdout)):
            path = name.removeprefix(prefix)
            self._raw_paths[label := path_label(os.fsdecode(path))] = path
            found[word.decode(errors="replace")].add(label)
        has_failed = done.returncode > _NO_MATCH or b"unable to read" in done.stderr
        return Search(found, f"git says: {cause_in(done.stderr)}" if has_failed else None)


class GuessedGitFiles(GitFiles):
    """A commit or the work tree that is guessed to be a patch's after side.

    A search first checks that the patched files are there as the patch leaves them. If they are
    not, it finds nothing.
    """

    def __init__(
        self, repository: Repository, commit: str | None, entries: Sequence[Entry]
    ) -> None:
        super().__init__(repository, commit)
        self._results = [each.after for each in entries if each.after and each.after.data]
        self._deleted = [each.before for each in entries if each.before and not each.after]

    def search(self, words: Collection[str], globs: Collection[str]) -> Search:
        results = [each for each in self._results if each.mode != SUBMODULE]
        self._raw_paths |= {each.path: each.raw_path for each in (*results, *self._deleted)}
        try:
            found = self.read(list(self._raw_paths))
        except HostlibError:  # The text above the patch only looked like a commit's hash.
            return Search()
        is_result = all(found[each.path].data == each.data for each in results) and all(
            found[each.path].problem for each in self._deleted
        )
        return super().search(words, globs) if is_result else Search()
