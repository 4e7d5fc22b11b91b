"""Searching all the files of a change's after side for some words, unchanged files too."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fnmatch import translate
from typing import Final

from hostlib.records import NamedTuple
from hostlib.sources.entry import EXECUTABLE, REGULAR, Entry, Version
from hostlib.syntax.source import Source

# When git cannot do the search, Python reads the files, and stops after this many bytes in all.
_MAX_READ_BYTES: Final = 256 << 20


class Search(NamedTuple):
    paths_by_word: Mapping[str, set[str]] = {}
    #: Why some files were not searched, or None if all were.
    gap: str | None = None


class AfterSide(ABC):
    """The files as they are after a change, in which a review looks for uses of a name."""

    #: False if the project may have more files than this object can search.
    is_whole = True

    @abstractmethod
    def search(self, words: Collection[str], globs: Collection[str]) -> Search:
        """Find which files have each word, among the files that match any of the globs."""

    @abstractmethod
    def read(self, paths: Sequence[str]) -> dict[str, Version]:
        """Return the contents of some of the files that `search` has found."""


class Files(AfterSide):
    """Files that are read and searched one by one, without git."""

    def __init__(
        self, paths: Collection[str], read_file: Callable[[str], Version], *, is_whole: bool
    ) -> None:
        self._paths, self._read_file, self.is_whole = paths, read_file, is_whole

    def search(self, words: Collection[str], globs: Collection[str]) -> Search:
        if not words:
            return Search()
        wanted = {word.encode(): word for word in words}
        found: dict[str, set[str]] = defaultdict(set)
        fits, size = re.compile("|".join(map(translate, globs))).match, 0
        pattern = re.compile(b"|".join(map(re.escape, wanted)))
        for path in filter(fits, self._paths):
            version = self._read_file(path)
            if (size := size + len(version.data)) > _MAX_READ_BYTES:
                return Search(found, f"it stopped after {_MAX_READ_BYTES >> 20} MiB")
            text = Source(version.data).utf8 if b"\0" in version.data else version.data
            if version.mode in (REGULAR, EXECUTABLE) and pattern.search(text):
                for word in wanted.keys() & set(re.findall(rb"[\w\x80-\xff]+", text)):
                    found[wanted[word]].add(path)
        return Search(found)

    def read(self, paths: Sequence[str]) -> dict[str, Version]:
        return {path: self._read_file(path) for path in paths}


def given_files(entries: Iterable[Entry]) -> Files:
    """Return an after side that has only the changed files themselves.

    A file of which only a patch's hunks are known is left out, since its names may be defined in
    the lines that are missing.
    """
    versions = (entry.after for entry in entries if entry.after and not entry.after.is_partial)
    by_path = {version.path: version for version in versions}
    return Files(by_path, lambda path: by_path[path], is_whole=False)


class OverlaidFiles(AfterSide):
    """Another after side, in which the entries of a change replace the files at their paths."""

    def __init__(self, others: AfterSide, entries: Sequence[Entry]) -> None:
        self._others, self._own = others, given_files(entries)
        self._paths = {version.path for entry in entries for version in entry.versions}
        self.is_whole = not any(entry.versions[0].is_partial for entry in entries)

    def search(self, words: Collection[str], globs: Collection[str]) -> Search:
        others, own = self._others.search(words, globs), self._own.search(words, globs)
        found = {
            word: (others.paths_by_word.get(word, set()) - self._paths)
            | own.paths_by_word.get(word, set())
            for word in words
        }
        return Search(found, others.gap or own.gap)

    def read(self, paths: Sequence[str]) -> dict[str, Version]:
        own = self._own.read([path for path in paths if path in self._paths])
        return own | self._others.read([path for path in paths if path not in self._paths])
