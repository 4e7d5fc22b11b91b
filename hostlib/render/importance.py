"""Which files a reader should see first, and how files share the space of a limited format."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from itertools import filterfalse, groupby
from typing import Final

from hostlib.lazy import regex
from hostlib.lockfiles import is_lock_file
from hostlib.review.results.review import FileReview, Review
from hostlib.sources.patterns import is_test


class FileRank(IntEnum):
    ALARMING = 0
    CODE = 1
    SETTINGS = 2
    TEST = 3
    PROSE = 4
    DELETED = 5
    #: Lock files, generated files, and files in which no code changed.
    MINOR = 6


_PROSE: Final = regex(r"(?i)\.(?:md|mdx|markdown|rst|txt|adoc|rdoc)$|(?:^|/)licen[cs]e$")
_SETTINGS: Final = frozenset({"json", "yaml", "toml", "xml", "ini", None})
# These reasons say only that there is no proof of a change being layout, and nobody can act on
# that. New line ends and a BOM are worth a warning all the same, since no line shows them.
_MERE_DOUBT: Final = regex(
    "^(?!line ends|a BOM).*(?:no rule says|nothing vouches|does not parse)|mixes them"
    "|directive is bound|seen by its reader"
)
# A smaller piece of a file or a hunk, in characters, tells too little to be worth its heading.
_MIN_SHARE: Final = 500
# Where a file does not fit, a longer line keeps only its ends, to leave room for the rest.
_MAX_LINE_CHARS: Final = 400


def warnings_of(file: FileReview) -> list[str]:
    """Return what a reader must not miss, and may not see in the lines. The texts are not inert."""
    error = (line := new_error_line(file)) and f"a new syntax error at line {line}"
    locks = (warning.text for warning in file.lock_warnings)
    return [warning for warning in (error, *meaningful_reasons(file), *locks) if warning]


def new_error_line(file: FileReview) -> int | None:
    """Return the line of the first confirmed syntax error that the change introduced.

    A new file gives None: its error may be intended, as in a test's input or a template.
    """
    lines = (error.line for error in file.syntax_errors if error.introduced and error.confirmed)
    return next(lines, None) if file.before else None


def new_syntax_errors(review: Review) -> list[tuple[str, int]]:
    """Return the path and line of each confirmed new syntax error, in new files too."""
    return [
        (file.path, error.line)
        for file in review.files
        for error in file.syntax_errors
        if error.introduced and error.confirmed
    ]


def meaningful_reasons(file: FileReview) -> list[str]:
    """Return the parts of `file.reason` that say a harmless-looking difference has an effect."""
    return list(filterfalse(_MERE_DOUBT.search, file.reason.split("; "))) if file.reason else []


def rank_of(file: FileReview) -> FileRank:
    """Return the rank by which a file is listed. Files with warnings come first."""
    return FileRank.ALARMING if warnings_of(file) else rank_of_lines(file)


def rank_of_lines(file: FileReview) -> FileRank:
    """Return the rank by which a file's lines get space.

    A warning is printed apart from the lines, so it does not put them ahead of code. Otherwise a
    large lock file with one bad checksum would push out all other files.
    """
    if warnings_of(file) and not is_lock_file(file.path):
        return FileRank.CODE
    if is_lock_file(file.path) or file.kind == "generated" or file.classification != "changed":
        return FileRank.MINOR
    if file.status == "deleted":
        return FileRank.DELETED
    if _PROSE.search(file.path):
        return FileRank.PROSE
    if is_test(file.path):
        return FileRank.TEST
    language = file.structural_diff.language if file.structural_diff else None
    return FileRank.SETTINGS if language in _SETTINGS else FileRank.CODE


def share_out(claims: Sequence[tuple[int, int]], room: int, take: Callable[[int, int], int]) -> int:
    """Offer each item a fair share of the room, and return what is used.

    A claim is an item's rank and its size. Each rank gets only what the better ones leave.
    `take(index, share)` says how much of its share an item used. The smallest go first, so that
    what they leave goes to the others, and one huge item starves none.
    """
    used = 0
    order = sorted(range(len(claims)), key=claims.__getitem__)
    for _, same in groupby(order, lambda index: claims[index][0]):
        peers = list(same)
        for done, index in enumerate(peers):
            left = room - used
            used += take(index, min(max(left // (len(peers) - done), _MIN_SHARE), left))
    return used


def abridged(line: str) -> str:
    if len(line) <= _MAX_LINE_CHARS:
        return line
    end = _MAX_LINE_CHARS // 3
    return f"{line[:end]} … {len(line) - 2 * end:,} characters left out … {line[-end:]}"
