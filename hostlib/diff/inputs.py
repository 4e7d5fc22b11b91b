"""The two sides of a diff, and the checks that come before parsing them."""

from typing import NamedTuple

from hostlib.diff.options import Options
from hostlib.errors import Fallback
from hostlib.syntax.choosing import candidates
from hostlib.syntax.languages import canonical_name, resolve
from hostlib.syntax.parsing import Deadline, parse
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
        return Source(self.data, None if self.is_utf8 else options.encoding, exists=self.exists)


class Inputs:
    """All that one diff is given, with each side decoded."""

    def __init__(self, before: Side, after: Side, options: Options) -> None:
        self.before, self.after, self.options = before, after, options
        self.old, self.new = before.source(options), after.source(options)
        self._profile: Profile | None = None

    def profile(self, *, may_parse: bool = True) -> Profile:
        """The profile to parse with. Raises `Fallback` for input that is not to be parsed."""
        if self._profile is None:
            # This one stands if a trial is cut short.
            self._profile, *others = map(resolve, self._candidates())
            if others and may_parse:
                self._profile = self._by_trial(self._profile, others)
        return self._profile

    def _candidates(self) -> list[str]:
        if self.old.is_binary or self.new.is_binary:
            raise Fallback("binary_input")
        size, limit = len(self.before.data) + len(self.after.data), self.options.max_bytes
        if 0 < limit < size:
            raise Fallback("byte_limit_exceeded", f"{size} bytes, over {limit}; raise max_bytes")
        if language := canonical_name(self.options.language):
            return [language]
        sides = (self.before.path, self.old.utf8), (self.after.path, self.new.utf8)
        return candidates(sides, self.options.mappings)

    def _by_trial(self, usual: Profile, others: list[Profile]) -> Profile:
        """The first that parses both sides. If none does, the one that the text suggests."""
        deadline = Deadline(self.options.max_seconds)
        texts = dict.fromkeys((self.new.text, self.old.text))
        # A lone other one is the answer whether or not it parses them.
        for profile in (usual, *others) if len(others) > 1 else (usual,):
            if not any(parse(text, profile, deadline).tree.root_node.has_error for text in texts):
                return profile
        return others[0]
