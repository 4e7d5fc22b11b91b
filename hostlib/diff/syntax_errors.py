"""Where each side fails to parse, and whether the change brought that about.

A grammar refuses some valid code, so errors are of three sorts. An error that both sides have says
nothing about the change. An error on one side may be a mistake, or syntax that the grammar lacks.
Only an error that `confirmed_errors.py` finds evidence for is reported as the author's.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import Final, Literal

import tree_sitter

from hostlib.diff.confirmed_errors import confirmed_error_row
from hostlib.diff.reparsing import changed_lines
from hostlib.diff.result import SyntaxProblem
from hostlib.lazy import cached_property, regex
from hostlib.records import NamedTuple
from hostlib.syntax.node import SyntaxTree
from hostlib.syntax.parsing import Deadline, parse
from hostlib.syntax.source import Range

#: The most errors that are listed for each side. The macros of one C header can make thousands.
_MAX_LISTED: Final = 20
# How far from an error the ends of its statement, or the next token, are sought.
_REACH_BYTES: Final = 400
# How much of one failure is searched for macros. Failures nest, so to search the whole of each
# would take quadratic time.
_MAX_SEARCHED_BYTES: Final = 4000
# A parser recovers from a typo within this many lines. It does not from an open bracket, which
# `confirmed_errors.py` finds by counting.
_MAX_RECOVERY_ROWS: Final = 3
_WORD: Final = regex(rb"\w+")
_STATEMENT_END: Final = regex(rb"[;{}](?: */[/*].*)?\n")
# A directive that stands between two statements breaks neither.
_STATEMENT_START: Final = regex(rb"(?:%s|\A)(?:\s*#.*\n)*" % _STATEMENT_END.pattern)
_LAST_WORD: Final = regex(rb"(?<!\w)(\w++)\W*+\Z")


class SyntaxErrors(NamedTuple):
    listed: tuple[SyntaxProblem, ...] = ()
    #: One side has an error that the other lacks.
    differ: bool = False


def syntax_errors(old: SyntaxTree, new: SyntaxTree, deadline: Deadline) -> SyntaxErrors:
    if not (old.has_error or new.has_error):
        return SyntaxErrors()
    before, after = _FailedSide("before", old), _FailedSide("after", new)
    sides = before.errors_beside(after, deadline), after.errors_beside(before, deadline)
    return SyntaxErrors(
        errors_to_report([error for side in sides for error in side.listed]),
        any(side.differ for side in sides),
    )


def errors_to_report(errors: list[SyntaxProblem]) -> tuple[SyntaxProblem, ...]:
    """Keep one error for each line, up to a limit, with the after side's first.

    Within a side, confirmed errors come first, and then the other introduced ones.
    """
    ordered = sorted(errors, key=lambda each: (not each.confirmed, not each.introduced, each.line))
    by_line: dict[str, dict[int, SyntaxProblem]] = {"after": {}, "before": {}}
    for each in ordered:
        by_line[each.side].setdefault(each.line, each)
    return tuple(each for side in by_line.values() for each in islice(side.values(), _MAX_LISTED))


class _Failure(NamedTuple):
    """An ERROR node, or a place where a token is missing."""

    raw: tree_sitter.Node
    parent: tree_sitter.Node
    rows: range
    #: No ERROR node holds it.
    is_outermost: bool

    @property
    def is_wide(self) -> bool:
        return self.raw.end_point[0] - self.raw.start_point[0] > _MAX_RECOVERY_ROWS


class _FailedSide:
    """The places where one side fails to parse, if any."""

    def __init__(self, name: Literal["before", "after"], tree: SyntaxTree) -> None:
        self._name, self._tree = name, tree
        self._failures = list(_failures(tree.raw_root)) if tree.has_error else []
        self._failed_rows = sorted({row for each in self._failures for row in each.rows})

    def errors_beside(self, other: "_FailedSide", deadline: Deadline) -> SyntaxErrors:
        if not self._failures:
            return SyntaxErrors()
        lines = _LineMap(other._tree.text, self._tree.text)
        first_line, is_after = self._tree.source.lines_above + 1, self._name == "after"
        failures = deadline.checking(self._failures)
        unshared = [each for each in failures if not other._fails_at(lines.origin(each.rows))]
        if self._tree.profile.conventions.has_macros and other._tree.source.exists:
            if other._failures:
                unshared = [
                    each for each in unshared if not self._is_side_effect(each, other, lines)
                ]
            unshared = self._not_from_macros(unshared, deadline)
        own = [lines.first_edited(each.rows) for each in unshared]
        shared = set(self._failures) - set(unshared)
        found = [SyntaxProblem(self._name, first_line + row, introduced=is_after) for row in own]
        found += (
            SyntaxProblem(self._name, first_line + each.rows.start, introduced=False)
            for each in shared
            if each.is_outermost
        )
        sure_row = confirmed_error_row(self._tree, other._tree, own, deadline)
        if sure_row is not None:
            found.append(SyntaxProblem(self._name, first_line + sure_row, is_after, confirmed=True))
        return SyntaxErrors(tuple(found), differ=bool(own) or sure_row is not None)

    def _fails_at(self, rows: range) -> bool:
        index = bisect_left(self._failed_rows, rows.start)
        return index < len(self._failed_rows) and self._failed_rows[index] < rows.stop

    def _is_side_effect(self, failure: _Failure, other: "_FailedSide", lines: "_LineMap") -> bool:
        """True if a failure is likely an old one that the parser now recovers from differently.

        Where macros make a parser fail, any edit can change how it recovers, even far away.
        """
        return (
            (failure.is_wide and lines.are_kept(failure.rows[:1]))
            or lines.are_kept(self._rows_with_neighbours(failure))
            or self._signature(failure) in other._signatures
        )

    def _rows_with_neighbours(self, failure: _Failure) -> range:
        """A failure's rows, widened to the tokens on both sides, where the mistake often is."""
        text, (start, end) = self._tree.text, failure.raw.byte_range
        above, below = text[max(start - _REACH_BYTES, 0) : start], text[end : end + _REACH_BYTES]
        rows_above = above[len(above.rstrip()) :].count(b"\n")
        rows_below = below[: -len(below.lstrip()) or None].count(b"\n")
        return range(max(failure.rows.start - rows_above, 0), failure.rows.stop + rows_below)

    @cached_property
    def _signatures(self) -> set[tuple[str, str, bytes]]:
        return set(map(self._signature, self._failures))

    def _signature(self, failure: _Failure) -> tuple[str, str, bytes]:
        """The kinds and the leading word of a failure, which two uses of one macro share."""
        text, start = self._tree.text, failure.parent.start_byte
        if failure.parent.start_point[0] < failure.rows.start:
            start = failure.raw.start_byte
        word = _WORD.match(text, start) or _LAST_WORD.search(
            text, max(start - _REACH_BYTES, 0), start
        )
        return failure.parent.type, failure.raw.type, word[word.lastindex or 0] if word else b""

    def _macros_at(self, failure: _Failure) -> list[Range]:
        """The ranges of the macros in the statement that holds a failure."""
        text, at = self._tree.text, failure.raw.start_byte
        end = min(failure.raw.end_byte, at + _MAX_SEARCHED_BYTES)
        first, last = max(at - _REACH_BYTES, 0), end + _REACH_BYTES
        boundary = _STATEMENT_END if text.startswith((b"else", b"}"), at) else _STATEMENT_START
        starts = (match.end() for match in boundary.finditer(text, first, at))
        ending = _STATEMENT_END.search(text, max(at, end - 1), last)
        found = self._tree.profile.conventions.macro.finditer(
            text, max(starts, default=first), ending.end() if ending else last
        )
        return [match.span(1) for match in found if match[1] is not None]

    def _not_from_macros(self, failures: list[_Failure], deadline: Deadline) -> list[_Failure]:
        """Drop the failures that go away when nearby macros, or their arguments, are blanked.

        Blanking a macro makes `API void f();` parse. Blanking its arguments does so for `a =
        va_arg(b, struct c *);`.
        """
        text, profile = self._tree.text, self._tree.profile
        macros = {span for each in deadline.checking(failures) for span in self._macros_at(each)}
        calls = ((text.find(b"(", *span), span[1]) for span in macros if text.endswith(b")", *span))
        arguments = {(opening + 1, end - 1) for opening, end in calls if opening > 0}
        for spans in (macros, arguments):
            if not (failures and spans):
                break
            blanked = bytearray(text)
            for start, end in spans:
                blanked[start:end] = re.sub(rb".", b" ", text[start:end])
            root = parse(bytes(blanked), profile, deadline).tree.root_node
            left = {each.rows.start for each in _failures(root)}
            failures = [each for each in failures if not left.isdisjoint(each.rows)]
        return failures


