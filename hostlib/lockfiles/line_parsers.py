"""Strict readers of JSON, YAML and TOML as package managers write them: one value on each line.

General parsers give no rows, pass over comments and duplicates, and would read the whole file.
These raise `UnreadableError` for anything that a package manager would not have written.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Final

from hostlib.lazy import regex
from hostlib.lockfiles.results import UnreadableError, clipped
from hostlib.records import NamedTuple

_STRING: Final = r'"(?:[^"\\\n]++|\\.)*+"'
_SIMPLE_STRING: Final = regex(r""""([^"\\]*)"|'([^']*)'""")
# Control characters are refused: some parsers end a line at them, and a tab separates the keys that
# a rule is matched against.
_CONTROL: Final = regex(r"[\x00-\x09\x0b-\x1f\x7f\x85\u2028\u2029]")

# The groups are the line without its indent and comma, its key, its value if that is a string with
# no escapes, and its value otherwise.
_JSON_LINE: Final = regex(
    rf'[ \t]*+((?:({_STRING}) ?: ?)?(?:"([^"\\\n]*+)"|(.*[^,\s])))?[, \t]*+\n'
)

_QUOTED: Final = rf"(?:{_STRING}|'(?:[^']|'')*+')"
_PLAIN: Final = r"""(?:[^\s'"#&*!|>%@`?:,{}\[\]-]|-(?=\S))(?:[^ :]|:(?=\S)| ++(?=[^#]))*+"""
_IN_FLOW: Final = rf"""(?:{_QUOTED}|[\w^~<=.](?:[^\s'",:{{}}\[\]]|:(?=[\w/])| (?=[^\s#}}]))*+)"""
_FLOW: Final = rf"\{{ ?(?:(?:\w+|'\w+'): {_IN_FLOW}(?:, )?+)*+ ?\}}|\[(?:{_IN_FLOW}(?:, )?+)*+\]"
_YAML_LINE: Final = (
    rf"(?:-|(?P<key>{_QUOTED}|{_PLAIN}):)(?: (?P<value>{_QUOTED}|{_FLOW}|{_PLAIN}|[|>]-?))?"
)

_TOML_KEY: Final = r'[\w-]+|"[^"\\]*"'
_TOML_LINE: Final = regex(rf"(?:({_TOML_KEY}) = )?(.+)")
_TOML_TABLE: Final = regex(rf"\[package((?:\.(?:{_TOML_KEY}))+)\]|\[\[package\.[\w.-]+\]\]")
# Most values are a string or a flat inline table. `tomllib` is ten times as slow to check those.
_TOML_SIMPLE: Final = regex(r'"[^"\\]*"|\{ ?(?:[\w-]+ = (?:"[^"\\]*"|\d+)(?:, )?+)++ ?\}')


class LockNode(NamedTuple):
    """A key and what it holds. An item of a list has the key `-`."""

    key: str
    #: The value, without its quotes if it is a string with no escapes.
    value: str
    #: The node's line, without the indent and the comma.
    text: str
    row: int
    children: list["LockNode"]

    def get(self, key: str) -> str:
        return next((child.value for child in self.children if child.key == key), "")


def json_nodes(text: str, row: int) -> list[LockNode]:
    """Parse consecutive members of an object, or objects of a list, that start at `row`."""
    whole = text.strip().removesuffix(",")
    json.loads(f"[{whole}]" if whole.startswith("{") else f"{{{whole}}}")
    stack: list[list[LockNode]] = [[]]
    for number, (line, key, string, other) in enumerate(_JSON_LINE.findall(f"{text}\n"), row):
        if other in ("}", "]") and len(stack) > 1:
            stack.pop()
        elif line:
            key = json.loads(key) if "\\" in key else key[1:-1] if key else "-"
            if opens := other in ("{", "["):
                # Objects in a list are numbered, or a value could move to the next one unseen.
                key = f"-{len(stack[-1])}" if key == "-" else key
            elif other not in ("", "true"):
                json.loads(other)  # It must be just one value.
            stack[-1].append(
                node := LockNode(key, "" if opens else string or other, line, number, [])
            )
            if opens:
                stack.append(node.children)
    return unique(stack[0])


def yaml_nodes(text: str, row: int, line_form: str = _YAML_LINE) -> list[LockNode]:
    """Parse lines that nest by two spaces. `line_form` has the groups `key` and `value`."""
    form = re.compile(line_form)
    margin = len(text) - len(text.lstrip(" "))
    stack: list[list[LockNode]] = [[]]
    prose_indent = None
    for number, indent, line in _lines(text, row):
        if prose_indent is not None and indent >= prose_indent:
            stack[-1].append(LockNode("-", line, line, number, []))
            continue
        depth, odd = divmod(indent - margin, 2)
        if odd or not 0 <= depth < len(stack):
            raise UnreadableError
        key, value = _parts(form, line)
        del stack[depth + 1 :]
        stack[-1].append(
            node := LockNode(_unquoted(key) or "-", _unquoted(value), line, number, [])
        )
        prose_indent = indent + 2 if value.startswith(("|", ">")) else None
        if prose_indent or not value:
            stack.append(node.children)
    return unique(stack[0])


def toml_node(text: str, row: int) -> LockNode:
    """Parse one `[[package]]` with its tables, or else a run of keys."""
    root = LockNode("", "", "", row, [])
    table, array = root, None
    for number, _, line in _lines(text, row):
        if number == row and line in ("[[package]]", "[root]"):
            continue
        if array is not None and line == "]":
            array = None
        elif array is None and (header := _TOML_TABLE.fullmatch(line)):
            key = header[1][1:] if header[1] else "-"
            root.children.append(table := LockNode(key, "", line, number, []))
        else:
            line = line if array is None else line.removesuffix(",")
            key, value = _parts(_TOML_LINE, line)
            if bool(key) != (array is None):
                raise UnreadableError
            opens = array is None and value == "["
            node = LockNode(_unquoted(key) or "-", "" if opens else _toml(value), line, number, [])
            (array or table).children.append(node)
            array = node if opens else array
    if array is not None:
        raise UnreadableError
    return unique([root])[0]


def _toml(value: str) -> str:
    # The value is parsed inside brackets, so that a comment after it is an error.
    if not _TOML_SIMPLE.fullmatch(value) and len(tomllib.loads(f"v = [{value}]")["v"]) != 1:
        raise UnreadableError
    return _unquoted(value)


def _lines(text: str, row: int) -> Iterator[tuple[int, int, str]]:
    """The row, the indent and the rest of each line that is not blank."""
    if _CONTROL.search(text):
        raise UnreadableError
    for number, line in enumerate(text.split("\n"), row):
        if rest := line.lstrip(" "):
            yield number, len(line) - len(rest), rest.rstrip(" ")


def _parts(form: re.Pattern[str], line: str) -> tuple[str, ...]:
    if not (found := form.fullmatch(line)):
        raise UnreadableError
    return found.groups("")


def _unquoted(text: str) -> str:
    simple = _SIMPLE_STRING.fullmatch(text)
    return simple[1] or simple[2] or "" if simple else text


def unique(nodes: list[LockNode]) -> list[LockNode]:
    """Return the nodes, or raise `UnreadableError` if a key is repeated at any depth."""
    seen = set()
    for key, _, _, row, children in nodes:
        if key in seen and key != "-":
            # Tools disagree on which of the two counts.
            raise UnreadableError(f"repeats the key {clipped(key)!r}", row + 1)
        seen.add(key)
        if children:
            unique(children)
    return nodes
