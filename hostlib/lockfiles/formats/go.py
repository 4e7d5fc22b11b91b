"""go.sum: a line for the code of each version, and another for its go.mod."""

from collections.abc import Iterator
from typing import Final

from hostlib.lockfiles.model import Block, Entry, Fact, Format, Role, Section, pattern
from hostlib.lockfiles.outline import UnreadableError


def _entries(block: Block) -> Iterator[Entry]:
    if found := pattern(r"([!-~]+) ([\w.+-]+)(/go\.mod)? (h1:[\w+/=]+)").fullmatch(block.text):
        name, version, section, digest = found.groups("")
        fact = Fact((), block.text, (block.row,), Role.ARTIFACT, {"digest": digest})
        yield Entry(name, version, section, version, [fact])
    elif block.text:
        raise UnreadableError


FORMAT: Final = Format(
    lambda text: [Section(None, "", text.split("\n"))],
    lambda _label, text: text.split(" ", 1)[:1],
    _entries,
)
