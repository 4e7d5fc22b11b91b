"""One package's entries on both sides: which became which, and how to say so."""

import re
from collections.abc import Callable, Hashable, Iterable
from typing import Final

from hostlib.diff.sequence import pair_by_key
from hostlib.lockfiles.model import NAME, VERSION, Entry, Role, pattern

Pair = tuple[Entry, Entry]
_Key = Callable[[Entry], Hashable]

_SAME_VERSION: Final[tuple[_Key, ...]] = (
    lambda entry: (entry.section, entry.version, entry.place),
    lambda entry: (entry.section, entry.version),
)
# Ways to find the old entry that a new version replaced, which is its "forerunner". The surest
# comes first.
_FORERUNNER: Final[tuple[_Key, ...]] = (
    lambda entry: (entry.section, entry.place),
    lambda entry: (entry.section, entry.version.partition(".")[0]),
    lambda entry: entry.section,
)


class Package:
    def __init__(self, name: str, before: list[Entry], after: list[Entry]) -> None:
        self.name = name
        self.entries = before, after
        #: For each side, the entries of each version.
        self.releases = _by_version(before), _by_version(after)
        gone, come = list(before), list(after)
        #: Entries of the same version. A project without a name is only ever its own twin.
        self.twins = _take_pairs(gone, come, _SAME_VERSION if name else _SAME_VERSION[:1])
        shared = {entry.section for entry in gone} & {entry.section for entry in come}
        #: For each side, the entries that came or went in one section while their version stayed.
        self.strays = self._take_strays(gone, 0, shared), self._take_strays(come, 1, shared)
        #: For each side, the entries that the summary tells of.
        self.unpaired = gone, come
        self.versions = {entry.version for entry in gone}, {entry.version for entry in come}
        self.moved = self._moved_versions()
        #: Empty if nothing of the package is to be folded.
        self.summary = self._summary()

    def forerunners(self) -> dict[Entry, Entry]:
        """What to compare each entry that came with, if the package was there before."""
        gone, come = self.unpaired
        copied = _lookup(come, self.entries[0], _SAME_VERSION[1:])
        rest = [entry for entry in come if entry not in copied]
        return (
            _lookup(rest, self.entries[0], _FORERUNNER) | _lookup(rest, gone, _FORERUNNER) | copied
        )

    def has_duplicate(self) -> bool:
        """An entry may not share its place, nor a yarn entry a range that it answers."""
        for entries in self.entries:
            claims = [(entry.section, entry.place) for entry in entries]
            claims += [
                ("answer", fact.text) for entry in entries for fact in entry.having(Role.ANSWER)
            ]
            if len(set(claims)) < len(claims):
                return True
        return False

    def _take_strays(self, entries: list[Entry], side: int, shared: set[str]) -> list[Entry]:
        # Go keeps the hash of an old version's go.mod, so one section alone may have a bump.
        known = shared | {(each.section, each.version) for each in self.entries[1 - side]}
        strays = {
            entry: None
            for entry in entries
            if entry.version in self.releases[1 - side]
            and known.isdisjoint((entry.section, (entry.section, entry.version)))
        }
        entries[:] = [entry for entry in entries if entry not in strays]
        return list(strays)

    def _moved_versions(self) -> set[str]:
        """The versions that npm now installs in other folders."""
        moves = [
            (old, new)
            for old, new in self.twins
            if old.place != new.place and old.facts[0].role is Role.IDENTITY
        ]
        # Two versions that trade places are an upgrade and a downgrade, not moves.
        is_trade = not {old.place for old, _ in moves}.isdisjoint(new.place for _, new in moves)
        return set() if is_trade else {new.version for _, new in moves}

    def _summary(self) -> str:
        gone, come = self.versions
        is_plain = pattern(NAME).fullmatch(self.name) and all(
            map(pattern(VERSION).fullmatch, gone | come | self.moved)
        )
        if not is_plain or not (gone or come or self.moved):
            return ""
        parts = [f"{_listed(gone)} → {_listed(come)}"] if gone and come else []
        if not parts:
            for side, verb in enumerate(("removed", "added")):
                copies = self.versions[side] & self.releases[1 - side].keys()
                if whole := self.versions[side] - copies:
                    parts.append(f"{verb} {_listed(whole)}")
                if copies:
                    parts.append(f"{verb} a copy of {_listed(copies)}")
        if self.moved:
            parts.append(f"moved {_listed(self.moved)}")
        return f"{self.name}: {'; '.join(parts)}"


def _by_version(entries: list[Entry]) -> dict[str, list[Entry]]:
    found: dict[str, list[Entry]] = {}
    for entry in entries:
        found.setdefault(entry.version, []).append(entry)
    return found


def _take_pairs(gone: list[Entry], come: list[Entry], keys: Iterable[_Key]) -> list[Pair]:
    """Pair entries by each key in turn, and take them out of the lists."""
    pairs: list[Pair] = []
    for key in keys:
        pairs += [(gone[i], come[j]) for i, j in pair_by_key(map(key, gone), map(key, come))]
        taken = {entry for pair in pairs for entry in pair}
        for entries in (gone, come):
            entries[:] = [entry for entry in entries if entry not in taken]
    return pairs


def _lookup(entries: list[Entry], among: list[Entry], keys: Iterable[_Key]) -> dict[Entry, Entry]:
    """For each entry, one of some others that shares its first key, or else its next."""
    found: dict[Entry, Entry] = {}
    for key in keys:
        others = {key(other): other for other in among}
        found = {entry: others[key(entry)] for entry in entries if key(entry) in others} | found
    return found


def _listed(versions: set[str]) -> str:
    def by_number(version: str) -> list[str]:
        return [*(part.zfill(20) for part in re.findall(r"\d+", version)), version]

    return ", ".join(sorted(versions, key=by_number))
