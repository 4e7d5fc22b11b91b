"""One side as a profile's style rules read it: values, optional tokens, and all other tokens."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import Final

from hostlib.diff.verdict.gap import Gap
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.records import NamedTuple
from hostlib.syntax.block import Block
from hostlib.syntax.node import Node
from hostlib.syntax.style import Omissible, StyleRules, StyleScope

_START: Final = attrgetter("start")
_CLOSERS: Final = (b")", b"]", b"}", b">", b"|")


class Value(NamedTuple):
    rule: str
    value: tuple[bytes, bytes]


class Omission(NamedTuple):
    """A token that its node could do without."""

    token: Node
    form: Omissible
    #: For a bracket, its matching bracket.
    partner: Node | None = None

    @property
    def opens(self) -> bool:
        """True if the token belongs to what follows it, as an opening bracket does."""
        if self.partner:
            return self.token.start < self.partner.start
        return self.form.position == "first"


class StyleReader:
    """Reads one side as units. A unit is a node with a value, such as a string, or else a token."""

    def __init__(self, side: Surroundings, rules: StyleRules) -> None:
        self.side, self._rules = side, rules
        self._last = side.tree.root
        self._values: dict[Node, Value | None] = {}
        self._brackets = cache(self._optional_brackets)

    def units_from(self, offset: int) -> Iterator[Node]:
        """Yield the units in order, from the one that holds an offset or else follows it."""
        while unit := self._unit_near(offset, 1):
            yield unit
            offset = unit.end

    def code_after(self, offset: int) -> Node | None:
        """The first unit that lies wholly after an offset, and is no comment."""
        unit = self._unit_near(offset, 1)
        while unit and (unit.start < offset or unit.is_comment):
            unit = self._unit_near(unit.end, 1)
        return unit

    def code_before(self, offset: int) -> Node | None:
        unit = self._unit_near(offset - 1, -1)
        while unit and (unit.end > offset or unit.is_comment):
            unit = self._unit_near(unit.start - 1, -1)
        return unit

    def value_of(self, node: Node) -> Value | None:
        if node.kind not in self._rules.spellings:
            return None
        if node not in self._values:
            values = (
                Value(form.scope.rule.place, value)
                for form in self._rules.spellings[node.kind]
                if (value := form.value_of(node.text))
                and self._applies(form.scope, node, node.start, node.end)
            )
            self._values[node] = next(values, None)
        return self._values[node]

    def omission_of(self, token: Node) -> Omission | None:
        if not (token.style and (parent := token.parent) and _is_written(parent)):
            return None
        text = token.text
        for form in self._rules.omissibles.get(parent.kind, ()):
            if text not in form.tokens:
                continue
            if len(form.tokens) == 1 and self._is_optional(token, parent, form):
                return Omission(token, form)
            if len(form.tokens) == 2 and token in (pair := self._brackets(parent, form)):
                return Omission(token, form, partner=pair[1] if token is pair[0] else pair[0])
        return None

    def shape_between(self, left: Node | None, right: Node | None) -> list[object]:
        """The nodes that close after one unit, the one that holds both, and those that open."""
        closed, holder = self._holders(left, right)
        opened, _ = self._holders(right, left)
        # `a or b or c` is one node, or one in another, as its lines are broken.
        return [closed, holder, [label for label, _ in groupby(opened)]]

    def _holders(self, unit: Node | None, other: Node | None) -> tuple[list[object], object]:
        """Describe the nodes that hold `unit` but not `other`, and the first that holds both."""
        labels: list[object] = []
        node = unit and unit.parent
        while node:
            # The operator is a part of the shape: `(a + b) * c` needs its brackets, and `(a * b) *
            # c` does not.
            operator = node.raw and node.raw.child_by_field_name("operator")
            kind = self._rules.reads_as.get(node.kind, node.kind)
            label = kind and (kind, operator and operator.type)
            if other and node.holds(other):
                return labels, label
            if label:
                labels.append(label)
            node = node.parent
        return labels, None

    def _unit_near(self, offset: int, step: int) -> Node | None:
        """The unit at an offset, or else the next one in a direction."""
        node = self._last
        while True:
            while node.parent and not node.start <= offset < node.end:
                node = node.parent
            while not (node.style or self.value_of(node)):
                children = node.children
                index = bisect_right(children, offset, key=_START) - 1
                if step > 0 and (index < 0 or children[index].end <= offset):
                    index += 1
                if not 0 <= index < len(children):
                    break
                node = children[index]
            else:
                self._last = node
                return node
            if not node.parent:
                return None
            offset = node.end if step > 0 else node.start - 1

    def _is_optional(self, token: Node, parent: Node, form: Omissible) -> bool:
        earlier, later = (_code(token.siblings(step)) for step in (-1, 1))
        item = next(earlier, None)
        if form.position == "first" and item:
            return False
        if form.position in ("last", "last of several"):
            # Not the second comma of `[a,,]`, nor that of `[,]`.
            if not (item and item.is_named and item.text not in _CLOSERS + form.tokens):
                return False
            if not all(each.style and each.text in _CLOSERS for each in later):
                return False
        if form.position == "last of several" and token.kind not in (n.kind for n in earlier):
            return False
        fits = item is None or _allows(form, item)
        return fits and self._applies(form.scope, parent, token.start, token.end)

    def _optional_brackets(self, parent: Node, form: Omissible) -> tuple[Node, ...]:
        pair = tuple(each for each in parent.children if each.style and each.text in form.tokens)
        if tuple(each.text for each in pair) != form.tokens or not _is_written(parent.parent):
            return ()
        start, end = pair[0].start, pair[1].end
        items = (each for each in _code(iter(parent.children)) if start < each.start < end)
        fits = all(_allows(form, item) for item in items if item.is_named)
        return pair if fits and self._applies(form.scope, parent, start, end) else ()

    def _applies(self, scope: StyleScope, node: Node, start: int, end: int) -> bool:
        if scope.places:
            holder = node.parent and node.parent.raw
            if not (node.raw and holder and scope.places.hold(node.raw, holder)):
                return False
        if scope.not_given_to and any(map(scope.not_given_to.fullmatch, _callees(node))):
            return False
        rule = scope.rule
        return not (rule.conditions or rule.unless) or Gap(self.side, start, end, []).fits(rule)


def _is_written(node: Node | None) -> bool:
    """False for a node that reaches into the wrapper added around a block to parse it.

    A template's expression is parsed as an item of a list, and the rules of lists do not hold for
    it.
    """
    if node and isinstance(block := node.tree.source, Block):
        return block.is_written((node.start, node.end))
    return True


def _callees(node: Node) -> Iterator[bytes]:
    """Yield the name before a node, or before its parent, if that is a list of arguments."""
    for each in filter(None, (node, node.parent)):
        is_list = each.tree.text.startswith(b"(", each.start)
        callee = next(_code(each.siblings(-1)), None) if is_list else None
        if callee and len(callee.children) <= 1:  # A larger callee is no keyword, and may be huge.
            yield callee.text


def _code(nodes: Iterator[Node]) -> Iterator[Node]:
    return (node for node in nodes if not node.is_comment)


def _allows(form: Omissible, item: Node) -> bool:
    # A grammar may wrap an item, as TypeScript's does a rest parameter.
    kinds = (item.kind, *(first.kind for first in item.children[:1] if first.is_named))
    return form.not_items.isdisjoint(kinds) and (form.items is None or item.kind in form.items)
