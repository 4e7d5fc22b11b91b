"""`render_review`, which imports a format's module only when that format is asked for."""

import json
from typing import Literal

from hostlib.diff.options import require_count
from hostlib.errors import HostlibError
from hostlib.review.results.review import Review
from hostlib.syntax.source import to_bytes

ReviewFormat = Literal["terminal", "html", "markdown", "github", "rdjsonl", "llm", "patch"]


def render_review(
    review: Review,
    format: ReviewFormat,
    *,
    context: int | Literal["definition"] | None = None,
    patch: str | bytes | None = None,
    expand: bool = False,
    max_chars: int | None = None,
    syntax: bool = True,
    all_comments: bool = False,
    folder: str = "",
) -> str:
    """A review as text. "terminal" is the inline form, without colour.

    `patch` is the forge's own unified diff of the change, for "github" to anchor comments in.
    `context` is 3 lines by default, and 0 for "llm", which is never longer than `max_chars`.
    For "llm" it may be "definition", for the whole of each function that has an edit.
    With `expand`, the changes that a group explains are shown too.
    `syntax` is for the colours of "html".
    With `all_comments`, "github" comments on every change, and not only on what GitHub cannot show.
    The paths of "rdjsonl" start from `folder`, the one in the repository where reviewdog runs.
    A "patch" has the files' own bytes: encode it with `errors="surrogateescape"`.
    """
    has_definitions = context == "definition"
    if has_definitions and format != "llm":
        raise HostlibError("invalid_parameter", 'context "definition" is only for the llm format')
    if context is None or context == "definition":
        context = 0 if format == "llm" and not has_definitions else 3
    require_count("context", context)
    if max_chars is not None:
        require_count("max_chars", max_chars)
        if format != "llm":
            raise HostlibError("invalid_parameter", "max_chars is only for the llm format")
    if format == "llm":
        from hostlib.render.llm import llm_text

        return llm_text(review, context, max_chars, expand=expand, has_definitions=has_definitions)
    if format == "patch":
        from hostlib.render.patch import patch_of

        return patch_of(review, context).decode(errors="surrogateescape")
    if format == "terminal":
        from hostlib.render.terminal import Style, review_lines

        return "".join(
            f"{line}\n" for line in review_lines(review, Style(context=context, expand=expand))
        )
    if format == "html":
        from hostlib.render.page import html_page

        return html_page(review, context, expand=expand, syntax=syntax)
    if format == "markdown":
        from hostlib.render.markdown import markdown

        return markdown(review, context, expand=expand)
    if format == "github":
        from hostlib.render.github import github_review

        forge_patch = None if patch is None else to_bytes(patch)
        return json.dumps(github_review(review, forge_patch, all_comments)) + "\n"
    if format == "rdjsonl":
        from hostlib.render.rdjsonl import diagnostics

        return "".join(json.dumps(each) + "\n" for each in diagnostics(review, expand, folder))
    raise HostlibError("invalid_parameter", f"unknown format {format!r}")
