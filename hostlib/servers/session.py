"""What both servers need: their two streams, threads for their calls, and a quick shutdown."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, BinaryIO, Final, TypeVar

from hostlib import scope
from hostlib.errors import Cancelled, HostlibError

T = TypeVar("T")

# A cancelled call stops its worker and its git well within this. The wait must still have an end.
_STOPPING_SECONDS: Final = 3


class Session:
    """One client, on standard input and output. Each call gets a copy of the scope `within`."""

    def __init__(self, threads: int, within: scope.CallScope) -> None:
        if sys.stdin is None:
            raise HostlibError("backend_error", "standard input is closed")
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # Whatever else is printed must not reach the client.
        if hasattr(os, "set_blocking"):
            for stream in (self._input, self._output):
                os.set_blocking(stream.fileno(), True)
        self._threads, self._within = ThreadPoolExecutor(threads), within
        #: The calls that wait or are under way, each with the event that stops it.
        self._calls: dict[Future[Any], threading.Event] = {}
        self._output_lost: Future[None] = Future()

    def run(self, server: Coroutine[Any, Any, None]) -> None:
        """Run the server until it returns, the output fails or a signal comes.

        The server has a thread of its own, so that no library sees a signal or waits for input.
        """
        try:
            ends = (in_background(asyncio.run, server), self._output_lost)
            wait(ends, return_when=FIRST_COMPLETED).done.pop().result()
        finally:
            self._threads.shutdown(wait=False, cancel_futures=True)
            calls = self._calls.copy()
            for cancelled in calls.values():
                cancelled.set()
            wait([call for call in calls if call.running()], _STOPPING_SECONDS)

    async def call(self, work: Callable[..., T], *args: object) -> T:
        """Run blocking work on a thread. Cancelling the caller stops it, or never starts it."""
        cancelled = threading.Event()

        def in_scope() -> T:
            scope.current.set(self._within._replace(cancelled=cancelled))
            return work(*args)

        future = self._threads.submit(in_scope)
        self._calls[future] = cancelled
        future.add_done_callback(self._calls.pop)
        try:
            return await asyncio.wrap_future(future)
        except Cancelled:
            raise HostlibError("backend_error", "the server is stopping") from None
        finally:
            cancelled.set()

    async def read(self, next_message: Callable[[BinaryIO], T]) -> T:
        return await asyncio.wrap_future(in_background(next_message, self._input))

    def write(self, data: bytes) -> None:
        if self._output_lost.done():
            return
        try:
            self._output.write(data)
            self._output.flush()
        except ConnectionError:
            self._output_lost.set_result(None)
        except OSError as error:
            cause = f"cannot write the output: {error.strerror}"
            self._output_lost.set_exception(HostlibError("backend_error", cause))

    def close(self) -> None:
        """pygls asks this of a writer. The output closes with the process."""


def in_background(work: Callable[..., T], *args: object) -> Future[T]:
    """Run work on a daemon thread. An executor's thread, blocked in a read, would prevent exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work(*args))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
