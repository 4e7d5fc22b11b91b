"""The files of a page: which of their rows are worth showing, and how a link finds a line.

An index counts the rows of a diff, and a row counts the lines of one side.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import Final

from hostlib.diff.result import Span
from hostlib.lazy import cached_property
from hostlib.records import NamedTuple
from hostlib.render.importance import rank_of_lines, warnings_of
from hostlib.render.page.losses import Loss, losses_by_move, place_losses
from hostlib.render.readable import ReadableReview
from hostlib.render.top import needs_reading
from hostlib.review.results.review import FileReview
from hostlib.view.readable import ReadableDiff

# Enough to tell a review's paths apart, and short, since every line's id starts with it.
_ID_DIGITS: Final = 6


class FileLine(NamedTuple):
    """A line of a file, as a link names it."""

    path: str
    side: int
    #: Counted from 0.
    row: int

    @classmethod
    def of(cls, span: Span, side: int) -> "FileLine":
        return cls(span.path, side, span.start_row)


class FileRows:
    """The rows of a file that was compared."""

    def __init__(self, diff: ReadableDiff, context: int) -> None:
        self.diff, self._context = diff, context
        #: The deletions inside moved code, by the new row under which each is labelled.
        self.losses: dict[int, list[Loss]] = {}
        #: The indexes that the page has room for.
        self.kept: set[int] = set()

    @cached_property
    def edits(self) -> list[int]:
        """The indexes that must be read."""
        marked = {index for hunk in self.diff.hunks(0) for index in hunk}
        return sorted(marked.union(self.indexes[1][row] for row in self.losses))

    @cached_property
    def differences(self) -> list[int]:
        """The other indexes where the sides differ: in layout, by a group, or inside a move."""
        differing = {index for hunk in self.diff.hunks(0, layout=True) for index in hunk}
        return sorted(differing.difference(self.edits))

    def edit_count(self, indexes: range) -> int:
        return bisect_left(self.edits, indexes.stop) - bisect_left(self.edits, indexes.start)

    @cached_property
    def hunks(self) -> list[range]:
        """The indexes outside folds. A file with no edit shows what else differs, once opened."""
        return self.around(self.edits or self.differences)

    def around(self, indexes: list[int]) -> list[range]:
        """Some indexes, given in order, with their context."""
        return self.diff.around(indexes, self._context)

    @cached_property
    def indexes(self) -> list[dict[int, int]]:
        """For each side, a map from a row to its index."""
        pairs = self.diff.pairs
        return [
            {row: index for index, pair in enumerate(pairs) if (row := pair[side]) is not None}
            for side in (0, 1)
        ]

    def row_at(self, place: FileLine) -> int | None:
        """Return the row to link to. In a notebook, a JSON line leads to the next row shown."""
        rows = self._by_file_row[place.side]
        return rows[min(bisect_left(rows, (place.row, 0)), len(rows) - 1)][1] if rows else None

    @cached_property
    def _by_file_row(self) -> list[list[tuple[int, int]]]:
        return [
            sorted((self.diff.view.file_row(side, row), row) for row in rows)
            for side, rows in enumerate(self.indexes)
        ]


class PageFile:
    def __init__(self, readable: ReadableReview, file: FileReview, id: str) -> None:
        self.file, self.id = file, id
        diff = readable.diff(file)
        has_rows = diff is not None and not diff.view.diff.identical
        self.rows = FileRows(diff, readable.context) if diff is not None and has_rows else None
        self.rank, self.size = rank_of_lines(file), readable.size(file)
        self.needs_reading = needs_reading(readable, file)
        self.caption = readable.caption(file, with_size=False)

    @property
    def starts_open(self) -> bool:
        rows = self.rows
        return bool(rows and (rows.edits or rows.diff.view.notices or warnings_of(self.file)))

    def line_id(self, side: int, row: int) -> str:
        return f"{self.id}{'LR'[side]}{row + 1}"


class PageFiles:
    """All the files of a page, in the order of their paths."""

    def __init__(self, readable: ReadableReview) -> None:
        review = readable.review
        files = sorted(review.files, key=lambda file: file.path)
        self._files = [PageFile(readable, *each) for each in zip(files, _ids(files), strict=True)]
        self.by_path = {each.file.path: each for each in self}
        self._by_old_path = self.by_path | {
            each.file.old_path or each.file.path: each
            for each in self
            if each.file.status != "added"
        }
        self._find_losses()
        #: The files in the order in which they get room: by rank, and then the smallest first.
        self.by_importance = sorted(self, key=lambda each: (each.rank, sum(each.size)))
        self.group_names = readable.group_names
        has_all = all(each.reason in ("excluded", "ignored") for each in review.left_out)
        #: What a fold calls lines that differ, but neither moved nor are in a group.
        self.unmarked_changes = "changes of layout" if has_all else "changes that were left out"

    def __iter__(self) -> Iterator[PageFile]:
        return iter(self._files)

    def find(self, place: FileLine) -> tuple[PageFile, FileRows, int] | None:
        """The file that has a place, its rows, and the row of the place."""
        by_path = self.by_path if place.side else self._by_old_path
        file = by_path.get(place.path)
        if file and file.rows and (row := file.rows.row_at(place)) is not None:
            return file, file.rows, row
        return None

    def target(self, place: FileLine) -> str | None:
        """The id of a line, if that is on the page."""
        if found := self.find(place):
            file, rows, row = found
            if rows.indexes[place.side][row] in rows.kept:
                return file.line_id(place.side, row)
        return None

    def _find_losses(self) -> None:
        compared = [file.rows for file in self if file.rows]
        losses = {move: own for rows in compared for move, own in losses_by_move(rows.diff).items()}
        for rows in compared:
            rows.losses = place_losses(rows.diff.view, losses)


def _ids(files: list[FileReview]) -> Iterator[str]:
    """Yield an id for each file, made from its path so that links survive a new page."""
    seen = Counter[str]()
    for file in files:
        digits = sha256(ascii(file.path).encode()).hexdigest()[:_ID_DIGITS]
        seen[digits] += 1
        yield f"f{digits}" if seen[digits] == 1 else f"f{digits}_{seen[digits]}"
