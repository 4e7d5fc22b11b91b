"""Whitespace in regions that failed to parse, where no tree can vouch that it is layout."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from rapidfuzz.distance import Prefix

from hostlib.diff.edit import Edit, Range
from hostlib.diff.kept import kept_ranges
from hostlib.syntax.node import Node
from hostlib.syntax.tree import SyntaxTree

_SPACE: Final = re.compile(rb"(?:[ \t\n\f]|\\\n)+")
# In a free-form language, spacing counts only in what may be a string, and a line break only
# where it may end a directive or a comment.
_OPEN_STRING: Final = re.compile(
    rb"""(?:[^"'\\]|\\.|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')*+["']"""
)
_ENDS_AT_LINE_END: Final = re.compile(rb"^\s*#|//|--\s")


class _Joint(NamedTuple):
    """The whitespace, maybe none, before a kept character."""

    start: int
    end: int
    #: An edit or a move lies next to it, and may have brought whitespace along.
    follows_edit: bool


def differ_where_broken(before: SyntaxTree, after: SyntaxTree) -> bool:
    """True if the regions that failed to parse are not the same, byte for byte."""
    old, new = (
        [tree.text[start:end] for start, end in tree.failed_ranges] for tree in (before, after)
    )
    return old != new


def is_only_relexed(edit: Edit, before: SyntaxTree, after: SyntaxTree) -> bool:
    """True if text is replaced by itself, because a lost parser cut it into other tokens."""
    if edit.kind != "replace" or not (edit.before and edit.after):
        return False
    is_broken = before.has_failed(*edit.before) or after.has_failed(*edit.after)
    return is_broken and before.text[slice(*edit.before)] == after.text[slice(*edit.after)]


def whitespace_edits(old_node: Node, new_node: Node, edits: list[Edit]) -> Iterator[Edit]:
    """Edits for changed whitespace between the kept characters of failed regions in two nodes."""
    before, after = old_node.tree, new_node.tree
    olds = kept_ranges(old_node.end, [(edit.kind, edit.before) for edit in edits], old_node.start)
    news = kept_ranges(new_node.end, [(edit.kind, edit.after) for edit in edits], new_node.start)
    for owner, old_ranges in olds.items():
        for old, new in _differing_joints(before.text, old_ranges, after.text, news[owner]):
            is_broken = before.has_failed(old.start, old.end) or after.has_failed(
                new.start, new.end
            )
            if is_broken and _counts(before, old, after, new):
                ranges = [(at.start, at.end) if at.start < at.end else None for at in (old, new)]
                yield Edit.between("ERROR", ranges[0], ranges[1], new.start)


def _counts(before: SyntaxTree, old: _Joint, after: SyntaxTree, new: _Joint) -> bool:
    spaces = before.text[old.start : old.end], after.text[new.start : new.end]
    is_free_form = before.profile.layout == "free"
    if old.follows_edit or new.follows_edit:
        margins = {space.rpartition(b"\n")[2] for space in spaces}
        return not is_free_form and all(b"\n" in space for space in spaces) and len(margins) > 1
    if not is_free_form:
        return True
    line = before.text[
        max(before.text.rfind(b"\n", 0, old.start) + 1, old.start - 2000) : old.start
    ]
    breaks = [b"\n" in space.replace(b"\\\n", b"") for space in spaces]
    if _OPEN_STRING.match(line) and not all(breaks) and not re.search(rb"/[*/]|^\s*\*", line):
        return True
    return breaks[0] != breaks[1] and bool(_ENDS_AT_LINE_END.search(line))


def _differing_joints(
    old_text: bytes, olds: list[Range], new_text: bytes, news: list[Range]
) -> Iterator[tuple[_Joint, _Joint]]:
    """Walk the kept text of both sides, which is the same but for whitespace, in step."""
    old, new = _Reader(old_text, olds), _Reader(new_text, news)
    while (old_joint := old.next_joint()) and (new_joint := new.next_joint()):
        if old_text[old_joint.start : old_joint.end] != new_text[new_joint.start : new_joint.end]:
            yield old_joint, new_joint
        size = min(old.ahead, new.ahead, 1 << 14)
        common = Prefix.similarity(old.peek(size), new.peek(size))
        # Stop after a visible character, so that the next joint is read whole.
        step = max(len(old.peek(int(common)).rstrip(b" \t\n\f\\")), 1)
        old.at, new.at = old.at + step, new.at + step
    ends = old.last_joint, new.last_joint if old_joint else (new.next_joint() or new.last_joint)
    if old_text[ends[0].start : ends[0].end] != new_text[ends[1].start : ends[1].end]:
        yield ends


class _Reader:
    """Reads the kept ranges of one side as one text."""

    def __init__(self, text: bytes, ranges: list[Range]) -> None:
        self._text, self._ranges = text, ranges[::-1]
        self.at, self._end = self._ranges.pop() if ranges else (0, 0)
        self.last_joint = _Joint(self.at, self.at, follows_edit=True)

    @property
    def ahead(self) -> int:
        return self._end - self.at

    def peek(self, size: int) -> bytes:
        return self._text[self.at : self.at + size]

    def next_joint(self) -> _Joint | None:
        """Skip to the next visible character; None at the end."""
        follows_edit = False
        while True:
            start = self.at
            if space := _SPACE.match(self._text, start, self._end):
                self.at = space.end()
            self.last_joint = _Joint(start, self.at, follows_edit)
            if self.at < self._end:
                return self.last_joint
            if not self._ranges:
                return None
            (self.at, self._end), follows_edit = self._ranges.pop(), True
