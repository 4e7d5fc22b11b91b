"""Run a command, and write its exit status, wall time and peak memory to a file.

    python -I -S launch.py REPORT MAX_SECONDS COMMAND...

Linux starts a child's peak memory at that of its parent. This parent is a bare interpreter of a
few MiB, where the benchmark itself would hide every smaller tool's figure.
"""

import os
import signal
import sys
import time


def main(report_path: str, max_seconds: str, *command: str) -> None:
    start = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ)
    signal.signal(signal.SIGALRM, lambda *_: os.kill(child, signal.SIGKILL))
    signal.alarm(int(max_seconds))
    _, status, usage = os.wait4(child, 0)
    signal.alarm(0)
    seconds = time.perf_counter() - start
    mib = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    with open(report_path, "w") as report:
        print(os.waitstatus_to_exitcode(status), seconds, mib, file=report)


if __name__ == "__main__":
    main(*sys.argv[1:])
