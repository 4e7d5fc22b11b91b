"""Cutting a structural diff into the stretches of lines that a reader compares.

The tree says which lines keep which text, and that is used where it helps. Where it pairs only
scattered tokens, or shows more lines than a line diff would, the lines are compared as lines.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Final

from hostlib.diff.align.edited_lines import alike_lines
from hostlib.diff.align.rows import Passage, passages
from hostlib.lazy import regex
from hostlib.records import replace
from hostlib.syntax.spacing import has_same_characters, margin_of
from hostlib.view.aligned import AlignedView
from hostlib.view.by_line import LineComparer
from hostlib.view.labelled_moves import move_forms
from hostlib.view.marked_lines import MarkedLines, Stretch, marked_size
from hostlib.view.painting import Line, unmarked_text
from hostlib.view.word_marks import word_marks

# If less than this of their text is kept, lines share tokens only by chance.
_MIN_KEPT_SHARE: Final = 0.4
# Several lines that both lost and gained text must keep this much, or their marks are too scattered
# to read.
_MIN_SHARE_OF_REWRITE: Final = 0.55
# Marks on words replace those on tokens only if they cover at most this share as much.
_MAX_WORDS_SHARE: Final = 0.5
# Marks shorter than this are easy to read as they are, and are never replaced by word marks.
_SHORT_MARK_CHARS: Final = 8
_WORD: Final = regex(r"\w+")


def stretches_of(view: AlignedView) -> tuple[list[Stretch], MarkedLines]:
    """The stretches in order, and the marks that their lines are shown with."""
    alignment = view.alignment
    found = passages(alignment)
    # Which passages are kept does not depend on how the moves that leave them are shown.
    lines = MarkedLines(view, dict.fromkeys(alignment.level & set(alignment.moves), "in place"))
    kept = [passage for passage in found if _is_worth_pairing(lines, passage)]
    if moves := move_forms(view, kept):
        lines = MarkedLines(view, moves)
    _mark_parted_tokens_whole(lines, kept)
    by_line = LineComparer(lines)
    stretches = list(by_line.where_shorter(_cut(lines, by_line, found, set(kept))))
    _attach_rewrapped(lines, stretches)
    _show_whitespace_causes(lines, stretches)
    return stretches, lines


def _is_worth_pairing(lines: MarkedLines, passage: Passage) -> bool:
    if passage.is_line_by_line:
        return True
    olds = [lines.line((0, row)) for row in passage.before]
    news = [lines.line((1, row)) for row in passage.after]
    if not any(line.marks for line in (*olds, *news)):
        return bool(olds[0].text.strip())  # A blank line is paired with the lines around it.
    kept = _size(map(unmarked_text, olds))
    sizes = [
        _size(line.text for line in own if unmarked_text(line).strip()) for own in (olds, news)
    ]
    if len(olds) > 1 or len(news) > 1:
        is_rewrite = all(any(line.marks for line in own) for own in (olds, news))
        return kept >= (_MIN_SHARE_OF_REWRITE if is_rewrite else _MIN_KEPT_SHARE) * max(sizes)
    if alike_lines([olds[0].text], [news[0].text]):
        return True
    if _WORD.search(unmarked_text(olds[0])):
        return _start_with_one_word(olds[0], news[0]) or kept >= _MIN_KEPT_SHARE * min(sizes)
    # `}` is all kept in `if (a) { b() }`, but that is no reason to read one as the other.
    return kept >= _MIN_KEPT_SHARE * max(sizes)


def _size(texts: Iterable[str]) -> int:
    return sum(len(word) for text in texts for word in text.split())


def _start_with_one_word(old: Line, new: Line) -> bool:
    """True if two lines start with the same kept word, such as a key whose value changed."""
    words = [_WORD.search(text) for text in (old.text, new.text, unmarked_text(old))]
    return all(words) and len({word[0] for word in words if word}) == 1


def _mark_parted_tokens_whole(lines: MarkedLines, kept: Sequence[Passage]) -> None:
    """Mark a replaced token whole if its two lines are not shown together.

    Marks on just the words that differ make sense only beside the other form.
    """
    starts = [passage.before.start for passage in kept]
    marks = (mark for own in lines.marks.values() for mark in own if mark.kept)
    for change in {mark.change for mark in marks if mark.change is not None}:
        i, j = (lines.view.alignment.rows(change, side).start for side in (0, 1))
        passage = kept[bisect_right(starts, i) - 1] if kept else None
        if lines.labelled_moves((0, i)) or (passage and i in passage.before and j in passage.after):
            continue
        for place in ((0, i), (1, j)):
            lines.marks[place] = tuple(
                replace(mark, emphasised=False, kept=False) if mark.change == change else mark
                for mark in lines.marks[place]
            )


def _cut(
    lines: MarkedLines, by_line: LineComparer, found: Sequence[Passage], kept: set[Passage]
) -> Iterator[Stretch]:
    """Yield a stretch for each kept passage, and compare the lines between them by line."""
    old_at = new_at = 0
    for passage in found:
        stretch = Stretch("same", passage.before, passage.after)
        if passage in kept or lines.has_move(stretch):
            gap = range(old_at, passage.before.start), range(new_at, passage.after.start)
            yield from by_line.compare(Stretch("none", *gap))
            yield stretch if passage.is_line_by_line else _paired(lines, stretch)
            old_at, new_at = passage.before.stop, passage.after.stop
        elif any(place in lines.marks for place in stretch.places()):
            lines.mark_whole(stretch)
    old, new = (source.row_count for source in lines.view.alignment.sources)
    yield from by_line.compare(Stretch("none", range(old_at, old), range(new_at, new)))


def _paired(lines: MarkedLines, same: Stretch) -> Stretch:
    """Choose the pairing for lines that keep the same text, and adjust their marks to it."""
    moves = {
        lines.in_place_move_ends[place]
        for place in same.places()
        if place in lines.in_place_move_ends
    }
    if len(same.before) > 1 or len(same.after) > 1:
        lines.share_changes(same, moves)
        return same._replace(pairing="rewrapped")
    if not _differs(lines, same) and lines.may_compare_by_line(same):
        # Equal lines may have marks, as when a `}` now closes another block. Other edits show that.
        lines.unmark([same], within=same)
        return same
    is_respaced = bool(moves) and _is_respaced(lines, same, moves)
    lines.share_changes(same, moves if is_respaced else ())
    if (0, same.before.start) not in lines.changes:
        return same
    is_by_words = (is_respaced or _is_clearer_by_words(lines, same)) and lines.mark_words(same)
    return same._replace(pairing="words" if is_by_words else "tokens")


def _differs(lines: MarkedLines, stretch: Stretch) -> bool:
    if stretch.pairing != "same":
        return True
    return lines.text_as_saved((0, stretch.before[0])) != lines.text_as_saved((1, stretch.after[0]))


def _is_respaced(lines: MarkedLines, pair: Stretch, moves: set[int]) -> bool:
    """True if a line's own whitespace moved its code to another parent, and should be marked.

    A new margin on a move of several lines gets a label instead.
    """
    old, new = map(lines.text, pair.places())
    if lines.has_move(pair):
        return False
    if lines.columns_matter and margin_of(old) != margin_of(new):
        return all(len(lines.view.alignment.rows(move, 1)) == 1 for move in moves)
    return lines.marks.keys().isdisjoint(pair.places()) and old.strip() != new.strip()


def _is_clearer_by_words(lines: MarkedLines, pair: Stretch) -> bool:
    """True if the tree marks much that both lines have, as in a call that lost its wrapper."""
    old, new = map(lines.line, pair.places())
    sizes = marked_size(old.marks), marked_size(new.marks)
    if min(sizes) < _SHORT_MARK_CHARS or not lines.may_compare_by_line(pair):
        return False
    marks = word_marks(old.text, new.text)
    return marks is not None and 0 < sum(map(marked_size, marks)) <= _MAX_WORDS_SHARE * sum(sizes)


def _attach_rewrapped(lines: MarkedLines, stretches: Sequence[Stretch]) -> None:
    """Show the old lines of code that was only wrapped anew, if it borders on an edit to code.

    They may be a part of the same statement, which could not be read without them.
    """
    edits = enumerate(lines.view.alignment.edits)
    comments = {index for index, edit in edits if edit.aspect == "comments"}
    for one, other in pairwise(stretches):
        for stretch, beside, end in ((one, other, 0), (other, one, -1)):
            if stretch.pairing == "rewrapped" and (0, stretch.before[0]) not in lines.changes:
                nearest = [(side, rows[end]) for side, rows in enumerate(beside.sides) if rows]
                edited = (lines.changes[p] for p in nearest if lines.is_edited_in_place(p))
                lines.share_changes(stretch, frozenset[int]().union(*edited) - comments)


def _show_whitespace_causes(lines: MarkedLines, stretches: list[Stretch]) -> None:
    """For a change that no line shows, show the whitespace above it, which may have caused it.

    A statement can change blocks while its own lines stay as they were.
    """
    view, alignment = lines.view, lines.view.alignment
    shown = frozenset[int]().union(*set(lines.changes.values()))
    unseen = [
        index
        for index, change in enumerate(view.diff.changes)
        if index not in shown and view.is_marked(change) and not _is_shifted(lines, index)
    ]
    texts = (source.text for source in alignment.sources)
    if not unseen or not (lines.columns_matter or has_same_characters(*texts)):
        return
    differing = [index for index, stretch in enumerate(stretches) if _differs(lines, stretch)]
    starts = [[stretches[index].sides[side].start for index in differing] for side in (0, 1)]
    for change in unseen if differing else ():
        side = 1 if alignment.edits[change].after else 0
        if rows := alignment.rows(change, side):
            index = differing[max(bisect_right(starts[side], rows.start) - 1, 0)]
            if lines.changes.keys().isdisjoint(stretches[index].places()):
                stretches[index] = stretches[index]._replace(pairing="none")
                lines.share_changes(stretches[index], [change])
                lines.mark_whole(stretches[index])


def _is_shifted(lines: MarkedLines, change: int) -> bool:
    """True for moved code that gets a label for its new margin."""
    rows = [lines.view.alignment.rows(change, side) for side in (0, 1)]
    margins = {margin_of(lines.text((side, own[0]))) for side, own in enumerate(rows) if own}
    return lines.columns_matter and change in lines.moves and len(margins) > 1
