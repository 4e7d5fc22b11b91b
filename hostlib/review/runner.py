"""Where a review's tasks run: here, in supervised workers, or on the caller's executor."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import suppress
from math import ceil
from typing import Any, Final, NamedTuple, TypeVar

from hostlib import scope
from hostlib.errors import Fallback, HostlibError, InternalError
from hostlib.process import NeedsWorker
from hostlib.workers.pool import supervised

T = TypeVar("T")
#: Told how many files are done, and how many there are.
Progress = Callable[[int, int], None]

# Starting a worker costs about as much as this many files.
_TASKS_PER_WORKER: Final = 12


class Runner(NamedTuple):
    #: 0 runs in this process all that is safe here; None chooses by the cores and the work.
    jobs: int | None = None
    executor: Executor | None = None
    progress: Progress | None = None

    def map(
        self, task: Callable[..., T], arguments: Sequence[tuple[Any, ...]], seconds: float
    ) -> list[T | Fallback]:
        """Each task's result, or why it has none. No task's failure stops another."""
        if self.executor:
            return self._gather(self.executor, task, arguments, seconds)
        if self.jobs == 0 and scope.current.get() is None:
            results = []
            for each in arguments:
                results.append(_attempt(task, each, seconds, prefers_here=True))
                self._report(len(results), len(arguments))
            return results
        jobs = self.jobs or min(_cores(), ceil(len(arguments) / _TASKS_PER_WORKER) or 1)
        abandoned = threading.Event()
        with ThreadPoolExecutor(
            jobs, initializer=scope.current.set, initargs=(scope.current.get(),)
        ) as threads:
            try:
                return self._gather(threads, task, arguments, seconds, abandoned)
            finally:
                abandoned.set()  # After Ctrl-C, the files at work are not waited for.

    def _gather(
        self,
        executor: Executor,
        task: Callable[..., T],
        arguments: Sequence[tuple[Any, ...]],
        seconds: float,
        abandoned: threading.Event | None = None,
    ) -> list[T | Fallback]:
        futures: list[Future[T | Fallback]] = []
        try:
            futures += (executor.submit(_attempt, task, e, seconds, abandoned) for e in arguments)
            for done, _ in enumerate(as_completed(futures), 1):
                self._report(done, len(futures))
        finally:
            for future in futures:
                future.cancel()
        results: list[T | Fallback] = []
        for future in futures:
            try:
                results.append(future.result())
            except HostlibError:
                raise
            except Exception as error:  # The executor itself lost the task.
                results.append(
                    Fallback("worker_unavailable", f"the executor failed with {error!r}")
                )
        return results

    def _report(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(done, total)


def _attempt(
    task: Callable[..., T],
    arguments: tuple[Any, ...],
    seconds: float,
    abandoned: threading.Event | None = None,
    *,
    prefers_here: bool = False,
) -> T | Fallback:
    """Run a task in a worker of this process. With `prefers_here`, only if it needs one."""
    try:
        if prefers_here:
            with suppress(NeedsWorker):
                return task(*arguments)
        return supervised(task, *arguments, seconds=seconds, abandoned=abandoned)
    except Fallback as stop:
        return stop
    except InternalError as error:
        bug = error
    except HostlibError:  # Such as a bad profile: the caller must mend that.
        raise
    except Exception as error:
        bug = InternalError.of(error)
    return Fallback("internal_error", bug.cause.partition(": ")[2])


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
