"""yarn.lock, which is YAML since Yarn 2. An entry's key lists the ranges that resolve to it."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Final
from urllib.parse import unquote

from hostlib.lockfiles.formats import npm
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
    pattern,
)
from hostlib.lockfiles.results import UnreadableError

_NEEDS: Final = ("dependencies", "optionalDependencies")
_WORD: Final = r'(?:"[^"\\]*"|[\w@^~][^\s",:]*+)'
_CLASSIC_LINE: Final = rf"(?P<key>{_WORD}(?:, {_WORD})*+)(?::| (?P<value>{_WORD}))"
_ASKED: Final = rf"(?:npm:)?(?P<range>{RANGE})"
# Yarn itself patches a few packages, such as TypeScript.
_BUILT_IN: Final = (
    r"patch:(?P=name)@(?:npm%3A)?[\w.^~*%-]+#(?:~|optional!)?builtin<compat/(?P=name)>"
)

_HEAD_LINE: Final = r"#.*|__metadata:|  \w+: \w+|"

_RULES: Final[FactRules] = {
    "version": (Role.IDENTITY, r"[^\t]*"),
    # After a tarball's `#` is its SHA-1, but after a repository's is a revision.
    "resolved": (
        Role.ARTIFACT,
        r"(?P<url>[^\t#]*\.tgz(?=#[0-9a-f]{40}$)|[^\t]*)(?:#(?P<digest>\w+))?",
    ),
    "resolution": (Role.ARTIFACT, r"(?P<url>[^\t]*)"),
    "integrity": (Role.ARTIFACT, npm.INTEGRITY),
    **dict.fromkeys(_NEEDS, (Role.REQUIREMENT, rf"(?P<name>{NAME})\t{_ASKED}")),
    "peerDependencies": (Role.DETAIL, rf"{NAME}\t{_ASKED}"),
    "peerDependenciesMeta": (Role.DETAIL, ANYTHING),
    "dependenciesMeta": (Role.DETAIL, rf"{NAME}\toptional\ttrue"),
    "conditions": (Role.TRAIT, ANYTHING),
    "languageName": (Role.TRAIT, "node"),
    "linkType": (Role.TRAIT, "hard"),
}


def _sections(text: str) -> Iterator[LockSection]:
    """Yield the file as one section. Its label is empty for Yarn 1, and else `cache KEY`."""
    parts = [f"{part}\n" for part in pattern(r'\n\n(?=[\w"])').split(text)]
    parts[-1] = parts[-1][:-1]
    heads = list(takewhile(pattern(r"\n*+(?:#|__metadata:|\Z)").match, parts))
    head = "\n".join(heads)
    if not all(map(pattern(_HEAD_LINE).fullmatch, head.split("\n"))):
        raise UnreadableError
    cache_key = "".join(pattern(r"\n  cacheKey: (\w+)").findall(head))
    label = f"cache {cache_key}" if "__metadata:" in head.split("\n") else ""
    yield LockSection(head=head if heads else None, label=label, blocks=parts[len(heads) :])


def _names(_label: str, text: str) -> list[str]:
    return pattern(r'(?:^|, )"?(@?[^@ ]++)@').findall(text.partition("\n")[0])


def _entries(block: LockBlock) -> Iterator[LockEntry]:
    syntax = () if block.label else (_CLASSIC_LINE,)
    for node in yaml_nodes(block.text, block.row, *syntax):
        keys = [key.strip('"') for key in node.key.split(", ")]
        name, real_name = _named(keys)
        facts = []
        for key in keys:
            found = pattern(rf"(?P<name>{NAME})@(?:{_ASKED}|{_BUILT_IN})").fullmatch(key)
            facts.append(
                Fact(
                    path=("",),
                    text=key,
                    rows=(node.row,),
                    role=Role.YARN_RANGE,
                    parts=found and found.groupdict(),
                )
            )
        resolution = node.get("resolution")
        section = "patch" if resolution.startswith(f"{name}@patch:") else ""
        members = [child for child in node.children if child.key != "checksum"]
        facts += facts_of(members or [node], _RULES if members else {}, (node.row,))
        facts += _checksums(node, block.label.removeprefix("cache "), section and resolution)
        is_project = resolution.startswith(f"{name}@workspace:")
        yield LockEntry(
            name=name,
            version=node.get("version"),
            section=section,
            place=node.key,
            facts=facts,
            is_project=is_project,
            real_name=real_name,
        )


def _named(keys: list[str]) -> tuple[str, str]:
    """The name of an entry, and its real one if it has only aliases, as in `a@npm:b@^1`."""
    found = [pattern(r"(@?[^@]*)(?:@npm:(@?[^@]+)@)?").split(key, 1)[1:3] for key in keys]
    if len({real or name for name, real in found}) > 1:
        raise UnreadableError
    name, real = min(found, key=lambda names: bool(names[1]))
    return name, real or ""


def _checksums(node: LockNode, cache_key: str, patch: str) -> Iterator[Fact]:
    """Yield an entry's checksum facts.

    A checksum covers an archive in Yarn's cache. One with another cache's key counts as malformed.
    """
    for child in node.children:
        if child.key == "checksum":
            digest = child.value.removeprefix(f"{cache_key}/")
            kind = "digest" if pattern("[0-9a-f]{128}").fullmatch(digest) else "malformed"
            parts = {kind: digest, "scope": f"{cache_key} {patch}"}
            yield Fact(
                path=("checksum",),
                text=child.text,
                rows=(child.row, node.row),
                role=Role.ARTIFACT,
                parts=parts,
            )
        elif child.key == "conditions":  # Yarn records no checksum for a platform's own package.
            yield Fact(
                path=("checksum",),
                text="",
                rows=(child.row, node.row),
                role=Role.ARTIFACT,
                parts={"exempt": "yes"},
            )


def _registry(url: str, entry: LockEntry) -> str | None:
    patched = rf"(?P<name>{NAME})@{_BUILT_IN}::version=(?P<version>[\w.-]+)&hash=\w+"
    if "@patch:" in url and (found := pattern(patched).fullmatch(url)):
        url = f"{found['name']}@npm:{found['version']}" if f"{found['version']}#" in url else url
    locator, _, archive = url.partition("::__archiveUrl=")
    is_private = archive and locator == f"{entry.name}@npm:{entry.version}"
    return npm.registry(unquote(archive) if is_private else url, entry)


FORMAT: Final = LockFormat(
    sections=_sections,
    names=_names,
    entries=_entries,
    registry=_registry,
    needs=_NEEDS,
    required=r'\n    "?([^\s":]+)',
    unknown_version=r"  version: (?!(?:[2-9]|10)$)|# yarn lockfile v(?!1$)",
    boilerplate=r"# THIS IS AN AUTOGENERATED FILE\. DO NOT EDIT THIS FILE DIRECTLY\."
    r'|# yarn lockfile v1|# This file is generated by running "yarn install" inside your project\.'
    r"|# Manual changes might be lost - proceed with caution!"
    r"|__metadata:|  (?:version|cacheKey): \w+",
)
