"""The edits of a notebook: cells pair whole, and each source is compared as its own language."""

from collections.abc import Iterator
from typing import Final

from hostlib.diff.blocks.cells import in_order, pair_cells
from hostlib.diff.blocks.comparing import BlockComparer, cover_of
from hostlib.diff.blocks.escapes import escape_edits
from hostlib.diff.edit import Edit, OffsetPair, Range
from hostlib.diff.edits.derive import edits_of
from hostlib.diff.matching.passes import match
from hostlib.diff.options import MatchBudget
from hostlib.diff.sequence import Indexes, gaps_between, pair_by_key
from hostlib.diff.verdict.decision import JudgedBlock, Verdict
from hostlib.syntax.node import Node
from hostlib.syntax.notebook import Notebook, NotebookCell, items_of, members_of
from hostlib.syntax.payloads import LONG_PAYLOAD_BYTES

# If both sides of an output have more differing lines than this, it is replaced whole: the numbers
# of a new run are not worth pairing.
_MAX_NARROWED_LINES: Final = 10


class NotebookComparer:
    def __init__(
        self, old: Notebook, new: Notebook, blocks: BlockComparer, budget: MatchBudget
    ) -> None:
        self._comparer, self._budget = blocks, budget
        #: The edits of the JSON around the cells' sources.
        self.edits: list[Edit] = []
        self.blocks: list[JudgedBlock] = []
        self.has_same_sources = False
        for key, before, after in self._members(old.top, new.top):
            if key == "cells":
                self._cells(old, new)
            else:
                self._other_member(before, after)

    def _cells(self, old: Notebook, new: Notebook) -> None:
        pairs = pair_cells(old.cells, new.cells, self._budget)
        changes = list(_list_edits(old.cell_list, new.cell_list, pairs))
        self.edits += changes
        self.has_same_sources = not changes
        for i, j in pairs:
            if old.cells[i].node.text != new.cells[j].node.text:
                self._cell(old.cells[i], new.cells[j])

    def _cell(self, old: NotebookCell, new: NotebookCell) -> None:
        self._budget.spend(1)
        if not (old.source and new.source):
            self.has_same_sources = False
            self._as_json(old.node, new.node)
            return
        self.has_same_sources &= old.kind == new.kind
        for key, before, after in self._members(old.node, new.node):
            if key == "source":
                self._source(old, new)
            else:
                self._other_member(before, after)

    def _other_member(self, before: Node, after: Node) -> None:
        """Compare outputs, attachments or metadata. A large change is one replace."""
        if before.key == after.key or _is_small_edit(before, after):
            self._as_json(before, after)
            return
        values = before.children[-1], after.children[-1]
        gone, added = ((value.start, value.end) for value in values)
        self.edits.append(Edit.between(values[0].kind, gone, added, OffsetPair(0, 0), *values))

    def _source(self, before: NotebookCell, after: NotebookCell) -> None:
        old, new = before.block, after.block
        assert old and new
        self.has_same_sources &= before.text == after.text
        if old.data == new.data:
            judged = JudgedBlock(cover_of(old, new), Verdict("formatting_only", None, []), ())
        else:
            judged = self._comparer.as_code(old, new) or self._comparer.as_text(old, new, "string")
        verdict = judged.verdict
        if escapes := list(escape_edits(old.outer, new.outer, judged.cover, verdict.edits)):
            verdict = Verdict("changed", verdict.reason, verdict.edits + escapes)
        self.blocks.append(judged._replace(verdict=verdict))

    def _members(self, before: Node, after: Node) -> Iterator[tuple[str, Node, Node]]:
        """Yield the members of two objects that share a key and differ, and always "cells".

        The members that are new, gone or moved are added to `edits`.
        """
        olds, news = (list(members_of(node).items()) for node in (before, after))
        pairs = pair_by_key((key for key, _ in olds), (key for key, _ in news))
        self.edits += _list_edits(before, after, pairs)
        for i, j in pairs:
            (key, old), (_, new) = olds[i], news[j]
            if key == "cells" or old.text != new.text:
                yield key, old, new

    def _as_json(self, before: Node, after: Node) -> None:
        self.edits += edits_of(match(before, after, self._budget))


def _is_small_edit(before: Node, after: Node) -> bool:
    if max(before.end - before.start, after.end - after.start) > LONG_PAYLOAD_BYTES:
        return False
    olds, news = (set(node.text.splitlines()) for node in (before, after))
    return min(len(olds - news), len(news - olds)) <= _MAX_NARROWED_LINES


def _list_edits(before: Node, after: Node, pairs: list[Indexes]) -> Iterator[Edit]:
    """The items of an object or an array that are gone, new or moved, and their commas."""
    olds, news = items_of(before), items_of(after)
    staying = in_order(pairs)
    if len(staying) == len(olds) == len(news):
        return
    moved = dict(set(pairs) - set(staying))
    arrivals = set(moved.values())
    for i, j in sorted(moved.items()):
        yield Edit.move(olds[i].kind, [olds[i]], [news[j]])
    for gone, added in gaps_between(staying, len(olds), len(news)):
        place = OffsetPair(_end_before(before, olds, gone), _end_before(after, news, added))
        old_commas, new_commas = _commas(olds, gone), _commas(news, added)
        surplus = len(old_commas) - len(new_commas)
        leaving = {i: olds[i] for i in gone if i not in moved}
        for place_before, nodes in _with_commas(leaving, old_commas, surplus):
            yield Edit.between(nodes[0].kind, place_before, None, place, *nodes)
        coming = {j: news[j] for j in added if j not in arrivals}
        for place_after, nodes in _with_commas(coming, new_commas, -surplus):
            yield Edit.between(nodes[0].kind, None, place_after, place, *nodes)


def _end_before(holder: Node, items: list[Node], gap: range) -> int:
    return items[gap.start - 1].end if gap.start else holder.start + 1


def _commas(items: list[Node], gap: range) -> dict[int, Node]:
    """The commas in and beside a gap, each by the index of the item before it."""
    indexes = range(max(gap.start - 1, 0), min(gap.stop, len(items) - 1))
    return {index: next(items[index].siblings(1)) for index in indexes}


def _with_commas(
    items: dict[int, Node], commas: dict[int, Node], surplus: int
) -> Iterator[tuple[Range, list[Node]]]:
    """Yield the range and the nodes of each item, and share `surplus` commas out among them.

    An item takes a comma beside it. Any commas that remain are yielded by themselves.
    """
    for index, item in reversed(items.items()):
        nodes = [item]
        if surplus > 0 and (comma := commas.pop(index, None) or commas.pop(index - 1, None)):
            nodes, surplus = [item, comma], surplus - 1
        yield (min(node.start for node in nodes), max(node.end for node in nodes)), nodes
    for comma in list(commas.values())[: max(surplus, 0)]:
        yield (comma.start, comma.end), [comma]
