"""What an edit to some text has in common with the same edit made elsewhere.

    self.assertEqual(total(cart), 3)   ->   assert total(cart) == 3

has the pattern `self.assertEqual($1, $2)` -> `assert $1 == $2`. A hole stands for the same text on
both sides, and all around the pattern is equal, so the pattern says all that was done.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, islice, product
from typing import Final, NamedTuple

from rapidfuzz.distance import Postfix, Prefix

# While a pattern is made, each `$1` is one private-use character. Text that has such a character
# itself gets no `$1`.
_FIRST_HOLE: Final = 0xE000
_HOLE: Final = re.compile("[\ue000-\ue0ff]")
_MAX_HOLES: Final = 40
_MAX_NAME_TOKENS: Final = 8
_TOKEN: Final = re.compile(r"(?s)\d++(?:\.\d++)++|\w++|[=!<>&|]++|.")
_BRACKET_OR_STRING: Final = re.compile(r"""[()\[\]{},]|"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'""")
_NAME: Final = re.compile(r"[^\W\d]\w*+")
_CONTEXT_CHARS: Final = 200


class Pattern(NamedTuple):
    old: str
    new: str
    has_holes: bool = False


class Context(NamedTuple):
    """What stands by a pattern, and tells `verbose=True` from `verify=True`."""

    relation: str
    name: str


def pattern_of(old: str | None, new: str | None, margin: str) -> tuple[Pattern, Context] | None:
    """For the lines of a site. None where a summary could not show what was done: to whitespace
    alone, or by opening a bracket that is closed elsewhere."""
    if old is None or new is None:
        if _depth(lines := old or new or "") or not _NAME.search(lines):
            return None
        # With its line end, so that it is not taken for a part of a line.
        return Pattern(f"{old}\n" if old else "", f"{new}\n" if new else ""), Context("at", margin)
    # Several lines are one edit only if they are the very same lines.
    lead, *cores = ("", old, new) if "\n" in old + new else _trimmed(old, new)
    if cores[0].split() == cores[1].split() or _depth(cores[0]) != _depth(cores[1]):
        return None
    if "\n" in old + new:
        return Pattern(old, new), Context("", "")
    if once := _made_more_than_once(*cores):
        return once, _context(lead[-_CONTEXT_CHARS:], cores)
    if found := _with_holes(old, new, cores):
        return found, Context("", "") if _NAME.search(found.old + found.new) else _holder(lead)
    return Pattern(cores[0], cores[1]), _context(lead[-_CONTEXT_CHARS:], cores)


def _trimmed(old: str, new: str) -> tuple[str, str, str]:
    """The whole tokens that both start with, and each side up to those that both end with."""
    olds, news = _TOKEN.findall(old), _TOKEN.findall(new)
    head = int(Prefix.similarity(olds, news))
    tail = int(Postfix.similarity(olds[head:], news[head:]))
    # Take in the closing bracket of one that the pattern opens: `f(a)` reads better than `f(a`.
    is_open = all(_open_bracket(" " + "".join(each[head:-tail])) for each in (olds, news))
    tail -= is_open and olds[-tail] == ")"
    return (
        "".join(olds[:head]),
        "".join(olds[head : len(olds) - tail]),
        "".join(news[head : len(news) - tail]),
    )


def _made_more_than_once(old: str, new: str) -> Pattern | None:
    """`Old a = new Old` -> `New a = new New` is `Old` -> `New`."""
    for gone, added in product(_ends(old), _ends(new)):
        if _NAME.search(gone) and gone != old and added.join(_split_at(old, gone)) == new:
            return Pattern(gone, added)
    return None


def _ends(text: str) -> list[str]:
    """The first few tokens, where the text also ends with them."""
    starts = accumulate(found[0] for found in islice(_TOKEN.finditer(text), _MAX_NAME_TOKENS))
    return list(filter(text.endswith, starts))


def _context(lead: str, cores: list[str]) -> Context:
    if "".join(cores).strip(" ").startswith(",") or "".join(cores).endswith(", "):
        # An argument came or went. Its neighbour differs from call to call.
        return Context("in", _last_name(lead[: _open_bracket(lead)]))
    return Context("after", _last_name(lead))


def _holder(lead: str) -> Context:
    """`$1, $2` -> `$2, $1` sorts the names of an import, and is a real edit in a call."""
    bracket = _open_bracket(lead)
    names = _NAME.findall(lead[:bracket]) or [""]
    return Context("in", names[-1] if lead[bracket : bracket + 1] == "(" else names[0])


def _depth(text: str) -> int:
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def _last_name(text: str) -> str:
    names = _NAME.findall(text)
    return names[-1] if names else ""


def _open_bracket(text: str) -> int:
    """Where the innermost bracket is that the text leaves open, or 0."""
    opened = [0]
    for found in _BRACKET_OR_STRING.finditer(text):
        if found[0] in "([{":
            opened.append(found.start())
        elif found[0] in ")]}" and len(opened) > 1:
            opened.pop()
    return opened[-1]


def _with_holes(old: str, new: str, cores: list[str]) -> Pattern | None:
    if not all(cores) or _HOLE.search(old + new):
        return None
    shared = {text for text in (*_arguments(old), *_arguments(new)) if text in old and text in new}
    if not any(text in cores[0] or text in cores[1] for text in shared):
        return None
    arguments = sorted(shared, key=lambda text: (-len(text), text))
    for number, argument in enumerate(arguments[:_MAX_HOLES]):
        olds, news = _split_at(old, argument), _split_at(new, argument)
        if len(olds) == len(news) > 1:
            old, new = (chr(_FIRST_HOLE + number).join(parts) for parts in (olds, news))
    _, old, new = _trimmed(old, new)
    holes = dict.fromkeys(_HOLE.findall(old))
    if not holes or holes.keys() != set(_HOLE.findall(new)) or "$" in old + new:
        return None
    names = {ord(hole): f"${number}" for number, hole in enumerate(holes, 1)}
    return Pattern(old.translate(names), new.translate(names), has_holes=True)


def _arguments(line: str) -> Iterator[str]:
    """What stands between two brackets or commas, at any depth."""
    starts: list[int] = []
    for found in _BRACKET_OR_STRING.finditer(line):
        sign = found[0]
        if sign in ",)]}" and starts:
            if argument := line[starts.pop() : found.start()].strip():
                yield argument
            if sign == ",":
                starts.append(found.end())
        elif sign in "([{":
            starts.append(found.end())


def _split_at(text: str, argument: str) -> list[str]:
    """The text around each use of an argument that is not a part of a longer word."""
    first, *rest = text.split(argument)
    parts = [first]
    for part in rest:
        if _is_one_word(parts[-1][-1:], argument[0]) or _is_one_word(argument[-1], part[:1]):
            parts[-1] += argument + part
        else:
            parts.append(part)
    return parts


def _is_one_word(left: str, right: str) -> bool:
    return bool(left and right) and (left + right).replace("_", "a").isalnum()
