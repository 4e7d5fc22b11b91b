"""uv.lock."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from hostlib.lockfiles.formats.layouts import toml_sections
from hostlib.lockfiles.formats.wheels import FILE, HASH, is_own_file, lost_wheels
from hostlib.lockfiles.line_parsers import toml_node
from hostlib.lockfiles.model import (
    ANYTHING,
    DEFAULT,
    NAME,
    RANGE,
    VERSION,
    FactRules,
    LockBlock,
    LockEntry,
    LockFormat,
    Role,
    entry_facts,
    name_finder,
    pattern,
)

_PUBLIC: Final = (
    '{ registry = "https://pypi.org/simple" }',
    "https://files.pythonhosted.org/packages",
)
_HASH_FOLDERS: Final = r"(?:/[0-9a-f]{2,3}){0,2}/[0-9a-f]{13,128}$"
_NEEDS: Final = ("dependencies", "optional-dependencies", "dev-dependencies")
_ARCHIVE: Final = (
    rf'(?:-\t)?\{{ url = "(?P<url>[^"\\?#]*/{FILE})"(?:, hash = "{HASH}")?'
    r'(?:, size = \d+)?(?:, upload[-_]time = "[\w:.-]+")? \}'
)
_TERMS: Final = r'(?P<terms>(?:, extras? = \[[\w", .-]*\])?(?:, marker = "[^"\\]*")?)'
_LOCKED: Final = (
    rf'(?:[\w.-]+\t)?-\t\{{ name = "(?P<name>{NAME})"(?:, version = "(?P<version>{VERSION})"'
    rf', source = \{{ registry = "https://pypi\.org/simple" \}})?{_TERMS} \}}'
)
_ASKED: Final = (
    rf'[\w.-]+\t(?:-\t|\[)\{{ name = "(?P<name>{NAME})"{_TERMS}'
    rf'(?:, specifier = "(?P<range>{RANGE})")? \}}\]?|provides-extras\t.*|'
)
_RULES: Final[FactRules] = {
    **dict.fromkeys(("name", "version"), (Role.IDENTITY, r"[^\t]*")),
    "source": (Role.ARTIFACT, r"(?P<url>[^\t]+)"),
    **dict.fromkeys(("sdist", "wheels"), (Role.ARTIFACT, _ARCHIVE)),
    **dict.fromkeys(_NEEDS, (Role.REQUIREMENT, _LOCKED)),
    **dict.fromkeys(("metadata", "metadata.requires-dev"), (Role.REQUIREMENT, _ASKED)),
    "resolution-markers": (Role.DETAIL, ANYTHING),
}


def _entries(block: LockBlock) -> Iterator[LockEntry]:
    node = toml_node(block.text, block.row)
    facts = entry_facts(node, _RULES)
    name, version, source = map(node.get, ("name", "version", "source"))
    is_project = source.startswith(("{ editable = ", "{ virtual = "))
    yield LockEntry(
        name=name,
        version=version,
        section=block.label,
        place=f"{version} {source}",
        facts=facts,
        is_project=is_project,
    )


def _registry(url: str, entry: LockEntry) -> str | None:
    if not url.startswith("{ registry = "):
        folder, _, file = url.rpartition("/")
        if not is_own_file(file, entry):
            return None
        # Indexes keep a file under parts of its hash, or under its name and version.
        url = folder.removesuffix(f"/{entry.version}").removesuffix(f"/{entry.name}")
        url = pattern(_HASH_FOLDERS).sub("", url)
    return DEFAULT if url in _PUBLIC else url


FORMAT: Final = LockFormat(
    sections=partial(toml_sections, lists={}),
    names=name_finder(r'\[\[package\]\]\nname = "([^"]+)'),
    entries=_entries,
    registry=_registry,
    needs=_NEEDS,
    note=lost_wheels,
    unknown_version=r"version = (?!1$)",
    boilerplate=r'(?:version|revision) = \d+|requires-python = "[^"]*"',
)
