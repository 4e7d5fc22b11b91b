"""Workarounds for tree-sitter 0.25, which is supported because many other packages require it."""

import time
from collections.abc import Callable
from typing import Any, Final

import tree_sitter

from hostlib.process import ignoring_warnings_from

#: True on 0.25, which crashes on a progress callback. Later releases have no parser timeout.
NEEDS_TIMEOUTS: Final = hasattr(tree_sitter.Parser, "timeout_micros")

_SLICE_SECONDS: Final = 0.02
_LONGEST_SECONDS: Final = 1e6


def child_from(raw: tree_sitter.Node, offset: int) -> tree_sitter.Node | None:
    """The first child that ends after an offset, or None.

    If there is no such child, 0.25 returns a null node, which crashes when it is used.
    """
    child = raw.first_child_for_byte(offset)
    return child if child and child.id else None


def parse_with_timeout(
    moment: float,
    parser: tree_sitter.Parser,
    parse: Callable[[], tree_sitter.Tree],
    should_stop: Callable[[int, bool], bool] | None,
) -> tree_sitter.Tree:
    """Run `parse`. Raises ValueError at `moment`, a monotonic time, or if `should_stop` says."""
    if should_stop:
        # A parse that times out resumes when it is run again, so short slices let `should_stop` be
        # asked. Where the slices end can change the tree, so this tree is thrown away.
        _set_timeout(parser, _SLICE_SECONDS)
        while not _is_finished(parse):
            if should_stop(0, False):
                raise ValueError("the parse was stopped")
    _set_timeout(parser, min(moment - time.monotonic(), _LONGEST_SECONDS))
    return parse()


def _is_finished(parse: Callable[[], tree_sitter.Tree]) -> bool:
    try:
        parse()
    except ValueError:
        return False
    return True


def _set_timeout(parser: Any, seconds: float) -> None:
    with ignoring_warnings_from(__name__):  # The timeout is deprecated.
        parser.timeout_micros = max(int(seconds * 1e6), 0) + 1  # 0 would be no timeout.
