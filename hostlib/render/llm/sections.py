"""A file's changes as hunks, each under the signature of its definition."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Final

from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.render.llm.edits import SignedLine
from hostlib.render.llm.lines import LineWriter
from hostlib.render.readable import ReadableReview
from hostlib.render.text import visible
from hostlib.review.results.review import ChangeNote, FileReview, Review
from hostlib.syntax.definitions import TYPES
from hostlib.view import AlignedView

# In a run of lines, every tenth is numbered, so that nobody counts far.
_NUMBERED_EVERY: Final = 10
_LONG_RUN_LINES: Final = 10
_MAX_SIGNATURE_CHARS: Final = 160
# For a Markdown section or a CSS rule, the heading is its name and not its signature.
_TITLED: Final = ("section", "rule")
_LAST_STEP: Final = regex(r"(?:^|\.| > )[^.]*$")


class TextHunk(NamedTuple):
    heading: str
    lines: Sequence[str]
    #: For each of `lines`, its line number in the file.
    numbers: Sequence[int] = ()
    #: The signs that its lines have, for the legend.
    signs: Collection[str] = ()


def hunks_of(
    readable: ReadableReview, file: FileReview, has_definitions: bool
) -> Iterator[TextHunk]:
    """With `has_definitions`, a function that has an edit is shown whole."""
    if (diff := readable.unfolded_diff(file)) is None:
        return
    if diff.view.notices:
        yield TextHunk("", [f"! {notice.text}" for notice in diff.view.notices])
    headings = _Headings(readable.review, file, diff.view)
    whole = _function_rows(readable, file, diff.view) if has_definitions else set()
    for lines in LineWriter(diff).hunks(readable.context, whole):
        parts = zip(headings.over(lines), _long_runs(lines), strict=True)
        for (heading, _), same in groupby(zip(parts, lines, strict=True), key=itemgetter(0)):
            own = [line for _, line in same]
            yield TextHunk(
                heading=heading,
                lines=list(_numbered(own)),
                numbers=[line.number for line in own],
                signs={line.sign for line in own},
            )


def _function_rows(readable: ReadableReview, file: FileReview, view: AlignedView) -> set[int]:
    """Return the new rows of each edited function. In a notebook they are rows of its cells."""
    functions = (note.enclosing for note in file.notes if note.group not in readable.folded)
    spans = {
        each.span for each in functions if each and each.side == "after" and each.kind not in TYPES
    }
    rows = {row for span in spans for row in range(span.start_row, span.last_row + 1)}
    return {row for row in range(len(view.lines(1))) if view.file_row(1, row) in rows}


def _long_runs(lines: list[SignedLine]) -> Iterator[str]:
    """Yield for each line its sign if it is in a long run of that sign, else an empty string.

    A long run gets a hunk of its own, so that a budget which cuts it keeps the edit below it.
    """
    for sign, run in groupby(line.sign for line in lines):
        size = len(list(run))
        yield from [sign if size >= _LONG_RUN_LINES else ""] * size


def _numbered(lines: list[SignedLine]) -> Iterator[str]:
    expected: tuple[bool, int] | None = None
    for sign, number, text, _ in lines:
        follows = expected == (sign == "-", number) and sign in "-+ "
        yield f"{'' if follows and number % _NUMBERED_EVERY else number}{sign}{text}"
        expected = (sign == "-", number + 1) if sign in "-+ ~" else None


class _Headings:
    def __init__(self, review: Review, file: FileReview, view: AlignedView) -> None:
        self._file, self._view = file, view
        self._moved_names = {
            change: move.name for move in review.moves_of(file) for change in move.changes
        }
        #: The heading that each definition got at its first line to be shown.
        self._given: dict[object, str] = {}

    def over(self, lines: list[SignedLine]) -> list[str]:
        """Return a heading for each line. A line with no change takes its neighbour's."""
        if any(packages := self._view.alignment.headings):
            places = ((0 if line.sign in "-^<" else 1, line.number - 1) for line in lines)
            return [visible(packages[side].get(row, "")) for side, row in places]
        own = [None if line.change is None else self._of(line, line.change) for line in lines]
        current = next((heading for heading in own if heading is not None), "")
        headings = []
        for heading in own:
            if heading is not None:
                current = heading
            headings.append(current)
        return headings

    def _of(self, line: SignedLine, index: int) -> str | None:
        if index >= len(self._file.notes):
            name = self._moved_names.get(self._view.changes[index], "")
            return name and visible(name)
        note = self._file.notes[index]
        if note.definition not in self._given:
            self._given[note.definition] = visible(self._first(note, line, index))
        return self._given[note.definition]

    def _first(self, note: ChangeNote, line: SignedLine, index: int) -> str:
        name, enclosing = note.definition or "", note.enclosing
        if enclosing is None:
            # A key's own line shows the end of its path.
            outer = "" if name in line.text else _LAST_STEP.sub("", name)
            return outer if name[len(outer) :].strip(".") in line.text else name
        outer = name.removesuffix(enclosing.name).rstrip(". >")
        change = self._view.changes[index]
        span = change.after or change.before
        is_whole = (
            span and span.start_byte <= enclosing.span.start_byte and change.kind != "replace"
        )
        starts_here = line.number == enclosing.span.start_row + 1 and enclosing.name in line.text
        if (is_whole and span and span.end_byte >= enclosing.span.end_byte) or starts_here:
            return self._given.get(outer, outer)
        if enclosing.kind in _TITLED or not enclosing.signature:
            return name
        signature = enclosing.signature.replace("( ", "(").replace(" )", ")")
        if len(signature) > _MAX_SIGNATURE_CHARS:
            signature = signature[:_MAX_SIGNATURE_CHARS] + " …"
        return f"{outer}: {signature}" if outer else signature
