"""How the formats that share a syntax are cut into sections."""

import re
from collections.abc import Collection, Iterator

from hostlib.lockfiles.model import Section, split
from hostlib.lockfiles.outline import UnreadableError


def json_sections(text: str, keys: Collection[str]) -> Iterator[Section]:
    """Each member or item under one of some top keys is a block."""
    if not (start := re.match(r'\{\n([ \t]{1,8})"', text)):
        raise UnreadableError
    indent = start[1]
    for part in split(text, rf"{indent}\S|\}}"):
        key = re.match(rf'{indent}"([\w-]+)": [{{\[]\n(?={indent * 2}["{{])', part)
        if key and key[1] in keys:
            head, *blocks = split(part, rf'{indent * 2}["{{]')
            yield Section(head, key[1], blocks)
        else:
            yield Section(part)


def toml_sections(text: str, lists: dict[str, str]) -> Iterator[Section]:
    """Each `[[package]]` is a block. `lists` has other tables, and how their blocks start."""
    blocks: list[str] = []
    for part in split(text, r"\[(?!package\.)"):
        if part.startswith("[[package]]\n"):
            blocks.append(part)
            continue
        yield Section(None, "package", blocks)
        blocks = []
        table = part.partition("\n")[0]
        head, *items = split(part, lists[table]) if table in lists else [part]
        yield Section(head, table, items)
    yield Section(None, "package", blocks)
