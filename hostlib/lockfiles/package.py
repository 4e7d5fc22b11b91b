"""Pairing one package's old and new entries, and wording the summary of what changed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Final

from hostlib.diff.sequence import matching_pairs, pair_by_key
from hostlib.lazy import regex
from hostlib.lockfiles.model import NAME, VERSION, Fact, LockEntry, Role, pattern

#: The section of the entries that record a version's manifest, and none of its code.
MANIFEST_ONLY: Final = "manifest"

EntryPair = tuple[LockEntry, LockEntry]
_EntryKey = Callable[[LockEntry], Hashable]

_NUMBER: Final = regex(r"\d+")
_RELEASE: Final = regex(r"v?([\d.]*)")
_MAX_NAMED_DEPENDANTS: Final = 2

# Keys by which to pair an old and a new entry of the same version, the surest first.
_SAME_VERSION: Final[tuple[_EntryKey, ...]] = (
    lambda entry: (entry.section, entry.version, entry.place),
    # pnpm keeps a copy for each set of peers, and has their versions in its key.
    lambda entry: (entry.section, entry.version, _NUMBER.sub("", entry.place)),
    lambda entry: (entry.section, entry.version),
)
# Keys by which to find a new version's predecessor: the old entry that it replaced. The surest
# comes first.
_PREDECESSOR: Final[tuple[_EntryKey, ...]] = (
    lambda entry: (entry.section, entry.place),
    lambda entry: (entry.section, *entry.version.split(".")[:2], _NUMBER.sub("", entry.place)),
    lambda entry: (entry.section, *entry.version.split(".")[:2]),
    lambda entry: (entry.section, entry.version.partition(".")[0]),
    lambda entry: entry.section,
)


class PackageChange:
    """One package's entries on both sides, paired. Each 2-tuple here is before and after."""

    def __init__(self, name: str, before: list[LockEntry], after: list[LockEntry]) -> None:
        self.name = name
        self.entries = before, after
        #: For each side, the entries of each version.
        self.releases = _by_version(before), _by_version(after)
        gone, come = list(before), list(after)
        #: Pairs of an old and a new entry with the same version.
        self.same_versions: list[EntryPair] = []
        #: For each side, the entries that one section gained or lost while their version stayed
        #: locked, as when a new format moves the checksums to another section.
        self.regrouped: tuple[list[LockEntry], list[LockEntry]] = [], []
        if not self.releases[0].keys().isdisjoint(self.releases[1]):
            # A project without a name is paired only with an entry in the same place.
            self.same_versions = _take_pairs(
                gone, come, _SAME_VERSION if name else _SAME_VERSION[:1]
            )
            shared = {entry.section for entry in gone} & {entry.section for entry in come}
            self.regrouped = (
                self._take_regrouped(gone, 0, shared),
                self._take_regrouped(come, 1, shared),
            )
        #: For each side, the remaining entries: those removed and added, which the summary reports.
        self.unpaired = gone, come
        self.versions = {entry.version for entry in gone}, {entry.version for entry in come}
        #: Pairs of a removed entry and the added one that took its place.
        self.bumps = _bumps(gone, come) if name else []
        #: For each added entry, the old entry to compare it with, if the package was there before.
        self.predecessors = {new: old for old, new in self.bumps}
        if name and before and come and (self.same_versions or len(self.bumps) < len(come)):
            self.predecessors = (
                _lookup(come, before, _PREDECESSOR)
                | _lookup(come, gone, _PREDECESSOR)
                | self.predecessors
                | _lookup(come, before, _SAME_VERSION[-1:])
            )
        self.moved = self._moved_versions() if self.same_versions else set()
        #: By an old and a new version, the dependants that go from the one to the other.
        self.switches: dict[tuple[str, str], set[str]] = defaultdict(set)
        #: The entries that still require this package, but no longer get any locked version of it.
        self.unmet_dependants: list[LockEntry] = []
        #: The summary, which `judge` sets. It stays empty if none of the package's rows may be
        #: folded.
        self.summary = ""

    @property
    def has_several_versions(self) -> bool:
        return len(self.releases[0]) > 1 or len(self.releases[1]) > 1

    @property
    def has_downgrade(self) -> bool:
        steps = [*self.switches, *((old.version, new.version) for old, new in self.bumps)]
        return any(is_older(new, old) for old, new in steps)

    def describe(self, notes: Iterable[str]) -> str:
        """Word the summary, such as `qs: 6.13.0 → 2.0.0`, and append the notes.

        Returns "" if no version changed, or if a name or a version is not safe to quote.
        """
        switched = {version for switch in self.switches for version in switch}
        versions = self.versions[0] | self.versions[1] | self.moved | switched
        if not (versions and pattern(NAME).fullmatch(self.name)):
            return ""
        if not all(map(pattern(VERSION).fullmatch, versions)):
            return ""
        parts = self._describe_switches() if self.switches else []
        gone = self.versions[0].difference(old for old, _ in self.switches)
        come = self.versions[1].difference(new for _, new in self.switches)
        if gone and come:
            parts.append(f"{_listed(gone)} → {_listed(come)}")
        else:
            parts += self._describe_one_side(gone, 0) + self._describe_one_side(come, 1)
        if self.moved:
            parts.append(f"moved {_listed(self.moved)}")
        return f"{self.name}: {'; '.join([*parts, *filter(None, notes)])}"

    def _describe_switches(self) -> list[str]:
        """Word each switch as `1.0 → 2.0`, adding `for express` if the old version stays locked."""
        replaced, parts = defaultdict(set), []
        for (old, new), dependants in sorted(self.switches.items()):
            if old in self.releases[1]:
                names = sorted(dependants)
                more = len(names) - _MAX_NAMED_DEPENDANTS
                rest = f" and {more:,} more" if more > 0 else ""
                parts.append(f"{old} → {new} for {', '.join(names[:_MAX_NAMED_DEPENDANTS])}{rest}")
            else:
                replaced[new].add(old)
        whole = [f"{_listed(replaced[new])} → {new}" for new in sorted(replaced, key=_by_number)]
        return whole + parts

    def _describe_one_side(self, versions: set[str], side: int) -> list[str]:
        """Word versions that were only removed (side 0) or only added (side 1).

        The versions that stay are named too, since a dependant may get one of those instead.
        """
        if side == 0:
            verb, joint, remaining = "removed", ", leaving", self.entries[1]
        else:
            verb, joint, remaining = "added", " beside", [new for _, new in self.same_versions]
        copies = versions & self.releases[1 - side].keys()
        parts = [f"{verb} a copy of {_listed(copies)}"] if copies else []
        if whole := versions - copies:
            staying = {
                entry.version
                for entry in remaining
                if entry.section != MANIFEST_ONLY and pattern(VERSION).fullmatch(entry.version)
            }
            others = f"{joint} {_listed(staying)}" if staying else ""
            parts.insert(0, f"{verb} {_listed(whole)}{others}")
        return parts

    def _take_regrouped(
        self, entries: list[LockEntry], side: int, shared: set[str]
    ) -> list[LockEntry]:
        """Remove one side's `regrouped` entries from `entries`, and return them.

        `shared` names the sections that have both a removed and an added entry.
        """
        if not entries:
            return []
        # Go keeps the hash of an old version's go.mod, so one section alone may have a bump.
        known = shared | {(each.section, each.version) for each in self.entries[1 - side]}
        regrouped = {
            entry: None
            for entry in entries
            if entry.version in self.releases[1 - side]
            and known.isdisjoint((entry.section, (entry.section, entry.version)))
        }
        entries[:] = [entry for entry in entries if entry not in regrouped]
        return list(regrouped)

    def _moved_versions(self) -> set[str]:
        """The versions that npm now installs in other folders."""
        moves = [
            (old, new)
            for old, new in self.same_versions
            if old.place != new.place
            if old.facts[0].role is Role.IDENTITY and old.facts[0].text != new.facts[0].text
        ]
        # Two versions that trade places are an upgrade and a downgrade, not moves.
        is_trade = not {old.place for old, _ in moves}.isdisjoint(new.place for _, new in moves)
        return set() if is_trade else {new.version for _, new in moves}


