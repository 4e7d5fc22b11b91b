"""Ending a command on Ctrl-C, SIGTERM or SIGHUP, once it has cleared up after itself.

Only the `hostlib` program catches signals. A caller of the library keeps its own handlers.
"""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

# `timeout` sends its signal twice, and people press Ctrl-C twice. A repeat that comes this soon
# must not break off the clearing up. A later one does, in case that hangs.
_CLEARING_UP_SECONDS: Final = 2

_caught: list[int] = []
_deaf_until = 0.0


class Terminated(SystemExit):
    """What KeyboardInterrupt is to Ctrl-C, for SIGTERM and SIGHUP."""

    def __init__(self, number: int) -> None:
        super().__init__(128 + number)
        self.number = number


#: What a signal raises.
STOPS: Final = (KeyboardInterrupt, Terminated)


def raise_on_signals() -> None:
    """A signal that was ignored when the program started, as under `nohup`, stays ignored."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _raise)
            _caught.append(number)
    sys.unraisablehook = _end_if_stopped
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=stop_catching)


def stop_catching() -> None:
    """For a command that is done, and for a forked child, which has nothing of its own to clear."""
    while _caught:
        signal.signal(_caught.pop(), signal.SIG_DFL)


def _raise(number: int, _frame: object) -> None:
    global _deaf_until
    if time.monotonic() >= _deaf_until:
        _deaf_until = time.monotonic() + _CLEARING_UP_SECONDS
        raise KeyboardInterrupt if number == signal.SIGINT else Terminated(number)


def _end_if_stopped(dropped: "sys.UnraisableHookArgs") -> None:
    """Python drops what is raised in a finaliser, and the command would run on."""
    if isinstance(dropped.exc_value, STOPS):
        os._exit(end_by(dropped.exc_value))
    sys.__unraisablehook__(dropped)


@contextmanager
def postponed() -> Iterator[None]:
    """For a short step that must not be left half done, such as removing a folder."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    # The end of a child may be that of the pager, which ends the command too.
    blocked = signal.pthread_sigmask(
        signal.SIG_BLOCK, [*_caught, signal.SIGCHLD] if _caught else []
    )
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def end_by(stop: BaseException) -> int:
    """Die of the signal, since a shell goes on with its loop after any exit status.

    Returns the status that stands for it, where the process is not ours or cannot be ended so.
    """
    number = stop.number if isinstance(stop, Terminated) else signal.SIGINT
    if number in _caught and os.name == "posix":
        stop_catching()
        signal.raise_signal(number)
    return 128 + number
