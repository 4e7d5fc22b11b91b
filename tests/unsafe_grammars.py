"""Stand-ins for parsers that crash or hang."""

import ctypes
import os
import signal
from pathlib import Path


def crash():
    print("noise that must not reach a protocol")
    os.kill(os.getpid(), signal.SIGSEGV)


def hang():
    Path(os.environ["HOSTLIB_GRAMMARS"], f"hung-{os.getpid()}").touch()
    ctypes.PyDLL(None).pause()  # Like a parser, it keeps the interpreter's lock.
