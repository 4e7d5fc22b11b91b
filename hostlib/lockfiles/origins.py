"""Finding problems in where a package's code comes from, and in its checksums."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from operator import attrgetter
from typing import Final
from urllib.parse import unquote

from hostlib.lazy import regex
from hostlib.lockfiles.model import DEFAULT, RENAMED, Fact, LockEntry, Role
from hostlib.lockfiles.package import PackageChange
from hostlib.lockfiles.results import PackageProblem, ProblemKind
from hostlib.lockfiles.sides import LockSide
from hostlib.records import NamedTuple

# A commit hash in a URL. Hex digits before a `/` or a domain are an owner or a host, and must not
# match, or a change of owner would pass for a new commit.
_COMMIT: Final = regex(
    r"\b[0-9a-f]{40}\b(?![/@:-]|\.(?!zip|tar))|(?<=[#@=])[0-9a-f]{7,64}(?=[\"' }]*+$|#)"
)
_ON_GITHUB: Final = regex(
    r"(?:github:|(?:git\+ssh://git@|git\+https://|https://codeload\.)?github\.com/)"
    r"([\w-]+/[\w.-]+?)(?:\.git#|#|/tar\.gz/|/)([0-9a-f]{40})"
)
_ALGORITHM: Final = regex(r"([a-z\d]+)[-:=]")
# The strength of each checksum algorithm. Any other is taken to be as strong as SHA-256.
_STRENGTHS: Final = {"md5": 1, "sha1": 1, "hex40": 1, "sha384": 3, "sha512": 4, "hex128": 4}
_USUAL_STRENGTH: Final = 2


class _Origin(NamedTuple):
    """A registry, or else a URL without the package's version and commit."""

    name: str
    is_registry: bool


_DEFAULT: Final = _Origin(DEFAULT, is_registry=True)


class _Provenance:
    """The origins, files and checksums of one version, gathered from its entries."""

    def __init__(self, origins: "Origins", entries: list[LockEntry]) -> None:
        self.entry = entries[-1]
        #: Each origin, with a fact to quote for it. The implied default registry has none.
        self.origins: dict[_Origin, Fact | None] = {}
        #: The commits, and the full URLs that are in no registry.
        self.addresses: dict[str, Fact] = {}
        self.files: dict[str, Fact] = {}
        #: The checksums, keyed by what they cover and by their algorithm.
        self.digests: dict[tuple[str, str], dict[str, Fact]] = defaultdict(dict)
        self.is_built = self.is_exempt = False
        #: The strength of each file's best checksum. Checksums of no named file are under "".
        strengths: dict[str, int] = {}
        for entry in entries:
            for fact in entry.artifacts:
                parts = fact.parts or {}
                if origin := origins.of(fact, entry):
                    self.origins.setdefault(origin, fact)
                    if not origin.is_registry:
                        self.addresses[_secure(_respelled(_address(fact)))] = fact
                if commit := parts.get("commit"):
                    self.addresses[commit] = fact
                    self.digests["", "commit"][commit] = fact
                if file := parts.get("file") or "":
                    self.files[file], strengths[file] = fact, strengths.get(file, 0)
                for digest in (parts.get("digest") or "").split():
                    algorithm = _algorithm(digest)
                    self.digests[parts.get("scope") or file, algorithm][digest] = fact
                    strength = _STRENGTHS.get(algorithm, _USUAL_STRENGTH)
                    strengths[file] = max(strengths.get(file, 0), strength)
                self.is_built |= bool(parts.get("built"))
                self.is_exempt |= bool(parts.get("exempt"))
        self.strength = min(strengths.values(), default=0)
        self.origins = self.origins or {_DEFAULT: None}
        #: Where a later entry may come from: the same origins, or the same ones by HTTPS.
        self.allowed = {*self.origins}
        for fact in filter(None, self.origins.values()):
            if (url := _address(fact)) != _secure(url):
                secure = fact._replace(parts={"url": _secure(url)})
                self.allowed.update(filter(None, [origins.of(secure, self.entry)]))

    def problem(
        self, kind: ProblemKind, fact: Fact | None = None, evidence: str = ""
    ) -> PackageProblem:
        """Make a problem on the row of `fact`, or by default of the entry's first artifact."""
        row = (fact or (self.entry.artifacts or self.entry.facts)[0]).rows[0]
        return PackageProblem(kind, self.entry.label, row, evidence)

    def foreign(self, kind: ProblemKind, origins: list[_Origin]) -> PackageProblem:
        """Make a problem about one of `origins`, preferring one that has a URL to quote."""
        quotes = {each: _address(f) if (f := self.origins[each]) else DEFAULT for each in origins}
        origin = next((each for each in origins if "/" in quotes[each]), origins[0])
        return self.problem(kind, self.origins[origin], quotes[origin])._replace(source=origin.name)

    def losses_since(self, old: "_Provenance") -> Iterator[PackageProblem]:
        """Yield a problem for a lost or weaker checksum, and for the loss of all prebuilt files."""
        if self.strength < old.strength and not self.is_exempt:
            yield self.problem(
                ProblemKind.WEAKER_CHECKSUM if self.strength else ProblemKind.LOST_CHECKSUM
            )
        if old.is_built and not self.is_built:
            yield self.problem(ProblemKind.UNBUILT)


