"""The worker's side: run each task that arrives, and never outlive the parent."""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, NoReturn

from hostlib.errors import Fallback, HostlibError, InternalError
from hostlib.process import become_worker
from hostlib.syntax.languages import GRAMMARS_VARIABLE

Call = tuple[Callable[..., object], tuple[object, ...]]
#: A task's result and None, or else None and its error.
WorkerReply = tuple[Any, Exception | None]


def serve_standard_streams(lifeline: int) -> NoReturn:
    """Serve tasks from standard input. A worker that `pool` starts runs this."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    # A grammar that prints must not write into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(BrokenPipeError):
        pickle.dump("ready", replies)
        replies.flush()

    def receive() -> Call:
        os.environ[GRAMMARS_VARIABLE], task, args = pickle.load(sys.stdin.buffer)
        return task, args

    serve(receive, replies, lifeline)


def serve(receive: Callable[[], Call], replies: BinaryIO, lifeline: int) -> NoReturn:
    """Answer each task that `receive` gives, until the parent closes its pipe.

    `lifeline` is a pipe whose other end only the parent holds, or -1 if there is none.
    """
    if lifeline >= 0:
        _die_with_parent(lifeline)
    become_worker()
    with suppress(EOFError, BrokenPipeError):
        while True:
            replies.write(_answer(*receive()))
            replies.flush()
            # A review leaves a few cycles that hold whole texts, too few to set off a collection.
            gc.collect(1)
    os._exit(0)


def _answer(task: Callable[..., object], args: tuple[object, ...]) -> bytes:
    """Run a task, and return its pickled `WorkerReply`."""
    failure: Exception
    try:
        return pickle.dumps((task(*args), None), pickle.HIGHEST_PROTOCOL)
    except (HostlibError, Fallback) as error:
        failure = error
    except MemoryError:
        failure = Fallback("memory_limit_exceeded", "the system refused the worker more memory")
    except Exception as error:
        failure = InternalError.of(error)
    return pickle.dumps((None, failure))


def _die_with_parent(lifeline: int) -> None:
    """Have the kernel end this process when the parent's end of a pipe closes.

    A thread could not: a parser that hangs may never let go of the interpreter.
    """
    if sys.platform == "linux":
        import fcntl

        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
