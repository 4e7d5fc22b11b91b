"""Whether a program reads its own text or line numbers, by `grammars/_introspection.toml`."""

import re
from functools import cache
from typing import Final

from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.syntax.catalogue import shared_table
from hostlib.syntax.parsed_file import ParsedFile
from hostlib.syntax.rules import pattern

# A pattern that never matches. Unlike a bare `(?!)`, it is not tried at every offset.
_NOWHERE: Final = r"\A(?!)"
_WORD: Final = regex(rb"\w+")
_ASSIGNMENT: Final = regex(
    rb"""(?<![\w-]) (\w++ (?:,[ ]\w++){0,3}+)  # One variable, or a few.
    (?: :[ ][\w.\[\]]{1,40}+ )?                # A type.
    [ \t]*+ (?: :?=(?![=>~]) | <- ) ([^\n;]*+)""",
    re.VERBOSE,
)
# This name replaces each spelling of the file's own path, such as `__file__` or `$0`, so that the
# path can be followed through assignments like any variable.
_OWN_PATH: Final = b"own_path_of_this_file"


class _Signs(NamedTuple):
    """One language's patterns. `grammars/_introspection.toml` explains each."""

    own_path: re.Pattern[bytes]
    harmless: re.Pattern[bytes]
    reads: re.Pattern[bytes]
    own_text: re.Pattern[bytes]
    function: re.Pattern[bytes]
    function_text: re.Pattern[bytes]
    line_number: re.Pattern[bytes]


@cache
def _signs_of(*languages: str) -> _Signs | None:
    tables = shared_table("introspection")
    for table in filter(None, map(tables.get, languages)):
        flags = re.VERBOSE | re.MULTILINE
        return _Signs(*(pattern(table.get(key, _NOWHERE), flags) for key in _Signs._fields))
    return None


def reads_own_text(file: ParsedFile) -> bool:
    if not (signs := _signs_of(file.profile.name, file.profile.family)):
        return False
    shown = _names(signs.function_text, file.text)
    return bool(
        signs.own_text.search(file.text)
        or (shown and shown & _names(signs.function, file.text))
        or _reads_own_path(file, signs)
    )


def _names(finder: re.Pattern[bytes], text: bytes) -> set[bytes]:
    return {match[match.lastindex or 0] for match in finder.finditer(text)}


def _reads_own_path(file: ParsedFile, signs: _Signs) -> bool:
    name = re.split(r"[/\\]", file.source.path or "")[-1].encode(errors="replace")
    is_named = b"." in name and name in file.text
    if not (is_named or signs.own_path.search(file.text)):
        return False
    text = signs.own_path.sub(_OWN_PATH + b" ", signs.harmless.sub(b" ", file.text))
    if is_named:
        text = re.sub(rb"(?<![\w.-])%s(?![\w.-])" % re.escape(name), _OWN_PATH, text)
    paths = {_OWN_PATH}
    for variables, value in _ASSIGNMENT.findall(text):
        if not paths.isdisjoint(_WORD.findall(value)):
            paths.update(_WORD.findall(variables))
    return any(not paths.isdisjoint(_WORD.findall(read[0])) for read in signs.reads.finditer(text))


def end_of_numbered_lines(file: ParsedFile) -> int:
    """Return where the last use of a line's number ends, or 0. A new line above that changes it."""
    signs = _signs_of(file.profile.name, file.profile.family)
    matches = signs.line_number.finditer(file.text) if signs else ()
    return max((match.end() for match in matches), default=0)
