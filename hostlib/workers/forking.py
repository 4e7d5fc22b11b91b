"""A command's workers: forked copies of it, which have its modules and its tasks already.

That takes 2 ms, where a new Python takes over 100. Only a process that is ours and has one thread
may be forked, so the workers are all watched from that thread.
"""

import os
import pickle
import select
import signal
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from hostlib.errors import Fallback
from hostlib.syntax.guards import resident_bytes
from hostlib.syntax.parsing import Deadline
from hostlib.workers import child, supervision
from hostlib.workers.child import WorkerReply


def replies(
    task: Callable[..., object], arguments: Sequence[tuple[Any, ...]], jobs: int, seconds: float
) -> Generator[tuple[int, WorkerReply], None, None]:
    """Each task's index and reply, as they finish. A worker that is lost costs its one task."""
    waiting = deque(range(len(arguments)))
    workers: list[_ForkedWorker] = []
    try:
        while waiting or workers:
            while waiting and len(workers) < jobs:
                try:
                    workers.append(_ForkedWorker(task, arguments))
                except OSError as error:
                    if workers:  # The workers that did start take all the tasks.
                        jobs = len(workers)
                        break
                    failure = Fallback("worker_unavailable", f"cannot start a process: {error}")
                    yield waiting.popleft(), (None, failure)
                else:
                    workers[-1].begin(waiting.popleft(), seconds)
            ready = _ready(workers) if workers else set()
            for worker in list(workers):
                if reply := worker.reply(is_ready=worker.fileno() in ready):
                    index = worker.index
                    if waiting and worker.is_reusable:
                        worker.begin(waiting.popleft(), seconds)
                    else:
                        worker.stop()
                        workers.remove(worker)
                    yield index, reply
    finally:
        for worker in workers:
            worker.stop()


def _ready(workers: list["_ForkedWorker"]) -> set[int]:
    poller = select.poll()
    for worker in workers:
        poller.register(worker, select.POLLIN)
    return {descriptor for descriptor, _ in poller.poll(supervision.POLL_SECONDS * 1000)}


class _ForkedWorker:
    """A child process that is sent the index of a task, and sends back the reply."""

    def __init__(self, task: Callable[..., object], arguments: Sequence[tuple[Any, ...]]) -> None:
        # A fork starts with all of its parent's memory, which does not count against it.
        self._inherited_bytes = resident_bytes()
        child_requests, requests = os.pipe()
        answers, child_answers = os.pipe()
        child_lifeline, lifeline = os.pipe()
        self._requests, self._lifeline = open(requests, "wb", 0), open(lifeline, "wb", 0)  # noqa: SIM115
        self._answers = open(answers, "rb")  # noqa: SIM115
        # A signal's exception must never unwind the child through its parent's `finally` blocks.
        earlier = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            if not (pid := os.fork()):
                self._serve(task, arguments, child_requests, child_answers, child_lifeline)
            self._pid: int | None = pid
        finally:
            for descriptor in (child_requests, child_answers, child_lifeline):
                os.close(descriptor)
            signal.pthread_sigmask(signal.SIG_SETMASK, earlier)

    def _serve(
        self,
        task: Callable[..., object],
        arguments: Sequence[tuple[Any, ...]],
        requests: int,
        answers: int,
        lifeline: int,
    ) -> NoReturn:
        try:
            self._close()
            # A grammar that prints must not write into the command's output.
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            signal.pthread_sigmask(signal.SIG_SETMASK, [signal.SIGINT])
            with open(requests, "rb") as asked, open(answers, "wb") as answered:
                child.serve(lambda: (task, arguments[pickle.load(asked)]), answered, lifeline)
        finally:
            os._exit(1)

    def fileno(self) -> int:
        return self._answers.fileno()

    def begin(self, index: int, seconds: float) -> None:
        self.index, self._deadline = index, Deadline(seconds)
        with suppress(OSError):  # If the worker is gone, its reply says so.
            pickle.dump(index, self._requests)

    def reply(self, *, is_ready: bool) -> WorkerReply | None:
        """The task's reply, or None while it runs. A worker over a limit is stopped."""
        try:
            if is_ready:
                reply: WorkerReply = pickle.load(self._answers)
                return reply
            supervision.check_memory(self._grown_bytes)
            if time.monotonic() > self._deadline.moment + supervision.GRACE_SECONDS:
                raise self._deadline.exceeded()
        except (EOFError, pickle.UnpicklingError):
            return None, supervision.crashed(self.stop())
        except Fallback as loss:
            self.stop()
            return None, loss
        return None

    @property
    def is_reusable(self) -> bool:
        return bool(self._pid) and self._grown_bytes < supervision.MAX_IDLE_BYTES

    @property
    def _grown_bytes(self) -> int:
        return resident_bytes(self._pid) - self._inherited_bytes

    def stop(self) -> int:
        """Kill the worker, and return its exit status."""
        pid, self._pid = self._pid, None
        status = 0
        if pid:
            # Whoever started the command may have told the system to reap its children.
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(pid, signal.SIGKILL)
                status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            self._close()
        return status

    def _close(self) -> None:
        for end in (self._requests, self._answers, self._lifeline):
            end.close()
