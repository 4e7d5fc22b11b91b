"""The worker's side: run each task that arrives, and never outlive the parent."""

import os
import signal
import sys
from contextlib import suppress

from hostlib.errors import Fallback, HostlibError
from hostlib.syntax.languages import GRAMMARS_VARIABLE
from hostlib.workers.framing import receive, send


def serve(lifeline: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    if lifeline >= 0:
        _die_with_parent(lifeline)
    # A grammar that prints must not write into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError):
        send(replies, "ready")
        while True:
            grammars, task, args = receive(sys.stdin.buffer)
            os.environ[GRAMMARS_VARIABLE] = grammars
            reply: tuple[object, Exception | None]
            try:
                reply = task(*args), None
            except (HostlibError, Fallback) as error:
                reply = None, error
            except Exception as error:
                reply = None, HostlibError("backend_error", f"internal error: {error!r}")
            send(replies, reply)
    os._exit(0)


def _die_with_parent(lifeline: int) -> None:
    """Have the kernel end this process when the parent's end of a pipe closes.

    A thread could not: a parser that hangs may never let go of the interpreter.
    """
    if sys.platform == "linux":
        import fcntl

        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
