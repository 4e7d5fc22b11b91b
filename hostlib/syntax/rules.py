"""A profile's rules about gaps and comments. `docs/profiles.md` describes every key."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Final

from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.syntax.tables import check_table

BytesPattern = re.Pattern[bytes]

#: The ways in which a gap can change.
GAP_CHANGES: Final = frozenset(
    {
        "width",
        "space",
        "glue",
        "break",
        "blank_lines",
        "margin",
        "trailing",
        "continuation",
        "form_feed",
        "lone_cr",
        "comment",
    }
)
#: A rule covers the changes beyond `GAP_CHANGES` only if it names them, or says "all".
_ALL_CHANGES: Final = GAP_CHANGES.union(
    {"crlf", "crlf_in_text", "bom", "final_newline", "line_count", "style"}
)


_is_checking = ContextVar("is_checking", default=False)


@contextmanager
def checking_patterns() -> Iterator[None]:
    """Compile patterns as they are read, so that a bad one raises ValueError at once."""
    token = _is_checking.set(True)
    try:
        yield
    finally:
        _is_checking.reset(token)


def pattern(source: str, flags: int = 0) -> re.Pattern[bytes]:
    """A profile's regular expression, compiled at first use unless `checking_patterns` is on."""
    if not _is_checking.get():
        return regex(source.encode(), flags)
    try:
        return re.compile(source.encode(), flags)
    except re.error as error:
        raise ValueError(f"bad pattern {source!r}: {error}") from None


class Offside(NamedTuple):
    """The offside rule of a language: how far each line of a statement must be indented."""

    #: A statement is a child of one of these kinds. It stands level with the first such child,
    #: and its other lines are deeper.
    blocks: frozenset[str]
    #: A line that matches this, such as `else`, is level with the line that it continues.
    level: re.Pattern[bytes]
    #: A statement's depth is its own column, and not the margin of the line that it starts on.
    by_column: bool


def _ending(source: str) -> re.Pattern[bytes]:
    return pattern(rf"(?:{source})\Z")


def _words(source: str) -> frozenset[str]:
    return frozenset(source.split())


#: For each condition, how its value is read. `Gap` has a method of that name which tests it.
_CONDITIONS: Final[dict[str, Callable[[Any], object]]] = {
    "language": _words,
    "path": pattern,
    "is_file": bool,
    "has_crlf": bool,
    "has_bom": bool,
    "may_be_misread": bool,
    "after_error": pattern,
    "before": pattern,
    "holds": pattern,
    "line": pattern,
    "after": _ending,
    "beside": lambda source: (_ending(source), pattern(source)),
    "file": pattern,
    "reads_own_text": bool,
    "above_line_number": bool,
    "above_macro": str.encode,
    "stringified": pattern,
    "spanned_by": pattern,
    "within": _words,
    "even_within": _words,
    "after_kind": _words,
    "before_kind": _words,
    "brackets": str.encode,
    "inside": _words,
    "call_of": pattern,
    "aligned": _words,
    "onside": lambda table: Offside(
        _words(table["blocks"]), pattern(table.get("level", "(?!)")), table.get("by_column", False)
    ),
}
_CONDITION_TYPES: Final[dict[str, type]] = {
    **{name: bool if read is bool else str for name, read in _CONDITIONS.items()},
    "onside": dict,
}

Conditions = tuple[tuple[str, object], ...]


class Rule(NamedTuple):
    """Some changes, and the gaps at which they are safe, or unsafe."""

    #: Where the rule applies, in words that can follow "a line break was added".
    place: str
    changes: frozenset[str]
    #: The conditions that must all hold, cheapest first.
    conditions: Conditions
    #: The exceptions. The rule does not apply where all the conditions of any one of them hold.
    unless: tuple[Conditions, ...]


def read_rules(tables: Mapping[str, Mapping[str, Any]]) -> tuple[Rule, ...]:
    return tuple(_read_rule(place, dict(table)) for place, table in tables.items())


def _read_rule(place: str, table: dict[str, Any]) -> Rule:
    named = table.pop("changes", "")
    changes = _ALL_CHANGES if named == "all" else _words(named) or GAP_CHANGES
    if unknown := changes - _ALL_CHANGES:
        raise ValueError(f"the rule '{place}' names an unknown change, '{min(unknown)}'")
    given = table.pop("unless", [])
    exceptions = given if isinstance(given, list) else [given]
    unless = tuple(_read_conditions(place, each) for each in exceptions)
    return Rule(place, changes, _read_conditions(place, table), unless)


def _read_conditions(place: str, table: Mapping[str, Any]) -> Conditions:
    check_table(table, _CONDITION_TYPES, f"the rule '{place}'")
    return tuple((name, read(table[name])) for name, read in _CONDITIONS.items() if name in table)


NamedPatterns = dict[str, re.Pattern[bytes]]


class CommentPatterns(NamedTuple):
    """Patterns for the parts of comments that are not prose, each under a name for messages."""

    #: Matched at the start of the file.
    head: NamedPatterns
    #: Sought in the comments as they are written.
    markup: NamedPatterns
    #: Sought in each line of a comment, without its markers.
    words: NamedPatterns
    #: Text that is hidden from `words`, since it only looks like a directive, as `TODO: x` does.
    prose: NamedPatterns


def read_comment_patterns(tables: Mapping[str, Mapping[str, str]]) -> CommentPatterns:
    check_table(tables, dict.fromkeys(CommentPatterns._fields, dict), "[comments]")
    return CommentPatterns(
        *(
            {what: pattern(source, re.MULTILINE) for what, source in tables.get(key, {}).items()}
            for key in CommentPatterns._fields
        )
    )


class CommonRules:
    """The rules of `grammars/_common.toml`, which hold in every language that has a profile."""

    def __init__(self, table: Mapping[str, Any]) -> None:
        self.unsafe = read_rules(table["unsafe"])
        self.comments = read_comment_patterns(table["comments"])
        self.marker, self.closer = pattern(table["marker"]), pattern(table["closer"])
        self.documentation = pattern(table["documentation"])
        self.binds_code = pattern(table["binds_code"])
