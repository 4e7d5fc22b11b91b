"""Hiding from a parser the valid text that its grammar rejects.

A mask keeps every offset, and nodes are read from the true text. So what is hidden still compares.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from hostlib.syntax.rules import pattern


class Mask:
    """One entry of a profile's `[masks]`."""

    def __init__(self, what: str, table: Mapping[str, Any]) -> None:
        if unknown := table.keys() - {"pattern", "fill", "rewrite", "always"}:
            raise ValueError(f"the mask '{what}' has an unknown key, '{min(unknown)}'")
        self._source: str = table["pattern"]
        self._fill: bytes = table.get("fill", " ").encode()
        self._rewrite: bytes | None = table["rewrite"].encode() if "rewrite" in table else None
        #: False if it is only tried on a text that does not parse without it.
        self.is_always: bool = table.get("always", False)
        if len(self._fill) != 1:
            raise ValueError(f"the mask '{what}' must have one ASCII character as its fill")

    @cached_property
    def pattern(self) -> re.Pattern[bytes]:
        """Its first group is what to hide. A match without that group passes text over."""
        return pattern(self._source)

    def hide(self, match: re.Match[bytes]) -> bytes:
        whole, hidden = match[0], match[1]
        if hidden is None:
            return whole
        if self._rewrite is not None:
            rewritten = match.expand(self._rewrite)
            return rewritten if len(rewritten) == len(whole) else whole
        # Line breaks stay, so that rows do.
        filled = b"\n".join(self._fill * len(line) for line in hidden.split(b"\n"))
        start = match.start(1) - match.start()
        return whole[:start] + filled + whole[start + len(hidden) :]


def masked(text: bytes, masks: Iterable[Mask]) -> bytes:
    for mask in masks:
        text = mask.pattern.sub(mask.hide, text)
    return text
