"""What the finders of groups are given, and what they give back."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from hostlib.diff.result import Change
from hostlib.review.analysis import Analysis
from hostlib.review.groups.sites import MAX_LINE_CHARS, Rows, Site
from hostlib.review.result import CrossFileMove, Example, FileReview, GroupKind
from hostlib.view.painting import PaintedSide

#: A file's index in the review, and a change's in the file.
ChangeKey = tuple[int, int]

_MAX_QUOTED_CHARS: Final = 100


class Compared(NamedTuple):
    number: int
    review: FileReview
    analysis: Analysis

    @property
    def changes(self) -> Sequence[Change]:
        return self.analysis.diff.changes


class Found(NamedTuple):
    """A group, before it has an index."""

    kind: GroupKind
    summary: str
    changes: Sequence[ChangeKey]
    #: The rows that it explains in the files that are compared by line, with each file's index.
    rows: Sequence[tuple[int, Rows]] = ()
    example: Example | None = None
    moves: Sequence[CrossFileMove] = ()


def example_at(file: Compared, site: Site) -> Example:
    old_rows, new_rows = site.rows
    return Example(file.review.path, (new_rows or old_rows)[0] + 1, *site.texts)


def example_of(file: Compared, change: Change) -> Example:
    """The lines that a replace starts on. For any other change, or a huge line, its own text."""
    span, texts = change.after or change.before, (change.before_text, change.after_text)
    assert span
    if change.before and change.after:
        sides = map(
            PaintedSide, (file.review.before, file.review.after), file.analysis.diff.encodings
        )
        old, new = (
            "".join(side.lines[each.start_row : each.start_row + 1]).strip()
            for side, each in zip(sides, (change.before, change.after), strict=True)
        )
        texts = (old, new) if max(len(old), len(new)) <= MAX_LINE_CHARS else texts
    return Example(file.review.path, span.start_row + 1, *texts)


def is_quotable(text: str) -> bool:
    return len(text) <= _MAX_QUOTED_CHARS and "\n" not in text


def listing(names: Sequence[str], most: int = 4) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
