"""pnpm-lock.yaml. A key is `/a/1.0.0_b@2.0.0` in version 5, `/a@1.0.0(b@2.0.0)` in 6.

Version 9 drops the slash, and moves the peers and the requirements to `snapshots`.
"""

from collections.abc import Iterator
from typing import Final

from hostlib.lockfiles.formats.npm import INTEGRITY, is_folder, registry
from hostlib.lockfiles.line_parsers import LockNode, yaml_nodes
from hostlib.lockfiles.model import (
    ANYTHING,
    NAME,
    RANGE,
    Fact,
    FactRules,
    LockBlock,
    LockEntry,
    LockFormat,
    LockSection,
    Role,
    facts_of,
    heading_fact,
    pattern,
    split,
)
from hostlib.lockfiles.results import UnreadableError

_NAME: Final = r"(?:@[\w.-]+/)?[\w.-]+"
_PIN: Final = r"(?P<version>\d+\.[A-Za-z\d.+-]*+)(?P<peers>[(_][\w.@/+()-]*)?"
_KEY: Final = rf"/?(?P<name>{_NAME})[@/]{_PIN}(?![/#])"
_ASKED: Final = rf"(?P<range>{RANGE})"
_SECTIONS: Final = ("importers", "packages", "snapshots")
_LISTS: Final = ("dependencies", "devDependencies", "optionalDependencies")

_RULES: Final[FactRules] = {
    "resolution": (
        Role.ARTIFACT,
        rf"\{{ ?(?:integrity: {INTEGRITY}(?:, )?)?"
        r"(?:tarball: '?(?P<url>[^\s',]+)'?)? ?\}",
    ),
    **dict.fromkeys(_LISTS, (Role.REQUIREMENT, rf"(?P<name>{NAME})\t{_PIN}")),
    "peerDependencies": (Role.REQUIREMENT, rf"(?P<name>{NAME})\t{_ASKED}"),
    **dict.fromkeys(
        ("engines", "deprecated", "peerDependenciesMeta", "transitivePeerDependencies"),
        (Role.DETAIL, ANYTHING),
    ),
    **dict.fromkeys(("dev", "optional", "os", "cpu", "libc"), (Role.TRAIT, ANYTHING)),
}
_WANTED: Final = rf"(?P<name>{NAME})\t(?:specifier\t{_ASKED}|(?:version\t)?{_PIN})"
_PROJECT_RULES: Final[FactRules] = {
    **dict.fromkeys(_LISTS, (Role.REQUIREMENT, _WANTED)),
    "specifiers": (Role.REQUIREMENT, rf"(?P<name>{NAME})\t{_ASKED}"),
    "catalogs": (Role.REQUIREMENT, rf"[\w-]+\t{_WANTED}"),
}


def _sections(text: str) -> Iterator[LockSection]:
    """Cut the file at its top-level keys.

    pnpm's own packages may have a YAML document above the project's. So each label ends with the
    number of documents below it, which keeps the two apart.
    """
    parts = split(text, r"\S")
    documents_below = sum(part.rstrip() == "---" for part in parts)
    for part in parts:
        line, _, body = part.partition("\n")
        key = line.removesuffix(":")
        if key in _PROJECT_RULES:
            yield LockSection(head=None, label=f"root {documents_below}", blocks=[part])
        elif key in _SECTIONS:
            head, *blocks = split(part, r"  \S")
            if head.rstrip("\n") != line:
                raise UnreadableError
            yield LockSection(head=head, label=f"{key} {documents_below}", blocks=blocks)
        else:
            if part.rstrip() == "---":
                documents_below -= 1
            elif not _is_setting(body if line.startswith("#") else part):
                raise UnreadableError
            yield LockSection(head=part)


def _is_setting(text: str) -> bool:
    """Whether a top-level part holds only settings, and no entries in an unexpected layout."""
    nodes = yaml_nodes(text, 0)
    has_entries = any(node.key in _SECTIONS and node.value != "{}" for node in nodes)
    return not has_entries and not text.lstrip("\n").startswith(" ")


def _names(_label: str, text: str) -> tuple[str, ...]:
    found = pattern(rf"""  ['"]?/?({_NAME})[@/]\d""").match(text)
    if found:
        return (found[1],)
    return (*pattern(r"\n    name: '?([^\n']+)").findall(text), _outside_name(text.strip(" '")))


def _outside_name(key: str) -> str:
    """The name in a key that has a URL in place of a version."""
    return key[: max(key.find("@", 1), 0)]


def _entries(block: LockBlock) -> Iterator[LockEntry]:
    for node in yaml_nodes(block.text, block.row):
        if block.label.startswith("root"):
            yield _project(node, block.label, facts_of([node], _PROJECT_RULES, ()))
        elif block.label.startswith("importers"):
            facts = [heading_fact(node), *facts_of(_members(node), _PROJECT_RULES, (node.row,))]
            yield _project(node, block.label, facts)
        else:
            yield _package(node, block.label)


def _project(node: LockNode, section: str, facts: list[Fact]) -> LockEntry:
    return LockEntry(
        name="", version="", section=section, place=node.key, facts=facts, is_project=True
    )


def _package(node: LockNode, section: str) -> LockEntry:
    rules, is_project = _RULES, False
    if key := pattern(_KEY).match(node.key):
        name, version = key["name"], key["version"]
        first = heading_fact(node, Role.REQUIREMENT, **key.groupdict(""))
        if key.end() < len(node.key):  # It has a patch, or a peer from a URL.
            first = first._replace(parts=None)
    else:
        name, version = node.get("name") or _outside_name(node.key) or node.key, node.get("version")
        address = node.key.removeprefix(f"{name}@").partition("(")[0]
        first, is_project = heading_fact(node, Role.ARTIFACT, url=address), is_folder(address)
        rules = {**rules, **dict.fromkeys(("name", "version"), (Role.IDENTITY, ANYTHING))}
    facts = [first, *facts_of(_members(node), rules, (node.row,))]
    return LockEntry(
        name=name,
        version=version,
        section=section,
        place=node.key,
        facts=facts,
        is_project=is_project,
    )


def _members(node: LockNode) -> list[LockNode]:
    """An entry's keys. One that is written on one line gets a nameless key, so that it is shown."""
    return node.children if node.value in ("", "{}") else [node._replace(key="")]


FORMAT: Final = LockFormat(
    sections=_sections,
    names=_names,
    entries=_entries,
    registry=registry,
    needs=_LISTS,
    unknown_version=r"""lockfileVersion: (?!['"]?[569](?:\.\d)?['"]?$)""",
    boilerplate=r"---|lockfileVersion: '?[\d.]+'?|(?:settings|importers|packages|snapshots):"
    r"|  autoInstallPeers: true|  excludeLinksFromLockfile: false",
)
