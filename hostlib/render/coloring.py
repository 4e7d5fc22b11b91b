"""The keywords, names, literals and comments on some rows of a text, read from its tree."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import Final

import tree_sitter

from hostlib.diff.reparsing import Parser
from hostlib.errors import Fallback
from hostlib.process import NeedsWorker, is_worker
from hostlib.syntax.block import Block, block_of
from hostlib.syntax.cell_page import CellPage
from hostlib.syntax.guards import check_block
from hostlib.syntax.languages import resolve
from hostlib.syntax.names import name_range, naming_of
from hostlib.syntax.parsing import Deadline, Parsed, parse
from hostlib.syntax.source import Source
from hostlib.syntax.tree import LazyTree

# Colours are not worth the wait for a larger text to be parsed.
_MAX_TEXT_BYTES: Final = 1 << 20
# A node is painted over its parent, so with no limit the time would be quadratic in the depth.
_MAX_DEPTH: Final = 300
_MAX_BLOCK_DEPTH: Final = 3
_NO_DEADLINE: Final = Deadline(0)


def colors_by_row(
    sides: Sequence[Source | CellPage], language: str, rows: Sequence[list[int]]
) -> list[dict[int, str]]:
    """For each side, the colours of its rows, which are given in order."""
    found, parsed = [], None
    for side, own_rows in zip(sides, rows, strict=True):
        canvas = _Canvas(side if isinstance(side, Source) else side.source, own_rows)
        if isinstance(side, CellPage):
            for heading_row, block in zip(side.cell_rows, side.blocks, strict=True):
                start = side.source.line_starts[heading_row + 1]
                canvas.colors[start : start + len(block.data)] = canvas.of_block(
                    block, heading_row + 1
                )[: len(block.data)]
        else:
            parsed = canvas.paint(language, parsed)
        found.append({row: canvas.of_row(row) for row in own_rows})
    return found


class _Canvas:
    """The initial of the colour of each byte of a text. Only nodes on some rows are painted."""

    def __init__(self, source: Source, rows: list[int]) -> None:
        self._source, self._rows, self.colors = source, rows, bytearray(b"p" * len(source.text))

    def of_row(self, row: int) -> str:
        text, (start, end) = self._source.text, self._source.line_starts[row : row + 2]
        return "".join(
            run[1].decode()
            * len(text[start + run.start() : start + run.end()].decode(errors="backslashreplace"))
            for run in re.finditer(rb"(.)\1*", self.colors[start:end])
        )

    def of_block(self, block: Block, first_row: int) -> bytearray:
        start, stop = (bisect_left(self._rows, first_row + count) for count in (0, block.row_count))
        canvas = _Canvas(block, [row - first_row for row in self._rows[start:stop]])
        if start < stop and block.language and block.depth <= _MAX_BLOCK_DEPTH:
            if not is_worker():  # A diff parses only the blocks that changed.
                raise NeedsWorker
            with suppress(Fallback):
                check_block(block.text, resolve(block.language))
                canvas.paint(block.language)
        return canvas.colors

    def paint(self, language: str, other_side: Parsed | None = None) -> Parsed | None:
        """A node is painted over its parent, and what a pattern finds over both."""
        text, profile, patterns = self._source.text, resolve(language), []
        if not self._rows or len(text) > _MAX_TEXT_BYTES:
            return None
        parsed = other_side and Parser().incremental(other_side, text, profile, _NO_DEADLINE)
        parsed = parsed or parse(text, profile, _NO_DEADLINE)
        ends = [self._source.line_starts[row + 1] for row in self._rows]
        starts = [*(self._source.line_starts[row] for row in self._rows), len(text)]
        with closing(LazyTree(self._source, profile, parsed, _NO_DEADLINE)) as tree:
            cursor, parents = tree.raw_root.walk(), [""]
            while parents and (raw := cursor.node):
                start, end = raw.byte_range
                if starts[bisect_right(ends, start)] < end:
                    kind = raw.type
                    rule = profile.colors.rule_for(
                        parents[-1], cursor.field_name, kind, raw.is_named
                    )
                    if isinstance(rule, str):
                        self._fill(start, end, rule)
                    elif rule:
                        patterns.append((rule, start, end))
                    if kind in profile.hosts:
                        self._paint_block(tree, (start + end) // 2)
                    elif kind in profile.namings:
                        self._paint_name(tree, raw)
                    if (
                        rule not in ("name", "comment")
                        and len(parents) < _MAX_DEPTH
                        and cursor.goto_first_child()
                    ):
                        parents.append(kind)
                        continue
                while parents and not cursor.goto_next_sibling():
                    cursor.goto_parent()
                    parents.pop()
        for pattern, start, end in patterns:
            for found in pattern.finditer(text[start:end]):
                self._fill(start + found.start(), start + found.end(), found.lastgroup or "plain")
        return parsed

    def _fill(self, start: int, end: int, color: str) -> None:
        self.colors[start:end] = color[0].encode() * (end - start)

    def _paint_name(self, tree: LazyTree, raw: tree_sitter.Node) -> None:
        naming = naming_of(tree, raw)
        if naming and naming.category and (name := name_range(tree, raw)):
            self._fill(*name, "name")

    def _paint_block(self, tree: LazyTree, offset: int) -> None:
        token = tree.root
        while child := token.child_at(offset):
            token = child
        if block := block_of(token):
            colors, at = self.of_block(block, self._source.row_at(block.outer_offset(0))), 0
            for data, start, end in block.pieces:
                self.colors[start:end] = colors[at : at + end - start]
                at += len(data)