class Origins:
    """Checks added and changed entries against the origins that the before side uses."""

    def __init__(self, before: LockSide) -> None:
        self._registry = cache(before.lock_format.registry)
        self._known = {_DEFAULT}
        self._unread = before.readable_entries()

    def of(self, fact: Fact, entry: LockEntry) -> _Origin | None:
        """The origin that an artifact names, or None if it says nothing about the origin."""
        if not (url := _address(fact)):
            return None
        registry = None if fact.parts is None else self._registry(url, entry)
        if registry is None:
            return _Origin(_template(url, entry.version), is_registry=False)
        return _Origin(registry, is_registry=True) if registry else None

    def is_implied_by_version(self, fact: Fact, entry: LockEntry, has_predecessor: bool) -> bool:
        """Whether a name and a version are enough to say which code an artifact stands for.

        That is so for a file in a registry, but not for a commit or another URL. For a package with
        no predecessor, the registry must also be in use already.
        """
        origin = self.of(fact, entry)
        return not origin or (origin.is_registry and (has_predecessor or self._is_known(origin)))

    def new_versions(self, package: PackageChange) -> Iterator[PackageProblem]:
        """Yield the problems of a package's added entries, and of new duplicates."""
        olds, news = package.releases
        if _duplicates(package.entries[1]) > _duplicates(package.entries[0]):
            yield PackageProblem(
                ProblemKind.DUPLICATE, package.name, package.entries[1][-1].rows.start
            )
        if not package.unpaired[1]:
            return
        earlier = {version: _Provenance(self, entries) for version, entries in olds.items()}
        weakest = min(earlier.values(), key=attrgetter("strength"), default=None)
        for new in package.unpaired[1]:
            old = package.predecessors.get(new)
            if old and old.version == new.version:
                yield from self.same_version([old], [new])
            elif old and old.artifacts and len(news[new.version]) > 1:
                # One copy's checksum does not stand for another's.
                yield from _Provenance(self, [new]).losses_since(_Provenance(self, [old]))
        for version in sorted(package.versions[1]):
            if version in olds:  # It may have been in another section only.
                yield from self.same_version(olds[version], news[version])
                continue
            release = _Provenance(self, news[version])
            predecessors = filter(None, map(package.predecessors.get, news[version]))
            replaced = [earlier[each] for each in sorted({old.version for old in predecessors})]
            yield from self._new_version(release, replaced or ([weakest] if weakest else []))

    def same_version(
        self, olds: list[LockEntry], news: list[LockEntry]
    ) -> Iterator[PackageProblem]:
        """Yield a problem for each way in which one version's code may now be different."""
        before, after = _Provenance(self, olds), _Provenance(self, news)
        if foreign := [origin for origin in after.origins if origin not in before.allowed]:
            yield after.foreign(ProblemKind.OTHER_SOURCE, foreign)
        elif commits := [f for url, f in after.addresses.items() if url not in before.addresses]:
            yield after.problem(ProblemKind.NEW_COMMIT, commits[-1], _address(commits[-1]))
        else:
            # A checksum by another algorithm, or for another cache, contradicts no old one.
            for key, digests in after.digests.items():
                for digest, fact in digests.items() if key in before.digests else ():
                    if digest not in before.digests[key]:
                        yield after.problem(ProblemKind.OTHER_CHECKSUM, fact)
            yield from after.losses_since(before)
            for file, fact in after.files.items() if before.files else ():
                if file not in before.files:
                    yield after.problem(ProblemKind.NEW_FILE, fact, file)

    def _new_version(
        self, release: _Provenance, replaced: list[_Provenance]
    ) -> Iterator[PackageProblem]:
        """Yield the problems of a new version, which must come from where those it replaced did.

        A package that replaces nothing may come from any registry that is in use.
        """
        if replaced:
            foreign = [o for o in release.origins if not any(o in old.allowed for old in replaced)]
            # Fewer origins is suspect too: the index may have stayed, while the files went from a
            # mirror to the public registry.
            if not foreign and all(len(old.origins) > len(release.origins) for old in replaced):
                foreign = list(release.origins)
        else:
            foreign = [
                origin
                for origin in (() if release.entry.is_project else release.origins)
                if not (origin.name.startswith(RENAMED) or self._is_known(origin))
            ]
        if foreign:
            yield release.foreign(ProblemKind.NEW_SOURCE, foreign)
            return
        for old in replaced:
            yield from release.losses_since(old)
        if any(len(digests) > 1 for digests in release.digests.values()):
            yield release.problem(ProblemKind.DISAGREEMENT)

    def _is_known(self, origin: _Origin) -> bool:
        """Whether the before side uses an origin. It is parsed only until the origin is found."""
        while origin not in self._known and (entry := next(self._unread, None)):
            self._known.update(filter(None, (self.of(fact, entry) for fact in entry.artifacts)))
        return origin in self._known


