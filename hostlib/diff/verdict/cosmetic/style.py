"""Which edits only change the style. Neighbouring edits are proven together, or not at all."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Final

from hostlib.diff.align.alignment import OUTSIDE_MOVES, Alignment
from hostlib.diff.edit import Edit, Marked, Range
from hostlib.diff.verdict.cosmetic.proof import Proof, RuleUse, has_unbracketed_break, prove
from hostlib.diff.verdict.cosmetic.regions import Bounds, TokenRegion, regions
from hostlib.diff.verdict.cosmetic.style_reader import StyleReader
from hostlib.diff.verdict.decision import is_comment_edit
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node, SyntaxTree
from hostlib.syntax.parsing import Deadline

# What style may add or take away: all but letters and digits, and the zero of `1.50`.
_STYLE_CHARACTERS: Final = bytes(b for b in range(128) if not bytes([b]).isalnum()) + b"0"


class _Proven(NamedTuple):
    #: The name of the style rule for each edit, by the edit's index.
    rules: dict[int, str]
    brackets: list[RuleUse]


def may_be_style(edit: Edit, trees: Sequence[SyntaxTree]) -> bool:
    """True if an edit changes a string's delimiter, or no word. It rules most edits out quickly."""
    if not edit.nodes or edit.kind == "move" or is_comment_edit(edit):
        return False
    first = edit.nodes[0]
    if edit.kind == "replace" and first.style == "code" and first.parent and first.parent.is_text:
        return True
    old, new = (
        tree.text[slice(*place)].translate(None, _STYLE_CHARACTERS).lower() if place else b""
        for tree, place in zip(trees, edit.ranges, strict=True)
    )
    return old == new


class StyleFinder:
    def __init__(self, readers: Sequence[StyleReader], alignment: Alignment) -> None:
        self._readers, self._alignment, self._edits = readers, alignment, alignment.edits

    def rules(self, likely: set[int], deadline: Deadline) -> dict[int, str]:
        """Return the style rule of each edit that has one, searching around the `likely` edits."""
        found: dict[int, str] = {}
        for owner in (OUTSIDE_MOVES, *self._alignment.moves):
            proven, slots = [], self._alignment.slots(owner)
            for region in deadline.checking(regions(self._readers, slots, likely)):
                code = [i for i in region.edits if not is_comment_edit(self._edits[i])]
                if whole := self._proven(region, code):
                    proven.append(whole)
                else:
                    found.update(self._respelled_values(code))
            for each in self._with_both_brackets(proven):
                found |= each.rules
        for move in [index for index in found if self._edits[index].kind == "move"]:
            for index in self._alignment.inside(move):
                found.setdefault(index, found[move])
        return found

    def _proven(self, region: TokenRegion, code: list[int]) -> _Proven | None:
        edits = [self._edits[index] for index in code]
        # An edit with no nodes marks whitespace that the verdict could not prove to be layout.
        if not (region.is_aligned and all(e.nodes and _lies_in(e, region.ranges) for e in edits)):
            return None
        proof = prove(self._readers, region.bounds)
        if not (proof and proof.uses):
            return None
        olds, news = proof.comments
        if [each.text for each in olds] == [each.text for each in news]:
            # The matcher may take a comment beside a new semicolon for a new one.
            code = [i for i in region.edits if _lies_in(self._edits[i], region.ranges)]
        elif _cover_a_comment(edits, proof):
            return None
        names = _rules_for([self._edits[index] for index in code], proof.uses)
        rules = dict(zip(code, names, strict=True))
        return _Proven(rules, [use for use in proof.uses if use.partner])

    def _with_both_brackets(self, proven: list[_Proven]) -> Iterator[_Proven]:
        """Drop each region with a bracket whose partner is not style, and any linked to it."""
        places = {use.node: (n, use) for n, each in enumerate(proven) for use in each.brackets}
        failed, linked = [], defaultdict(list)
        for number, use in places.values():
            if use.partner not in places:
                failed.append(number)
                continue
            other, partner = places[use.partner]
            linked[number].append(other)
            if has_unbracketed_break(
                self._readers[1 - use.side], (use.other_offset, partner.other_offset)
            ):
                failed.append(number)
        for number in failed:  # The loop also visits what it appends.
            failed += linked.pop(number, ())
        dropped = set(failed)
        return (each for number, each in enumerate(proven) if number not in dropped)

    def _respelled_values(self, code: list[int]) -> Iterator[tuple[int, str]]:
        """Yield the edits that only respell a value, with their rules, in a region that failed."""
        by_pair, others = defaultdict(list), []
        for index in code:
            if pair := self._values_around(self._edits[index]):
                by_pair[pair].append(index)
            else:
                others.append(self._edits[index].ranges)
        real_edits, times = Marked(others), Counter(node for pair in by_pair for node in pair)
        for pair, indexes in by_pair.items():
            value = self._readers[0].value_of(pair[0])
            is_whole = times[pair[0]] == times[pair[1]] == 1 and not _touches(real_edits, pair)
            if value and is_whole and self._stays_in_place(pair, real_edits):
                yield from ((index, value.rule) for index in indexes)

    def _values_around(self, edit: Edit) -> tuple[Node, Node] | None:
        """The two spellings of one value that an edit lies in."""
        if not (edit.kind == "replace" and edit.nodes):
            return None
        old, new = self._readers
        before = next(old.units_from(edit.place.before), None)
        after = next(new.units_from(edit.place.after), None)
        if not (before and after and _lies_in(edit, [_range(before), _range(after)])):
            return None
        value = old.value_of(before)
        is_respelled = value and value == new.value_of(after) and before.text != after.text
        return (before, after) if is_respelled else None

    def _stays_in_place(self, pair: tuple[Node, Node], real_edits: Marked) -> bool:
        """True if each end of a value is joined to its neighbour as before, or to a real edit."""
        sides = list(zip(self._readers, pair, strict=True))
        lefts = [reader.code_before(node.start) for reader, node in sides]
        rights = [reader.code_after(node.end) for reader, node in sides]
        ends = (lefts, map(Bounds, lefts, pair)), (rights, map(Bounds, pair, rights))
        return all(
            _touches(real_edits, neighbours) or prove(self._readers, list(bounds))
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


def _rules_for(edits: list[Edit], uses: list[RuleUse]) -> list[str]:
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
