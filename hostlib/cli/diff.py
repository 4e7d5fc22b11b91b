"""Compare two files or two directories. A file may be a pipe, or - for standard input."""

import argparse
import os
from typing import TYPE_CHECKING

from hostlib.cli.arguments import add_diff_options, diff_options
from hostlib.cli.display import check_listing
from hostlib.cli.output import write_json
from hostlib.cli.reporting import ProgressLine, add_report_options, report
from hostlib.diff.inputs import Side
from hostlib.diff.options import require_count
from hostlib.files import path_label, read_argument
from hostlib.structural import run_diff

if TYPE_CHECKING:
    from hostlib.review.result import Review


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="A")
    parser.add_argument("after", metavar="B")
    parser.add_argument(
        "--name", metavar="PATH", help="call both files this, which also names the language"
    )
    parser.add_argument("--isolate", action="store_true", help="parse two files in a child process")
    add_report_options(parser)
    add_diff_options(parser)


def run(args: argparse.Namespace) -> int:
    check_listing(args)
    if os.path.isdir(args.before) and os.path.isdir(args.after):
        return report(_review_directories(args), args)
    # `git difftool -x` passes temporary files, and the real path in the environment.
    name = args.name or (os.environ.get("BASE") if "GIT_DIFF_PATH_TOTAL" in os.environ else None)
    before, after = (
        Side(path_label(name or path), read_argument(path, label))
        for path, label in ((args.before, "A"), (args.after, "B"))
    )
    if args.format != "json":
        return report(_review_files(before, after, args), args)
    diff = run_diff(before, after, diff_options(args, tolerate=False), args.isolate)
    write_json(diff.to_dict())
    return int(args.exit_code and diff.classification in ("comments_only", "changed"))


def _review_files(before: Side, after: Side, args: argparse.Namespace) -> "Review":
    from hostlib.review.assembly import review_entries
    from hostlib.review.entry import Entry, Version
    from hostlib.review.runner import Runner

    old, new = (Version(side.path, side.data) for side in (before, after))
    entry = Entry(old, new, is_generated=False, is_one_path=True)
    return review_entries(
        [entry], diff_options(args, tolerate=True), Runner(jobs=int(args.isolate))
    )


def _review_directories(args: argparse.Namespace) -> "Review":
    from hostlib.review.assembly import review_entries
    from hostlib.review.entry import from_directories
    from hostlib.review.runner import Runner

    require_count("--jobs", args.jobs or 0)
    entries = from_directories(args.before, args.after)
    runner = Runner(args.jobs, progress=ProgressLine())
    return review_entries(
        entries, diff_options(args, tolerate=True), runner, generated=args.generated
    )
