"""What the terminal and the page both say of a review, before and between its hunks."""

from hostlib.render.readable import ReadableReview
from hostlib.render.text import count, edit_count, facts, visible
from hostlib.render.top import name_of
from hostlib.review.results.review import CrossFileMove, FileReview, Review


def about(readable: ReadableReview, file: FileReview, *, with_size: bool = True) -> str:
    """What happened to a file, how many lines there are to read, and what is not shown. Inert."""
    review = readable.review
    told = [fact.text for fact in facts(file)]
    if with_size and any(size := readable.size(file)):
        told.append(str(size))
    if left_out := left_out_count(review, file):
        told.append(f"{count(left_out, 'change')} left out")
    told += filter(None, [readable.explanation(file)])
    return visible(" · ".join(told))


def left_out_count(review: Review, file: FileReview) -> int:
    changes = sum(not review.keeps(note.group, note.aspect) for note in file.notes)
    return changes + max(map(len, review.left_out_rows(file)))


def move_words(move: CrossFileMove) -> tuple[str, str]:
    """What moved, and the rest of the sentence. Inert."""
    old, new = (f"{span.path}:{span.start_row + 1}" for span in (move.before, move.after))
    state = edit_count(move.changes)
    return visible(name_of(move)), visible(f"from {old} to {new}, {state}")
