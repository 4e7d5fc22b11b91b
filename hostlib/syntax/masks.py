"""Hiding from a parser the valid text that its grammar rejects.

A mask keeps every offset, and nodes are read from the true text. So what is hidden still compares.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Final

from hostlib.syntax.rules import pattern
from hostlib.syntax.tables import check_table

_TYPES: Final = {"pattern": str, "inside": str, "fill": str, "rewrite": str, "always": bool}


class Mask:
    """One entry of a profile's `[masks]`."""

    def __init__(self, what: str, table: Mapping[str, Any]) -> None:
        check_table(table, _TYPES, f"the mask '{what}'")
        #: The first group is the text to hide. A match without that group is skipped.
        self.pattern = pattern(table["pattern"])
        #: If this is set, only the text of its first group is searched.
        self.inside = pattern(table["inside"]) if "inside" in table else None
        self._fill: bytes = table.get("fill", " ").encode()
        self._rewrite: bytes | None = table["rewrite"].encode() if "rewrite" in table else None
        #: False if the mask is tried only on a text that does not parse without it.
        self.is_always: bool = table.get("always", False)
        if len(self._fill) != 1:
            raise ValueError(f"the mask '{what}' must have one ASCII character as its fill")

    def apply(self, text: bytes) -> bytes:
        if self.inside is None:
            return self._hide_all(text)
        return self.inside.sub(lambda match: _with_group(match, self._hide_all), text)

    def _hide_all(self, text: bytes) -> bytes:
        return self.pattern.sub(self._hide, text)

    def _hide(self, match: re.Match[bytes]) -> bytes:
        if self._rewrite is None or match[1] is None:
            return _with_group(match, self._filled)
        rewritten = match.expand(self._rewrite)
        return rewritten if len(rewritten) == len(match[0]) else match[0]

    def _filled(self, hidden: bytes) -> bytes:
        # Line breaks are kept, so that row numbers do not change.
        return b"\n".join(self._fill * len(line) for line in hidden.split(b"\n"))


def _with_group(match: re.Match[bytes], change: Callable[[bytes], bytes]) -> bytes:
    """A match's text, with its first group changed if that took part."""
    if match[1] is None:
        return match[0]
    start, end = (at - match.start() for at in match.span(1))
    return match[0][:start] + change(match[1]) + match[0][end:]


def masked(text: bytes, masks: Iterable[Mask]) -> bytes:
    for mask in masks:
        text = mask.apply(text)
    return text
