"""Cheap checks that keep a parser from input that would crash it or exhaust memory."""

import mmap
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Final

from hostlib.errors import Fallback
from hostlib.process import NeedsWorker, is_worker
from hostlib.syntax.profile import Profile

#: The memory that one parse may add to the process. Two parses and the matching then fit in 2 GiB.
MAX_PARSE_BYTES: Final = 700 << 20
#: On a smaller input no grammar comes near that limit, so memory is not watched.
WATCHED_INPUT_BYTES: Final = 256 << 10

# A file with no margin this wide cannot be deep enough to harm a scanner.
_WIDE_MARGIN_CHARS: Final = 48
_TAB_COLUMNS: Final = 8


def check_input(text: bytes, profile: Profile) -> None:
    """Refuse what is known to overflow the fixed state buffer of this grammar's scanner."""
    guards = profile.guards
    if limit := guards.max_indent_levels:
        levels = _indent_levels(text, guards.indent_markers, limit)
        if levels > limit:
            raise Fallback(
                "depth_limit_exceeded",
                f"over {limit} levels of indentation would crash the {profile.name} parser",
            )
    _refuse(text, profile, guards.refuse)


def check_process(text: bytes, profile: Profile) -> None:
    """Raise `NeedsWorker` outside a worker, unless both grammar and text are known to be safe."""
    if not is_worker() and (not profile.is_probed or _first_found(text, profile.guards.risky)):
        raise NeedsWorker


def check_block(text: bytes, profile: Profile) -> None:
    """Raise `Fallback` for a block that might crash its parser.

    Only that block is then compared as text, where a crash would lose the whole file's diff.
    """
    _refuse(text, profile, profile.guards.risky)


def _refuse(text: bytes, profile: Profile, patterns: Mapping[str, re.Pattern[bytes]]) -> None:
    if what := _first_found(text, patterns):
        raise Fallback("depth_limit_exceeded", f"{what} would crash the {profile.name} parser")


def _first_found(text: bytes, patterns: Mapping[str, re.Pattern[bytes]]) -> str | None:
    """The name of the first pattern that is found in the text."""
    return next((what for what, pattern in patterns.items() if pattern.search(text)), None)


def _indent_levels(text: bytes, markers: bytes, limit: int) -> int:
    """An upper bound on the nesting by indentation, counted no further than past `limit`."""
    margin_bytes = b"\t\f\r\n\\" + markers
    # Each level takes at least a column, so a file with only narrow margins needs no count. A tab
    # is several columns, so a file with tabs is counted sooner.
    if b" " * (_WIDE_MARGIN_CHARS if b"\t" in text else limit) not in text.translate(
        bytes.maketrans(margin_bytes, b" " * len(margin_bytes))
    ):
        return 0
    text = b"\n" + text.replace(b"\r", b"\n")
    # A backslash at the end of a margin carries it on to the next line.
    margin = rb"\n((?:[ \t\f%s]|\\\n)*)(?=[^\s#])" % re.escape(markers)
    open_columns: list[int] = []
    deepest = 0
    for match in re.finditer(margin, text):
        prefix = match[1].replace(b"\\\n", b"").replace(b"\t", b" " * _TAB_COLUMNS)
        columns = [found.start() for found in re.finditer(rb"\S(?= )|$", prefix[: 1 << 16])]
        while open_columns and open_columns[-1] >= columns[0]:
            open_columns.pop()
        open_columns += columns
        deepest = max(deepest, len(open_columns))
        if deepest > limit:
            break
    return deepest


def resident_bytes(pid: int | None = None) -> int:
    """The resident memory of a process, by default this one. 0 if the system does not report it."""
    if sys.platform == "linux":
        with suppress(OSError), open(f"/proc/{pid or 'self'}/statm", "rb") as statm:
            return int(statm.read().split()[1]) * mmap.PAGESIZE
    if sys.platform == "darwin" and pid is None:
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return 0
