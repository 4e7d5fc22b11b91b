"""The library's and the servers' workers: keep them warm, watch each, and replace any that is lost.

Workers start through `subprocess`, since a process that is itself a pool's worker (Dask's, say)
may not use `multiprocessing`.
"""

import atexit
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Final, TypeVar, TypeVarTuple
from weakref import WeakSet

from hostlib import scope
from hostlib.errors import Fallback, HostlibError
from hostlib.syntax.guards import resident_bytes
from hostlib.syntax.languages import GRAMMARS_VARIABLE
from hostlib.syntax.parsing import Deadline
from hostlib.workers import supervision

T = TypeVar("T")
Args = TypeVarTuple("Args")

#: A cancelled task that ends this soon keeps its worker, and what that has cached.
_CANCEL_GRACE_SECONDS: Final = 0.5
_START_SECONDS: Final = 60
_LOST: Final = object()
_BOOT: Final = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from hostlib.workers.child import serve_standard_streams as serve; serve(int(sys.argv[1]))"
)


class _PooledWorker:
    def __init__(self) -> None:
        child_lifeline, self._lifeline = os.pipe() if sys.platform == "linux" else (-1, -1)
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, str(child_lifeline), *_import_path()],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=[child_lifeline] if child_lifeline >= 0 else [],
            )
        except OSError as error:
            self.close_lifeline()
            raise Fallback("worker_unavailable", f"cannot start a process: {error}") from None
        finally:
            if child_lifeline >= 0:
                os.close(child_lifeline)
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()
        self._is_ready = False
        _workers.add(self)

    def _wait_until_ready(self, abandoned: threading.Event | None) -> None:
        end = time.monotonic() + _START_SECONDS
        while not self._is_ready:
            if (greeting := self._poll(abandoned)) is _LOST or time.monotonic() > end:
                raise Fallback("worker_unavailable", f"'{sys.executable}' does not start one")
            self._is_ready = greeting is not None

    def _poll(self, abandoned: threading.Event | None) -> Any:
        """The next reply, or None if there is none yet."""
        if abandoned and abandoned.is_set():
            raise _cancelled()
        try:
            return self._replies.get(timeout=supervision.POLL_SECONDS)
        except queue.Empty:
            return None

    def _listen(self) -> None:
        assert self._process.stdout is not None
        with suppress(Exception), self._process.stdout as replies:
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(_LOST)

    @property
    def is_reusable(self) -> bool:
        process = self._process
        return process.poll() is None and resident_bytes(process.pid) < supervision.MAX_IDLE_BYTES

    def run(
        self,
        message: object,
        seconds: float,
        cancelled: threading.Event | None,
        abandoned: threading.Event | None,
    ) -> Any:
        assert self._process.stdin is not None
        self._wait_until_ready(abandoned)
        deadline = Deadline(seconds)
        end = deadline.moment + supervision.GRACE_SECONDS
        with suppress(OSError):  # If the worker is gone, the listener says so.
            pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
        while time.monotonic() < end:
            if (reply := self._poll(abandoned)) is _LOST:
                raise supervision.crashed(self.stop())
            if reply is not None:
                return reply
            supervision.check_memory(resident_bytes(self._process.pid))
            if cancelled and cancelled.is_set():
                end = min(end, time.monotonic() + _CANCEL_GRACE_SECONDS)
        raise _cancelled() if cancelled and cancelled.is_set() else deadline.exceeded()

    def stop(self) -> int:
        self._process.kill()
        with suppress(OSError):
            assert self._process.stdin is not None
            self._process.stdin.close()
        self.close_lifeline()
        return self._process.wait()

    def close_lifeline(self) -> None:
        lifeline, self._lifeline = self._lifeline, -1
        if lifeline >= 0:
            os.close(lifeline)


def _import_path() -> list[str]:
    """`sys.path` for a worker, without the working directory, which may hold untrusted code."""
    own, here = str(Path(__file__).parents[2]), ["", "."]
    with suppress(FileNotFoundError):  # It has been deleted.
        here.append(os.getcwd())
    return [*(each for each in sys.path if each == own or each not in here), own]


def _cancelled() -> HostlibError:
    return HostlibError("backend_error", "the request was cancelled")


# Last in, first out: one caller at a time always meets the same worker, and its caches.
_idle: list[_PooledWorker] = []
_workers: WeakSet[_PooledWorker] = WeakSet()


def supervised(
    task: Callable[[*Args], T],
    *args: *Args,
    seconds: float,
    abandoned: threading.Event | None = None,
) -> T:
    """Run an importable function in a worker, from any thread.

    Raises `Fallback` if the worker crashes, outgrows its memory or overruns `seconds` (0: never).
    Once `abandoned` is set, the worker is killed at once.
    """
    if (within := scope.current.get()) is None:
        return _in_worker(task, args, seconds, None, abandoned)
    with within.worker_slots:
        return _in_worker(task, args, seconds, within.cancelled, abandoned)


def _in_worker(
    task: Callable[..., T],
    args: tuple[Any, ...],
    seconds: float,
    cancelled: threading.Event | None,
    abandoned: threading.Event | None,
) -> T:
    if cancelled and cancelled.is_set():
        raise _cancelled()
    worker = _take()
    try:
        message = os.environ.get(GRAMMARS_VARIABLE, ""), task, args
        reply: tuple[T, Exception | None] = worker.run(message, seconds, cancelled, abandoned)
    except BaseException:
        worker.stop()
        raise
    if worker.is_reusable:
        _idle.append(worker)
    else:
        worker.stop()
    result, error = reply
    if error:
        raise error
    return result


def _take() -> _PooledWorker:
    """Take an idle worker that can be reused, or else start one."""
    with suppress(IndexError):
        while not (worker := _idle.pop()).is_reusable:
            worker.stop()
        return worker
    return _PooledWorker()


@atexit.register
def stop_idle_workers() -> None:
    with suppress(IndexError):
        while True:
            _idle.pop().stop()


def _forget_workers() -> None:
    """A forked copy of this process must not talk to the original's workers, or keep them alive."""
    for worker in list(_workers):
        worker.close_lifeline()
    _idle.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_workers)
