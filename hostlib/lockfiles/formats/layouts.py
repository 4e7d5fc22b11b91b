"""How the formats that share a syntax are cut into sections, with no entry left outside them."""

import json
import re
import tomllib
from collections.abc import Collection, Iterator

from hostlib.lockfiles.model import LockSection, split
from hostlib.lockfiles.results import UnreadableError


def without_last_commas(text: str) -> str:
    """Remove trailing commas, which Bun writes and JSON does not allow."""
    return re.sub(r",(?=\n\s*+[\]}])", "", text)


def json_sections(text: str, keys: Collection[str]) -> Iterator[LockSection]:
    """Cut a JSON file so that each member or item under one of the top-level `keys` is a block."""
    if not (start := re.match(r'\{\n([ \t]{1,8})"', text)):
        raise UnreadableError
    indent, outline = start[1], []
    for part in split(text, rf"{indent}\S|\}}"):
        key = re.match(rf'{indent}"([\w-]+)": [{{\[]\n(?={indent * 2}["{{])', part)
        if key and key[1] in keys:
            head, *blocks = split(part, rf'{indent * 2}["{{]')
            outline.append(head)
            yield LockSection(head=head, label=key[1], blocks=blocks)
        else:
            outline.append(part)
            yield LockSection(head=part)
    members = json.loads(without_last_commas("\n".join(outline)), object_pairs_hook=list)
    lists = [value for name, value in members if name in keys]
    if any(lists) or len(dict(members)) < len(members):
        raise UnreadableError


def toml_sections(text: str, lists: dict[str, str]) -> Iterator[LockSection]:
    """Cut a TOML file so that each `[[package]]` is a block.

    `lists` maps the header of any other table with entries to the pattern that starts each of them.
    """
    blocks: list[str] = []
    for part in split(text, r"\[(?!\[?package\.)"):
        if part.startswith(("[[package]]\n", "[root]\n")):
            blocks.append(part)
            continue
        yield LockSection(head=None, label="package", blocks=blocks)
        blocks = []
        table = part.partition("\n")[0]
        head, *items = split(part, lists[table]) if table in lists else [part]
        if tomllib.loads(head).get("package"):
            raise UnreadableError
        yield LockSection(head=head, label=table, blocks=items)
    yield LockSection(head=None, label="package", blocks=blocks)
