"""Printing a review in the format that was asked for."""

import argparse
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Final

from hostlib.cli.arguments import add_choice_options, diff_options
from hostlib.cli.display import add_display_options, show, style_of, terminal_lines
from hostlib.cli.output import complain, show_status, write, write_json
from hostlib.diff.options import Options, require_count
from hostlib.diff.result import Classification
from hostlib.errors import HostlibError
from hostlib.files import read_file

if TYPE_CHECKING:
    from hostlib.review.results.review import Review
    from hostlib.sources.entry import Entry

#: These formats anchor their comments in git's own patch.
FORGE_FORMATS: Final = ("github", "rdjsonl")
# A run that ends sooner than this needs no progress line.
_QUIET_SECONDS: Final = 0.5


def add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=["terminal", "json", "html", "markdown", "github", "rdjsonl", "llm", "patch"],
        default="terminal",
        help="default: terminal",
    )
    parser.add_argument(
        "--exit-code", action="store_true", help="exit with 1 if more than layout changed"
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="exit with 1 for a loose end or a new syntax error; the terminal shows only those",
    )
    parser.add_argument("--generated", action="store_true", help="compare generated files too")
    parser.add_argument(
        "--max-chars", type=int, metavar="N", help="the most that `--format llm` may print"
    )
    parser.add_argument(
        "--patch",
        metavar="FILE",
        help="the pull request's own patch, to anchor `github` comments in",
    )
    parser.add_argument(
        "--all-comments",
        action="store_true",
        help="with `github`, comment on every change, not just on what GitHub cannot show",
    )
    add_choice_options(parser)
    add_display_options(parser)


def check_report_options(args: argparse.Namespace) -> None:
    """Refuse the flags that do not apply to the format, before any file is read."""
    for flag, is_given, only_for in (
        (args.listing, args.listing, "terminal"),
        ("--max-chars", args.max_chars is not None, "llm"),
        ("--all-comments", args.all_comments, "github"),
    ):
        if is_given and args.format != only_for:
            message = f"{flag} cannot be used with --format {args.format}, only with {only_for}"
            raise HostlibError("invalid_parameter", message)
    check_choices(args)


def check_choices(args: argparse.Namespace) -> None:
    require_count("--jobs", args.jobs or 0)
    if args.ignore or args.only is not None or args.exclude:
        # A plain diff loads no review.
        from hostlib.review.results.ignoring import checked_choice
        from hostlib.sources.patterns import PathPatterns

        checked_choice(args.ignore or (), args.only)
        PathPatterns.of_caller(args.exclude)


def review_options(args: argparse.Namespace) -> Options:
    has_hunks = args.format == "terminal" and not args.listing
    with_colors = has_hunks and args.syntax and style_of(args).color
    return diff_options(args, tolerate=True)._replace(with_colors=with_colors)


def add_textconv_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-textconv",
        dest="textconv",
        action="store_false",
        help="show files as they are stored, not through git's textconv commands",
    )


def report(
    args: argparse.Namespace,
    review_with: "Callable[[argparse.Namespace], Review]",
    entries: "Sequence[Entry]" = (),
    base: str | None = None,
    heading: "Callable[[Review], Iterable[str]]" = lambda _: (),
) -> int:
    """Print the review that `review_with` makes, and return the exit status.

    `review_with` gets the arguments with git's `hostlib.*` settings applied. `entries` and `base`
    describe the change, so that settings which it edits can be ignored.
    """
    from hostlib.cli.settings import Settings, takes_settings
    from hostlib.render.importance import new_syntax_errors
    from hostlib.render.terminal import check_lines
    from hostlib.review.results.ignoring import ignoring

    shown = args
    if takes_settings(args):
        settings = Settings(getattr(args, "repo", "."))
        shown = settings.applied(args, entries, base)
        for complaint in settings.take_complaints():
            complain(complaint)
    review = ignoring(review_with(shown), shown.ignore or (), shown.only)
    if args.format == "terminal" and args.check:
        show(check_lines(review, style_of(args)), args)
    elif args.format == "terminal":
        show(chain(heading(review), terminal_lines(review, shown)), args)
    else:
        _write_format(review, args)
    if args.exit_code and (shown.exclude, shown.map) != (args.exclude, args.map):
        # Those two settings can change a verdict, and the exit status must not depend on settings.
        review = review_with(args)
    if args.check and (review.loose_ends or new_syntax_errors(review)):
        return 1
    return exit_status(review.classification, args)


def _write_format(review: "Review", args: argparse.Namespace) -> None:
    if args.format == "json":
        write_json(review.to_dict())
        return
    from hostlib.render.formats import render_review

    text = render_review(
        review,
        args.format,
        context=args.context,
        patch=read_file(args.patch, "--patch") if args.patch else None,
        expand=args.expand,
        max_chars=args.max_chars,
        syntax=args.syntax,
        all_comments=args.all_comments,
        folder=getattr(args, "folder", ""),
    )
    if args.format == "patch":
        _write_patch(text, review)
    else:
        write(text)


def _write_patch(text: str, review: "Review") -> None:
    """Write a patch with the files' exact bytes, but escape control characters on a terminal."""
    from hostlib.render.summary import left_out
    from hostlib.render.text import visible

    if sys.stdout.isatty():
        write("\n".join(map(visible, text.split("\n"))))
    else:
        write(text.encode(errors="surrogateescape"))
    if review.left_out:
        complain(left_out(review))


def exit_status(classification: Classification, args: argparse.Namespace) -> int:
    return 1 if args.exit_code and classification in ("comments_only", "changed") else 0


class ProgressLine:
    """Counts files on standard error, if that is a terminal and the run is long."""

    def __init__(self) -> None:
        self._next = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf")
        self._is_shown = False

    def __call__(self, done: int, total: int) -> None:
        if done == total and self._is_shown:
            show_status("looking across the files")
        elif done < total and time.monotonic() > self._next:
            self._next, self._is_shown = time.monotonic() + 0.1, True
            show_status(f"comparing files: {done}/{total}")
