"""Finding a review's groups, and tying its changes and files to them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cache

from hostlib.diff.result import Span
from hostlib.records import replace
from hostlib.review.analysis.file import Analysis
from hostlib.review.groups.candidates import (
    ChangeKey,
    ComparedFile,
    FileSite,
    GroupCandidate,
    plain_text,
)
from hostlib.review.groups.examples import Examples
from hostlib.review.groups.functions import extractions
from hostlib.review.groups.repeats import repeats
from hostlib.review.groups.splits import splits
from hostlib.review.results.review import FileReview, Group, Quote, Review


def with_groups(
    review: Review, analyses: Mapping[int, Analysis], clashes: Set[Span]
) -> tuple[Review, list[tuple[Group, Sequence[FileSite]]]]:
    """Return the review with its groups, and each group of repeated edits with its sites.

    A change goes to the first group that explains it. `analyses` are keyed by file index. `clashes`
    are the after spans of the swapped names that only look like a rename, and so need reading
    however often they are repeated.
    """
    files = [ComparedFile(number, review.files[number], each) for number, each in analyses.items()]
    groups = _Groups(files)
    groups.add(extractions(files, review.cross_file_moves))
    groups.add(
        splits(files, [m for m in review.cross_file_moves if m.after not in groups.of_moves])
    )
    groups.add(_renames(review, files))
    groups.add(_styles(files))
    groups.add(_dependencies(files))
    clashing = {
        (file.number, index)
        for file in (files if clashes else ())
        for index, change in enumerate(file.changes)
        if change.after in clashes
    }
    groups.add(repeats(files, groups.indexes.keys() | clashing))
    groups.put_largest_first()
    # Edits inside moved code are in no file's own changes, so groups cannot explain them.
    edited = {s.path for m in review.cross_file_moves if m.changes for s in (m.before, m.after)}
    annotated = {file.number: groups.annotated(file, edited) for file in files}
    grouped = replace(
        review,
        files=tuple(annotated.get(number, file) for number, file in enumerate(review.files)),
        cross_file_moves=tuple(
            replace(move, group=groups.of_moves.get(move.after)) for move in review.cross_file_moves
        ),
        groups=tuple(groups.found),
    )
    return grouped, groups.repeats


def _renames(review: Review, files: list[ComparedFile]) -> Iterator[GroupCandidate]:
    uses: dict[int, list[ChangeKey]] = defaultdict(list)
    for file in files if review.renames else ():
        for index, note in enumerate(file.review.notes):
            if note.rename is not None:
                uses[note.rename].append((file.number, index))
    for number, rename in enumerate(review.renames):
        summary = "Renamed ", Quote(rename.old_name), " to ", Quote(rename.new_name)
        yield GroupCandidate("rename", summary, uses[number])


def _styles(files: list[ComparedFile]) -> Iterator[GroupCandidate]:
    by_rule: dict[str, list[ChangeKey]] = defaultdict(list)
    for file in files:
        for index, note in enumerate(file.review.notes):
            if note.aspect == "style" and (label := file.alignment.edits[index].label):
                by_rule[label.rule].append((file.number, index))
    for rule, changes in by_rule.items():
        # A user's profile may call a rule anything, so an odd name is treated as untrusted text.
        is_plain = rule.replace(" ", "").isalnum()
        yield GroupCandidate("style", (rule if is_plain else Quote(rule, mark=""),), changes)


def _dependencies(files: list[ComparedFile]) -> Iterator[GroupCandidate]:
    """One group for a package that changed alike in several lock files."""
    rows = defaultdict(list)
    for file in files:
        if file.analysis.lock:
            for summary, own in file.analysis.lock.summaries.items():
                rows[summary].append((file.number, own))
    return (
        GroupCandidate("dependency", (Quote(text, mark=""),), changes=(), rows=own)
        for text, own in rows.items()
    )


class _Groups:
    def __init__(self, files: list[ComparedFile]) -> None:
        self.found: list[Group] = []
        self.repeats: list[tuple[Group, Sequence[FileSite]]] = []
        self.indexes: dict[ChangeKey, int] = {}
        #: The group of each move between files, by the move's after span.
        self.of_moves: dict[Span, int] = {}
        self._files = {file.number: file for file in files}
        #: For the files that are compared by line: by file and side, the group of each row.
        self._rows: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
        self._edited_rows = cache(self._find_edited_rows)
        self._examples = Examples(self._files)

    def add(self, candidates: Iterable[GroupCandidate]) -> None:
        for found in list(candidates):
            index = len(self.found)
            changes = [key for key in found.changes if key not in self.indexes]
            self.indexes.update(dict.fromkeys(changes, index))
            count = len(changes)
            for number, rows in found.rows:
                edited = [
                    self._edited_rows(number, side).intersection(rows[side]) for side in (0, 1)
                ]
                count += max(map(len, edited))
                for side, own in enumerate(edited):
                    self._rows[number, side].update(dict.fromkeys(own, index))
            # A dependency gets a group even if it explains no edited line.
            if numbers := sorted({number for number, _ in (*changes, *found.rows)}):
                for move in found.moves:
                    self.of_moves.setdefault(move.after, index)
                paths = tuple(self._files[number].review.path for number in numbers)
                has_example = found.kind in ("rename", "style")
                example = self._examples.clearest(changes) if has_example else found.example
                summary = plain_text(found.phrase)
                self.found.append(
                    Group(
                        kind=found.kind,
                        summary=summary,
                        count=count,
                        paths=paths,
                        example=example,
                        phrase=found.phrase,
                        companions=found.companions,
                    )
                )
                if found.places:
                    self.repeats.append((self.found[-1], found.places))

    def put_largest_first(self) -> None:
        """Sort the groups by size, and update every index into them.

        Dependencies go last, since hundreds of version bumps would push all else out of sight.
        """
        sizes = [0 if group.kind == "dependency" else group.count for group in self.found]
        order = sorted(range(len(sizes)), key=lambda index: -sizes[index])
        places = {index: place for place, index in enumerate(order)}
        self.found = [self.found[index] for index in order]
        self.indexes = {key: places[index] for key, index in self.indexes.items()}
        self.of_moves = {span: places[index] for span, index in self.of_moves.items()}
        for rows in self._rows.values():
            rows.update({row: places[index] for row, index in rows.items()})

    def annotated(self, file: ComparedFile, edited_in_moves: set[str]) -> FileReview:
        """A file's review with the group of each note and row, and with `explained_by`."""
        number, review, analysis = file
        indexes = [self.indexes.get((number, index)) for index in range(len(review.notes))]
        olds, news = self._rows[number, 0], self._rows[number, 1]
        owners = {*indexes, *olds.values(), *news.values()}
        if owners <= {None}:
            return review
        is_explained = (
            None not in owners
            and analysis.sites.is_complete
            and all(len(self._rows[number, s]) == len(self._edited_rows(number, s)) for s in (0, 1))
            and edited_in_moves.isdisjoint((review.path, review.old_path))
            and len({review.old_mode, review.new_mode} - {None}) == 1
            and not any(error.introduced for error in review.syntax_errors)
        )
        return replace(
            review,
            notes=tuple(replace(n, group=i) for n, i in zip(review.notes, indexes, strict=True)),
            explained_by=tuple(sorted(i for i in owners if i is not None)) if is_explained else (),
            row_groups=(olds, news),
        )

    def _find_edited_rows(self, number: int, side: int) -> frozenset[int]:
        """The edited rows of a line diff. A structural diff has none, as it counts changes."""
        analysis = self._files[number].analysis
        runs = analysis.sites.runs if analysis.diff.mode == "line" else ()
        return frozenset(row for run in runs for row in run.whole.rows[side])
