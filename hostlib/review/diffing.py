"""The typed function behind `review.diff`."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor

from hostlib.diff.options import (
    MAX_BYTES,
    MAX_GRAPH_EDGES,
    MAX_NODES,
    MAX_SECONDS,
    OnParseError,
    Options,
    require_count,
)
from hostlib.errors import HostlibError, raised_by
from hostlib.files import StrPath
from hostlib.review.assembly import review_entries
from hostlib.review.entry import from_memory
from hostlib.review.git.change import Selection, read_change
from hostlib.review.git.repository import Repository
from hostlib.review.git.textconv import for_display
from hostlib.review.result import FileChange, Review
from hostlib.review.runner import Progress, Runner


def review_diff(
    base: str | None = None,
    head: str | None = None,
    *,
    repo: StrPath = ".",
    staged: bool = False,
    untracked: bool = False,
    paths: Sequence[str] = (),
    files: Iterable[FileChange] | None = None,
    generated: bool = False,
    language: str | None = None,
    max_bytes: int = MAX_BYTES,
    max_nodes: int = MAX_NODES,
    max_graph_edges: int = MAX_GRAPH_EDGES,
    max_seconds: float = MAX_SECONDS,
    on_parse_error: OnParseError = "tolerate",
    encoding: str | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Review:
    """Review a change in a git repository, or `files` held in memory.

    `base` (default HEAD, or a range such as `main...topic` or `topic^!`) is compared with `head`,
    with the index if `staged`, or else with the work tree. The limits apply to each file. Files are
    parsed in `jobs` supervised workers (0: in this process), or in such workers under `executor`.
    """
    with raised_by("review.diff"):
        options = Options(
            language, max_bytes, max_nodes, max_graph_edges, max_seconds, on_parse_error, encoding
        ).checked()
        if jobs is not None:
            require_count("jobs", jobs)
        if isinstance(paths, str):
            raise HostlibError("invalid_parameter", "paths must be a list of paths, not one string")
        runner = Runner(jobs, executor, progress)
        if files is not None:
            if base or head or staged or untracked or paths:
                raise HostlibError(
                    "invalid_parameter", "files cannot be combined with revisions, staged or paths"
                )
            return review_entries(from_memory(files), options, runner, generated=generated)
        selection = Selection(base, head, staged, untracked, paths)
        return review_repository(repo, selection, options, runner, generated=generated)


def review_repository(
    repo: StrPath,
    selection: Selection,
    options: Options,
    runner: Runner,
    *,
    generated: bool,
    textconv: bool = False,
) -> Review:
    """With `textconv`, the result is only fit for a person to look at."""
    repository = Repository(repo)
    change = read_change(repository, selection)
    review = review_entries(
        change.entries,
        options,
        runner,
        generated=generated,
        commits=(change.base, change.head),
        git_patch=change.patch,
    )
    if textconv:
        return for_display(review, repository, change.originals, options, runner)
    return review
