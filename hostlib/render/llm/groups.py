"""The groups of a review, and where each one applies."""

from collections.abc import Iterator
from typing import Final

from hostlib.diff.result import Change
from hostlib.render.llm.lines import quoted_path
from hostlib.render.llm.marks import by_words
from hostlib.render.llm.sections import TextHunk
from hostlib.render.readable import ReadableReview
from hostlib.render.summary import extent
from hostlib.render.text import visible
from hostlib.render.top import group_entries, move_name
from hostlib.review.results.review import Example, FileReview

_MAX_LISTED_LINES: Final = 6


class GroupWriter:
    def __init__(self, readable: ReadableReview) -> None:
        self._readable, self._review = readable, readable.review
        self._entries = group_entries(readable)

    def hunks(self) -> Iterator[TextHunk]:
        for entry in self._entries:
            name, group, example, relocations = entry
            if group.kind == "dependency":
                continue
            size = f" ({extent(group)})" if group.count > 1 else ""
            lines = [f"{name or '*'} {visible(group.summary)}{size}"]
            for old, new, moves in relocations if name else ():
                moved = (f"{visible(move_name(move))} {move.after.start_row + 1}" for move in moves)
                lines.append(f"* {quoted_path(old)} to {quoted_path(new)}: {', '.join(moved)}")
            shown: list[tuple[str, str]] = []
            if example:
                lines[0] += f", as at {quoted_path(example.path)}:{example.line}"
                shown = list(_example(example)) if entry.example_lines() else []
            yield TextHunk("", [*lines, *map("".join, shown)], signs={sign for sign, _ in shown})

    def dependencies(self) -> list[str]:
        groups = (entry.group for entry in self._entries)
        return [f"* {visible(group.summary)}" for group in groups if group.kind == "dependency"]

    def in_file(self, file: FileReview) -> str:
        """List a file's groups, such as "G1, G3 at 12 40". Only repeated edits get line numbers."""
        changes: dict[int, list[Change]] = {index: [] for index in self._readable.folded_in(file)}
        own = file.structural_diff.changes if file.structural_diff else ()
        for change, note in zip(own, file.notes, strict=False):
            if note.group is not None and note.group in changes:
                changes[note.group].append(change)
        return ", ".join(dict.fromkeys(self._label_with_lines(*each) for each in changes.items()))

    def _label_with_lines(self, index: int, changes: list[Change]) -> str:
        kind = self._review.groups[index].kind
        label = self._readable.group_names.get(index, "dependencies")
        news = [change.after for change in changes if change.after]
        rows = {span.start_row for span in news or (c.before for c in changes if c.before)}
        lines = sorted(row + 1 for row in rows if row - 1 not in rows)
        if kind != "repeat" or not 0 < len(lines) <= _MAX_LISTED_LINES:
            return label
        at = "at" if news else "at old"
        return f"{label} {at} {' '.join(map(str, lines))}"


def _example(example: Example) -> Iterator[tuple[str, str]]:
    """Each line's sign and text."""
    before, after = example.before, example.after
    is_one = before is not None and after is not None and "\n" not in before + after
    if is_one and before and after and (text := by_words(before, after)):
        yield "~", text
        return
    for sign, side in (("-", before), ("+", after)):
        if side is not None:
            yield from ((sign, visible(line)) for line in side.split("\n"))
