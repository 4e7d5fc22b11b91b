"""Checks a changed gap against the profile's rules. A change that none calls safe is a doubt."""

from collections.abc import Iterator
from functools import cache
from typing import Final

from rapidfuzz.distance import Prefix

from hostlib.diff.edit import Edit, OffsetPair, Range
from hostlib.diff.verdict.directives import binds_line, directives_in
from hostlib.diff.verdict.gap import Gap
from hostlib.diff.verdict.gap_changes import changes_between, has_line_break
from hostlib.diff.verdict.walk import GapPair
from hostlib.lazy import regex
from hostlib.records import NamedTuple
from hostlib.syntax.languages import common_rules
from hostlib.syntax.profile import Profile
from hostlib.syntax.rules import Rule

#: How a `reason` describes each kind of change. If a gap has several unsafe changes, the reason
#: names the one that is listed first.
_DESCRIPTIONS: Final = {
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
# These changes need no safe rule. A comment is searched for directives instead, and a new count of
# lines always comes with another change.
_SAFE_BY_DEFAULT: Final = ("comment", "line_count")
# Inside a string or a paragraph, the matcher has already judged these by the token's style.
_JUDGED_BY_TEXT_STYLE: Final = _DESCRIPTIONS.keys() - {"lone_cr", "form_feed"}
_BLANKS_BEFORE_CHARACTER: Final = regex(rb"((?:[ \t\n\f\r]|\\\n)*+)(?:[^ \t\n\f\r]|\Z)")
_BLANK: Final = regex(rb"\\\n|[ \t\n\f\r]")
_CONTINUATION_OR_BYTE: Final = regex(rb"(?s)\\\n|.")
# A shebang, a `coding:` line and the like are sought only in this much of a file's start.
_HEAD_BYTES: Final = 1000


class Doubt(NamedTuple):
    """A difference that looks harmless, and that nothing proves to be."""

    reason: str
    #: The edits that mark the difference. There are none if other edits already do.
    edits: list[Edit]


def objection_to(pair: GapPair) -> str | None:
    """Say why a gap's change is not proven to be layout or prose, or return None if it is."""
    old, new, is_partial = pair
    if is_partial and new.side.comment_at(new.end):
        return None  # Only the indentation of a comment changed.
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
    for change in filter(changes.__contains__, _DESCRIPTIONS):
        if place := unproven_place(change, old, new):
            return f"{_DESCRIPTIONS[change].format(added=added)} {place}"
    return None


def unproven_place(change: str, old: Gap, new: Gap) -> str | None:
    """Return None if a kind of change is layout at a gap. Otherwise, say where the gap is.

    The words complete a reason, as "before `else`" completes "a line break was added".
    """
    if place := unsafe_place(change, old, new):
        return place
    _, safe = _rules_about(change, new.side.profile)
    if change in _SAFE_BY_DEFAULT:
        return None
    if any(not (rule.conditions or rule.unless) for rule in safe):
        return None
    # A safe rule need fit only the side that has the line break, since the brackets that allow the
    # break may have been added with it.
    with_break = [gap for gap in (old, new) if change == "break" and has_line_break(gap)]
    if all(
        any(map(gap.fits, safe)) or (change in _JUDGED_BY_TEXT_STYLE and gap.is_text)
        for gap in with_break or (old, new)
    ):
        return None
    return f"where no rule says that {new.side.profile.name} ignores it"


def unsafe_place(change: str, *gaps: Gap) -> str | None:
    """Return the name of the first unsafe rule about a change that fits any of the gaps."""
    for rule in _rules_about(change, gaps[0].side.profile)[0]:
        for gap in gaps:
            if gap.fits(rule):
                return rule.place
    return None


@cache
def _rules_about(change: str, profile: Profile) -> tuple[list[Rule], list[Rule]]:
    """Return the unsafe rules and the safe rules about one kind of change."""
    unsafe, safe = (
        [rule for rule in rules if change in rule.changes]
        for rules in ((*common_rules().unsafe, *profile.unsafe), profile.safe)
    )
    return unsafe, safe


def displaced_directive(old: Gap, new: Gap) -> str | None:
    """Name a directive that was added, removed, changed or moved between two gaps, if one was."""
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
    """Return an edit for each run of blanks that differs, or none if the comments differ too."""
    old, new, _ = pair
    if old.comments or new.comments:
        if _BLANK.sub(b"", old.text) != _BLANK.sub(b"", new.text):
            return []
        runs = list(zip(_blank_runs(old), _blank_runs(new), strict=False))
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
            edits.append(Edit.between(kind, ranges[0], ranges[1], OffsetPair(start, new_start)))
    return edits


def _blank_runs(gap: Gap) -> Iterator[Range]:
    return (
        match.span(1)
        for match in _BLANKS_BEFORE_CHARACTER.finditer(gap.side.text, gap.start, gap.end)
    )


def _trimmed(old_text: bytes, old: Range, new_text: bytes, new: Range) -> tuple[Range, Range]:
    """Cut the common start and last line breaks off two runs, never splitting a continuation."""
    olds, news = (
        _CONTINUATION_OR_BYTE.findall(old_text, *old),
        _CONTINUATION_OR_BYTE.findall(new_text, *new),
    )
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
