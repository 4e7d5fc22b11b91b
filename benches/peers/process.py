"""Running a tool as a command: measured, and kept off the network."""

import compileall
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Final, NamedTuple

import hostlib

_LAUNCH: Final = (sys.executable, "-I", "-S", Path(__file__).with_name("launch.py"))
_SETTINGS: Final = {
    # difftastic prints JSON only with this.
    "DFT_UNSTABLE": "yes",
    # No protocol is listed, so a partial clone cannot fetch what it lacks.
    "GIT_ALLOW_PROTOCOL": "",
    "SEM_NO_NETWORK": "1",
    "SEM_NO_TELEMETRY": "1",
    "SEM_NO_UPDATE_CHECK": "1",
}


class Finished(NamedTuple):
    #: Negative if a signal ended it, as one does at the time limit.
    status: int
    stdout: bytes
    stderr: bytes
    seconds: float
    #: Of the command and all that it started.
    cpu_seconds: float
    peak_mib: float


@cache
def compile_hostlib() -> None:
    """An installed package is compiled; a checkout may not be."""
    compileall.compile_dir(Path(hostlib.__file__).parent, quiet=1)


def hostlib_command() -> tuple[str, ...]:
    compile_hostlib()
    return (str(Path(sys.executable).with_name("hostlib")),)


def run_measured(
    command: Sequence[str | Path],
    max_seconds: int,
    *,
    keep_output: bool = True,
    empty_home: bool = False,
) -> Finished:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report")
        done = subprocess.run(
            [*_LAUNCH, report, str(max_seconds), *command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | _SETTINGS | ({"HOME": folder} if empty_home else {}),
            check=True,
        )
        status, *figures = report.read_text().split()
    return Finished(int(status), done.stdout or b"", done.stderr, *map(float, figures))
