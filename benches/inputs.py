"""What the benchmarks run on: real edits from the sources given, and the tests' cases."""

import json
import random
import sysconfig
import tempfile
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from benches.git import git, read_blob

Paths = tuple[Path, Path]

CODE = {".py", ".rs", ".go", ".ts", ".js", ".java", ".c", ".rb"}
STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


class Pair(NamedTuple):
    name: str
    before: bytes
    after: bytes


@contextmanager
def on_disk(pair: Pair) -> Iterator[Paths]:
    """Each side keeps the file's name, which tells a tool the language."""
    with tempfile.TemporaryDirectory() as folder:
        before, after = (Path(folder, side, Path(pair.name).name) for side in "ab")
        for path, content in ((before, pair.before), (after, pair.after)):
            path.parent.mkdir()
            path.write_bytes(content)
        yield before, after


def real_pairs(sources: list[str], limit: int, suffixes: Container[str] = CODE) -> list[Pair]:
    """Up to `limit` edited files from each git repository or OLD_DIR:NEW_DIR."""
    found = (
        _releases(source, suffixes)
        if ":" in source
        else history(source, lambda path: Path(path).suffix in suffixes)
        for source in sources
    )
    return [pair for pairs in found for pair in islice(filter(_is_edit, pairs), limit)]


def edited_library(count: int) -> list[Pair]:
    """With no source given: files of this Python's standard library, each with a name changed."""
    paths = sorted(
        p for p in STANDARD_LIBRARY.rglob("*.py") if not {"site-packages", "test"} & set(p.parts)
    )
    texts = ((str(path.relative_to(STANDARD_LIBRARY)), path.read_bytes()) for path in paths)
    pairs = (
        Pair(name, text, text.replace(b"self", b"this", 3))
        for name, text in texts
        if b"self" in text
    )
    return list(islice(pairs, count))


def warm_up_pairs(pairs: list[Pair]) -> list[Pair]:
    """A tiny edit in each language of `pairs`, to load its grammar before anything is timed."""
    suffixes = sorted({Path(pair.name).suffix for pair in pairs})
    return [Pair(f"a{suffix}", b"a\n", b"b\n") for suffix in suffixes]


def read_cases(path: str | Path) -> list[tuple[Pair, dict[str, Any]]]:
    """Each case of a file such as `tests/data/cases.json`, with its two sides."""
    return [
        (Pair(case["file"], case["before"].encode(), case["after"].encode()), case)
        for case in json.loads(Path(path).read_bytes())
    ]


def _is_edit(pair: Pair) -> bool:
    return bool(pair.before and pair.after) and pair.before != pair.after


def history(repository: str, is_wanted: Callable[[str], bool]) -> Iterator[Pair]:
    """The modified files of the newest commits, chosen by their paths."""
    options = ("--no-merges", "--no-renames", "--raw", "--no-abbrev", "--diff-filter=M")
    log = git(repository, "log", "-900", "--format=", *options, check=True)
    for row in log.decode(errors="replace").splitlines():
        fields = row.split(maxsplit=5)
        if row.startswith(":") and is_wanted(fields[5]):
            yield Pair(fields[5], *(read_blob(repository, blob) for blob in fields[2:4]))


def _releases(folders: str, suffixes: Container[str]) -> Iterator[Pair]:
    old, new = map(Path, folders.split(":"))
    names = sorted(path.relative_to(old) for path in old.rglob("*") if path.suffix in suffixes)
    random.Random(0).shuffle(names)
    for name in names:
        if (old / name).is_file() and (new / name).is_file():
            yield Pair(str(name), (old / name).read_bytes(), (new / name).read_bytes())
