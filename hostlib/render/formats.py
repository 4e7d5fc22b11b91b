"""One entry to every format."""

import json
from typing import Literal

from hostlib.diff.options import require_count
from hostlib.errors import HostlibError
from hostlib.render.github import github_review
from hostlib.render.markdown import markdown
from hostlib.render.rdjsonl import diagnostics
from hostlib.render.terminal import Style, review_lines
from hostlib.review.result import Review
from hostlib.syntax.source import to_bytes

Format = Literal["terminal", "html", "markdown", "github", "rdjsonl"]


def render_review(
    review: Review,
    format: Format,
    *,
    context: int = 3,
    patch: str | bytes | None = None,
    expand: bool = False,
) -> str:
    """A review as text. "terminal" is the inline form, without colour.

    `patch` is the forge's own unified diff of the change, for "github" to anchor comments in.
    """
    require_count("context", context)
    if format == "terminal":
        return "".join(
            f"{line}\n" for line in review_lines(review, Style(context=context, expand=expand))
        )
    if format == "html":
        from hostlib.render.html import html_page  # Jinja is slow to import.

        return html_page(review, context)
    if format == "markdown":
        return markdown(review, context)
    if format == "github":
        return json.dumps(github_review(review, None if patch is None else to_bytes(patch))) + "\n"
    if format == "rdjsonl":
        return "".join(json.dumps(diagnostic) + "\n" for diagnostic in diagnostics(review))
    raise HostlibError("invalid_parameter", f"unknown format {format!r}")
