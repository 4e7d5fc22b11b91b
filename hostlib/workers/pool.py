"""The parent's side: keep workers warm, watch the one at work, and replace any that is lost.

Workers start through `subprocess`, since a process that is itself a pool's worker (Dask's, say)
may not use `multiprocessing`.
"""

import atexit
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Final, TypeVar, TypeVarTuple

from hostlib import scope
from hostlib.errors import Fallback, HostlibError
from hostlib.syntax.guards import resident_bytes
from hostlib.syntax.languages import GRAMMARS_VARIABLE
from hostlib.syntax.parsing import Deadline
from hostlib.workers.framing import receive, send

T = TypeVar("T")
Args = TypeVarTuple("Args")

MAX_WORKER_BYTES: Final = 1800 << 20
#: Past its own deadline a healthy worker stops by itself; this is its time to say so.
_GRACE_SECONDS: Final = 1.5
#: A cancelled task that ends this soon keeps its worker, and what that has cached.
_CANCEL_GRACE_SECONDS: Final = 0.5
_POLL_SECONDS: Final = 0.05
_START_SECONDS: Final = 60
#: Freed trees leave a process large, so one that has grown this much is not kept.
_MAX_IDLE_BYTES: Final = 400 << 20
_LOST: Final = object()
_BOOT: Final = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from hostlib.workers.child import serve; serve(int(sys.argv[1]))"
)


class _Worker:
    def __init__(self) -> None:
        # The working directory is left off the path: it may be a stranger's pull request.
        own = str(Path(__file__).parents[2])
        path = [each for each in sys.path if each == own or each not in ("", ".", os.getcwd())]
        path.append(own)
        theirs, self._lifeline = os.pipe() if sys.platform == "linux" else (-1, -1)
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, str(theirs), *path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs] if theirs >= 0 else [],
            )
        except OSError as error:
            raise HostlibError("backend_error", f"cannot start a worker: {error}") from None
        finally:
            if theirs >= 0:
                os.close(theirs)
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()
        with suppress(queue.Empty):
            if self._replies.get(timeout=_START_SECONDS) is not _LOST:
                return
        self.stop()
        raise HostlibError("backend_error", f"cannot start a worker with '{sys.executable}'")

    def _listen(self) -> None:
        assert self._process.stdout is not None
        with suppress(Exception), self._process.stdout as replies:
            while True:
                self._replies.put(receive(replies))
        self._replies.put(_LOST)

    @property
    def is_fit(self) -> bool:
        process = self._process
        return process.poll() is None and resident_bytes(process.pid) < _MAX_IDLE_BYTES

    def run(self, message: object, seconds: float, cancelled: threading.Event | None) -> Any:
        assert self._process.stdin is not None
        deadline = Deadline(seconds)
        end = deadline.moment + _GRACE_SECONDS
        with suppress(OSError):  # If the worker is gone, the listener says so.
            send(self._process.stdin, message)
        while time.monotonic() < end:
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=_POLL_SECONDS)
                if reply is _LOST:
                    raise Fallback("parser_crashed", f"the worker {_fate(self.stop())}")
                return reply
            if resident_bytes(self._process.pid) > MAX_WORKER_BYTES:
                raise Fallback(
                    "memory_limit_exceeded", f"the worker took over {MAX_WORKER_BYTES >> 20} MiB"
                )
            if cancelled and cancelled.is_set():
                end = min(end, time.monotonic() + _CANCEL_GRACE_SECONDS)
        raise deadline.exceeded()

    def stop(self) -> int:
        self._process.kill()
        with suppress(OSError):
            assert self._process.stdin is not None
            self._process.stdin.close()
        self.disown()
        return self._process.wait()

    def disown(self) -> None:
        lifeline, self._lifeline = self._lifeline, -1
        if lifeline >= 0:
            os.close(lifeline)


def _fate(status: int) -> str:
    with suppress(ValueError):
        return f"was ended by {signal.Signals(-status).name}"
    return f"exited with status {status}"


# Last in, first out: one caller at a time always meets the same worker, and its caches.
_idle: list[_Worker] = []


def supervised(task: Callable[[*Args], T], *args: *Args, seconds: float) -> T:
    """Run an importable function in a worker, from any thread.

    Raises `Fallback` if the worker crashes, outgrows its memory or overruns `seconds` (0: never).
    """
    if (within := scope.current.get()) is None:
        return _in_worker(task, args, seconds, None)
    with within.worker_slots:
        return _in_worker(task, args, seconds, within.cancelled)


def _in_worker(
    task: Callable[..., T], args: tuple[Any, ...], seconds: float, cancelled: threading.Event | None
) -> T:
    if cancelled and cancelled.is_set():
        raise HostlibError("backend_error", "the request was cancelled")
    worker = _take()
    try:
        message = os.environ.get(GRAMMARS_VARIABLE, ""), task, args
        reply: tuple[T, Exception | None] = worker.run(message, seconds, cancelled)
    except BaseException:
        worker.stop()
        raise
    if worker.is_fit:
        _idle.append(worker)
    else:
        worker.stop()
    if reply[1]:
        raise reply[1]
    return reply[0]


def _take() -> _Worker:
    with suppress(IndexError):
        while not (worker := _idle.pop()).is_fit:
            worker.stop()
        return worker
    return _Worker()


@atexit.register
def stop_idle_workers() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop().stop()


def _forget_workers() -> None:
    """A forked copy of this process must not talk to the original's workers."""
    while _idle:
        _idle.pop().disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_workers)
