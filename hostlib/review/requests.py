"""The wire request of `review.diff`."""

from typing import Annotated, Any

from pydantic import Field

from hostlib.diff.options import OnParseError
from hostlib.requests import DiffLimits
from hostlib.review.diffing import review_diff
from hostlib.sources.entry import FileChange
from hostlib.validation import Request


class InlineFile(Request):
    """A file's two versions. A side that does not exist is left out."""

    path: Annotated[str, Field(min_length=1)]
    before: str | None = None
    after: str | None = None


class ReviewFile(InlineFile):
    """A file's two versions. A side that does not exist is left out."""

    old_path: str | None = None
    """The path before a rename."""
    language: str | None = None


class ReviewRequest(DiffLimits):
    """Review a change in a git repository, or files given inline."""

    repo: str = "."
    """A directory of the repository."""
    base: str | None = None
    """A revision (default HEAD), or a range such as `main...topic`, `topic^!` or `topic^-`."""
    head: str | None = None
    """A revision. By default, the work tree."""
    staged: bool = False
    """Compare with the index."""
    untracked: bool = False
    """Take in the files that git would add."""
    paths: list[str] = Field(default=[])
    """git pathspecs that limit the review."""
    since: str | None = None
    """An earlier head of the branch: review only the edits that its author has made since."""
    exclude: list[str] = Field(default=[])
    """Patterns as in `.gitignore`. The files that fit are only counted, and never approved."""
    ignore: list[str | int] = Field(default=[])
    """Leave out these: `comments`, `style`, `order`, a group's kind or number."""
    only: list[str | int] | None = None
    """Leave out all but these."""
    from_patch: str | None = None
    """A patch's text, as the after side."""
    files: list[ReviewFile] | None = None
    """Review these, and no repository."""
    generated: bool = False
    """Compare generated files too."""
    language: str | None = None
    on_parse_error: OnParseError = "tolerate"
    encoding: str | None = None
    """Of files with no BOM. By default UTF-8."""
    jobs: Annotated[int, Field(ge=0, le=256)] | None = None
    """Worker processes."""


def answer_review(request: ReviewRequest) -> dict[str, Any]:
    files = None if request.files is None else [FileChange(**vars(file)) for file in request.files]
    return review_diff(**{**vars(request), "files": files}).to_dict()
