"""Printing a review in the format that was asked for."""

import argparse
import sys
import time
from typing import TYPE_CHECKING, Final

from hostlib.cli.arguments import diff_options
from hostlib.cli.display import add_display_options, show, style_of, terminal_lines
from hostlib.cli.output import show_status, write, write_json
from hostlib.diff.options import Options
from hostlib.diff.result import Classification
from hostlib.errors import HostlibError
from hostlib.files import read_file

if TYPE_CHECKING:
    from hostlib.review.results.review import Review

#: These anchor their comments in git's own patch.
FORGE_FORMATS: Final = ("github", "rdjsonl")
# A run that ends sooner than this needs no progress line.
_QUIET_SECONDS: Final = 0.5


def add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=["terminal", "json", "html", "markdown", "github", "rdjsonl", "llm"],
        default="terminal",
        help="default: terminal",
    )
    parser.add_argument(
        "--exit-code", action="store_true", help="exit with 1 if more than layout changed"
    )
    parser.add_argument("--generated", action="store_true", help="compare generated files too")
    parser.add_argument(
        "--max-chars", type=int, metavar="N", help="the most that `--format llm` may print"
    )
    parser.add_argument(
        "--ignore",
        action="extend",
        type=lambda names: names.split(","),
        default=[],
        metavar="WHAT",
        help="leave out changes to some of: comments,style,order (of keys in data files)",
    )
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="PATTERN",
        help="leave out the files that fit a pattern, as in .gitignore; may be repeated",
    )
    parser.add_argument(
        "--patch", metavar="FILE", help="the forge's own patch, to anchor `github` comments in"
    )
    parser.add_argument(
        "--all-comments",
        action="store_true",
        help="with `github`, comment on every change, not just on what GitHub cannot show",
    )
    parser.add_argument(
        "-j",
        "--jobs",
        type=int,
        metavar="N",
        help="worker processes; 0: none (default: one for every 12 files, up to one a core)",
    )
    add_display_options(parser)


def check_report_options(args: argparse.Namespace) -> None:
    """Refuse what the format has no use for, before any file is read."""
    for flag, is_given, only_for in (
        (args.listing, args.listing, "terminal"),
        ("--max-chars", args.max_chars is not None, "llm"),
        ("--all-comments", args.all_comments, "github"),
    ):
        if is_given and args.format != only_for:
            message = f"{flag} cannot be used with --format {args.format}, only with {only_for}"
            raise HostlibError("invalid_parameter", message)
    if args.ignore:
        from hostlib.review.results.ignoring import checked_aspects  # A plain diff loads no review.

        checked_aspects(args.ignore)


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


def report(review: "Review", args: argparse.Namespace, folder: str = "") -> int:
    """Print a review, and return the exit status. `folder` is ours, from the repository's root."""
    from hostlib.review.results.ignoring import ignoring

    review = ignoring(review, args.ignore)
    if args.format == "terminal":
        show(terminal_lines(review, args), args)
    elif args.format == "json":
        write_json(review.to_dict())
    else:
        from hostlib.render.formats import render_review

        patch = read_file(args.patch, "--patch") if args.patch else None
        write(
            render_review(
                review,
                args.format,
                context=args.context,
                patch=patch,
                expand=args.expand,
                max_chars=args.max_chars,
                syntax=args.syntax,
                all_comments=args.all_comments,
                folder=folder,
            )
        )
    return exit_status(review.classification, args)


def exit_status(classification: Classification, args: argparse.Namespace) -> int:
    return int(args.exit_code and classification in ("comments_only", "changed"))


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
