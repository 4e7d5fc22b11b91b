"""The aligned view of a notebook: its cells as source, and all else summed up in notices."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

from hostlib.diff.blocks.escapes import ESCAPE
from hostlib.diff.result import Change, Span, StructuralDiff
from hostlib.errors import Fallback
from hostlib.syntax.languages import resolve
from hostlib.syntax.notebook import notebook_in
from hostlib.syntax.parsing import Deadline, parse
from hostlib.syntax.source import UTF_8, Source
from hostlib.syntax.tree import LazyTree
from hostlib.view.aligned import AlignedView
from hostlib.view.cell_page import CellPage, Part
from hostlib.view.notices import Notice, listed

#: By a cell's key, in the order in which they are told. Any other key is metadata.
_TOPICS: Final = {
    "source": "The layout of the source",
    "outputs": "Outputs",
    "attachments": "Attachments",
    "execution_count": "Execution counts",
    "metadata": "Metadata",
}
# An output repeats its cell's count.
_COUNT: Final = re.compile(rb'"execution_count"\s*:\s*\Z')
_NO_OUTPUTS: Final = len(b'"outputs": []')


class NotebookView(AlignedView):
    """Its rows and `span_here` are those of the two pages. Its `changes` are still the file's."""

    def __init__(
        self, pages: tuple[CellPage, CellPage], diff: StructuralDiff, elsewhere: Sequence[Change]
    ) -> None:
        self._pages, self.diff = pages, diff
        changes = (*diff.changes, *elsewhere)
        olds, news = (
            page.projected([AlignedView.span_here(self, change, side) for change in changes])
            for side, page in enumerate(pages)
        )
        self._spans = {
            change: spans
            for change, *spans in zip(changes, olds, news, strict=True)
            if not self._is_only_json(change, spans)
        }
        super().__init__(pages[0].source.data, pages[1].source.data, diff, elsewhere)
        self.notices = tuple(self._summed_up())

    def span_here(self, change: Change, side: int) -> Span | None:
        return self._spans[change][side] if change in self._spans else None

    def file_row(self, side: int, row: int) -> int:
        return self._pages[side].file_row(row)

    def as_shown(self, change: Change) -> Change | None:
        if change not in self._spans:
            return None
        before, after = self._texts(self._spans[change])
        return replace(change, before_text=before, after_text=after)

    def _texts(self, spans: list[Span | None]) -> list[str | None]:
        return [
            page.source.shown(span.start_byte, span.end_byte) if span else None
            for page, span in zip(self._pages, spans, strict=True)
        ]

    def _is_only_json(self, change: Change, spans: list[Span | None]) -> bool:
        if change.node_kind == ESCAPE:
            before, after = ((text or "").strip() for text in self._texts(spans))
            return before == after
        is_in_cell = len(self._parts(change, 0)) == 1 and change.node_kind == "pair"
        # The keys of a cell were put in another order.
        is_reordered = change.kind == "move" and is_in_cell and self._is_whole_part(change)
        return is_reordered or not any(spans)

    def _is_whole_part(self, change: Change) -> bool:
        assert change.before
        return self._parts(change, 0)[0][:2] == self._pages[0].range_in_file(change.before)

    def _parts(self, change: Change, side: int) -> list[Part]:
        span = AlignedView.span_here(self, change, side)
        return self._pages[side].parts_in(span) if span else []

    def _summed_up(self) -> Iterator[Notice]:
        #: By topic: the cells, by their numbers on the after side, and the first row of the file.
        cells: dict[str, set[int]] = defaultdict(set)
        rows: dict[str, int] = {}
        edited: set[int] = set()
        numbers = self._new_cell_numbers()
        for change in self.diff.changes:
            side, span = (1, change.after) if change.after else (0, change.before)
            assert span
            is_shown = change in self._spans
            for part in self._parts(change, side):
                if (number := part.cell if side else numbers.get(part.cell)) is None:
                    continue  # The cell is gone, and that is shown.
                if is_shown:
                    edited.add(number)
                    has_outputs = part.key == "outputs" and part.end - part.start > _NO_OUTPUTS
                    if change.kind == "move" or not has_outputs:
                        continue
                topic = self._topic(change, part, self._pages[side].text_before(span))
                cells[topic].add(number)
                rows.setdefault(topic, span.start_row if side else self._first_row(number))
        cells["source"] -= edited
        for topic, words in _TOPICS.items():
            if cells[topic]:
                yield Notice(f"{words} changed in {_where(cells[topic])}.", rows[topic])

    @staticmethod
    def _topic(change: Change, part: Part, text_before: bytes) -> str:
        if part.cell and _COUNT.search(text_before):
            return "execution_count"
        is_known = part.cell and part.key in _TOPICS and change.kind != "move"
        return part.key if is_known or part.key == "outputs" else "metadata"

    def _new_cell_numbers(self) -> dict[int, int]:
        olds, news = (
            {row: number for number, row in enumerate(page.cell_rows, 1)} for page in self._pages
        )
        rows = dict(self.pairs)
        for change, (before, after) in self._spans.items():
            if change.kind == "move" and before and after:
                rows[before.start_row] = after.start_row
        return {0: 0} | {olds[i]: news[j] for i, j in rows.items() if i in olds and j in news}

    def _first_row(self, cell: int) -> int:
        return self.file_row(1, self._pages[1].cell_rows[cell - 1]) if cell else 0


def _where(cells: set[int]) -> str:
    places = ["the notebook"] * (0 in cells)
    if numbers := sorted(cells - {0}):
        places.append(listed("cell", numbers))
    return " and in ".join(places)


def notebook_view(
    before: bytes, after: bytes, diff: StructuralDiff, elsewhere: Sequence[Change]
) -> NotebookView | None:
    """None unless both sides are sound notebooks. The file is then shown as the JSON that it is."""
    if diff.mode != "structural" or set(diff.encodings) != {UTF_8}:
        return None
    old, new = _page(before), _page(after)
    return NotebookView((old, new), diff, elsewhere) if old and new else None


def _page(data: bytes) -> CellPage | None:
    source, profile, never = Source(data), resolve("ipynb"), Deadline(0)
    try:
        tree = LazyTree(source, profile, parse(source.text, profile, never), never)
    except Fallback:
        return None
    notebook = notebook_in(tree)
    is_sound = notebook and all(cell.block and cell.kind for cell in notebook.cells)
    if data and not is_sound:
        return None
    page = CellPage(source, notebook)
    # A NUL, or a CRLF that is spelled unusually, would not be drawn as it is.
    return None if page.source.is_binary or b"\r\n" in page.source.data else page
