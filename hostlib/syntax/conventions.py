"""Habits that most languages share, read from `grammars/_conventions.toml` and from a profile."""

from collections.abc import Mapping
from typing import Any

from hostlib.syntax.rules import BytesPattern, pattern
from hostlib.syntax.tables import check_table


class Conventions:
    """The shared conventions, with a profile's overrides. `_conventions.toml` describes each."""

    line_end: BytesPattern
    chain_link: BytesPattern
    assignment: BytesPattern
    tag: BytesPattern
    record_name: BytesPattern
    import_kinds: BytesPattern
    export_kinds: BytesPattern
    name_kinds: BytesPattern
    name: BytesPattern
    qualifier: BytesPattern
    own_object: BytesPattern
    parameter_kinds: BytesPattern
    type_parameter_kinds: BytesPattern
    apart: BytesPattern
    call: BytesPattern
    receiver: BytesPattern
    constructor: BytesPattern
    base_type: BytesPattern
    type_name: BytesPattern
    equals: BytesPattern
    construction: BytesPattern
    macro: BytesPattern
    unpaired: BytesPattern
    stock_code: BytesPattern
    stock_word: BytesPattern
    import_statement: BytesPattern
    access: BytesPattern
    public_access: BytesPattern

    def __init__(self, common: Mapping[str, Any], own: Mapping[str, Any]) -> None:
        check_table(own, {key: type(value) for key, value in common.items()}, "[conventions]")
        table = {**common, **own}
        for key in Conventions.__annotations__:
            setattr(self, key, pattern(table[key]))
        self.implicit_self: bool = table["implicit_self"]
        self.has_macros = "macro" in own
        self.statement_suffixes = tuple(map(str, table["statement_suffixes"]))
        self.body_suffixes = tuple(map(str, table["body_suffixes"]))
