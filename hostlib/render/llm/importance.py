"""Which files a reader with little room should see first."""

import re
from enum import IntEnum
from typing import Final

from hostlib.lockfiles import is_lock_file
from hostlib.review.results.review import FileReview


class Rank(IntEnum):
    ALARMING = 0
    CODE = 1
    SETTINGS = 2
    TEST = 3
    PROSE = 4
    DELETED = 5
    #: Comments, generated files, and what is left of a lock file.
    MINOR = 6


_TEST: Final = re.compile(
    r"(?:^|[/._-])(?:tests?|specs?|testdata|fixtures?|snapshots?|snap)[/._-]|[a-z]Tests?\.\w+$"
)
_PROSE: Final = re.compile(r"(?i)\.(?:md|mdx|markdown|rst|txt|adoc|rdoc)$|(?:^|/)licen[cs]e$")
_SETTINGS: Final = frozenset({"json", "yaml", "toml", "xml", "ini", None})


def rank_of(file: FileReview) -> Rank:
    is_lock = is_lock_file(file.path)
    # A lock file's remark is a warning, such as a new checksum under the same version.
    if any(e.introduced for e in file.syntax_errors) or file.reason or (is_lock and file.remark):
        return Rank.ALARMING
    if is_lock or file.kind == "generated" or file.classification != "changed":
        return Rank.MINOR
    if file.status == "deleted":
        return Rank.DELETED
    if _PROSE.search(file.path):
        return Rank.PROSE
    if _TEST.search(file.path):
        return Rank.TEST
    language = file.structural_diff.language if file.structural_diff else None
    return Rank.SETTINGS if language in _SETTINGS else Rank.CODE
