"""Running git for a server, whose client may stop wanting the answer."""

import os
import signal
import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Final

from hostlib.errors import Cancelled

_POLL_SECONDS: Final = 0.05


def run_until(
    cancelled: threading.Event,
    command: list[str],
    folder: str,
    stdin: bytes,
    env: Mapping[str, str],
) -> subprocess.CompletedProcess[bytes]:
    """A cancel ends git, with any filter or fetch that it has started."""
    if cancelled.is_set():
        raise Cancelled
    pipe, is_done = subprocess.PIPE, threading.Event()
    with subprocess.Popen(
        command, cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    ) as git:

        def watch() -> None:
            while not is_done.wait(_POLL_SECONDS):
                if cancelled.is_set():
                    with suppress(OSError):
                        os.killpg(git.pid, signal.SIGTERM) if os.name == "posix" else git.kill()

        threading.Thread(target=watch, daemon=True).start()
        try:
            stdout, stderr = git.communicate(stdin)
        finally:
            is_done.set()
    if cancelled.is_set():
        raise Cancelled
    return subprocess.CompletedProcess(command, git.returncode, stdout, stderr)
