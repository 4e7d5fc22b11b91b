"""Where a package's code comes from and how it is checked, and the warnings about both."""

import re
from collections.abc import Iterator, Mapping
from typing import Final

from hostlib.lockfiles.model import DEFAULT, Entry, Fact, Role, clipped
from hostlib.lockfiles.package import Package
from hostlib.lockfiles.sides import LockSide

_HOST: Final = re.compile(r"(?<=[^/])/(?!/)")
_REVISION: Final = re.compile(r"(?<![^/#=])(?:[0-9a-f]{32,}|[0-9a-f]{7,}(?=#|$))")
# A bare digest names no algorithm, and is judged by its length.
_STRONG: Final = re.compile(r"sha(?:256|384|512)|(?<![0-9a-f])[0-9a-f]{64}")

#: A registry, or else a fact's keys and what is left of its URL without version and revision.
_Origin = str | tuple[str, ...]


class Origins:
    def __init__(self, before: LockSide) -> None:
        self._registry = before.form.registry
        self._known: set[_Origin] = {DEFAULT}
        self._unread = before.all_entries()

    def doubts(self, package: Package, forerunners: Mapping[Entry, Entry]) -> Iterator[str]:
        """A warning for each new version that has another source or a weaker checksum."""
        if package.has_duplicate():
            yield f"{clipped(package.name)} is locked twice"
        if not package.unpaired[1]:
            return
        origins = {
            entry: self._origins(entry) for entry in package.entries[0] + package.unpaired[1]
        }
        usual = {origin for entry in package.entries[0] for origin in origins[entry]}
        for new in package.unpaired[1]:
            own, old = origins[new], forerunners.get(new)
            if old and old.version == new.version:
                yield from tampering([old], [new])
                continue
            if old:
                own, olds = own or {DEFAULT: DEFAULT}, origins[old] or {DEFAULT: DEFAULT}
                foreign = [url for origin, url in own.items() if origin not in olds]
                foreign += [] if olds.keys() <= own.keys() else own.values()
                yield from _weakening([old], [new])
            elif usual:
                foreign = [url for origin, url in own.items() if origin not in usual]
            else:
                foreign = [url for origin, url in own.items() if not self._is_known(origin)]
            if foreign and (old or not new.is_project):
                yield f"{_label(new)} comes from a new source: {clipped(_likeliest(foreign))}"
        yield from _release_doubts(package)

    def _origins(self, entry: Entry) -> dict[_Origin, str]:
        """The origins of an entry, each with one of its URLs to quote in a warning."""
        found: dict[_Origin, str] = {}
        for fact in entry.having(Role.ARTIFACT):
            if url := _address(fact):
                registry = None if fact.parts is None else self._registry(url, entry)
                if registry != "":
                    found[registry or (*fact.path, _template(url, entry.version))] = url
        return found

    def _is_known(self, origin: _Origin) -> bool:
        """Whether it is a registry of the before side, which is read only as far as needed."""
        if not isinstance(origin, str):
            return False
        while origin not in self._known and (entry := next(self._unread, None)):
            self._known.update(self._origins(entry))
        return origin in self._known


def tampering(olds: list[Entry], news: list[Entry], may_lose_some: bool = False) -> Iterator[str]:
    """What differs in the code that some entries of one version stand for."""
    before, after = _artifacts(olds), _artifacts(news)
    label = _label(news[0])
    changed = [url for url in before.keys() & after.keys() if before[url] != after[url]]
    if urls := sorted(after.keys() - before.keys() - {""}):
        is_added = any(before) and before.keys() <= after.keys()
        what = "a new file" if is_added else "another source"
        yield f"{label} has {what} under the same version: {clipped(_likeliest(urls))}"
    elif _strength(news) < _strength(olds):
        yield from _weakening(olds, news)
    elif any(before[url] and after[url] - before[url] for url in changed):
        yield f"{label} has another checksum under the same version"
    elif any(before[url] for url in changed) and not may_lose_some:
        yield f"{label} has lost a checksum"
    elif _sources(olds) - _sources(news):
        yield f"{label} no longer says where it comes from"


def _weakening(olds: list[Entry], news: list[Entry]) -> Iterator[str]:
    if (strength := _strength(news)) < _strength(olds):
        yield f"{_label(news[0])} has {'a weaker' if strength else 'lost a'} checksum"


def _release_doubts(package: Package) -> Iterator[str]:
    """A version's entries may each look well alone, and still disagree or lack the checksum."""
    olds, news = package.releases
    weakest = min(olds.values(), key=_strength, default=[])
    for version in sorted(news.keys() - olds.keys()):
        yield from _weakening(weakest, news[version])
        if len({fact.part("content") for fact in _facts(news[version])} - {""}) > 1:
            yield f"{_label(news[version][0])} has checksums or revisions that disagree"


def _facts(entries: list[Entry]) -> list[Fact]:
    return [fact for entry in entries for fact in entry.having(Role.ARTIFACT)]


def _artifacts(entries: list[Entry]) -> dict[str, set[str]]:
    """The digests of each URL or file. Those that stand alone are under an empty name."""
    found: dict[str, set[str]] = {}
    for fact in _facts(entries):
        found.setdefault(_address(fact), set()).update(filter(None, [fact.part("digest")]))
    return found


def _sources(entries: list[Entry]) -> set[str]:
    return {fact.part("url") for fact in _facts(entries) if not fact.part("file")} - {""}


def _address(fact: Fact) -> str:
    return fact.text if fact.parts is None else fact.part("url") or fact.part("file")


def _strength(entries: list[Entry]) -> int:
    """0 with no checksum, 1 for MD5 or SHA-1, else 2. Of several files, the weakest counts."""
    facts = _facts(entries)
    if files := [fact for fact in facts if fact.part("file")]:
        return min(map(_digest_strength, files))
    return max(map(_digest_strength, facts), default=0)


def _digest_strength(fact: Fact) -> int:
    return bool(digest := fact.part("digest")) + bool(_STRONG.search(digest))


def _template(url: str, version: str) -> str:
    start = found.start() if "//" in url and (found := _HOST.search(url)) else 0
    rest = _REVISION.sub("\t", url[start:])
    return url[:start] + (rest.replace(version, "\n") if version else rest)


def _likeliest(addresses: list[str]) -> str:
    """A URL says more than a revision or a kind of source."""
    return next((address for address in addresses if "/" in address), addresses[0])


def _label(entry: Entry) -> str:
    return clipped(f"{entry.name} {entry.version}".strip())
