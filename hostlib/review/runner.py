"""Where a review's tasks run: here, in supervised workers, or on the caller's executor."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, Any, Final, TypeVar

from hostlib import scope
from hostlib.errors import Fallback, HostlibError, InternalError
from hostlib.process import can_fork
from hostlib.records import NamedTuple
from hostlib.structural import guarded

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
#: Called with how many files are done, and how many there are.
Progress = Callable[[int, int], None]
_TaskArguments = Sequence[tuple[Any, ...]]
#: Each task's index, with its result or the reason why it has none, as the tasks finish.
_Finishing = Generator[tuple[int, T | Fallback], None, None]

# Starting a worker, and warming its caches, costs about as much as this many files.
_TASKS_PER_WORKER: Final = 12


class Runner(NamedTuple):
    #: The number of workers. With 0, only a parse that is unsafe here goes to a worker. None
    #: chooses by the number of cores and of tasks.
    jobs: int | None = None
    executor: "Executor | None" = None
    progress: Progress | None = None

    def map(
        self, task: Callable[..., T], arguments: _TaskArguments, seconds: float
    ) -> list[T | Fallback]:
        """Each task's result, or why it has none. No task's failure stops another."""
        results = {}
        if arguments:
            with closing(self._start(task, arguments, seconds)) as finishing:
                for index, result in finishing:
                    results[index] = result
                    if self.progress:
                        self.progress(len(results), len(arguments))
        return [results[index] for index in range(len(arguments))]

    def _start(
        self, task: Callable[..., T], arguments: _TaskArguments, seconds: float
    ) -> _Finishing[T]:
        # Each helper imports its own modules. Importing them all would add a tenth to a short run.
        if self.executor:
            return _on_executor(self.executor, task, arguments, seconds)
        if self.jobs == 0 and scope.current.get() is None:
            run = partial(guarded, task, seconds=seconds)
            return ((index, _attempt(run, each)) for index, each in enumerate(arguments))
        jobs = self.jobs or min(_cores(), ceil(len(arguments) / _TASKS_PER_WORKER))
        return (_in_forks if can_fork() else _in_threads)(jobs, task, arguments, seconds)


def _in_forks(
    jobs: int, task: Callable[..., T], arguments: _TaskArguments, seconds: float
) -> _Finishing[T]:
    from hostlib.workers.forking import replies

    with closing(replies(task, arguments, jobs, seconds)) as finishing:
        for index, (result, error) in finishing:
            yield index, _as_fallback(error) if error else result


def _in_threads(
    jobs: int, task: Callable[..., T], arguments: _TaskArguments, seconds: float
) -> _Finishing[T]:
    """Run the tasks in the pool's workers, with one thread to watch each worker."""
    import threading
    from concurrent.futures import ThreadPoolExecutor

    abandoned = threading.Event()
    with ThreadPoolExecutor(
        jobs, initializer=scope.current.set, initargs=(scope.current.get(),)
    ) as threads:
        try:
            yield from _on_executor(threads, task, arguments, seconds, abandoned=abandoned)
        finally:
            abandoned.set()  # After Ctrl-C, the files at work are not waited for.


def _on_executor(
    executor: "Executor",
    task: Callable[..., T],
    arguments: _TaskArguments,
    seconds: float,
    **options: Any,
) -> _Finishing[T]:
    from concurrent.futures import as_completed

    from hostlib.workers.pool import supervised

    run = partial(supervised, task, seconds=seconds, **options)
    indexes = {}
    try:
        for index, each in enumerate(arguments):
            indexes[executor.submit(_attempt, run, each)] = index
        for future in as_completed(indexes):
            try:
                result = future.result()
            except HostlibError:
                raise
            except Exception as error:  # The executor itself lost the task.
                result = Fallback("worker_unavailable", f"the executor failed with {error!r}")
            yield indexes[future], result
    finally:
        for future in indexes:
            future.cancel()


def _attempt(run: Callable[..., T], arguments: tuple[Any, ...]) -> T | Fallback:
    try:
        return run(*arguments)
    except Exception as error:
        return _as_fallback(error)


def _as_fallback(error: Exception) -> Fallback:
    """Turn a task's error into the reason for a line diff, or raise it if it is the caller's."""
    if isinstance(error, Fallback):
        return error
    if isinstance(error, HostlibError) and not isinstance(error, InternalError):
        raise error  # A bad profile, for example, is for the caller to mend.
    bug = error if isinstance(error, InternalError) else InternalError.of(error)
    return Fallback("internal_error", bug.cause.partition(": ")[2])


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
