"""npm's package-lock.json. Version 1 nests `dependencies`, 3 lists `packages`, and 2 has both."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Final

from hostlib.lazy import regex
from hostlib.lockfiles.formats.layouts import json_sections
from hostlib.lockfiles.line_parsers import LockNode, json_nodes
from hostlib.lockfiles.model import (
    ANYTHING,
    DEFAULT,
    NAME,
    PERMISSIVE,
    RANGE,
    RENAMED,
    VERSION,
    Fact,
    FactRules,
    LockBlock,
    LockEntry,
    LockFormat,
    Role,
    checksum,
    entry_facts,
    heading_fact,
    pattern,
)
from hostlib.lockfiles.results import UnreadableError

_DIGITS: Final = "[A-Za-z0-9+/]"
_HASH: Final = (
    rf"(?:sha512-{_DIGITS}{{86}}==|sha384-{_DIGITS}{{64}}|sha256-{_DIGITS}{{43}}="
    rf"|sha1-{_DIGITS}{{27}}=)"
)
INTEGRITY: Final = checksum(rf"{_HASH}(?: {_HASH})*+")

_PUBLIC: Final = ("https://registry.npmjs.org", "https://registry.yarnpkg.com")
_GITHUB: Final = "https://npm.pkg.github.com"
_ROOT: Final = r"https?://[^\s?#]+"
# A longer path is refused: no system installs there, and each of its folders would be looked up.
_MAX_PLACE_CHARS: Final = 4096
_KEY: Final = regex(r'": \{\n\s+"version"')

_REQUIREMENTS: Final = "requires dependencies devDependencies optionalDependencies peerDependencies"
RULES: Final[FactRules] = {
    "version": (Role.IDENTITY, r"[^\t]*"),
    "resolved": (Role.ARTIFACT, r"(?P<url>[^\t]*)"),
    "integrity": (Role.ARTIFACT, INTEGRITY),
    "license": (Role.LICENCE, PERMISSIVE),
    **dict.fromkeys(
        _REQUIREMENTS.split(), (Role.REQUIREMENT, rf"(?P<name>{NAME})\t(?P<range>{RANGE})|\{{\}}")
    ),
    **dict.fromkeys(
        ("engines", "funding", "deprecated", "peerDependenciesMeta"), (Role.DETAIL, ANYTHING)
    ),
    **dict.fromkeys(
        ("dev", "optional", "devOptional", "peer", "os", "cpu", "libc"), (Role.TRAIT, ANYTHING)
    ),
}
PROJECT_RULES: Final[FactRules] = {**RULES, "name": RULES["version"]}


def registry(url: str, entry: LockEntry) -> str | None:
    """A tarball's registry. Yarn and Bun write `name@npm:version` for the default one."""
    name = entry.real_name or entry.name
    root = url.removesuffix(f"/{name}/-/{name.rpartition('/')[2]}-{entry.version}.tgz")
    if root == url:  # Artifactory repeats the scope, and GitHub ends with a hash.
        root = url.removesuffix(f"/{name}/-/{name}-{entry.version}.tgz")
        if pattern("/[0-9a-f]+$").sub("", url) == f"{_GITHUB}/download/{name}/{entry.version}":
            root = _GITHUB
    if url == f"{name}@npm:{entry.version}" or (root != url and root in _PUBLIC):
        return DEFAULT if name == entry.name else RENAMED + name
    is_tarball = root != url and name == entry.name and pattern(_ROOT).fullmatch(root)
    return root if is_tarball else None


def installed_at(
    place: str, name: str, version: str, section: str, facts: list[Fact], *, is_link: bool
) -> LockEntry:
    """Make the entry of the package at `place`. `name` is the one that it was published under."""
    if len(place) > _MAX_PLACE_CHARS:
        raise UnreadableError
    _, is_installed, folder = f"/{place}".rpartition("/node_modules/")
    if not is_installed:
        return LockEntry(
            name="", version="", section=section, place=place, facts=facts, is_project=True
        )
    return LockEntry(
        name=folder,
        version=version,
        section=section,
        place=place,
        facts=facts,
        is_project=is_link,
        real_name=name,
    )


def is_folder(address: str) -> bool:
    return address.startswith("file:") and not address.endswith((".tgz", ".gz", ".tar"))


def _names(label: str, text: str) -> Iterable[str]:
    if label == "packages":
        return (text[: text.find('":')].rpartition("node_modules/")[2],)
    return [before.rpartition('"')[2] for before in _KEY.split(text)[:-1]]


def _entries(block: LockBlock) -> Iterator[LockEntry]:
    for node in json_nodes(block.text, block.row):
        if block.label == "dependencies":
            yield from _nested(node, "")
        else:
            facts = entry_facts(node, RULES if "node_modules/" in node.key else PROJECT_RULES)
            name, version, link = map(node.get, ("name", "version", "link"))
            yield installed_at(node.key, name, version, block.label, facts, is_link=link == "true")


def _nested(node: LockNode, parent: str) -> Iterator[LockEntry]:
    """Yield the entry of a node in version 1's `dependencies`, and then those nested in it."""
    place = f"{parent}node_modules/{node.key}"
    own = [child for child in node.children if child.key != "dependencies" or not child.children]
    facts = entry_facts(node._replace(children=own), RULES, place)
    name, version = "", node.get("version")
    if version.startswith("npm:"):
        name, _, version = version.removeprefix("npm:").rpartition("@")
    elif not pattern(VERSION).fullmatch(version):  # This format has a URL in its place.
        facts.append(heading_fact(node, Role.ARTIFACT, "a source", url=version))
        version = ""
    yield installed_at(
        place, name, version, "dependencies", facts, is_link=is_folder(node.get("version"))
    )
    for child in node.children:
        for inner in child.children if child.key == "dependencies" else ():
            yield from _nested(inner, f"{place}/")


FORMAT: Final = LockFormat(
    sections=partial(json_sections, keys=("packages", "dependencies")),
    names=_names,
    entries=_entries,
    registry=registry,
    needs=("dependencies", "devDependencies", "requires"),
    required=r'"([^"\n]++)": "',
    is_nested=True,
    unknown_version=r'\s*+"lockfileVersion": (?![123],?$)',
    boilerplate=r'\s*(?:[{}],?|"(?:name|version|lockfileVersion|requires)": "?[\w@/.-]*"?,'
    r'|"(?:packages|dependencies)": \{)',
)
