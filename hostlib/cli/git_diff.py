"""Be git's external diff: git config diff.external 'hostlib git-diff'.

Options come first, then what git adds: PATH, or PATH OLD HASH MODE NEW HASH MODE, and for a
rename or --no-index the new path and a header.
"""

import argparse
import re
from typing import Final

from hostlib.cli.arguments import add_diff_options, diff_options
from hostlib.cli.display import add_display_options, style_of
from hostlib.cli.output import write
from hostlib.cli.reporting import add_textconv_option, exit_status
from hostlib.files import path_label
from hostlib.lazy import regex
from hostlib.render.terminal import review_lines
from hostlib.review.assembly import review_entries
from hostlib.review.runner import Runner
from hostlib.review.textconv import for_display
from hostlib.sources.entry import Entry, Version
from hostlib.sources.git.external import External, Given, read_external

_ABSENT: Final = "."
_HASH_AND_MODE: Final = regex(r"[0-9a-f]{7,64} [0-7]{6}|\. \.")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--isolate", action="store_true", help="parse in a child process")
    parser.add_argument(
        "--exit-code",
        action="store_true",
        help="exit with 1 if more than layout changed; git needs diff.trustExitCode for that",
    )
    add_textconv_option(parser)
    add_display_options(parser)
    add_diff_options(parser)


def parse(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    """git's arguments are found from the end, by their shape: a path may look like an option."""
    if argv in (["-h"], ["--help"]):
        parser.parse_args(argv)
    if not argv:
        parser.error("git calls this command, with a path and its two versions")
    count = next((count for count in (9, 8, 7) if _fits(argv[-count:], count)), 1)
    args = parser.parse_args(argv[:-count])
    args.from_git = argv[-count:]
    return args


def _fits(words: list[str], count: int) -> bool:
    return len(words) == count and all(
        _HASH_AND_MODE.fullmatch(" ".join(words[at : at + 2])) for at in (2, 5)
    )


def run(args: argparse.Namespace) -> int:
    """The status of an error would abort git, so a bad file is only reported, as changed."""
    path, *rest = args.from_git
    if rest and rest[2] == rest[5] == _ABSENT:
        return 0
    entry, repository, originals = _read(path, rest)
    style, runner = style_of(args), Runner(jobs=int(args.isolate))
    options = diff_options(args, tolerate=True)._replace(with_colors=style.color and style.syntax)
    review = review_entries([entry], options, runner, generated=True)
    if args.textconv and repository:
        by_file = {(entry.path, entry.after is None): originals}
        review = for_display(review, repository, by_file, options, runner)
    write("".join(f"{line}\n" for line in (*review_lines(review, style), "")))
    return exit_status(review.classification, args)


def _read(path: str, rest: list[str]) -> External:
    if not rest:
        return External(Entry(None, Version(path_label(path), b""), is_unmerged=True), None, [])
    has_two_paths = len(rest) > 6
    sides = Given(path, *rest[:3]), Given(rest[6] if has_two_paths else path, *rest[3:6])
    before, after = (None if side.mode == _ABSENT else side for side in sides)
    found = read_external(before, after, has_two_paths=has_two_paths)
    is_rename = len(rest) > 7 and bool(re.search(r"(?m)^(rename|copy) from ", rest[7]))
    return found._replace(entry=found.entry._replace(is_one_path=not is_rename))
