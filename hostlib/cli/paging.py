"""Sending output through the user's pager, such as `less`."""

import os
import re
import signal
from contextlib import suppress
from types import FrameType
from typing import TYPE_CHECKING, Final, Self

from hostlib.cli.output import show_status, write
from hostlib.errors import HostlibError

if TYPE_CHECKING:
    import subprocess

# This is set for the pager that hostlib starts, in case that is a script that runs hostlib again.
_NESTED_VARIABLE: Final = "HOSTLIB_PAGING"
_HOSTLIB_PAGER_COMMAND: Final = r"\bhostlib\b['\"]?\s+pager\b"
# As in git, only a command with one of these needs a shell.
_SHELL_SIGNS: Final = frozenset("|&;<>()$`*?[#~=\n")


class _PagerQuit(BaseException):
    """Raised when the user quits the pager, to stop the work that is under way."""


class Output:
    """Standard output, or the pager, which starts with the first text."""

    def __init__(self, *, is_paged: bool, asks_git: bool = False) -> None:
        """With `asks_git`, `GIT_PAGER` and `core.pager` count too."""
        self._is_paged, self._asks_git = is_paged, asks_git
        self._pager: subprocess.Popen[bytes] | None = None
        self._command = ""
        self.has_begun = False

    def send(self, data: bytes) -> bool:
        """Write the data, and return False if the reader has closed the output."""
        if self._is_paged and not self.has_begun:
            show_status("")
            self._start()
        self.has_begun = True
        if not (self._pager and self._pager.stdin):
            return write(data)
        try:
            self._pager.stdin.write(data)
            self._pager.stdin.flush()
        except OSError:
            return False
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        if not (pager := self._pager):
            return False
        self._watch(signal.SIG_DFL)
        try:
            if error is None:
                pager.communicate()
        finally:
            signal.signal(signal.SIGINT, self._on_interrupt)
            pager.terminate()  # It is still running only after an error or a signal.
            pager.wait()
        if error and not isinstance(error, _PagerQuit):
            return False
        if pager.returncode == -signal.SIGINT:
            raise KeyboardInterrupt
        if pager.returncode:
            cause = f"the pager '{self._command}' failed; try --no-pager"
            raise HostlibError("backend_error", cause)
        return True

    def _start(self) -> None:
        import shlex
        import subprocess

        self._command = command = _pager_command(self._asks_git)
        env = {"LESS": "FRX", "LV": "-c", **os.environ, _NESTED_VARIABLE: "1"}
        with suppress(OSError, ValueError, IndexError):  # With no pager, the output is printed.
            is_plain = _SHELL_SIGNS.isdisjoint(command)
            self._pager = subprocess.Popen(
                shlex.split(command) if is_plain else command,
                shell=not is_plain,
                stdin=subprocess.PIPE,
                env=env,
            )
            # Ctrl-C belongs to the pager, which is on the screen.
            self._on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
            self._watch(self._end_if_quit)

    def _watch(self, handler: "signal._HANDLER") -> None:
        if hasattr(signal, "SIGCHLD"):
            signal.signal(signal.SIGCHLD, handler)

    def _end_if_quit(self, _number: int, frame: FrameType | None) -> None:
        # The signal may come as `__exit__` starts, where nothing would catch `_PagerQuit`.
        while frame:
            if frame.f_code is Output.__exit__.__code__:
                return
            frame = frame.f_back
        if self._pager and self._pager.poll() is not None:
            self._watch(signal.SIG_DFL)
            raise _PagerQuit


def _pager_command(asks_git: bool) -> str:
    """Return the first configured pager that is not `hostlib pager` itself, or else `less`."""
    if os.environ.get(_NESTED_VARIABLE):
        return "less"
    commands = [os.environ.get("HOSTLIB_PAGER")]
    if asks_git:
        commands += [os.environ.get("GIT_PAGER"), _core_pager()]
    commands.append(os.environ.get("PAGER"))
    others = (
        each
        for each in commands
        if each is not None and not re.search(_HOSTLIB_PAGER_COMMAND, each)
    )
    return next(others, "less")


def _core_pager() -> str | None:
    import subprocess

    with suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "config", "core.pager"]
        found = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        return os.fsdecode(found.stdout).strip()
    return None
