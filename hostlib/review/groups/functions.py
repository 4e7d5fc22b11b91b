"""Functions that were extracted or inlined.

Code moved into a new function, and the place that it left now calls that. Inlining is the same
with the sides exchanged. The group has only the moves: the new head, the call and what differs
inside are for the reader to check.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Final

from hostlib.diff.result import Span
from hostlib.lazy import cached_property
from hostlib.records import NamedTuple
from hostlib.review.analysis.boilerplate import (
    MIN_DISTINCTIVE_WORDS,
    distinctive_words,
    line_counts,
)
from hostlib.review.groups.candidates import ChangeKey, ComparedFile, GroupCandidate, quoted_list
from hostlib.review.results.review import CrossFileMove, Enclosing, Phrase, Quote
from hostlib.syntax.languages import resolve
from hostlib.syntax.names import CALLABLES
from hostlib.syntax.node import split_words
from hostlib.syntax.source import to_bytes
from hostlib.syntax.spacing import without_layout

_HEAD_CHARS: Final = 40
# A few words are enough for an extraction if they are this share of the function's body.
_MOST_OF_BODY: Final = 0.5


class _FunctionSide:
    """A file's edits, seen from the side that has the function: 1 if extracted, 0 if inlined."""

    def __init__(self, file: ComparedFile, side: int) -> None:
        self.file, self._side = file, side

    def function_around(self, span: Span) -> Enclosing | None:
        """The function that holds a span, if only this side has it."""
        functions = self._own_functions
        index = bisect_right(functions, span.start_byte, key=lambda each: each.span.start_byte)
        is_held = index > 0 and span.end_byte <= functions[index - 1].span.end_byte
        return functions[index - 1] if is_held else None

    def calls(self, definition: str | None, function: Enclosing) -> bool:
        """True if an edit in a definition names a function."""
        if (definition or "").endswith(function.name):
            return False  # It is the same function, and was only rewritten.
        return not self._words[definition].isdisjoint(split_words(to_bytes(function.name))[-1:])

    def has_inner_function(self, definition: str | None, function: Enclosing) -> bool:
        """True if a definition has an inner function of that name, which its calls then mean."""
        return f"{definition}.{function.name}" in self._words

    def changes_in(self, whole: Span) -> Iterator[ChangeKey]:
        spans, furthest_ends = self._ordered_spans
        first = bisect_right(furthest_ends, whole.start_byte)
        for _, end, index in spans[first : bisect_left(spans, (whole.end_byte,))]:
            if whole.start_byte < end:
                yield self.file.number, index

    def changes_around(
        self, moves: Sequence["_FunctionMove"], function: Enclosing
    ) -> Iterator[ChangeKey]:
        """Yield the changes that put a call in place of the moved code.

        They are the moves, the calls, the changes on the same lines, and those right beside them.
        """
        alignment, name = self.file.alignment, to_bytes(function.name)
        callers, found = {move.caller for move in moves}, {move.key[1] for move in moves}
        in_callers = {index for caller in callers for index in self._by_definition.get(caller, ())}
        seeds = found | {index for index in in_callers if name in self._text(index)}
        for side, by_row in enumerate(self._by_row):
            rows = {row for index in seeds for row in alignment.rows(index, side)}
            found.update(*(by_row[row] for row in rows))
        slots = {slot for index in found for slot in self._slots_of.get(index, ())}
        found.update(*(slot & in_callers for slot in slots))
        return ((self.file.number, index) for index in found)

    def text_at(self, span: Span) -> bytes:
        data = (self.file.review.before, self.file.review.after)[self._side]
        return data[span.start_byte : span.end_byte]

    @cached_property
    def kept_lines(self) -> Counter[bytes]:
        """The lines that both sides have."""
        old, new = map(line_counts, self.file.alignment.sources)
        return old & new

    @cached_property
    def _ordered_spans(self) -> tuple[list[tuple[int, int, int]], list[int]]:
        """The start, end and index of each change on this side, and the furthest end up to each."""
        spans = sorted(
            (span.start_byte, span.end_byte, index)
            for index, change in enumerate(self.file.changes)
            if (span := (change.before, change.after)[self._side])
        )
        return spans, list(accumulate((end for _, end, _ in spans), max))

    @cached_property
    def _by_definition(self) -> dict[str | None, list[int]]:
        changes: dict[str | None, list[int]] = defaultdict(list)
        for index, note in enumerate(self.file.review.notes):
            changes[note.definition].append(index)
        return changes

    @cached_property
    def _by_row(self) -> list[dict[int | None, list[int]]]:
        return [self.file.alignment.edits_by_row(side) for side in (0, 1)]

    @cached_property
    def _slots_of(self) -> dict[int, list[frozenset[int]]]:
        """For each change, the runs of adjacent changes that it is in. A move has two."""
        slots: dict[int, list[frozenset[int]]] = defaultdict(list)
        for edits in (frozenset(slot.edits) for slot in self.file.alignment.slots()):
            for index in edits:
                slots[index].append(edits)
        return slots

    @cached_property
    def _own_functions(self) -> list[Enclosing]:
        found = {
            function
            for index, note in enumerate(self.file.review.notes)
            if self.file.changes[index].kind == ("delete", "insert")[self._side]
            and (function := note.enclosing)
            and function.kind in CALLABLES
            and function.side == ("before", "after")[self._side]
            and self._has_head(index, function)
        }
        return sorted(found, key=lambda function: function.span.start_byte)

    @cached_property
    def _words(self) -> dict[str | None, set[bytes]]:
        words: dict[str | None, set[bytes]] = defaultdict(set)
        for index, note in enumerate(self.file.review.notes):
            if self.file.changes[index].kind != "move":
                words[note.definition].update(split_words(self._text(index)))
        return words

    def _has_head(self, index: int, function: Enclosing) -> bool:
        """True if a change's text holds a function's head, and so adds or removes the function.

        Only the start of the signature is sought, since `signature` leaves out comments.
        """
        return without_layout(to_bytes(function.signature[:_HEAD_CHARS])) in without_layout(
            self._text(index)
        )

    def _text(self, index: int) -> bytes:
        return self.file.alignment.texts(index)[self._side]


