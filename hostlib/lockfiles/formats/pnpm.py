"""pnpm-lock.yaml. A key is `/a/1.0.0_b@2.0.0` in version 5, `/a@1.0.0(b@2.0.0)` in 6.

Version 9 drops the slash, and moves the peers and the requirements to `snapshots`.
"""

from collections.abc import Iterator
from typing import Final

from hostlib.lockfiles.formats.npm import registry
from hostlib.lockfiles.model import (
    ANYTHING,
    DIGEST,
    NAME,
    RANGE,
    Block,
    Entry,
    Format,
    Role,
    Rules,
    Section,
    facts_of,
    heading,
    pattern,
    split,
)
from hostlib.lockfiles.outline import Node, yaml_nodes

_NAME: Final = r"(?:@[\w.-]+/)?[\w.-]+"
_PIN: Final = r"(?P<version>\d+\.[A-Za-z\d.+-]*+)(?P<peers>[(_][\w.@/+()-]*)?"
_KEY: Final = rf"/?(?P<name>{_NAME})[@/]{_PIN}"
_ASKED: Final = rf"(?P<range>{RANGE})"
_LISTS: Final = ("dependencies", "devDependencies", "optionalDependencies")

_RULES: Final[Rules] = {
    "resolution": (
        Role.ARTIFACT,
        rf"\{{ ?(?:integrity: (?P<digest>{DIGEST})(?:, )?)?"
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
_PROJECT_RULES: Final[Rules] = {
    **dict.fromkeys(_LISTS, (Role.REQUIREMENT, _WANTED)),
    "specifiers": (Role.REQUIREMENT, rf"(?P<name>{NAME})\t{_ASKED}"),
    "catalogs": (Role.REQUIREMENT, rf"[\w-]+\t{_WANTED}"),
}


def _sections(text: str) -> Iterator[Section]:
    for part in split(text, r"\S"):
        key = part.partition("\n")[0].removesuffix(":")
        if key in _PROJECT_RULES:
            yield Section(None, "root", [part])
        elif key in ("importers", "packages", "snapshots"):
            head, *blocks = split(part, r"  \S")
            yield Section(head, key, blocks)
        else:
            yield Section(part)


def _names(_label: str, text: str) -> tuple[str, ...]:
    found = pattern(rf"""  ['"]?/?({_NAME})[@/]\d""").match(text)
    if found:
        return (found[1],)
    return (*pattern(r"\n    name: '?([^\n']+)").findall(text), _outside_name(text.strip(" '")))


def _outside_name(key: str) -> str:
    """The name in a key that has a URL in place of a version."""
    return key[: max(key.find("@", 1), 0)]


def _entries(block: Block) -> Iterator[Entry]:
    for node in yaml_nodes(block.text, block.row):
        if block.label == "root":
            facts = list(facts_of([node], _PROJECT_RULES, ()))
            yield Entry("", "", block.label, node.key, facts, is_project=True)
        elif block.label == "importers":
            facts = [heading(node), *facts_of(_members(node), _PROJECT_RULES, (node.row,))]
            yield Entry("", "", block.label, node.key, facts, is_project=True)
        else:
            yield _package(node, block.label)


def _package(node: Node, section: str) -> Entry:
    rules = _RULES
    if key := pattern(_KEY).fullmatch(node.key):
        name, version = key["name"], key["version"]
        first = heading(node, Role.REQUIREMENT, **key.groupdict(""))
    else:
        name, version = node.get("name") or _outside_name(node.key) or node.key, node.get("version")
        first = heading(node, Role.ARTIFACT, url=node.key)
        rules = {**rules, **dict.fromkeys(("name", "version"), (Role.IDENTITY, ANYTHING))}
    facts = [first, *facts_of(_members(node), rules, (node.row,))]
    return Entry(name, version, section, node.key, facts)


def _members(node: Node) -> list[Node]:
    """An entry that is written on one line has a member with no name, which no rule allows."""
    return node.children if node.value in ("", "{}") else [node._replace(key="")]


FORMAT: Final = Format(
    _sections,
    _names,
    _entries,
    registry,
    boilerplate=r"lockfileVersion: '?[\d.]+'?|(?:settings|importers|packages|snapshots):"
    r"|  autoInstallPeers: true|  excludeLinksFromLockfile: false",
)
