"""Gemfile.lock. The head of a section says where its gems come from."""

from collections.abc import Iterator
from typing import Final

from hostlib.lockfiles.model import (
    DEFAULT,
    NAME,
    RANGE,
    Fact,
    LockBlock,
    LockEntry,
    LockFormat,
    LockSection,
    Role,
    checksum,
    name_finder,
    pattern,
    split,
)
from hostlib.lockfiles.results import UnreadableError

_CHECKSUM: Final = checksum("sha256=[0-9a-f]{64}")
_GEM: Final = rf" +({NAME}) \(([\w.]+)(?:-([\w.-]+))?\)(?: {_CHECKSUM})?"
_REQUIREMENT: Final = rf"(?P<name>{NAME})(?: \((?P<range>{RANGE})\))?(?P<terms>!?)"


def _sections(text: str) -> Iterator[LockSection]:
    for part in split(text, r"\S"):
        title = part.partition("\n")[0]
        if title in ("GEM", "GIT", "PATH", "PLUGIN SOURCE"):
            head, *blocks = split(part, r"    \S")
            yield LockSection(head=head, label=head, blocks=blocks)
        elif title == "CHECKSUMS":
            head, *blocks = split(part, r"  \S")
            yield LockSection(head=head, label=title, blocks=blocks)
        elif title == "DEPENDENCIES":
            yield LockSection(head=None, label=title, blocks=[part])
        elif pattern(r"[A-Z ]+(?<! )|").fullmatch(title) and "\n    " not in part:
            yield LockSection(head=part)
        else:
            raise UnreadableError


def _entries(block: LockBlock) -> Iterator[LockEntry]:
    first, *rest = block.text.rstrip("\n").split("\n")
    is_project = block.label == "DEPENDENCIES"
    facts = [Fact(path=("",), text=first, rows=(block.row,), role=Role.IDENTITY, parts={})]
    for row, line in enumerate(rest, block.row + 1):
        found = pattern(" " * (2 if is_project else 6) + _REQUIREMENT).fullmatch(line)
        if not found or block.label == "CHECKSUMS":
            raise UnreadableError
        facts.append(
            Fact(
                path=("dependencies",),
                text=line,
                rows=(row,),
                role=Role.REQUIREMENT,
                parts=found.groupdict(),
            )
        )
    if is_project:
        yield LockEntry(
            name="", version="", section=block.label, place="", facts=facts, is_project=True
        )
        return
    if not (gem := pattern(_GEM).fullmatch(first)) or (
        block.label != "CHECKSUMS" and not first.endswith(")")
    ):
        raise UnreadableError
    name, version, platform = gem.groups("")[:3]
    file = "-".join(filter(None, (name, version, platform))) + ".gem"
    if block.label == "CHECKSUMS":
        facts = [
            Fact(
                path=("",),
                text=first,
                rows=(block.row,),
                role=Role.ARTIFACT,
                parts={**gem.groupdict(), "file": file},
            )
        ]
        yield LockEntry(
            name=name, version=version, section=f"checksum {platform}", place=version, facts=facts
        )
        return
    kind, *source = block.label.split("\n")
    if kind == "GEM":
        parts = {"file": file, "built": platform}
        facts.append(
            Fact(path=("",), text=file, rows=(block.row,), role=Role.ARTIFACT, parts=parts)
        )
    for row, line in enumerate(source, block.head_row + 1):
        key, _, url = line.strip().partition(": ")
        if url:
            facts.append(
                Fact(
                    path=(kind, key),
                    text=line,
                    rows=(row, block.row),
                    role=Role.ARTIFACT,
                    parts={"url": url},
                )
            )
    yield LockEntry(
        name=name,
        version=version,
        section=platform,
        place=version,
        facts=facts,
        is_project=kind == "PATH",
    )


def _registry(url: str, entry: LockEntry) -> str | None:
    if url.startswith(f"{entry.name}-{entry.version}") and url.endswith(".gem"):
        return ""
    if entry.facts[-1].path != ("GEM", "remote"):
        return None
    return DEFAULT if url == "https://rubygems.org/" else url


def _lost_platforms(gone: list[LockEntry], come: list[LockEntry]) -> str:
    """Word a note on the platforms that lost their prebuilt gem. A build runs the gem's code."""
    olds, news = ({f.part("built") for e in own for f in e.artifacts} for own in (gone, come))
    lost = sorted(olds - news - {""})
    return f"no prebuilt gem for {', '.join(lost)}" if lost and come else ""


FORMAT: Final = LockFormat(
    sections=_sections,
    names=name_finder(r" +(\S+) \("),
    entries=_entries,
    registry=_registry,
    required=r"\n +([^\s!]+)",
    note=_lost_platforms,
    boilerplate=r"GEM|  remote: https://rubygems\.org/|  specs:|CHECKSUMS",
)
