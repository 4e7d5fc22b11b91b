"""What the oracle knows of one language."""

from collections.abc import Callable, Mapping
from fnmatch import fnmatch
from typing import Final, NamedTuple


class Comments(NamedTuple):
    line: str = ""
    opener: str = ""
    closer: str = ""


SLASHES: Final = Comments("//", "/*", "*/")
HASH: Final = Comments("#")
MARKUP: Final = Comments("", "<!--", "-->")


class Language(NamedTuple):
    #: File names, with spaces between them.
    patterns: str
    #: From a file's name and text to its meaning. It raises if the text is not valid.
    #: It parses or compiles, and never runs the text.
    oracle: Callable[[str, str], object]
    comments: Comments | None
    #: By name, from a file's name and text to the text laid out anew.
    #: Those that serve several languages are in `reformatting.py`.
    formatters: Mapping[str, Callable[[str, str], str]] = {}

    def matches(self, name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in self.patterns.split())
