"""The two sides of a diff, and the checks that come before parsing them."""

from collections.abc import Sequence

from hostlib.diff.options import Options
from hostlib.errors import Fallback
from hostlib.records import NamedTuple
from hostlib.syntax.choosing import candidates, detect
from hostlib.syntax.languages import canonical_name, is_known, resolve
from hostlib.syntax.parsing import Deadline, parse
from hostlib.syntax.payloads import long_payloads
from hostlib.syntax.profile import Profile
from hostlib.syntax.source import HunkPlace, Source


class DiffSide(NamedTuple):
    """One of the two inputs. The path is only a label, and a hint at the language."""

    path: str
    data: bytes
    #: The caller gave text, or git converted it, so no declared encoding applies.
    is_utf8: bool = False
    #: False for the empty stand-in for a file that was added or deleted.
    exists: bool = True
    #: The side is compared by line, and not as binary, even if it holds a NUL.
    is_text: bool = False
    #: False for a text that no other program reads from a file, such as a memory's body.
    is_file: bool = True
    #: The data may differ from the real file, so no change of whitespace is approved as layout.
    is_unverified: bool = False
    hunks: Sequence[HunkPlace] = ()

    def source(self, options: Options) -> Source:
        encoding = None if self.is_utf8 else options.encoding
        path = self.path if self.is_file else None
        source = Source(self.data, encoding, exists=self.exists, is_text=self.is_text, path=path)
        if self.is_unverified:
            source.never_approve_reason, source.hunks = (
                "nothing vouches for its whitespace",
                self.hunks,
            )
        return source


class Inputs:
    """All that one diff is given, with each side decoded."""

    def __init__(self, before: DiffSide, after: DiffSide, options: Options) -> None:
        self.before, self.after, self.options = before, after, options
        self.old, self.new = before.source(options), after.source(options)
        self._profile: Profile | None = None

    def profile(self, *, may_parse: bool = True) -> Profile:
        """The profile to parse with. Raises `Fallback` for input that is not to be parsed."""
        if self._profile is None:
            # The first candidate remains the answer if a trial parse raises `Fallback`.
            self._profile, *others = map(resolve, self._candidates())
            if others and may_parse:
                self._profile = self._by_trial(self._profile, others)
        return self._profile

    def _candidates(self) -> list[str]:
        if self.old.has_nul or self.new.has_nul:  # No parser is trusted with a NUL.
            raise Fallback("binary_input")
        size, limit = len(self.before.data) + len(self.after.data), self.options.max_bytes
        if 0 < limit < size and limit < size - self._payload_bytes():
            raise Fallback("byte_limit_exceeded", f"{size} bytes, over {limit}; raise max_bytes")
        if language := canonical_name(self.options.language):
            return [language]
        sides = (self.before.path, self.old.utf8), (self.after.path, self.new.utf8)
        return candidates(sides, self.options.mappings)

    def _payload_bytes(self) -> int:
        """The size of a notebook's long outputs, which are not parsed and so are not limited."""
        given = canonical_name(self.options.language)
        name = given or detect(self.after.path, self.new.utf8, self.options.mappings)
        if not (is_known(name) and resolve(name).is_notebook):
            return 0
        texts = self.old.utf8, self.new.utf8
        return sum(end - start for text in texts for start, end in long_payloads(text))

    def _by_trial(self, usual: Profile, others: list[Profile]) -> Profile:
        """Return the first profile that parses both sides, or else the first of `others`."""
        deadline = Deadline(self.options.max_seconds)
        texts = dict.fromkeys((self.new.text, self.old.text))
        # A single alternative is the answer whether or not it parses, so it is not tried.
        for profile in (usual, *others) if len(others) > 1 else (usual,):
            if not any(parse(text, profile, deadline).tree.root_node.has_error for text in texts):
                return profile
        return others[0]
