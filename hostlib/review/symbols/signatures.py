"""What a review did to the signatures of definitions."""

from bisect import bisect_right
from collections.abc import Iterator
from concurrent.futures import Executor

from hostlib.diff.align.alignment import Alignment
from hostlib.diff.options import require_count
from hostlib.diff.sequence import Indexes, pair_by_key
from hostlib.diff.spans import alignment_of, to_ranges
from hostlib.errors import Fallback, HostlibError
from hostlib.limits import MAX_SECONDS
from hostlib.records import record
from hostlib.review.results.review import FileReview, Review
from hostlib.review.results.symbols import FileWarning, Symbol, SymbolChange
from hostlib.review.runner import Runner
from hostlib.review.symbols.file_symbols import (
    NO_SYMBOLS,
    Symbols,
    comparable,
    is_broken,
    symbols_in,
)
from hostlib.review.symbols.pairing import symbol_changes
from hostlib.syntax.languages import resolve
from hostlib.syntax.source import Range, Source


@record
class SignatureChanges:
    """The definitions that were added, removed, renamed or moved, or have a new signature."""

    changes: tuple[SymbolChange, ...]
    #: Each changed file that was not read in full, and why. It may have changes that are not here.
    warnings: tuple[FileWarning, ...]


class _SymbolIndex:
    """The symbols of one side of a review, and where their names lie."""

    def __init__(self) -> None:
        self.symbols: list[Symbol] = []
        self.by_path: dict[str, list[tuple[Range, Symbol]]] = {}

    def add(self, rows: Symbols) -> None:
        for fields, name_range in sorted(rows, key=lambda row: row.name_range):
            self.symbols.append(symbol := Symbol(**fields))
            self.by_path.setdefault(symbol.path, []).append((name_range, symbol))

    def first_in(self, path: str, place: Range) -> Symbol | None:
        """The first symbol of a file whose name overlaps a range."""
        own = self.by_path.get(path, [])
        index = bisect_right(own, place[0], key=lambda each: each[0][1])
        return own[index][1] if index < len(own) and own[index][0][0] < place[1] else None


def signature_changes(
    review: Review, *, jobs: int | None = None, executor: Executor | None = None
) -> SignatureChanges:
    """List the definitions that a review added, removed, renamed, moved or gave a new signature.

    The review may be of any size. Its files are parsed again, in workers as for `review_diff`.
    """
    if not isinstance(review, Review):
        raise HostlibError("invalid_parameter", "signature_changes takes a Review")
    if jobs is not None:
        require_count("jobs", jobs)
    changed = [file for file in review.files if file.classification == "changed"]
    reasons = {file.path: _why_unread(file) for file in changed}
    read = [file for file in changed if not reasons[file.path]]
    tasks = [task for file in read for task in _tasks(file)]
    results = Runner(jobs, executor).map(symbols_in, tasks, MAX_SECONDS)
    olds, news = _SymbolIndex(), _SymbolIndex()
    for file, before, after in zip(read, results[::2], results[1::2], strict=True):
        if isinstance(before, Fallback) or isinstance(after, Fallback):
            reasons[file.path] = next(r.code for r in (before, after) if isinstance(r, Fallback))
            continue
        gone, added = comparable(before, after, _alignment_of(file).sources)
        olds.add(gone)
        news.add(added)
        if not (before.is_whole and after.is_whole):
            reasons[file.path] = "parse_error"
    partners = {id(old): new for old, new in _as_reviewed(review, read, olds, news)}

    def as_reviewed(gone: list[Symbol], added: list[Symbol]) -> list[Indexes]:
        return pair_by_key((id(partners.get(id(symbol))) for symbol in gone), map(id, added))

    new_paths = {file.old_path: file.path for file in read if file.old_path}
    return SignatureChanges(
        changes=tuple(symbol_changes(olds.symbols, news.symbols, as_reviewed, new_paths)),
        warnings=tuple(FileWarning(path=path, reason=why) for path, why in reasons.items() if why),
    )


def _as_reviewed(
    review: Review, files: list[FileReview], olds: _SymbolIndex, news: _SymbolIndex
) -> Iterator[tuple[Symbol, Symbol]]:
    """Yield the old and new symbols that the review's alignments and its moves pair up."""
    sources: dict[tuple[int, str], Source] = {}
    for file in files:
        alignment, old_path = _alignment_of(file), file.old_path or file.path
        sources[0, old_path], sources[1, file.path] = alignment.sources
        for (start, _), old in olds.by_path.get(old_path, ()):
            if (place := alignment.counterpart(start)) and (new := news.first_in(file.path, place)):
                yield old, new
    for move in review.cross_file_moves:
        ends = (0, olds, move.before), (1, news, move.after)
        if move.name and all((side, span.path) in sources for side, _, span in ends):
            before, after = (
                own.first_in(span.path, to_ranges([span], sources[side, span.path])[0] or (0, 0))
                for side, own, span in ends
            )
            if before and after:
                yield before, after


def _alignment_of(file: FileReview) -> Alignment:
    assert file.structural_diff
    return file.alignment or alignment_of(file.before, file.after, file.structural_diff)


def _why_unread(file: FileReview) -> str | None:
    if (diff := file.structural_diff) is None:
        return "unmerged" if file.status == "unmerged" else file.kind
    if file.entry and file.entry.versions[0].is_partial:
        return "only_hunks"
    if diff.fallback_code or not diff.language:
        return diff.fallback_code
    if file.before and file.after and is_broken(diff):
        return "parse_error"
    profile = resolve(diff.language)
    return None if profile.has_definitions or profile.hosts or profile.is_notebook else NO_SYMBOLS


def _tasks(file: FileReview) -> list[tuple[str, Source, str | None]]:
    assert file.structural_diff
    sides = zip((file.old_path or file.path, file.path), _alignment_of(file).sources, strict=True)
    return [(path, source, file.structural_diff.language) for path, source in sides]
