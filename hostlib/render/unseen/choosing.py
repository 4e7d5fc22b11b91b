"""Choosing the findings of a review that a line diff cannot show."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Final

from hostlib.diff.result import Change
from hostlib.render.findings import (
    Finding,
    excerpt,
    finding_at,
    line_findings,
    on_after_side,
    rows_of,
    told,
)
from hostlib.render.unseen.buried import Noise, is_mechanical
from hostlib.render.unseen.moves import (
    MIN_MOVED_LINES,
    RESHAPING,
    move_finding,
    moves_between_files,
)
from hostlib.review.results.review import ChangeNote, FileReview, Review
from hostlib.syntax.languages import resolve
from hostlib.syntax.source import to_bytes
from hostlib.view import AlignedView
from hostlib.view.looks import Look, looks

#: The kinds of finding, the most telling first, and what a comment on each starts with.
HEADINGS: Final = {
    "syntax": "A new syntax error",
    "reindented": "This code is now in another block",
    "edited move": "Moved and edited",
    "buried": "A real edit among reformatted or mechanically changed lines",
    "whitespace": "Whitespace that may have a meaning",
    "move": "Moved",
}

# With this many errors before the change, it is the grammar that fails, as on C's macros.
_MANY_OLD_ERRORS: Final = 3


def unseen(review: Review) -> list[tuple[FileReview, list[Finding]]]:
    found: dict[str, list[Finding]] = defaultdict(list)
    for path, finding in moves_between_files(review):
        found[path].append(finding)
    # The forge shows what was left out, and it is no noise.
    whole = replace(review, left_out=())
    noises = {}
    for file in review.files:
        found[file.path] += _syntax_error(file)
        is_by_line = bool(file.structural_diff and file.structural_diff.mode == "line")
        # A line diff has no notes: only folding tells which of its lines groups explain.
        if (view := whole.view(file, as_cells=True, folded=is_by_line)) is None:
            continue
        noises[file.path] = Noise(review, file, view)
        # That all of a file is new, or gone, goes without saying.
        if file.before and file.after:
            own = list(_of_lines(view) if is_by_line else _of_changes(review, file, view))
            found[file.path] += on_after_side(own, view) if review.since else own
    buries_all = is_mechanical(review, noises)

    def is_unseen(path: str, each: Finding) -> bool:
        return each.kind != "buried" or buries_all or noises[path].buries(each.side, each.rows[0])

    return [
        (file, [each for each in found[file.path] if is_unseen(file.path, each)])
        for file in review.files
    ]


def _syntax_error(file: FileReview) -> list[Finding]:
    """The first, since the others may follow from it."""
    lines = [error.line for error in file.syntax_errors if error.introduced]
    if not lines or sum(error.side == "before" for error in file.syntax_errors) >= _MANY_OLD_ERRORS:
        return []
    return [Finding("syntax", "hostlib cannot parse this.", 1, range(lines[0] - 1, lines[0]))]


def _of_lines(view: AlignedView) -> Iterator[Finding]:
    for notice in view.notices:
        yield Finding("whitespace", notice.text, 1, range(notice.row, notice.row + 1))
    yield from (finding._replace(kind="buried") for finding in line_findings(view))


def _of_changes(review: Review, file: FileReview, view: AlignedView) -> Iterator[Finding]:
    """Any edit that is of no other kind is given as buried, for the noise around it to decide."""
    changes, look = view.diff.changes, looks(view)
    #: Those that no group explains, and that may change what the code does.
    real = {
        index: shown
        for index, (change, note) in enumerate(zip(changes, file.notes, strict=True))
        if not (note.aspect or note.moved_across_files)
        and (note.group is None or review.groups[note.group].kind in RESHAPING)
        and (shown := view.as_shown(change))
    }
    told_in_moves: set[int] = set()
    for index, change in real.items():
        note = file.notes[index]
        if change.kind != "move" or index in told_in_moves:
            continue
        if look.get(index) == "reindented" and note.group is None:
            told_in_moves.add(index)
            yield finding_at(change, "reindented", _reindented(change), None)
        elif note.group is not None or _is_notable(change, note, look.get(index), view):
            inside = sorted(view.alignment.inside(index))
            told_in_moves.update([index, *inside])
            edits = [real[each] for each in inside if each in real]
            sentence = told(review, change) + ("" if inside else " It is unchanged.")
            group = None if note.group is None else review.groups[note.group]
            yield move_finding(review, change, sentence, edits, group)
    for index, change in real.items():
        if index in told_in_moves:
            continue
        if look.get(index) == "whitespace":
            yield finding_at(change, "whitespace", _respaced(review, change), None)
        else:
            yield finding_at(change, "buried", told(review, change), None)


def _respaced(review: Review, change: Change) -> str:
    if (change.after_text or "").strip("\ufeff").strip():
        return f"Changed the whitespace in or around {excerpt(change.after_text)}."
    return told(review, change)


def _reindented(move: Change) -> str:
    assert move.before and move.after
    verb = "Indented" if move.after.start_col > move.before.start_col else "Dedented"
    return f"{verb} {excerpt(move.after_text)}."


def _is_notable(move: Change, note: ChangeNote, look: Look | None, view: AlignedView) -> bool:
    assert move.after and view.diff.language
    imports = resolve(view.diff.language).conventions.import_statement
    if look in ("in place", "whitespace") or imports.match(to_bytes(move.after_text or "")):
        return False
    is_definition = note.enclosing and note.enclosing.span.start_byte >= move.after.start_byte
    return bool(is_definition) or look == "reordered" or len(rows_of(move.after)) >= MIN_MOVED_LINES