class _FunctionMove(NamedTuple):
    """A move that may have gone into an extracted function, or come out of an inlined one."""

    key: ChangeKey
    #: The file and the span of the end that may lie in the function.
    home: _FunctionSide
    span: Span
    #: The file and the definition of the other end, which should call the function.
    caller_file: _FunctionSide
    caller: str | None
    between_files: CrossFileMove | None = None
    #: The definition around `span`, if both ends are in one file.
    holder: str | None = None


def extractions(
    files: Sequence[ComparedFile], between: Sequence[CrossFileMove]
) -> Iterator[GroupCandidate]:
    for side in (1, 0):
        sides = [_FunctionSide(file, side) for file in files]
        by_function: dict[Enclosing, list[_FunctionMove]] = defaultdict(list)
        for move in (*_moves_within(sides, side), *_moves_between(sides, between, side)):
            function = move.home.function_around(move.span)
            if function and _is_called(function, move):
                by_function[function].append(move)
        # Overloads, and copies of a file, have the same title and so make one group.
        by_title: dict[tuple[str, Phrase], list[_FunctionMove]] = defaultdict(list)
        companions: dict[tuple[str, Phrase], set[ChangeKey]] = defaultdict(set)
        for function, moves in by_function.items():
            if _is_made_of(function, moves):
                callers = quoted_list(list(dict.fromkeys(map(_caller, moves))))
                by_title[function.name, callers] += moves
                companions[function.name, callers].update(_companions(function, moves))
        for (name, callers), moves in by_title.items():
            keys = [move.key for move in moves]
            far = [move.between_files for move in moves if move.between_files]
            verb, preposition = ("Extracted ", " from ") if side else ("Inlined ", " into ")
            summary = verb, Quote(name), preposition, *callers
            needed = frozenset(companions[name, callers])
            yield GroupCandidate(
                "extract" if side else "inline", summary, keys, moves=far, companions=needed
            )


def _companions(function: Enclosing, moves: list[_FunctionMove]) -> Iterator[ChangeKey]:
    """The rest of the function, and the edits that put its call where the code was."""
    yield from moves[0].home.changes_in(function.span)
    for caller_file in dict.fromkeys(move.caller_file for move in moves):
        own = [move for move in moves if move.caller_file is caller_file]
        yield from caller_file.changes_around(own, function)


def _is_called(function: Enclosing, move: _FunctionMove) -> bool:
    is_inner = (move.holder or "").startswith(f"{move.caller}.")
    is_shadowed = not is_inner and move.caller_file.has_inner_function(move.caller, function)
    return not is_shadowed and move.caller_file.calls(move.caller, function)


def _is_made_of(function: Enclosing, moves: list[_FunctionMove]) -> bool:
    """True if a function was made of the moved code, and does not merely share some boilerplate."""
    if any(move.between_files for move in moves):
        return True  # Boilerplate alone never moves between files.
    home = moves[0].home
    conventions = resolve(home.file.analysis.diff.language).conventions
    words: set[bytes] = set()
    for move in moves:
        # One of the kept copies of a line is the one that moved.
        texts = home.file.alignment.texts(move.key[1])
        words |= distinctive_words(texts, conventions, lambda line: home.kept_lines[line] - 1)
    moved = sum(len(without_layout(home.text_at(move.span))) for move in moves)
    whole, head = map(without_layout, (home.text_at(function.span), to_bytes(function.signature)))
    is_most = moved >= _MOST_OF_BODY * (len(whole) - len(head))
    return len(words) >= (1 if is_most else MIN_DISTINCTIVE_WORDS)


def _caller(move: _FunctionMove) -> str:
    return move.caller or move.caller_file.file.review.path


def _moves_within(sides: list[_FunctionSide], side: int) -> Iterator[_FunctionMove]:
    for each in sides:
        file = each.file
        for index, (change, facts) in enumerate(
            zip(file.changes, file.analysis.facts, strict=True)
        ):
            if change.kind == "move" and change.before and change.after:
                span, places = (change.before, change.after)[side], (facts.origin, facts.definition)
                key = file.number, index
                yield _FunctionMove(
                    key=key,
                    home=each,
                    span=span,
                    caller_file=each,
                    caller=places[1 - side],
                    holder=places[side],
                )


def _moves_between(
    sides: list[_FunctionSide], moves: Sequence[CrossFileMove], side: int
) -> Iterator[_FunctionMove]:
    """Yield the statements that moved between files. Each is keyed by the caller's change."""
    homes = {(s.file.analysis.diff.path_a, s.file.analysis.diff.path_b)[side]: s for s in sides}
    ends = {(move.after, move.before)[side]: move for move in moves if not move.name}
    for each in sides if ends else ():
        file = each.file
        for index, (change, note) in enumerate(zip(file.changes, file.review.notes, strict=True)):
            own = (change.after, change.before)[side]
            if note.moved_across_files and own and (move := ends.get(own)):
                key, span = (file.number, index), (move.before, move.after)[side]
                yield _FunctionMove(
                    key=key,
                    home=homes[span.path],
                    span=span,
                    caller_file=each,
                    caller=note.definition,
                    between_files=move,
                )
