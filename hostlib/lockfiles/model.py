"""What every format is read into: entries, each made of facts that have a role."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache, cached_property
from typing import Final, NamedTuple

from hostlib.lockfiles.outline import Node

# Only what matches these is ever put in a summary.
NAME: Final = r"@?\w[\w.~/+-]{0,213}"
VERSION: Final = r"(?:v?\d|dev-)[\w.+!-]{0,127}"
#: Versions that a registry is asked for. No URL, path, alias or git shorthand can match.
RANGE: Final = r"[\w .,+*^~<>=!|-]*"
DIGEST: Final = r"[\w +/=:-]*"
#: The licences that a package may arrive with unseen.
PERMISSIVE: Final = r"MIT|MIT-0|ISC|0BSD|BSD-[23]-Clause|Apache-2\.0|BlueOak-1\.0\.0|CC0-1\.0"
ANYTHING: Final = ".*"
#: What `Format.registry` calls the ecosystem's own.
DEFAULT: Final = "the default registry"

_MAX_QUOTED_CHARS: Final = 120


@cache
def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.ASCII)


def clipped(text: str) -> str:
    return text if len(text) <= _MAX_QUOTED_CHARS else f"{text[:_MAX_QUOTED_CHARS]}…"


class Role(IntEnum):
    """What a fact says. This decides what may explain a difference in it."""

    #: The name and the version, or the place at which they are installed.
    IDENTITY = auto()
    #: Where the code comes from. Its parts are `url` or `file`, and `digest`. A part named
    #: `content` must be the same wherever one version has it.
    ARTIFACT = auto()
    #: On another package. Its parts are `name`, `version` or `range`, `peers` and `terms`.
    REQUIREMENT = auto()
    #: One of the ranges that a yarn entry answers. Its parts are `name` and `range`.
    ANSWER = auto()
    #: Any new version may have another.
    DETAIL = auto()
    #: An added package may have it, but a new version may not change it.
    TRAIT = auto()
    #: A trait that older tools did not record, so a new version may also gain it.
    LICENCE = auto()
    #: Never explained, except by the removal of its package.
    OTHER = auto()


#: By an entry's key, its role and the usual form of each fact under it. The pattern is matched
#: with the keys below that one and then the value, joined by tabs.
Rules = Mapping[str, tuple[Role, str]]


class Fact(NamedTuple):
    """One value of an entry."""

    path: tuple[str, ...]
    #: As it is written, with its own key.
    text: str
    #: Its own row, then those of the keys above it.
    rows: tuple[int, ...]
    role: Role
    #: None if it has not the usual form, and then it is treated as `OTHER`.
    parts: Mapping[str, str | None] | None

    def part(self, name: str) -> str:
        return (self.parts and self.parts.get(name)) or ""


@dataclass(eq=False)
class Entry:
    """One version of a package, as one section of the file records it."""

    name: str
    version: str
    #: A format may record each version in several sections, such as specs and checksums.
    section: str
    #: What tells it from the others of its name and section. Two in one place are a duplicate.
    place: str
    #: Its facts, from the one on its first line. Those of most entries are never asked for.
    unread: Iterable[Fact]
    #: It is in the repository, so its requirements repeat a manifest that the review also shows.
    is_project: bool = False

    @cached_property
    def facts(self) -> list[Fact]:
        return list(self.unread)

    @cached_property
    def roles(self) -> dict[Role, list[Fact]]:
        found: dict[Role, list[Fact]] = {}
        for fact in self.facts:
            found.setdefault(fact.role, []).append(fact)
        return found

    def having(self, role: Role) -> list[Fact]:
        return self.roles.get(role, [])


class Section(NamedTuple):
    """A part of a file. Joined by line ends, the `head`s and `blocks` of all give the file back."""

    #: Lines that belong to no entry. None if there are no such lines.
    head: str | None
    #: What `Format.entries` must know of the section.
    label: str = ""
    #: Each holds whole entries.
    blocks: Sequence[str] = ()


class Block(NamedTuple):
    label: str
    text: str
    row: int
    #: The row at which its section starts.
    head_row: int


class Format(NamedTuple):
    """Only the blocks that differ, and those of the same packages, are ever parsed."""

    sections: Callable[[str], Iterable[Section]]
    #: A quick look for the names of a block's entries, given its label and text.
    names: Callable[[str, str], Iterable[str]]
    entries: Callable[[Block], Iterable[Entry]]
    #: The registry that a URL is in, if the URL is of that entry's own name and version.
    #: Empty for a value that says nothing of the origin.
    registry: Callable[[str, Entry], str | None] = lambda _url, _entry: None
    #: The lines outside entries that any file of the format has.
    boilerplate: str = ""
    #: The line with the hash of the manifest.
    content_hash: str = ""


def facts_of(
    nodes: Iterable[Node], rules: Rules, above: tuple[int, ...], path: tuple[str, ...] = ()
) -> Iterator[Fact]:
    """A fact for each value in some nodes. `above` are the rows of the keys that hold them."""
    for node in nodes:
        own, rows = (*path, node.key), (node.row, *above)
        if node.children:
            yield from facts_of(node.children, rules, rows, own)
        else:
            role, form = rules.get(own[0], (Role.OTHER, ""))
            found = pattern(form).fullmatch("\t".join((*own[1:], node.value))) if form else None
            yield Fact(own, node.text, rows, role, found.groupdict() if found else None)


def headed(node: Node, rules: Rules, text: str = "") -> Iterator[Fact]:
    """The facts of an entry whose first line only names it."""
    yield heading(node, text=text)
    yield from facts_of(node.children, rules, (node.row,))


def heading(node: Node, role: Role = Role.IDENTITY, text: str = "", **parts: str) -> Fact:
    """A fact that an entry's first line gives."""
    return Fact(("",), text or node.key, (node.row,), role, parts)


def split(text: str, before: str) -> list[str]:
    """Cut a text at each line end that is followed by a pattern."""
    return pattern(rf"\n(?={before})").split(text)


def finder(form: str) -> Callable[[str, str], Iterable[str]]:
    """A `Format.names` for blocks that start with a pattern, whose group is the name."""
    match = pattern(form).match
    return lambda _label, text: found.groups() if (found := match(text)) else ()
