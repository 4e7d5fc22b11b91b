"""Oracles for data and settings, by Python libraries. Each is imported when it is first needed."""

import json
import re
import tomllib
from typing import Any


def json_value(name: str, text: str) -> object:
    return json.loads(text.encode(), parse_float=str)


def toml(name: str, text: str) -> object:
    return tomllib.loads(text, parse_float=str)  # As text, because NaN is not equal to itself.


def yaml(name: str, text: str) -> object:
    import yaml

    def plain(node: Any) -> object:
        if isinstance(node, list | tuple):
            return [plain(each) for each in node]
        if isinstance(node, str):
            return node
        # The sort is stable, so the order of entries with one key still counts.
        is_mapping = node.id == "mapping"
        value = (
            sorted(node.value, key=lambda pair: repr(pair[0].value)) if is_mapping else node.value
        )
        return node.tag, plain(value)

    return plain(list(yaml.compose_all(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))))


def sql(name: str, text: str) -> object:
    """By PostgreSQL's parser."""
    from pglast.parser import parse_sql_json

    place = r'"(\w*location|stmt_len|\w*list_start|\w*list_end)":-?\d+'
    return re.sub(rf",{place}|{place},?", "", parse_sql_json(text))
