"""Measure hostlib beside two bare parses and its peers, all in one run. Prints Markdown tables."""

import argparse
from importlib import import_module

BENCHES = (
    "peers",
    "harn",
    "commits",
    "coverage",
    "errors",
    "blocks",
    "scaling",
    "startup",
    "lines",
    "review",
    "reading",
    "reverting",
    "patches",
    "loose_ends",
    "shown",
    "page",
    "editor",
    "memory",
    "redaction",
    "hard",
    "load",
    "nesting",
    "reparsing",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches", description=__doc__)
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="a git repository, or OLD_DIR:NEW_DIR (default: edits made to Python's library)",
    )
    parser.add_argument("--only", action="append", choices=BENCHES, help="run just this one")
    parser.add_argument("--limit", type=int, default=100, help="edited files from each source")
    parser.add_argument("--commits", type=int, default=3, help="large commits from each source")
    parser.add_argument("--skip", type=int, default=0, help="newest commits to skip")
    args = parser.parse_args()
    for name in args.only or BENCHES:
        import_module(f"benches.{name}").run(args)


if __name__ == "__main__":
    main()
