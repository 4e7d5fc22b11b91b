"""From entries to a review: compare each file, then look across them all."""

from collections.abc import Iterator, Sequence
from typing import Final, Literal, get_args

from hostlib.diff import engine
from hostlib.diff.inputs import DiffSide
from hostlib.diff.options import Options
from hostlib.diff.result import Classification
from hostlib.errors import Fallback
from hostlib.lockfiles import LockWarning, format_of, not_checked
from hostlib.records import replace
from hostlib.review.analysis import triage
from hostlib.review.analysis.file import Analysis, analyse, analyse_lock
from hostlib.review.analysis.moved_edits import with_edits
from hostlib.review.analysis.moves import find_moves
from hostlib.review.analysis.renames import Renames
from hostlib.review.conflicts import with_conflict
from hostlib.review.definitions import definition_changes
from hostlib.review.groups.gathering import with_groups
from hostlib.review.interface import interface_changes, may_break_a_use
from hostlib.review.results.findings import LooseEndSearch
from hostlib.review.results.review import (
    ChangeNote,
    CrossFileMove,
    FileKind,
    FileReview,
    Review,
    ends_of,
)
from hostlib.review.runner import Runner
from hostlib.sources.after_side import AfterSide
from hostlib.sources.entry import ONLY_HUNKS, Entry
from hostlib.syntax.languages import is_known

_BY_STRENGTH: Final[tuple[Classification, ...]] = get_args(Classification)
# A remark is one line for a person. `lock_warnings` has them all.
_MAX_REMARKED_WARNINGS: Final = 20


def review_entries(
    entries: Sequence[Entry],
    options: Options,
    runner: Runner,
    *,
    generated: bool = False,
    after_side: AfterSide | None = None,
) -> Review:
    """Review some entries.

    Generated files other than lock files are listed but not compared, unless `generated` is set.
    Loose ends are sought only if there is an `after_side` to search.
    """
    entries = sorted(entries, key=lambda entry: entry.path)
    kinds = [triage.kind_of(entry, options) for entry in entries]
    compared = ("text", "generated") if generated else ("text",)
    chosen = {n: e for n, e in enumerate(entries) if kinds[n] in compared and e.has_text}
    analyses = _analyse_all(chosen, options, runner)
    pairs = find_moves(list(analyses.values()))
    moves = sorted(
        with_edits(pairs, options, runner),
        key=lambda move: (move.after.path, move.after.start_byte),
    )
    renames = Renames(list(analyses.values()))
    notes = _Notes(renames, moves)
    files = tuple(_file(entry, kinds[n], analyses.get(n), notes) for n, entry in enumerate(entries))
    files = _with_conflicts(files, options, runner)
    changes = definition_changes(analyses.values())
    review = Review(
        base=None,
        head=None,
        classification=_strongest_classification(files),
        files=files,
        cross_file_moves=tuple(moves),
        renames=tuple(renames.found),
    )
    review, repeats = with_groups(review, analyses, renames.clashes)
    review = replace(review, interface=interface_changes(changes))
    if after_side is None:
        return review
    changes = list(filter(may_break_a_use, changes))
    if not (changes or repeats):
        extent: Literal["whole", "given_files"] = "whole" if after_side.is_whole else "given_files"
        return replace(review, loose_end_search=LooseEndSearch(extent=extent))
    # Imported late, since most changes have nothing to search for.
    from hostlib.review.loose_ends.finding import LooseEndFinder

    finder = LooseEndFinder(after_side, list(analyses.values()), options, runner)
    found, search = finder.find(changes, repeats)
    return replace(review, loose_ends=found, loose_end_search=search)


def _strongest_classification(files: Sequence[FileReview]) -> Classification:
    if any(file.status == "renamed" for file in files):
        return "changed"
    return max((file.classification for file in files), key=_BY_STRENGTH.index, default="unchanged")


def _with_conflicts(
    files: tuple[FileReview, ...], options: Options, runner: Runner
) -> tuple[FileReview, ...]:
    """Fill in `conflict` for the files that have one.

    Ours and theirs are each compared with the base alone, and take no part in groups or moves.
    """
    sides = dict(enumerate(side for file in files if file.entry for side in file.entry.sides))
    kinds = {n: triage.kind_of(side, options) for n, side in sides.items() if side.versions}
    texts = {n: sides[n] for n, kind in kinds.items() if kind in ("text", "generated")}
    analyses, notes = _analyse_all(texts, options, runner), _Notes(Renames([]), [])
    reviewed = [
        _file(side, kinds[n], analyses.get(n), notes) if n in kinds else None
        for n, side in sides.items()
    ]
    # Each conflict gave two sides in a row: ours, then theirs.
    pairs = zip(reviewed[::2], reviewed[1::2], strict=True)
    return tuple(
        with_conflict(file, *next(pairs)) if file.entry and file.entry.sides else file
        for file in files
    )


