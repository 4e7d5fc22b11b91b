"""Finding kept code whose place in the tree changed although no marked token says so.

A dedent, a line break after `return` and the space in `.a .b` change no token, only the
tree. Each is reported as a move of what now has another parent. There are three signs of it:

- A pair stays in its region, but not in its hole: a dedented line.
- Two neighbouring pairs are grouped differently. `a b` is one command, and `a⏎b` is two.
- Nothing is marked, and yet a kept token's ancestors are of other kinds.
"""

from hostlib.diff.matching.holes import Hole, Region
from hostlib.diff.matching.mapping import Mapping, NodePair
from hostlib.diff.matching.steps import Step
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node
from hostlib.syntax.spacing import FLOWING_STYLES


class _KeptPair(NamedTuple):
    pair: NodePair
    hole: Hole
    #: The unpaired nodes, of both sides, since the last kept pair.
    skipped: list[Node]


class Reparenting:
    """Finds the kept pairs of one region that must be reported as moves."""

    def __init__(self, mapping: Mapping, region: Region, steps: list[Step]) -> None:
        self._hole_parents = {side.parent for hole in region.holes for side in hole}
        self._kept: list[_KeptPair] = []
        #: Nodes that gained or lost a token, as `f(a)` does when it is wrapped around `a`. That
        #: mark already shows the new shape, so it needs no move.
        self._explained: set[Node | None] = set()
        self._has_marks = False
        self._has_moves = any(
            (pair := mapping.pair_of(node)) and pair.is_move
            for hole in region.holes
            for side in hole
            for node in mapping.pieces(side.nodes)
        )
        skipped: list[Node] = []
        for step in steps:
            code = [node for node in (*step.before, *step.after) if not node.is_comment]
            self._explained.update(node.parent for node in code if not node.is_statement)
            self._has_marks |= bool(code)
            skipped += code
            if step.kept and not _is_exempt(step.kept):
                self._kept.append(_KeptPair(step.kept, step.hole, skipped))
                skipped = []

    def runs_with_new_parents(self) -> list[list[NodePair]]:
        """The pairs that show either of the first two signs in this module's list, in runs."""
        runs: list[tuple[int, int]] = []
        index, moved_from = 0, None
        while index < len(self._kept):
            pair = self._kept[index].pair
            parents = pair.before.parent, pair.after.parent
            if self._changed_hole(index) or (pair.before.is_statement and parents == moved_from):
                end = index + 1
            elif index and (tops := self._rejoined(index)):
                end = self._run_end(index, *tops)
            else:
                index += 1
                continue
            goes_on = runs and runs[-1][1] == index and _adjoins(self._kept[index - 1].pair, pair)
            if goes_on and not pair.after.is_statement:
                index = runs.pop()[0]
            runs.append((index, end))
            index, moved_from = end, parents
        return [self._run(start, end) for start, end in runs]

    def regrouped_run(self) -> tuple[list[NodePair], bool] | None:
        """The pairs that show the third sign.

        The flag is true if their spacing changed too. If it did not, the cause lies elsewhere.
        """
        if self._has_marks or self._has_moves:
            return None
        for index, kept in enumerate(self._kept):
            before, after = self._lineage(kept.pair.before), self._lineage(kept.pair.after)
            if list(map(_kind, before)) != list(map(_kind, after)):
                end = self._run_end(index, before[-1], after[-1])
                texts = {s.parent.tree.text[s.start : s.end] for s in kept.hole}
                return self._run(index, end), len(texts) > 1
        return None

    def _run(self, start: int, end: int) -> list[NodePair]:
        return [kept.pair for kept in self._kept[start:end]]

    def _run_end(self, start: int, before: Node, after: Node) -> int:
        """The index after the last of the adjoining pairs that lie in `before` or in `after`."""
        end = start + 1
        while end < len(self._kept) and _adjoins(self._kept[end - 1].pair, self._kept[end].pair):
            pair = self._kept[end].pair
            if pair.before.end > before.end and pair.after.end > after.end:
                break
            end += 1
        return end

    def _lineage(self, node: Node) -> list[Node]:
        """A node and its ancestors inside the hole, upward, stopping below a heading's section."""
        lineage = [node]
        while (parent := lineage[-1].parent) and parent not in self._hole_parents:
            if parent.kind in node.tree.profile.outline:
                break
            lineage.append(parent)
        return lineage

    def _changed_hole(self, index: int) -> bool:
        pair, hole, _ = self._kept[index]
        before, after = (self._lineage(node)[-1].parent for node in (pair.before, pair.after))
        if all(map(_is_outline, (before, after))):
            return False
        return after is not hole.after.parent

    def _rejoined(self, index: int) -> tuple[Node, Node] | None:
        """Return None unless a pair is now grouped differently with the pair before it.

        If it is, return the largest node of each side that starts at the pair.
        """
        last, (pair, _, skipped) = self._kept[index - 1].pair, self._kept[index]
        if self._has_marks and not _spacing_can_bind(last.before, pair.before):
            return None
        if self._has_marks and _are_sibling_statements(last, pair):
            return None  # They were wrapped, or unwrapped, together.
        old, new = _space(last.before, pair.before), _space(last.after, pair.after)
        if skipped:
            # Whole statements between two lines do not say which block the second is in.
            is_line = pair.before.is_statement and pair.after.is_statement
            if not (is_line and pair.before.tree.profile.columns_matter):
                return None
            if not all(node.is_statement or _same_line(node, last) for node in skipped):
                return None
        elif not (pair.before.is_statement or _adjoins(last, pair)):
            return None  # What lay between them moved, and that is shown.
        elif self._has_marks and old == new != "\n":
            return None
        old_shape, old_top = self._between(last.before, pair.before)
        new_shape, new_top = self._between(last.after, pair.after)
        if {old_top.parent, new_top.parent} & self._explained or old_shape == new_shape:
            return None
        return old_top, new_top

    def _between(self, left: Node, right: Node) -> tuple[list[str], Node]:
        """Describe the tree between two nodes.

        Return the kinds that close after `left`, hold both and open before `right`, and the largest
        node that opens there.
        """
        closed, opened = [left], [right]
        while (parent := closed[-1].parent) and parent.end <= right.start:
            closed.append(parent)
        while (parent := opened[-1].parent) and parent.start >= left.end:
            opened.append(parent)
        kinds = [
            "outline" if _is_outline(node) else _kind(node)
            for node in (*closed[1:], parent, *opened[:0:-1])
            if node is parent or not (node in self._explained or _is_outline(node))
            if node is not None
        ]
        return kinds, opened[-1]


