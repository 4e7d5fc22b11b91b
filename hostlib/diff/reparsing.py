"""Parsing the after side from the before side's tree, which costs a fraction of a fresh parse."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Final

import tree_sitter
from rapidfuzz.distance import Postfix, Prefix

from hostlib.diff.sequence import differing_ranges
from hostlib.records import NamedTuple
from hostlib.syntax.parsing import Deadline, Parsed, parse, parser_input, run_parser
from hostlib.syntax.profile import Profile

# With more of the new text changed, too little of the old tree can be used to pay for trying.
_MAX_CHANGED_SHARE: Final = 0.5


class IncrementalParser:
    """Makes the trees of a diff. The editor server's subclass caches them."""

    #: Whether a tree with errors may come from `incremental`, for a line that is half typed.
    keeps_errors = False

    def fresh(self, text: bytes, profile: Profile, deadline: Deadline) -> Parsed:
        return parse(text, profile, deadline)

    def incremental(
        self, old: Parsed, text: bytes, profile: Profile, deadline: Deadline
    ) -> Parsed | None:
        """The tree of a new text, or None if it must be parsed afresh."""
        if not profile.incremental or old.tree.root_node.has_error:
            return None
        seen = parser_input(text, profile, old.is_masked)
        tree = reparse(old, seen, profile, deadline)
        # How a parser recovers from an error depends on the tree that it started from.
        if tree is None or (tree.root_node.has_error and not self._keeps(text, seen, profile)):
            return None
        return Parsed(seen, tree, old.is_masked)

    def _keeps(self, text: bytes, seen: bytes, profile: Profile) -> bool:
        """True if an incremental tree with errors may be used.

        It may not if masking would change the text: the error may then be no half-typed line.
        """
        return self.keeps_errors and parser_input(text, profile, True) == seen


def reparse(
    old: Parsed, text: bytes, profile: Profile, deadline: Deadline
) -> tree_sitter.Tree | None:
    """A tree that shares the unchanged parts of the old one; None if most of the text is new."""
    hunks = list(changed_lines(old.text, text))
    if sum(hunk.new_end - hunk.new_start for hunk in hunks) > _MAX_CHANGED_SHARE * len(text):
        return None
    edited = old.tree.copy()
    for hunk in reversed(hunks):  # Last first, so that the offsets of the others still hold.
        edited.edit(
            start_byte=hunk.start,
            old_end_byte=hunk.end,
            new_end_byte=hunk.start + hunk.new_end - hunk.new_start,
            start_point=(hunk.row, 0),
            old_end_point=(hunk.row + hunk.old_rows, 0),
            new_end_point=(hunk.row + hunk.new_rows, 0),
        )
    tree = run_parser(text, profile, deadline, edited)
    # Such a tree can stop short of the text's end, with no error to say so.
    return None if text[tree.root_node.end_byte :].strip() else tree


class LineHunk(NamedTuple):
    """Some whole lines of the old text, and those that took their place."""

    start: int
    end: int
    new_start: int
    new_end: int
    #: The first row in the old text.
    row: int
    old_rows: int
    new_rows: int


def changed_lines(old: bytes, new: bytes) -> Iterator[LineHunk]:
    """The hunks of two texts that end in a line break, in order."""
    head = old.rfind(b"\n", 0, int(Prefix.similarity(old, new))) + 1
    tail = min(int(Postfix.similarity(old, new)), len(old) - head, len(new) - head)
    tail = len(old) - old.find(b"\n", len(old) - tail) - 1 if tail else 0
    olds, news = (text[head : len(text) - tail].split(b"\n")[:-1] for text in (old, new))
    old_sizes, new_sizes = (list(accumulate(map(len, side), initial=head)) for side in (olds, news))
    first_row = old.count(b"\n", 0, head)
    for gone, added in differing_ranges(olds, news):
        # The sizes leave out each line's LF.
        yield LineHunk(
            start=old_sizes[gone.start] + gone.start,
            end=old_sizes[gone.stop] + gone.stop,
            new_start=new_sizes[added.start] + added.start,
            new_end=new_sizes[added.stop] + added.stop,
            row=first_row + gone.start,
            old_rows=len(gone),
            new_rows=len(added),
        )
