"""Where a review's tasks run: here, in supervised workers, or on the caller's executor."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from typing import Any, Final, NamedTuple, TypeVar

from hostlib import scope
from hostlib.errors import Fallback
from hostlib.workers.pool import supervised

T = TypeVar("T")
#: Told how many files are done, and how many there are.
Progress = Callable[[int, int], None]

# Starting a worker costs about as much as this many files.
_TASKS_PER_WORKER: Final = 12


class Runner(NamedTuple):
    #: 0 runs everything in this process; None chooses by the cores and the work.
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
                results.append(_attempt(task, each, None))
                self._report(len(results), len(arguments))
            return results
        jobs = self.jobs or min(_cores(), len(arguments) // _TASKS_PER_WORKER + 1)
        threads = ThreadPoolExecutor(
            jobs, initializer=scope.current.set, initargs=(scope.current.get(),)
        )
        try:
            return self._gather(threads, task, arguments, seconds)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _gather(
        self,
        executor: Executor,
        task: Callable[..., T],
        arguments: Sequence[tuple[Any, ...]],
        seconds: float,
    ) -> list[T | Fallback]:
        futures = [executor.submit(_attempt, task, each, seconds) for each in arguments]
        try:
            for done, _ in enumerate(as_completed(futures), 1):
                self._report(done, len(futures))
        finally:
            for future in futures:
                future.cancel()
        results: list[T | Fallback] = []
        for future in futures:
            try:
                results.append(future.result())
            except Exception as error:  # The executor itself lost the task.
                results.append(Fallback("parser_crashed", f"the executor failed with {error!r}"))
        return results

    def _report(self, done: int, total: int) -> None:
        if self.progress:
            self.progress(done, total)


def _attempt(
    task: Callable[..., T], arguments: tuple[Any, ...], seconds: float | None
) -> T | Fallback:
    """Run a task in a worker of this process, whichever that is, or for None seconds in itself."""
    try:
        return (
            task(*arguments) if seconds is None else supervised(task, *arguments, seconds=seconds)
        )
    except Fallback as stop:
        return stop
    except Exception as error:
        return Fallback("parser_crashed", f"{error}")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
