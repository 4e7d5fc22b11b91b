"""What runs in this process: hostlib as a library, two bare parses, and difflib."""

import difflib
from collections.abc import Callable
from functools import cache
from typing import Final

from tree_sitter import Parser

import hostlib
from benches.cost import Json
from benches.inputs import Paths
from hostlib.syntax.grammar import load_grammar
from hostlib.syntax.languages import resolve


@cache
def parser_for(suffix: str) -> Parser:
    return Parser(load_grammar(resolve(None, ("a" + suffix, b""))))


def two_parses(paths: Paths) -> None:
    for path in paths:
        parser_for(path.suffix).parse(path.read_bytes())


def ours(paths: Paths, **options: object) -> Json:
    request = {"path_a": str(paths[0]), "path_b": str(paths[1]), "on_parse_error": "tolerate"}
    return hostlib.call("ast.structural_diff", {**request, **options})


def by_difflib(paths: Paths) -> list[str]:
    before, after = (path.read_text(errors="replace").splitlines() for path in paths)
    return list(difflib.unified_diff(before, after))


FLOOR: Final = "two bare parses"
OURS: Final = "hostlib, warm call, `tolerate`"
CALLS: Final[dict[str, Callable[[Paths], object]]] = {
    FLOOR: two_parses,
    "difflib": by_difflib,
    OURS: ours,
}
