"""composer.lock."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from hostlib.lockfiles.formats.layouts import json_sections
from hostlib.lockfiles.line_parsers import json_nodes
from hostlib.lockfiles.model import (
    ANYTHING,
    DEFAULT,
    NAME,
    PERMISSIVE,
    RENAMED,
    FactRules,
    LockBlock,
    LockEntry,
    LockFormat,
    Role,
    facts_of,
    heading_fact,
    name_finder,
    pattern,
)

_ON_GITHUB: Final = (
    r"https://github\.com/([\w-]+/[\w.-]+?)(?:\.git)?"
    r"|https://api\.github\.com/repos/([\w-]+/[\w.-]+)/zipball/[0-9a-f]{40}"
)
# How much of a commit's hash a summary shows. An attacker could forge a commit to match fewer.
_COMMIT_DIGITS: Final = 16
_DETAILS: Final = "description homepage keywords authors support funding time suggest abandoned"
_RULES: Final[FactRules] = {
    **dict.fromkeys(("name", "version"), (Role.IDENTITY, r"[^\t]*")),
    **dict.fromkeys(
        ("source", "dist"),
        (
            Role.ARTIFACT,
            r"(?:url|reference)\t(?P<url>(?:[^\t]*/)?(?P<commit>[0-9a-f]{40})|[^\t]*)"
            r"|type\t(?:git|zip)|shasum\t(?P<digest>[0-9a-f]{40})?",
        ),
    ),
    **dict.fromkeys(
        ("require", "require-dev", "conflict"),
        (Role.REQUIREMENT, rf"(?P<name>{NAME})\t(?P<range>[\w .,+*^~<>=!|@-]*)"),
    ),
    **dict.fromkeys(_DETAILS.split(), (Role.DETAIL, ANYTHING)),
    "extra": (Role.DETAIL, r"(?:branch-alias|thanks)\t.*"),
    "license": (Role.LICENCE, rf"-\t(?:{PERMISSIVE})"),
    # Not `files`, which run on every request, and no plugin.
    "autoload": (Role.TRAIT, r"(?:psr-[04]|classmap|exclude-from-classmap)\t.*"),
    "type": (Role.TRAIT, "library|metapackage"),
    "provide": (Role.TRAIT, ANYTHING),
    "notification-url": (Role.TRAIT, r"https://packagist\.org/downloads/"),
}


def _entries(block: LockBlock) -> Iterator[LockEntry]:
    for node in json_nodes(block.text, block.row):
        facts = [
            heading_fact(node, text="{"),
            heading_fact(node, Role.DETAIL, block.label),
            *facts_of(node.children, _RULES, (node.row,)),
        ]
        yield LockEntry(
            name=node.get("name"), version=node.get("version"), section="", place="", facts=facts
        )


def _registry(url: str, entry: LockEntry) -> str | None:
    """Packagist hosts no code, so the GitHub repository of the package's name stands in for it."""
    if pattern("[0-9a-f]{40}").fullmatch(url):
        return ""
    if not (found := pattern(_ON_GITHUB).fullmatch(url)):
        return None
    repository = (found[1] or found[2]).lower()
    return DEFAULT if repository == entry.name else RENAMED + repository


def _note(gone: list[LockEntry], come: list[LockEntry]) -> str:
    """Word a note with the new commit, and any move between `packages` and `packages-dev`.

    Composer installs the commit that is locked, whether or not the version's tag is on it.
    """
    commits = {fact.part("commit") for entry in come for fact in entry.artifacts} - {""}
    notes = [f"commit {commit[:_COMMIT_DIGITS]}" for commit in sorted(commits)]
    if gone and come and gone[0].facts[1].text != come[0].facts[1].text:
        notes.append(f"now in {come[0].facts[1].text}")
    return "; ".join(notes)


FORMAT: Final = LockFormat(
    sections=partial(json_sections, keys=("packages", "packages-dev")),
    names=name_finder(r'\s*\{\s*"name": "([^"]+)'),
    entries=_entries,
    registry=_registry,
    needs=(),
    note=_note,
    boilerplate=r'\s*(?:[{}\]],?|"(?:_readme|packages|packages-dev)": \[|"[\w-]+": (?:\[\]|\{\}),?'
    r'|"This file (?:locks the dependencies of your project to a known state|is @generated'
    r' automatically)",?|"Read more about it at https://getcomposer\.org/[\w/.#-]+",'
    r'|"minimum-stability": "stable",|"prefer-(?:stable|lowest)": (?:true|false),'
    r'|"plugin-api-version": "[\d.]+",?)',
    content_hash=r' {4}"(?:content-)?hash": "\w+",?',
)