def _duplicates(entries: list[LockEntry]) -> int:
    """Count the places and yarn ranges that are claimed again by a second entry."""
    if len(entries) < 2:
        return 0
    claims = [(entry.section, entry.place) for entry in entries]
    claims += [("answer", fact.text) for entry in entries for fact in entry.having(Role.YARN_RANGE)]
    return len(claims) - len(set(claims))


def _address(fact: Fact) -> str:
    if fact.parts is None:
        return fact.text
    return fact.parts.get("url") or fact.parts.get("file") or fact.parts.get("commit") or ""


def _respelled(url: str) -> str:
    """Normalize a URL's escapes, and the several ways to write one commit on GitHub."""
    found = _ON_GITHUB.fullmatch(url)
    return f"github:{found[1]}#{found[2]}" if found else unquote(url)


def _secure(url: str) -> str:
    scheme, _, rest = url.partition("://")
    return f"https://{rest}" if scheme in ("http", "git") else url


def _algorithm(digest: str) -> str:
    """The algorithm in a digest's prefix. A bare digest is named by its length, as `hex40`."""
    named = _ALGORITHM.match(digest)
    return named[1] if named else f"hex{len(digest)}"


def _template(url: str, version: str) -> str:
    """A URL without its commit and version, so that two releases from one source are equal."""
    folder, slash, file = _COMMIT.sub("", _respelled(url)).rpartition("/")
    if version:
        # Only the file and its folder lose the version. An owner named `0.1.1` must still differ.
        folder = folder.removesuffix(f"/v{version}").removesuffix(f"/{version}")
        file = file.replace(version, "")
    return folder + slash + file
