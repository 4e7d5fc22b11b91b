"""Review a change in a git repository: the work tree, the index, two revisions or A...B.

Paths after `--` limit the review.
"""

import argparse

from hostlib.cli.arguments import add_diff_options, diff_options
from hostlib.cli.reporting import ProgressLine, add_report_options, report
from hostlib.review.diffing import review_diff


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] [BASE [HEAD]] [-- PATH ...]"
    parser.add_argument(
        "base", nargs="?", metavar="BASE", help="a revision or a range (default: HEAD)"
    )
    parser.add_argument(
        "head", nargs="?", metavar="HEAD", help="a revision (default: the work tree)"
    )
    parser.add_argument("--staged", "--cached", action="store_true", help="compare with the index")
    parser.add_argument(
        "--untracked", action="store_true", help="take in files that git does not track"
    )
    parser.add_argument(
        "-C", "--repo", default=".", metavar="DIR", help="a directory of the repository"
    )
    add_report_options(parser)
    add_diff_options(parser)


def parse(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    cut = argv.index("--") if "--" in argv else len(argv)
    args = parser.parse_intermixed_args(argv[:cut])
    args.paths = argv[cut + 1 :]
    return args


def run(args: argparse.Namespace) -> int:
    review = review_diff(
        args.base,
        args.head,
        repo=args.repo,
        staged=args.staged,
        untracked=args.untracked,
        paths=args.paths,
        generated=args.generated,
        jobs=args.jobs,
        progress=ProgressLine(),
        **diff_options(args, tolerate=True)._asdict(),
    )
    return report(review, args)
