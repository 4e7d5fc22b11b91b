"""Ending a command on Ctrl-C, SIGTERM or SIGHUP, once it has cleaned up after itself.

Only the `hostlib` program catches signals. A caller of the library keeps its own handlers.
"""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

# `timeout` sends its signal twice, and people press Ctrl-C twice. A repeat within this time is
# ignored, so that the cleanup can finish. A later one interrupts it, in case it hangs.
_CLEANUP_SECONDS: Final = 2

_caught: list[int] = []
_ignore_until = 0.0


class Terminated(SystemExit):
    """Raised on SIGTERM and SIGHUP, as KeyboardInterrupt is on Ctrl-C."""

    def __init__(self, number: int) -> None:
        super().__init__(128 + number)
        self.number = number


#: The exceptions that a caught signal raises.
STOPS: Final = (KeyboardInterrupt, Terminated)


def raise_on_signals() -> None:
    """Make each signal raise one of `STOPS`, unless it was already ignored, as under `nohup`."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _raise)
            _caught.append(number)
    sys.unraisablehook = _end_if_stopped
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=stop_catching)


def stop_catching() -> None:
    """Restore the default handlers, in a command that is done or in a forked child."""
    while _caught:
        signal.signal(_caught.pop(), signal.SIG_DFL)


def _raise(number: int, _frame: object) -> None:
    global _ignore_until
    if time.monotonic() >= _ignore_until:
        _ignore_until = time.monotonic() + _CLEANUP_SECONDS
        raise KeyboardInterrupt if number == signal.SIGINT else Terminated(number)


def _end_if_stopped(dropped: "sys.UnraisableHookArgs") -> None:
    """End the process if a signal raised its exception in a finaliser, where Python drops it."""
    if isinstance(dropped.exc_value, STOPS):
        os._exit(end_by(dropped.exc_value))
    sys.__unraisablehook__(dropped)


@contextmanager
def postponed() -> Iterator[None]:
    """Hold back signals during a short step that must finish, such as removing a folder."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    # SIGCHLD is held back too, since the pager's exit also ends the command.
    blocked = signal.pthread_sigmask(
        signal.SIG_BLOCK, [*_caught, signal.SIGCHLD] if _caught else []
    )
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def end_by(stop: BaseException) -> int:
    """Kill this process with the signal that raised `stop`.

    A shell stops its loop only if the command died of the signal, not on any exit status. If
    hostlib did not catch the signal, or the system is not POSIX, this returns the usual status.
    """
    number = stop.number if isinstance(stop, Terminated) else signal.SIGINT
    if number in _caught and os.name == "posix":
        stop_catching()
        signal.raise_signal(number)
    return 128 + number
