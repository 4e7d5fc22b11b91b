"""The options that both commands take."""

import argparse
from collections.abc import Collection
from pathlib import Path


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"not a directory: {text}")
    return Path(text)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be 1 or more: {text}")
    return int(text)


def sampling_options(
    module: str, description: str | None, choices: Collection[str]
) -> argparse.ArgumentParser:
    def names(text: str) -> list[str]:
        if unknown := set(text.split(",")) - set(choices):
            raise argparse.ArgumentTypeError(f"unknown: {', '.join(sorted(unknown))}")
        return text.split(",")

    parser = argparse.ArgumentParser(
        prog=f"python -m {module}",
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("sources", nargs="+", type=folder, metavar="SOURCE", help="a git repository, or a folder")
    add("--seed", type=int, default=0)
    add("--limit", type=positive, default=10, metavar="FILES", help="files for each language")
    add("--max-bytes", type=positive, default=8000, help="pass over larger files")
    add("--only", type=names, default=list(choices), help=f"some of {', '.join(choices)}")
    add("--require", action="store_true", help="fail if a program is absent or has no file")
    return parser
