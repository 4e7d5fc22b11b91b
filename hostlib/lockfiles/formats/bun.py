"""bun.lock. A package is one line: its folder, then a list of its name, source, keys and hash."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any, Final

from hostlib.lazy import regex
from hostlib.lockfiles.formats import npm
from hostlib.lockfiles.formats.layouts import json_sections, without_last_commas
from hostlib.lockfiles.line_parsers import LockNode, json_nodes, unique
from hostlib.lockfiles.model import (
    ANYTHING,
    VERSION,
    FactRules,
    LockBlock,
    LockEntry,
    LockFormat,
    Role,
    entry_facts,
    facts_of,
    heading_fact,
    name_finder,
    pattern,
)
from hostlib.lockfiles.results import UnreadableError

_FOLDER: Final = regex(r"(?:@[^/]+/)?[^/]+")
_RULES: Final[FactRules] = {**npm.RULES, "optionalPeers": (Role.DETAIL, ANYTHING)}


def _entries(block: LockBlock) -> Iterator[LockEntry]:
    if block.label == "workspaces":
        for node in json_nodes(without_last_commas(block.text), block.row):
            # Bun lists a workspace member's own packages under its name, and not its path.
            place = _place(node.get("name")) if node.key else ""
            facts = entry_facts(node, npm.PROJECT_RULES)
            yield LockEntry(
                name="",
                version="",
                section="",
                place=place or node.key,
                facts=facts,
                is_project=True,
            )
        return
    line = block.text.rstrip("\n").removesuffix(",")
    match json.loads(f"{{{line}}}", object_pairs_hook=tuple):
        case [(str(key), [str(specifier), *rest])] if "\n" not in line:
            yield _package(
                LockNode(key=key, value="", text=line, row=block.row, children=[]), specifier, rest
            )
        case _:
            raise UnreadableError


def _package(node: LockNode, specifier: str, rest: list[Any]) -> LockEntry:
    at = specifier.find("@", 1)
    name, version = specifier[:at], specifier[at + 1 :]
    match rest:
        case [str(url), tuple(keys), str(integrity)] if pattern(VERSION).fullmatch(version):
            url = url or f"{name}@npm:{version}"
            members = (*keys, ("resolved", url), ("integrity", integrity))
        case _:  # A repository, a tarball or a folder has its address in the place of a version.
            members = ("resolved", version), ("", json.dumps(rest))
            version = ""
    own = unique([_node(key, value, node.row) for key, value in (("version", version), *members)])
    facts = [heading_fact(node), *facts_of(own, _RULES, ())]
    is_link = specifier.startswith("@workspace:", at)
    return npm.installed_at(_place(node.key), name, version, "", facts, is_link=is_link)


def _node(key: str, value: object, row: int) -> LockNode:
    if isinstance(value, tuple) and value:
        return LockNode(
            key=key,
            value="",
            text="",
            row=row,
            children=[_node(name, each, row) for name, each in value],
        )
    text = value if isinstance(value, str) else json.dumps(value)
    return LockNode(key=key, value=text, text=text, row=row, children=[])


def _place(key: str) -> str:
    """Turn a key such as `@a/b/c` into a path: `node_modules/@a/b/node_modules/c`."""
    return "/".join(f"node_modules/{name}" for name in _FOLDER.findall(key))


FORMAT: Final = LockFormat(
    sections=partial(json_sections, keys=("workspaces", "packages")),
    names=name_finder(r'\s*+"(?:(?:@[^/"]++/)?+[^/"]++/)*+([^"]++)": \['),
    entries=_entries,
    registry=npm.registry,
    needs=npm.FORMAT.needs,
    required=npm.FORMAT.required,
    is_nested=True,
    unknown_version=r'\s*+"lockfileVersion": (?![012],?$)',
    boilerplate=r'\s*(?:[{}],?|"(?:lockfile|config)Version": \d+,|"(?:workspaces|packages)": \{)',
)
