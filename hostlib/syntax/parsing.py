"""Running a parser under a deadline and a memory bound."""

import time
from typing import Final

import tree_sitter

from hostlib.errors import Fallback
from hostlib.syntax import guards
from hostlib.syntax.grammar import load_grammar
from hostlib.syntax.profile import Profile

_CHUNK_BYTES: Final = 1 << 16
_MEMORY_CHECK_SECONDS: Final = 0.02


class Deadline:
    """The moment at which a structural attempt gives up; 0 seconds means never."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.moment = time.monotonic() + seconds if seconds else float("inf")

    def check(self) -> None:
        if time.monotonic() > self.moment:
            raise self.exceeded()

    def exceeded(self) -> Fallback:
        return Fallback(f"time_limit_exceeded: over {self.seconds:g} s; raise max_seconds")


def parse(text: bytes, profile: Profile, deadline: Deadline) -> tree_sitter.Tree:
    """Parse with a parser of its own, which no other thread or cancelled parse can disturb."""
    parser = tree_sitter.Parser(load_grammar(profile))
    guards.check_input(text, profile)
    watched = len(text) > guards.WATCHED_INPUT_BYTES
    ceiling = guards.resident_bytes() + guards.MAX_PARSE_BYTES if watched else 0
    next_check = 0.0 if watched else deadline.moment

    def should_stop(_offset: int, _has_error: bool) -> bool:
        nonlocal next_check
        now = time.monotonic()
        if now < next_check:
            return False
        next_check = min(now + _MEMORY_CHECK_SECONDS, deadline.moment)
        return now > deadline.moment or (watched and guards.resident_bytes() > ceiling)

    def read(offset: int, _point: tree_sitter.Point) -> bytes:
        return text[offset : offset + _CHUNK_BYTES]

    try:
        # The binding honours a progress callback only beside a read callback.
        return parser.parse(read, progress_callback=should_stop)
    except ValueError:
        deadline.check()
        raise Fallback(
            f"memory_limit_exceeded: parsing {len(text)} bytes of {profile.name} "
            f"took over {guards.MAX_PARSE_BYTES >> 20} MiB"
        ) from None
