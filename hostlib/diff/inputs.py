"""The two sides of a diff, and the checks that come before parsing them."""

from typing import NamedTuple

from hostlib.diff.options import Options
from hostlib.errors import Fallback
from hostlib.syntax import languages
from hostlib.syntax.profile import Profile
from hostlib.syntax.source import Source


class Side(NamedTuple):
    """One of the two inputs. The path is only a label, and a hint at the language."""

    path: str
    data: bytes
    #: The caller gave text, or git converted it, so no declared encoding applies.
    is_utf8: bool = False
    #: False for the empty stand-in for a file that was added or deleted.
    exists: bool = True

    def source(self, options: Options) -> Source:
        return Source(self.data, None if self.is_utf8 else options.encoding)


class Inputs:
    """All that one diff is given, with each side decoded."""

    def __init__(self, before: Side, after: Side, options: Options) -> None:
        self.before, self.after, self.options = before, after, options
        self.old, self.new = before.source(options), after.source(options)

    def profile(self) -> Profile:
        """The profile to parse with. Raises `Fallback` for input that is not to be parsed."""
        if self.old.is_binary or self.new.is_binary:
            raise Fallback("binary_input")
        size, limit = len(self.before.data) + len(self.after.data), self.options.max_bytes
        if 0 < limit < size:
            raise Fallback("byte_limit_exceeded", f"{size} bytes, over {limit}; raise max_bytes")
        sides = (self.before.path, self.old.utf8), (self.after.path, self.new.utf8)
        return languages.resolve(self.options.language, *sides)
