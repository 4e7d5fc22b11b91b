"""Run a command, and write its exit status, wall time, CPU time and peak memory to a file.

    python -I -S launch.py REPORT MAX_SECONDS COMMAND...

Linux starts a child's peak memory at that of its parent. This parent is a bare interpreter of a
few MiB, where the benchmark itself would hide every smaller tool's figure.

The CPU time is that of the whole process tree. On Linux this process adopts any descendant that
the command did not wait for, so that none goes uncounted.
"""

import ctypes
import os
import resource
import signal
import sys
import time
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def main(report_path: str, max_seconds: str, *command: str) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    start = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ)
    signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
    signal.alarm(int(max_seconds))
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - start
    signal.alarm(0)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    tree = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = tree.ru_utime + tree.ru_stime
    mib = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    with open(report_path, "w") as report:
        print(os.waitstatus_to_exitcode(status), seconds, cpu_seconds, mib, file=report)


if __name__ == "__main__":
    main(*sys.argv[1:])
