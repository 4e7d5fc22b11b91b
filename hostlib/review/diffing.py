"""The typed function behind `review.diff`."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor

from hostlib.diff.options import OnParseError, Options, require_count
from hostlib.errors import HostlibError, raised_by
from hostlib.files import StrPath, read_file
from hostlib.limits import MAX_BYTES, MAX_GRAPH_EDGES, MAX_NODES, MAX_SECONDS
from hostlib.review.excluding import review_remaining
from hostlib.review.from_git import review_change
from hostlib.review.results.ignoring import checked_choice, ignoring
from hostlib.review.results.review import Review
from hostlib.review.runner import Progress, Runner
from hostlib.sources.after_side import given_files
from hostlib.sources.entry import FileChange, from_memory
from hostlib.sources.git.change import GitChange, Selection, read_change
from hostlib.sources.git.repository import Repository, repository_at
from hostlib.sources.patch.change import read_patch
from hostlib.sources.patterns import PathPatterns
from hostlib.structural import content_bytes


def review_diff(
    base: str | None = None,
    head: str | None = None,
    *,
    repo: StrPath = ".",
    staged: bool = False,
    untracked: bool = False,
    paths: Sequence[str] = (),
    since: str | None = None,
    exclude: Sequence[str] = (),
    ignore: Sequence[str | int] = (),
    only: Sequence[str | int] | None = None,
    from_patch: str | bytes | os.PathLike[str] | None = None,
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

    With `since`, an earlier head of the branch, only the edits that its author has made since then
    are reviewed. Files that fit `exclude`, patterns as in `.gitignore`, are only counted.
    Changes of the kinds in `ignore`, or of none in `only`, are counted and not shown. Nothing is
    approved by being left out.

    `from_patch` is a patch's text, or a `Path` to one. It is the after side, and needs no git.
    """
    with raised_by("review.diff"):
        options = Options(
            language=language,
            max_bytes=max_bytes,
            max_nodes=max_nodes,
            max_graph_edges=max_graph_edges,
            max_seconds=max_seconds,
            on_parse_error=on_parse_error,
            encoding=encoding,
        ).checked()
        if jobs is not None:
            require_count("jobs", jobs)
        if isinstance(paths, str):
            raise HostlibError("invalid_parameter", "paths must be a list of paths, not one string")
        runner = Runner(jobs, executor, progress)
        excluded = PathPatterns.of_caller(exclude)
        checked_choice(ignore, only)
        if files is None:
            selection = Selection(
                base=base,
                head=head,
                staged=staged,
                untracked=untracked,
                paths=paths,
                since=since,
                with_patch=True,
            )
            repository, change = _read(repo, selection, from_patch)
            review = review_change(
                repository, change, excluded, options, runner, generated=generated
            )
        elif base or head or staged or untracked or paths or since is not None or from_patch:
            raise HostlibError(
                "invalid_parameter",
                "files cannot be combined with revisions, paths or a patch",
            )
        else:
            entries = from_memory(files)
            review = review_remaining(
                entries,
                excluded,
                options,
                runner,
                generated=generated,
                after_side=given_files(entries),
            )
        return ignoring(review, ignore, only)


def _read(
    repo: StrPath, selection: Selection, patch: str | bytes | os.PathLike[str] | None
) -> tuple[Repository | None, GitChange]:
    if patch is None:
        repository = Repository(repo)
        return repository, read_change(repository, selection)
    if isinstance(patch, os.PathLike):
        patch = read_file(patch, "from_patch")
    data = content_bytes(patch, "from_patch")
    found = repository_at(repo)
    return found, read_patch(data, found, selection)
