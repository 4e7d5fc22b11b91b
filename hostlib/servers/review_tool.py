"""The MCP tool `review`: a change in git as text for a model, within a budget."""

from typing import Final

from pydantic import Field

from hostlib.diff.options import Options
from hostlib.errors import raised_by
from hostlib.render.formats import render_review
from hostlib.render.llm.lines import quoted_path
from hostlib.review.from_git import review_change
from hostlib.review.results.review import Review
from hostlib.review.runner import Runner
from hostlib.sources.git.change import Selection, read_change, read_commit
from hostlib.sources.git.repository import Repository
from hostlib.sources.patterns import Patterns
from hostlib.validation import Count, Request

# Some clients cut a reply of 30,000 characters.
_DEFAULT_MAX_CHARS: Final = 29_000
# In a shorter reply, the hint would take the place of a warning.
_MIN_CHARS_FOR_HINT: Final = 400
_MAX_NAMED_ERRORS: Final = 10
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
    max_chars: Count = _DEFAULT_MAX_CHARS
    """0 is no limit."""
    repo: str = "."


def review_text(request: ReviewToolRequest) -> str:
    with raised_by("review"):
        review = _reviewed(request)
    lead, limit = _new_syntax_errors(review), request.max_chars
    whole = lead + render_review(review, "llm")
    if not limit or len(whole) <= limit:
        return whole
    hint = _HOW_TO_GET_MORE if limit >= _MIN_CHARS_FOR_HINT else ""
    room = max(limit - len(lead) - len(hint), 1)
    return (lead + render_review(review, "llm", max_chars=room) + hint)[:limit]


def _reviewed(request: ReviewToolRequest) -> Review:
    # At the top, so that a path from the reply can be passed back as it is.
    repository = Repository(Repository(request.repo).top)
    if request.base is None and request.head is not None:
        change = read_commit(repository, request.head, request.paths)
    else:
        selection = Selection(request.base, request.head, untracked=True, paths=request.paths)
        change = read_change(repository, selection)
    options = Options(on_parse_error="tolerate").checked()
    return review_change(
        repository, change, Patterns.of_caller(()), options, Runner(), generated=False
    )


def _new_syntax_errors(review: Review) -> str:
    places = [
        f"{quoted_path(file.path)}:{error.line}"
        for file in review.files
        for error in file.syntax_errors
        if error.introduced and error.confirmed
    ]
    if not places:
        return ""
    more = len(places) - _MAX_NAMED_ERRORS
    named = ", ".join(places[:_MAX_NAMED_ERRORS]) + f", and {more:,} more" * (more > 0)
    return f"! New syntax error at {named}\n"
