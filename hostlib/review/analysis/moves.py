"""Finding code that moved between files: what one file lost, matched with what another gained."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Sequence
from typing import Final

from hostlib.diff.edit import Range
from hostlib.diff.matching.recognition import Distance, far_offers, is_recognisable
from hostlib.lazy import cached_property, regex
from hostlib.review.analysis.boilerplate import (
    MIN_DISTINCTIVE_WORDS,
    distinctive_words,
    line_counts,
)
from hostlib.review.analysis.file import Analysis
from hostlib.review.analysis.move_candidates import MoveCandidate
from hostlib.syntax.languages import resolve
from hostlib.syntax.node import TreelessCode, split_words

# A definition's name and head are evidence too, so it needs fewer distinctive words.
_MIN_DEFINITION_WORDS: Final = 2
_BLANKS: Final = regex(rb"\s*")


class MoveFile:
    """One side of a file, and the ranges of it that a move has been found for."""

    def __init__(self, number: int, side: int, analysis: Analysis) -> None:
        self.number, self.analysis = number, analysis
        self.path = (analysis.diff.path_a, analysis.diff.path_b)[side]
        self.source = analysis.alignment.sources[side]
        self._other_side = analysis.alignment.sources[1 - side]
        self.taken: list[Range] = []

    @cached_property
    def other_lines(self) -> Counter[bytes]:
        """The line counts of the file's other side: after the code left, or before it came."""
        return line_counts(self._other_side)

    @cached_property
    def words(self) -> list[set[bytes]]:
        """The words that the file's edits removed, and the words that they added."""
        alignment = self.analysis.alignment
        texts = [alignment.texts(index) for index in range(len(alignment.edits))]
        return [set(split_words(b" ".join(each[side] for each in texts))) for side in (0, 1)]


class MoveEnd(TreelessCode):
    """A place where a move may start or stop. It fits the matcher's `Code` protocol."""

    def __init__(self, file: MoveFile, node: MoveCandidate) -> None:
        self.file, self.node = file, node
        # The family is a part of the kind, so that code never moves between unrelated languages.
        self.kind = f"{node.family} {node.kind}"
        self.name = node.name.encode() if node.name else None
        self.is_definition, self.is_statement = node.name is not None, True

    def is_free(self) -> bool:
        """True if this code overlaps no move that was already found."""
        (start, end), taken = self.node.file_range, self.file.taken
        index = bisect_left(taken, (end, 0))
        return index == 0 or taken[index - 1][1] <= start

    def touches_a_move(self) -> bool:
        """True if only whitespace separates this code from code that has moved."""
        (start, end), taken = self.node.file_range, self.file.taken
        index = bisect_left(taken, (end, 0))
        gaps = [(stop, start) for _, stop in taken[max(index - 1, 0) : index]]
        gaps += [(end, first) for first, _ in taken[index : index + 1]]
        return any(_BLANKS.fullmatch(self.file.source.text, *gap) for gap in gaps)

    def take(self) -> None:
        insort(self.file.taken, self.node.file_range)

    @property
    def text(self) -> bytes:
        return (self.node.block or self.file.source).text[slice(*self.node.range)]


def find_moves(files: Sequence[Analysis]) -> list[tuple[MoveEnd, MoveEnd]]:
    """Pair deleted nodes with nodes inserted in other files, best first and without overlaps."""
    if not (any(each.gone for each in files) and any(each.new for each in files)):
        return []
    gone, new = [], []
    for number, analysis in enumerate(files):
        old_file, new_file = MoveFile(number, 0, analysis), MoveFile(number, 1, analysis)
        gone += [MoveEnd(old_file, node) for node in analysis.gone]
        new += [MoveEnd(new_file, node) for node in analysis.new]
    moves, boilerplate = [], []

    def take(old: MoveEnd, other: MoveEnd) -> None:
        old.take()
        other.take()
        moves.append((old, other))

    for offer in far_offers(gone, new, MoveEnd.is_free):
        old, other, _ = offer
        if old.file.number != other.file.number and is_recognisable(offer, _distance(old, other)):
            if _is_boilerplate(old, other):
                boilerplate.append((old, other))
            else:
                take(old, other)
    # Boilerplate proves no move, but it goes along with the code above or below it.
    boilerplate.sort(key=lambda ends: (ends[0].file.number, ends[0].node.file_range))
    for ends in (*boilerplate, *reversed(boilerplate)):
        if all(end.is_free() and end.touches_a_move() for end in ends):
            take(*ends)
    return moves


def _is_boilerplate(old: MoveEnd, new: MoveEnd) -> bool:
    words = distinctive_words(
        (old.text, new.text),
        resolve(new.node.language).conventions,
        lambda line: old.file.other_lines[line] + new.file.other_lines[line],
    )
    return len(words) < (_MIN_DEFINITION_WORDS if new.name else MIN_DISTINCTIVE_WORDS)


def _distance(old: MoveEnd, new: MoveEnd) -> Distance:
    """Choose how strict the match is. Less evidence is needed for an extraction or an inlining.

    There, the file that lost the code now calls the function that has it, or the reverse.
    """
    is_called = new.node.function in old.file.words[1] or old.node.function in new.file.words[0]
    return Distance.FAR if is_called else Distance.OTHER_FILE
