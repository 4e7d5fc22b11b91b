"""What differs in an entry whose version stayed. Only a reference to a bump is explained."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import Final

from hostlib.lockfiles.ledger import UNEXPLAINED, Compared, Ledger, differing
from hostlib.lockfiles.model import Entry, Fact, Role
from hostlib.lockfiles.origins import tampering
from hostlib.lockfiles.package import Package

# In pnpm's `(react@18.2.0)`, or `_react@18.2.0+@types+node@20.1.0` before version 6.
_PEER: Final = re.compile(r"(@[\w.-]+[/+][\w.-]+|[^\W_][\w.-]*+)@(\d[^()+_]*)|[^()+]+")

_Facts = tuple[list[Fact], list[Fact]]


class References:
    def __init__(self, ledger: Ledger, packages: Mapping[str, Package], new_file: str) -> None:
        """`new_file` is the summary that says that the whole file is new, if it is."""
        self._ledger, self._packages, self._new_file = ledger, packages, new_file
        #: The ranges that versions which came or went ask for or answer, and their summaries.
        self._ranges = {
            (side, fact.role, *_asked(fact)): package.summary
            for package in packages.values()
            for side, entries in enumerate(package.unpaired if package.summary else ())
            for entry in entries
            for fact in entry.facts
            if fact.role is Role.REQUIREMENT or fact.role is Role.ANSWER
        }
        self._answered = {
            (side, *_asked(fact))
            for package in packages.values()
            for side, entries in enumerate(package.entries)
            for entry in entries
            for fact in entry.having(Role.ANSWER)
        }

    def judge(self, package: Package) -> None:
        pairs: list[tuple[Entry | None, Entry | None]] = [*package.twins]
        if not package.name:  # A project that came or went is compared with nothing.
            pairs += [(old, None) for old in package.unpaired[0] + package.strays[0]]
            pairs += [(None, new) for new in package.unpaired[1] + package.strays[1]]
        for old, new in pairs:
            if any(facts := differing(old, new)):
                if old and new:
                    self._ledger.warnings += tampering([old], [new])
                compared = tuple((side, entry) for side, entry in enumerate((old, new)) if entry)
                for side, fact, owner in self._owners(package, compared, facts):
                    if owner:
                        self._ledger.mark(side, fact.rows[:1], owner)
                    else:
                        self._ledger.leave(side, fact, compared)

    def _owners(
        self, package: Package, compared: Compared, facts: _Facts
    ) -> Iterator[tuple[int, Fact, str]]:
        requirements: dict[Hashable, _Facts] = defaultdict(lambda: ([], []))
        for side, entry in compared:
            for fact in facts[side]:
                if fact.parts is None:
                    yield side, fact, UNEXPLAINED
                elif fact.role is Role.REQUIREMENT:
                    requirements[fact.path, fact.part("name"), fact.part("terms")][side].append(
                        fact
                    )
                elif fact.role is Role.ANSWER:
                    yield side, fact, self._answer_owner(side, fact)
                elif fact is entry.facts[0] and entry.version in package.moved:
                    yield side, fact, package.summary
                else:
                    yield side, fact, self._new_file
        is_project = all(entry.is_project for _, entry in compared)
        for both in requirements.values():
            owner = self._requirement_owner(*both, is_project)
            yield from ((side, fact, owner) for side, own in enumerate(both) for fact in own)

    def _answer_owner(self, side: int, fact: Fact) -> str:
        """The summary that explains a range in a yarn key, such as `^1.2`.

        Either another version of the package now answers it, or the package that asked for it
        changed.
        """
        if (1 - side, *_asked(fact)) in self._answered:
            return self._ranges.get((1 - side, Role.ANSWER, *_asked(fact)), UNEXPLAINED)
        return self._ranges.get((side, Role.REQUIREMENT, *_asked(fact)), UNEXPLAINED)

    def _requirement_owner(self, olds: list[Fact], news: list[Fact], is_project: bool) -> str:
        package = self._packages.get((olds or news)[0].part("name"))
        if not package or len(olds) > 1 or len(news) > 1:
            return UNEXPLAINED
        if not news:
            return UNEXPLAINED if package.entries[1] else package.summary
        if not olds:
            return package.summary if is_project and not package.entries[0] else UNEXPLAINED
        if olds[0].part("range") != news[0].part("range"):
            is_bumped = package.releases[0].keys() != package.releases[1].keys()
            return package.summary if is_project and is_bumped else UNEXPLAINED
        before, after = _pins(olds[0]), _pins(news[0])
        if (old := olds[0].part("version")) != (new := news[0].part("version")):
            return self._pin_owner(package.name, {old}, {new})  # It has peers of its own.
        owners = [
            self._pin_owner(name, before[name] - after[name], after[name] - before[name])
            for name in sorted(before.keys() | after.keys())
            if before[name] != after[name]
        ]
        return owners[0] if owners and all(owners) else UNEXPLAINED

    def _pin_owner(self, name: str, gone: set[str], come: set[str]) -> str:
        """The summary of a package, if it has the versions that a reference left and took."""
        package = self._packages.get(name)
        if not package or not all(version in package.releases[1] for version in come - {""}):
            return UNEXPLAINED
        if "" in gone | come:  # Cargo leaves the version out while there is only one.
            return package.summary
        told = [
            own <= versions
            for own, versions in zip((gone, come), package.versions, strict=True)
            if own and versions
        ]
        return package.summary if told and all(told) else UNEXPLAINED


def _asked(fact: Fact) -> tuple[str, str]:
    return fact.part("name"), fact.part("range")


def _pins(fact: Fact) -> dict[str, set[str]]:
    """The versions that a requirement names, its peers' too. A hash of peers is no package's."""
    pins: dict[str, set[str]] = defaultdict(set)
    pins[fact.part("name")].add(fact.part("version"))
    for peer in _PEER.finditer(fact.part("peers")[1:]):
        pins[(peer[1] or "").replace("+", "/")].add(peer[2] or peer[0])
    return pins
