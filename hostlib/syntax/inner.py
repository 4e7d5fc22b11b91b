"""A profile's `[inner]` table: which tokens hold another language. See `docs/components.md`."""

import re
from collections.abc import Mapping
from typing import Any, Final

from hostlib.records import NamedTuple
from hostlib.syntax.rules import pattern

_KEYS: Final = frozenset(
    {"place", "language", "named_by", "words", "code", "is_expression", "is_shown", "sealed_by"}
)


class Inner(NamedTuple):
    #: What a reason calls it, such as "a fenced block".
    what: str
    #: Alternatives, each the kinds from some ancestor down to the token.
    places: tuple[tuple[str, ...], ...]
    #: The language, if nothing names one.
    language: str | None
    #: Sought from that ancestor's start to the token. The first group to match names the language.
    named_by: tuple[re.Pattern[bytes], ...]
    #: The language for a word that is none of its usual names.
    words: Mapping[str, str]
    #: Matches the whole token, and its group is the code.
    code: re.Pattern[bytes] | None
    is_expression: bool
    #: It is shown to a reader as it is written, as fenced code is, so its layout is never approved.
    is_shown: bool
    #: If this is found in the code, such as a template's tag, another parser reads the code too,
    #: and its layout is never approved.
    sealed_by: re.Pattern[bytes] | None


def read_inner(what: str, table: Mapping[str, Any]) -> Inner:
    if unknown := table.keys() - _KEYS:
        raise ValueError(f"the inner language '{what}' has an unknown key, '{min(unknown)}'")
    places = tuple(tuple(place.split()) for place in table["place"].split("|"))
    if not all(places):
        raise ValueError(f"the inner language '{what}' has an empty place")
    return Inner(
        what,
        places,
        table.get("language"),
        tuple(map(pattern, table.get("named_by", ()))),
        table.get("words", {}),
        pattern(table["code"]) if "code" in table else None,
        table.get("is_expression", False),
        table.get("is_shown", False),
        pattern(table["sealed_by"]) if "sealed_by" in table else None,
    )
