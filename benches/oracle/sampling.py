"""Real files to edit, drawn from repositories and folders."""

import random
import re
import subprocess
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Final, NamedTuple

from benches.oracle.parsers import LANGUAGES, meaning

#: A smaller file has too few places to edit.
MIN_BYTES: Final = 40


class File(NamedTuple):
    label: str
    name: str
    read: Callable[[], bytes]


class Sample(NamedTuple):
    """A file that its language's parser accepts."""

    language: str
    label: str
    name: str
    text: str
    meaning: object


def git(repo: Path, *args: str) -> bytes:
    return subprocess.run(["git", "-C", repo, *args], capture_output=True, check=True).stdout


def files_in(source: Path, max_bytes: int) -> Iterator[File]:
    """The files of a git repository's HEAD, or of a plain folder."""
    if (source / ".git").exists() or ((source / "objects").is_dir() and (source / "HEAD").exists()):
        listing = git(source, "ls-tree", "-rlz", "HEAD").decode(errors="replace")
        for blob, size, path in re.findall(r"100\d+ blob (\w+) +(\d+)\t([^\0]+)", listing):
            if MIN_BYTES <= int(size) <= max_bytes:
                read = partial(git, source, "cat-file", "blob", blob)
                yield File(f"{source}:{path}", Path(path).name, read)
    else:
        for file in sorted(source.rglob("*")):
            if file.is_file() and MIN_BYTES <= file.stat().st_size <= max_bytes:
                yield File(str(file), file.name, file.read_bytes)


def samples(language: str, files: Iterable[File], rng: random.Random) -> Iterator[Sample]:
    """The language's valid UTF-8 files, in a random order."""
    own = [file for file in files if LANGUAGES[language].matches(file.name)]
    for file in rng.sample(own, len(own)):
        try:
            text = file.read().decode()
        except (UnicodeDecodeError, OSError):
            continue
        if (found := meaning(language, file.name, text)) is not None:
            yield Sample(language, file.label, file.name, text, found)
