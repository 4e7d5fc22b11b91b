"""What moved code lost on its way, so that its new end can say so.

A deletion has a mark at the old end only, which may be in another file. Both ends of a move keep
the same characters, whitespace aside, so a count of those finds the same spot at the new end.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from hostlib.diff.result import Change, Span
from hostlib.records import NamedTuple
from hostlib.view import AlignedView, Line, Mark
from hostlib.view.readable import ReadableDiff


class Loss(NamedTuple):
    """A deletion inside moved code."""

    #: How many characters the move keeps before the deletion, whitespace aside.
    offset: int
    span: Span
    #: The deleted text, as a row and a text for each line.
    pieces: list[tuple[int, str]]


def losses_by_move(diff: ReadableDiff) -> dict[Change, list[Loss]]:
    """Return the deletions inside each move, in order, except those that a group explains."""
    view, owners = diff.view, _innermost_moves(diff)
    folded_rows = {diff.pairs[index][0] for index in diff.folded}
    kept, losses = Counter[int](), dict[int, Loss]()
    for line, mark in _marks_in(view, 0, set(owners.values())):
        assert mark.change is not None
        text, span = line.text[mark.start : mark.end].strip(), view.changes[mark.change].before
        if mark.kind == "move":
            kept[mark.change] += _printed_length(text)
        elif mark.kind == "delete" and mark.change in owners and line.row not in folded_rows:
            assert span
            loss = losses.setdefault(mark.change, Loss(kept[owners[mark.change]], span, []))
            if text:
                loss.pieces.append((line.row, text))
    found = defaultdict(list)
    for number, loss in losses.items():
        if loss.pieces:
            found[view.changes[owners[number]]].append(loss)
    return found


def place_losses(view: AlignedView, losses: Mapping[Change, list[Loss]]) -> dict[int, list[Loss]]:
    """Return the losses by the new row that has the last kept character before each."""
    waiting: dict[int | None, list[Loss]] = {
        number: losses[change][::-1]
        for number, change in enumerate(view.changes)
        if change.kind == "move" and change in losses
    }
    kept, found = Counter[int | None](), defaultdict(list)
    for line, mark in _marks_in(view, 1, {number for number in waiting if number is not None}):
        if mark.kind == "move" and (own := waiting.get(mark.change)):
            kept[mark.change] += _printed_length(line.text[mark.start : mark.end])
            while own and own[-1].offset <= kept[mark.change]:
                found[line.row].append(own.pop())
    return dict(found)


def _innermost_moves(diff: ReadableDiff) -> dict[int, int]:
    """For each edit in code that is shown as moved, its move. Both are indexes into the changes."""
    view, forms = diff.view, diff.move_forms
    spans = sorted(
        (span.start_byte, -span.end_byte, change.kind != "move", number)
        for number, change in enumerate(view.changes)
        if (span := change.before) and span.path == view.diff.path_a
    )
    owners: dict[int, int] = {}
    #: The moves around the present place: where each ends, and its index if it is shown as moved.
    around: list[tuple[int, int | None]] = []
    for _, minus_end, is_edit, number in spans:
        while around and around[-1][0] < -minus_end:
            around.pop()
        outer, form = around[-1][1] if around else None, forms.get(number)
        if not is_edit:
            is_shown = form == "labelled" or (form == "in place" and outer is not None)
            around.append((-minus_end, number if is_shown else None))
        elif outer is not None:
            owners[number] = outer
    return owners


def _marks_in(view: AlignedView, side: int, changes: set[int]) -> Iterator[tuple[Line, Mark]]:
    """All the marks on the lines of some changes, in order."""
    spans = filter(None, (view.span_here(view.changes[number], side) for number in changes))
    row_count = len(view.lines(side))
    rows = {row for span in spans for row in range(span.start_row, span.last_row + 1)}
    for line in (view.line(side, row) for row in sorted(rows) if row < row_count):
        yield from ((line, mark) for mark in line.marks if mark.change is not None)


def _printed_length(text: str) -> int:
    return sum(map(len, text.split()))
