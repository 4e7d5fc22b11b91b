"""The limits that both kinds of worker are held to, and the fallbacks for a lost worker."""

import signal
from contextlib import suppress
from typing import Final

from hostlib.errors import Fallback

MAX_WORKER_BYTES: Final = 1800 << 20
#: Freed trees leave a process large, so one that has grown this much is not kept.
MAX_IDLE_BYTES: Final = 400 << 20
#: A healthy worker stops by itself at its deadline. It has this long to reply before it is killed.
GRACE_SECONDS: Final = 1.5
#: How often a worker's memory and time are looked at.
POLL_SECONDS: Final = 0.05


def check_memory(used_bytes: int) -> None:
    if used_bytes > MAX_WORKER_BYTES:
        detail = f"the worker took over {MAX_WORKER_BYTES >> 20} MiB"
        raise Fallback("memory_limit_exceeded", detail)


def crashed(status: int) -> Fallback:
    fate = f"exited with status {status}"
    with suppress(ValueError):
        fate = f"was ended by {signal.Signals(-status).name}"
    return Fallback("parser_crashed", f"the worker {fate}")
