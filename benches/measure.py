"""Timing and memory, and the tables that they are printed in."""

import gc
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The result, and the longer of CPU and wall time: neither a thread nor a child hides any."""
    gc.collect(0)
    cpu, wall = time.process_time(), time.perf_counter()
    result = work()
    return result, max(time.process_time() - cpu, time.perf_counter() - wall)


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of a few runs, each with the freeing of its result."""

    def work_and_free() -> None:
        work()

    return min(timed(work_and_free)[1] for _ in range(repeats))


def peak_mib() -> float:
    """The most memory that this process has held."""
    if sys.platform == "linux":
        # getrusage would count what the process that started this one held.
        with open("/proc/self/status") as status:
            return next(int(row.split()[1]) for row in status if row.startswith("VmHWM")) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1 << 20)


def in_new_process(work: Callable[..., T], *args: Any) -> T:
    """Run an importable function where its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *args).result()


#: Given a size, it makes some work ready to be timed. It must be importable.
Case = Callable[[int], Callable[[], object]]
GROWTH_HEADS = ("Seconds", "At 10×", "Growth", "Peak MiB", "At 10×")


def growth(case: Case, size: int) -> tuple[float, float, str, int, int]:
    """The cells under `GROWTH_HEADS`. Each size has a process of its own."""
    (small, less), (large, more) = (in_new_process(_cost, case, size * n) for n in (1, 10))
    return small, large, f"{large / small:.0f}×", less, more


def _cost(case: Case, size: int) -> tuple[float, int]:
    case(max(size // 10, 1))()  # Loads the modules and the grammars.
    _, taken = timed(work := case(size))
    return min(taken, seconds(work, 2)) if taken < 1 else taken, round(peak_mib())


def print_table(title: str, heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, a row at a time as each is measured."""
    print(f"\n## {title}\n\n| {' | '.join(heads)} |\n|{'---|' * len(heads)}", flush=True)
    for row in rows:
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
