"""The answer to an editor's request, made in a worker that remembers the unchanged side."""

import codecs
from collections import OrderedDict
from typing import Final

from hostlib.diff import engine
from hostlib.diff.options import Options
from hostlib.diff.reparsing import IncrementalParser
from hostlib.diff.result import Change
from hostlib.errors import Fallback
from hostlib.lazy import cached_property
from hostlib.records import NamedTuple
from hostlib.render.text import visible
from hostlib.servers.positions import JsonObject, Positions
from hostlib.sources.git.buffer import BufferSides
from hostlib.syntax.parsing import Deadline, Parsed
from hostlib.syntax.profile import Profile
from hostlib.view import AlignedView

_REMEMBERED_TREES: Final = 8
_MAX_EXCERPT_CHARS: Final = 40


class _RememberingParser(IncrementalParser):
    """Keeps each before side's tree, and the last good tree of the buffer that goes with it."""

    keeps_errors = True

    def __init__(self) -> None:
        #: By before side, least recently used first: its own tree, then the buffer's.
        self._trees: OrderedDict[tuple[bytes, Profile], list[Parsed]] = OrderedDict()
        #: The entry of `_trees` for the diff under way.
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


class Job(NamedTuple):
    """A buffer and its base, ready to be compared in a worker."""

    sides: BufferSides
    options: Options
    #: The unit of a position's `character`: utf-8, utf-16 or utf-32.
    encoding: str
    #: git ignores the file, so both sides are the buffer.
    is_ignored: bool = False


class BufferDiff:
    """A buffer's diff, in LSP's terms."""

    def __init__(self, job: Job, compared: engine.Comparison | None = None) -> None:
        before, after, has_hidden_bom = job.sides
        if compared is None:
            with engine.comparing(before, after, job.options, _PARSER) as own:
                compared = own
        self.job, self.diff = job, compared.diff
        view = AlignedView(before.data, after.data, self.diff, alignment=compared.alignment)
        self.view = view
        shows_bom = after.data.startswith(codecs.BOM_UTF8) and not has_hidden_bom
        self.old = Positions(view.lines(0), job.encoding)
        self.new = Positions(view.lines(1), job.encoding, "\ufeff" if shows_bom else "")

    def answer(self, context: int | None) -> JsonObject:
        """Return the reply, with the lines within `context` of a change, or all lines for None."""
        diff, view = self.diff, self.view
        hunks = [range(len(view))] if context is None else view.hunks(context)
        return {
            "ignored": self.job.is_ignored,
            "mode": diff.mode,
            "language": diff.language,
            "changed": diff.changed,
            "formattingOnly": diff.formatting_only,
            "reason": diff.reason,
            "errorsTolerated": diff.errors_tolerated,
            "syntaxErrors": [vars(error) for error in diff.syntax_errors],
            "fallbackReason": diff.fallback_reason,
            "notices": [vars(notice) for notice in view.notices],
            "positionEncoding": self.job.encoding,
            "changes": self.changes,
            "hunks": [[self._row(index) for index in hunk] for hunk in hunks],
        }

    @cached_property
    def changes(self) -> list[JsonObject]:
        return list(map(self._change, self.diff.changes))

    def anchor(self, index: int) -> int:
        """The buffer's line at or above a row of the view."""
        line: int = self.new.at(self.view.anchor(index), 0)["line"]
        return line

    @cached_property
    def _view_rows(self) -> dict[int | None, int]:
        """A map from an old row to its index in the view."""
        return {old: index for index, (old, _) in enumerate(self.view.pairs)}

    def _row(self, index: int) -> JsonObject:
        row = self.view[index]
        return {
            "kind": row.kind,
            "before": self.old.line(row.before),
            "after": self.new.line(row.after),
            "anchor": self.anchor(index),
        }

    def _change(self, change: Change) -> JsonObject:
        old, new = self.view.extent(change, 0), self.view.extent(change, 1)
        after = new and self.new.range(*new)
        index = self._view_rows.get(old[0][0]) if old and not after else None
        return {
            "kind": change.kind,
            "nodeKind": change.node_kind,
            "before": old and self.old.range(*old),
            "after": after,
            "beforeText": change.before_text,
            "afterText": change.after_text,
            "anchor": after["start"]["line"] if after else self.anchor(index) if index else 0,
            "summary": self._moved(old[0], new[0])
            if old and new and change.kind == "move"
            else _edited(change),
        }

    def _moved(self, old: tuple[int, int], new: tuple[int, int]) -> str:
        """Describe a move, given the row and column at which it starts on each side."""
        index = self._view_rows.get(old[0])
        if index is None or self.view.pairs[index][1] != new[0]:
            return f"moved from line {old[0] + 1}" if old[0] != new[0] else "moved past other code"
        leads = (
            self.view.lines(side)[row][:column] for side, (row, column) in enumerate((old, new))
        )
        if "".join(leads).strip():
            return "moved within its line"
        if new[1] == old[1]:
            return "moved to another block"
        return "dedented" if new[1] < old[1] else "indented"


def diff_buffer(job: Job, context: int | None) -> JsonObject:
    return BufferDiff(job).answer(context)


def diff_by_line(job: Job, context: int | None, reason: Fallback) -> JsonObject:
    """Answer with a line diff, after the worker for the structural one was lost."""
    given_up = engine.give_up(job.sides.before, job.sides.after, job.options, reason)
    return BufferDiff(job, given_up).answer(context)


def _edited(change: Change) -> str:
    old, new = map(_excerpt, (change.before_text, change.after_text))
    words = {"insert": f"inserted {new}", "delete": f"deleted {old}"}
    return words.get(change.kind, f"replaced {old} with {new}")


def _excerpt(text: str | None) -> str:
    whole = (text or "").strip()
    start = whole.partition("\n")[0].rstrip()[:_MAX_EXCERPT_CHARS]
    ellipsis = "" if start == whole else "…"
    return f"`{visible(start)}{ellipsis}`" if whole else "whitespace"
