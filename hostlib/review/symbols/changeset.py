"""`ast.changeset_summary`: what a change did to definitions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, Final, get_args

from pydantic import Field

from hostlib.diff.inputs import DiffSide
from hostlib.diff.options import Options
from hostlib.diff.result import StructuralDiff
from hostlib.errors import Fallback, HostlibError, raised_by
from hostlib.files import StrPath, path_label
from hostlib.lazy import regex
from hostlib.review.loose_ends.finding import LooseEndFinder
from hostlib.review.requests import InlineFile
from hostlib.review.results.symbols import (
    Caller,
    CandidateCallers,
    ChangesetSummary,
    Counts,
    FileClass,
    FileSummary,
    FileWarning,
    Symbol,
    SymbolChange,
)
from hostlib.review.runner import Runner
from hostlib.review.symbols.file_symbols import NO_SYMBOLS, symbols_of
from hostlib.review.symbols.pairing import by_signature, symbol_changes
from hostlib.sources.after_side import OverlaidFiles
from hostlib.sources.entry import Entry, FileChange, Version
from hostlib.sources.git.grep import GitFiles
from hostlib.sources.git.listing import in_work_tree
from hostlib.sources.git.repository import repository_at
from hostlib.structural import content_bytes
from hostlib.syntax.languages import resolve
from hostlib.syntax.source import to_bytes
from hostlib.validation import Request

_MAX_FILES: Final = 100
_MAX_TOTAL_BYTES: Final = 20 << 20
_CONTROL: Final = regex(rb"[\x01-\x08\x0b\x0e-\x1f\x7f]")


class ChangesetRequest(Request):
    """Summarise a change, given as each file's two texts."""

    files: Annotated[list[InlineFile], Field(max_length=_MAX_FILES)]
    repo: str = "."
    """Where to seek callers."""


def answer_changeset(request: ChangesetRequest) -> dict[str, Any]:
    return changeset_summary(
        (FileChange(**vars(file)) for file in request.files), repo=request.repo
    ).to_dict()


def changeset_summary(files: Iterable[FileChange], *, repo: StrPath = ".") -> ChangesetSummary:
    """Summarise up to 100 files. Bodies are never compared, so an edit to one lists no symbol.

    Callers are sought in the work tree of `repo`, if that has one of the files.
    """
    with raised_by("ast.changeset_summary"):
        given = list(files)
        if len(given) > _MAX_FILES or not all(
            isinstance(file, FileChange) and file.path for file in given
        ):
            raise HostlibError(
                "invalid_parameter", f"files must be at most {_MAX_FILES}, each with a path"
            )
        sides = [_sides(file) for file in given]
    refusals = list(_refusals(given, sides))
    tasks = [
        (*pair, Options(file.language).checked())
        for file, pair, refusal in zip(given, sides, refusals, strict=True)
        if not refusal
    ]
    results = iter(Runner().map(symbols_of, tasks, Options().max_seconds))
    summaries, warnings = [], []
    olds: list[Symbol] = []
    news: list[Symbol] = []
    for file, (_, after), refusal in zip(given, sides, refusals, strict=True):
        diff, symbols, reason = None, None, refusal
        if not refusal:
            result = next(results)
            if isinstance(result, Fallback):
                reason = result.code
            else:
                diff, symbols = result
                reason = diff.fallback_code
        summary = _summary(file, after.path, diff, reason)
        summaries.append(summary)
        if summary.reason or (summary.classification == "structural" and symbols is None):
            warnings.append(FileWarning(path=after.path, reason=summary.reason or NO_SYMBOLS))
        elif diff and diff.errors_tolerated:
            warnings.append(FileWarning(path=after.path, reason="parse_error"))
        for found, rows in zip((olds, news), symbols or (), strict=False):
            found += (Symbol(**row.fields) for row in rows)
    changes = symbol_changes(olds, news, by_signature)
    versions = ([Version(s.path, s.data) if s.exists else None for s in pair] for pair in sides)
    entries = [Entry(before, after) for before, after in versions if before or after]
    languages = {
        each.language for each in summaries if each.language and each.classification == "structural"
    }
    return ChangesetSummary(
        status="degraded" if warnings else "complete",
        files=summaries,
        changes=changes,
        candidate_callers=_candidate_callers(changes, entries, languages, repo),
        counts=_counts(summaries, changes),
        warnings=warnings,
    )


