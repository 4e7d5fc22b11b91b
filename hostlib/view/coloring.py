"""The keywords, names, literals and comments on some rows of a text, read from its tree."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import Final

import tree_sitter

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.reparsing import IncrementalParser
from hostlib.errors import Fallback
from hostlib.process import NeedsWorker, is_worker
from hostlib.syntax.block import Block, block_of, hunk_blocks
from hostlib.syntax.cell_page import CellPage
from hostlib.syntax.guards import check_block
from hostlib.syntax.languages import resolve
from hostlib.syntax.names import name_range, naming_of
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.parsing import Deadline, Parsed, parse
from hostlib.syntax.source import Source
from hostlib.syntax.tree import LazyTree

#: By the depth of a block (0 for a file), the largest text that is parsed for colours. Blocks get
#: less, since a fence may hold text on which its grammar takes quadratic time.
_MAX_BYTES_BY_DEPTH: Final = {0: 1 << 20, 1: 128 << 10, 2: 128 << 10}
# A node is painted over its parent, so with no limit the time would be quadratic in the depth.
_MAX_NODE_DEPTH: Final = 200
# The usual context is three lines, and a hunk may start a little before its first edit.
_NEAR_ROWS: Final = 6
_MAX_NEAR_ROWS: Final = 5000
_NO_DEADLINE: Final = Deadline(0)


def colors_by_row(
    sides: Sequence[Source | CellPage], language: str, rows: Sequence[list[int]]
) -> list[dict[int, str]]:
    """For each side, the colours of its rows, which are given in order."""
    found, parsed = [], None
    for side, own_rows in zip(sides, rows, strict=True):
        if isinstance(side, CellPage):
            canvas = _Canvas(side.source, own_rows)
            for heading_row, block in zip(side.cell_rows, side.blocks, strict=True):
                start, size = side.source.line_starts[heading_row + 1], len(block.data)
                canvas.colors[start : start + size] = canvas.of_block(block, heading_row + 1)[:size]
        elif side.hunks:
            canvas = _Canvas(side, own_rows)
            for hunk, block in zip(side.hunks, hunk_blocks(side, resolve(language)), strict=True):
                start, end = block.place
                canvas.colors[start:end] = canvas.of_block(block, hunk.rows.start)[: end - start]
        else:
            canvas = _Canvas(side, own_rows)
            parsed = canvas.paint(language, parsed)
        found.append(canvas.by_row())
    return found


def colors_near_edits(alignment: Alignment, trees: Sequence[SyntaxTree]) -> list[dict[int, str]]:
    """Return the colours of the rows likely to be shown, so that no second parse is needed."""
    found: list[dict[int, str]] = [{}, {}]
    for side, tree in enumerate(trees):
        source, rows = tree.source, set[int]()
        for edit in alignment.edits:
            extent = edit.ranges[side] or (edit.place[side], edit.place[side])
            first, last = map(source.row_at, extent)
            # The middle of an insertion, a deletion or a move is folded, or has its own colour.
            runs = [(first, last)] if edit.kind == "replace" else [(first, first), (last, last)]
            for top, bottom in runs:
                rows.update(range(max(top - _NEAR_ROWS, 0), bottom + _NEAR_ROWS + 1))
        near = sorted(row for row in rows if row < source.row_count)[:_MAX_NEAR_ROWS]
        if near and len(source.text) <= _MAX_BYTES_BY_DEPTH[0]:
            canvas = _Canvas(source, near)
            canvas.paint_tree(tree)
            found[side] = canvas.by_row()
    return found


class _Canvas:
    """Holds a letter for each byte of a text: its colour's initial. Only some rows are painted."""

    def __init__(self, source: Source, rows: list[int]) -> None:
        self._source, self._rows, self.colors = source, rows, bytearray(b"p" * len(source.text))

    def by_row(self) -> dict[int, str]:
        return {row: "".join(self._runs_on(row)) for row in self._rows}

    def _runs_on(self, row: int) -> Iterator[str]:
        """For each run of one colour, its initial as often as the run has characters."""
        start, end = self._source.line_starts[row : row + 2]
        if self._source.text[start:end].isascii():
            yield self.colors[start:end].decode()
            return
        for run in re.finditer(rb"(.)\1*", self.colors[start:end]):
            data = self._source.text[start + run.start() : start + run.end()]
            yield run[1].decode() * len(data.decode(errors="backslashreplace"))

    def of_block(self, block: Block, first_row: int) -> bytearray:
        start, stop = (bisect_left(self._rows, first_row + count) for count in (0, block.row_count))
        canvas = _Canvas(block, [row - first_row for row in self._rows[start:stop]])
        if block.language and start < stop:
            if not is_worker():  # The diff did not parse an unchanged block, so parsing may crash.
                raise NeedsWorker
            with suppress(Fallback):
                check_block(block.text, resolve(block.language))
                canvas.paint(block.language)
        return canvas.colors

    def paint(self, language: str, other_side: Parsed | None = None) -> Parsed | None:
        text, profile = self._source.text, resolve(language)
        if not self._rows or len(text) > _MAX_BYTES_BY_DEPTH.get(self._source.depth, 0):
            return None
        parsed = other_side and IncrementalParser().incremental(
            other_side, text, profile, _NO_DEADLINE
        )
        parsed = parsed or parse(text, profile, _NO_DEADLINE)
        with closing(LazyTree(self._source, profile, parsed, _NO_DEADLINE)) as tree:
            self.paint_tree(tree)
        return parsed

    def paint_tree(self, tree: SyntaxTree) -> None:
        # Patterns are painted last, so that no child node covers what they find.
        for pattern, start, end in list(self._paint_nodes(tree)):
            for found in pattern.finditer(self._source.text[start:end]):
                self._fill(start + found.start(), start + found.end(), found.lastgroup)

    def _paint_nodes(self, tree: SyntaxTree) -> Iterator[tuple[re.Pattern[bytes], int, int]]:
        """Paint each node over its parent, and yield the range of each whose rule is a pattern."""
        profile, line_starts, size = tree.profile, self._source.line_starts, len(tree.text)
        starts = [*(line_starts[row] for row in self._rows), size]
        ends = [line_starts[row + 1] for row in self._rows]
        cursor, parents = tree.raw_root.walk(), [""]
        while parents and (raw := cursor.node):
            # After an error, the root may not cover the text.
            start, end = raw.byte_range if parents[-1] else (0, size)
            if starts[bisect_right(ends, start)] < end and len(parents) <= _MAX_NODE_DEPTH:
                kind = raw.type
                rule = profile.colors.rule_for(parents[-1], cursor.field_name, kind, raw.is_named)
                if isinstance(rule, str):
                    self._fill(start, end, rule)
                elif rule:
                    yield rule, start, end
                if kind in profile.hosts:
                    self._paint_block(tree, (start + end) // 2)
                elif kind in profile.namings:
                    self._paint_name(tree, raw)
                if rule not in ("keyword", "name", "comment") and cursor.goto_first_child():
                    parents.append(kind)
                    continue
            while parents and not cursor.goto_next_sibling():
                cursor.goto_parent()
                parents.pop()

    def _fill(self, start: int, end: int, color: str | None) -> None:
        if color and color != "kept":
            self.colors[start:end] = color[0].encode() * (end - start)

    def _paint_name(self, tree: SyntaxTree, raw: tree_sitter.Node) -> None:
        naming = naming_of(tree, raw)
        if naming and naming.category and (name := name_range(tree, raw)):
            without_parameters = tree.text[slice(*name)].partition(b"(")[0]
            self._fill(name[0], name[0] + len(without_parameters), "name")

    def _paint_block(self, tree: SyntaxTree, offset: int) -> None:
        token = tree.root
        while child := token.child_at(offset):
            token = child
        if block := block_of(token):
            colors, at = self.of_block(block, self._source.row_at(block.outer_offset(0))), 0
            for data, start, end in block.pieces:
                self.colors[start:end] = colors[at : at + end - start]
                at += len(data)
