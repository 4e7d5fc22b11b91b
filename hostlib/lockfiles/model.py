"""What every format is read into: entries, each made of facts that have a role."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cache
from typing import Final

from hostlib.lockfiles.line_parsers import LockNode
from hostlib.records import NamedTuple

# A name or a version is quoted in a summary only if it matches these, since it is untrusted text.
NAME: Final = r"@?\w[\w.~/+-]{0,213}"
VERSION: Final = r"(?:v?\d|dev-)[\w.+!-]{0,127}"
#: A range of versions in a registry, such as `^1.2`. No URL, path, alias or git shorthand matches.
RANGE: Final = r"(?!\.)[\w .,+*^~<>=!|-]*(?<!\.tgz)(?<!\.tar)(?<!\.gz)"
#: The licences that need not be shown when a package is added.
PERMISSIVE: Final = r"MIT|MIT-0|ISC|0BSD|BSD-[23]-Clause|Apache-2\.0|BlueOak-1\.0\.0|CC0-1\.0"
ANYTHING: Final = ".*"
#: What `LockFormat.registry` returns for the ecosystem's public registry, such as crates.io.
DEFAULT: Final = "the default registry"
#: The prefix of the origin of a public package that is locked under an alias. Its real name
#: follows.
RENAMED: Final = f"{DEFAULT}, as "


@cache
def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.ASCII)


def checksum(form: str) -> str:
    """A pattern that captures a checksum as `digest` if it matches `form`, or else as `malformed`.

    A tool may take a malformed checksum as none at all, and check nothing.
    """
    return rf'(?:(?P<digest>{form})|(?P<malformed>[^\t",}}]*+))'


class Role(IntEnum):
    """The kind of a fact, which decides what may explain a difference in it."""

    #: The name and the version, or the place at which they are installed.
    IDENTITY = auto()
    #: Where the code comes from. Its parts are `url`, `file`, `commit`, and `digest` or
    #: `malformed`. `scope` says what a digest covers if there is no `file`. `built` marks a
    #: prebuilt file, and `exempt` an entry that needs no checksum.
    ARTIFACT = auto()
    #: A dependency on another package. Its parts are `name`, `version` or `range`, `peers` and
    #: `terms`.
    REQUIREMENT = auto()
    #: One of the ranges in a yarn entry's key, which all resolve to that entry. Its parts are
    #: `name` and `range`.
    YARN_RANGE = auto()
    #: Something that any new version may change unseen, such as a description.
    DETAIL = auto()
    #: Something that is folded for an added package, but shown if a new version changes it, such as
    #: npm's `os`.
    TRAIT = auto()
    #: Like a trait, but also folded if the old version had none, since older tools did not record
    #: it.
    LICENCE = auto()
    #: Anything else. It is always shown, unless its package is removed.
    OTHER = auto()


#: For each key of an entry, the role of the facts under it and the pattern of their usual form. The
#: pattern is matched against the nested keys and the value, joined by tabs: for `"dependencies":
#: {"qs": "^6"}`, against `qs\t^6`. Its named groups become the fact's `parts`.
FactRules = Mapping[str, tuple[Role, str]]


class Fact(NamedTuple):
    """One value of an entry."""

    path: tuple[str, ...]
    #: The value as it is written, with its own key.
    text: str
    #: The value's own row, and then the rows of the keys that hold it.
    rows: tuple[int, ...]
    role: Role
    #: The groups of its rule's pattern. None if that did not match, and then it is treated as
    #: `OTHER`.
    parts: Mapping[str, str | None] | None

    def part(self, name: str) -> str:
        return (self.parts and self.parts.get(name)) or ""

    @property
    def is_usual(self) -> bool:
        """Whether the value matched its rule's pattern, and holds no malformed checksum."""
        return self.parts is not None and self.parts.get("malformed") is None


