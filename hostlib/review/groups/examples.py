"""Choosing the place that stands for a group."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Final

from hostlib.diff.result import Change
from hostlib.review.analysis.edit_sites import MAX_LINE_CHARS, Site
from hostlib.review.groups.found import ChangeKey, Compared
from hostlib.review.results.review import Example
from hostlib.view.painting import PaintedSide

# The clearest example is sought among this many of a group's changes.
_TRIED_CHANGES: Final = 60
_MAX_LINES: Final = 6


class Examples:
    def __init__(self, files: Mapping[int, Compared]) -> None:
        self._files = files
        self._sites, self._lines = cache(self._small_sites), cache(self._read_lines)

    def clearest(self, changes: Sequence[ChangeKey]) -> Example:
        """Best is a single line that has no other edit."""
        own = set(changes)
        found = []
        for number, index in changes[:_TRIED_CHANGES]:
            file = self._files[number]
            for site in self._sites(number).get(index, ()):
                if _is_one_code(site, file):
                    is_pure = all((number, each) in own for each in site.changes)
                    rank = not is_pure, max(map(len, site.rows))
                    if rank == (False, 1):
                        return example_at(file, site)
                    found.append((rank, example_at(file, site)))
        if found:
            return min(found, key=lambda each: each[0])[1]
        number, index = changes[0]
        return _example_of(
            self._files[number], self._files[number].changes[index], self._lines(number)
        )

    def _read_lines(self, number: int) -> list[list[str]]:
        _, file, analysis = self._files[number]
        sides = map(PaintedSide, (file.before, file.after), analysis.diff.encodings)
        return [side.lines for side in sides]

    def _small_sites(self, number: int) -> dict[int, list[Site]]:
        """By change, those that it touches."""
        found: dict[int, list[Site]] = {}
        for run in self._files[number].analysis.sites.runs:
            for site in (*run.lines, run.whole):
                if None not in site.texts and max(map(len, site.rows)) <= _MAX_LINES:
                    for index in site.changes:
                        found.setdefault(index, []).append(site)
        return found


def _is_one_code(site: Site, file: Compared) -> bool:
    """False where lines were wrapped anew, and so differ by more than their changes."""
    changes = [file.changes[index] for index in site.changes]
    before, after = site.texts
    gone, added = zip(*((each.before_text, each.after_text) for each in changes), strict=True)
    return before != after and _ink(before, *added) == _ink(after, *gone)


def _ink(*texts: str | None) -> list[str]:
    """The characters but for whitespace, in no order of their own."""
    return sorted("".join(word for text in texts for word in (text or "").split()))


def example_at(file: Compared, site: Site) -> Example:
    old_rows, new_rows = site.rows
    return Example(file.review.path, (new_rows or old_rows)[0] + 1, *site.texts)


def _example_of(file: Compared, change: Change, lines: list[list[str]]) -> Example:
    """The lines that a replace starts on. For any other change, or a huge line, its own text."""
    span, texts = change.after or change.before, (change.before_text, change.after_text)
    assert span
    if change.before and change.after:
        old, new = (
            "".join(side[each.start_row : each.start_row + 1]).strip()
            for side, each in zip(lines, (change.before, change.after), strict=True)
        )
        texts = (old, new) if max(len(old), len(new)) <= MAX_LINE_CHARS else texts
    return Example(file.review.path, span.start_row + 1, *texts)
