"""One side as its grammar parsed it, and the facts about it that need no `Node`."""

from bisect import bisect_right
from collections import Counter
from typing import Final

from hostlib.errors import Fallback
from hostlib.lazy import cached_property
from hostlib.syntax.parsing import Parsed
from hostlib.syntax.profile import Profile
from hostlib.syntax.source import Source
from hostlib.syntax.spacing import BLANK

_MAX_CACHED_BYTES: Final = 300 << 20


class ParsedFile:
    def __init__(self, source: Source, profile: Profile, parsed: Parsed) -> None:
        self.source = source
        self.text = source.text
        self.profile = profile
        self.raw_root = raw = parsed.tree.root_node
        self.node_count = raw.descendant_count
        # Some grammars refuse an empty text, which is what stands in for an absent file.
        self.has_error = source.exists and raw.has_error
        self._cached_bytes = 0

    def charge(self, size: int) -> None:
        """Count memory that a node caches, and raise `Fallback` past the limit.

        Each level of nesting keeps its own copy of the text, so depth multiplies the total.
        """
        self._cached_bytes += size
        if self._cached_bytes > _MAX_CACHED_BYTES:
            raise Fallback("depth_limit_exceeded", "too much changed text is nested too deeply")

    @cached_property
    def squeezed(self) -> bytes:
        """The text without whitespace, in which to search for a node's key."""
        return self.text.translate(None, BLANK)

    @cached_property
    def line_counts(self) -> Counter[bytes]:
        """How often each line occurs, whitespace aside."""
        return Counter(self.text.translate(None, b" \t").split(b"\n"))

    @cached_property
    def failed_ranges(self) -> list[tuple[int, int]]:
        """The regions that did not parse, in order."""
        root = self.raw_root
        if not self.has_error:
            return []
        outside = [(0, root.start_byte), (root.end_byte, len(self.text))]
        ranges = [(start, end) for start, end in outside if self.text[start:end].strip()]
        stack = [root]
        while stack:
            raw = stack.pop()
            broken = [] if raw.is_error else [child for child in raw.children if child.has_error]
            # A node may be broken by a token that is missing, or hidden, and so has no range.
            if not broken or any(child.start_byte == child.end_byte for child in broken):
                ranges.append((raw.start_byte, raw.end_byte))
            else:
                stack += broken
        return sorted(ranges)

    def has_failed(self, start: int, end: int) -> bool:
        """True if a range touches a region that did not parse."""
        index = bisect_right(self.failed_ranges, (end, len(self.text)))
        return index > 0 and self.failed_ranges[index - 1][1] >= start