@dataclass(eq=False, slots=True)
class LockEntry:
    """One version of a package, as one section of the file records it."""

    name: str
    version: str
    #: A format may record each version in several sections, such as specs and checksums.
    section: str
    #: What distinguishes it from other entries of its name and section, such as its folder or key.
    #: Two entries with the same place are duplicates.
    place: str
    #: The first fact is on the entry's first line.
    facts: list[Fact]
    #: Whether the package is in the repository. If so, its requirements repeat a manifest that the
    #: review also shows.
    is_project: bool = False
    #: The package's name in its registry, if the file says that `name` is an alias.
    real_name: str = ""
    #: The rows from its first line up to the next entry's. `LockSide` sets them.
    rows: range = range(0)
    artifacts: list[Fact] = field(init=False)

    def __post_init__(self) -> None:
        self.artifacts = self.having(Role.ARTIFACT)

    def having(self, role: Role) -> list[Fact]:
        return [fact for fact in self.facts if fact.role is role]

    @property
    def folder(self) -> str:
        """The place of the package whose `node_modules` holds this one. Empty at the top level."""
        return self.place.rpartition("/node_modules/")[0]

    @property
    def label(self) -> str:
        return (
            f"{self.name} {self.version}".strip()
            or self.place.removeprefix("node_modules/").strip(".")
            or "the project"
        )


class LockSection(NamedTuple):
    """A part of a file. The heads and blocks of all sections, joined by newlines, are the file."""

    #: Lines that belong to no entry. None if there are no such lines.
    head: str | None
    #: What `LockFormat.entries` needs to know about the section, such as its name.
    label: str = ""
    #: The texts of the section's blocks.
    blocks: Sequence[str] = ()


class LockBlock(NamedTuple):
    """A piece of a section that holds whole entries, and can be parsed by itself."""

    label: str
    text: str
    row: int
    #: The row at which its section starts.
    head_row: int


class LockFormat(NamedTuple):
    """How to read one kind of lock file.

    For speed, only the blocks that differ, and those of related packages, are parsed.
    """

    #: Cuts a text into sections. Raises `UnreadableError` if an entry may lie outside the blocks.
    sections: Callable[[str], Iterable[LockSection]]
    #: Finds the package names in a block without parsing it, given its label and text.
    names: Callable[[str, str], Iterable[str]]
    entries: Callable[[LockBlock], Iterable[LockEntry]]
    #: Returns the registry of a URL that is for the entry's own name and version, None for any
    #: other URL, and "" for a value that says nothing about the origin.
    registry: Callable[[str, LockEntry], str | None] = lambda _url, _entry: None
    #: The keys of the requirements that install a package, which must then be locked too.
    needs: Collection[str] = ("dependencies",)
    #: A pattern that finds the names that a block requires, without parsing it. It can be left
    #: empty if each requirement has its version, and the tool refuses a file that lacks that.
    required: str = ""
    #: Whether a requirement is met by the nearest folder with its name, as in `node_modules`.
    is_nested: bool = False
    #: Returns a note to append to a package's summary, given its removed and its added entries.
    note: Callable[[list[LockEntry], list[LockEntry]], str] = lambda _gone, _come: ""
    #: The pattern of a line that declares a version of the format which hostlib does not know.
    unknown_version: str = "(?!)"
    #: The pattern of the standard lines outside entries. They are folded when the file is added.
    boilerplate: str = ""
    #: The pattern of the line with the manifest's hash.
    content_hash: str = ""


_NO_RULE: Final = Role.OTHER, "(?!)"


def facts_of(
    nodes: Iterable[LockNode], rules: FactRules, above: tuple[int, ...], path: tuple[str, ...] = ()
) -> list[Fact]:
    """Make a fact of each leaf under `nodes`. `above` has the rows of the keys that hold them."""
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


def entry_facts(node: LockNode, rules: FactRules, text: str = "") -> list[Fact]:
    """The facts of an entry whose first line only names it: that line, and then its values."""
    return [heading_fact(node, text=text), *facts_of(node.children, rules, (node.row,))]


def heading_fact(node: LockNode, role: Role = Role.IDENTITY, text: str = "", **parts: str) -> Fact:
    """Make a fact for an entry's first line."""
    return Fact(path=("",), text=text or node.key, rows=(node.row,), role=role, parts=parts)


def split(text: str, before: str) -> list[str]:
    """Cut a text at each line end that is followed by a pattern."""
    return pattern(rf"\n(?={before})").split(text)


def name_finder(form: str) -> Callable[[str, str], Iterable[str]]:
    """Make a `LockFormat.names` that matches `form` at a block's start. Its group is the name."""
    match = pattern(form).match
    return lambda _label, text: found.groups() if (found := match(text)) else ()
