"""Telling files by their paths: patterns as in a `.gitignore`, and tests."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Final, Literal

from hostlib.errors import HostlibError
from hostlib.lazy import regex
from hostlib.records import NamedTuple

#: Why a file is left out: by the caller's pattern, or by a `.gitignore`.
Reason = Literal["excluded", "ignored"]

# In pathspec's regular expressions, a `*` and what follows it up to the next `*` of the same name.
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


class _Rule(NamedTuple):
    regex: re.Pattern[str]
    leaves_out: bool
    only_folders: bool


class Patterns:
    """pathspec reads each pattern. Its own choice among them is not git's for `*` and `!*/`."""

    def __init__(self, rules: Iterable[_Rule]) -> None:
        self._last_first = list(rules)[::-1]

    @classmethod
    def of_file(cls, text: str) -> "Patterns":
        """As in git, a line that is no pattern fits nothing."""
        rules = []
        for line in text.split("\n"):
            with suppress(ValueError, re.error):
                rules += _rules(line.removesuffix("\r"))
        return cls(rules)

    @classmethod
    def of_caller(cls, patterns: Sequence[str]) -> "Patterns":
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

    def verdict(self, path: str, *, is_folder: bool) -> bool | None:
        """Whether the last pattern that fits the path itself leaves it out. None if none fits."""
        for rule in self._last_first:
            found = (is_folder or not rule.only_folders) and rule.regex.search(path)
            if found and not found.lastgroup:  # A group tells that only a folder above it fits.
                return rule.leaves_out
        return None

    def hold(self, path: str, *, is_folder: bool = False) -> bool:
        """Whether the path is left out, or a folder above it."""
        *above, _ = accumulate(path.split("/"), "{}/{}".format)
        return any(self.verdict(each, is_folder=True) for each in above) or bool(
            self.verdict(path, is_folder=is_folder)
        )


def _rules(line: str) -> list[_Rule]:
    from pathspec import GitIgnoreSpec  # Most reviews have no pattern.

    only_folders = line.rstrip().endswith("/")
    line = line.rstrip()[:-1] if only_folders else line
    # `a/**` fits all that is in `a`, and not `a` itself.
    line += "/*" if line.endswith("/**") else ""
    return [
        # The first fit of such a star is as good as any, and to try them all can take hours.
        _Rule(
            re.compile(_INNER_STAR.sub(r"(?>[^/]*?\1)", each.regex.pattern)),
            bool(each.include),
            only_folders,
        )
        for each in GitIgnoreSpec.from_lines([line]).patterns
        if each.regex
    ]
