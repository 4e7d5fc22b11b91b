"""Where a package's code comes from and how it is checked: the source of all warnings."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Final

from hostlib.review.locks.model import DEFAULT, Entry, Fact, Role
from hostlib.review.locks.package import Package
from hostlib.review.locks.sides import LockSide

_HOST: Final = re.compile(r"[^/]*//[^/]*|")
_REVISION: Final = re.compile(r"(?<![^/#=])(?:[0-9a-f]{32,}|[0-9a-f]{7,}(?=#|$))")
# A bare digest has no algorithm in it, and is judged by its length.
_STRONG: Final = re.compile(r"sha(256|384|512)|[0-9a-f]{64}")
_MAX_QUOTED_CHARS: Final = 120


class Origins:
    def __init__(self, before: LockSide) -> None:
        self._registry = before.form.registry
        self._known = {DEFAULT}
        self._unread = before.all_entries()

    def doubts(self, package: Package, forerunners: Mapping[Entry, Entry]) -> Iterator[str]:
        """Why the versions that came are not to be taken on trust."""
        if package.has_duplicate():
            yield f"{package.name} is locked twice"
        old_origins = {frozenset(self._origins(entry)) for entry in package.entries[0]}
        for new in package.unpaired[1]:
            if new.is_project and not package.entries[0]:
                continue
            origins, old = self._origins(new), forerunners.get(new)
            if old and old.version == new.version:
                foreign = []
                yield from tampering([old], [new])
            elif old:
                usual = self._origins(old) or {DEFAULT: DEFAULT}
                origins = origins or {DEFAULT: DEFAULT}
                foreign = [url for origin, url in origins.items() if origin not in usual]
                if _strength([new]) < _strength([old]):
                    yield _weakened([new])
            elif old_origins:
                foreign = [] if frozenset(origins) in old_origins else list(origins.values())
            else:
                foreign = [url for origin, url in origins.items() if not self._is_known(origin)]
            if foreign:
                yield f"{_label(new)} comes from a new source: {_clipped(foreign[0])}"
        yield from _release_doubts(package)

    def _origins(self, entry: Entry) -> dict[str, str]:
        """Its URLs, each by its registry, or else by what is left without the version."""
        found = {}
        for fact in entry.having(Role.ARTIFACT):
            if url := _address(fact):
                registry = None if fact.parts is None else self._registry(url, entry)
                found[registry or f"{fact.path} {_template(url, entry.version)}"] = url
        return found

    def _is_known(self, origin: str) -> bool:
        """Whether it is a registry of the before side, which is read only as far as needed."""
        if origin.startswith("("):
            return False
        while origin not in self._known and (entry := next(self._unread, None)):
            self._known.update(self._origins(entry))
        return origin in self._known


def tampering(olds: list[Entry], news: list[Entry]) -> Iterator[str]:
    """What differs in the code that some entries of one version stand for."""
    before, after = _artifacts(olds), _artifacts(news)
    label = _label(news[0])
    if urls := sorted(after.keys() - before.keys() - {""}):
        is_added = before.keys() <= after.keys() and any(before)
        what = "has a new file" if is_added else "has another source or file"
        if before:
            yield f"{label} {what} under the same version: {_clipped(urls[0])}"
    elif _strength(news) < _strength(olds):
        yield _weakened(news)
    elif any(before[url] and before[url] != after[url] for url in before.keys() & after.keys()):
        yield f"{label} has another checksum under the same version"
    elif any(before) and not any(after):
        yield f"{label} no longer says where it comes from"


def _release_doubts(package: Package) -> Iterator[str]:
    """A version's sections may each look well alone, and still disagree or lack the checksum."""
    olds, news = package.releases
    usual = min(map(_strength, olds.values()), default=0)
    for version in sorted(package.versions[1] - olds.keys()):
        if usual and not _strength(news[version]):
            yield _weakened(news[version])
        # In these two sections, npm has the same tarball. Other formats' sections have other files.
        digests = {
            fact.part("digest")
            for entry in news[version]
            for fact in entry.facts
            if fact.path == ("integrity",)
        }
        if len(digests) > 1:
            yield f"{_label(news[version][0])} has two checksums"


def _artifacts(entries: Iterable[Entry]) -> dict[str, set[str]]:
    """The digests of each URL or file. Those that stand alone are under an empty name."""
    found: dict[str, set[str]] = {}
    for entry in entries:
        for fact in entry.having(Role.ARTIFACT):
            digests = found.setdefault(_address(fact), set())
            digests.update(filter(None, [fact.part("digest")]))
    return found


def _address(fact: Fact) -> str:
    return fact.text if fact.parts is None else fact.part("url") or fact.part("file")


def _strength(entries: list[Entry]) -> int:
    """0 with no checksum, 1 for MD5 or SHA-1, else 2. Of several files, the weakest counts."""
    facts = [fact for entry in entries for fact in entry.having(Role.ARTIFACT)]
    if files := [fact for fact in facts if fact.part("file")]:
        return min(map(_digest_strength, files))
    return max(map(_digest_strength, facts), default=0)


def _digest_strength(fact: Fact) -> int:
    return bool(digest := fact.part("digest")) + bool(_STRONG.search(digest))


def _weakened(entries: list[Entry]) -> str:
    what = "has a weaker checksum" if _strength(entries) else "has lost a checksum"
    return f"{_label(entries[0])} {what}"


def _template(url: str, version: str) -> str:
    host = _HOST.match(url)[0]  # type: ignore[index]  # It matches any text.
    rest = _REVISION.sub("\t", url[len(host) :])
    return host + (rest.replace(version, "\n") if version else rest)


def _label(entry: Entry) -> str:
    return _clipped(f"{entry.name} {entry.version}".strip())


def _clipped(text: str) -> str:
    return text if len(text) <= _MAX_QUOTED_CHARS else f"{text[:_MAX_QUOTED_CHARS]}…"
