"""What a review did to the signatures of definitions."""

from concurrent.futures import Executor
from dataclasses import dataclass

from hostlib.diff.inputs import Side
from hostlib.diff.options import MAX_SECONDS, require_count
from hostlib.errors import Fallback, HostlibError
from hostlib.review.results.review import FileReview, Review
from hostlib.review.results.symbols import FileWarning, Symbol, SymbolChange
from hostlib.review.runner import Runner
from hostlib.review.symbols.pairing import symbol_changes
from hostlib.review.symbols.reading import NO_SYMBOLS, symbols_in
from hostlib.syntax.languages import resolve


@dataclass(frozen=True)
class SignatureChanges:
    """The definitions that were added, removed, renamed or moved, or have a new signature."""

    changes: tuple[SymbolChange, ...]
    #: Each changed file that was not read in full, and why. It may have changes that are not here.
    warnings: tuple[FileWarning, ...]


def signature_changes(
    review: Review, *, jobs: int | None = None, executor: Executor | None = None
) -> SignatureChanges:
    """For a review of any size. Files are parsed again, in workers as for `review_diff`."""
    if not isinstance(review, Review):
        raise HostlibError("invalid_parameter", "signature_changes takes a Review")
    if jobs is not None:
        require_count("jobs", jobs)
    changed = [file for file in review.files if file.classification == "changed"]
    reasons = {file.path: _why_unread(file) for file in changed}
    read = [file for file in changed if not reasons[file.path]]
    tasks = [task for file in read for task in _tasks(file)]
    results = Runner(jobs, executor).map(symbols_in, tasks, MAX_SECONDS)
    olds: list[Symbol] = []
    news: list[Symbol] = []
    for file, before, after in zip(read, results[::2], results[1::2], strict=True):
        if isinstance(before, Fallback) or isinstance(after, Fallback):
            reasons[file.path] = next(r.code for r in (before, after) if isinstance(r, Fallback))
            continue
        for symbols, (rows, is_whole) in ((olds, before), (news, after)):
            symbols += (Symbol(**row) for row in rows)
            if not is_whole:
                reasons[file.path] = "parse_error"
    new_paths = {file.old_path: file.path for file in read if file.old_path}
    return SignatureChanges(
        tuple(symbol_changes(olds, news, new_paths)),
        tuple(FileWarning(path=path, reason=why) for path, why in reasons.items() if why),
    )


def _why_unread(file: FileReview) -> str | None:
    if (diff := file.structural_diff) is None:
        return "unmerged" if file.status == "unmerged" else file.kind
    if diff.fallback_code or not diff.language:
        return diff.fallback_code
    # What a new error hides from the parser would be told as removed.
    if file.before and any(error.introduced for error in file.syntax_errors):
        return "parse_error"
    profile = resolve(diff.language)
    return None if profile.has_definitions or profile.hosts or profile.is_notebook else NO_SYMBOLS


def _tasks(file: FileReview) -> list[tuple[Side, str | None, str]]:
    diff = file.structural_diff
    assert diff is not None
    sides = Side(file.old_path or file.path, file.before), Side(file.path, file.after)
    return [(side, diff.language, each) for side, each in zip(sides, diff.encodings, strict=True)]
