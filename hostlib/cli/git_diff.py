"""Be git's external diff: git config diff.external 'hostlib git-diff'.

Options come first, then what git adds: PATH, or PATH OLD HASH MODE NEW HASH MODE, and for a
rename or --no-index the new path and a header.
"""

import argparse
import re
from typing import Final

from hostlib.cli.arguments import add_diff_options, add_isolate_option, worker_count
from hostlib.cli.display import add_display_options
from hostlib.cli.output import write
from hostlib.cli.reporting import add_textconv_option, report, review_options
from hostlib.lazy import regex
from hostlib.review.excluding import review_remaining
from hostlib.review.results.review import Review
from hostlib.review.runner import Runner
from hostlib.review.textconv import for_display
from hostlib.sources.git.external import ExternalDiff, ExternalSide, read_external, read_unmerged
from hostlib.sources.patterns import PathPatterns

_ABSENT: Final = "."
_HASH_AND_MODE: Final = regex(r"[0-9a-f]{7,64} [0-7]{6}|\. \.")


def configure(parser: argparse.ArgumentParser) -> None:
    add_isolate_option(parser)
    parser.add_argument(
        "--exit-code",
        action="store_true",
        help="exit with 1 if more than layout changed; git needs diff.trustExitCode for that",
    )
    add_textconv_option(parser)
    add_display_options(parser)
    add_diff_options(parser)
    parser.set_defaults(
        format="terminal", listing=None, check=False, ignore=None, only=None, exclude=[], jobs=None
    )
    parser.set_defaults(no_pager=True)  # git pages all the files together.


def parse(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """Parse the options, and put git's own arguments in `from_git`.

    Those are found from the end, by their shape, since a path may look like an option.
    """
    if argv in (["-h"], ["--help"]):
        parser.parse_args(argv)
    if not argv:
        parser.error("git calls this command, with a path and its two versions")
    count = next((count for count in (9, 8, 7) if _are_git_arguments(argv[-count:], count)), 1)
    args = parser.parse_args(argv[:-count])
    args.from_git = argv[-count:]
    return args


def _are_git_arguments(words: list[str], count: int) -> bool:
    return len(words) == count and all(
        _HASH_AND_MODE.fullmatch(" ".join(words[at : at + 2])) for at in (2, 5)
    )


def run(args: argparse.Namespace) -> int:
    """Show one file. An unreadable one is reported as changed, since an error would abort git."""
    path, *rest = args.from_git
    if rest and rest[2] == rest[5] == _ABSENT:
        return 0
    entry, repository, originals = _read(path, rest)
    runner = Runner(worker_count(args, default=0))

    def review_with(args: argparse.Namespace) -> Review:
        options, excluded = review_options(args), PathPatterns.of_caller(args.exclude)
        review = review_remaining([entry], excluded, options, runner, generated=True)
        if not (args.textconv and repository):
            return review
        by_file = {(entry.path, entry.after is None): originals}
        return for_display(review, repository, by_file, options, runner)

    status = report(args, review_with, [entry])
    write("\n")
    return status


def _read(path: str, rest: list[str]) -> ExternalDiff:
    if not rest:
        return ExternalDiff(read_unmerged(path), None, [])
    has_two_paths = len(rest) > 6
    sides = (
        ExternalSide(path, *rest[:3]),
        ExternalSide(rest[6] if has_two_paths else path, *rest[3:6]),
    )
    before, after = (None if side.mode == _ABSENT else side for side in sides)
    found = read_external(before, after, has_two_paths=has_two_paths)
    is_rename = len(rest) > 7 and bool(re.search(r"(?m)^(rename|copy) from ", rest[7]))
    return found._replace(entry=found.entry._replace(is_one_path=not is_rename))
