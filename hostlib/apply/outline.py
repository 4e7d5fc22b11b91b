"""How the lines of one side nest, going by their margins."""

from collections.abc import Iterator
from contextlib import closing
from typing import Final

from hostlib.diff.attempt import Attempt
from hostlib.diff.options import Options
from hostlib.diff.verdict.cursor import Cursor
from hostlib.syntax.profile import Profile
from hostlib.syntax.source import Source
from hostlib.syntax.spacing import margin_of

#: In place of a row, for the parent of a line that lies under no other.
TOP: Final = -1


class Outline:
    def __init__(self, text: str, source: Source, profile: Profile) -> None:
        lines = text.split("\n")
        self.margins = list(map(margin_of, lines))
        #: Each row's parent: the nearest above it with less margin. Blank lines, and lines whose
        #: margin is a part of a string, have none.
        self.parents: dict[int, int] = {}
        open_rows: list[int] = []
        for row, is_comment in _code_rows(lines, self.margins, source, profile):
            depth = len(open_rows)
            while depth and len(self.margins[open_rows[depth - 1]]) >= len(self.margins[row]):
                depth -= 1
            self.parents[row] = open_rows[depth - 1] if depth else TOP
            if not is_comment:  # One at the left edge would hold all that follows.
                open_rows[depth:] = [row]

    def step(self, row: int) -> str:
        """What a row's margin adds to its parent's."""
        return self.margins[row][len(self._parent_margin(row)) :]

    def margin_under(self, parent_margin: str, row: int, step: str) -> str:
        """Where tabs and spaces are mixed, a row's own margin may not start with its parent's."""
        is_as_it_was = (parent_margin, step) == (self._parent_margin(row), self.step(row))
        return self.margins[row] if is_as_it_was else parent_margin + step

    def _parent_margin(self, row: int) -> str:
        return "" if (parent := self.parents[row]) == TOP else self.margins[parent]


def _code_rows(
    lines: list[str], margins: list[str], source: Source, profile: Profile
) -> Iterator[tuple[int, bool]]:
    """Each row that has a margin of its own, and whether it starts with a comment."""
    with closing(Attempt(Options(max_seconds=0))) as attempt:
        side = Cursor(attempt.tree(source, profile))
        for row, (line, start) in enumerate(zip(lines, source.line_starts, strict=False)):
            if line.strip():
                token = side.node_at(start + len(margins[row]))
                holder = side.node_at(start - 1) if row else token
                if not (row and holder.style == "verbatim" and holder.end > start):
                    yield row, token.is_comment and token.start >= start
