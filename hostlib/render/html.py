"""A review as one HTML page that needs no network and runs no script."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Final, NamedTuple

import jinja2

from hostlib.diff.result import Span
from hostlib.render.text import (
    count,
    facts,
    hunk_definitions,
    move_labels,
    segments,
    totals,
    visible,
)
from hostlib.review.result import FileReview, Review
from hostlib.view import AlignedView, Line, Mark

# A longer stretch of unchanged lines is left out of the page and not just folded.
_MAX_FOLDED_ROWS: Final = 1500


class _Link(NamedTuple):
    """One end of a move, which leads to the other."""

    id: str
    target: str
    label: str


class _Cell(NamedTuple):
    number: int
    tone: str
    links: list[_Link]
    #: Text, and the class that it is marked with.
    parts: list[tuple[str, str]]


class _Block(NamedTuple):
    is_folded: bool
    title: str
    rows: list[list[_Cell | None]]
    is_notice: bool = False


def html_page(review: Review, context: int) -> str:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters["visible"] = visible
    template = environment.from_string((files(__package__) / "page.html.jinja").read_text("utf-8"))
    anchors = _Anchors()
    return template.render(
        review=review,
        totals=totals(review),
        count=count,
        facts=facts,
        anchors=anchors,
        blocks=lambda file: (
            _blocks(file, view, anchors, context) if (view := review.view(file)) else ()
        ),
    )


class _Anchors:
    """Names for the ends of moves, made of numbers alone."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def of(self, span: Span, side: int) -> str:
        number = self._numbers.setdefault(span.path, len(self._numbers))
        return f"{('from', 'to')[side]}-{number}-{span.start_byte}-{span.end_byte}"


def _blocks(
    file: FileReview, view: AlignedView, anchors: _Anchors, context: int
) -> Iterator[_Block]:
    labels = move_labels(view, 0), move_labels(view, 1)

    def cell(line: Line | None, side: int) -> _Cell | None:
        if line is None:
            return None
        links = []
        for index, label in labels[side].get(line.row, ()):
            change = view.changes[index]
            assert change.before and change.after
            ends = anchors.of(change.before, 0), anchors.of(change.after, 1)
            links.append(_Link(ends[side], ends[1 - side], label))
        kinds = {mark.kind for mark in line.marks}
        tone = "moved" if "move" in kinds else ("old", "new")[side] if kinds else ""
        return _Cell(
            line.row + 1,
            tone,
            links,
            [(text, _class(mark)) for text, mark in segments(line) if text],
        )

    def rows(indexes: range) -> list[list[_Cell | None]]:
        return [[cell(row.before, 0), cell(row.after, 1)] for row in map(view.__getitem__, indexes)]

    for notice in view.notices:
        yield _Block(False, notice.text, [], is_notice=True)
    hunks = view.hunks(context)
    at = 0
    for hunk in (*hunks, range(len(view), len(view))) if not view.diff.identical else ():
        if folded := range(at, hunk.start):
            is_shown = len(folded) <= _MAX_FOLDED_ROWS
            title = (
                count(len(folded), "line") + " with no edit" + ("" if is_shown else ", left out")
            )
            yield _Block(True, title, rows(folded) if is_shown else [])
        if hunk:
            yield _Block(False, ", ".join(hunk_definitions(file, view, hunk)[:4]), rows(hunk))
        at = hunk.stop


def _class(mark: Mark | None) -> str:
    return (
        ""
        if mark is None
        else "moved"
        if mark.kind == "move"
        else "edit loud"
        if mark.emphasised
        else "edit"
    )
