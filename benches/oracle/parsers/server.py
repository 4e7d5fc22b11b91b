"""A parser that stays running, because starting one can take a thousand times as long as a parse.

Each of `programs/` reads a file's path from a line, and answers with one line: `!` if the file is
not valid, or else its tree without positions and comments, or a digest of that.
"""

import atexit
import os
import select
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from benches.oracle.parsers.tools import MAX_SECONDS, Command, ParserFailedError, on_path


class Server:
    """An oracle that starts its program on first use, and again after a crash. For one thread."""

    def __init__(self, command: Callable[[], Command]) -> None:
        self._command = command
        self._process: subprocess.Popen[bytes] | None = None
        self._cleanup = ExitStack()

    def __call__(self, name: str, text: str) -> str:
        process = self._process or self._start()
        assert process.stdin and process.stdout
        file = self._folder / f"input{Path(name).suffix}"
        file.write_bytes(text.encode())
        answer = b""
        with suppress(BrokenPipeError):
            os.write(process.stdin.fileno(), bytes(file) + b"\n")
            if select.select([process.stdout], [], [], MAX_SECONDS)[0]:
                answer = process.stdout.readline()
        if not answer.endswith(b"\n"):
            last_words = (self._folder / "errors").read_text(errors="replace")[-2000:]
            self.stop()
            raise ParserFailedError(f"{self._command.__name__} did not answer\n{last_words}")
        if answer == b"!\n":
            raise ValueError(name)
        return answer.decode().rstrip()

    def stop(self) -> None:
        self._process = None
        self._cleanup.close()

    def _start(self) -> "subprocess.Popen[bytes]":
        program, *options = self._command()
        argv = [on_path(program), *options]
        atexit.register(self.stop)
        self._folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()))
        with (self._folder / "errors").open("wb") as errors:
            self._process = subprocess.Popen(
                argv,
                cwd=self._folder,
                env=os.environ | {"LC_ALL": "C.UTF-8"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        self._cleanup.enter_context(self._process)
        self._cleanup.callback(self._process.kill)
        return self._process
