"""Compare two files or two directories. A file may be a pipe, or - for standard input."""

import argparse
import os
from functools import partial
from typing import TYPE_CHECKING

from hostlib.cli.arguments import add_diff_options, add_isolate_option, diff_options, worker_count
from hostlib.cli.output import write_json
from hostlib.cli.reporting import (
    ProgressLine,
    add_report_options,
    check_report_options,
    exit_status,
    report,
    review_options,
)
from hostlib.diff.inputs import DiffSide
from hostlib.errors import HostlibError
from hostlib.files import path_label, read_argument
from hostlib.structural import run_diff

if TYPE_CHECKING:
    from hostlib.review.results.review import Review


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="A")
    parser.add_argument("after", metavar="B")
    parser.add_argument(
        "--name",
        metavar="PATH",
        help="show both files under this name, and choose the language by it",
    )
    add_isolate_option(parser)
    parser.add_argument(
        "--skip-ignored",
        action="store_true",
        help="in two directories, leave out what their .gitignore files ignore",
    )
    add_report_options(parser)
    add_diff_options(parser)


def run(args: argparse.Namespace) -> int:
    check_report_options(args)
    if os.path.isdir(args.before) and os.path.isdir(args.after):
        return report(args, _review_directories)
    # `git difftool -x` passes temporary files, and the real path in the environment.
    name = args.name or (os.environ.get("BASE") if "GIT_DIFF_PATH_TOTAL" in os.environ else None)
    before, after = (
        DiffSide(path_label(name or path), read_argument(path, label))
        for path, label in ((args.before, "A"), (args.after, "B"))
    )
    if args.format != "json":
        return report(args, partial(_review_files, before, after))
    if flag := next(
        (f"--{each}" for each in ("exclude", "ignore", "only", "check") if vars(args)[each]), None
    ):
        raise HostlibError(
            "invalid_parameter", f"{flag} needs a review, and two files in JSON are a plain diff"
        )
    in_worker = worker_count(args, default=0) != 0
    diff = run_diff(before, after, diff_options(args, tolerate=False), isolate=in_worker)
    write_json(diff.to_dict())
    return exit_status(diff.classification, args)


def _review_files(before: DiffSide, after: DiffSide, args: argparse.Namespace) -> "Review":
    from hostlib.review.excluding import review_remaining
    from hostlib.review.runner import Runner
    from hostlib.sources.after_side import given_files
    from hostlib.sources.entry import Entry, Version
    from hostlib.sources.patterns import PathPatterns

    old, new = (Version(side.path, side.data, is_generated=False) for side in (before, after))
    entries = [Entry(old, new, is_one_path=True)]
    return review_remaining(
        entries,
        PathPatterns.of_caller(args.exclude),
        review_options(args),
        Runner(worker_count(args, default=0)),
        after_side=given_files(entries) if args.check else None,
    )


def _review_directories(args: argparse.Namespace) -> "Review":
    from hostlib.review.assembly import review_entries
    from hostlib.review.excluding import with_left_out, without_loose_ends_in
    from hostlib.review.runner import Runner
    from hostlib.sources.directories import from_directories
    from hostlib.sources.patterns import PathPatterns

    excluded = PathPatterns.of_caller(args.exclude)
    entries, left_out, files = from_directories(
        args.before, args.after, excluded, skip_ignored=args.skip_ignored
    )
    runner = Runner(worker_count(args, default=None), progress=ProgressLine())
    # `git difftool -d` makes directories of just the changed files.
    files.is_whole = not os.environ.get("GIT_DIFFTOOL_DIRDIFF")
    review = review_entries(
        entries, review_options(args), runner, generated=args.generated, after_side=files
    )
    review = without_loose_ends_in(review, excluded)
    for reason, count in sorted(left_out.items()):
        review = with_left_out(review, reason, count)
    return review
