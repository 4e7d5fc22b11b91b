"""Showing readable output to a person: colour, width and the pager."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING, Final

from hostlib.cli.output import complain, encoded, show_status
from hostlib.cli.paging import Output

if TYPE_CHECKING:
    from hostlib.render.terminal import Style
    from hostlib.review.results.review import Review

LAYOUTS: Final = ("auto", "side-by-side", "inline")

_MIN_WIDTH: Final = 30
_BATCH_LINES: Final = 50
_LISTINGS: Final = {
    "--stat": "show a line for each file, then the summary",
    "--name-only": "show only the paths",
}


def add_display_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("terminal")
    group.add_argument(
        "--color",
        choices=["auto", "always", "never"],
        default="auto",
        help="auto colours a terminal, unless NO_COLOR is set",
    )
    group.add_argument(
        "--width", type=_width, metavar="N", help="columns (default: the terminal's)"
    )
    group.add_argument(
        "--layout",
        choices=LAYOUTS,
        help="auto, the default, is side by side from 120 columns",
    )
    group.add_argument(
        "-U",
        "--context",
        type=_count,
        metavar="N",
        help="lines around a change (default: 3, and 0 for --format llm)",
    )
    group.add_argument(
        "--show-formatting", action="store_true", help="show lines that differ only in layout"
    )
    group.add_argument(
        "--expand", action="store_true", help="show each change of a group, not just one example"
    )
    group.add_argument(
        "--no-syntax", dest="syntax", action="store_false", help="colour the changes only"
    )
    group.add_argument("--no-pager", action="store_true", help="do not page long output")
    if parser.get_default("format") == "terminal":  # The command prints a whole review.
        listings = group.add_mutually_exclusive_group()
        for flag, summary in _LISTINGS.items():
            listings.add_argument(
                flag, dest="listing", action="store_const", const=flag, help=summary
            )


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a number, 0 or more")
    return int(text)


def _width(text: str) -> int:
    if _count(text) < _MIN_WIDTH:
        raise argparse.ArgumentTypeError(f"it must be at least {_MIN_WIDTH}")
    return int(text)


def style_of(args: argparse.Namespace) -> "Style":
    from hostlib.render.screen import Style  # JSON output must not pay for the renderer.

    # Under git's pager, standard output is a pipe that ends on a terminal.
    is_terminal = sys.stdout.isatty() or os.environ.get("GIT_PAGER_IN_USE") in ("true", "1")
    wants_color = (
        is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
    color = wants_color if args.color == "auto" else args.color == "always"
    has_width = is_terminal or args.layout == "side-by-side"
    width = args.width or (max(_terminal_size().columns, _MIN_WIDTH) if has_width else 0)
    context = Style().context if args.context is None else args.context
    return Style(
        width=width,
        color=color,
        layout=args.layout or "auto",
        context=context,
        formatting=args.show_formatting,
        expand=args.expand,
        syntax=args.syntax,
    )


def terminal_lines(review: "Review", args: argparse.Namespace) -> Iterable[str]:
    """Return the lines of the review, or those of `--stat` or `--name-only`."""
    from hostlib.render.summary import left_out
    from hostlib.render.terminal import review_lines
    from hostlib.render.text import visible

    if args.listing is None:
        style = style_of(args)
        is_layout_wanted = "formatting" in (review.choice.only or ())
        return review_lines(review, style._replace(formatting=style.formatting or is_layout_wanted))
    if args.listing == "--stat":
        from hostlib.render.stat import stat_lines

        return stat_lines(review, style_of(args))
    if review.left_out:
        complain(left_out(review))  # A script reads standard output as paths.
    return (
        visible(file.path)
        for file in review.files
        if (file.status, file.classification) != ("modified", "unchanged")
    )


def _terminal_size() -> os.terminal_size:
    import shutil  # It loads three compression libraries, which piped output need not wait for.

    fallback = 80
    with suppress(OSError, ValueError):
        fallback = os.get_terminal_size(sys.stderr.fileno()).columns or fallback
    return shutil.get_terminal_size((fallback, 24))


def show(lines: Iterable[str], args: argparse.Namespace) -> None:
    """Print lines as they are made, through the user's pager if they would scroll off a terminal.

    It stops taking lines once the reader has closed the output.
    """
    rest, is_terminal = iter(lines), sys.stdout.isatty()
    screen = _terminal_size().lines if is_terminal else _BATCH_LINES
    first = list(islice(rest, screen))
    show_status("")
    with Output(is_paged=is_terminal and len(first) == screen and not args.no_pager) as output:
        for batch in chain(in_batches(first, screen), in_batches(rest)):
            if not output.send(batch):
                break


def in_batches(lines: Iterable[str], size: int = _BATCH_LINES) -> Iterator[bytes]:
    rest = iter(lines)
    while batch := list(islice(rest, size)):
        yield encoded("".join(f"{line}\n" for line in batch))
