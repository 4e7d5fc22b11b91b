"""Finding the keywords, strings and comments of a text, with Pygments. This runs in a worker."""

import time
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import PurePath
from typing import Final

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name

#: A start and an end column, and the kind of what lies between them.
Token = tuple[int, int, str]

# Few kinds, since each colour competes with the edits. The first that fits is taken.
_KINDS: Final = (
    (token.Comment.Preproc, "keyword"),
    (token.Comment.PreprocFile, "literal"),
    (token.Comment, "comment"),
    (token.String.Doc, "comment"),
    (token.String, "literal"),
    (token.Number, "literal"),
    (token.Keyword.Constant, "literal"),
    (token.Keyword, "keyword"),
    (token.Operator.Word, "keyword"),
    (token.Generic.Heading, "keyword"),
    (token.Generic.Subheading, "keyword"),
    (token.Name.Function, "name"),
    (token.Name.Class, "name"),
    (token.Name.Decorator, "name"),
    (token.Name.Tag, "name"),
)
#: The languages that Pygments knows by another name, or has a near relative of.
_LEXER_NAMES: Final = {
    "astro": "html",
    "dotenv": "bash",
    "embeddedtemplate": "html",
    "erb": "rhtml",
    "helm": "yaml+jinja",
    "ipynb": "json",
    "ipython": "python",
    "jsonc": "json",
    "jsonl": "json",
    "mdx": "markdown",
    "ocaml_interface": "ocaml",
    "svelte": "html",
}


def tokens_by_row(
    text: str, language: str | None, path: str, rows: Collection[int], seconds: float
) -> dict[int, list[Token]]:
    """The tokens of some rows, as far as the time allows.

    The text is read from its start, since a row may lie in a string that began long before.
    """
    found: dict[int, list[Token]] = {}
    lexer = _lexer(language, PurePath(path))
    last_row, deadline = max(rows), time.monotonic() + seconds
    for row, (start, end, kind) in _tokens(lexer, text) if lexer else ():
        if row > last_row or time.monotonic() > deadline:
            break
        if kind and start < end and row in rows:
            own = found.setdefault(row, [])
            if own and own[-1][1:] == (start, kind):
                start = own.pop()[0]
            own.append((start, end, kind))
    return found


def _tokens(lexer: Lexer, text: str) -> Iterator[tuple[int, Token]]:
    at = row = column = 0
    for _, token_type, value in lexer.get_tokens_unprocessed(text):
        if not text.startswith(value, at):
            return  # The lexer dropped some text, so all later columns would be wrong.
        at += len(value)
        for number, piece in enumerate(value.split("\n")):
            if number:
                row, column = row + 1, 0
            yield row, (column, column + len(piece), _kind(token_type))
            column += len(piece)


@cache
def _kind(token_type: token._TokenType) -> str:
    return next((kind for parent, kind in _KINDS if parent in token_type.split()), "")


def _lexer(language: str | None, path: PurePath) -> Lexer | None:
    names = _lexer_names()
    keys = _LEXER_NAMES.get(language or "", language), f"/{path.name}", f"/*{path.suffix}"
    return next((get_lexer_by_name(names[key]) for key in keys if key in names), None)


@cache
def _lexer_names() -> dict[str | None, str]:
    """By alias, and by a slash and a file pattern.

    Pygments' own search would import every plug-in that is installed, IPython among them.
    """
    return {
        key: aliases[0]
        for _, aliases, patterns, _ in get_all_lexers(plugins=False)
        for key in (*aliases, *(f"/{pattern}" for pattern in patterns))
        if aliases
    }
