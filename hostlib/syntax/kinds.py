"""Finding the kinds of node that a profile names but its grammar lacks, such as misspelt ones."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Final

from tree_sitter import Language

#: The keys of a profile that hold a list of kinds, or a table with a kind for each key.
_KEYS_OF_KINDS: Final = (
    "attached",
    "bodies",
    "definitions",
    "embedded",
    "keys",
    "lexed",
    "outline",
    "records",
    "spaced",
    "verbatim_after",
    "verbatim_before",
    "when",
)
_CONDITIONS_ON_KINDS: Final = ("within", "inside", "_kind", "aligned", "blocks")


def unknown_kinds(table: Mapping[str, Any], grammar: Language) -> set[str]:
    known = {grammar.node_kind_for_id(number) for number in range(grammar.node_kind_count)}
    return {kind for kind in _kinds_in_profile(table) if kind not in known and kind != "ERROR"}


def _kinds_in_profile(table: Mapping[str, Any]) -> Iterator[str]:
    for key in _KEYS_OF_KINDS:
        yield from table.get(key, ())
    for key in ("tokens", "text"):
        for kinds in table.get(key, {}).values():
            yield from kinds
    for key in ("safe", "unsafe"):
        for rule in table.get(key, {}).values():
            yield from _kinds_in_rule(rule)
    for place in " ".join(table.get("bindings", {}).values()).split():
        yield from re.findall(r"(?:^|[>:])(\w+)", place)


def _kinds_in_rule(rule: Mapping[str, Any]) -> Iterator[str]:
    for key, value in rule.items():
        if key in ("unless", "onside"):
            for conditions in value if isinstance(value, list) else [value]:
                yield from _kinds_in_rule(conditions)
        elif key.endswith(_CONDITIONS_ON_KINDS):
            yield from value.split()
