"""Confirming that code is broken, and does not just use syntax that its grammar lacks."""

from collections.abc import Iterator
from typing import Final

import tree_sitter

from hostlib.diff.reparsing import changed_lines
from hostlib.diff.verdict.opinions import PARSERS, is_too_deep
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.parsing import Deadline

_PAIRS: Final = (b"()", b"[]", b"{}", b'""', b"''")
# Escaped characters and apostrophes, which must not be counted as brackets or quotes.
_NO_DELIMITER: Final = regex(rb"\\.|(?<=\w\w)'(?=\w)|(?<=\bI)'")
# How much text around an edit, about three lines, is searched for a reason why a bracket needs no
# partner, such as an `#else`.
_AROUND_BYTES: Final = 160
_CONFLICT: Final = regex(rb"(?m)^<{7} .*\n(?:(?![<=]{7}).*\n)*+={7}$")
_LINE_IN_MESSAGE: Final = regex(r"\bline (\d+)")
# Syntax that may be newer than this Python's parser, which is then not believed about that line.
_NEWER: Final = {
    # Type aliases and parameters, freer f-strings, t-strings, and `except` with no brackets.
    "python": regex(
        rb"""^\s*(?:type|lazy) \w|\b(?:def|class) \w+\[|(?i:\br?[ft]r?["'])|\bexcept [\w.]+,"""
    ),
    # An inline table over lines or with a last comma, two escapes, and a time with no seconds.
    "toml": regex(rb"\{[^{}]*+$|,\s*\}|\\[ex]|(?<![\d:])\d\d:\d\d(?![\d:])"),
}


class _ParserOpinion(NamedTuple):
    """What the language's own parser says of a text. The defaults mean that it cannot tell."""

    is_valid: bool = False
    refused_row: int | None = None


class _EditedLines(NamedTuple):
    #: The rows of the new lines or, if lines were only deleted, the row that follows.
    rows: range
    old: bytes
    new: bytes
    #: The new lines with their neighbours.
    around: bytes


def confirmed_error_row(
    tree: SyntaxTree, other: SyntaxTree, failed_rows: list[int], deadline: Deadline
) -> int | None:
    """The row of a sure error that the other side lacks, if there is one.

    `failed_rows` are where the grammar fails on this side alone.
    """
    opinion = _opinion_of(tree, deadline) if failed_rows else _ParserOpinion()
    if opinion.is_valid or tree.profile.layout == "unknown":
        return None
    edits = list(_edits(tree, other))
    # A parser that refuses the other side too is older than the file, or speaks another dialect.
    if (row := opinion.refused_row) is not None and _opinion_of(other, deadline).is_valid:
        # A parser notices a missing comma only on the next line, so blame the edited line above.
        return row - 1 if any(edit.new and edit.rows.stop == row for edit in edits) else row
    conflict = _CONFLICT.search(tree.text)
    if conflict and tree.has_failed(*conflict.span()) and not _CONFLICT.search(other.text):
        return tree.text.count(b"\n", 0, conflict.start())
    if rows := _unpaired_rows(tree, other, edits):
        last_row = tree.text.count(b"\n") - 1
        return min(last_row, *(set(rows).intersection(failed_rows) or rows))
    return None


def _opinion_of(tree: SyntaxTree, deadline: Deadline) -> _ParserOpinion:
    name = tree.profile.second_opinion or ""
    parser = PARSERS.get(name)
    if not parser or len(tree.text) > parser.max_bytes or is_too_deep(tree):
        return _ParserOpinion()
    try:
        if tree.source.exists and tree.source.is_decoded:
            parser.read(tree.text, deadline)
    except (RecursionError, MemoryError):
        return _ParserOpinion()
    except (SyntaxError, ValueError) as error:
        lines = tree.text.removesuffix(b"\n").split(b"\n")
        named = _LINE_IN_MESSAGE.findall(str(error))
        row = min(int(named[-1]) if named else len(lines), len(lines)) - 1
        if name in _NEWER and _NEWER[name].search(lines[row]):
            return _ParserOpinion()
        # Where the grammar reads on and the parser does not, the syntax is newer than the parser.
        start = sum(map(len, lines[:row])) + row
        is_agreed = tree.has_failed(len(tree.text[:start].rstrip()), start + len(lines[row]) + 1)
        return _ParserOpinion(refused_row=row if is_agreed else None)
    return _ParserOpinion(is_valid=True)


def _edits(tree: SyntaxTree, other: SyntaxTree) -> Iterator[_EditedLines]:
    shift = 0
    for hunk in changed_lines(other.text, tree.text):
        first, shift = hunk.row + shift, shift + hunk.new_rows - hunk.old_rows
        yield _EditedLines(
            rows=range(first, first + max(hunk.new_rows, 1)),
            old=other.text[hunk.start : hunk.end],
            new=tree.text[hunk.new_start : hunk.new_end],
            around=tree.text[max(hunk.new_start - _AROUND_BYTES, 0) : hunk.new_end + _AROUND_BYTES],
        )


def _unpaired_rows(tree: SyntaxTree, other: SyntaxTree, edits: list[_EditedLines]) -> list[int]:
    """The rows of the edits that leave a bracket or a quote without its partner.

    The edited text and the tree must both show it. A count of characters alone is misled by strings
    and comments, and a parser that is recovering from an error may read those as code.
    """
    olds, news = b"".join(edit.old for edit in edits), b"".join(edit.new for edit in edits)
    for pair in _PAIRS:
        is_unbalanced = _excess(pair, olds) != _excess(pair, news)
        if is_unbalanced and abs(_unparsed_excess(pair, tree)) > abs(_unparsed_excess(pair, other)):
            unbalancing = [e for e in edits if _excess(pair, e.old) != _excess(pair, e.new)]
            if any(tree.profile.conventions.unpaired.search(e.old + e.around) for e in unbalancing):
                return []
            return [row for edit in unbalancing for row in edit.rows]
    return []


def _excess(pair: bytes, text: bytes) -> int:
    """How many more brackets are opened than closed. For a quote, 1 if one is left open."""
    opened, closed = map(_NO_DELIMITER.sub(b"", text).count, pair)
    return opened % 2 if pair[0] == pair[1] else opened - closed


def _unparsed_excess(pair: bytes, tree: SyntaxTree) -> int:
    """The `_excess` of the text that did not parse.

    A bracket that did parse has a partner or needs none, like the `)` in a shell's `case`.
    """
    unparsed: list[bytes] = []
    missing: list[bytes] = []
    stack = [tree.raw_root] if tree.has_error else []
    while stack:
        raw = stack.pop()
        stack += [child for child in raw.children if child.has_error]
        if raw.is_missing:
            missing.append(raw.type.encode())
        elif raw.is_error:
            unparsed += _unparsed_text(tree.text, raw)
    excess = _excess(pair, b" ".join(unparsed)) - _excess(pair, b" ".join(missing))
    return excess % 2 if pair[0] == pair[1] else excess


def _unparsed_text(text: bytes, error: tree_sitter.Node) -> Iterator[bytes]:
    """Yield an ERROR node's delimiters and skipped text, without the children that parsed."""
    at = error.start_byte
    for child in error.children:
        is_delimiter = not child.is_named or child.type.endswith(("_start", "_end"))
        is_unparsed = is_delimiter and not (child.child_count or child.has_error)
        yield text[at : child.end_byte if is_unparsed else child.start_byte]
        at = child.end_byte
    yield text[at : error.end_byte]
