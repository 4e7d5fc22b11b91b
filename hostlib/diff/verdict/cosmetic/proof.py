"""The proof that some code reads the same on both sides, by a profile's style rules.

Each side is read by itself, as values and tokens with the optional ones left out. Those must be
the same. So must what joins each to the next: the shape of the tree, and the spacing.
"""

from collections.abc import Iterator, Sequence
from typing import Final

from hostlib.diff.edit import Range
from hostlib.diff.verdict.cosmetic.regions import Bounds
from hostlib.diff.verdict.cosmetic.style_reader import Omission, StyleReader
from hostlib.diff.verdict.doubts import objection_to, unproven_place
from hostlib.diff.verdict.gap import Gap
from hostlib.diff.verdict.walk import GapPair
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.syntax.node import Node

_LINE_BREAK: Final = regex(rb"(?<!\\)\n")


class RuleUse(NamedTuple):
    """A node that differs, and the rule that allows it."""

    rule: str
    side: int
    node: Node
    #: For a bracket, its matching bracket, which must come or go with it.
    partner: Node | None = None
    #: For a bracket, where it would stand on the other side.
    other_offset: int = 0


class Proof(NamedTuple):
    uses: list[RuleUse]
    #: The comments of each side, which the proof skipped and did not compare.
    comments: tuple[list[Node], list[Node]]


class _Joint(NamedTuple):
    """The spacing, comments and optional tokens between two tokens that must be equal."""

    bounds: Bounds
    omissions: list[Omission]
    comments: list[Node]


def prove(readers: Sequence[StyleReader], bounds: Sequence[Bounds]) -> Proof | None:
    """Prove that the code between the bounds differs only in style, layout and comments.

    The result is None if it differs in more.
    """
    proof = Proof([], ([], []))
    for old, new in zip(*map(_joints, readers, bounds), strict=False):
        if (uses := _uses_in(readers, old, new)) is None:
            return None
        proof.uses.extend(uses)
        proof.comments[0].extend(old.comments)
        proof.comments[1].extend(new.comments)
        before, after = old.bounds.right, new.bounds.right
        are_last = before is bounds[0].right, after is bounds[1].right
        if any(are_last):
            return proof if all(are_last) else None
        assert before and after
        value, other = readers[0].value_of(before), readers[1].value_of(after)
        if value != other or not (value or (before.kind, before.key) == (after.kind, after.key)):
            return None
        if value and before.text != after.text:
            proof.uses.extend((RuleUse(value.rule, 0, before), RuleUse(value.rule, 1, after)))
    return None


def has_unbracketed_break(reader: StyleReader, place: Range) -> bool:
    """True if a range has a line break that needs brackets around it, and has none.

    A grammar may take `a +⏎b` for a sum, in a language whose own parser ends the line there.
    """
    side = reader.side
    breaks = _LINE_BREAK.finditer(side.text, *place) if side.profile.columns_matter else ()
    gaps = (Gap(side, *found.span(), []) for found in breaks)
    return any(not gap.is_text and unproven_place("break", gap, gap) for gap in gaps)


def _joints(reader: StyleReader, bounds: Bounds) -> Iterator[_Joint]:
    left, last = bounds
    omissions: list[Omission] = []
    comments: list[Node] = []
    for unit in reader.units_from(left.end if left else 0):
        if unit is last:
            break
        if unit.is_comment:
            comments.append(unit)
        elif omission := reader.omission_of(unit):
            omissions.append(omission)
        else:
            yield _Joint(Bounds(left, unit), omissions, comments)
            left, omissions, comments = unit, [], []
    yield _Joint(Bounds(left, last), omissions, comments)


def _uses_in(readers: Sequence[StyleReader], *joints: _Joint) -> list[RuleUse] | None:
    """Return the rules that make two joints the same, or None if they really differ."""
    old, new = joints
    gaps = _gap_of(readers[0], old), _gap_of(readers[1], new)
    is_respaced = gaps[0].text != gaps[1].text
    is_margin = gaps[0].side.profile.columns_matter and b"\n" in gaps[0].text
    if not (old.omissions or new.omissions or is_respaced or is_margin):
        return []
    if readers[0].shape_between(*old.bounds) != readers[1].shape_between(*new.bounds):
        return None
    if is_respaced and objection_to(GapPair(*gaps)):
        return None
    tokens = [[each.token.text for each in joint.omissions] for joint in joints]
    uses = []
    for side, joint in enumerate(joints if tokens[0] != tokens[1] else ()):
        other_gap = gaps[1 - side]
        for each in joint.omissions:
            if each.form.without and not each.form.without.match(
                other_gap.side.text, other_gap.start
            ):
                return None
            offset = other_gap.end if each.opens else other_gap.start
            uses.append(RuleUse(each.form.scope.rule.place, side, each.token, each.partner, offset))
    return uses


def _gap_of(reader: StyleReader, joint: _Joint) -> Gap:
    """Return a joint's gap without its optional tokens. In ` ( a` it is what precedes the `(`."""
    left, right = joint.bounds
    start, end = left.end if left else 0, right.start if right else len(reader.side.text)
    for each in joint.omissions:
        if each.opens:
            end = each.token.start
            break
        start = each.token.end
    comments = [comment for comment in joint.comments if start <= comment.start < end]
    return Gap(reader.side, start, end, comments)
