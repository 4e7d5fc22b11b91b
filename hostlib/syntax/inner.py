"""A profile's `[inner]` table: which tokens hold another language. See `docs/profiles.md`."""

import re
from collections.abc import Mapping
from typing import Any, Final

from hostlib.records import NamedTuple
from hostlib.syntax.rules import pattern
from hostlib.syntax.tables import check_table

_TYPES: Final = {
    "place": str,
    "language": str,
    "code": str,
    "sealed_by": str,
    "named_by": list,
    "words": dict,
    "is_expression": bool,
    "is_shown": bool,
}


class Inner(NamedTuple):
    #: What messages call the block, such as "a fenced block".
    what: str
    #: Where the token may stand. Each alternative lists the kinds from an ancestor down to it.
    places: tuple[tuple[str, ...], ...]
    #: The language, if nothing names one.
    language: str | None
    #: Patterns that are sought between that ancestor's start and the token. The group of the first
    #: to match names the language.
    named_by: tuple[re.Pattern[bytes], ...]
    #: Maps a word that is no name, alias or extension of a language to that language.
    words: Mapping[str, str]
    #: A pattern for the whole token, whose group is the code.
    code: re.Pattern[bytes] | None
    is_expression: bool
    #: Readers see the code as it is written, as in a fence, so its layout is never approved.
    is_shown: bool
    #: A pattern, such as a template's tag, which shows that a second parser also reads the code.
    #: The layout of a block that contains it is never approved.
    sealed_by: re.Pattern[bytes] | None


def read_inner(what: str, table: Mapping[str, Any]) -> Inner:
    check_table(table, _TYPES, f"the inner language '{what}'")
    places = tuple(tuple(place.split()) for place in table["place"].split("|"))
    if not all(places):
        raise ValueError(f"the inner language '{what}' has an empty place")
    return Inner(
        what=what,
        places=places,
        language=table.get("language"),
        named_by=tuple(map(pattern, table.get("named_by", ()))),
        words=table.get("words", {}),
        code=pattern(table["code"]) if "code" in table else None,
        is_expression=table.get("is_expression", False),
        is_shown=table.get("is_shown", False),
        sealed_by=pattern(table["sealed_by"]) if "sealed_by" in table else None,
    )
