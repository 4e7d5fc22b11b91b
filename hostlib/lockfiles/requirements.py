"""Which version each requirement gets, and which summary explains a requirement that changed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Final

from hostlib.lazy import cached_property, regex
from hostlib.lockfiles.model import NAME, Fact, LockEntry, LockFormat, Role, pattern
from hostlib.lockfiles.package import PackageChange, is_older

# Matches each peer in pnpm's `(react@18.2.0)`, or in `_react@18.2.0+@types+node@20.1.0` before
# version 6.
_PEER: Final = regex(r"(@[\w.-]+[/+][\w.-]+|[^\W_][\w.-]*+)@(\d[^()+_]*)|[^()+]+")

#: By a package's name, the versions of it that some requirements resolve to.
_Pins = dict[str, set[str]]


class Requirements:
    """Resolves requirements to locked versions, on both sides (0 is before, and 1 is after)."""

    def __init__(self, lock_format: LockFormat, packages: Mapping[str, PackageChange]) -> None:
        self._format, self._packages = lock_format, packages
        self._folders_above = cache(self._find_folders_above)
        self._multi_version_names = {
            name for name, each in packages.items() if each.has_several_versions
        }
        #: By a side, a name and a range, the version whose yarn key lists that range.
        self._yarn_ranges: dict[tuple[int, str, str], str] = {}
        #: By a side, a section and a folder, the version of each package in its `node_modules`.
        self._folders: dict[tuple[int, str, str], dict[str, str]] = defaultdict(dict)
        for name, package in packages.items():
            for side, entries in enumerate(package.entries):
                for entry in entries:
                    for fact in entry.facts:
                        if fact.role is Role.YARN_RANGE and fact.parts:
                            self._yarn_ranges[side, name, fact.part("range")] = entry.version
                    if lock_format.is_nested:
                        self._folders[side, entry.section, entry.folder][name] = entry.version

    def note_switches(self) -> None:
        """Fill `switches` of each package that has several versions locked."""
        for (side, name, asked), old in self._yarn_ranges.items():
            new = self._yarn_ranges.get((1, name, asked), old)
            if side == 0 and new != old and name in self._multi_version_names:
                self._packages[name].switches[old, new].add(asked or "a range")
        if not self._multi_version_names:
            return
        for package in self._packages.values():
            dependant = package.name if pattern(NAME).fullmatch(package.name) else "the project"
            for pair in (*package.same_versions, *package.bumps):
                before, after = (
                    self._pins(side, entry, entry.having(Role.REQUIREMENT))
                    for side, entry in enumerate(pair)
                )
                for name in (before.keys() & after.keys() & self._multi_version_names) - {
                    package.name
                }:
                    gone, come = before[name] - after[name], after[name] - before[name]
                    # A requirement has one version, and only its peers' peers can have more.
                    for switch in zip(sorted(gone), sorted(come), strict=False):
                        self._packages[name].switches[switch].add(dependant)

    def note_unmet_dependants(self) -> None:
        """Fill `unmet_dependants` of each package. For those, the tool would fetch any version."""
        if not self._format.required:
            return
        for package in self._packages.values():
            for old, new in (*package.same_versions, *package.bumps):
                for fact in new.facts:
                    name = fact.part("name") if fact.path[0] in self._format.needs else ""
                    needed = self._packages.get(name) if name else None
                    if needed and not self._is_met(1, new, fact) and self._is_met(0, old, fact):
                        needed.unmet_dependants.append(new)

    def _is_met(self, side: int, entry: LockEntry, fact: Fact) -> bool:
        name = fact.part("name")
        if self._format.is_nested:
            return any(name in folder for folder in self._folders_above(side, entry))
        if self._yarn_ranges:
            return (side, name, fact.part("range")) in self._yarn_ranges
        return bool(self._packages[name].entries[side])

    def has_copy_in_unknown_folder(self, package: PackageChange) -> bool:
        """Whether a package has a new copy in the `node_modules` of a folder that is no package.

        The project's own code would load `src/node_modules/qs` in place of the usual `qs`.
        """
        if not self._format.is_nested:
            return False
        known = {"", *(entry.folder for entry in package.entries[0])}
        return any(
            e.folder not in known and e.folder not in self._places for e in package.entries[1]
        )

    @cached_property
    def _places(self) -> set[str]:
        return {entry.place for each in self._packages.values() for entry in each.entries[1]}

    def new_needs(self, package: PackageChange) -> str:
        """Word a note such as `now needs debug`, for a new dependency that was already locked."""
        olds, news = (
            {
                f.part("name")
                for entry in own
                for f in entry.facts
                if f.path[0] in self._format.needs
            }
            for own in package.unpaired
        )
        known = (self._packages.get(name) for name in (news - olds if package.bumps else ()))
        names = {each.name for each in known if each and each.name and each.entries[0]}
        return f"now needs {', '.join(sorted(names))}" if names else ""

    def is_accounted_for(self, fact: Fact) -> bool:
        """Whether a requirement may be folded: its package is locked, and not changed unseen."""
        package, version = self._packages.get(fact.part("name")), fact.part("version")
        if not (package and package.entries[1]):
            return fact.path[0] not in self._format.needs and not version
        is_reported = bool(package.summary) or not package.switches
        return is_reported and (not version or version in package.releases[1])

    def explain_yarn_range(self, side: int, fact: Fact) -> str:
        """The summary that explains a changed range in a yarn key, such as `^1.2`, or "".

        Either the range now resolves to another version, or the package that asked for it changed.
        """
        name, asked = fact.part("name"), fact.part("range")
        old, new = (self._yarn_ranges.get((each, name, asked)) for each in (0, 1))
        if old and new:
            return self._explain_switch(name, {old}, {new})
        return self._summaries_by_range.get((side, name, asked), "")

    def explain_requirement(
        self, pair: tuple[LockEntry | None, LockEntry | None], olds: list[Fact], news: list[Fact]
    ) -> str:
        """The summary that explains a changed requirement of an entry whose version stayed, or "".

        `olds` and `news` are the differing facts of that one requirement.
        """
        package = self._packages.get((olds or news)[0].part("name"))
        is_project = all(entry.is_project for entry in pair if entry)
        if not package or len(olds) > 1 or len(news) > 1:
            return ""
        if not news:
            return "" if package.entries[1] else package.summary
        if not self.is_accounted_for(news[0]):
            return ""
        if not (olds and pair[0] and pair[1]):
            return package.summary if is_project and not package.entries[0] else ""
        if olds[0].part("range") != news[0].part("range"):
            is_bumped = package.releases[0].keys() != package.releases[1].keys()
            return package.summary if is_project and is_bumped else ""
        before, after = self._pins(0, pair[0], olds), self._pins(1, pair[1], news)
        if before == after:  # Cargo leaves the version out while there is only one.
            return package.summary
        if before[package.name] != after[package.name]:  # Another version has peers of its own.
            return self._explain_switch(package.name, before[package.name], after[package.name])
        explanations = [
            self._explain_switch(name, before[name] - after[name], after[name] - before[name])
            for name in sorted(before.keys() | after.keys())
            if before[name] != after[name]
        ]
        return explanations[0] if explanations and all(explanations) else ""

    def _explain_switch(self, name: str, gone: set[str], come: set[str]) -> str:
        """The summary that explains a requirement's going from `gone` to `come` versions, or "".

        Nothing explains a step between two versions that both stay locked, or a step back to an
        older version that was locked already.
        """
        package = self._packages.get(name)
        if not package or not come <= package.releases[1].keys():
            return ""
        if come and come <= package.versions[1]:
            return package.summary
        is_back = bool(gone and come) and is_older(min(come), min(gone))
        return package.summary if gone and gone <= package.versions[0] and not is_back else ""

    @cached_property
    def _summaries_by_range(self) -> dict[tuple[int, str, str], str]:
        """By a side, a name and a range, the summary of the changed version that asks for it."""
        return {
            (side, fact.part("name"), fact.part("range")): package.summary
            for package in self._packages.values()
            for side, entries in enumerate(package.unpaired if package.summary else ())
            for entry in entries
            for fact in entry.having(Role.REQUIREMENT)
        }

    def _pins(self, side: int, entry: LockEntry, requirements: Iterable[Fact]) -> _Pins:
        """The versions that requirements and their peers get. A hash of peers is under ""."""
        pins: _Pins = defaultdict(set)
        for fact in requirements:
            name, version = fact.part("name"), fact.part("version")
            if not version and name in self._multi_version_names:
                folders = self._folders_above(side, entry)
                nearest = next((folder[name] for folder in folders if name in folder), "")
                version = self._yarn_ranges.get((side, name, fact.part("range")), nearest)
            releases = self._packages[name].releases[side] if name in self._packages else {}
            if not version and len(releases) == 1 and not self._format.is_nested:
                [version] = releases
            if version:
                pins[name].add(version)
            for peer in _PEER.finditer(peers[1:]) if (peers := fact.part("peers")) else ():
                pins[(peer[1] or "").replace("+", "/")].add(peer[2] or peer[0])
        return pins

    def _find_folders_above(self, side: int, entry: LockEntry) -> list[dict[str, str]]:
        """Where Node looks for an entry's requirements, the nearest first."""
        paths = [entry.place] if self._format.is_nested else []
        while paths and paths[-1]:
            paths.append(paths[-1].rpartition("/")[0])
        return [each for path in paths if (each := self._folders.get((side, entry.section, path)))]