def _failures(root: tree_sitter.Node) -> Iterator[_Failure]:
    stack = [(root, root, True)] if root.has_error else []
    while stack:
        raw, parent, is_outermost = stack.pop()
        broken = [child for child in raw.children if child.has_error]
        stack += [(child, raw, is_outermost and not raw.is_error) for child in broken]
        (first, _), (last, column) = raw.start_point, raw.end_point
        if not broken:
            if column == 0 and last > first:
                last -= 1
            yield _Failure(raw, parent, range(first, last + 1), is_outermost)
        elif raw.is_error:
            # Most of such a node has parsed, so only its first row counts. Otherwise a new error
            # inside it would pass for an old one.
            yield _Failure(raw, parent, range(first, first + 1), is_outermost)


class _LineMap:
    """Maps the rows of one side to those of the other, ignoring spaces and tabs."""

    def __init__(self, other: bytes, own: bytes) -> None:
        old, new = (text.translate(None, b" \t") for text in (other, own))
        self._blocks = [(0, 0, 0)]
        i = j = 0
        for hunk in changed_lines(old, new):
            self._blocks.append((i, j, hunk.row - i))
            i, j = hunk.row + hunk.old_rows, j + hunk.row - i + hunk.new_rows
        size = old.count(b"\n") + 1 - i
        self._blocks += (i, j, size), (i + size, j + size, 0)
        self._starts = [new_row for _, new_row, _ in self._blocks]

    def origin(self, rows: range) -> range:
        """The other side's rows that these rows equal or have replaced."""
        return range(self._origin(rows[0]).start, self._origin(rows[-1]).stop)

    def _origin(self, row: int) -> range:
        index = min(bisect_right(self._starts, row), len(self._blocks) - 1)
        old_row, new_row, size = self._blocks[index - 1]
        if row < new_row + size:
            return range(old_row + row - new_row, old_row + row - new_row + 1)
        return range(old_row + size, self._blocks[index][0])

    def are_kept(self, rows: range) -> bool:
        return rows.stop <= self._end_of_kept(rows.start)

    def first_edited(self, rows: range) -> int:
        """The first of the rows that was edited, or else the first row.

        One typo can make a whole function fail, and the changed line is the one to report.
        """
        row = max(self._end_of_kept(rows.start), rows.start)
        return row if row in rows else rows.start

    def _end_of_kept(self, row: int) -> int:
        _, new_row, size = self._blocks[bisect_right(self._starts, row) - 1]
        return new_row + size
