"""The parts of a Jupyter notebook, read from the tree of its JSON."""

import json
from collections.abc import Iterator
from typing import Any, Final

from hostlib.lazy import cached_property, regex
from hostlib.syntax.block import Block, BlockPiece, language_called
from hostlib.syntax.node import Node, SyntaxTree, TreelessCode
from hostlib.syntax.source import to_bytes

_STRING: Final = regex(rb'"((?:[^"\\]++|\\.)*+)"')
_PIECE: Final = regex(rb"(?i)[^\\]+|\\ud[89ab]..\\ud[c-f]..|\\u....|\\.")
_USUAL_ESCAPES: Final = {b"\\n": b"\n", b'\\"': b'"', b"\\\\": b"\\", b"\\t": b"\t"}
_LINE_END: Final = regex(rb"\\r\\n")
_PYTHON: Final = "ipython"
_PYTHON_KERNEL: Final = regex(r"(?i)x?python[\d.]*")
# Finds a magic that makes a cell something other than Python, such as `%%bash` or `%%writefile`.
# `%%time` and its kin do not, but another magic may follow them. Databricks and Zeppelin name a
# cell's language with a single `%`.
_CELL_MAGIC: Final = regex(
    rb"(?m)^[ \t]*+%%(?!(?:time|timeit|capture|prun)\b)"
    rb"|\A\s*+%(?:sql|sh|md|r|scala|fs|spark|pyspark)\b"
)
# Other kernels have commands that may parse as code, such as Julia's `;ls -l`.
_KERNEL_COMMAND: Final = regex(rb"(?m)^[ \t]*+(?:[%!;?]|#!|[:\]] ?\w)")
# Where an editor records that one cell is in a language of its own.
_CELL_LANGUAGE_KEYS: Final = (
    ("vscode", "languageId"),
    ("language",),
    ("kernel",),
    ("dotnet_interactive", "language"),
    ("polyglot_notebook", "kernelName"),
)


def members_of(node: Node | None) -> dict[str, Node]:
    """An object's pairs by their keys. Empty for anything else, or if a key is there twice."""
    pairs = items_of(node) if node and node.kind == "object" else []
    if any(pair.kind != "pair" or len(pair.children) != 3 for pair in pairs):
        return {}
    members = {pair.children[0].text[1:-1].decode(errors="replace"): pair for pair in pairs}
    return members if len(members) == len(pairs) else {}


def items_of(node: Node) -> list[Node]:
    return [child for child in node.children[1:-1] if child.kind != ","]


def value_at(node: Node | None, *keys: str) -> Node | None:
    for key in keys:
        pair = members_of(node).get(key)
        node = pair.children[-1] if pair else None
    return node


def _word(node: Node | None) -> str:
    return node.text[1:-1].decode(errors="replace") if node and node.kind == "string" else ""


class Notebook:
    def __init__(self, top: Node, cells: Node) -> None:
        self.top, self.cell_list = top, cells
        language = _language_of(top)
        self.cells = [NotebookCell(node, language) for node in items_of(cells)]


def _language_of(top: Node) -> str | None:
    """The language of the code cells: Python if none is named, and None if the names disagree."""
    metadata = value_at(top, "metadata")
    kernel, declared, last_run = (
        _word(value_at(metadata, *keys))
        for keys in (("kernelspec", "name"), ("kernelspec", "language"), ("language_info", "name"))
    )
    if declared and not _language_named(kernel):
        kernel = ""  # The kernel is named after someone's environment.
    languages = {_language_named(word) for word in (kernel, declared, last_run) if word}
    return None if len(languages) > 1 else next(iter(languages), _PYTHON)


def _language_named(word: str) -> str | None:
    """The language for a word, which is the name of a language or of a kernel."""
    if _PYTHON_KERNEL.fullmatch(word):
        return _PYTHON
    name = language_called("r" if word == "ir" else word)
    return _PYTHON if name == "python" else name


def notebook_in(tree: SyntaxTree) -> Notebook | None:
    """The notebook in a tree, or None if the JSON has another shape and is compared as JSON."""
    if not tree.profile.is_notebook or tree.has_error or len(tree.root.children) != 1:
        return None
    [top] = tree.root.children
    cells = value_at(top, "cells")
    if cells is None or cells.kind != "array":
        return None
    notebook = Notebook(top, cells)
    return notebook if all(cell.node.kind == "object" for cell in notebook.cells) else None


class NotebookCell(TreelessCode):
    """One cell. The matcher pairs cells as it does nodes, by their source alone."""

    name = None
    is_definition, is_statement = False, True

    def __init__(self, node: Node, code_language: str | None) -> None:
        self.node, self._code_language = node, code_language

    @cached_property
    def members(self) -> dict[str, Node]:
        return members_of(self.node)

    def _value(self, key: str) -> Node | None:
        return self.members[key].children[-1] if key in self.members else None

    @cached_property
    def kind(self) -> str:
        return _word(self._value("cell_type"))

    @cached_property
    def id(self) -> str:
        return _word(self._value("id"))

    @cached_property
    def _lines(self) -> list[str] | None:
        node = self._value("source")
        try:
            value = json.loads(node.text) if node else None
        except (ValueError, RecursionError):
            return None
        lines: list[Any] = value if isinstance(value, list) else [value]
        return lines if all(isinstance(line, str) for line in lines) else None

    @property
    def source(self) -> Node | None:
        """The node of the cell's source. None unless that is a string or a list of strings."""
        return None if self._lines is None else self._value("source")

    @cached_property
    def block(self) -> Block | None:
        if (node := self.source) is None:
            return None
        tree, pieces = node.tree, list(_unescaped(node))
        return Block(pieces, (node.start, node.end), tree.source, self._language())

    def _language(self) -> str | None:
        """The cell's language, or None if it can only be compared as text."""
        if self.kind != "code":
            return "markdown" if self.kind == "markdown" else None
        language, metadata = self._code_language, self._value("metadata")
        words = (_word(value_at(metadata, *keys)) for keys in _CELL_LANGUAGE_KEYS)
        if any(word and _language_named(word) != language for word in words):
            return None
        command = _CELL_MAGIC if language == _PYTHON else _KERNEL_COMMAND
        return None if command.search(self.text) else language

    @cached_property
    def text(self) -> bytes:
        return to_bytes("".join(self._lines or ()))


def _unescaped(source: Node) -> Iterator[BlockPiece]:
    """Decode the JSON strings of a cell's source into pieces that keep their place in the file."""
    text = source.tree.text
    for string in _STRING.finditer(text, source.start, source.end):
        for piece in _PIECE.finditer(text, *string.span(1)):
            data = piece[0]
            if _LINE_END.match(text, piece.start()):
                continue  # Every text is parsed with LF line ends.
            if data.startswith(b"\\"):
                data = _USUAL_ESCAPES.get(data) or to_bytes(json.loads(b'"%s"' % data))
            yield BlockPiece(data, *piece.span())