def differing(old: LockEntry | None, new: LockEntry | None) -> tuple[list[Fact], list[Fact]]:
    """For each entry, the facts that the other lacks or has in another order."""
    olds, news = old.facts if old else [], new.facts if new else []
    before, after = [(f.path, f.text) for f in olds], [(f.path, f.text) for f in news]
    if before == after:
        return [], []
    kept = dict(matching_pairs(before, after))
    taken = set(kept.values())
    return (
        [fact for index, fact in enumerate(olds) if index not in kept],
        [fact for index, fact in enumerate(news) if index not in taken],
    )


def is_older(version: str, other: str) -> bool:
    """Compare two versions by their leading numbers. Ecosystems differ on how suffixes sort."""
    one, two = (_by_number(_RELEASE.split(each, 1)[1])[:-1] for each in (version, other))
    return one < two


def _by_version(entries: list[LockEntry]) -> dict[str, list[LockEntry]]:
    found: dict[str, list[LockEntry]] = {}
    for entry in entries:
        found.setdefault(entry.version, []).append(entry)
    return found


def _bumps(gone: list[LockEntry], come: list[LockEntry]) -> list[EntryPair]:
    sections = [entry.section for entry in gone]
    if sections == [entry.section for entry in come] and len(set(sections)) == len(sections):
        return list(zip(gone, come, strict=True))  # Most packages leave no choice.
    return _take_pairs(list(gone), list(come), _PREDECESSOR)


def _take_pairs(
    gone: list[LockEntry], come: list[LockEntry], keys: Iterable[_EntryKey]
) -> list[EntryPair]:
    """Pair entries by each key in turn, and take them out of the lists."""
    pairs: list[EntryPair] = []
    for key in keys:
        if not (gone and come):
            break
        if set(map(key, gone)).isdisjoint(map(key, come)):
            continue
        pairs += [(gone[i], come[j]) for i, j in pair_by_key(map(key, gone), map(key, come))]
        taken = {entry for pair in pairs for entry in pair}
        for entries in (gone, come):
            entries[:] = [entry for entry in entries if entry not in taken]
    return pairs


def _lookup(
    entries: list[LockEntry], among: list[LockEntry], keys: Iterable[_EntryKey]
) -> dict[LockEntry, LockEntry]:
    """Map each entry to one of `among` that has the same key, trying the keys in order."""
    found: dict[LockEntry, LockEntry] = {}
    for key in keys:
        others = {key(other): other for other in among}
        found = {entry: others[key(entry)] for entry in entries if key(entry) in others} | found
    return found


def _by_number(version: str) -> list[str]:
    """A sort key by which `1.10` comes after `1.9`."""
    return [*(part.zfill(20) for part in _NUMBER.findall(version)), version]


def _listed(versions: set[str]) -> str:
    return ", ".join(sorted(versions, key=_by_number) if len(versions) > 1 else versions)
