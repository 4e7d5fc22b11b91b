"""Classifying files by path: `.gitignore` patterns, and what looks like a test or a changelog."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Final, Literal

from hostlib.errors import HostlibError
from hostlib.lazy import regex
from hostlib.records import NamedTuple

#: Why a file is left out: by the caller's pattern, or by a `.gitignore`.
ExclusionReason = Literal["excluded", "ignored"]

# pathspec turns `*a*a*b` into `[^/]*a[^/]*a[^/]*b`. A few dozen such stars can backtrack for hours,
# and a `.gitignore` may come from a stranger. This finds each star that has another after it in the
# same path segment, with the text between them. `_rules` makes that an atomic group, which matches
# the same paths.
_INNER_STAR: Final = regex(r"\[\^/\]\*((?:\[\^/\]|[^/])*?)(?=\[\^/\]\*)")
_TEST: Final = regex(
    r"(?:^|[/._-])(?:tests?|specs?|testdata|fixtures?|snapshots?|snap)[/._-]|[a-z]Tests?\.\w+$"
)
_HISTORY: Final = regex(
    r"(?i)(?:^|/)(?:change(?:s|log)|history|news|releases|release.?notes|migrations|upgrading)"
    r"(?:/|[-_.\d]*(?:\.(?:md|mdx|rst|txt))?$)"
)


def is_history(path: str) -> bool:
    """True for a record of the past, such as a changelog."""
    return bool(_HISTORY.search(path))


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


class _PatternRule(NamedTuple):
    regex: re.Pattern[str]
    leaves_out: bool
    only_folders: bool


class PathPatterns:
    """A list of patterns in the syntax of `.gitignore`.

    pathspec only translates each pattern. Which one wins is decided here, because pathspec's answer
    differs from git's for lists such as `*` and `!*/`.
    """

    def __init__(self, rules: Iterable[_PatternRule]) -> None:
        self._last_first = list(rules)[::-1]

    @classmethod
    def of_file(cls, text: str) -> "PathPatterns":
        """Parse the text of a `.gitignore`. As in git, an invalid line is skipped."""
        rules = []
        for line in text.split("\n"):
            with suppress(ValueError, re.error):
                rules += _rules(line.removesuffix("\r"))
        return cls(rules)

    @classmethod
    def of_caller(cls, patterns: Sequence[str]) -> "PathPatterns":
        """Parse the caller's `exclude` list. An invalid pattern raises `HostlibError`."""
        if not (isinstance(patterns, list | tuple) and all(isinstance(p, str) for p in patterns)):
            raise HostlibError("invalid_parameter", "exclude must be a list of patterns")
        rules = []
        for pattern in patterns:
            try:
                rules += _rules(pattern)
            except (ValueError, re.error):
                raise HostlibError(
                    "invalid_parameter", f"exclude: {pattern!r} is not a valid pattern"
                ) from None
        return cls(rules)

    def last_match(self, path: str, *, is_folder: bool) -> bool | None:
        """Return whether the last pattern to match the path leaves it out, or None if none does.

        The folders above the path are not considered.
        """
        for rule in self._last_first:
            found = (is_folder or not rule.only_folders) and rule.regex.search(path)
            # pathspec's regex captures a group if it matched only a folder above the path.
            if found and not found.lastgroup:
                return rule.leaves_out
        return None

    def leaves_out(self, path: str, *, is_folder: bool = False) -> bool:
        """Return True if the patterns leave out the path, or any folder above it."""
        *above, _ = accumulate(path.split("/"), "{}/{}".format)
        return any(self.last_match(each, is_folder=True) for each in above) or bool(
            self.last_match(path, is_folder=is_folder)
        )


def _rules(line: str) -> list[_PatternRule]:
    from pathspec import GitIgnoreSpec  # Most reviews have no pattern.

    only_folders = line.rstrip().endswith("/")
    line = line.rstrip()[:-1] if only_folders else line
    # `a/**` fits all that is in `a`, and not `a` itself.
    if line.endswith("/**"):
        line += "/*"
    return [
        _PatternRule(
            regex=re.compile(_INNER_STAR.sub(r"(?>[^/]*?\1)", each.regex.pattern)),
            leaves_out=bool(each.include),
            only_folders=only_folders,
        )
        for each in GitIgnoreSpec.from_lines([line]).patterns
        if each.regex
    ]
