"""Putting each changed gap to the profile's rules. What no rule calls safe is a doubt."""

from collections.abc import Iterator
from functools import cache
from typing import Final

from rapidfuzz.distance import Prefix

from hostlib.diff.edit import Edit, Place, Range
from hostlib.diff.verdict.directives import binds_line, directives_in
from hostlib.diff.verdict.gap import Gap
from hostlib.diff.verdict.gap_changes import changes_between, has_line_break
from hostlib.diff.verdict.walk import GapPair
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.syntax.languages import common_rules
from hostlib.syntax.profile import Profile
from hostlib.syntax.rules import Rule

#: The words for each kind of change. If a gap has several, the first that is unsafe is told.
_TOLD: Final = {
    "lone_cr": "a lone CR was {added}",
    "break": "a line break was {added}",
    "continuation": "a line continuation was {added}",
    "form_feed": "a form feed was {added}",
    "glue": "a space was {added}",
    "space": "a space was {added}",
    "blank_lines": "a blank line was {added}",
    "margin": "the indentation changed",
    "trailing": "the space at a line's end changed",
    "comment": "a comment changed",
    "width": "the spacing changed",
    "line_count": "the number of lines changed",
}
# These need no safe rule, since each comes with other changes that do.
_SAFE_BY_DEFAULT: Final = ("comment", "line_count")
# Inside a string or a paragraph, the matcher has already judged these by the token's style.
_LEFT_TO_STYLES: Final = _TOLD.keys() - {"lone_cr", "form_feed"}
_PIECE: Final = regex(rb"((?:[ \t\n\f\r]|\\\n)*+)(?:[^ \t\n\f\r]|\Z)")
_BLANK: Final = regex(rb"\\\n|[ \t\n\f\r]")
_UNIT: Final = regex(rb"(?s)\\\n|.")
# Only this much of a file can hold what must stand on its first lines.
_HEAD_BYTES: Final = 1000


class Doubt(NamedTuple):
    """A difference that looks harmless, and that nothing proves to be."""

    reason: str
    #: What marks it, unless the matcher has already.
    edits: list[Edit]


def objection_to(pair: GapPair) -> str | None:
    """Why a changed gap is not proven to be layout or prose, and on which line; None if it is."""
    old, new, is_partial = pair
    if is_partial and new.side.comment_at(new.end):
        return None  # A comment's margin.
    if not (why := _objection(pair)):
        return None
    offset = new.start + int(Prefix.similarity(old.text, new.text))
    return f"{why} (line {new.side.line_number(min(offset, len(new.side.text) - 1))})"


def _objection(pair: GapPair) -> str | None:
    old, new, _ = pair
    if what := displaced_directive(old, new):
        return f"{what} was changed or moved"
    changes = changes_between(old, new)
    added = "added" if len(new.text) > len(old.text) else "removed"
    if "break" in changes and "lone_cr" not in changes:
        added = "added" if has_line_break(new) else "removed"
        joined = old if has_line_break(new) else new
        if binds_line(joined.side, min(joined.start, len(joined.side.text) - 1)):
            return f"a line break was {added} in a line that a directive is bound to"
    for change in filter(changes.__contains__, _TOLD):
        if place := unproven_place(change, old, new):
            return f"{_TOLD[change].format(added=added)} {place}"
    return None


def unproven_place(change: str, old: Gap, new: Gap) -> str | None:
    """None if a change is layout at a gap; else words for where it is."""
    if place := unsafe_place(change, old, new):
        return place
    _, safe = _rules_about(change, new.side.profile)
    if change in _SAFE_BY_DEFAULT:
        return None
    if any(not (rule.conditions or rule.unless) for rule in safe):
        return None
    # The brackets that allow a line break may have come with it.
    broken_sides = [gap for gap in (old, new) if change == "break" and has_line_break(gap)]
    if all(
        any(map(gap.fits, safe)) or (change in _LEFT_TO_STYLES and gap.is_text)
        for gap in broken_sides or (old, new)
    ):
        return None
    return f"where no rule says that {new.side.profile.name} ignores it"


def unsafe_place(change: str, *gaps: Gap) -> str | None:
    """The words of the first unsafe rule that fits any of some gaps."""
    for rule in _rules_about(change, gaps[0].side.profile)[0]:
        for gap in gaps:
            if gap.fits(rule):
                return rule.place
    return None


@cache
def _rules_about(change: str, profile: Profile) -> tuple[list[Rule], list[Rule]]:
    """The unsafe ones, and the safe ones."""
    unsafe, safe = (
        [rule for rule in rules if change in rule.changes]
        for rules in ((*common_rules().unsafe, *profile.unsafe), profile.safe)
    )
    return unsafe, safe


def displaced_directive(old: Gap, new: Gap) -> str | None:
    """The kind of a directive that the two gaps do not share."""
    if min(old.start, new.start) < _HEAD_BYTES:
        heads = common_rules().comments.head | new.side.profile.comments.head
        for what, pattern in heads.items():
            found = [pattern.match(gap.side.text, 0, _HEAD_BYTES) for gap in (old, new)]
            reach = max(match.end() if match else -1 for match in found)
            texts = {match and match[match.lastindex or 0] for match in found}
            if len(texts) > 1 and min(old.start, new.start) <= reach:
                return what
    olds, news = directives_in(old), directives_in(new)
    if olds == news:
        return None
    return min(set(olds) ^ set(news) or news or olds, key=(olds + news).index).what


def whitespace_edits(pair: GapPair) -> list[Edit]:
    """An edit for each run of blanks that differs. There is none if the comments differ too."""
    old, new, _ = pair
    if old.comments or new.comments:
        if _BLANK.sub(b"", old.text) != _BLANK.sub(b"", new.text):
            return []
        runs = list(zip(_runs(old), _runs(new), strict=False))
    else:
        runs = [pair.ranges]
    has_failed = new.side.tree.has_failed(new.start, new.end)
    kind = "ERROR" if has_failed else new.holder.kind
    edits = []
    for before, after in runs:
        (start, end), (new_start, new_end) = _trimmed(old.side.text, before, new.side.text, after)
        end = min(end, old.side.tree.source.own_end)
        new_end = min(new_end, new.side.tree.source.own_end)
        if start < end or new_start < new_end:
            ranges = [(a, b) if a < b else None for a, b in ((start, end), (new_start, new_end))]
            edits.append(Edit.between(kind, ranges[0], ranges[1], Place(start, new_start)))
    return edits


def _runs(gap: Gap) -> Iterator[Range]:
    return (match.span(1) for match in _PIECE.finditer(gap.side.text, gap.start, gap.end))


def _trimmed(old_text: bytes, old: Range, new_text: bytes, new: Range) -> tuple[Range, Range]:
    """Two runs of blanks without what they share at each end. A continuation is never cut."""
    olds, news = _UNIT.findall(old_text, *old), _UNIT.findall(new_text, *new)
    tail = head = 0
    # The last line break stays out of the mark, since the parsed text may have added it.
    while olds and news and olds[-1] == news[-1] == b"\n":
        del olds[-1], news[-1]
        tail += 1
    for one, other in zip(olds, news, strict=False):
        if one != other:
            break
        head += len(one)
    return (old[0] + head, old[1] - tail), (new[0] + head, new[1] - tail)
