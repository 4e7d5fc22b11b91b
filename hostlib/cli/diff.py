"""Compare two files."""

import argparse

from hostlib.cli.arguments import add_diff_options, diff_options
from hostlib.cli.output import write_json
from hostlib.structural import structural_diff


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="A")
    parser.add_argument("after", metavar="B")
    parser.add_argument("--format", choices=["json"], default="json")
    parser.add_argument(
        "--language", help="a name from `hostlib languages` (default: by file name)"
    )
    parser.add_argument("--exit-code", action="store_true", help="exit with 1 if there is a change")
    parser.add_argument("--isolate", action="store_true", help="parse in a child process")
    add_diff_options(parser)


def run(args: argparse.Namespace) -> int:
    options = diff_options(args, tolerate=False)
    diff = structural_diff(args.before, args.after, **options._asdict(), isolate=args.isolate)
    write_json(diff.to_dict())
    return int(args.exit_code and diff.changed)
