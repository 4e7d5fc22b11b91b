"""Deciding which changed rows of a lock file a summary explains, and which must be shown.

A row's "explanation" is the text of a summary, such as `serde: 1.0.1 → 1.0.2`. The review folds the
row under that summary. `side` is 0 for before and 1 for after.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Final

from hostlib.diff.align.lines import LineAlignment
from hostlib.lockfiles.model import Fact, LockEntry, LockFormat, Role, pattern
from hostlib.lockfiles.origins import Origins
from hostlib.lockfiles.package import PackageChange, differing
from hostlib.lockfiles.requirements import Requirements
from hostlib.lockfiles.results import LockReading, PackageProblem, ProblemKind, warnings_for
from hostlib.lockfiles.sides import LockSides
from hostlib.syntax.source import Source

# The roles of the facts that are expected to differ between two versions.
_BY_VERSION: Final = (Role.IDENTITY, Role.ARTIFACT, Role.REQUIREMENT, Role.YARN_RANGE, Role.DETAIL)
# In place of an explanation, this marks a row that nothing explains.
_SHOWN: Final = ""
_NEW_HASH: Final = "content-hash: changed"
_ADDED: Final = "lock file: added"
_REMOVED: Final = "lock file: removed"


def judge(lock_format: LockFormat, before: Source, after: Source) -> LockReading:
    """Compare two versions of a lock file. Raises `UnreadableError` if either cannot be read."""
    return _Judge(LockSides(lock_format, before, after)).reading(before, after)


def _on_edited_row(
    problem: PackageProblem, edited: list[int], headings: dict[int, str]
) -> PackageProblem:
    """Move a problem to a neighbouring edited row of its entry, if there is one.

    A forge such as GitHub accepts a review comment only on an edited line.
    """
    at = bisect_left(edited, problem.row)
    near = edited[at : at + 1] + edited[max(at - 1, 0) : at]
    own = (row for row in near if headings.get(row) == headings.get(problem.row))
    return problem._replace(row=next(own, problem.row))


class _Judge:
    def __init__(self, sides: LockSides) -> None:
        self._sides, self._format = sides, sides.lock_format
        self._packages = packages = sides.packages()
        self._origins = Origins(sides.both[0])
        self._requirements = Requirements(sides.lock_format, packages)
        self._is_added, self._is_removed = (not side.blocks for side in sides.both)
        #: For each side and row, the summary that explains the row if it differs.
        self._explanations: tuple[dict[int, str], dict[int, str]] = {}, {}
        #: For each side, the rows that the line diff must not pair with any row of the other side,
        #: such as those of unexplained facts.
        self._unmatched: tuple[set[int], set[int]] = set(), set()
        self._problems: list[PackageProblem] = []
        #: The summaries that explain a line of the project's own requirements.
        self._direct: set[str] = set()
        self._first_rows = [
            {entry.rows.start for each in packages.values() for entry in each.entries[side]}
            for side in (0, 1)
        ]
        self._requirements.note_switches()
        self._requirements.note_unmet_dependants()
        # All summaries are made first, since a requirement is explained by another package's.
        for package in packages.values():
            self._summarize(package)
        for package in packages.values():
            self._judge_changed_versions(package)
            self._judge_same_versions(package)

    def reading(self, before: Source, after: Source) -> LockReading:
        """Diff the lines, and sort the differing rows under the summaries that explain them."""
        lines = before.own_lines(), after.own_lines()
        headings, partners = self._entries_by_row()
        alignment = LineAlignment(before, after)
        alignment.equal_rows, alignment.headings = self._sides.equal_rows(lines, partners), headings
        summarized = [package for package in self._packages.values() if package.summary]
        summarized.sort(key=lambda each: (not each.has_downgrade, each.summary not in self._direct))
        rows: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        rows.update((package.summary, ([], [])) for package in summarized)
        for run in alignment.differing_rows():
            places = [(side, row) for side in (0, 1) for row in run[side]]
            explanations = [
                self._explanation_of(side, row, lines[side][row], row in headings[side])
                for side, row in places
            ]
            # A bracket, a comma or a blank line goes with the line above it, or else with the next.
            last = next((each for each in explanations if each is not None), _SHOWN)
            for (side, row), explanation in zip(places, explanations, strict=True):
                last = last if explanation is None else explanation
                rows[last][side].append(row)
        rows.pop(_SHOWN, None)
        edited = [row for _, added in alignment.differing_rows() for row in added]
        problems = (_on_edited_row(problem, edited, headings[1]) for problem in self._problems)
        return LockReading(alignment, rows, warnings_for(problems))

    def _summarize(self, package: PackageChange) -> None:
        """Record a package's problems, and give it a summary if nothing about it is suspect."""
        gone, come = package.unpaired
        problems = list(self._origins.new_versions(package)) if package.name else []
        if package.unmet_dependants and not package.entries[1]:
            label, dependant = package.entries[0][0].label, package.unmet_dependants[0]
            problems.append(
                PackageProblem(
                    ProblemKind.UNLOCKED, label, row=dependant.rows.start, evidence=dependant.label
                )
            )
        self._problems += problems
        # A new member of the workspace gets no warning, but no summary either, so it is shown.
        is_member = any(new.is_project and new not in package.predecessors for new in come)
        is_odd = package.unmet_dependants or self._requirements.has_copy_in_unknown_folder(package)
        if not (problems or is_odd or is_member):
            notes = (self._format.note(gone, come), self._requirements.new_needs(package))
            package.summary = package.describe(notes)
        olds, news = package.releases
        regrouped_versions = {entry.version for entries in package.regrouped for entry in entries}
        for version in sorted(regrouped_versions):
            self._problems += self._origins.same_version(olds[version], news[version])

    def _judge_changed_versions(self, package: PackageChange) -> None:
        """Explain or show the rows of the entries that were added or removed."""
        if not package.name:
            return
        for side in (0, 1):
            unexplained = [] if package.summary else package.unpaired[side]
            for entry in package.regrouped[side] + unexplained:
                self._show(side, {row for fact in entry.facts for row in fact.rows})
        if not package.summary:
            return
        for side in (0, 1):
            for entry in package.unpaired[side]:
                self._explain(side, entry.rows, package.summary)
        replaced = set(package.bumps)
        for new in package.unpaired[1]:
            old = package.predecessors.get(new)
            is_bump = (old, new) in replaced
            facts = differing(old, new)
            asked = {(fact.path, fact.part("range")) for fact in facts[0]}
            for side in (0, 1) if is_bump else (1,):
                for fact in facts[side]:
                    if not self._comes_with_version(fact, side, old, new, is_bump, asked):
                        self._show_fact(side, fact)

    def _comes_with_version(
        self,
        fact: Fact,
        side: int,
        old: LockEntry | None,
        new: LockEntry,
        is_bump: bool,
        asked: set[tuple[tuple[str, ...], str]],
    ) -> bool:
        """Whether the summary explains a fact that differs between `new` and its predecessor `old`.

        `asked` has the path and range of each differing fact of `old`.
        """
        if not fact.is_usual:
            return False
        if fact.role is Role.ARTIFACT:
            entry = old if old and side == 0 else new
            if not self._origins.is_implied_by_version(
                fact, entry, has_predecessor=old is not None
            ):
                return False
        if (
            fact.role is Role.REQUIREMENT
            and side == 1
            and not self._requirements.is_accounted_for(fact)
        ):
            return False
        if old is None:
            return True
        if fact.role is Role.TRAIT:
            return not is_bump
        if old.version == new.version:
            # A new copy of a version may differ only in its place, and in what its ranges get.
            is_repinned = fact.role is Role.REQUIREMENT and (fact.path, fact.part("range")) in asked
            return fact.role is Role.IDENTITY or is_repinned
        return fact.role in _BY_VERSION or not old.having(Role.LICENCE)

    def _judge_same_versions(self, package: PackageChange) -> None:
        """Explain or show what differs in entries whose version stayed the same.

        Only a move to another folder, or a reference to a package that changed, is explained.
        """
        pairs: list[tuple[LockEntry | None, LockEntry | None]] = [*package.same_versions]
        if not package.name:  # A project that came or went is compared with nothing.
            pairs += [(old, None) for old in package.unpaired[0] + package.regrouped[0]]
            pairs += [(None, new) for new in package.unpaired[1] + package.regrouped[1]]
        # With a new format, a version's checksums may pass from one section to another.
        regrouped_versions = {entry.version for entries in package.regrouped for entry in entries}
        for old, new in pairs:
            if not any(facts := differing(old, new)):
                continue
            if old and new and new.version not in regrouped_versions:
                self._problems += self._origins.same_version([old], [new])
            explained = list(self._explain_differing_facts(package, (old, new), facts))
            for side, fact, explanation in explained:
                if explanation:
                    self._explain(side, fact.rows[:1], explanation)
                else:
                    self._show_fact(side, fact)
            explanations = [explanation for *_, explanation in explained]
            if any(entry and entry.is_project for entry in (old, new)):
                self._direct.update(explanations)
            # The other lines of an entry differ too if it has another place in the file.
            for side, entry in enumerate((old, new)):
                if entry and (all(explanations) or self._is_added):
                    self._explain(side, entry.rows, explanations[0])
                    if entry.version in package.moved:
                        # Otherwise the diff could keep this entry, and move its neighbours.
                        self._unmatched[side].update(entry.rows)

    def _explain_differing_facts(
        self,
        package: PackageChange,
        pair: tuple[LockEntry | None, LockEntry | None],
        facts: tuple[list[Fact], list[Fact]],
    ) -> Iterable[tuple[int, Fact, str]]:
        """Yield the side, the fact and the explanation of each fact that differs in a pair."""
        requirements: dict[Hashable, tuple[list[Fact], list[Fact]]] = defaultdict(lambda: ([], []))
        for side, entry in enumerate(pair):
            for fact in facts[side] if entry else ():
                if not fact.is_usual:
                    yield side, fact, _SHOWN
                elif fact.role is Role.REQUIREMENT:
                    key = fact.path, fact.part("name"), fact.part("terms")
                    requirements[key][side].append(fact)
                elif fact.role is Role.YARN_RANGE:
                    yield side, fact, self._requirements.explain_yarn_range(side, fact)
                elif entry and fact is entry.facts[0] and entry.version in package.moved:
                    yield side, fact, package.summary
                else:
                    yield side, fact, _ADDED if self._is_added else _SHOWN
        for both in requirements.values():
            explanation = self._requirements.explain_requirement(pair, *both)
            yield from ((side, fact, explanation) for side, own in enumerate(both) for fact in own)

    def _explain(self, side: int, rows: Iterable[int], explanation: str) -> None:
        """Give rows an explanation, unless they already have one or are marked as shown."""
        explanations = self._explanations[side]
        for row in rows:
            explanations.setdefault(row, explanation)

    def _show(self, side: int, rows: Iterable[int]) -> None:
        self._explanations[side].update(dict.fromkeys(rows, _SHOWN))

    def _show_fact(self, side: int, fact: Fact) -> None:
        """Show a fact's row and the keys above it, and keep the diff from pairing that row."""
        self._show(side, fact.rows)
        self._unmatched[side].add(fact.rows[0])

    def _explanation_of(self, side: int, row: int, line: bytes, is_in_entry: bool) -> str | None:
        """The explanation of a differing row, or `_SHOWN`.

        None for a row on which no fact differs, such as a bracket or a blank line.
        """
        explanation = self._explanations[side].get(row)
        if self._is_removed:
            return explanation or _REMOVED
        if explanation is not None:
            return explanation
        if row in self._first_rows[side]:  # Its entry has only changed places.
            return _SHOWN
        if is_in_entry or not line.strip():
            return None
        usual, summary = self._format.content_hash, _NEW_HASH
        if self._is_added:
            usual, summary = f"{usual}|{self._format.boilerplate}", _ADDED
        return summary if pattern(usual).fullmatch(line.decode()) else _SHOWN

    def _entries_by_row(self) -> tuple[list[dict[int, str]], list[dict[int, Hashable]]]:
        """For each side, map rows to their entry's label, and to a pairing key.

        The line diff pairs two rows only if their keys are equal. An old entry and the new one that
        it became share a key.
        """
        headings: list[dict[int, str]] = [{}, {}]
        partners: list[dict[int, Hashable]] = [{}, {}]
        for package in self._packages.values():
            olds = {new: old for old, new in (*package.same_versions, *package.bumps)}
            news = dict(package.bumps)
            for side, entries in enumerate(package.entries):
                for entry in entries:
                    headings[side].update(dict.fromkeys(entry.rows, news.get(entry, entry).label))
                    partners[side].update(dict.fromkeys(entry.rows, olds.get(entry, entry)))
        for side, rows in enumerate(self._unmatched):
            partners[side].update(dict.fromkeys(rows, side))
        return headings, partners
