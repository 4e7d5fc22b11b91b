"""What every format is read into: entries, each made of facts that have a role."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cache
from typing import Final

from hostlib.lockfiles.outline import Node
from hostlib.records import NamedTuple

# Only what matches these is ever put in a summary.
NAME: Final = r"@?\w[\w.~/+-]{0,213}"
VERSION: Final = r"(?:v?\d|dev-)[\w.+!-]{0,127}"
#: Versions that a registry is asked for. No URL, path, alias or git shorthand can match.
RANGE: Final = r"(?!\.)[\w .,+*^~<>=!|-]*(?<!\.tgz)(?<!\.tar)(?<!\.gz)"
#: The licences that a package may arrive with unseen.
PERMISSIVE: Final = r"MIT|MIT-0|ISC|0BSD|BSD-[23]-Clause|Apache-2\.0|BlueOak-1\.0\.0|CC0-1\.0"
ANYTHING: Final = ".*"
#: What `Format.registry` calls the ecosystem's own.
DEFAULT: Final = "the default registry"
#: Followed by a name, the origin of a public package that is locked under another name.
RENAMED: Final = f"{DEFAULT}, as "


@cache
def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.ASCII)


def checksum(form: str) -> str:
    """The pattern of a checksum. A tool may take one of another form as none, and check nothing."""
    return rf'(?:(?P<digest>{form})|(?P<void>[^\t",}}]*+))'


class Role(IntEnum):
    """What a fact says. This decides what may explain a difference in it."""

    #: The name and the version, or the place at which they are installed.
    IDENTITY = auto()
    #: Where the code comes from. Its parts are `url`, `file`, `commit` and `digest` or `void`.
    #: `scope` says what a digest is of, if that is no `file`, and `built` marks a prebuilt file.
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

    @property
    def is_usual(self) -> bool:
        return self.parts is not None and self.parts.get("void") is None


@dataclass(eq=False, slots=True)
class Entry:
    """One version of a package, as one section of the file records it."""

    name: str
    version: str
    #: A format may record each version in several sections, such as specs and checksums.
    section: str
    #: What tells it from the others of its name and section. Two in one place are a duplicate.
    place: str
    #: The first is on the entry's first line.
    facts: list[Fact]
    #: It is in the repository, so its requirements repeat a manifest that the review also shows.
    is_project: bool = False
    #: The package's name in its registry, if the file says that `name` is an alias.
    real_name: str = ""
    #: From its first line to the next entry's. `LockSide` sets them.
    rows: range = range(0)
    artifacts: list[Fact] = field(init=False)

    def __post_init__(self) -> None:
        self.artifacts = self.having(Role.ARTIFACT)

    def having(self, role: Role) -> list[Fact]:
        return [fact for fact in self.facts if fact.role is role]

    @property
    def folder(self) -> str:
        """Where folders nest, the place whose `node_modules` it is in. Empty at the top."""
        return self.place.rpartition("/node_modules/")[0]

    @property
    def label(self) -> str:
        return (
            f"{self.name} {self.version}".strip()
            or self.place.removeprefix("node_modules/").strip(".")
            or "the project"
        )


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
    """Only the blocks that differ, and those of the packages that they concern, are ever parsed."""

    #: It raises `UnreadableError` if an entry may lie outside the blocks.
    sections: Callable[[str], Iterable[Section]]
    #: A quick look for the names of a block's entries, given its label and text.
    names: Callable[[str, str], Iterable[str]]
    entries: Callable[[Block], Iterable[Entry]]
    #: The registry that a URL is in, if the URL is of that entry's own name and version.
    #: Empty for a value that says nothing of the origin.
    registry: Callable[[str, Entry], str | None] = lambda _url, _entry: None
    #: The keys of the requirements that install a package, which must then be locked too.
    needs: Collection[str] = ("dependencies",)
    #: A quick look for the names that a block requires. None is needed if each requirement has its
    #: version, and the tool refuses a file that lacks it.
    required: str = ""
    #: A requirement is met by the nearest folder with its name, as in `node_modules`.
    is_nested: bool = False
    #: What a summary must add, given the entries that went and those that came.
    aside: Callable[[list[Entry], list[Entry]], str] = lambda _gone, _come: ""
    #: A line outside the entries that gives a version of the format which hostlib does not know.
    unknown_version: str = "(?!)"
    #: The lines outside entries that any file of the format has.
    boilerplate: str = ""
    #: The line with the hash of the manifest.
    content_hash: str = ""


_NO_RULE: Final = Role.OTHER, "(?!)"


def facts_of(
    nodes: Iterable[Node], rules: Rules, above: tuple[int, ...], path: tuple[str, ...] = ()
) -> list[Fact]:
    """A fact for each value in some nodes. `above` are the rows of the keys that hold them."""
    facts = []
    for key, value, text, row, children in nodes:
        own, rows = (*path, key), (row, *above)
        if children:
            facts += facts_of(children, rules, rows, own)
        else:
            role, form = rules.get(own[0], _NO_RULE)
            found = pattern(form).fullmatch("\t".join((*own[1:], value)) if path else value)
            facts.append(Fact(own, text, rows, role, found.groupdict() if found else None))
    return facts


def headed(node: Node, rules: Rules, text: str = "") -> list[Fact]:
    """The facts of an entry whose first line only names it."""
    return [heading(node, text=text), *facts_of(node.children, rules, (node.row,))]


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
