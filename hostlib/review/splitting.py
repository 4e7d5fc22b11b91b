"""Each file of a review as it would be with only the kinds of change that were chosen."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Final

from hostlib.apply.part import Renamed, WantedPart, with_edits, with_rows
from hostlib.diff.align.alignment import Alignment
from hostlib.diff.align.lines import LineAlignment
from hostlib.errors import HostlibError
from hostlib.review.results.review import FileReview, Review
from hostlib.sources.entry import Version
from hostlib.structural import guarded

_KINDS_THAT_MAKE_FILES: Final = ("split", "merge", "extract", "inline")


class Splitter:
    """Makes the after sides for a patch of only the changes that `only` and `ignore` keep."""

    def __init__(self, review: Review) -> None:
        self._review = review
        #: By file index and then change index, the groups that have the change as a companion.
        self._needed_by: dict[int, dict[int, set[int]]] = defaultdict(dict)
        for index, group in enumerate(review.groups):
            for number, change in group.companions:
                self._needed_by[number].setdefault(change, set()).add(index)
        notes = (note for file in review.files for note in file.notes)
        chosen = {note.rename for note in notes if review.keeps(note.group, note.aspect)}
        self._renames = [
            Renamed(rename.old_name, rename.new_name, addresses=rename.old_addresses)
            for index, rename in enumerate(review.renames)
            if index in chosen
        ]

    def after_side(self, number: int) -> Version | None:
        """The file at an index with only the chosen changes made, or None if it would not exist.

        Raises `conflict` if the chosen changes cannot be separated from the others.
        """
        file = self._review.files[number]
        assert file.entry
        before, after = file.entry.before, file.entry.after
        if not (before and after):
            if self._review.choice.keeps(self._kinds_of_whole(number)):
                return after
            return before and before._replace(data=self._with_edits(file, set()))
        data = self._content(number)
        if self._review.keeps(None):
            return after._replace(data=data)
        # Only some kinds were chosen, and a change of mode or path belongs to none. The exception
        # is a file that is renamed along with its class.
        paths = (before.path.replace(each.old_name, each.new_name) for each in self._renames)
        has_new_path = before.path != after.path and after.path in paths
        return (after._replace(mode=before.mode) if has_new_path else before)._replace(data=data)

    def _kinds_of_whole(self, number: int) -> set[str]:
        """The kinds that choose an added or a deleted file.

        Such a file is taken whole, since the code that moved into it needs its imports.
        """
        review, file = self._review, self._review.files[number]
        groups = {move.group for move in review.moves_of(file) if move.group is not None}
        groups = {index for index in groups if review.groups[index].kind in _KINDS_THAT_MAKE_FILES}
        groups = groups.union(file.explained_by, *self._needed_by[number].values())
        return set[str]().union(*map(review.kinds_of, groups))

    def _content(self, number: int) -> bytes:
        review, file = self._review, self._review.files[number]
        if isinstance(file.alignment, LineAlignment):
            left_out = review.left_out_rows(file)
            groups = (group for side in file.row_groups for group in side.values())
            if review.keeps(None) and not any(left_out):
                return file.after
            has_chosen = review.keeps(None) or any(map(review.keeps, groups))
            return with_rows(file.alignment, left_out) if has_chosen else file.before
        if file.alignment is None:
            return file.after if review.keeps(None) else file.before
        chosen = {n for n in range(len(file.notes)) if review.choice.keeps(self._kinds(number, n))}
        return self._with_edits(file, self._without_partial_repeats(file, file.alignment, chosen))

    def _kinds(self, number: int, change: int) -> set[str]:
        note = self._review.files[number].notes[change]
        groups = {note.group, *self._needed_by[number].get(change, ())}
        kinds = (self._review.kinds_of(group) for group in groups if group is not None)
        return set[str](filter(None, [note.aspect])).union(*kinds)

    def _without_partial_repeats(
        self, file: FileReview, alignment: Alignment, chosen: set[int]
    ) -> set[int]:
        """Drop from `chosen` the repeated edits that share a line with an unchosen, ungrouped edit.

        Repeats are found by line, so such a repeat's own changes make only a part of its line.
        Raises `conflict` in the opposite case, where the other edit is chosen and the repeat is
        not.
        """
        groups = [note.group for note in file.notes]
        repeats = {n for n, g in enumerate(groups) if g is not None and self._is_repeat(g)}
        plain = (n for n, note in enumerate(file.notes) if note.group is None and not note.aspect)
        # A move of several lines may hold a repeated edit without being a part of it.
        plain = (
            n for n in plain if alignment.edits[n].kind != "move" or len(alignment.rows(n, 1)) <= 1
        )
        chosen_lines, other_lines = set[tuple[int, int]](), set[tuple[int, int]]()
        for index in plain if repeats else ():
            lines = chosen_lines if index in chosen else other_lines
            lines.update(_lines(alignment, index))
        if any(not chosen_lines.isdisjoint(_lines(alignment, n)) for n in repeats - chosen):
            raise HostlibError("conflict", "a repeated edit is a part of a longer one")
        return chosen - {n for n in repeats if not other_lines.isdisjoint(_lines(alignment, n))}

    def _is_repeat(self, group: int) -> bool:
        return self._review.groups[group].kind == "repeat"

    def _with_edits(self, file: FileReview, chosen: set[int]) -> bytes:
        diff, alignment, choice = file.structural_diff, file.alignment, self._review.choice
        if not (diff and alignment) or diff.mode == "line":
            return file.before
        is_modified = file.status not in ("added", "deleted")
        with_layout = is_modified and choice.keeps({"formatting"})
        # In a source that can never be approved, each difference in layout is an edit of its own.
        is_layout_edited = any(source.never_approve_reason for source in alignment.sources)
        if is_modified and len(chosen) == len(file.notes) and (with_layout or is_layout_edited):
            return file.after
        renames = [each for each in self._renames if each.old_name.encode() in file.before]
        if not chosen and (is_layout_edited or not (renames or with_layout)):
            return file.before
        notes = [file.notes[index] for index in chosen]
        aspects = {note.aspect for note in notes if note.aspect}
        # Without one of its uses, a rename would leave the code broken.
        optional = {n for n in chosen if choice.only and file.notes[n].rename is None}
        is_cosmetic = all(note.aspect for note in notes)
        part = WantedPart(
            chosen=chosen,
            optional=optional,
            with_layout=with_layout,
            aspects=aspects if is_cosmetic else (),
            renames=renames,
        )
        return guarded(with_edits, alignment.sources, diff, part, seconds=0)


def _lines(alignment: Alignment, index: int) -> Iterator[tuple[int, int]]:
    return ((side, row) for side in (0, 1) for row in alignment.rows(index, side))
