"""Running a parser under a deadline and a memory bound."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Final, TypeVar

import tree_sitter

from hostlib.errors import Fallback
from hostlib.records import NamedTuple
from hostlib.syntax import guards
from hostlib.syntax.grammar import load_grammar
from hostlib.syntax.masks import masked
from hostlib.syntax.payloads import without_payloads
from hostlib.syntax.profile import Profile
from hostlib.syntax.tree_sitter_0_25 import NEEDS_TIMEOUTS, parse_with_timeout

T = TypeVar("T")

_CHUNK_BYTES: Final = 1 << 16
_MEMORY_CHECK_SECONDS: Final = 0.02


class Deadline:
    """The moment at which a structural attempt gives up; 0 seconds means never."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.moment = time.monotonic() + seconds if seconds else float("inf")

    def check(self, seconds_needed: float = 0) -> None:
        if time.monotonic() + seconds_needed > self.moment:
            raise self.exceeded()

    def checking(self, items: Iterable[T]) -> Iterator[T]:
        """Yield the items, and raise `Fallback` if the deadline passes meanwhile."""
        for item in items:
            self.check()
            yield item

    def part(self, share: float) -> "Deadline":
        """A deadline that allows a share of the whole time from now, and ends no later."""
        part = Deadline(self.seconds * share)
        part.moment = min(part.moment, self.moment)
        return part

    def exceeded(self) -> Fallback:
        return Fallback("time_limit_exceeded", f"over {self.seconds:g} s; raise max_seconds")


# Parsers are reused, since their allocated buffers save 4% of a parse. A thread takes one out while
# it works. One that was cancelled would resume its old parse, so it is not put back.
_idle_parsers: dict[Profile, list[tree_sitter.Parser]] = defaultdict(list)


class Parsed(NamedTuple):
    #: The text that the parser was given, with any masks applied.
    text: bytes
    tree: tree_sitter.Tree
    #: All of the profile's masks were applied, not only those marked `always`.
    is_masked: bool = False


def parse(text: bytes, profile: Profile, deadline: Deadline, is_masked: bool = False) -> Parsed:
    """Parse a text, and if that gives an error, parse it again through all of the masks.

    Most files need no mask, so the masks are tried first only if `is_masked` asks for that.
    """
    seen = parser_input(text, profile, is_masked)
    tree = run_parser(seen, profile, deadline)
    if tree.root_node.has_error and (hidden := parser_input(text, profile, is_masked=True)) != seen:
        return Parsed(hidden, run_parser(hidden, profile, deadline), is_masked=True)
    return Parsed(seen, tree, is_masked)


def parser_input(text: bytes, profile: Profile, is_masked: bool) -> bytes:
    """The text to give to the parser, with the `always` masks or, if `is_masked`, all of them."""
    if profile.is_notebook:
        text = without_payloads(text)
    return masked(text, (mask for mask in profile.masks if is_masked or mask.is_always))


def run_parser(
    text: bytes, profile: Profile, deadline: Deadline, edited: tree_sitter.Tree | None = None
) -> tree_sitter.Tree:
    """Parse a text as it is. Raises `Fallback` past a limit, and `NeedsWorker` if it is risky.

    For an incremental parse, `edited` is an earlier tree on which `Tree.edit` has been called.
    """
    guards.check_input(text, profile)
    guards.check_process(text, profile)
    try:
        parser = _idle_parsers[profile].pop()
    except IndexError:
        parser = tree_sitter.Parser(load_grammar(profile))
    is_large = len(text) > guards.WATCHED_INPUT_BYTES
    now, moment = time.monotonic, deadline.moment
    # The binding refuses None for a tree, and honours a progress callback only beside a reader.
    run = partial(parser.parse, old_tree=edited) if edited else parser.parse
    watchdog = _watchdog(deadline) if is_large else None
    try:
        if NEEDS_TIMEOUTS:
            tree = parse_with_timeout(moment, parser, partial(run, text), watchdog)
        else:
            tree = run(
                lambda offset, _point: text[offset : offset + _CHUNK_BYTES],
                progress_callback=watchdog or (lambda _at, _error: now() > moment),
            )
    except SystemError as error:
        raise _first_cause(error) from None
    except ValueError:
        deadline.check()
        raise Fallback(
            "memory_limit_exceeded",
            f"parsing {len(text)} bytes of {profile.name} "
            f"took over {guards.MAX_PARSE_BYTES >> 20} MiB",
        ) from None
    if not is_large:
        _idle_parsers[profile].append(parser)
    return tree


def _first_cause(error: BaseException) -> BaseException:
    """Unwrap what a callback raised, such as Ctrl-C, from the binding's SystemErrors."""
    while isinstance(error, SystemError) and error.__cause__:
        error = error.__cause__
    return error


def _watchdog(deadline: Deadline) -> Callable[[int, bool], bool]:
    """A progress callback that stops a parse at the deadline, or when memory has grown too much."""
    ceiling = guards.resident_bytes() + guards.MAX_PARSE_BYTES
    next_check = 0.0

    def should_stop(_offset: int, _has_error: bool) -> bool:
        nonlocal next_check
        now = time.monotonic()
        if now < next_check:
            return False
        next_check = now + _MEMORY_CHECK_SECONDS
        return now > deadline.moment or guards.resident_bytes() > ceiling

    return should_stop
