"""What the versions that came and went explain, in their entries and outside all entries."""

from typing import Final

from hostlib.lockfiles.ledger import (
    UNEXPLAINED,
    Difference,
    Ledger,
    differing,
    unmatched,
)
from hostlib.lockfiles.model import Entry, Fact, Role, pattern
from hostlib.lockfiles.origins import Origins, tampering
from hostlib.lockfiles.package import Package
from hostlib.lockfiles.references import References
from hostlib.lockfiles.sides import Sides

_BY_VERSION: Final = (Role.IDENTITY, Role.ARTIFACT, Role.REQUIREMENT, Role.ANSWER, Role.DETAIL)
_NEW_HASH: Final = "content-hash: changed"
_ADDED: Final = "lock file: added"
_REMOVED: Final = "lock file: removed"


def judge(sides: Sides) -> Ledger:
    ledger = Ledger()
    packages = {name: Package(name, *both) for name, both in sides.packages().items()}
    before, after = sides.both
    if after.is_empty:
        _judge_removal(ledger, packages, before.row_count)
        return ledger
    origins = Origins(before)
    for package in packages.values():
        if package.name:
            _judge_versions(ledger, package, origins)
            _judge_strays(ledger, package)
    references = References(ledger, packages, _ADDED if before.is_empty else UNEXPLAINED)
    for package in packages.values():
        references.judge(package)
    _judge_outer_lines(ledger, sides)
    others = {*ledger.owners[0].values(), *ledger.owners[1].values()} & {_ADDED, _NEW_HASH}
    ledger.summaries = [each.summary for each in packages.values() if each.summary] + [*others]
    return ledger


def _judge_removal(ledger: Ledger, packages: dict[str, Package], row_count: int) -> None:
    for package in packages.values():
        if package.summary:
            ledger.summaries.append(package.summary)
            for entry in package.entries[0]:
                ledger.mark_entry(0, entry, package.summary)
    ledger.mark(0, range(row_count), _REMOVED)
    ledger.summaries.append(_REMOVED)


def _judge_versions(ledger: Ledger, package: Package, origins: Origins) -> None:
    forerunners = package.forerunners()
    gone, come = package.unpaired
    doubts = list(origins.doubts(package, forerunners))
    ledger.warnings += doubts
    # A new member of the workspace comes from no registry, and is no cause for alarm.
    if doubts or any(new.is_project and new not in forerunners for new in come):
        package.summary = UNEXPLAINED
    if not package.summary:
        ledger.leave_whole(package.unpaired)
        return
    for side, entries in enumerate(package.unpaired):
        for entry in entries:
            ledger.mark_entry(side, entry, package.summary)
    replaced = set(gone)
    for new in come:
        old = forerunners.get(new)
        compared = ((0, old), (1, new)) if old and old in replaced else ((1, new),)
        facts = differing(old, new)
        usual = {(fact.path, fact.part("range")) for fact in facts[0]}
        for side, _ in compared:
            for fact in facts[side]:
                if not _comes_with_version(fact, old, new, len(compared) == 2, usual):
                    ledger.leave(side, fact, compared)


def _comes_with_version(
    fact: Fact,
    old: Entry | None,
    new: Entry,
    is_replaced: bool,
    usual: set[tuple[tuple[str, ...], str]],
) -> bool:
    """Whether a fact in which a new entry differs from its forerunner is explained."""
    if fact.parts is None:
        return False
    if old is None:
        return True
    if fact.role is Role.TRAIT:
        return not is_replaced
    if old.version == new.version:  # A copy may only be elsewhere, and have other peers.
        is_repinned = fact.role is Role.REQUIREMENT and (fact.path, fact.part("range")) in usual
        return fact.role is Role.IDENTITY or is_repinned
    return fact.role in _BY_VERSION or Role.LICENCE not in old.roles


def _judge_strays(ledger: Ledger, package: Package) -> None:
    ledger.leave_whole(package.strays)
    # With a bump, Go drops the hash of the old code and keeps that of its go.mod.
    is_tidied = bool(package.summary) and not package.strays[1]
    for version in sorted({entry.version for strays in package.strays for entry in strays}):
        olds, news = (releases[version] for releases in package.releases)
        # Go adds the hash of a version's code when it first needs more than the go.mod. That is
        # shown, but it contradicts no checksum.
        if not (set(package.strays[0]).isdisjoint(olds) and all(map(_is_bare_hash, news))):
            ledger.warnings += tampering(olds, news, may_lose_some=is_tidied)


def _is_bare_hash(entry: Entry) -> bool:
    return all(fact.role is Role.ARTIFACT and not fact.part("url") for fact in entry.facts)


def _judge_outer_lines(ledger: Ledger, sides: Sides) -> None:
    before = sides.both[0]
    usual, summary = before.form.content_hash, _NEW_HASH
    if before.is_empty:
        usual, summary = f"{usual}|{before.form.boilerplate}", _ADDED
    keys = ([(key, text.rstrip(",")) for _, key, text in own.outer_lines] for own in sides.both)
    for side, indexes in enumerate(unmatched(*keys)):
        ledger.mark(side, sides.reordered_rows(side), UNEXPLAINED)
        for row, key, text in (sides.both[side].outer_lines[index] for index in indexes):
            if not (words := text.split()):
                continue
            if pattern(usual).fullmatch(text):
                ledger.mark(side, [row], summary)
            else:
                ledger.mark(side, [row], UNEXPLAINED)
                ledger.differences.append(Difference(side, row, text, (key, words[0])))
