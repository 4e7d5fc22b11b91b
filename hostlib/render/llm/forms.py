"""The old form of each new line, since this format writes a line once and not twice."""

from hostlib.diff.align.rows import passages
from hostlib.records import NamedTuple
from hostlib.view.readable import ReadableDiff


class Forms(NamedTuple):
    """Old and new rows that keep the same text. There are several if that was wrapped anew."""

    before: set[int]
    after: set[int]


class LineForms:
    def __init__(self, diff: ReadableDiff) -> None:
        self._forms: tuple[dict[int, Forms], dict[int, Forms]] = {}, {}
        for pairing, olds, news in diff.stretches:
            if pairing in ("tokens", "words", "rewrapped"):
                self._add(olds, news)
        alignment = diff.view.alignment
        for move in alignment.moves if diff.marked else ():
            if diff.move_forms[move] == "labelled":
                for olds, news, is_line_by_line in passages(alignment, move):
                    if not is_line_by_line:
                        self._add(olds, news)

    def of(self, side: int, row: int) -> Forms | None:
        """None for a line that keeps nothing of this file, or that lies among unchanged lines."""
        return self._forms[side].get(row)

    def _add(self, *sides: range) -> None:
        """A move's first or last line may be a part of another passage too. The two then join."""
        met = {
            id(known[row]): known[row]
            for known, rows in zip(self._forms, sides, strict=True)
            for row in rows
            if row in known
        }
        joined, *others = sorted(met.values(), key=lambda each: -len(each.after)) or [
            Forms(set(), set())
        ]
        for part in (sides, *others):
            for known, own, rows in zip(self._forms, joined, part, strict=True):
                own.update(rows)
                known.update(dict.fromkeys(rows, joined))
