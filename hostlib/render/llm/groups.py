"""The groups of a review, and where each one applies."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Final

from hostlib.diff.result import Change
from hostlib.render.kinds import in_words
from hostlib.render.llm.inline import by_words
from hostlib.render.llm.lines import quoted_path
from hostlib.render.llm.sections import Hunk
from hostlib.render.summary import extent, shown_groups
from hostlib.render.text import visible
from hostlib.review.results.review import CrossFileMove, Example, FileReview, Quote, Review

_MAX_LISTED_LINES: Final = 6


class GroupWriter:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._shown = shown_groups(review)
        told = set(map(id, self._shown))
        numbered = [
            index
            for index, group in enumerate(review.groups)
            if id(group) in told and group.kind != "dependency"
        ]
        #: By index, what files call a group. Dependencies are too many to be named one by one.
        self._labels = {index: f"G{number}" for number, index in enumerate(numbered, 1)}
        self._moves: dict[int | None, list[CrossFileMove]] = defaultdict(list)
        for move in review.cross_file_moves:
            self._moves[move.group].append(move)

    def hunks(self, *, with_examples: bool) -> Iterator[Hunk]:
        for index, label in self._labels.items():
            group = self._review.groups[index]
            size = f" ({extent(group)})" if group.count > 1 else ""
            lines = [f"{label} {visible(group.summary)}{size}"]
            shown: list[tuple[str, str]] = []
            if group.kind in ("split", "merge") and with_examples:
                lines += self._moved(index)
            if (example := group.example) and with_examples:
                lines[0] += f", as at {quoted_path(example.path)}:{example.line}"
                is_one_sided = None in (example.before, example.after)
                if not (
                    is_one_sided and Quote(example.before or example.after or "") in group.phrase
                ):
                    shown = list(_example(example))
            yield Hunk("", [*lines, *map("".join, shown)], signs={sign for sign, _ in shown})

    def _moved(self, index: int) -> Iterator[str]:
        """What went where, since the files no longer show it."""
        names: dict[tuple[str, str], list[str]] = defaultdict(list)
        for move in self._moves[index]:
            name = visible(move.name or in_words(move.node_kind))
            names[move.before.path, move.after.path].append(f"{name} {move.after.start_row + 1}")
        for (old, new), moved in names.items():
            yield f"* {quoted_path(old)} to {quoted_path(new)}: {', '.join(moved)}"

    def dependencies(self) -> list[str]:
        return [f"* {visible(each.summary)}" for each in self._shown if each.kind == "dependency"]

    def in_file(self, file: FileReview) -> str:
        """Such as "G1, G3 at 12, 40". Only for a repeated edit does the place add anything."""
        changes: dict[int, list[Change]] = {index: [] for index in file.explained_by}
        own = file.structural_diff.changes if file.structural_diff else ()
        for change, note in zip(own, file.notes, strict=False):
            if note.group is not None:
                changes.setdefault(note.group, []).append(change)
        told = (self._told(index, changes[index]) for index in sorted(changes))
        return ", ".join(dict.fromkeys(told))

    def _told(self, index: int, changes: list[Change]) -> str:
        kind = self._review.groups[index].kind
        label = self._labels.get(index, "dependencies" if kind == "dependency" else kind)
        news = [change.after for change in changes if change.after]
        rows = {span.start_row for span in news or (c.before for c in changes if c.before)}
        lines = sorted(row + 1 for row in rows if row - 1 not in rows)
        if kind != "repeat" or not 0 < len(lines) <= _MAX_LISTED_LINES:
            return label
        return f"{label} at {'old ' * (not news)}{' '.join(map(str, lines))}"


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
