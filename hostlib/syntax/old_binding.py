"""What tree-sitter 0.25 needs, to which many other packages hold their users."""

import time
from collections.abc import Callable
from typing import Any, Final

import tree_sitter

from hostlib.process import ignoring_warnings_from

#: 0.25 crashes on a progress callback. Later releases have mended that, and dropped the timeout.
NEEDS_TIMEOUTS: Final = hasattr(tree_sitter.Parser, "timeout_micros")

_SLICE_SECONDS: Final = 0.02
_LONGEST_SECONDS: Final = 1e6


def child_from(raw: tree_sitter.Node, offset: int) -> tree_sitter.Node | None:
    """The first child that ends after an offset. For none, 0.25 gives a node that crashes."""
    child = raw.first_child_for_byte(offset)
    return child if child and child.id else None


def parse_by(
    moment: float,
    parser: tree_sitter.Parser,
    parse: Callable[[], tree_sitter.Tree],
    should_stop: Callable[[int, bool], bool] | None,
) -> tree_sitter.Tree:
    """Raises ValueError at a moment of `time.monotonic`, or once `should_stop` says so."""
    if should_stop:
        # A parse that times out goes on when it is run again. Where its slices end can change the
        # tree, so this run is only a trial.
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
