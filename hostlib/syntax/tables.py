"""Checking the keys and the types of a profile's TOML tables."""

from collections.abc import Mapping
from typing import Final

_TYPE_NAMES: Final[dict[type, str]] = {
    str: "a string",
    int: "an integer",
    bool: "a boolean",
    list: "a list",
    dict: "a table",
}


def check_table(table: object, types: Mapping[str, type], subject: str) -> None:
    """Raise ValueError unless each key of a table is in `types`, with a value of that type.

    `subject` starts the message, such as `[modules]` or `the mask 'a trailing comma'`.
    """
    if not isinstance(table, dict):
        raise ValueError(f"{subject} must be a table")
    for key, value in table.items():
        if key not in types:
            raise ValueError(f"{subject} has an unknown key, '{key}'")
        if not isinstance(value, types[key]):
            raise ValueError(f"{subject} must have {_TYPE_NAMES[types[key]]} as its '{key}'")
