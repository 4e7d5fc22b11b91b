"""The answer to an editor's request, made in a worker that remembers the unchanged side."""

from bisect import bisect_left
from collections import OrderedDict
from typing import Any, Final

from hostlib.diff import engine
from hostlib.diff.inputs import Side
from hostlib.diff.options import Options
from hostlib.diff.reparsing import Parser
from hostlib.diff.result import Change, StructuralDiff
from hostlib.syntax.parsing import Deadline, Parsed
from hostlib.syntax.profile import Profile
from hostlib.view import AlignedView, Line

Json = dict[str, Any]

_REMEMBERED_TREES: Final = 8


class _RememberingParser(Parser):
    """Keeps each before side's tree, and the last good tree of the buffer that goes with it."""

    keeps_errors = True

    def __init__(self) -> None:
        #: By before side, least recently used first: its own tree, then the buffer's.
        self._trees: OrderedDict[tuple[bytes, Profile], list[Parsed]] = OrderedDict()
        #: Those of the diff under way.
        self._current: list[Parsed] = []

    def fresh(self, text: bytes, profile: Profile, deadline: Deadline) -> Parsed:
        if not (trees := self._trees.pop((text, profile), None)):
            trees = [super().fresh(text, profile, deadline)]
        self._trees[text, profile] = trees
        if len(self._trees) > _REMEMBERED_TREES:
            self._trees.popitem(last=False)
        self._current = trees
        return trees[0]

    def incremental(
        self, old: Parsed, text: bytes, profile: Profile, deadline: Deadline
    ) -> Parsed | None:
        parsed = super().incremental(self._current[-1], text, profile, deadline)
        if parsed and not parsed.tree.root_node.has_error:
            self._current[1:] = [parsed]
        return parsed


_PARSER: Final = _RememberingParser()


def diff_buffer(
    before: Side, after: Side, options: Options, encoding: str, context: int | None
) -> Json:
    return describe(before, after, engine.diff(before, after, options, _PARSER), encoding, context)


def describe(
    before: Side, after: Side, diff: StructuralDiff, encoding: str, context: int | None
) -> Json:
    """A diff in LSP's terms. Its lines are those within `context` of a change; for None, all."""
    view = AlignedView(before.data, after.data, diff)
    sides = _Positions(view.lines(0), encoding), _Positions(view.lines(1), encoding)
    # A buffer that holds a BOM counts it, and the view does not.
    sides[1].bom = "\ufeff" if after.data.startswith("\ufeff".encode()) else ""
    hunks = [range(len(view))] if context is None else view.hunks(context)
    return {
        "mode": diff.mode,
        "language": diff.language,
        "changed": diff.changed,
        "formattingOnly": diff.formatting_only,
        "reason": diff.reason,
        "errorsTolerated": diff.errors_tolerated,
        "syntaxErrors": [vars(error) for error in diff.syntax_errors],
        "fallbackReason": diff.fallback_reason,
        "notices": [vars(notice) for notice in view.notices],
        "positionEncoding": encoding,
        "changes": [_change(view, change, sides) for change in diff.changes],
        "hunks": [[_row(view, index, sides) for index in hunk] for hunk in hunks],
    }


class _Positions:
    """Turns the view's rows and characters into LSP's lines and code units."""

    def __init__(self, lines: list[str], encoding: str) -> None:
        self._lines = lines
        self._codec, self._unit = {"utf-8": ("utf-8", 1), "utf-32": ("utf-32-le", 4)}.get(
            encoding, ("utf-16-le", 2)
        )
        self.bom = ""
        # LSP also starts a line at a lone CR. This holds a row once for each in it.
        joined = "\n".join([*lines, ""])
        has_lone = joined.count("\r") != joined.count("\r\n")
        self._lone_crs = [
            row
            for row, text in enumerate(lines if has_lone else ())
            for _ in range(text.removesuffix("\r").count("\r"))
        ]

    def at(self, row: int, column: int) -> Json:
        text = self._lines[row].removesuffix("\r")[:column] if row < len(self._lines) else ""
        *earlier, last = ((self.bom if row == 0 else "") + text).split("\r")
        line = row + bisect_left(self._lone_crs, row) + len(earlier)
        return {
            "line": line,
            "character": len(last.encode(self._codec, "surrogatepass")) // self._unit,
        }

    def range(self, start: tuple[int, int], end: tuple[int, int]) -> Json:
        return {"start": self.at(*start), "end": self.at(*end)}

    def line(self, line: Line | None) -> Json | None:
        if line is None:
            return None
        marks = [
            {
                "kind": mark.kind,
                "range": self.range((line.row, mark.start), (line.row, mark.end)),
                "change": mark.change,
                "emphasised": mark.emphasised,
            }
            for mark in line.marks
        ]
        return {"line": self.at(line.row, 0)["line"], "text": line.text, "marks": marks}


def _row(view: AlignedView, index: int, sides: tuple[_Positions, _Positions]) -> Json:
    row = view[index]
    return {
        "kind": row.kind,
        "before": sides[0].line(row.before),
        "after": sides[1].line(row.after),
        "anchor": sides[1].at(view.anchor(index), 0)["line"],
    }


def _change(view: AlignedView, change: Change, sides: tuple[_Positions, _Positions]) -> Json:
    extents = view.extent(change, 0), view.extent(change, 1)
    before, after = (
        side.range(*extent) if extent else None for side, extent in zip(sides, extents, strict=True)
    )
    return {
        "kind": change.kind,
        "nodeKind": change.node_kind,
        "before": before,
        "after": after,
        "beforeText": change.before_text,
        "afterText": change.after_text,
    }
