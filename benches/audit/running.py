"""What the checks share: a call to hostlib, a parser that is not hostlib's, and their result."""

from functools import cache
from typing import Any, Final, NamedTuple

from tree_sitter import Parser
from tree_sitter_language_pack import SupportedLanguage, get_parser

import hostlib
from benches.cost import Json
from benches.inputs import Pair, Paths, on_disk

GRAMMARS: Final[dict[str, SupportedLanguage]] = {
    ".c": "c",
    ".css": "css",
    ".go": "go",
    ".java": "java",
    ".js": "javascript",
    ".json": "json",
    ".md": "markdown",
    ".py": "python",
    ".rb": "ruby",
    ".rs": "rust",
    ".toml": "toml",
    ".ts": "typescript",
    ".yaml": "yaml",
    ".yml": "yaml",
}


class Finding(NamedTuple):
    holds: bool
    summary: str


@cache
def bare_parser(suffix: str) -> Parser:
    return get_parser(GRAMMARS[suffix])


def diff_files(paths: Paths, **options: Any) -> Json:
    request = {"path_a": str(paths[0]), "path_b": str(paths[1]), **options}
    return hostlib.call("ast.structural_diff", request)


def diff_pair(pair: Pair, **options: Any) -> Json:
    with on_disk(pair) as paths:
        return diff_files(paths, **options)
