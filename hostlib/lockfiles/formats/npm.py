"""npm's package-lock.json. Version 1 nests `dependencies`, 3 lists `packages`, and 2 has both."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Final

from hostlib.lockfiles.formats.layouts import json_sections
from hostlib.lockfiles.model import (
    ANYTHING,
    DEFAULT,
    DIGEST,
    NAME,
    PERMISSIVE,
    RANGE,
    Block,
    Entry,
    Format,
    Role,
    Rules,
    headed,
)
from hostlib.lockfiles.outline import Node, json_nodes

_PUBLIC: Final = ("https://registry.npmjs.org", "https://registry.yarnpkg.com")
_KEY: Final = re.compile(r'": \{\n\s+"version"')

_REQUIREMENTS: Final = "requires dependencies devDependencies optionalDependencies peerDependencies"
_RULES: Final[Rules] = {
    "version": (Role.IDENTITY, r"[^\t]*"),
    "resolved": (Role.ARTIFACT, r"(?P<url>[^\t]*)"),
    "integrity": (Role.ARTIFACT, rf"(?P<content>(?P<digest>{DIGEST}))"),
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


def registry(url: str, entry: Entry) -> str | None:
    tarball = f"/{entry.name}/-/{entry.name.rpartition('/')[2]}-{entry.version}.tgz"
    if not url.endswith(tarball):
        return None
    root = url.removesuffix(tarball)
    return DEFAULT if root in _PUBLIC else root


def _names(label: str, text: str) -> Iterable[str]:
    if label == "packages":
        return (text[: text.find('":')].rpartition("node_modules/")[2],)
    return [before.rpartition('"')[2] for before in _KEY.split(text)[:-1]]


def _entries(block: Block) -> Iterator[Entry]:
    for node in json_nodes(block.text, block.row):
        if block.label == "dependencies":
            yield from _nested(node, "")
            continue
        _, is_installed, name = f"/{node.key}".rpartition("/node_modules/")
        rules = _RULES if is_installed else {**_RULES, "name": _RULES["version"]}
        facts = headed(node, rules)
        if is_installed:
            yield Entry(name, node.get("version"), block.label, node.key, facts)
        else:
            yield Entry("", "", block.label, node.key, facts, is_project=True)


def _nested(node: Node, parent: str) -> Iterator[Entry]:
    place = f"{parent}/node_modules/{node.key}"
    own = [child for child in node.children if child.key != "dependencies" or not child.children]
    facts = headed(node._replace(children=own), _RULES, f"a place at {place[1:]}")
    yield Entry(node.key, node.get("version"), "dependencies", place, facts)
    for child in node.children:
        for inner in child.children if child.key == "dependencies" else ():
            yield from _nested(inner, place)


FORMAT: Final = Format(
    partial(json_sections, keys=("packages", "dependencies")),
    _names,
    _entries,
    registry,
    boilerplate=r'\s*(?:[{}],?|"(?:name|version|lockfileVersion|requires)": "?[\w@/.-]*"?,'
    r'|"(?:packages|dependencies)": \{)',
)
