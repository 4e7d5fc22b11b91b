"""go.sum: a line for the code of each version, and another for its go.mod."""

from collections.abc import Iterator
from typing import Final

from hostlib.lockfiles.model import (
    Fact,
    LockBlock,
    LockEntry,
    LockFormat,
    LockSection,
    Role,
    checksum,
    pattern,
)
from hostlib.lockfiles.package import MANIFEST_ONLY
from hostlib.lockfiles.results import UnreadableError

_LINE: Final = r"([!-~]+) ([\w.+-]+)(?P<scope>/go\.mod)? (?=\S++$)" + checksum(
    "h1:[A-Za-z0-9+/]{43}="
)


def _entries(block: LockBlock) -> Iterator[LockEntry]:
    if found := pattern(_LINE).fullmatch(block.text):
        fact = Fact(
            path=("",),
            text=block.text,
            rows=(block.row,),
            role=Role.ARTIFACT,
            parts=found.groupdict(),
        )
        yield LockEntry(
            name=found[1],
            version=found[2],
            section=MANIFEST_ONLY if found["scope"] else "",
            place=found[2],
            facts=[fact],
        )
    elif block.text:
        raise UnreadableError


FORMAT: Final = LockFormat(
    sections=lambda text: [LockSection(head=None, label="", blocks=text.split("\n"))],
    names=lambda _label, text: text.split(" ", 1)[:1],
    entries=_entries,
)