def _sides(entry: Entry) -> tuple[DiffSide, DiffSide]:
    """A file that is added or deleted is compared with an empty one."""
    before, after = (
        each.side if each else DiffSide(entry.path, b"", exists=False)
        for each in (entry.before, entry.after)
    )
    return before, after


def _analyse_all(
    entries: dict[int, Entry], options: Options, runner: Runner
) -> dict[int, Analysis]:
    """Compare each entry, and return the analyses under the same keys, in their order."""
    found, file_options = {}, {}
    for number, entry in entries.items():
        if (format_name := format_of(entry.path)) and entry.versions[0].is_partial:
            by_line = Fallback("lock_file", "a review reads it by line")
            found[number] = _by_line(entry, options, by_line)
        elif format_name:
            found[number] = analyse_lock(format_name, *_sides(entry), options)
        elif mismatch := triage.language_mismatch(entry, options):
            found[number] = _by_line(entry, options, mismatch)
        else:
            # A repository's attributes may name a language in a spelling that we lack.
            language = options.language or (entry.language if is_known(entry.language) else None)
            file_options[number] = options._replace(language=language)
    finds_moves = len(entries) > 1
    tasks = [
        (*_sides(entries[number]), own, finds_moves, entries[number].is_one_path)
        for number, own in file_options.items()
    ]
    results = runner.map(analyse, tasks, options.max_seconds)
    for (number, own), result in zip(file_options.items(), results, strict=True):
        if isinstance(result, Fallback):
            found[number] = _by_line(entries[number], own, result)
        else:
            found[number] = result
    return dict(sorted(found.items()))


def _by_line(entry: Entry, options: Options, reason: Fallback) -> Analysis:
    comparison = engine.give_up(*_sides(entry), options, reason)
    return Analysis(comparison.diff, comparison.alignment)


def _lock_warnings(entry: Entry, kind: FileKind, analysis: Analysis | None) -> list[LockWarning]:
    if not (format_of(entry.path) and entry.after):
        return []
    if entry.after.is_partial:
        return [not_checked(ONLY_HUNKS)]
    if not (analysis and analysis.lock):
        return [not_checked("it has conflicts" if entry.is_unmerged else f"it is no text ({kind})")]
    old_path = entry.before.path if entry.before and not entry.is_one_path else entry.path
    if format_of(old_path) != format_of(entry.path):
        # The rename makes a package manager install all that the file held, though no changed line
        # shows that.
        reason = "it was no such lock file before it was renamed"
        return [not_checked(reason), *analysis.lock.warnings]
    return analysis.lock.warnings


class _Notes:
    """Ties each change to the rename or the move that it is a part of."""

    def __init__(self, renames: Renames, moves: list[CrossFileMove]) -> None:
        self._renames = renames
        self._moved = {(0, move.before) for move in moves} | {(1, move.after) for move in moves}

    def of(self, analysis: Analysis) -> Iterator[ChangeNote]:
        for index, change in enumerate(analysis.diff.changes):
            facts = analysis.facts[index]
            yield ChangeNote(
                definition=facts.definition,
                rename=self._renames.index_at(change.after),
                moved_across_files=bool(self._moved) and self._moved.issuperset(ends_of(change)),
                aspect=analysis.alignment.edits[index].aspect,
                enclosing=facts.enclosing,
            )


def _file(entry: Entry, kind: FileKind, analysis: Analysis | None, notes: _Notes) -> FileReview:
    status = triage.status_of(entry)
    before, after = _sides(entry)
    diff = analysis.diff if analysis else None
    remarks = [diff.remark if diff and diff.remark else triage.remark_on(entry, kind)]
    remarks += dict.fromkeys(
        text for each in entry.versions for text in (each.remark, each.unverified_reason)
    )
    warnings = _lock_warnings(entry, kind, analysis)
    remarks += (warning.text for warning in warnings[:_MAX_REMARKED_WARNINGS])
    if len(warnings) > _MAX_REMARKED_WARNINGS:
        remarks.append(f"{len(warnings):,} warnings in all")
    remarks.append(analysis.remark if analysis else None)
    return FileReview(
        path=entry.path,
        old_path=before.path if status == "renamed" else None,
        status=status,
        kind=kind,
        classification=triage.classify(entry, diff),
        old_mode=entry.before.mode if entry.before else None,
        new_mode=entry.after.mode if entry.after else None,
        errors_tolerated=bool(diff and diff.errors_tolerated),
        remark="; ".join(filter(None, remarks)) or None,
        structural_diff=diff,
        notes=tuple(notes.of(analysis)) if analysis else (),
        before=before.data,
        after=after.data,
        alignment=analysis.alignment if analysis else None,
        reason=diff.reason if diff else None,
        syntax_errors=diff.syntax_errors if diff else (),
        lock_warnings=tuple(warnings),
        entry=entry,
    )
