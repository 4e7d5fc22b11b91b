"""The aligned view of a notebook: its cells as source, and all else summed up in notices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Final

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.notices import Notice, listed
from hostlib.diff.align.pages import on_pages
from hostlib.diff.result import Change, Span, StructuralDiff
from hostlib.diff.spans import from_changes, to_spans
from hostlib.lazy import regex
from hostlib.records import replace
from hostlib.syntax.cell_page import NotebookMember
from hostlib.view.aligned import AlignedView

#: What a notice calls each key of a cell, in the order of the notices. Any other key counts as
#: metadata.
_TOPICS: Final = {
    "source": "The layout of the source",
    "outputs": "Outputs",
    "attachments": "Attachments",
    "execution_count": "Execution counts",
    "metadata": "Metadata",
}
# An output repeats its cell's count.
_COUNT: Final = regex(rb'"execution_count"\s*:\s*\Z')
_NO_OUTPUTS: Final = len(b'"outputs": []')


class NotebookView(AlignedView):
    """A view of notebooks as pages. Rows and spans are the pages', but `changes` are the file's."""

    def __init__(self, files: Alignment, diff: StructuralDiff, elsewhere: Sequence[Change]) -> None:
        """`files` is the alignment of the JSON, with its pages."""
        assert files.pages
        self._files, self.pages, self.diff = files, files.pages, diff
        in_file = super().span_here
        here = [
            replace(change, before=in_file(change, 0), after=in_file(change, 1))
            for change in elsewhere
        ]
        edits = [*files.edits, *from_changes(*files.sources, here).edits]
        edits = [on_pages(edit, files.pages) for edit in edits]
        old, new = (page.source for page in files.pages)
        olds = to_spans([edit.before for edit in edits], diff.path_a, old)
        news = to_spans([edit.after for edit in edits], diff.path_b, new)
        self._spans = {
            change: spans
            for change, *spans in zip((*diff.changes, *elsewhere), olds, news, strict=True)
            if any(spans)
        }
        alignment = Alignment(old, new, edits[: len(diff.changes)])
        super().__init__(old.data, new.data, diff, elsewhere, alignment=alignment)
        self.notices = tuple(self._summed_up())

    def span_here(self, change: Change, side: int) -> Span | None:
        return self._spans[change][side] if change in self._spans else None

    def file_row(self, side: int, row: int) -> int:
        return self.pages[side].file_row(row)

    def as_shown(self, change: Change) -> Change | None:
        if change not in self._spans:
            return None
        before, after = (
            page.source.shown(span.start_byte, span.end_byte) if span else None
            for page, span in zip(self.pages, self._spans[change], strict=True)
        )
        return replace(change, before_text=before, after_text=after)

    def _summed_up(self) -> Iterator[Notice]:
        # Each topic has its cells, by their numbers on the after side, and its first row in the
        # file.
        cells: dict[str, set[int]] = defaultdict(set)
        rows: dict[str, int] = {}
        edited: set[int] = set()
        numbers = self._new_cell_numbers()
        for change, edit in zip(self.diff.changes, self._files.edits, strict=True):
            side, place = (1, edit.after) if edit.after else (0, edit.before)
            assert place
            file, start = self._files.sources[side], place[0]
            is_shown = change in self._spans
            for part in self.pages[side].parts_in(place):
                if (number := part.cell if side else numbers.get(part.cell)) is None:
                    continue  # The cell is gone, and that is shown.
                if is_shown:
                    edited.add(number)
                    has_outputs = part.key == "outputs" and part.end - part.start > _NO_OUTPUTS
                    if change.kind == "move" or not has_outputs:
                        continue
                topic = self._topic(change, part, file.text[max(start - 40, 0) : start])
                cells[topic].add(number)
                rows.setdefault(topic, file.row_at(start) if side else self._first_row(number))
        cells["source"] -= edited
        for topic, words in _TOPICS.items():
            if cells[topic]:
                yield Notice(f"{words} changed in {_where(cells[topic])}.", rows[topic])

    @staticmethod
    def _topic(change: Change, part: NotebookMember, text_before: bytes) -> str:
        if part.cell and _COUNT.search(text_before):
            return "execution_count"
        is_known = part.cell and part.key in _TOPICS and change.kind != "move"
        return part.key if is_known or part.key == "outputs" else "metadata"

    def _new_cell_numbers(self) -> dict[int, int]:
        olds, news = (
            {row: number for number, row in enumerate(page.cell_rows, 1)} for page in self.pages
        )
        rows = dict(self.pairs)
        for change, (before, after) in self._spans.items():
            if change.kind == "move" and before and after:
                rows[before.start_row] = after.start_row
        return {0: 0} | {olds[i]: news[j] for i, j in rows.items() if i in olds and j in news}

    def _first_row(self, cell: int) -> int:
        return self.file_row(1, self.pages[1].cell_rows[cell - 1]) if cell else 0


def _where(cells: set[int]) -> str:
    places = ["the notebook"] if 0 in cells else []
    if numbers := sorted(cells - {0}):
        places.append(listed("cell", numbers))
    return " and in ".join(places)
