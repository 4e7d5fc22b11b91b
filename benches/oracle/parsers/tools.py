"""Finding, building and running the programs that the oracles need."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Final

#: Where `install.sh` puts what does not come from apt or PyPI.
TOOLS: Final = Path(os.environ.get("ORACLE_TOOLS") or Path(sys.prefix, "oracle")).absolute()
PROGRAMS: Final = Path(__file__).parent / "programs"
#: Long enough for a cold start on a busy machine.
MAX_SECONDS: Final = 120

Command = Sequence[str | Path]


class UnavailableError(Exception):
    """The parser is not installed."""


class ParserFailedError(Exception):
    """The parser is installed, but crashed, hung or did not build. That is no verdict."""


def installed(pattern: str) -> Path:
    """The file or folder under `TOOLS` that a glob names."""
    if found := sorted(TOOLS.glob(pattern)):
        return found[-1]
    raise UnavailableError(f"no {TOOLS / pattern}")


def on_path(program: str | Path) -> str:
    if found := shutil.which(program):
        return found
    raise UnavailableError(f"no {program}")


def finished(
    command: Command, folder: str, given: str, env: Mapping[str, str]
) -> subprocess.CompletedProcess[bytes]:
    """Raises ValueError if the command refuses its input."""
    program, *options = command
    try:
        done = subprocess.run(
            [on_path(program), *options],
            cwd=folder,
            env={**os.environ, **env},
            input=given.encode(),
            capture_output=True,
            timeout=MAX_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ParserFailedError(error) from error
    if done.returncode < 0:
        raise ParserFailedError(f"{program} was ended by signal {-done.returncode}")
    if done.returncode:
        raise ValueError(done.stderr.decode(errors="replace"))
    return done


def run(command: str, text: str, name: str = "input", **env: str) -> str:
    """A command's output for a file in an empty folder."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(text.encode())
        done = finished([*command.split(), name], folder, "", env)
    return (done.stdout or done.stderr).decode(errors="backslashreplace").replace(folder, "")


def pipe(command: Command, text: str) -> str:
    """A filter's output for a text. It runs away from any project's settings."""
    with tempfile.TemporaryDirectory() as folder:
        return finished(command, folder, text, {}).stdout.decode()


def built(name: str, *steps: Command) -> Path:
    """The folder where the steps compiled one of `PROGRAMS`, which they do once for a version."""
    source = (PROGRAMS / name).read_bytes()
    commands = [[on_path(program), *options] for program, *options in steps]
    version = hashlib.sha1(source + repr(commands).encode()).hexdigest()[:12]
    folder = TOOLS / "built" / f"{name}-{version}"
    if folder.is_dir():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        # Renamed when whole, because another process may be building the same.
        draft = Path(scratch, "draft")
        draft.mkdir()
        (draft / name).write_bytes(source)
        for command in commands:
            done = subprocess.run(command, cwd=draft, capture_output=True, text=True)
            if done.returncode:
                raise ParserFailedError(f"{name} did not build:\n{done.stdout}{done.stderr}")
        if not folder.is_dir():
            draft.rename(folder)
    return folder