def _sides(file: FileChange) -> tuple[DiffSide, DiffSide]:
    path = path_label(file.path)
    before, after = (
        DiffSide(path, content_bytes(text or "", "files"), exists=text is not None)
        for text in (file.before, file.after)
    )
    return before, after


def _refusals(
    files: list[FileChange], sides: list[tuple[DiffSide, DiffSide]]
) -> Iterator[str | None]:
    """For each file, why it is not compared at all, if it is not."""
    total = 0
    for file, (before, after) in zip(files, sides, strict=True):
        total += len(before.data) + len(after.data)
        if file.before is None and file.after is None:
            yield "missing_comparison_images"
        elif total > _MAX_TOTAL_BYTES:
            yield "changeset_total_byte_limit_exceeded"
        elif any(_CONTROL.search(side.data) and b"\0" not in side.data for side in (before, after)):
            yield "unsafe_control_character"
        else:
            yield None


def _summary(
    file: FileChange, path: str, diff: StructuralDiff | None, reason: str | None
) -> FileSummary:
    has_both = file.before is not None and file.after is not None
    classification: FileClass
    # To harn a missing side is an empty one, so a new empty file is unchanged.
    if (file.before or "") == (file.after or "") and reason != "missing_comparison_images":
        classification, reason = "unchanged", None
    elif diff is None or reason:
        classification = "degraded"
    else:
        classification = "reshaped_only" if has_both and not diff.changed else "structural"
    return FileSummary(
        path=path,
        classification=classification,
        language=diff.language if diff else None,
        reason=reason,
    )


def _counts(files: list[FileSummary], changes: list[SymbolChange]) -> Counts:
    classes = Counter(file.classification for file in files)
    kinds = Counter(change.kind for change in changes)
    exported = [
        change
        for change in changes
        if change.kind == "signature_changed"
        and any(symbol and symbol.exported for symbol in (change.before, change.after))
    ]
    return Counts(
        **{f"files_{name}": classes[name] for name in get_args(FileClass)},
        symbols_added=kinds["added"],
        symbols_removed=kinds["removed"],
        symbols_moved=kinds["moved"],
        symbols_renamed=kinds["renamed"],
        signatures_changed=kinds["signature_changed"],
        exported_signatures_changed=len(exported),
    )


def _candidate_callers(
    changes: Sequence[SymbolChange],
    entries: Sequence[Entry],
    languages: Iterable[str],
    repo: StrPath,
) -> list[CandidateCallers]:
    """Find harn's `candidate_callers`: the calls of the changed definitions, by name alone.

    The list is empty unless `repo` is in a work tree that has one of the files.
    """
    symbols = (
        each for change in changes if change.before for each in (change.before, change.after)
    )
    names = sorted({each.name for each in symbols if each})
    globs = set[str]().union(*(resolve(language).interface.files for language in languages))
    repository = repository_at(repo) if names and globs else None
    paths = {to_bytes(entry.path) for entry in entries if not entry.path.startswith(("/", ".."))}
    if not (repository and not repository.is_bare and paths and in_work_tree(repository, paths)):
        return []
    finder = LooseEndFinder(
        OverlaidFiles(GitFiles(repository, None), entries), [], Options().checked(), Runner()
    )
    callers = defaultdict(list)
    for use in finder.calls_of(names, globs):
        signature = use.caller or use.path
        callers[use.name].append(Caller(path=use.path, line=use.row + 1, signature=signature))
    return [CandidateCallers(symbol_name=name, callers=callers[name]) for name in sorted(callers)]
