"""What hostlib is measured beside. Each takes a pair that is on disk."""

import difflib
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from tree_sitter import Parser

import hostlib
from benches.inputs import Pair
from hostlib.syntax.grammar import load_grammar
from hostlib.syntax.languages import resolve

Paths = tuple[Path, Path]

_PROGRAMS = {
    "git diff": ["git", "diff", "--no-index"],
    "difftastic": ["difft", "--color=never"],
    "GumTree": ["gumtree", "textdiff"],
    "diffsitter": ["diffsitter"],
}


@contextmanager
def on_disk(pair: Pair) -> Iterator[Paths]:
    with tempfile.TemporaryDirectory() as folder:
        before, after = (Path(folder, side + Path(pair.name).suffix) for side in "ab")
        before.write_bytes(pair.before)
        after.write_bytes(pair.after)
        yield before, after


@cache
def parser_for(suffix: str) -> Parser:
    return Parser(load_grammar(resolve(None, ("a" + suffix, b""))))


def two_parses(paths: Paths) -> object:
    return [parser_for(path.suffix).parse(path.read_bytes()) for path in paths]


def ours(paths: Paths) -> dict[str, object]:
    request = {"path_a": str(paths[0]), "path_b": str(paths[1]), "on_parse_error": "tolerate"}
    return hostlib.call("ast.structural_diff", request)


def _difflib(paths: Paths) -> object:
    return list(
        difflib.unified_diff(*(path.read_text(errors="replace").splitlines() for path in paths))
    )


def _program(command: list[str]) -> Callable[[Paths], object]:
    return lambda paths: subprocess.run([*command, *paths], capture_output=True, check=False)


#: A program's time includes its start.
TOOLS: dict[str, Callable[[Paths], object]] = {
    "two bare parses": two_parses,
    "hostlib": ours,
    "difflib": _difflib,
    **{name: _program(command) for name, command in _PROGRAMS.items() if shutil.which(command[0])},
}
