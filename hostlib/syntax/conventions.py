"""Habits that most languages share, read from `grammars/_conventions.toml` and from a profile."""

import re
from collections.abc import Mapping
from typing import Any

from hostlib.syntax.rules import pattern

_Pattern = re.Pattern[bytes]


class Conventions:
    """The shared conventions, with a profile's overrides. `_conventions.toml` describes each."""

    line_end: _Pattern
    chain_link: _Pattern
    assignment: _Pattern
    tag: _Pattern
    record_name: _Pattern
    import_kinds: _Pattern
    export_kinds: _Pattern
    name_kinds: _Pattern
    name: _Pattern
    qualifier: _Pattern
    own_object: _Pattern
    parameter_kinds: _Pattern
    type_parameter_kinds: _Pattern
    apart: _Pattern
    call: _Pattern
    receiver: _Pattern
    constructor: _Pattern
    base_type: _Pattern
    type_name: _Pattern
    equals: _Pattern
    construction: _Pattern
    macro: _Pattern
    unpaired: _Pattern
    stock_code: _Pattern
    stock_word: _Pattern
    import_statement: _Pattern
    access: _Pattern
    public_access: _Pattern

    def __init__(self, common: Mapping[str, Any], own: Mapping[str, Any]) -> None:
        self.table = {**common, **own}
        for key, value in own.items():
            if key not in common:
                raise ValueError(f"unknown key 'conventions.{key}'")
            if type(value) is not type(common[key]):
                wanted = {str: "a pattern", list: "a list", bool: "true or false"}[
                    type(common[key])
                ]
                raise ValueError(f"'conventions.{key}' must be {wanted}")
        for key in Conventions.__annotations__:
            setattr(self, key, pattern(self.table[key]))
        self.implicit_self: bool = self.table["implicit_self"]
        self.has_macros = "macro" in own
        self.statement_suffixes = tuple(map(str, self.table["statement_suffixes"]))
        self.body_suffixes = tuple(map(str, self.table["body_suffixes"]))
