"""Naming the place of a change for a reader: its definition, key path, heading or cell."""

from bisect import bisect_right
from functools import cache
from operator import attrgetter
from typing import Final

from hostlib.diff.edit import Inside, Range
from hostlib.lazy import regex
from hostlib.syntax.block import Block
from hostlib.syntax.definitions import Definition, DefinitionFinder
from hostlib.syntax.key_paths import KeyPaths
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.notebook import notebook_in

_MAX_HEADINGS: Final = 2
_MAX_HEADING_CHARS: Final = 36
_LINK: Final = regex(r"!?\[([^\[\]]*)\](?:\([^)]*\)?|\[[^\]]*\])?")


def extent_of(level: Inside) -> tuple[SyntaxTree, Range]:
    """The tree and the range that a change is named by: its after side, if it has one."""
    edit, old, new = level
    tree, place = (new, edit.after) if edit.after else (old, edit.before)
    assert place is not None
    # A moved definition's span may take in the comments above it, and an entry's its comma.
    main = [
        node for node in edit.nodes if node.tree is tree and node.is_named and not node.is_attached
    ]
    return tree, main[0].visible_range() if len(main) == 1 and main[0].style is None else place


class PlaceNamer:
    """Names places in one file and its blocks, and caches what it reads from each tree."""

    def __init__(self) -> None:
        self._key_paths, self._cells = cache(KeyPaths), cache(_cell_ranges)
        self._finders = cache(DefinitionFinder)

    def definitions(self, tree: SyntaxTree, place: Range) -> list[Definition]:
        return self._finders(tree).around(place)

    def name(self, levels: list[Inside]) -> str | None:
        """Name a change's place, by the innermost block that has a name for it.

        Code examples in a document are tried last, so a change in one is named by its heading.
        """
        extents = list(map(extent_of, levels))
        own = [each for each in extents if not _is_example(each[0])]
        names = (self.name_in(*extent) for extent in (*own[::-1], *extents[len(own) :]))
        return next(filter(None, names), None)

    def name_in(self, tree: SyntaxTree, place: Range) -> str | None:
        if tree.profile.is_notebook:
            cells = self._cells(tree)
            number = bisect_right(cells, (place[0], len(tree.text)))
            if number and place[0] < cells[number - 1][1]:
                return f"cell {number}"
        if tree.profile.key_paths:
            return self._key_paths(tree).at(place)
        around = self.definitions(tree, place)
        if around and around[-1].category == "section":
            return _headings(around)
        # A selector has dots of its own.
        separator = " " if around and around[-1].category == "rule" else "."
        return separator.join(map(attrgetter("name"), around)) or None


def _is_example(tree: SyntaxTree) -> bool:
    return isinstance(tree.source, Block) and tree.source.is_shown


def _cell_ranges(tree: SyntaxTree) -> list[Range]:
    notebook = notebook_in(tree)
    return [(cell.node.start, cell.node.end) for cell in notebook.cells] if notebook else []


def _headings(around: list[Definition]) -> str:
    """Join the nearest headings, without the page's title if there are others."""
    titles = [_LINK.sub(r"\1", each.name).strip() for each in around[1:] or around]
    return " > ".join(
        title
        if len(title) <= _MAX_HEADING_CHARS
        else title[: _MAX_HEADING_CHARS - 1].rstrip() + "…"
        for title in titles[-_MAX_HEADINGS:]
    )
