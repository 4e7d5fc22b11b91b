"""A review as it is read: which groups fold their lines, and what is left to read in each file."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Final

from hostlib.records import NamedTuple, replace
from hostlib.render.text import count, facts, visible
from hostlib.review.results.review import FileReview, Group, Review
from hostlib.view.readable import ReadableDiff

# A dependency's title says more than its lines. A split or a merge is all that names the other
# files involved.
_ALWAYS_FOLDED: Final = ("dependency", "split", "merge")
# An extraction's lines stay, since its edits are read among them.
_NEVER_FOLDED: Final = ("extract", "inline")
# A folded line loses its surroundings, and its group takes a title and an example. That pays if
# the group folds three times the lines of its example, or spares this many.
_MIN_TIMES_EXAMPLE: Final = 3
_MIN_SPARED_LINES: Final = 10
# A group with this many changes in fully explained files is folded without counting lines.
_SURELY_ENOUGH_CHANGES: Final = 20


class Size(NamedTuple):
    """The lines that there are to read."""

    added: int = 0
    removed: int = 0
    moved: int = 0

    def __str__(self) -> str:
        counts = ("+", self.added), ("-", self.removed)
        edited = " ".join(f"{sign}{number:,}" for sign, number in counts if number)
        return ", ".join(filter(None, (edited, f"{self.moved:,} moved" if self.moved else "")))


class ReadableReview:
    def __init__(self, review: Review, context: int = 3, *, expand: bool = False) -> None:
        self.review, self.context = _with_sides_of_conflicts(review), context
        self._diffs: dict[int, ReadableDiff | None] = {}
        self._sizes: dict[int, Size] = {}
        groups = {index: group for index, group in enumerate(review.groups) if review.keeps(index)}
        #: The indexes of the groups whose lines are folded.
        self.folded: Collection[int] = ()
        if not expand:
            self._fold({i for i, group in groups.items() if group.kind not in _NEVER_FOLDED})
        listed = [
            index
            for index, group in groups.items()
            if expand or index in self.folded or group.kind not in ("repeat", "style")
        ]
        #: The groups that the review lists, by index.
        self.groups: dict[int, Group] = {index: groups[index] for index in listed}
        named = (i for i in listed if i in self.folded and groups[i].kind != "dependency")
        #: The name, such as "G1", that lines and files show for a folded group, by index.
        self.group_names = {index: f"G{index + 1}" for index in named}

    def diff(self, file: FileReview) -> ReadableDiff | None:
        if id(file) not in self._diffs:
            view = self.review.view(file, as_cells=True)
            focus = file.entry.focus if file.entry else ()
            self._diffs[id(file)] = diff = None if view is None else ReadableDiff(view, focus)
            if diff is not None:
                self._fold_file(file, diff)
        return self._diffs[id(file)]

    def unfolded_diff(self, file: FileReview) -> ReadableDiff | None:
        """Like `diff`, but None for an unchanged or fully explained file, which saves the work."""
        if file.classification == "unchanged" or self.is_explained(file):
            return None
        return self.diff(file)

    def is_explained(self, file: FileReview) -> bool:
        """Whether folded groups explain all of a file's changes."""
        return bool(file.explained_by) and all(group in self.folded for group in file.explained_by)

    def folded_in(self, file: FileReview) -> list[int]:
        """The groups that fold some lines of a file."""
        if self.is_explained(file):
            found = set(file.explained_by)
        else:
            diff = self.unfolded_diff(file)
            found = set[int]().union(*diff.folded.values()) if diff else set()
        return sorted(found & self.groups.keys())

    def explanation(self, file: FileReview) -> str:
        """Such as "explained by G1, dependencies", or "also G2" if there is more to read."""
        names = (self.group_names.get(index, "dependencies") for index in self.folded_in(file))
        listed = ", ".join(dict.fromkeys(names))
        return listed and f"{'explained by' if self.is_explained(file) else 'also'} {listed}"

    def caption(self, file: FileReview, *, with_size: bool = True) -> str:
        """Return the inert text beside a file's name: what happened, and what is not shown."""
        parts = [fact.text for fact in facts(file)]
        if with_size and any(size := self.size(file)):
            parts.append(str(size))
        if left_out := _left_out_count(self.review, file):
            parts.append(f"{count(left_out, 'change')} left out")
        if explanation := self.explanation(file):
            parts.append(explanation)
        return visible(" · ".join(parts))

    def size(self, file: FileReview) -> Size:
        if id(file) not in self._sizes:
            diff = self.unfolded_diff(file)
            signs = diff.count_signs() if diff else Counter()
            self._sizes[id(file)] = Size(
                added=signs["+"], removed=signs["-"], moved=max(signs[">"], signs["<"])
            )
        return self._sizes[id(file)]

    def _fold(self, candidates: set[int]) -> None:
        """Fold all the candidate groups, then unfold those that spare too few lines."""
        groups, files = self.review.groups, self.review.files
        alone = Counter(note.group for file in files if file.explained_by for note in file.notes)
        sure = {
            index
            for index in candidates
            if groups[index].kind in _ALWAYS_FOLDED or alone[index] >= _SURELY_ENOUGH_CHANGES
        }
        self.folded = candidates
        unsure_paths = {path for index in candidates - sure for path in groups[index].paths}
        tried = [
            (file, diff) for file in files if file.path in unsure_paths if (diff := self.diff(file))
        ]
        spared = Counter[int]()
        for _, diff in tried:
            # A row that is drawn as context is not spared.
            drawn = {index for hunk in diff.hunks(self.context) for index in hunk}
            for index in diff.folded.keys() - drawn:
                line_count = sum(row is not None for row in diff.pairs[index])
                spared.update(dict.fromkeys(diff.folded[index], line_count))
        self.folded = sure | {i for i in candidates if _is_worth_folding(groups[i], spared[i])}
        if self.folded != candidates:
            for file, diff in tried:
                self._fold_file(file, diff)

    def _fold_file(self, file: FileReview, diff: ReadableDiff) -> None:
        groups = [note.group for note in file.notes]
        groups += [None] * (len(diff.view.diff.changes) - len(groups))
        for move in self.review.moves_of(file):
            # An edited move is never folded, so it keeps its label even if a split lists it.
            groups += [None] * (1 + len(move.changes)) if move.changes else [move.group]
        olds, news = (self._folded(rows.items()) for rows in file.row_groups)
        diff.fold(self._folded(enumerate(groups)), (olds, news))

    def _folded(self, groups: Iterable[tuple[int, int | None]]) -> dict[int, int]:
        return {key: group for key, group in groups if group is not None and group in self.folded}


def _left_out_count(review: Review, file: FileReview) -> int:
    changes = sum(not review.keeps(note.group, note.aspect) for note in file.notes)
    return changes + max(map(len, review.left_out_rows(file)))


def _with_sides_of_conflicts(review: Review) -> Review:
    """Return the review with both sides of each conflict as extra files, after their own file."""
    files: list[FileReview | None] = []
    for file in review.files:
        files += (file, file.conflict.ours, file.conflict.theirs) if file.conflict else [file]
    return replace(review, files=tuple(filter(None, files)))


def _is_worth_folding(group: Group, spared_lines: int) -> bool:
    texts = (group.example.before, group.example.after) if group.example else ("", "")
    example_lines = sum(text.count("\n") + 1 for text in texts if text is not None)
    return spared_lines >= min(
        _MIN_TIMES_EXAMPLE * example_lines, example_lines + _MIN_SPARED_LINES
    )
