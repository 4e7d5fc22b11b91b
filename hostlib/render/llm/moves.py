"""What a file's moves need said of them, and the old forms of the lines that moved."""

from collections import defaultdict, deque

from hostlib.diff.result import Span
from hostlib.render.llm.inline import kept_text
from hostlib.view import AlignedView, Line


class Moves:
    def __init__(self, view: AlignedView) -> None:
        self._view = view
        #: By side and row, the moves that are told there: where they end up, if that is this file.
        self.starting: dict[tuple[int, int], list[int]] = defaultdict(list)
        #: By a moved line's new row, its old form if that has an edit. The two are written as one.
        self.old_forms: dict[int, Line] = {}
        self.told_old_rows: set[int] = set()
        for index, change in enumerate(view.changes):
            if change.kind == "move" and view.is_marked(change):
                before, after = (view.span_here(change, side) for side in (0, 1))
                if span := after or before:
                    self.starting[int(after is not None), span.start_row].append(index)
                if before and after:
                    self._pair_lines(before, after)

    def _pair_lines(self, before: Span, after: Span) -> None:
        edited: dict[str, deque[Line]] = defaultdict(deque)
        for line in self._lines(0, before):
            if line.row not in self.told_old_rows and (kept := kept_text(line)):
                edited[kept].append(line)
        for line in self._lines(1, after):
            if line.row not in self.old_forms and (olds := edited.get(kept_text(line))):
                old = olds.popleft()
                if any(mark.kind != "move" for mark in (*old.marks, *line.marks)):
                    self.old_forms[line.row] = old
                    self.told_old_rows.add(old.row)

    def _lines(self, side: int, span: Span) -> list[Line]:
        rows = range(span.start_row, min(span.last_row + 1, len(self._view.lines(side))))
        return [self._view.line(side, row) for row in rows]
