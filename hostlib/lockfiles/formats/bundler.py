"""Gemfile.lock. The head of a section says where its gems come from."""

from collections.abc import Iterator
from typing import Final

from hostlib.lockfiles.model import (
    DEFAULT,
    NAME,
    RANGE,
    Block,
    Entry,
    Fact,
    Format,
    Role,
    Section,
    finder,
    pattern,
    split,
)
from hostlib.lockfiles.outline import UnreadableError

_GEM: Final = rf" +({NAME}) \(([\w.]+)(?:-([\w.-]+))?\)(?: (sha\d+=\w+))?"
_REQUIREMENT: Final = rf"(?P<name>{NAME})(?: \((?P<range>{RANGE})\))?(?P<terms>!?)"


def _sections(text: str) -> Iterator[Section]:
    for part in split(text, r"\S"):
        title = part.partition("\n")[0]
        if title in ("GEM", "GIT", "PATH"):
            head, *blocks = split(part, r"    \S")
            yield Section(head, head, blocks)
        elif title == "CHECKSUMS":
            head, *blocks = split(part, r"  \S")
            yield Section(head, title, blocks)
        elif title == "DEPENDENCIES":
            yield Section(None, title, [part])
        else:
            yield Section(part)


def _entries(block: Block) -> Iterator[Entry]:
    first, *rest = block.text.rstrip("\n").split("\n")
    is_project = block.label == "DEPENDENCIES"
    facts = [Fact(("",), first, (block.row,), Role.IDENTITY, {})]
    for row, line in enumerate(rest, block.row + 1):
        found = pattern(" " * (2 if is_project else 6) + _REQUIREMENT).fullmatch(line)
        if not found or block.label == "CHECKSUMS":
            raise UnreadableError
        facts.append(Fact((), line, (row,), Role.REQUIREMENT, found.groupdict()))
    if is_project:
        yield Entry("", "", block.label, "", facts, is_project=True)
        return
    if not (gem := pattern(_GEM).fullmatch(first)) or (gem[4] and block.label != "CHECKSUMS"):
        raise UnreadableError
    name, version, platform, digest = gem.groups("")
    if block.label == "CHECKSUMS":
        facts = [Fact((), first, (block.row,), Role.ARTIFACT, {"digest": digest})]
        yield Entry(name, version, f"checksum {platform}", version, facts)
        return
    kind, *source = block.label.split("\n")
    for row, line in enumerate(source, block.head_row + 1):
        key, _, url = line.strip().partition(": ")
        if url:
            # Each platform has a file of its own.
            parts = {"url": f"{url} ({platform})" if platform and key == "remote" else url}
            facts.append(Fact((kind, key), line, (row,), Role.ARTIFACT, parts))
    yield Entry(name, version, platform, version, facts, is_project=kind == "PATH")


def _registry(url: str, entry: Entry) -> str | None:
    if entry.facts[-1].path != ("GEM", "remote"):
        return None
    remote = url.removesuffix(f" ({entry.section})")
    return DEFAULT if remote == "https://rubygems.org/" else remote


FORMAT: Final = Format(
    _sections,
    finder(r" +(\S+) \("),
    _entries,
    _registry,
    boilerplate=r"GEM|  remote: https://rubygems\.org/|  specs:|CHECKSUMS",
)
