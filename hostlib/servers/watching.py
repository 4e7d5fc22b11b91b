"""Noticing that a document's base has moved, by a commit or the like made outside the editor."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from hostlib.errors import HostlibError
from hostlib.sources.git.revisions import RevisionReader


class Watcher:
    """For the thread that reads revisions."""

    def __init__(self, revisions: RevisionReader) -> None:
        self._revisions = revisions
        #: By URI: the repository's top, the revision, and its state at the last diff.
        self._watched: dict[str, tuple[Path, str, object]] = {}

    def watch(self, uri: str, path: str, revision: str) -> None:
        """To be called before the base is read, so that no commit falls between the two."""
        top = self._revisions.top_of(Path(path))
        self._watched[uri] = top, revision, self._revisions.state(top, revision)

    def forget(self, uri: str) -> None:
        self._watched.pop(uri, None)

    def moved(self) -> list[str]:
        """The documents whose base has moved. Each is told of once, until it is watched again."""
        state: Callable[[Path, str], object] = cache(self._state)
        uris = [uri for uri, (top, name, old) in self._watched.items() if state(top, name) != old]
        for uri in uris:
            self.forget(uri)
        return uris

    def _state(self, top: Path, revision: str) -> object:
        try:
            return self._revisions.state(top, revision)
        except HostlibError:  # The next diff names the cause.
            return None
