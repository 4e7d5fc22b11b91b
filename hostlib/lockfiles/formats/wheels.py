"""What uv and Poetry share: the names of Python's distribution files."""

import re
from typing import Final

from hostlib.lockfiles.model import Entry

FILE: Final = r"[\w.+!%-]+"

_SEPARATORS: Final = str.maketrans("_.", "--")
# What follows the version: an archive's suffix, or a wheel's build number and tags.
_ENDING: Final = re.compile(r"tar-gz|tar-bz2|zip|(?:\d+-)?(?:py|cp|pp|graalpy)[\w-]+-(?:whl|egg)")


def normal(name: str) -> str:
    return name.lower().translate(_SEPARATORS)


def is_own_file(file: str, entry: Entry) -> bool:
    file, stem = normal(file.replace("%2B", "+")), normal(f"{entry.name}-{entry.version}-")
    return file.startswith(stem) and bool(_ENDING.fullmatch(file, len(stem)))
