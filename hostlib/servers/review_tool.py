"""The MCP tool `review`: a change in git as text for a model, within a budget."""

from functools import partial
from typing import Annotated, Final, Literal

from pydantic import Field

from hostlib.diff.options import Options
from hostlib.render.formats import render_review
from hostlib.render.importance import new_syntax_errors
from hostlib.render.llm.lines import quoted_path
from hostlib.review.from_git import review_change
from hostlib.review.results.review import Review
from hostlib.review.runner import Runner
from hostlib.sources.git.change import GitChange, Selection, read_change, read_commit
from hostlib.sources.git.repository import Repository, repository_at
from hostlib.sources.patch.change import read_patch
from hostlib.sources.patterns import PathPatterns
from hostlib.syntax.source import to_bytes
from hostlib.validation import Request

# In a shorter reply, the hint would take the place of a warning.
_MIN_CHARS_FOR_HINT: Final = 400
_MAX_NAMED_ERRORS: Final = 10
_CUT: Final = "…\n"
_HOW_TO_GET_MORE: Final = (
    "! For what was left out, call review again with those files in `paths`, "
    "or with a larger `max_chars`.\n"
)


class ReviewToolRequest(Request):
    base: str | None = None
    """A revision, or a range such as `main...topic`. Default HEAD."""
    head: str | None = None
    """A revision. Default: the work tree. Alone: that one commit."""
    paths: list[str] = Field(default=[])
    """Only these, from the repository's root."""
    repo: str = "."
    staged: bool = False
    since: str | None = None
    """An earlier head: show only what is new since."""
    context: Annotated[int, Field(ge=0)] | Literal["definition"] = 0
    """Lines around each edit, or its whole definition."""
    expand: bool = False
    """Show each change of a group."""
    generated: bool = False
    from_patch: str | None = None
    """A patch's text, to review in place of `head`."""


def review_text(request: ReviewToolRequest, max_chars: int) -> str:
    review = _reviewed(request)
    lead = _new_syntax_errors(review)
    render = partial(render_review, review, "llm", context=request.context, expand=request.expand)
    whole = lead + render()
    if not max_chars or len(whole) <= max_chars:
        return whole
    hint = _HOW_TO_GET_MORE if max_chars >= _MIN_CHARS_FOR_HINT else ""
    room = max_chars - len(hint)
    text = lead + render(max_chars=max(room - len(lead), 1))
    return (text if len(text) <= room else text[: room - len(_CUT)] + _CUT)[:room] + hint


def _reviewed(request: ReviewToolRequest) -> Review:
    repository, change = _read(request)
    options = Options(on_parse_error="tolerate").checked()
    return review_change(
        repository,
        change,
        PathPatterns.of_caller(()),
        options,
        Runner(),
        generated=request.generated,
    )


def _read(request: ReviewToolRequest) -> tuple[Repository | None, GitChange]:
    selection = Selection(
        base=request.base,
        head=request.head,
        staged=request.staged,
        paths=request.paths,
        since=request.since,
    )
    if request.from_patch is not None:
        found = repository_at(request.repo)
        return found, read_patch(to_bytes(request.from_patch), found, selection)
    # Paths start from the repository's root, so one from the reply can be passed back as it is.
    repository = Repository(Repository(request.repo).top)
    if request.head is not None and not (request.base or request.staged or request.since):
        return repository, read_commit(repository, request.head, request.paths)
    return repository, read_change(repository, selection._replace(untracked=not request.staged))


def _new_syntax_errors(review: Review) -> str:
    places = [f"{quoted_path(path)}:{line}" for path, line in new_syntax_errors(review)]
    if not places:
        return ""
    named = ", ".join(places[:_MAX_NAMED_ERRORS])
    if (more := len(places) - _MAX_NAMED_ERRORS) > 0:
        named += f", and {more:,} more"
    return f"! New syntax error at {named}\n"
