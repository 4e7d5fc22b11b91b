"""Which edits only change the style. Neighbouring edits are proven together, or not at all."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Final

from hostlib.diff.align.alignment import OUTSIDE_MOVES, Alignment
from hostlib.diff.edit import Edit, Marked, Range
from hostlib.diff.verdict.cosmetic.proof import Proof, Use, has_loose_break, prove
from hostlib.diff.verdict.cosmetic.reading import Reading
from hostlib.diff.verdict.cosmetic.stretches import Bounds, Stretch, stretches
from hostlib.diff.verdict.decision import is_comment_edit
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.parsing import Deadline

# What style may add or take away: all but letters and digits, and the zero of `1.50`.
_SIGNS: Final = bytes(b for b in range(128) if not bytes([b]).isalnum()) + b"0"


class _Proven(NamedTuple):
    #: By edit.
    rules: dict[int, str]
    brackets: list[Use]


def may_be_style(edit: Edit, trees: Sequence[SyntaxTree]) -> bool:
    """A quick test, which most edits fail: it changes a string's delimiter, or no word."""
    if not edit.nodes or edit.kind == "move" or is_comment_edit(edit):
        return False
    first = edit.nodes[0]
    if edit.kind == "replace" and first.style == "code" and first.parent and first.parent.is_text:
        return True
    old, new = (
        tree.text[slice(*place)].translate(None, _SIGNS).lower() if place else b""
        for tree, place in zip(trees, edit.ranges, strict=True)
    )
    return old == new


class StyleFinder:
    def __init__(self, readings: Sequence[Reading], alignment: Alignment) -> None:
        self._readings, self._alignment, self._edits = readings, alignment, alignment.edits

    def rules(self, likely: set[int], deadline: Deadline) -> dict[int, str]:
        """By edit, the rule that makes it style. It is sought around the likely edits."""
        found: dict[int, str] = {}
        for owner in (OUTSIDE_MOVES, *self._alignment.moves):
            proven, slots = [], self._alignment.slots(owner)
            for stretch in deadline.checking(stretches(self._readings, slots, likely)):
                code = [i for i in stretch.edits if not is_comment_edit(self._edits[i])]
                if whole := self._proven(stretch, code):
                    proven.append(whole)
                else:
                    found.update(self._values_among(code))
            for each in self._with_both_brackets(proven):
                found |= each.rules
        for move in [index for index in found if self._edits[index].kind == "move"]:
            for index in self._alignment.inside(move):
                found.setdefault(index, found[move])
        return found

    def _proven(self, stretch: Stretch, code: list[int]) -> _Proven | None:
        edits = [self._edits[index] for index in code]
        # An edit with no nodes is whitespace that the verdict doubts.
        if not (stretch.is_level and all(e.nodes and _lies_in(e, stretch.ranges) for e in edits)):
            return None
        proof = prove(self._readings, stretch.bounds)
        if not (proof and proof.uses):
            return None
        olds, news = proof.comments
        if [each.text for each in olds] == [each.text for each in news]:
            # The matcher may take a comment beside a new semicolon for a new one.
            code = [i for i in stretch.edits if _lies_in(self._edits[i], stretch.ranges)]
        elif _cover_a_comment(edits, proof):
            return None
        names = _rules_for([self._edits[index] for index in code], proof.uses)
        rules = dict(zip(code, names, strict=True))
        return _Proven(rules, [use for use in proof.uses if use.partner])

    def _with_both_brackets(self, proven: list[_Proven]) -> Iterator[_Proven]:
        """A bracket is style only if its partner is."""
        places = {use.node: (n, use) for n, each in enumerate(proven) for use in each.brackets}
        failed, linked = [], defaultdict(list)
        for number, use in places.values():
            if use.partner not in places:
                failed.append(number)
                continue
            other, partner = places[use.partner]
            linked[number].append(other)
            if has_loose_break(
                self._readings[1 - use.side], (use.bare_offset, partner.bare_offset)
            ):
                failed.append(number)
        for number in failed:  # It grows meanwhile.
            failed += linked.pop(number, ())
        shown = set(failed)
        return (each for number, each in enumerate(proven) if number not in shown)

    def _values_among(self, code: list[int]) -> Iterator[tuple[int, str]]:
        """Values that were only spelled anew, although they touch a real edit."""
        by_pair, others = defaultdict(list), []
        for index in code:
            if pair := self._values_around(self._edits[index]):
                by_pair[pair].append(index)
            else:
                others.append(self._edits[index].ranges)
        shown, times = Marked(others), Counter(node for pair in by_pair for node in pair)
        for pair, indexes in by_pair.items():
            value = self._readings[0].value_of(pair[0])
            is_whole = times[pair[0]] == times[pair[1]] == 1 and not _touches(shown, pair)
            if value and is_whole and self._stays_in_place(pair, shown):
                yield from ((index, value.rule) for index in indexes)

    def _values_around(self, edit: Edit) -> tuple[Node, Node] | None:
        """The two spellings of one value that an edit lies in."""
        if not (edit.kind == "replace" and edit.nodes):
            return None
        old, new = self._readings
        before, after = map(next, map(Reading.units_from, self._readings, edit.place), (None, None))
        if not (before and after and _lies_in(edit, [_range(before), _range(after)])):
            return None
        value = old.value_of(before)
        is_respelled = value and value == new.value_of(after) and before.text != after.text
        return (before, after) if is_respelled else None

    def _stays_in_place(self, pair: tuple[Node, Node], shown: Marked) -> bool:
        """True if at each end it is joined as before, or touches an edit that is shown."""
        sides = list(zip(self._readings, pair, strict=True))
        lefts = [reading.code_before(node.start) for reading, node in sides]
        rights = [reading.code_after(node.end) for reading, node in sides]
        ends = (lefts, map(Bounds, lefts, pair)), (rights, map(Bounds, pair, rights))
        return all(
            _touches(shown, neighbours) or prove(self._readings, list(bounds))
            for neighbours, bounds in ends
        )


def _range(node: Node) -> Range:
    return node.start, node.end


def _touches(marked: Marked, nodes: Sequence[Node | None]) -> bool:
    return marked.overlap(*(_range(node) if node else None for node in nodes))


def _lies_in(edit: Edit, ranges: Sequence[Range]) -> bool:
    return all(
        not place or (start <= place[0] and place[1] <= end)
        for place, (start, end) in zip(edit.ranges, ranges, strict=True)
    )


def _cover_a_comment(edits: list[Edit], proof: Proof) -> bool:
    olds, news = proof.comments
    marked = Marked(edit.ranges for edit in edits)
    pairs = [*((each, None) for each in olds), *((None, each) for each in news)]
    return any(_touches(marked, pair) for pair in pairs)


def _rules_for(edits: list[Edit], uses: list[Use]) -> list[str]:
    """For each edit, the rule of the first node in it that needed one."""
    if len({use.rule for use in uses}) == 1:
        return [uses[0].rule] * len(edits)
    sides = [[use for use in uses if use.side == side] for side in (0, 1)]

    def rule_for(edit: Edit) -> str:
        for own, place in zip(sides, edit.ranges, strict=True):
            index = bisect_right(own, place[0], key=lambda use: use.node.end) if place else len(own)
            if place and index < len(own) and own[index].node.start < place[1]:
                return own[index].rule
        return uses[0].rule

    return list(map(rule_for, edits))
