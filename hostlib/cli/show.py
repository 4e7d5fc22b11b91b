"""Show one commit. For a merge, show only what was resolved or changed by hand.

Paths limit what is shown.
"""

import argparse
from collections.abc import Iterator
from functools import partial

from hostlib.cli.display import style_of
from hostlib.cli.reporting import FORGE_FORMATS
from hostlib.cli.review import add_repository_options, parse, report_change
from hostlib.render.screen import HEADING
from hostlib.render.text import visible
from hostlib.review.results.review import Review
from hostlib.sources.git.change import read_commit

__all__ = ["configure", "parse", "run"]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] [REV] [--] [PATH ...]"
    parser.add_argument("words", nargs="*", metavar="REV", help="a commit (default: HEAD)")
    parser.set_defaults(revision_names=["revision"], revision="HEAD")
    add_repository_options(parser)


def run(args: argparse.Namespace) -> int:
    with_patch = args.format in FORGE_FORMATS
    read = partial(read_commit, args.repository, args.revision, args.paths, with_patch=with_patch)
    return report_change(args, read, partial(_heading, args=args))


def _heading(review: Review, args: argparse.Namespace) -> Iterator[str]:
    """Yield the commit's header. The message is indented, so it cannot pass for our output."""
    if args.listing == "--name-only":
        return
    assert review.head
    parents, author, date, message = args.repository.description(review.head)
    yield style_of(args).paint(f"commit {review.head}", HEADING)
    if review.since:
        yield f"Merge:  {parents}"
    yield from (f"Author: {visible(author)}", f"Date:   {visible(date)}", "")
    for line in message.rstrip().split("\n"):
        yield "    " + visible(line.removesuffix("\r")) if line.strip() else ""
    yield ""
    if review.since and (review.files or review.left_out):
        yield from ("Only what was done by hand in this merge is shown.", "")
    elif review.since:
        where = " in these paths" if args.paths else ""
        yield f"A clean merge{where}: nothing was resolved or changed by hand."