def _is_exempt(pair: NodePair) -> bool:
    """True for comments, text between tags and broken code: no whitespace sets their parent."""
    return pair.before.style in ("comment", *FLOWING_STYLES) or any(
        node.tree.has_error and node.tree.has_failed(node.start, node.end)
        for node in (pair.before, pair.after)
    )


def _are_sibling_statements(first: NodePair, second: NodePair) -> bool:
    return all(
        one.parent is other.parent and one.is_statement and other.is_statement
        for one, other in ((first.before, second.before), (first.after, second.after))
    )


def _spacing_can_bind(left: Node, right: Node) -> bool:
    """False where whitespace cannot have changed the tree, so that a marked token must have."""
    if left.tree.profile.layout == "free":
        return False
    return not (left.style and left.key in b"([{,") and not (right.style and right.key in b")]},")


def _kind(node: Node) -> str:
    return "" if node.kind in node.tree.profile.interchangeable else node.kind


def _is_outline(node: Node | None) -> bool:
    outline = node.tree.profile.outline if node else None
    return bool(node and outline and (node.kind in outline or node.parent is None))


def _space(left: Node, right: Node) -> str:
    between = left.tree.text[left.visible_range()[1] : right.visible_range()[0]]
    return "\n" if b"\n" in between else " " if between else ""


def _adjoins(left: NodePair, right: NodePair) -> bool:
    return not any(
        one.tree.text[one.end : other.start].strip()
        for one, other in ((left.before, right.before), (left.after, right.after))
    )


def _same_line(node: Node, last: NodePair) -> bool:
    start = last.before.end if node.tree is last.before.tree else last.after.end
    return node.tree.text.find(b"\n", start, node.start) < 0
