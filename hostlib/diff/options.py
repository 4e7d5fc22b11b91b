"""The options of one diff, and the budget that enforces its limits."""

import os
from time import monotonic
from typing import Final, Literal

from hostlib.diff.result import Limits
from hostlib.errors import Fallback, HostlibError
from hostlib.limits import MAX_BYTES, MAX_GRAPH_EDGES, MAX_NODES, MAX_SECONDS
from hostlib.records import NamedTuple
from hostlib.syntax.choosing import MAPPINGS_VARIABLE, checked_mapping
from hostlib.syntax.parsing import Deadline
from hostlib.syntax.source import codec_name

OnParseError = Literal["fallback", "tolerate"]

# This many searches of a file cost about as much as parsing it.
_MAX_SEARCHES: Final = 400


class Options(NamedTuple):
    language: str | None = None
    max_bytes: int = MAX_BYTES
    max_nodes: int = MAX_NODES
    max_graph_edges: int = MAX_GRAPH_EDGES
    max_seconds: float = MAX_SECONDS
    on_parse_error: OnParseError = "fallback"
    #: The encoding of each side that is given as bytes and has no BOM.
    encoding: str | None = None
    #: Each is `PATTERN=LANGUAGE`. They are kept here since a worker's environment may be stale.
    mappings: tuple[str, ...] = ()
    #: A review will be shown in colour, so the syntax colours are read while there are trees.
    with_colors: bool = False

    @property
    def limits(self) -> Limits:
        return Limits(self.max_bytes, self.max_nodes, self.max_graph_edges)

    def checked(self) -> "Options":
        """Validate the options, and return them with the environment's mappings appended."""
        for name in ("max_bytes", "max_nodes", "max_graph_edges"):
            require_count(name, getattr(self, name))
        seconds = self.max_seconds
        if type(seconds) not in (int, float) or not 0 <= seconds <= 1e9:
            raise _invalid("max_seconds", "a number of seconds, 0 or more", seconds)
        if not isinstance(self.language, str | None):
            raise _invalid("language", "a string", self.language)
        if self.on_parse_error not in ("fallback", "tolerate"):
            raise _invalid("on_parse_error", "'fallback' or 'tolerate'", self.on_parse_error)
        if self.encoding is not None:
            try:
                codec_name(self.encoding)
            except (LookupError, ValueError, TypeError):
                wanted = "a text encoding, such as 'windows-1252', 'shift_jis' or 'utf-16-le'"
                raise _invalid("encoding", wanted, self.encoding) from None
        listed = filter(str.strip, os.environ.get(MAPPINGS_VARIABLE, "").split(","))
        mappings = [checked_mapping(each, MAPPINGS_VARIABLE) for each in listed]
        return self._replace(mappings=(*self.mappings, *mappings))


def require_count(name: str, value: object) -> None:
    if type(value) is not int or value < 0:
        raise _invalid(name, "an integer, 0 or more", value)


def _invalid(name: str, wanted: str, value: object) -> HostlibError:
    return HostlibError("invalid_parameter", f"{name} must be {wanted}, not {value!r}")


class MatchBudget:
    """The node pairs and the time that the matcher may still spend."""

    def __init__(self, max_pairs: int, deadline: Deadline) -> None:
        self._max_pairs = max_pairs
        self.deadline = deadline
        self._spent = 0
        self._searches_left = _MAX_SEARCHES

    def may_search(self) -> bool:
        """Count one search of a whole file. False once there have been too many."""
        self._searches_left -= 1
        return self._searches_left >= 0

    def spend(self, pairs: int) -> None:
        self._spent += pairs
        if 0 < self._max_pairs < self._spent:
            raise Fallback(
                "graph_limit_exceeded", f"over {self._max_pairs} node pairs; raise max_graph_edges"
            )
        if monotonic() > self.deadline.moment:
            raise self.deadline.exceeded()
