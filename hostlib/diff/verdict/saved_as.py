"""Checks how a file is saved: its encoding, BOM, line ends and final newline."""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate

from hostlib.diff.edit import Edit, Label, Marked, OffsetPair, Range, SavedAs
from hostlib.diff.sequence import gaps_between, matching_pairs
from hostlib.diff.verdict.doubts import Doubt, unproven_place
from hostlib.diff.verdict.gap import Gap
from hostlib.diff.verdict.surroundings import Surroundings
from hostlib.syntax.source import BEFORE_BOM, Source
from hostlib.syntax.spacing import BLANK


class SavedAsChecker:
    """Finds the differences that cleaning the texts for the parser has hidden."""

    def __init__(
        self, sides: tuple[Surroundings, Surroundings], edits: list[Edit], is_never_approved: bool
    ) -> None:
        """`edits` are those found so far. With `is_never_approved`, every difference counts."""
        self._sides, self._is_never_approved = sides, is_never_approved
        self._old, self._new = (side.tree.source for side in sides)
        self._edits = [edit for edit in edits if edit.kind != "move"]
        self._kind = sides[1].tree.root.kind

    def doubts(self) -> Iterator[Doubt]:
        """Yield at most one doubt of each kind, however many lines it concerns."""
        checks: dict[SavedAs, Callable[[], Doubt | None]] = {
            "encoding": self._encoding,
            "line ends": self._line_ends,
            "final newline": self._final_newline,
        }
        for kind, check in checks.items():
            if doubt := check():
                edits = [edit._replace(label=Label(kind)) for edit in doubt.edits]
                self._edits += edits
                yield Doubt(doubt.reason, edits)

    def _encoding(self) -> Doubt | None:
        old, new = self._old, self._new
        before, after = ((BEFORE_BOM, 0) if side.bom_bytes else None for side in (old, new))
        if old.encoding != new.encoding and (before or after):
            reason: str | None = f"the encoding changed from {old.encoding} to {new.encoding}"
        elif before != after:
            what = f"a BOM was {'added' if after else 'removed'}"
            reason = self._objection(what, "bom", (0, 0), (0, 0))
        else:
            return None
        if not reason:
            return None
        return Doubt(reason, [Edit.between(self._kind, before, after, OffsetPair(0, 0))])

    def _final_newline(self) -> Doubt | None:
        old, new = self._old, self._new
        if old.added_ending == new.added_ending or (self._edits and not (old.utf8 and new.utf8)):
            return None
        if old.added_ending and new.added_ending and old.text != new.text:
            return None  # Neither has a final newline, and one ends in a backslash.
        what = f"the final newline was {'removed' if new.added_ending else 'added'}"
        gaps = [(len(side.text.rstrip(BLANK)), len(side.text)) for side in (old, new)]
        reason = self._objection(what, "final_newline", *gaps)
        if not reason:
            return None
        # Mark the caller's last byte, on the side to which cleaning had to add less.
        if len(new.added_ending) < len(old.added_ending):
            return Doubt(reason, self._unless_marked([(None, _line_end(new, new.own_end - 1))]))
        return Doubt(reason, self._unless_marked([(_line_end(old, old.own_end - 1), None)]))

    def _line_ends(self) -> Doubt | None:
        changed = list(_changed_line_ends(self._old, self._new))
        if not changed:
            return None
        _, _, is_crlf = changed[0]
        what = f"line ends became {'CRLF' if is_crlf else 'LF'}"
        pairs = [(_line_end(self._old, old), _line_end(self._new, new)) for old, new, _ in changed]
        reason = self._objection(what, "crlf", *pairs[0])
        if not reason and self._objection(what, "crlf_in_text", *pairs[0]):
            pairs = [pair for pair in pairs if self._is_in_text(pair[0][1] - 1, pair[1][1] - 1)]
            reason = f"{what} inside a string" if pairs else None
        return Doubt(reason, self._unless_marked(pairs)) if reason else None

    def _objection(self, what: str, change: str, old: Range, new: Range) -> str | None:
        if self._is_never_approved:
            return what
        gaps = (Gap(side, *at, []) for side, at in zip(self._sides, (old, new), strict=True))
        return (place := unproven_place(change, *gaps)) and f"{what} {place}"

    def _is_in_text(self, *offsets: int) -> bool:
        return any(
            side.node_at(at).is_text or Gap(side, at, at + 1, []).may_be_misread(True)
            for side, at in zip(self._sides, offsets, strict=True)
        )

    def _unless_marked(self, places: Iterable[tuple[Range | None, Range | None]]) -> list[Edit]:
        """Return an edit at the first of the places that no other edit covers, if there is one."""
        marked = Marked(edit.ranges for edit in self._edits)
        for before, after in places:
            if not marked.overlap(before, after):
                ends = OffsetPair(len(self._old.text), len(self._new.text))
                return [Edit.between(self._kind, before, after, ends)]
        return []


def _line_end(source: Source, offset: int) -> Range:
    """Return the range of the line break at an offset, with its backslash if it has one."""
    start = offset - 1 if source.text.endswith(b"\\", 0, offset) else offset
    return start, offset + 1


def _changed_line_ends(old: Source, new: Source) -> Iterator[tuple[int, int, bool]]:
    """Yield the old and new offset of each line end that changed, and whether it is now CRLF."""
    if b"\r" not in old.utf8 and b"\r" not in new.utf8:
        return
    old_crs, new_crs = (
        [line.endswith(b"\r") for line in side.utf8.split(b"\n")[:-1]] for side in (old, new)
    )
    if not (old_crs and new_crs) or len({*old_crs, *new_crs}) == 1:
        return
    olds, news = (
        side.text.split(b"\n")[: len(crs)] for side, crs in ((old, old_crs), (new, new_crs))
    )
    old_ends, new_ends = (
        [end - 1 for end in accumulate(len(line) + 1 for line in lines)] for lines in (olds, news)
    )
    kept = matching_pairs(
        *([line.translate(None, BLANK) for line in side] for side in (olds, news))
    )
    pairs = list(kept)
    # An edited line is compared with the old line in its place, or else with the one above.
    for gone, added in gaps_between(kept, len(olds), len(news)):
        if gone and added:
            pairs += [
                (gone[min(k, len(gone) - 1)], added[min(k, len(added) - 1)])
                for k in range(max(len(gone), len(added)))
            ]
        else:
            pairs += [(max(gone.start - 1, 0), j) for j in added]
    for i, j in sorted(pairs):
        if old_crs[i] != new_crs[j]:
            yield old_ends[i], new_ends[j], new_crs[j]
