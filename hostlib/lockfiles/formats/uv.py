"""uv.lock."""

from collections.abc import Iterator
from functools import partial
from typing import Final

from hostlib.lockfiles.formats.layouts import toml_sections
from hostlib.lockfiles.formats.wheels import FILE, is_own_file
from hostlib.lockfiles.model import (
    ANYTHING,
    DEFAULT,
    DIGEST,
    NAME,
    RANGE,
    VERSION,
    Block,
    Entry,
    Format,
    Role,
    Rules,
    finder,
    headed,
    pattern,
)
from hostlib.lockfiles.outline import toml_node

_PUBLIC: Final = (
    '{ registry = "https://pypi.org/simple" }',
    "https://files.pythonhosted.org/packages",
)
_ARCHIVE: Final = (
    rf'(?:-\t)?\{{ url = "(?P<url>[^"\\]*/(?P<file>{FILE}))"(?:, hash = "(?P<digest>{DIGEST})")?'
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
_RULES: Final[Rules] = {
    **dict.fromkeys(("name", "version"), (Role.IDENTITY, r"[^\t]*")),
    "source": (Role.ARTIFACT, r"(?P<url>[^\t]+)"),
    **dict.fromkeys(("sdist", "wheels"), (Role.ARTIFACT, _ARCHIVE)),
    **dict.fromkeys(
        ("dependencies", "optional-dependencies", "dev-dependencies"), (Role.REQUIREMENT, _LOCKED)
    ),
    **dict.fromkeys(("metadata", "metadata.requires-dev"), (Role.REQUIREMENT, _ASKED)),
    "resolution-markers": (Role.DETAIL, ANYTHING),
}


def _entries(block: Block) -> Iterator[Entry]:
    node = toml_node(block.text, block.row)
    facts = headed(node, _RULES)
    is_project = node.get("source").startswith(("{ editable = ", "{ virtual = "))
    version = node.get("version")
    yield Entry(node.get("name"), version, block.label, version, facts, is_project)


def _registry(url: str, entry: Entry) -> str | None:
    if not url.startswith("{ registry = "):
        folder, _, file = url.rpartition("/")
        if not is_own_file(file, entry):
            return None
        # Indexes keep a file under parts of its hash, or under its name and version.
        url = folder.removesuffix(f"/{entry.version}").removesuffix(f"/{entry.name}")
        url = pattern(r"(?:/[0-9a-f]++){1,3}$").sub("", url)
    return DEFAULT if url in _PUBLIC else url


FORMAT: Final = Format(
    partial(toml_sections, lists={}),
    finder(r'\[\[package\]\]\nname = "([^"]+)'),
    _entries,
    _registry,
    boilerplate=r'(?:version|revision) = \d+|requires-python = "[^"]*"',
)
