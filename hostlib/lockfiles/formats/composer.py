"""composer.lock."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from hostlib.lockfiles.formats.layouts import json_sections
from hostlib.lockfiles.model import (
    ANYTHING,
    DEFAULT,
    DIGEST,
    NAME,
    PERMISSIVE,
    Block,
    Entry,
    Format,
    Role,
    Rules,
    facts_of,
    finder,
    heading,
    pattern,
)
from hostlib.lockfiles.outline import json_nodes

_DETAILS: Final = "description homepage keywords authors support funding time suggest abandoned"
_RULES: Final[Rules] = {
    **dict.fromkeys(("name", "version"), (Role.IDENTITY, r"[^\t]*")),
    **dict.fromkeys(
        ("source", "dist"),
        (
            Role.ARTIFACT,
            r"(?:type|url|reference)\t(?P<url>(?:[^\t]*/)?(?P<content>[0-9a-f]{40})|[^\t]*)"
            rf"|shasum\t(?P<digest>{DIGEST})",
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


def _entries(block: Block) -> Iterator[Entry]:
    for node in json_nodes(block.text, block.row):
        facts = [
            heading(node, text="{"),
            heading(node, Role.TRAIT, f"a place in {block.label}"),
            *facts_of(node.children, _RULES, (node.row,)),
        ]
        yield Entry(node.get("name"), node.get("version"), "", "", facts)


def _registry(url: str, entry: Entry) -> str | None:
    """Packagist keeps no code, so only a repository with the package's own name is evidence."""
    if pattern(r"git|zip|[0-9a-f]+").fullmatch(url):
        return ""
    own = (
        f"https://github.com/{entry.name}.git",
        f"https://api.github.com/repos/{entry.name}/zipball/",
    )
    return DEFAULT if url.lower().rstrip("0123456789abcdef") in own else None


FORMAT: Final = Format(
    partial(json_sections, keys=("packages", "packages-dev")),
    finder(r'\s*\{\s*"name": "([^"]+)'),
    _entries,
    _registry,
    boilerplate=r'\s*(?:[{}\]],?|"(?:_readme|packages|packages-dev)": \[|"[\w-]+": (?:\[\]|\{\}),?'
    r'|"This file (?:locks the dependencies of your project to a known state|is @generated'
    r' automatically)",?|"Read more about it at https://getcomposer\.org/[\w/.#-]+",'
    r'|"minimum-stability": "stable",|"prefer-(?:stable|lowest)": (?:true|false),'
    r'|"plugin-api-version": "[\d.]+",?)',
    content_hash=r' {4}"(?:content-)?hash": "\w+",?',
)
