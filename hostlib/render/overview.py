"""What the terminal and the page both say of a review, before and between its hunks."""

from hostlib.render.kinds import in_words
from hostlib.render.summary import explanation
from hostlib.render.text import count, facts, visible
from hostlib.review.result import CrossFileMove, Example, FileReview, Review
from hostlib.view import Line, Mark
from hostlib.view.edited_lines import word_marks


def about(review: Review, file: FileReview) -> str:
    """What happened to a file, with how much of that its hunks need not show. Inert."""
    told = facts(file)
    ignored = {each.reason for each in review.left_out}
    kept = [note for note in file.notes if note.aspect not in ignored]
    if len(kept) < len(file.notes):
        told.append(f"{len(file.notes) - len(kept):,} left out")
    if file.explained_by:
        told.append(explanation(review, file))
    elif grouped := sum(note.group is not None for note in kept):
        told.append(f"{grouped:,} in groups")
    elif rows := sum(map(len, file.grouped_rows)):
        told.append(f"{count(rows, 'line')} in groups")
    return visible(" · ".join(told))


def listed_moves(review: Review, expand: bool) -> list[CrossFileMove]:
    """The moves between files, less those that a group, such as a split, already tells of."""
    grouped = {
        span
        for file in review.files
        if file.structural_diff and review.cross_file_moves and not expand
        for change, note in zip(file.structural_diff.changes, file.notes, strict=False)
        if note.group is not None
        for span in (change.before, change.after)
    }
    return [m for m in review.cross_file_moves if grouped.isdisjoint((m.before, m.after))]


def move_words(move: CrossFileMove) -> tuple[str, str]:
    """What moved, and the rest of the sentence. Inert."""
    old, new = (f"{span.path}:{span.start_row + 1}" for span in (move.before, move.after))
    state = f"with {count(len(move.changes), 'edit')}" if move.changes else "unchanged"
    return visible(move.name or in_words(move.node_kind)), visible(f"from {old} to {new}, {state}")


def example_lines(example: Example) -> list[tuple[int, Line]]:
    """Each side that an example has, and its line with the words that differ marked."""
    texts = example.before, example.after
    before, after = (text or "" for text in texts)
    whole = [Mark("delete", 0, len(before), None)], [Mark("insert", 0, len(after), None)]
    marks = (before and after and word_marks(before, after)) or whole
    return [
        (side, Line(example.line - 1, text, tuple(marks[side])))
        for side, text in enumerate(texts)
        if text is not None
    ]
