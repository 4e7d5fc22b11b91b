"""harn's `candidate_callers`: the calls, matched by name alone, of the definitions that changed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from hostlib.diff.options import Options
from hostlib.files import StrPath
from hostlib.review.loose_ends.finding import LooseEndFinder
from hostlib.review.results.symbols import Caller, CandidateCallers, SymbolChange
from hostlib.review.runner import Runner
from hostlib.sources.after_side import Changed
from hostlib.sources.entry import Entry
from hostlib.sources.git.grep import GitFiles
from hostlib.sources.git.listing import in_work_tree
from hostlib.sources.git.repository import repository_at
from hostlib.syntax.languages import resolve
from hostlib.syntax.source import to_bytes


def candidate_callers(
    changes: Sequence[SymbolChange],
    entries: Sequence[Entry],
    languages: Iterable[str],
    repo: StrPath,
) -> list[CandidateCallers]:
    """Empty unless `repo` is in a repository that has one of the files."""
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
        Changed(GitFiles(repository, None), entries), [], Options().checked(), Runner()
    )
    callers = defaultdict(list)
    for use in finder.calls_of(names, globs):
        signature = use.caller or use.path
        callers[use.name].append(Caller(path=use.path, line=use.row + 1, signature=signature))
    return [CandidateCallers(symbol_name=name, callers=callers[name]) for name in sorted(callers)]
