"""Choosing the place that stands for a group."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Final

from hostlib.review.analysis.edit_sites import MAX_LINE_CHARS, Site
from hostlib.review.groups.candidates import ChangeKey, ComparedFile
from hostlib.review.results.review import Example
from hostlib.syntax.source import to_bytes
from hostlib.syntax.spacing import without_layout

# The clearest example is sought among this many of a group's changes.
_TRIED_CHANGES: Final = 60
_MAX_LINES: Final = 6


class Examples:
    def __init__(self, files: Mapping[int, ComparedFile]) -> None:
        self._files = files
        self._sites = cache(self._small_sites)

    def clearest(self, changes: Sequence[ChangeKey]) -> Example:
        """Choose the example for a group's changes. The best is one line with no other edit."""
        own = set(changes)
        found = []
        for number, index in changes[:_TRIED_CHANGES]:
            file = self._files[number]
            for site in self._sites(number).get(index, ()):
                if _differs_only_by_its_changes(site, file):
                    is_pure = all((number, each) in own for each in site.changes)
                    rank = not is_pure, max(map(len, site.rows))
                    if rank == (False, 1):
                        return example_at(file, site)
                    found.append((rank, example_at(file, site)))
        if found:
            return min(found, key=lambda each: each[0])[1]
        number, index = changes[0]
        return _example_of(self._files[number], index)

    def _small_sites(self, number: int) -> dict[int, list[Site]]:
        """Map each change of a file to the sites that it touches and that are short enough."""
        found: dict[int, list[Site]] = {}
        for run in self._files[number].analysis.sites.runs:
            for site in (*run.lines, run.whole):
                if None not in site.texts and max(map(len, site.rows)) <= _MAX_LINES:
                    for index in site.changes:
                        found.setdefault(index, []).append(site)
        return found


def _differs_only_by_its_changes(site: Site, file: ComparedFile) -> bool:
    """False where lines were wrapped anew, and so differ by more than their changes."""
    before, after = (to_bytes(text or "") for text in site.texts)
    gone, added = (
        b"".join(side) for side in zip(*map(file.alignment.texts, site.changes), strict=True)
    )
    return before != after and sorted(without_layout(before + added)) == sorted(
        without_layout(after + gone)
    )


def example_at(file: ComparedFile, site: Site) -> Example:
    old_rows, new_rows = site.rows
    before, after = site.texts
    return Example(
        path=file.review.path, line=(new_rows or old_rows)[0] + 1, before=before, after=after
    )


def _example_of(file: ComparedFile, index: int) -> Example:
    """Make an example from one change, for a group that has no usable site.

    A change with two sides shows the lines that it starts on, unless they are huge. Any other shows
    its own excerpt.
    """
    change = file.changes[index]
    span, texts = change.after or change.before, (change.before_text, change.after_text)
    assert span
    if change.before and change.after:
        old, new = (
            "".join(source.lines[each.start_row : each.start_row + 1]).strip()
            for source, each in zip(
                file.alignment.sources, (change.before, change.after), strict=True
            )
        )
        texts = (old, new) if max(len(old), len(new)) <= MAX_LINE_CHARS else texts
    return Example(path=file.review.path, line=span.start_row + 1, before=texts[0], after=texts[1])
